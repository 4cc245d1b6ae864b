#include "analysis/resets.h"

enum { SEARCH_DEPTH = 5, SYNCHRONISER_STAGES = 4, ASYNCHRONOUS_VOTES = 4, SHARE_OF_WINNER = 3 };

typedef struct {
    const Circuit *circuit;
    uint32_t (*votes)[2]; // by node and active value
} Ballot;

static bool follows_an_input(const Circuit *circuit, NodeId node) {
    for (unsigned stages = 0; stages <= 2 * SYNCHRONISER_STAGES; stages++) {
        Op op = circuit_op(circuit, node);
        if (op == OP_INPUT || (op == OP_CONSTANT && stages))
            return true;
        if (op != OP_NOT && op != OP_SLICE && op != OP_REGISTER)
            return false;
        node = circuit_operand(circuit, node, 0);
    }
    return false;
}

// Votes for each signal that on its own gives the one-bit `node` this value.
static void vote(Ballot *ballot, NodeId node, bool value, uint32_t votes, unsigned depth) {
    const Circuit *circuit = ballot->circuit;
    Op op = circuit_op(circuit, node);
    if (depth && (op == OP_NOT || op == (value ? OP_OR : OP_AND))) {
        for (uint32_t i = 0; i < circuit_node(circuit, node)->operand_count; i++)
            vote(ballot, circuit_operand(circuit, node, i), value != (op == OP_NOT), votes, depth - 1);
    } else if (depth && op == OP_MUX) {
        for (MuxOperand arm = MUX_ZERO; arm <= MUX_ONE; arm++)
            if ((value ? circuit_is_ones : circuit_is_zero)(circuit, circuit_operand(circuit, node, arm)))
                vote(ballot, circuit_operand(circuit, node, MUX_SELECT), arm == MUX_ONE, votes, depth - 1);
    } else if (op != OP_NOT && follows_an_input(circuit, node)) {
        ballot->votes[node][value] += votes;
    }
}

// The first thing that a block without an asynchronous reset asks, if that leads to a constant.
static void vote_for_synchronous(Ballot *ballot, NodeId storage) {
    const Circuit *circuit = ballot->circuit;
    NodeId next = circuit_operand(circuit, storage, STATE_NEXT);
    NodeId written =
        circuit_op(circuit, storage) == OP_LATCH ? circuit_operand(circuit, storage, STATE_CLOCK) : NO_NODE;
    if (circuit_op(circuit, storage) == OP_EVENT_REGISTER && circuit_op(circuit, next) == OP_MUX &&
        circuit_operand(circuit, next, MUX_ZERO) == storage)
        written = circuit_operand(circuit, next, MUX_SELECT);
    if (circuit_op(circuit, written) == OP_MUX) {
        vote(ballot, written, true, 1, SEARCH_DEPTH);
        return;
    }
    if (circuit_op(circuit, next) == OP_CONCAT)
        next = circuit_operand(circuit, next, 0);
    for (MuxOperand arm = MUX_ZERO; circuit_op(circuit, next) == OP_MUX && arm <= MUX_ONE; arm++)
        if (circuit_is_constant(circuit, circuit_operand(circuit, next, arm)))
            vote(ballot, circuit_operand(circuit, next, MUX_SELECT), arm == MUX_ONE, 1, SEARCH_DEPTH);
}

uint8_t *resets_find(const Circuit *circuit) {
    Ballot ballot = {circuit, memory_zeroed(circuit->nodes.count, sizeof *ballot.votes)};
    for (NodeId node = 1; node < circuit->nodes.count; node++) {
        if (!op_is_storage(circuit_op(circuit, node)))
            continue;
        if (circuit_operand(circuit, node, STATE_RESET))
            vote(&ballot, circuit_operand(circuit, node, STATE_RESET), true, ASYNCHRONOUS_VOTES,
                 SEARCH_DEPTH);
        else
            vote_for_synchronous(&ballot, node);
    }
    uint32_t most = 1;
    for (NodeId node = 1; node < circuit->nodes.count; node++) {
        uint32_t votes = MAX_OF(ballot.votes[node][0], ballot.votes[node][1]);
        most = MAX_OF(most, votes);
    }
    uint8_t *levels = NEW(uint8_t, circuit->nodes.count);
    for (NodeId node = 1; node < circuit->nodes.count; node++) {
        const uint32_t *votes = ballot.votes[node];
        if (votes[0] != votes[1] && MAX_OF(votes[0], votes[1]) * SHARE_OF_WINNER >= most)
            levels[node] = votes[1] > votes[0] ? RESET_HIGH : RESET_LOW;
    }
    free((void *)ballot.votes);
    return levels;
}
