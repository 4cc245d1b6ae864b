#include "emit/probe.h"

#include "emit/verilog_name.h"

const char *probe_operator(Op op) {
    static const char *const OPERATORS[OP_MEMORY_READ + 1] = {
        [OP_AND] = "&",
        [OP_OR] = "|",
        [OP_XOR] = "^",
        [OP_ADD] = "+",
        [OP_MULTIPLY] = "*",
        [OP_SUBTRACT] = "-",
        [OP_DIVIDE] = "/",
        [OP_REMAINDER] = "%",
        [OP_SHIFT_LEFT] = "<<",
        [OP_SHIFT_RIGHT] = ">>",
        [OP_SHIFT_RIGHT_SIGNED] = ">>>",
        [OP_EQUAL] = "==",
        [OP_LESS] = "<",
    };
    return OPERATORS[op];
}

// Tools differ in how they name blocks, so a path through module instances alone is the safest.
static uint32_t path_risk(const Circuit *circuit, const Signal *signal) {
    enum { BLOCK_RISK = 1000 };
    uint32_t risk = 0;
    for (uint32_t scope = signal->scope; scope; scope = circuit->scopes.items[scope].parent)
        risk += circuit->scopes.items[scope].module ? 1 : BLOCK_RISK;
    return risk;
}

static bool has_value(const Circuit *circuit, NodeId node) {
    return node && circuit_op(circuit, node) != OP_MEMORY;
}

void probes_init(Probes *probes, const Logic *logic, const Names *names) {
    const Circuit *circuit = logic->circuit;
    *probes = (Probes){logic,
                       names,
                       NEW(uint32_t, circuit->nodes.count),
                       NEW(bool, circuit->signals.count + 1),
                       NEW(bool, circuit->nodes.count),
                       .bits = {0}};
    memset(probes->signals, 0xff, circuit->nodes.count * sizeof *probes->signals);
    for (uint32_t index = 0; index < circuit->signals.count; index++) {
        const Signal *signal = &circuit->signals.items[index];
        uint32_t *best = &probes->signals[signal->node];
        if (*best == NO_SIGNAL ||
            path_risk(circuit, signal) < path_risk(circuit, &circuit->signals.items[*best]))
            *best = index;
        for (uint32_t bit = 0; has_value(circuit, signal->node) && bit < circuit_width(circuit, signal->node);
             bit++)
            if (literal_node(logic_bits(logic, signal->node)[bit]) < logic->first_gate)
                map_intern(&probes->bits, literal_node(logic_bits(logic, signal->node)[bit]), signal->node);
    }
    for (size_t index = 0; index < circuit->assignments.count; index++) {
        const Assignment *assignment = &circuit->assignments.items[index];
        if (assignment->signal < circuit->signals.count &&
            circuit->statements.items[assignment->statement].parent)
            probes->is_variable[assignment->signal] = true;
    }
}

void probes_free(Probes *probes) {
    free(probes->signals);
    free(probes->is_variable);
    free(probes->is_declared);
    map_free(&probes->bits);
}

void probe_append_path(Text *text, const Probes *probes, uint32_t innermost, Name name) {
    const Circuit *circuit = probes->logic->circuit;
    IndexArray scopes = {0};
    for (uint32_t scope = innermost; scope; scope = circuit->scopes.items[scope].parent)
        array_push(&scopes, scope);
    text_add(text, "dut.");
    while (scopes.count) {
        const Scope *scope = &circuit->scopes.items[array_pop(&scopes)];
        verilog_append_name(text, names_text(probes->names, scope->name));
        if (scope->has_index)
            text_format(text, "[%d]", scope->index);
        text_add(text, ".");
    }
    verilog_append_name(text, names_text(probes->names, name));
    array_free(&scopes);
}

void probe_append_signal(Text *text, const Probes *probes, uint32_t signal) {
    const Signal *named = &probes->logic->circuit->signals.items[signal];
    probe_append_path(text, probes, named->scope, named->name);
}

static bool is_computed(const Probes *probes, NodeId node) {
    Op op = circuit_op(probes->logic->circuit, node);
    return probes->signals[node] == NO_SIGNAL && (op == OP_GATE || op_is_pure(op));
}

// The named node that holds a bit of a leaf, or NO_NODE.
static NodeId holder_of(const Probes *probes, NodeId leaf, uint32_t bit) {
    NodeId holder = map_get(&probes->bits, literal_node(logic_bits(probes->logic, leaf)[bit]));
    return holder == MAP_ABSENT ? NO_NODE : holder;
}

// Adds the nodes that must be declared before this one.
static void list_needs(const Probes *probes, NodeId node, IndexArray *needs) {
    const Circuit *circuit = probes->logic->circuit;
    if (probes->signals[node] != NO_SIGNAL || circuit_is_constant(circuit, node))
        return;
    uint32_t count =
        is_computed(probes, node) ? circuit_node(circuit, node)->operand_count : circuit_width(circuit, node);
    for (uint32_t index = 0; index < count; index++) {
        NodeId need = is_computed(probes, node) ? circuit_operand(circuit, node, index)
                                                : holder_of(probes, node, index);
        if (has_value(circuit, need) && !probes->is_declared[need])
            array_push(needs, need);
    }
}

// A leaf without a name of its own, such as one part of a register that several processes assign.
static bool append_leaf(Text *text, const Probes *probes, NodeId node) {
    const Logic *logic = probes->logic;
    bool is_named = true;
    for (uint32_t bit = circuit_width(logic->circuit, node); bit-- > 0;) {
        Literal literal = logic_bits(logic, node)[bit];
        NodeId holder = holder_of(probes, node, bit);
        text_add(text, bit + 1 == circuit_width(logic->circuit, node) ? "{" : ", ");
        if (!holder) {
            text_add(text, "1'b0");
            is_named &= logic->nodes[literal_node(literal)].kind == LOGIC_FREE;
            continue;
        }
        uint32_t place = 0;
        while (literal_node(logic_bits(logic, holder)[place]) != literal_node(literal))
            place++;
        text_format(text, "%sn%u[%u]", logic_bits(logic, holder)[place] == literal ? "" : "~", holder, place);
    }
    text_add(text, "}");
    return is_named;
}

static bool append_operator(Text *text, const Probes *probes, NodeId node) {
    const Circuit *circuit = probes->logic->circuit;
    const Node *word = circuit_node(circuit, node);
    const NodeId *operands = circuit_operands(circuit, node);
    if (word->op == OP_MEMORY_READ) {
        uint32_t memory = probes->signals[operands[READ_MEMORY]];
        if (memory == NO_SIGNAL)
            return false;
        probe_append_signal(text, probes, memory);
        text_format(text, "[n%u]", operands[READ_ADDRESS]);
    } else if (word->op == OP_MUX) {
        text_format(text, "n%u ? n%u : n%u", operands[MUX_SELECT], operands[MUX_ONE], operands[MUX_ZERO]);
    } else if (word->op == OP_SLICE) {
        text_format(text, "n%u[%u:%u]", operands[0], word->data + word->width - 1, word->data);
    } else if (word->op == OP_CONCAT) {
        for (uint32_t part = word->operand_count; part-- > 0;)
            text_format(text, "%sn%u%s", part + 1 == word->operand_count ? "{" : "", operands[part],
                        part ? ", " : "}");
    } else if (word->operand_count == 1) {
        text_add(text, word->op == OP_NOT ? "~" : "");
        text_format(text, "%sn%u", word->op == OP_PARITY ? "^" : "", operands[0]);
    } else {
        text_format(text, word->op == OP_SHIFT_RIGHT_SIGNED ? "$signed(n%u) %s n%u" : "n%u %s n%u",
                    operands[0], probe_operator(word->op), operands[1]);
    }
    return true;
}

static bool declare(Text *text, const Probes *probes, NodeId node) {
    const Circuit *circuit = probes->logic->circuit;
    uint32_t width = circuit_width(circuit, node);
    bool is_named = true;
    text_format(text, "  wire [%u:0] n%u = ", width - 1, node);
    if (circuit_is_constant(circuit, node)) {
        text_format(text, "%u'h", width);
        bits_append_hex(text, circuit_constant_bits(circuit, node), width);
    } else if (probes->signals[node] != NO_SIGNAL) {
        probe_append_signal(text, probes, probes->signals[node]);
    } else {
        is_named =
            is_computed(probes, node) ? append_operator(text, probes, node) : append_leaf(text, probes, node);
    }
    text_add(text, ";\n");
    return is_named;
}

bool probe_declare(Text *text, Probes *probes, NodeId node) {
    IndexArray pending = {0};
    array_push(&pending, node);
    bool is_named = true;
    while (pending.count) {
        NodeId top = array_last(&pending);
        size_t count = pending.count;
        if (!probes->is_declared[top])
            list_needs(probes, top, &pending);
        if (pending.count > count)
            continue;
        if (!probes->is_declared[top])
            is_named &= declare(text, probes, top);
        probes->is_declared[top] = true;
        pending.count--;
    }
    array_free(&pending);
    return is_named;
}

IndexArray probe_variables(const Probes *probes, const bool *is_wanted) {
    const Logic *logic = probes->logic;
    IndexArray variables = {0};
    for (uint32_t index = 0; index < logic->circuit->signals.count; index++) {
        NodeId node = logic->circuit->signals.items[index].node;
        if (!probes->is_variable[index] || !has_value(logic->circuit, node))
            continue;
        bool holds_one = false;
        for (uint32_t bit = 0; bit < circuit_width(logic->circuit, node); bit++)
            holds_one |= is_wanted[literal_node(logic_bits(logic, node)[bit])];
        if (holds_one)
            array_push(&variables, index);
    }
    return variables;
}

const Gate *probe_cell(const Probes *probes, uint32_t state) {
    const Circuit *circuit = probes->logic->circuit;
    for (size_t index = 0; index < circuit->gates.count; index++) {
        const Gate *gate = &circuit->gates.items[index];
        for (uint32_t pin = 0; gate->kind == GATE_STORAGE && pin < gate->pin_count; pin++) {
            const Pin *output = &circuit->pins.items[gate->first_pin + pin];
            if (output->is_output && output->name &&
                literal_node(*logic_bits(probes->logic, output->node)) == state)
                return gate;
        }
    }
    return NULL;
}
