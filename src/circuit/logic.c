#include "circuit/logic_draft.h"

// Takes over the draft's graph, whose leaves are in their final order.
static void adopt(Logic *logic, Draft *draft) {
    logic->graph = draft->graph;
    draft->graph = (LogicGraph){0};
    logic->nodes = logic->graph.nodes.items;
    logic->node_count = (uint32_t)logic->graph.nodes.count;
    logic->first_gate = (uint32_t)draft->leaves.count + 1;
    logic->first_free = logic->first_state = logic->first_read = 1;
    logic->sources = NEW(WordBit, logic->first_gate);
    for (uint32_t node = 1; node < logic->first_gate; node++) {
        const DraftLeaf *leaf = &draft->leaves.items[node - 1];
        LogicKind kind = logic->nodes[node].kind;
        logic->graph.nodes.items[node] = (LogicNode){.kind = kind};
        logic->sources[node] = leaf->source;
        logic->first_free += kind < LOGIC_FREE;
        logic->first_state += kind < LOGIC_STATE;
        logic->first_read += kind < LOGIC_READ;
        if (kind == LOGIC_STATE)
            array_push(&logic->states, leaf->state);
    }
}

static void list_fanouts(Logic *logic) {
    uint32_t *first = logic->first_fanout = NEW(uint32_t, (size_t)logic->node_count + 1);
    for (uint32_t node = logic->first_gate; node < logic->node_count; node++)
        for (uint32_t pin = 0; pin < logic_fanin_count(&logic->nodes[node]); pin++)
            first[literal_node(logic->nodes[node].fanins[pin])]++;
    for (uint32_t node = 1; node <= logic->node_count; node++)
        first[node] += first[node - 1];
    logic->fanouts = NEW(uint32_t, (size_t)first[logic->node_count] + 1);
    for (uint32_t node = logic->node_count; node-- > logic->first_gate;)
        for (uint32_t pin = 0; pin < logic_fanin_count(&logic->nodes[node]); pin++)
            logic->fanouts[--first[literal_node(logic->nodes[node].fanins[pin])]] = node;
}

static void list_sinks(Logic *logic) {
    const Circuit *circuit = logic->circuit;
    for (size_t index = 0; index < circuit->ports.count; index++) {
        const Port *port = &circuit->ports.items[index];
        if (port->direction == PORT_OUTPUT)
            array_append(&logic->outputs, logic_bits(logic, port->node), circuit_width(circuit, port->node));
    }
    for (NodeId box = 1; circuit->boxes.count && box < circuit->nodes.count; box++) {
        if (circuit_op(circuit, box) != OP_BOX)
            continue;
        for (uint32_t operand = 0; operand < circuit_node(circuit, box)->operand_count; operand++) {
            NodeId input = circuit_operand(circuit, box, operand);
            array_append(&logic->box_inputs, logic_bits(logic, input), circuit_width(circuit, input));
        }
    }
    indices_sort_unique(&logic->outputs);
    indices_sort_unique(&logic->box_inputs);
}

// Gives each cut the word bit that it stands for, and warns there.
static void report_loops(Logic *logic, Workspace *workspace) {
    const Circuit *circuit = logic->circuit;
    Map cuts = {0};
    for (uint32_t node = logic->first_state; node < logic->first_read; node++) {
        if (logic_state(logic, node)->kind == STORAGE_LOOP) {
            map_put(&cuts, literal_node(logic_state(logic, node)->next), node);
            logic->loop_count++;
        }
    }
    for (NodeId word = 1; cuts.count && word < circuit->nodes.count; word++) {
        Location location = logic_word_location(circuit, word);
        if (!location || circuit_op(circuit, word) == OP_MEMORY ||
            circuit_op(circuit, word) == OP_MEMORY_WRITE)
            continue;
        for (uint32_t bit = 0; bit < circuit_width(circuit, word); bit++) {
            uint32_t cut = map_get(&cuts, literal_node(logic_bits(logic, word)[bit]));
            if (cut != MAP_ABSENT && !logic->sources[cut].node) {
                logic->sources[cut] = (WordBit){word, bit};
                workspace_warning(workspace, "combinational-loop", location,
                                  "this logic is part of a combinational loop");
            }
        }
    }
    map_free(&cuts);
}

Location logic_word_location(const Circuit *circuit, NodeId node) {
    if (circuit_op(circuit, node) == OP_GATE)
        return circuit->gates.items[circuit_node(circuit, node)->data].span.begin;
    size_t count = 0;
    const Origin *origins = circuit_origins(circuit, node, &count);
    return count ? circuit->statements.items[origins->statement].span.begin : NO_LOCATION;
}

bool logic_derive(Logic *logic, const Circuit *circuit, Workspace *workspace) {
    *logic = (Logic){.circuit = circuit};
    Draft draft = {.logic = logic};
    logic_graph_init(&draft.graph);
    bool fits = draft_blast(&draft, workspace);
    if (fits) {
        draft_order(&draft);
        adopt(logic, &draft);
        list_fanouts(logic);
        list_sinks(logic);
        report_loops(logic, workspace);
    } else {
        logic_free(logic);
    }
    logic_graph_free(&draft.graph);
    array_free(&draft.leaves);
    return fits;
}

void logic_free(Logic *logic) {
    logic_graph_free(&logic->graph);
    free(logic->sources);
    array_free(&logic->states);
    array_free(&logic->outputs);
    array_free(&logic->box_inputs);
    array_free(&logic->memories);
    array_free(&logic->reads);
    array_free(&logic->writes);
    array_free(&logic->pins);
    free(logic->first_bit);
    array_free(&logic->bits);
    free(logic->first_fanout);
    free(logic->fanouts);
    *logic = (Logic){0};
}

static void enter(const Literal *literals, size_t count, bool *marks, IndexArray *cone) {
    for (size_t index = 0; index < count; index++) {
        uint32_t node = literal_node(literals[index]);
        if (!marks[node]) {
            marks[node] = true;
            array_push(cone, node);
        }
    }
}

void logic_cone_ports(const Logic *logic, const bool *marks, IndexArray *reads, IndexArray *writes) {
    bool *is_read = NEW(bool, logic->memories.count + 1);
    for (uint32_t index = 0; index < logic->reads.count; index++) {
        const LogicRead *read = &logic->reads.items[index];
        bool is_marked = !marks;
        for (uint32_t bit = 0; !is_marked && bit < read->data.count; bit++)
            is_marked = marks[literal_node(logic_pins(logic, read->data)[bit])];
        if (is_marked) {
            array_push(reads, index);
            is_read[read->memory] = true;
        }
    }
    for (uint32_t index = 0; index < logic->writes.count; index++)
        if (is_read[logic->writes.items[index].memory])
            array_push(writes, index);
    free(is_read);
}

static void enter_memories(const Logic *logic, bool *marks, IndexArray *cone) {
    IndexArray reads = {0};
    IndexArray writes = {0};
    logic_cone_ports(logic, marks, &reads, &writes);
    for (size_t index = 0; index < reads.count; index++) {
        PinRange address = logic->reads.items[reads.items[index]].address;
        enter(logic_pins(logic, address), address.count, marks, cone);
    }
    for (size_t index = 0; index < writes.count; index++) {
        PinRange pins = logic_write_pins(&logic->writes.items[writes.items[index]]);
        enter(logic_pins(logic, pins), pins.count, marks, cone);
    }
    array_free(&reads);
    array_free(&writes);
}

void logic_cone(const Logic *logic, const Literal *roots, size_t root_count, ConeKind kind, bool *marks,
                IndexArray *cone) {
    size_t first = cone->count;
    bool reads_memory = false;
    enter(roots, root_count, marks, cone);
    for (size_t index = first; index < cone->count; index++) {
        const LogicNode *node = &logic->nodes[cone->items[index]];
        enter(node->fanins, logic_fanin_count(node), marks, cone);
        if (kind == CONE_COMBINATIONAL)
            continue;
        if (node->kind == LOGIC_STATE) {
            const LogicState *state = logic_state(logic, cone->items[index]);
            enter((Literal[]){state->next, state->clock, state->reset, state->reset_value}, 4, marks, cone);
        }
        reads_memory |= node->kind == LOGIC_READ;
        if (reads_memory && index + 1 == cone->count) {
            reads_memory = false;
            enter_memories(logic, marks, cone);
        }
    }
    if (cone->count > first)
        indices_sort_unique(&(IndexArray){.items = cone->items + first, .count = cone->count - first});
}
