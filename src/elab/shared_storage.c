// A variable that several processes assign. Synthesis refuses it, but in simulation the last write wins, and
// both sloppy designs and payloads rely on that. The storage that each process got is merged into one.
#include "circuit/build.h"
#include "elab/lowering.h"

typedef struct {
    NodeId operands[STATE_OPERANDS];
} Storage;

static Storage storage_in(Circuit *circuit, Drive drive, Range range) {
    Storage storage;
    for (StateOperand i = 0; i < STATE_OPERANDS; i++) {
        NodeId operand = circuit_operand(circuit, drive.value, i);
        bool is_control = i == STATE_CLOCK || i == STATE_RESET;
        storage.operands[i] = operand && !is_control
                                  ? circuit_slice(circuit, operand, range.offset - drive.offset, range.width)
                                  : operand;
    }
    return storage;
}

// Values that are written together are joined by OR, so that no process counts as the later one.
static void add_write(Circuit *circuit, NodeId *when, NodeId *value, NodeId own_when, NodeId own_value) {
    if (!own_when || (*when == own_when && *value == own_value))
        return;
    NodeId zero = circuit_filled(circuit, false, circuit_width(circuit, own_value));
    if (*when && *value != own_value) {
        NodeId earlier = circuit_mux(circuit, *when, zero, *value);
        own_value = circuit_binary(circuit, OP_OR, earlier, circuit_mux(circuit, own_when, zero, own_value));
    }
    *value = own_value;
    *when = *when ? circuit_binary(circuit, OP_OR, *when, own_when) : own_when;
}

// A bit changes if either process changes it.
static NodeId with_changes(Circuit *circuit, NodeId held, NodeId a, NodeId b) {
    if (!a || a == held || b == held)
        return !a || a == held ? b : a;
    NodeId first = circuit_binary(circuit, OP_XOR, a, held);
    NodeId changes = circuit_binary(circuit, OP_OR, first, circuit_binary(circuit, OP_XOR, b, held));
    return circuit_binary(circuit, OP_XOR, held, changes);
}

// With different clocks, each process keeps a register and the variable is their XOR: a process writes the
// value that it wants, XOR the other's register.
static NodeId join_two_clocks(Circuit *circuit, const Drive *drives, Range range) {
    Storage parts[2] = {storage_in(circuit, drives[0], range), storage_in(circuit, drives[1], range)};
    NodeId *first = parts[0].operands;
    NodeId *second = parts[1].operands;
    if (first[STATE_RESET] != second[STATE_RESET] && first[STATE_RESET] && second[STATE_RESET])
        return NO_NODE;
    NodeId zero = circuit_filled(circuit, false, range.width);
    first[STATE_RESET_VALUE] = first[STATE_RESET] ? first[STATE_RESET_VALUE] : second[STATE_RESET_VALUE];
    first[STATE_RESET] = second[STATE_RESET] = first[STATE_RESET] ? first[STATE_RESET] : second[STATE_RESET];
    second[STATE_RESET_VALUE] = second[STATE_RESET] ? zero : NO_NODE;
    second[STATE_INITIAL] = second[STATE_INITIAL] ? zero : NO_NODE;
    NodeId registers[2];
    for (size_t i = 0; i < 2; i++)
        registers[i] = circuit_fresh(circuit, OP_REGISTER, range.width, 0, parts[i].operands, STATE_OPERANDS);
    for (size_t i = 0; i < 2; i++)
        circuit_set_operand(circuit, registers[i], STATE_NEXT,
                            circuit_binary(circuit, OP_XOR, parts[i].operands[STATE_NEXT], registers[1 - i]));
    return circuit_binary(circuit, OP_XOR, registers[0], registers[1]);
}

static void add_origins(Circuit *circuit, NodeId node, const Drives *drives) {
    for (size_t i = 0; i < drives->count; i++)
        if (drives->items[i].statement)
            array_push(&circuit->origins, {node, drives->items[i].statement});
}

// What a level-sensitive process writes shows at once, and a register takes it over at its next edge.
static NodeId join_storage(Circuit *circuit, const Net *net, const Drives *drives, Range range) {
    NodeId held = circuit_slice(circuit, net->wire, range.offset, range.width);
    NodeId joined[STATE_OPERANDS] = {0};
    NodeId latch[STATE_OPERANDS] = {0};
    Op op = OP_LATCH;
    for (size_t i = 0; i < drives->count; i++) {
        Op own_op = circuit_op(circuit, drives->items[i].value);
        Storage storage = storage_in(circuit, drives->items[i], range);
        const NodeId *own = storage.operands;
        latch[STATE_INITIAL] = joined[STATE_INITIAL] = own[STATE_INITIAL];
        if (own_op == OP_LATCH) {
            add_write(circuit, &latch[STATE_CLOCK], &latch[STATE_NEXT], own[STATE_CLOCK], own[STATE_NEXT]);
            continue;
        }
        if (op != OP_LATCH && (op != own_op || joined[STATE_CLOCK] != own[STATE_CLOCK]))
            return drives->count == 2 && op == OP_REGISTER && own_op == op
                       ? join_two_clocks(circuit, drives->items, range)
                       : NO_NODE;
        op = own_op;
        joined[STATE_CLOCK] = own[STATE_CLOCK];
        joined[STATE_NEXT] = with_changes(circuit, held, joined[STATE_NEXT], own[STATE_NEXT]);
        add_write(circuit, &joined[STATE_RESET], &joined[STATE_RESET_VALUE], own[STATE_RESET],
                  own[STATE_RESET_VALUE]);
    }
    NodeId stored =
        circuit_fresh(circuit, op, range.width, 0, op == OP_LATCH ? latch : joined, STATE_OPERANDS);
    add_origins(circuit, stored, drives);
    if (op == OP_LATCH || !latch[STATE_CLOCK])
        return stored;
    return circuit_mux(circuit, latch[STATE_CLOCK], stored, latch[STATE_NEXT]);
}

NodeId shared_storage(Circuit *circuit, const Net *net, const Drives *drives, Range range) {
    for (size_t i = 0; i < drives->count; i++)
        if (!op_is_storage(circuit_op(circuit, drives->items[i].value)))
            return NO_NODE;
    NodeId value = join_storage(circuit, net, drives, range);
    if (value)
        add_origins(circuit, value, drives);
    return value;
}
