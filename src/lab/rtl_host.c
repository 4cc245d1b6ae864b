#include "lab/rtl_host.h"

#include <ctype.h>

#include "analysis/resets.h"
#include "emit/edits.h"

enum { TRIES = 24, FEWEST_SIGNALS = 3, WIDEST_SIGNAL = 512 };

typedef struct {
    RtlHost *host;
    const Circuit *circuit;
    const Sources *sources;
    uint32_t scope;
    Map by_name;  // all usable signals and memories, as indices of the circuit's
    Map declared; // by name: its direction flags, and SYNTAX_REF for an array
} Picker;

static bool is_plain_name(const char *name) {
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_')
            return false;
    return *name && !isdigit((unsigned char)*name);
}

// Names that the module declares itself, with one packed range at most, so that any Verilog can select from
// them.
static void list_declared(const SyntaxNode *list, Map *declared) {
    for (uint32_t i = 0; i < syntax_count(list); i++) {
        const SyntaxNode *item = list->children[i];
        if (item->kind != SYNTAX_DECLARATION || item->tag > DECLARE_WIRE ||
            item->children[0]->kind != SYNTAX_TYPE || item->children[0]->tag > TYPE_REG ||
            syntax_count(item->children[0]->children[0]) > 1)
            continue;
        for (uint32_t k = 1; k < item->count; k++) {
            uint32_t facts =
                item->children[k]->children[0] ? SYNTAX_REF : item->flags & (SYNTAX_INPUT | SYNTAX_OUTPUT);
            map_put(declared, item->children[k]->name,
                    facts | map_intern(declared, item->children[k]->name, 0));
        }
    }
}

static HostSignal describe(const Picker *picker, const Signal *signal) {
    uint32_t facts = map_get(&picker->declared, signal->name);
    return (HostSignal){.name = names_text(&picker->host->design->workspace.names, signal->name),
                        .width = circuit_width(picker->circuit, signal->node),
                        .lowest = signal->right,
                        .is_input = facts & SYNTAX_INPUT,
                        .is_output = facts & SYNTAX_OUTPUT};
}

static void find_clock(Picker *picker, const IndexArray *signals, Random *random) {
    const Circuit *circuit = picker->circuit;
    NodeId clock = NO_NODE;
    for (size_t i = 0, seen = 0; i < signals->count; i++) {
        NodeId node = circuit->signals.items[signals->items[i]].node;
        if (circuit_op(circuit, node) == OP_REGISTER && !random_below(random, ++seen)) {
            clock = circuit_operand(circuit, node, STATE_CLOCK);
            picker->host->reset_is_asynchronous = circuit_operand(circuit, node, STATE_RESET) != NO_NODE;
        }
    }
    uint8_t *reset_levels = resets_find(circuit);
    for (size_t i = 0; i < signals->count; i++) {
        const Signal *signal = &circuit->signals.items[signals->items[i]];
        HostSignal described = describe(picker, signal);
        bool clocks_others = !clock && signal->scope == 0 && circuit_op(circuit, signal->node) == OP_INPUT;
        for (NodeId node = 1; clocks_others && node < circuit->nodes.count && !clock; node++)
            if (circuit_op(circuit, node) == OP_REGISTER &&
                circuit_operand(circuit, node, STATE_CLOCK) == signal->node)
                clock = signal->node;
        if (signal->node == clock) {
            picker->host->clock = described.name;
        } else if (reset_levels[signal->node]) {
            picker->host->reset = described.name;
            picker->host->reset_is_high = reset_levels[signal->node] == RESET_HIGH;
        }
    }
    free(reset_levels);
}

static void find_signals(Picker *picker, Random *random) {
    RtlHost *host = picker->host;
    const Circuit *circuit = picker->circuit;

    list_declared(host->module->children[MODULE_PORTS], &picker->declared);
    list_declared(host->module->children[MODULE_ITEMS], &picker->declared);
    IndexArray plain = {0};
    for (uint32_t i = 0; i < circuit->signals.count; i++) {
        const Signal *signal = &circuit->signals.items[i];
        uint32_t facts =
            signal->scope == picker->scope ? map_get(&picker->declared, signal->name) : MAP_ABSENT;
        Op op = circuit_op(circuit, signal->node);
        if (facts == MAP_ABSENT || op <= OP_UNDRIVEN ||
            circuit_width(circuit, signal->node) > WIDEST_SIGNAL ||
            !is_plain_name(names_text(&host->design->workspace.names, signal->name)))
            continue;
        if (op == OP_MEMORY || !(facts & SYNTAX_REF))
            map_put(&picker->by_name, signal->name, i);
        if (!(facts & SYNTAX_REF) && signal->left >= signal->right)
            array_push(&plain, i);
    }
    find_clock(picker, &plain, random);
    for (size_t i = 0; i < plain.count; i++) {
        const Signal *signal = &circuit->signals.items[plain.items[i]];
        HostSignal described = describe(picker, signal);
        if (described.name != host->clock && described.name != host->reset)
            array_push(&host->signals, described);
    }
    array_free(&plain);
}

static void add_assignment(Picker *picker, HostAssignment found) {
    const SyntaxNode *target = found.statement->children[0];
    found.is_whole = target->kind == SYNTAX_IDENTIFIER;
    const SyntaxNode *base = target->kind == SYNTAX_INDEX ? target->children[0] : target;
    uint32_t index = base->kind == SYNTAX_IDENTIFIER ? map_get(&picker->by_name, base->name) : MAP_ABSENT;
    if (index == MAP_ABSENT || found.statement->tag ||
        !edits_can_reach(picker->sources, found.statement->span) ||
        !edits_can_reach(picker->sources, found.statement->children[1]->span))
        return;
    const Signal *signal = &picker->circuit->signals.items[index];
    found.target = describe(picker, signal);
    if (!found.is_whole && circuit_op(picker->circuit, signal->node) != OP_MEMORY)
        found.target.width = 1;
    array_push(&picker->host->assignments, found);
}

static const SyntaxNode *reachable(const Picker *picker, const SyntaxNode *node) {
    return edits_can_reach(picker->sources, node->span) ? node : NULL;
}

static void walk(Picker *picker, const SyntaxNode *node, HostAssignment above) {
    above.statement = node;
    if (node->kind == SYNTAX_ASSIGN || node->kind == SYNTAX_CONTINUOUS_ASSIGN)
        add_assignment(picker, above);
    for (uint32_t i = 0; i < node->count; i++) {
        bool is_last = i + 1 == node->count;
        if (node->kind == SYNTAX_IF && i % 2 == 0 && !is_last)
            above.guard = reachable(picker, node->children[i]);
        else if (node->kind == SYNTAX_IF || node->kind == SYNTAX_BLOCK || (node->kind == SYNTAX_CASE && i) ||
                 (node->kind == SYNTAX_CASE_ITEM && !i))
            walk(picker, node->children[i], above);
    }
}

static bool mentions(const Picker *picker, const SyntaxNode *node, const char *name) {
    if (node->kind == SYNTAX_IDENTIFIER)
        return names_text(&picker->host->design->workspace.names, node->name) == name;
    for (uint32_t i = 0; i < node->count; i++)
        if (node->children[i] && mentions(picker, node->children[i], name))
            return true;
    return false;
}

static void walk_process(Picker *picker, const SyntaxNode *process) {
    const SyntaxNode *timed = process->children[0];
    const SyntaxNode *body = timed->kind == SYNTAX_TIMED ? timed->children[0] : timed;
    while (body->kind == SYNTAX_BLOCK && body->count == 1)
        body = body->children[0];
    bool has_edges = timed->kind == SYNTAX_TIMED && timed->count > 2 && timed->children[1]->tag != EDGE_NONE;
    if (body->kind != SYNTAX_IF ||
        (!has_edges && !mentions(picker, body->children[0], picker->host->reset))) {
        walk(picker, body, (HostAssignment){.body = has_edges ? NULL : reachable(picker, body)});
    } else if (body->count == 3) {
        walk(picker, body->children[2],
             (HostAssignment){.body = reachable(picker, body->children[2]),
                              .in_reset = reachable(picker, body->children[1])});
    } else {
        for (uint32_t i = 3; i <= body->count; i += 2) {
            const SyntaxNode *guard = reachable(picker, body->children[i < body->count ? i - 1 : i - 3]);
            walk(picker, body->children[MIN_OF(i, body->count - 1)], (HostAssignment){.guard = guard});
        }
    }
}

static bool try_scope(RtlHost *host, const Design *design, uint32_t scope, Random *random) {
    const Sources *sources = &design->workspace.sources;
    *host = (RtlHost){.design = design, .is_top = scope == 0};
    host->module = syntax_definition(&design->syntax, design->circuit.scopes.items[scope].module);
    if (!host->module || host->module->tag != MODULE_PLAIN || !edits_can_reach(sources, host->module->span))
        return false;
    const SyntaxNode *items = host->module->children[MODULE_ITEMS];
    const SyntaxNode *ports = host->module->children[MODULE_PORTS];
    if (!syntax_count(items) || !syntax_count(ports) ||
        !edits_can_reach(sources,
                         (Span){ports->children[ports->count - 1]->span.end, host->module->span.end}))
        return false;
    Picker picker = {host, &design->circuit, sources, scope, {0}, {0}};
    find_signals(&picker, random);
    for (uint32_t i = 0; i < items->count; i++) {
        const SyntaxNode *item = items->children[i];
        if (item->kind == SYNTAX_CONTINUOUS_ASSIGN)
            walk(&picker, item, (HostAssignment){0});
        else if (item->kind == SYNTAX_PROCESS && item->tag != PROCESS_INITIAL)
            walk_process(&picker, item);
    }
    map_free(&picker.by_name);
    map_free(&picker.declared);
    return host->clock && host->assignments.count && host->signals.count >= FEWEST_SIGNALS;
}

bool rtl_host_pick(RtlHost *host, const Design *design, Random *random) {
    const Circuit *circuit = &design->circuit;
    for (unsigned attempt = 0; attempt < TRIES && circuit->signals.count; attempt++) {
        uint32_t scope = circuit->signals.items[random_below(random, circuit->signals.count)].scope;
        if (try_scope(host, design, random_chance(random, 0.4) ? 0 : scope, random))
            return true;
        rtl_host_free(host);
    }
    return false;
}

void rtl_host_free(RtlHost *host) {
    array_free(&host->signals);
    array_free(&host->assignments);
}
