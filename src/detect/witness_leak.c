// The path of a Trojan without a trigger: from a leaked signal, through the payload, to an output or to where
// it ends. Of the ways through, the shortest is shown.
#include "analysis/graph.h"
#include "detect/witness_evidence.h"

typedef struct {
    Graph graph;
    uint32_t *parents; // by node: 0 until it is reached, itself for a start
    IndexArray order;
    bool *is_suspect;
} Walk;

static void build_graph(Graph *graph, const Circuit *circuit) {
    EdgeArray edges = {0};
    for (NodeId node = 1; node < circuit->nodes.count; node++) {
        uint32_t count = op_is_storage(circuit_op(circuit, node))
                             ? STATE_CLOCK + 1
                             : circuit_node(circuit, node)->operand_count;
        for (uint32_t operand = 0; operand < count; operand++)
            array_push(&edges, (Edge){circuit_operand(circuit, node, operand), node});
    }
    graph_init(graph, (uint32_t)circuit->nodes.count, edges.items, edges.count);
    array_free(&edges);
}

static void enter(Walk *walk, NodeId node, NodeId parent) {
    if (!walk->parents[node]) {
        walk->parents[node] = parent;
        array_push(&walk->order, node);
    }
}

// Breadth first. Until it has met the payload, a path may only pass wiring and suspect logic.
static void spread(Walk *walk, const Circuit *circuit) {
    for (size_t index = 0; index < walk->order.count; index++) {
        NodeId node = walk->order.items[index];
        Neighbours users = graph_neighbours(&walk->graph, node, FANOUT);
        for (uint32_t user = 0; user < users.count; user++) {
            NodeId next = users.items[user];
            Op op = circuit_op(circuit, next);
            bool is_past = walk->is_suspect[node] && walk->parents[node] != node;
            if (walk->parents[next] ||
                !(is_past || walk->is_suspect[next] || op == OP_SLICE || op == OP_CONCAT || op == OP_WIRE))
                continue;
            walk->is_suspect[next] |= is_past;
            enter(walk, next, node);
        }
    }
}

// The output that is reached first, or else the farthest of what the payload drives.
static NodeId find_end(const Walk *walk, const Circuit *circuit, const Port **output) {
    Map ports = {0};
    for (uint32_t port = 0; port < circuit->ports.count; port++)
        if (circuit->ports.items[port].direction == PORT_OUTPUT)
            map_intern(&ports, circuit->ports.items[port].node, port);
    NodeId end = NO_NODE;
    for (size_t index = 0; index < walk->order.count && !*output; index++) {
        NodeId node = walk->order.items[index];
        if (!walk->is_suspect[node])
            continue;
        end = node;
        if (map_get(&ports, node) != MAP_ABSENT)
            *output = &circuit->ports.items[map_get(&ports, node)];
    }
    map_free(&ports);
    return end;
}

static void name_path(Evidence *evidence, const Walk *walk, NodeId end) {
    IndexArray signals = {0};
    for (NodeId node = end; node; node = walk->parents[node] == node ? NO_NODE : walk->parents[node])
        if (evidence->probes.signals[node] != NO_SIGNAL)
            array_push(&signals, evidence->probes.signals[node]);
    Witness *witness = evidence->witness;
    witness->path = ARENA_NEW(evidence->arena, const char *, signals.count);
    while (signals.count)
        witness->path[witness->path_length++] = evidence_signal_name(evidence, array_pop(&signals));
    array_free(&signals);
}

void evidence_trace_leak(Evidence *evidence) {
    const Circuit *circuit = evidence->goal.logic->circuit;
    const Finding *finding = evidence->finding;
    Walk walk = {.parents = NEW(uint32_t, circuit->nodes.count),
                 .is_suspect = NEW(bool, circuit->nodes.count)};
    build_graph(&walk.graph, circuit);
    for (size_t index = 0; index < finding->payload_node_count; index++)
        walk.is_suspect[finding->payload_nodes[index]] = true;
    for (size_t index = 0; index < finding->trigger_node_count; index++)
        walk.is_suspect[finding->trigger_nodes[index]] = true;
    for (size_t index = 0; index < finding->leaked_node_count; index++)
        enter(&walk, finding->leaked_nodes[index], finding->leaked_nodes[index]);
    spread(&walk, circuit);
    const Port *output = NULL;
    NodeId end = find_end(&walk, circuit, &output);
    // Logic that only burns power takes nothing from the host.
    if (!end && finding->payload_node_count) {
        enter(&walk, finding->payload_nodes[0], finding->payload_nodes[0]);
        spread(&walk, circuit);
        end = find_end(&walk, circuit, &output);
    }
    name_path(evidence, &walk, end);
    evidence->witness->summary = "there is no trigger; the path ends inside the design and reaches no output";
    if (output)
        evidence->witness->summary =
            arena_format(evidence->arena, "there is no trigger; the path ends at the output `%s`",
                         names_text(evidence->probes.names, output->name));
    graph_free(&walk.graph);
    array_free(&walk.order);
    free(walk.parents);
    free(walk.is_suspect);
}
