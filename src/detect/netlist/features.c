// The features from which the first stage scores each vertex: what it is, what it reads, what only it uses,
// and the averages of a few traits one, two and four steps before and after it.
//
// Each is a byte, on a scale of its own, which is all the precision that trees use.
#include <math.h>

#include "analysis/spread.h"
#include "base/parallel.h"
#include "detect/netlist/facts.h"

enum {
    TRAITS = 12,
    STEPS = 4,
    AVERAGES = 3, // after steps 1, 2 and 4
    OWN_FEATURES = VERTEX_FEATURES - TRAITS - 2 * AVERAGES * TRAITS,
    FARTHEST = 15,
    BATCH = 16384,
};

// What is worked out for all vertices before any row is filled.
typedef struct {
    float cost[2], observing_cost; // SCOAP, within a cycle
    uint8_t distances[4];          // from an input and a state, to an output and a state
    uint8_t scattered;             // how many clusters an AND's operands form
    uint8_t hub_scattered;
    uint32_t owned_states, owned_xors, owned_nodes;
    float owned_rarity, owner_rarity; // the highest joint rarity below it and above it
    uint8_t owned_scattered, owner_scattered;
} Context;

typedef struct {
    NetlistFacts *facts;
    Context *contexts;
} Job;

typedef float Traits __attribute__((vector_size(64)));

static uint8_t share(double value) {
    return (uint8_t)(255 * fmin(fmax(value, 0), 1));
}

static uint8_t magnitude(float value) {
    return (uint8_t)fminf(20 * log2f(1 + fmaxf(value, 0)), 255);
}

static void find_distances(const Skeleton *skeleton, Context *contexts, int which) {
    IndexArray queue = {0};
    for (uint32_t vertex = 0; vertex < skeleton->count; vertex++) {
        const Vertex *own = &skeleton->vertices[vertex];
        bool is_start = which % 2 ? own->kind == VERTEX_STATE
                        : which   ? own->is_output
                                  : own->kind == VERTEX_INPUT;
        contexts[vertex].distances[which] = is_start ? 0 : FARTHEST;
        if (is_start)
            array_push(&queue, vertex);
    }
    for (size_t head = 0; head < queue.count; head++) {
        uint8_t distance = contexts[queue.items[head]].distances[which] + 1;
        Neighbours near = graph_neighbours(&skeleton->graph, queue.items[head], which < 2 ? FANOUT : FANIN);
        for (uint32_t i = 0; i < near.count; i++) {
            if (distance >= contexts[near.items[i]].distances[which])
                continue;
            contexts[near.items[i]].distances[which] = distance;
            array_push(&queue, near.items[i]);
        }
    }
    array_free(&queue);
}

// What it costs to make the operand of a gate let the others through.
static float passing_cost(const Skeleton *skeleton, const Context *contexts, uint32_t vertex,
                          Literal operand) {
    const float *cost = contexts[literal_node(operand)].cost;
    return skeleton->vertices[vertex].kind == VERTEX_AND ? cost[!literal_is_inverted(operand)]
                                                         : fminf(cost[0], cost[1]);
}

static void find_costs(const Skeleton *skeleton, Context *contexts) {
    const float most = 1e6F;
    for (uint32_t vertex = 0; vertex < skeleton->count; vertex++) {
        float all = 1, least = most;
        for (uint32_t i = 0;
             vertex_is_gate(&skeleton->vertices[vertex]) && i < skeleton_fanins(skeleton, vertex).count;
             i++) {
            Literal operand = skeleton_operands(skeleton, vertex)[i];
            all = fminf(all + passing_cost(skeleton, contexts, vertex, operand), most);
            least = fminf(least, 1 + passing_cost(skeleton, contexts, vertex, literal_not(operand)));
        }
        contexts[vertex].cost[1] = all;
        contexts[vertex].cost[0] = skeleton->vertices[vertex].kind == VERTEX_AND ? least : all;
        contexts[vertex].observing_cost =
            skeleton->vertices[vertex].is_output || contexts[vertex].distances[3] <= 1 ? 0 : most;
    }
    for (uint32_t vertex = skeleton->count; vertex-- > 0 && vertex_is_gate(&skeleton->vertices[vertex]);) {
        for (uint32_t i = 0; i < skeleton_fanins(skeleton, vertex).count; i++) {
            Literal operand = skeleton_operands(skeleton, vertex)[i];
            float others = contexts[vertex].cost[1] - passing_cost(skeleton, contexts, vertex, operand);
            float *cost = &contexts[literal_node(operand)].observing_cost;
            *cost = fminf(*cost, contexts[vertex].observing_cost + others);
        }
    }
}

static void find_scatter(const Skeleton *skeleton, Context *contexts) {
    SpreadSearch search;
    VertexSet itself;
    spread_search_init(&search, skeleton->count);
    vertex_set_init(&itself, skeleton->count);
    for (uint32_t vertex = 0; vertex < skeleton->count; vertex++) {
        Neighbours fanins = skeleton_fanins(skeleton, vertex);
        if (skeleton->vertices[vertex].kind != VERTEX_AND || fanins.count < 3)
            continue;
        vertex_set_clear(&itself);
        vertex_set_add(&itself, vertex);
        Spread spread = spread_measure(&search, &skeleton->graph, fanins, &itself, 2);
        contexts[vertex].scattered = (uint8_t)spread.clusters[1];
        contexts[vertex].hub_scattered = (uint8_t)spread.hub_clusters;
    }
    spread_search_free(&search);
    vertex_set_free(&itself);
}

static void sum_ownership(const NetlistFacts *facts, Context *contexts) {
    const Ownership *ownership = &facts->ownership;
    for (uint32_t position = facts->skeleton.count; position-- > 0;) {
        uint32_t vertex = ownership->order[position], owner = ownership->owner[vertex];
        Context *own = &contexts[vertex];
        own->owned_nodes += facts->skeleton.vertices[vertex].nodes;
        own->owned_states += facts->skeleton.vertices[vertex].kind == VERTEX_STATE;
        own->owned_xors += facts->skeleton.vertices[vertex].kind == VERTEX_XOR;
        own->owned_rarity = fmaxf(own->owned_rarity, facts->vertices[vertex].joint_rarity);
        own->owned_scattered = MAX_OF(own->owned_scattered, own->hub_scattered);
        if (owner == NO_OWNER)
            continue;
        contexts[owner].owned_nodes += own->owned_nodes;
        contexts[owner].owned_states += own->owned_states;
        contexts[owner].owned_xors += own->owned_xors;
        contexts[owner].owned_rarity = fmaxf(contexts[owner].owned_rarity, own->owned_rarity);
        contexts[owner].owned_scattered = MAX_OF(contexts[owner].owned_scattered, own->owned_scattered);
    }
    for (uint32_t position = 0; position < facts->skeleton.count; position++) {
        uint32_t vertex = ownership->order[position], owner = ownership->owner[vertex];
        if (owner == NO_OWNER)
            continue;
        contexts[vertex].owner_rarity =
            fmaxf(contexts[owner].owner_rarity, facts->vertices[owner].joint_rarity);
        contexts[vertex].owner_scattered =
            MAX_OF(contexts[owner].owner_scattered, contexts[owner].hub_scattered);
    }
}

static uint8_t *describe_fanins(const NetlistFacts *facts, uint32_t vertex, uint8_t *out) {
    const Skeleton *skeleton = &facts->skeleton;
    Neighbours fanins = skeleton_fanins(skeleton, vertex);
    float least = 64, most = 0, most_run = 0;
    uint32_t shared = 0, rare = 0, alike = 0, lowest = UINT32_MAX;
    for (uint32_t i = 0; i < fanins.count; i++) {
        const VertexFacts *fanin = &facts->vertices[fanins.items[i]];
        float rarity = skeleton->vertices[vertex].kind == VERTEX_AND
                           ? operand_scan_rarity(facts, skeleton_operands(skeleton, vertex)[i])
                           : rarer(fanin->scan_rarity);
        least = fminf(least, rarity);
        most = fmaxf(most, rarity);
        most_run = fmaxf(most_run, rarer(fanin->run_rarity));
        shared += facts->ownership.owner[fanins.items[i]] != vertex;
        rare += rarity > 2.5F;
        alike += i && fanin->shape == facts->vertices[fanins.items[i - 1]].shape;
        lowest = MIN_OF(lowest, fanin->level);
    }
    double count = MAX_OF(fanins.count, 1);
    *out++ = magnitude(least);
    *out++ = magnitude(most);
    *out++ = magnitude(most_run);
    *out++ = share(shared / count);
    *out++ = magnitude((float)rare);
    *out++ = share(alike / count);
    *out++ = magnitude((float)facts->vertices[vertex].level - (float)lowest);
    return out;
}

static void describe(const Job *job, uint32_t vertex, uint8_t *out) {
    const NetlistFacts *facts = job->facts;
    const Vertex *kind = &facts->skeleton.vertices[vertex];
    const VertexFacts *own = &facts->vertices[vertex];
    const Context *context = &job->contexts[vertex];
    uint32_t owner = facts->ownership.owner[vertex];
    out = describe_fanins(facts, vertex, out);
    const float magnitudes[] = {
        own->joint_rarity,
        own->scan_rarity[1] - own->joint_rarity,
        own->joint_rarity - own->scan_rarity[1],
        -log2f(own->observability + 1e-6F),
        (float)own->level,
        (float)own->group_size,
        (float)own->twins,
        context->cost[0],
        context->cost[1],
        context->observing_cost,
        (float)context->owned_nodes,
        (float)context->owned_states,
        (float)context->owned_xors,
        context->owned_rarity,
        context->owner_rarity,
        owner == NO_OWNER ? 0 : (float)job->contexts[owner].owned_nodes,
        owner == NO_OWNER ? 0 : rarer(facts->vertices[owner].run_rarity),
    };
    const uint8_t counts[] = {
        context->distances[0], context->distances[1],     context->distances[2],    context->distances[3],
        context->scattered,    context->hub_scattered,    context->owned_scattered, context->owner_scattered,
        own->is_live,          kind->kind == VERTEX_LOOP, kind->has_logic_control,  kind->is_control,
    };
    _Static_assert(7 + COUNT_OF(magnitudes) + COUNT_OF(counts) == OWN_FEATURES, "the row is filled");
    for (size_t i = 0; i < COUNT_OF(magnitudes); i++)
        *out++ = magnitude(magnitudes[i]);
    memcpy(out, counts, sizeof counts);
}

static void describe_traits(const Job *job, uint32_t vertex, uint8_t *out) {
    const Skeleton *skeleton = &job->facts->skeleton;
    const VertexFacts *own = &job->facts->vertices[vertex];
    VertexKind kind = skeleton->vertices[vertex].kind;
    const uint8_t traits[TRAITS] = {
        share(kind == VERTEX_INPUT),
        share(kind == VERTEX_STATE),
        share(kind == VERTEX_XOR),
        share(kind == VERTEX_MUX),
        share(skeleton->vertices[vertex].is_output),
        share(log2f(1 + (float)skeleton_fanins(skeleton, vertex).count) / 5),
        share(log2f(1 + (float)skeleton_readers(skeleton, vertex).count) / 7),
        share(log2f(rarer(own->scan_rarity)) / 6),
        share(log2f(rarer(own->run_rarity)) / 7),
        share(own->activity),
        share(job->contexts[vertex].hub_scattered / 12.0),
        share(log2f((float)own->twins) / 7),
    };
    memcpy(out, traits, sizeof traits);
}

static void describe_batch(void *context, size_t batch, unsigned worker) {
    (void)worker;
    const Job *job = context;
    for (size_t vertex = batch * BATCH; vertex < MIN_OF((batch + 1) * BATCH, job->facts->skeleton.count);
         vertex++) {
        uint8_t *row = job->facts->features + vertex * VERTEX_FEATURES;
        describe(job, (uint32_t)vertex, row);
        describe_traits(job, (uint32_t)vertex, row + OWN_FEATURES);
    }
}

static void average_traits(NetlistFacts *facts, Direction direction, Traits *earlier, Traits *later) {
    const Graph *graph = &facts->skeleton.graph;
    for (size_t vertex = 0; vertex < graph->count; vertex++)
        for (int i = 0; i < TRAITS; i++)
            earlier[vertex][i] = facts->features[vertex * VERTEX_FEATURES + OWN_FEATURES + i];
    uint8_t *column = facts->features + OWN_FEATURES + TRAITS + (size_t)direction * AVERAGES * TRAITS;
    for (int step = 1; step <= STEPS; step++) {
        bool is_kept = !(step & (step - 1));
        for (uint32_t vertex = 0; vertex < graph->count; vertex++) {
            Neighbours near = graph_neighbours(graph, vertex, direction);
            Traits sum = near.count ? (Traits){0} : earlier[vertex];
            for (uint32_t i = 0; i < near.count; i++)
                sum += earlier[near.items[i]];
            later[vertex] = sum * (1 / (float)MAX_OF(near.count, 1));
            for (int i = 0; is_kept && i < TRAITS; i++)
                column[(size_t)vertex * VERTEX_FEATURES + i] = (uint8_t)later[vertex][i];
        }
        column += is_kept ? TRAITS : 0;
        Traits *spare = earlier;
        earlier = later;
        later = spare;
    }
}

void netlist_features_compute(NetlistFacts *facts, unsigned jobs) {
    uint32_t count = facts->skeleton.count;
    facts->features = memory_zeroed(count, VERTEX_FEATURES);
    Job job = {facts, NEW(Context, count)};
    for (int which = 0; which < 4; which++)
        find_distances(&facts->skeleton, job.contexts, which);
    find_costs(&facts->skeleton, job.contexts);
    find_scatter(&facts->skeleton, job.contexts);
    sum_ownership(facts, job.contexts);
    parallel_for((count + (size_t)BATCH - 1) / BATCH, jobs, describe_batch, &job);
    free(job.contexts);
    Traits *scratch = memory_aligned(2 * (size_t)count, sizeof(Traits));
    average_traits(facts, FANIN, scratch, scratch + count);
    average_traits(facts, FANOUT, scratch, scratch + count);
    free(scratch);
}

void netlist_features_rows(const NetlistFacts *facts, uint32_t first, size_t count, float *rows) {
    const uint8_t *features = facts->features + (size_t)first * VERTEX_FEATURES;
    for (size_t i = 0; i < count * VERTEX_FEATURES; i++)
        rows[i] = features[i];
}
