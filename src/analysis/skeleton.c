// Counts the readers of each simplified node from the sinks backwards, which drops the insides of XORs and
// multiplexers, then joins each AND that only another AND reads into that reader.
#include "analysis/skeleton.h"

#include "analysis/simplify.h"

enum { STATE_PINS = 3 };

typedef struct {
    const Logic *logic;
    const Controls *controls;
    Simplified plain;
    uint32_t *readers; // by node
    bool *is_joined;   // into its one reader
    bool *is_output;
    Skeleton *skeleton;
    EdgeArray edges;
    IndexArray operands, work, leaves;
} Builder;

static bool is_control(const Builder *builder, Literal literal) {
    return controls_role(builder->controls, builder->logic, literal_node(literal)) != INPUT_DATA;
}

// What a state stores in normal operation: past its scan multiplexer and its synchronous load at reset.
static Literal functional_next(const Builder *builder, Literal next) {
    for (;;) {
        next = literal_mapped(builder->plain.equals, next);
        const LogicNode *form = &builder->plain.forms[literal_node(next)];
        uint32_t select = literal_node(form->fanins[0]);
        if (form->kind != LOGIC_MUX || controls_role(builder->controls, builder->logic, select) < INPUT_RESET)
            return next;
        bool is_one = builder->controls->inputs[select].active == literal_is_inverted(form->fanins[0]);
        next = form->fanins[1 + is_one] ^ (next & 1);
    }
}

// Data, clock and reset; LITERAL_FALSE for those that are constants or come straight from a control input.
static void state_pins(const Builder *builder, uint32_t node, Literal *pins) {
    const LogicState *state = logic_state(builder->logic, node);
    pins[0] = functional_next(builder, state->next);
    pins[1] = literal_mapped(builder->plain.equals, state->clock);
    pins[2] = literal_mapped(builder->plain.equals, state->reset);
    for (int i = 0; i < STATE_PINS; i++)
        if (pins[i] <= LITERAL_TRUE || (i && is_control(builder, pins[i])))
            pins[i] = LITERAL_FALSE;
}

static void mark_outputs(Builder *builder, bool *is_used, const IndexArray *literals) {
    for (size_t i = 0; i < literals->count; i++) {
        uint32_t node = literal_node(literal_mapped(builder->plain.equals, literals->items[i]));
        is_used[literal_node(literals->items[i])] = builder->is_output[node] = true;
        builder->readers[node] += 2;
    }
}

// Sinks count twice, so that they are never joined into a reader.
static void count_sinks(Builder *builder) {
    const Logic *logic = builder->logic;
    bool *is_used = NEW(bool, logic->node_count);
    mark_outputs(builder, is_used, &logic->outputs);
    mark_outputs(builder, is_used, &logic->box_inputs);
    mark_outputs(builder, is_used, &logic->pins);
    for (uint32_t node = logic->first_state; node < logic->first_read; node++) {
        const LogicState *state = logic_state(logic, node);
        is_used[literal_node(state->next)] = is_used[literal_node(state->clock)] = true;
        is_used[literal_node(state->reset)] = is_used[literal_node(state->reset_value)] = true;
        Literal pins[STATE_PINS];
        state_pins(builder, node, pins);
        for (int i = 0; i < STATE_PINS; i++)
            builder->readers[literal_node(pins[i])] += 2;
    }
    for (uint32_t node = logic->first_gate; node < logic->node_count; node++) {
        uint32_t fanouts;
        logic_fanouts(logic, node, &fanouts);
        if (!fanouts && !is_used[node]) // dead logic stays
            builder->readers[literal_node(builder->plain.equals[node])] += 2;
    }
    free(is_used);
}

// The operand that a form reads, in terms of the form of its node.
static Literal form_literal(const Builder *builder, Literal literal) {
    return literal ^ builder->plain.is_inverted[literal_node(literal)];
}

static void count_readers(Builder *builder) {
    for (uint32_t node = builder->logic->node_count; node-- > builder->logic->first_gate;) {
        const LogicNode *form = &builder->plain.forms[node];
        builder->is_joined[node] &= builder->readers[node] == 1;
        for (uint32_t i = 0; builder->readers[node] && i < logic_fanin_count(form); i++) {
            uint32_t fanin = literal_node(form->fanins[i]);
            builder->readers[fanin]++;
            builder->is_joined[fanin] = form->kind == LOGIC_AND &&
                                        builder->plain.forms[fanin].kind == LOGIC_AND &&
                                        !literal_is_inverted(form_literal(builder, form->fanins[i]));
        }
    }
}

static VertexKind kind_of(const Builder *builder, uint32_t node) {
    LogicKind kind = builder->plain.forms[node].kind;
    if (kind == LOGIC_STATE)
        return logic_state(builder->logic, node)->kind == STORAGE_LOOP ? VERTEX_LOOP : VERTEX_STATE;
    if (kind < LOGIC_AND)
        return kind == LOGIC_INPUT ? VERTEX_INPUT : VERTEX_FREE;
    return kind == LOGIC_AND ? VERTEX_AND : kind == LOGIC_XOR ? VERTEX_XOR : VERTEX_MUX;
}

static void number_vertices(Builder *builder) {
    Skeleton *skeleton = builder->skeleton;
    const Logic *logic = builder->logic;
    ARRAY(Vertex) vertices = {0};
    for (uint32_t node = 0; node < logic->node_count; node++) {
        bool is_state = logic->nodes[node].kind == LOGIC_STATE;
        bool is_kept = node && (is_state || builder->readers[node]) && !builder->is_joined[node];
        skeleton->vertex_of[node] = is_kept ? (uint32_t)vertices.count : NO_VERTEX;
        if (is_kept)
            array_push(&vertices, (Vertex){.literal = form_literal(builder, literal_of(node)),
                                           .nodes = 1,
                                           .kind = kind_of(builder, node),
                                           .is_output = builder->is_output[node]});
    }
    skeleton->vertices = vertices.items;
    skeleton->count = (uint32_t)vertices.count;
}

static void connect(Builder *builder, uint32_t vertex, Literal literal) {
    uint32_t fanin = builder->skeleton->vertex_of[literal_node(literal)];
    array_push(&builder->edges, (Edge){fanin, vertex});
    array_push(&builder->operands, literal_of(fanin) | (form_literal(builder, literal) & 1));
}

static void connect_state(Builder *builder, uint32_t vertex, uint32_t node) {
    Vertex *vertices = builder->skeleton->vertices;
    Literal pins[STATE_PINS];
    state_pins(builder, node, pins);
    for (int i = 0; i < STATE_PINS; i++) {
        if (!pins[i])
            continue;
        connect(builder, vertex, pins[i]);
        if (i)
            vertices[vertex].has_logic_control = vertices[array_last(&builder->edges).from].is_control = true;
    }
}

static void connect_gate(Builder *builder, uint32_t vertex, uint32_t root) {
    builder->leaves.count = 0;
    array_push(&builder->work, root);
    while (builder->work.count) {
        const LogicNode *form = &builder->plain.forms[array_pop(&builder->work)];
        for (uint32_t i = 0; i < logic_fanin_count(form); i++) {
            uint32_t fanin = literal_node(form->fanins[i]);
            if (builder->is_joined[fanin]) {
                builder->skeleton->vertex_of[fanin] = vertex;
                builder->skeleton->vertices[vertex].nodes++;
                array_push(&builder->work, fanin);
            } else if (fanin) {
                array_push(&builder->leaves, form->fanins[i]);
            }
        }
    }
    if (builder->plain.forms[root].kind != LOGIC_MUX)
        indices_sort_unique(&builder->leaves);
    for (size_t i = 0; i < builder->leaves.count; i++)
        connect(builder, vertex, builder->leaves.items[i]);
}

void skeleton_build(Skeleton *skeleton, const Logic *logic, const Controls *controls) {
    *skeleton = (Skeleton){.vertex_of = NEW(uint32_t, logic->node_count)};
    Builder builder = {.logic = logic,
                       .controls = controls,
                       .readers = NEW(uint32_t, logic->node_count),
                       .is_joined = NEW(bool, logic->node_count),
                       .is_output = NEW(bool, logic->node_count),
                       .skeleton = skeleton};
    simplify_logic(&builder.plain, logic, controls);
    count_sinks(&builder);
    count_readers(&builder);
    number_vertices(&builder);
    for (uint32_t vertex = 0; vertex < skeleton->count; vertex++) {
        uint32_t node = literal_node(skeleton->vertices[vertex].literal);
        if (vertex_is_gate(&skeleton->vertices[vertex]))
            connect_gate(&builder, vertex, node);
        else if (!vertex_is_source(&skeleton->vertices[vertex]))
            connect_state(&builder, vertex, node);
    }
    graph_init(&skeleton->graph, skeleton->count, builder.edges.items, builder.edges.count);
    skeleton->operands = builder.operands.items;

    simplified_free(&builder.plain);
    free(builder.readers);
    free(builder.is_joined);
    free(builder.is_output);
    array_free(&builder.edges);
    array_free(&builder.work);
    array_free(&builder.leaves);
}

void skeleton_free(Skeleton *skeleton) {
    free(skeleton->vertices);
    graph_free(&skeleton->graph);
    free(skeleton->operands);
    free(skeleton->vertex_of);
}
