// scan --secret: follows a signal to every output, black box and register that nothing reads.
//
// The main outputs are those into which the most of the secret is mixed, and the main computation is the
// gates that do that mixing. A path to any other place that avoids those gates is a bypass. A path to a main
// output is one if it merely copies: through multiplexers, AND, OR and registers, with no XOR on the way.
#include "detect/prior/atlas.h"
#include "detect/prior/flow.h"

enum { SECRET_BUCKETS = 64, MOST_NAMED_STEPS = 6 };
#define NOT_REACHED UINT32_MAX

// The worst first.
typedef enum { ROUTE_COPY, ROUTE_BYPASS, ROUTE_TEST_COPY, ROUTE_MAIN, ROUTE_TEST, ROUTE_COUNT } Route;

static const struct {
    const char *verb, *remark;
    double score;
} ROUTES[] = {
    [ROUTE_COPY] = {"is copied to", "bypassing the main computation", 0.95},
    [ROUTE_BYPASS] = {"reaches", "bypassing the main computation", 0.8},
    [ROUTE_TEST_COPY] = {"is copied to", "but only in scan mode or during reset", 0.7},
    [ROUTE_MAIN] = {"reaches", "through the main computation", 0},
    [ROUTE_TEST] = {"has a bearing on", "but only in scan mode or during reset", 0},
};

typedef struct {
    const char *kind, *name;
    Span span;
    IndexArray vertices;
    bool is_main;
} Sink;

typedef ARRAY(Sink) Sinks;

typedef struct {
    Atlas *atlas;
    const Logic *logic;
    const char *name;
    IndexArray sources; // vertices
    Simplified plain;
    Graph flow;        // with resets and scan enables off
    uint64_t *buckets; // by vertex: the bits of the secret that it depends on, folded into 64
    Sinks sinks;
    uint32_t *parents[ROUTE_COUNT]; // by vertex: the step before it on a shortest path of that kind
} Tracer;

// ---- The secret ----

static void add_signal(Tracer *tracer, const Signal *signal, NamedBits wanted) {
    const Logic *logic = tracer->logic;
    if (circuit_op(logic->circuit, signal->node) == OP_MEMORY) {
        array_push(&tracer->sources, flow_word_vertex(logic, signal->node));
        for (uint32_t node = logic->first_state; node < logic->first_read; node++)
            if (logic->sources[node].node == signal->node)
                array_push(&tracer->sources, node);
        return;
    }
    for (uint32_t bit = 0; signal->node && bit < circuit_width(logic->circuit, signal->node); bit++) {
        uint32_t node = literal_node(logic_bits(logic, signal->node)[bit]);
        if (node && named_bits_hold(wanted, signal_index(signal, bit)))
            array_push(&tracer->sources, node);
    }
}

// Steps in the hierarchy may be parted by dots or slashes, and those nearest the top may be left out.
static bool path_ends_with(const char *path, const char *wanted, bool is_whole) {
    size_t length = strlen(path);
    size_t wanted_length = strlen(wanted);
    if (wanted_length > length ||
        (wanted_length < length && (is_whole || !strchr("./", path[length - wanted_length - 1]))))
        return false;
    path += length - wanted_length;
    for (; *path; path++, wanted++)
        if (*path != *wanted && !(strchr("./", *path) && strchr("./", *wanted)))
            return false;
    return true;
}

// A netlist may have split the signal into nets named like `\key[3] `.
static bool find_signals(Tracer *tracer, NamedBits wanted, bool is_whole) {
    const Circuit *circuit = tracer->logic->circuit;
    bool is_found = false;
    Text path = {0};
    Arena arena = {0};
    for (const Signal *signal = circuit->signals.items;
         signal < circuit->signals.items + circuit->signals.count; signal++) {
        path.count = 0;
        circuit_append_path(&path, circuit, &tracer->atlas->workspace->names, signal->scope, signal->name,
                            '/');
        NamedBits own = named_bits_parse(&arena, text_string(&path));
        if (!path_ends_with(own.name, wanted.name, is_whole))
            continue;
        is_found = true;
        if (!own.has_range || named_bits_hold(wanted, own.low))
            add_signal(tracer, signal, own.has_range ? (NamedBits){0} : wanted);
    }
    arena_free(&arena);
    array_free(&path);
    return is_found;
}

static bool find_secret(Tracer *tracer) {
    Workspace *workspace = tracer->atlas->workspace;
    const Design *design = tracer->atlas->inspection->design;
    NamedBits wanted = named_bits_parse(&workspace->arena, tracer->name);
    const char *top = names_text(&workspace->names, design->top);
    bool is_found = find_signals(tracer, wanted, true) || find_signals(tracer, wanted, false);
    if (!is_found && string_starts_with(wanted.name, top) && wanted.name[strlen(top)] &&
        strchr("./", wanted.name[strlen(top)])) {
        wanted.name += strlen(top) + 1;
        is_found = find_signals(tracer, wanted, true);
    }
    indices_sort_unique(&tracer->sources);
    if (!tracer->sources.count && !design->build)
        workspace_error(
            workspace, "secret", NO_LOCATION,
            is_found ? "--secret %s names only constant bits, or none, in %s"
                     : "--secret %s: %s has no such signal; one in an instance is written as instance/name",
            tracer->name, top);
    return tracer->sources.count > 0;
}

// ---- Sinks ----

static void spread_buckets(Tracer *tracer) {
    uint64_t *buckets = tracer->buckets = NEW(uint64_t, tracer->flow.count);
    bool *is_pending = NEW(bool, tracer->flow.count);
    IndexArray pending = {0};
    array_append(&pending, tracer->sources.items, tracer->sources.count);
    for (size_t i = 0; i < tracer->sources.count; i++)
        buckets[tracer->sources.items[i]] = 1ULL << i % SECRET_BUCKETS;
    for (size_t next = 0; next < pending.count; next++) {
        uint32_t vertex = pending.items[next];
        is_pending[vertex] = false;
        Neighbours readers = graph_neighbours(&tracer->flow, vertex, FANOUT);
        for (const uint32_t *reader = readers.items; reader < readers.items + readers.count; reader++) {
            if (buckets[vertex] & ~buckets[*reader] && !is_pending[*reader]) {
                is_pending[*reader] = true;
                array_push(&pending, *reader);
            }
            buckets[*reader] |= buckets[vertex];
        }
    }
    array_free(&pending);
    free(is_pending);
}

static void gather_sinks(Tracer *tracer, const Graph *whole_flow) {
    const Logic *logic = tracer->logic;
    const Circuit *circuit = logic->circuit;
    for (const Port *port = circuit->ports.items; port < circuit->ports.items + circuit->ports.count;
         port++) {
        if (port->direction != PORT_OUTPUT)
            continue;
        Sink sink = {"the output", atlas_path(tracer->atlas, 0, port->name), .span = port->span};
        for (uint32_t bit = 0; bit < circuit_width(circuit, port->node); bit++)
            array_push(&sink.vertices, literal_node(logic_bits(logic, port->node)[bit]));
        array_push(&tracer->sinks, sink);
    }
    for (NodeId word = 1; word < circuit->nodes.count; word++)
        if (circuit_op(circuit, word) == OP_BOX) {
            const Box *box = &circuit->boxes.items[circuit_node(circuit, word)->data];
            array_push(&tracer->sinks, {"the black box", atlas_path(tracer->atlas, box->scope, box->name),
                                        .span = box->span});
            array_push(&array_last(&tracer->sinks).vertices, flow_word_vertex(logic, word));
        }
    bool *is_read = NEW(bool, whole_flow->count);
    for (size_t i = 0; i < tracer->sinks.count; i++)
        for (size_t k = 0; k < tracer->sinks.items[i].vertices.count; k++)
            is_read[tracer->sinks.items[i].vertices.items[k]] = true;
    graph_reach(whole_flow, FANIN, is_read);
    Sink unread = {.kind = "storage that nothing reads:"};
    for (uint32_t node = logic->first_state; node < logic->first_read; node++)
        if (!is_read[node])
            array_push(&unread.vertices, node);
    array_push(&tracer->sinks, unread);
    free(is_read);
}

static uint32_t secret_bits_in(const Tracer *tracer, uint32_t vertex) {
    return (uint32_t)__builtin_popcountll(tracer->buckets[vertex]);
}

static uint64_t secret_bits_in_sink(const Tracer *tracer, const Sink *sink) {
    uint64_t sum = 0;
    for (size_t i = 0; i < sink->vertices.count && sink->name; i++)
        sum += secret_bits_in(tracer, sink->vertices.items[i]);
    return sum;
}

static bool is_xor(const Tracer *tracer, uint32_t vertex) {
    const Logic *logic = tracer->logic;
    return vertex >= logic->first_gate && vertex < logic->node_count &&
           (logic->nodes[vertex].kind == LOGIC_XOR || (literal_node(tracer->plain.equals[vertex]) == vertex &&
                                                       tracer->plain.forms[vertex].kind == LOGIC_XOR));
}

// By vertex. Also tells the sinks whether they are main ones.
static bool *find_main_computation(Tracer *tracer) {
    const Logic *logic = tracer->logic;
    uint64_t most = 0;
    for (size_t i = 0; i < tracer->sinks.count; i++)
        most = MAX_OF(most, secret_bits_in_sink(tracer, &tracer->sinks.items[i]));
    bool *is_main = NEW(bool, tracer->flow.count);
    uint32_t mixed_bits = 0;
    for (Sink *sink = tracer->sinks.items; sink < tracer->sinks.items + tracer->sinks.count; sink++) {
        sink->is_main = most && 2 * secret_bits_in_sink(tracer, sink) > most;
        for (size_t i = 0; i < sink->vertices.count && sink->is_main; i++) {
            is_main[sink->vertices.items[i]] = true;
            mixed_bits = MAX_OF(mixed_bits, secret_bits_in(tracer, sink->vertices.items[i]));
        }
    }
    graph_reach(&tracer->flow, FANIN, is_main);
    for (uint32_t vertex = 0; vertex < tracer->flow.count; vertex++) {
        const LogicNode *gate = vertex < logic->node_count ? &logic->nodes[vertex] : NULL;
        bool mixes = is_xor(tracer, vertex) ||
                     (gate && gate->kind == LOGIC_MUX && tracer->buckets[literal_node(gate->fanins[0])]);
        is_main[vertex] &= mixes && 2 * secret_bits_in(tracer, vertex) >= mixed_bits;
    }
    return is_main;
}

// ---- Paths ----

// A source is its own parent. `barred` may be NULL.
static uint32_t *search(const Tracer *tracer, const Graph *flow, const bool *barred) {
    uint32_t *parents = NEW(uint32_t, flow->count);
    memset(parents, UINT8_MAX, flow->count * sizeof *parents);
    IndexArray pending = {0};
    array_append(&pending, tracer->sources.items, tracer->sources.count);
    for (size_t i = 0; i < pending.count; i++)
        parents[pending.items[i]] = pending.items[i];
    for (size_t next = 0; next < pending.count; next++) {
        Neighbours readers = graph_neighbours(flow, pending.items[next], FANOUT);
        for (const uint32_t *reader = readers.items; reader < readers.items + readers.count; reader++)
            if (parents[*reader] == NOT_REACHED && !(barred && barred[*reader])) {
                parents[*reader] = pending.items[next];
                array_push(&pending, *reader);
            }
    }
    array_free(&pending);
    return parents;
}

static uint32_t *search_copies(const Tracer *tracer, const Simplified *plain) {
    Graph flow;
    flow_init(&flow, tracer->logic, plain, true);
    bool *barred = NEW(bool, flow.count);
    for (uint32_t vertex = 0; vertex < flow.count; vertex++)
        barred[vertex] = is_xor(tracer, vertex);
    uint32_t *parents = search(tracer, &flow, barred);
    free(barred);
    graph_free(&flow);
    return parents;
}

static Route route_to(const Tracer *tracer, const Sink *sink, uint32_t vertex) {
    Route route = 0;
    while (route < ROUTE_COUNT &&
           (tracer->parents[route][vertex] == NOT_REACHED || (route == ROUTE_BYPASS && sink->is_main)))
        route++;
    return route;
}

// " by way of `a`, `b`": the signals that one path passes, and of a long one only the registers.
static const char *describe_path(const Tracer *tracer, const uint32_t *parents, uint32_t end) {
    const Atlas *atlas = tracer->atlas;
    StringArray steps[2] = {0}; // all, and the registers, from the end
    for (uint32_t vertex = end; parents[vertex] != vertex; vertex = parents[vertex]) {
        const char *name =
            vertex < tracer->logic->node_count && vertex != end ? atlas_name(atlas, vertex) : NULL;
        for (int list = 0; name && list <= (vertex < tracer->logic->first_gate); list++)
            if (!steps[list].count || strcmp(array_last(&steps[list]), name) != 0)
                array_push(&steps[list], name);
    }
    const StringArray *shown = &steps[steps[0].count > MOST_NAMED_STEPS && steps[1].count];
    const char *text = "";
    for (size_t i = 0; i < shown->count; i++)
        if (i + 1 < MOST_NAMED_STEPS || i + 1 == shown->count)
            text = arena_format(atlas->arena, "%s%s`%s`", text,
                                !i                      ? " by way of "
                                : i >= MOST_NAMED_STEPS ? ", ..., "
                                                        : ", ",
                                shown->items[shown->count - 1 - i]);
    array_free(&steps[0]);
    array_free(&steps[1]);
    return text;
}

typedef struct {
    const Sink *sink; // the first
    IndexArray ends;
    StringArray names;
} Leak;

static void report(const Tracer *tracer, Route route, Leak *leak) {
    Atlas *atlas = tracer->atlas;
    const uint32_t *parents = tracer->parents[route];
    bool is_suspect = ROUTES[route].score >= SUSPECT_SCORE;
    for (size_t i = 0; i < (is_suspect ? leak->ends.count : 1); i++)
        for (uint32_t vertex = leak->ends.items[i]; parents[vertex] != vertex; vertex = parents[vertex])
            if (vertex < tracer->logic->node_count)
                atlas->marks[vertex] = MARK_PAYLOAD;
    uint32_t signal = leak->sink->name ? 0 : atlas->names[leak->ends.items[0]].signal;
    array_push(&atlas->spans,
               {ROLE_PAYLOAD, signal ? atlas->circuit->signals.items[signal - 1].span : leak->sink->span, 0});
    Finding finding = {.kind = is_suspect ? "secret-leak" : "secret-path",
                       .score = ROUTES[route].score,
                       .is_requested = !is_suspect,
                       .fingerprint =
                           hash_mix(map_pair(route, (uint32_t)leak->ends.count),
                                    hash_mix(hash_string(tracer->name),
                                             hash_string(leak->sink->name ? leak->sink->name : "")))};
    finding.victims = atlas_keep_names(atlas, &leak->names, &finding.victim_count);
    finding.summary =
        arena_format(atlas->arena, "The secret `%s` %s %s %s%s, %s.", tracer->name, ROUTES[route].verb,
                     leak->sink->kind, atlas_list(atlas, finding.victims, finding.victim_count),
                     describe_path(tracer, parents, leak->ends.items[0]), ROUTES[route].remark);
    if (!is_suspect) // the lines of a whole cipher would tell nothing
        memset(atlas->marks, MARK_NONE, tracer->logic->node_count);
    atlas_finish(atlas, finding);
    array_free(&leak->ends);
}

// Each sink has a finding for its worst route; past MOST_PRIOR_FINDINGS, the rest share one.
static void report_route(const Tracer *tracer, Route route) {
    Leak leak = {0};
    size_t reported = 0;
    for (const Sink *sink = tracer->sinks.items; sink < tracer->sinks.items + tracer->sinks.count; sink++) {
        Route worst = ROUTE_COUNT;
        for (size_t i = 0; i < sink->vertices.count; i++)
            worst = MIN_OF(worst, route_to(tracer, sink, sink->vertices.items[i]));
        if (worst != route)
            continue;
        if (leak.ends.count && (++reported < MOST_PRIOR_FINDINGS || sink->kind != leak.sink->kind))
            report(tracer, route, &leak);
        leak.sink = leak.ends.count ? leak.sink : sink;
        for (const uint32_t *vertex = sink->vertices.items;
             vertex < sink->vertices.items + sink->vertices.count; vertex++)
            if (route_to(tracer, sink, *vertex) == route) {
                array_push(&leak.ends, *vertex);
                array_push(&leak.names, sink->name ? sink->name : atlas_name(tracer->atlas, *vertex));
            }
    }
    if (leak.ends.count)
        report(tracer, route, &leak);
}

void trace_secret(Atlas *atlas, const char *secret) {
    Tracer tracer = {atlas, atlas->logic, .name = secret};
    if (!find_secret(&tracer))
        return;
    Graph whole_flow;
    flow_init(&whole_flow, tracer.logic, NULL, false);
    simplify_logic(&tracer.plain, tracer.logic, &atlas->inspection->controls);
    flow_init(&tracer.flow, tracer.logic, &tracer.plain, false);
    spread_buckets(&tracer);
    gather_sinks(&tracer, &whole_flow);
    bool *is_main = find_main_computation(&tracer);
    tracer.parents[ROUTE_COPY] = search_copies(&tracer, &tracer.plain);
    tracer.parents[ROUTE_BYPASS] = search(&tracer, &tracer.flow, is_main);
    tracer.parents[ROUTE_TEST_COPY] = search_copies(&tracer, NULL);
    tracer.parents[ROUTE_MAIN] = search(&tracer, &tracer.flow, NULL);
    tracer.parents[ROUTE_TEST] = search(&tracer, &whole_flow, NULL);
    for (Route route = 0; route < ROUTE_COUNT; route++)
        report_route(&tracer, route);
    for (Route route = 0; route < ROUTE_COUNT; route++)
        free(tracer.parents[route]);
    for (size_t i = 0; i < tracer.sinks.count; i++)
        array_free(&tracer.sinks.items[i].vertices);
    array_free(&tracer.sinks);
    array_free(&tracer.sources);
    free(is_main);
    free(tracer.buckets);
    graph_free(&tracer.flow);
    graph_free(&whole_flow);
    simplified_free(&tracer.plain);
}
