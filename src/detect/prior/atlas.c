#include "detect/prior/atlas.h"

enum { NAMES_SHOWN = 3 };

static bool has_bits(const Circuit *circuit, NodeId node) {
    return node && circuit_op(circuit, node) != OP_MEMORY && circuit_op(circuit, node) != OP_MEMORY_WRITE;
}

// A port of the top names a bit best; then the signal where it is made, and not one that only carries it.
static unsigned naming_rank(const Circuit *circuit, const Signal *signal) {
    Op op = circuit_op(circuit, signal->node);
    size_t count = 0;
    const Origin *origins = circuit_origins(circuit, signal->node, &count);
    bool is_made_here = op == OP_INPUT
                            ? !signal->scope
                            : count && circuit->statements.items[origins[0].statement].scope == signal->scope;
    return 1U + (op != OP_NOT) + 2U * (op != OP_SLICE && op != OP_CONCAT) + 4U * is_made_here;
}

void atlas_init(Atlas *atlas, Inspection *inspection, Design *usual_build) {
    const Logic *logic = &inspection->logic;
    const Circuit *circuit = logic->circuit;
    *atlas = (Atlas){inspection,
                     logic,
                     circuit,
                     &inspection->design->workspace,
                     &usual_build->workspace.diagnostics,
                     &inspection->result->arena,
                     .names = NEW(BitName, logic->node_count),
                     .marks = NEW(uint8_t, logic->node_count)};
    atlas->has_usual_top = strcmp(names_text(&atlas->workspace->names, inspection->design->top),
                                  names_text(&usual_build->workspace.names, usual_build->top)) == 0;
    for (NodeId node = (NodeId)circuit->nodes.count; node-- > 1;)
        for (uint32_t bit = 0; has_bits(circuit, node) && bit < circuit_width(circuit, node); bit++)
            atlas->names[literal_node(logic_bits(logic, node)[bit])].bit = (WordBit){node, bit};
    uint8_t *ranks = NEW(uint8_t, logic->node_count);
    Map memories = {0};
    for (uint32_t index = 0; index < circuit->signals.count; index++) {
        const Signal *signal = &circuit->signals.items[index];
        if (!has_bits(circuit, signal->node)) {
            map_put(&memories, signal->node, index);
            continue;
        }
        unsigned signal_rank = naming_rank(circuit, signal);
        for (uint32_t bit = 0; bit < circuit_width(circuit, signal->node); bit++) {
            Literal literal = logic_bits(logic, signal->node)[bit];
            uint32_t node = literal_node(literal);
            unsigned rank = node < logic->first_gate && literal_is_inverted(literal) ? 1 : signal_rank;
            if (node && rank > ranks[node]) {
                ranks[node] = (uint8_t)rank;
                atlas->names[node] = (BitName){index + 1, {signal->node, bit}};
            }
        }
    }
    for (uint32_t node = logic->first_state; node < logic->first_read; node++)
        if (!atlas->names[node].signal)
            atlas->names[node].signal = map_get(&memories, logic->sources[node].node) + 1;
    map_free(&memories);
    free(ranks);
}

void atlas_free(Atlas *atlas) {
    free(atlas->names);
    free(atlas->marks);
    free(atlas->is_extra_gate);
    array_free(&atlas->spans);
}

// ---- Names ----

const char *atlas_path(const Atlas *atlas, uint32_t scope, Name name) {
    Text text = {0};
    circuit_append_path(&text, atlas->circuit, &atlas->workspace->names, scope, name, '/');
    const char *path = arena_string(atlas->arena, text_string(&text), text.count);
    array_free(&text);
    return path;
}

const char *atlas_name(const Atlas *atlas, uint32_t node) {
    if (!atlas->names[node].signal)
        return NULL;
    const Signal *signal = &atlas->circuit->signals.items[atlas->names[node].signal - 1];
    return atlas_path(atlas, signal->scope, signal->name);
}

const char *atlas_bit_name(const Atlas *atlas, uint32_t node) {
    BitName name = atlas->names[node];
    const Signal *signal = name.signal ? &atlas->circuit->signals.items[name.signal - 1] : NULL;
    if (!signal || signal->left == signal->right || signal->node != name.bit.node)
        return atlas_name(atlas, node);
    return arena_format(atlas->arena, "%s[%lld]", atlas_name(atlas, node),
                        signal_index(signal, name.bit.bit));
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char **atlas_keep_names(const Atlas *atlas, StringArray *names, size_t *count) {
    const char **kept = ARENA_NEW(atlas->arena, const char *, names->count);
    size_t named = 0;
    for (size_t i = 0; i < names->count; i++)
        if (names->items[i])
            kept[named++] = names->items[i];
    qsort((void *)kept, named, sizeof *kept, compare_names);
    *count = 0;
    for (size_t i = 0; i < named; i++)
        if (!*count || strcmp(kept[*count - 1], kept[i]) != 0)
            kept[(*count)++] = kept[i];
    array_free(names);
    return kept;
}

const char *atlas_list(const Atlas *atlas, const char *const *names, size_t count) {
    const char *list = count ? "" : "unnamed logic";
    for (size_t i = 0; i < MIN_OF(count, NAMES_SHOWN); i++)
        list = arena_format(atlas->arena, "%s%s`%s`", list,
                            !i               ? ""
                            : i + 1 == count ? " and "
                                             : ", ",
                            names[i]);
    return count > NAMES_SHOWN ? arena_format(atlas->arena, "%s and %zu more", list, count - NAMES_SHOWN)
                               : list;
}

// ---- Places ----

static Role role_of(Mark mark) {
    return mark == MARK_TRIGGER ? ROLE_TRIGGER : ROLE_PAYLOAD;
}

static void mark_statement(Atlas *atlas, uint32_t statement, Mark mark) {
    if (statement && mark)
        array_push(&atlas->spans, {role_of(mark), atlas->circuit->statements.items[statement].span, 0});
}

// The mark of the bits that the word node makes, as against those that it takes from its operands.
// `taken_by` is by logic node.
static Mark mark_of_word(const Atlas *atlas, NodeId word, NodeId *taken_by) {
    const Circuit *circuit = atlas->circuit;
    const Literal *bits = logic_bits(atlas->logic, word);
    bool is_marked = false;
    for (uint32_t bit = 0; bit < circuit_width(circuit, word) && !is_marked; bit++)
        is_marked = atlas->marks[literal_node(bits[bit])];
    for (uint32_t i = 0;
         is_marked && op_is_pure(circuit_op(circuit, word)) && i < circuit_node(circuit, word)->operand_count;
         i++) {
        NodeId operand = circuit_operand(circuit, word, i);
        for (uint32_t bit = 0; has_bits(circuit, operand) && bit < circuit_width(circuit, operand); bit++)
            taken_by[literal_node(logic_bits(atlas->logic, operand)[bit])] = word;
    }
    Mark mark = MARK_NONE;
    for (uint32_t bit = 0; is_marked && bit < circuit_width(circuit, word) && mark != MARK_PAYLOAD; bit++)
        if (taken_by[literal_node(bits[bit])] != word && atlas->marks[literal_node(bits[bit])])
            mark = atlas->marks[literal_node(bits[bit])];
    return mark;
}

// By word node.
static uint8_t *mark_words(const Atlas *atlas) {
    const Circuit *circuit = atlas->circuit;
    uint8_t *marks = NEW(uint8_t, circuit->nodes.count);
    NodeId *taken_by = NEW(NodeId, atlas->logic->node_count);
    for (NodeId word = 1; word < circuit->nodes.count; word++) {
        Op op = circuit_op(circuit, word);
        if (has_bits(circuit, word) && op >= OP_NOT && op != OP_SLICE && op != OP_CONCAT)
            marks[word] = (uint8_t)mark_of_word(atlas, word, taken_by);
    }
    free(taken_by);
    return marks;
}

static Mark mark_of_target(const Circuit *circuit, Assignment assignment, const uint8_t *word_marks) {
    NodeId node = circuit->signals.items[assignment.signal].node;
    return op_is_storage(circuit_op(circuit, node)) ? word_marks[node] : MARK_NONE;
}

// The declarations of the marked registers, and the largest blocks that assign nothing else.
static void mark_registers(Atlas *atlas, const uint8_t *word_marks) {
    const Circuit *circuit = atlas->circuit;
    const Statement *statements = circuit->statements.items;
    const Assignment *end = circuit->assignments.items + circuit->assignments.count;
    bool *is_shared = NEW(bool, circuit->statements.count);
    for (const Assignment *other = circuit->assignments.items; other < end; other++)
        for (uint32_t at = other->statement;
             at && !is_shared[at] && !mark_of_target(circuit, *other, word_marks); at = statements[at].parent)
            is_shared[at] = true;
    for (const Assignment *own = circuit->assignments.items; own < end; own++) {
        Mark mark = mark_of_target(circuit, *own, word_marks);
        const Signal *signal = &circuit->signals.items[own->signal];
        uint32_t block = own->statement;
        if (!mark || own->value == signal->node)
            continue;
        while (statements[block].parent && !is_shared[statements[block].parent])
            block = statements[block].parent;
        array_push(&atlas->spans,
                   {role_of(mark),
                    statements[block].whole.begin ? statements[block].whole : statements[block].span, 0});
        array_push(&atlas->spans, {role_of(mark), signal->span, 0});
    }
    free(is_shared);
}

// What the host is assigned only while the trigger holds.
static void mark_triggered(Atlas *atlas, const Finding *finding, const uint8_t *word_marks) {
    const Circuit *circuit = atlas->circuit;
    const Condition *condition = finding->trigger_count ? finding->trigger : NULL;
    Literal trigger =
        condition ? literal_when(logic_bits(atlas->logic, condition->node)[condition->bit], condition->value)
                  : LITERAL_FALSE;
    bool *is_triggered = NEW(bool, circuit->branches.count);
    for (size_t i = 1; i < circuit->branches.count && condition; i++) {
        Branch branch = circuit->branches.items[i];
        is_triggered[i] = is_triggered[branch.parent] ||
                          literal_when(*logic_bits(atlas->logic, branch.condition), branch.taken) == trigger;
        mark_statement(atlas, is_triggered[i] && !is_triggered[branch.parent] ? branch.statement : 0,
                       MARK_TRIGGER);
    }
    for (size_t i = 0; i < circuit->assignments.count; i++) {
        Assignment assignment = circuit->assignments.items[i];
        if (is_triggered[assignment.branch] && !mark_of_target(circuit, assignment, word_marks))
            mark_statement(atlas, assignment.statement, MARK_PAYLOAD);
    }
    free(is_triggered);
}

// The mark of the nodes that the gate makes; a buffer makes none.
static Mark mark_of_gate(const Atlas *atlas, const Gate *gate) {
    const Pin *pins = atlas->circuit->pins.items + gate->first_pin;
    for (uint32_t i = 0; i < gate->pin_count && gate->kind != GATE_BUFFER; i++)
        if (pins[i].is_output && pins[i].node &&
            atlas->marks[literal_node(*logic_bits(atlas->logic, pins[i].node))])
            return atlas->marks[literal_node(*logic_bits(atlas->logic, pins[i].node))];
    return MARK_NONE;
}

static uint32_t driver_of(const Circuit *circuit, const Pin *pin) {
    bool is_driven = !pin->is_output && pin->node && circuit_op(circuit, pin->node) == OP_GATE;
    return is_driven ? circuit_node(circuit, pin->node)->data : MAP_ABSENT;
}

// Adds the buffers and extra gates that only marked gates read, and the extra buffers that marked ones drive.
static void mark_helping_gates(const Atlas *atlas, uint8_t *marks) {
    const Circuit *circuit = atlas->circuit;
    uint32_t *readers = NEW(uint32_t, circuit->gates.count);
    for (size_t i = 0; i < circuit->pins.count; i++)
        if (driver_of(circuit, &circuit->pins.items[i]) != MAP_ABSENT)
            readers[driver_of(circuit, &circuit->pins.items[i])]++;
    IndexArray pending = {0};
    for (uint32_t gate = 0; gate < circuit->gates.count; gate++)
        if (marks[gate])
            array_push(&pending, gate);
    while (pending.count) {
        uint32_t reader = array_pop(&pending);
        const Gate *gate = &circuit->gates.items[reader];
        for (uint32_t i = 0; i < gate->pin_count; i++) {
            uint32_t driver = driver_of(circuit, &circuit->pins.items[gate->first_pin + i]);
            if (driver == MAP_ABSENT || --readers[driver] || marks[driver])
                continue;
            if (atlas->is_extra_gate ? atlas->is_extra_gate[driver]
                                     : circuit->gates.items[driver].kind == GATE_BUFFER) {
                marks[driver] = marks[reader];
                array_push(&pending, driver);
            }
        }
    }
    array_free(&pending);
    free(readers);
}

static void mark_gates(Atlas *atlas, Finding *finding, uint8_t *word_marks) {
    const Circuit *circuit = atlas->circuit;
    uint8_t *marks = NEW(uint8_t, circuit->gates.count);
    for (size_t i = 0; i < circuit->gates.count; i++)
        marks[i] = (uint8_t)mark_of_gate(atlas, &circuit->gates.items[i]);
    mark_helping_gates(atlas, marks);
    memset(word_marks, MARK_NONE, circuit->nodes.count);
    StringArray names = {0};
    for (size_t i = 0; i < circuit->gates.count; i++) {
        const Gate *gate = &circuit->gates.items[i];
        if (!marks[i])
            continue;
        array_push(&names, atlas_path(atlas, gate->scope, gate->name));
        array_push(&atlas->spans, {role_of(marks[i]), gate->span, 0});
        for (const Pin *pin = circuit->pins.items + gate->first_pin;
             pin < circuit->pins.items + gate->first_pin + gate->pin_count; pin++)
            if (pin->is_output && pin->node)
                word_marks[pin->node] = marks[i];
    }
    finding->gate_names = atlas_keep_names(atlas, &names, &finding->gate_count);
    free(marks);
}

static NodeId *list_words(const Atlas *atlas, const uint8_t *word_marks, Mark mark, size_t *count) {
    IndexArray words = {0};
    for (NodeId word = 1; word < atlas->circuit->nodes.count; word++)
        if (word_marks[word] == mark)
            array_push(&words, word);
    NodeId *kept = arena_copy(atlas->arena, words.items, words.count, sizeof(NodeId));
    *count = words.count;
    array_free(&words);
    return kept;
}

// Of the marked logic, and of what kind of thing each of its inputs is.
static uint64_t hash_marked(const Atlas *atlas) {
    const Logic *logic = atlas->logic;
    uint64_t *hashes = NEW(uint64_t, logic->node_count);
    uint64_t sum = 0;
    for (uint32_t node = 0; node < logic->node_count; node++) {
        const LogicNode *gate = &logic->nodes[node];
        hashes[node] = hash_mix(gate->kind, node && node < logic->first_gate ? logic->sources[node].bit : 0);
        for (uint32_t i = 0; atlas->marks[node] && i < logic_fanin_count(gate); i++)
            hashes[node] +=
                hash_mix(hashes[literal_node(gate->fanins[i])],
                         2 * (gate->kind == LOGIC_MUX ? i : 0) + literal_is_inverted(gate->fanins[i]));
        sum += atlas->marks[node] ? hash_scramble(hashes[node]) : 0;
    }
    free(hashes);
    return sum;
}

Finding *atlas_finish(Atlas *atlas, Finding finding) {
    const Circuit *circuit = atlas->circuit;
    uint8_t *word_marks = mark_words(atlas);
    if (finding.trigger_count && word_marks[finding.trigger->node])
        word_marks[finding.trigger->node] = MARK_TRIGGER;
    for (size_t i = 0; i < circuit->origins.count; i++)
        mark_statement(atlas, circuit->origins.items[i].statement,
                       word_marks[circuit->origins.items[i].node]);
    mark_registers(atlas, word_marks);
    mark_triggered(atlas, &finding, word_marks);
    if (atlas->inspection->design->level == LEVEL_NETLIST && circuit->gates.count)
        mark_gates(atlas, &finding, word_marks);
    finding.trigger_nodes = list_words(atlas, word_marks, MARK_TRIGGER, &finding.trigger_node_count);
    finding.payload_nodes = list_words(atlas, word_marks, MARK_PAYLOAD, &finding.payload_node_count);
    finding.fingerprint =
        hash_mix(hash_mix(hash_string(finding.kind), finding.fingerprint), hash_marked(atlas));
    finding_set_places(&finding, atlas->arena, &atlas->workspace->sources, atlas->spans.items,
                       atlas->spans.count);
    free(word_marks);
    memset(atlas->marks, MARK_NONE, atlas->logic->node_count);
    atlas->spans.count = 0;
    array_push(&atlas->inspection->result->findings, finding);
    return &array_last(&atlas->inspection->result->findings);
}
