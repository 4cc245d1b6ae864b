// Simulates a design twice, under full scan and from reset, and walks its skeleton for loops and twins.
#include "detect/netlist/facts.h"

#include <math.h>

#include "analysis/rarity.h"
#include "base/map.h"

enum { SCAN_CYCLES = 16, MOST_RUN_CYCLES = 256, SHAPE_ROUNDS = 2, WORD_ROUNDS = 2, CONTROL_READERS = 12 };

static void simulate(NetlistFacts *facts, const Logic *logic, const Controls *controls,
                     ProfileOptions options) {
    Profile profile;
    profile_run(&profile, logic, controls, &options);
    float *rarity = rarity_compute(logic, controls, &profile);
    bool is_scan = options.mode == STIMULUS_FULL_SCAN;
    for (uint32_t vertex = 0; vertex < facts->skeleton.count; vertex++) {
        VertexFacts *own = &facts->vertices[vertex];
        Literal literal = facts->skeleton.vertices[vertex].literal;
        for (int value = 0; value < 2; value++)
            (is_scan ? own->scan_rarity : own->run_rarity)[value] = rarity[literal_when(literal, value)];
        if (is_scan)
            own->observability = profile.observability[literal_node(literal)];
        else
            own->activity = (float)profile_activity(&profile, literal);
    }
    free(rarity);
    profile_free(&profile);
}

static void measure_gates(NetlistFacts *facts) {
    const Skeleton *skeleton = &facts->skeleton;
    for (uint32_t vertex = 0; vertex < skeleton->count; vertex++) {
        VertexFacts *own = &facts->vertices[vertex];
        Neighbours fanins = skeleton_fanins(skeleton, vertex);
        for (uint32_t i = 0; vertex_is_gate(&skeleton->vertices[vertex]) && i < fanins.count; i++) {
            own->level = MAX_OF(own->level, facts->vertices[fanins.items[i]].level + 1);
            if (skeleton->vertices[vertex].kind == VERTEX_AND)
                own->joint_rarity +=
                    fminf(operand_scan_rarity(facts, skeleton_operands(skeleton, vertex)[i]), 16);
        }
    }
}

static void find_groups(NetlistFacts *facts) {
    const Skeleton *skeleton = &facts->skeleton;
    uint32_t *groups = NEW(uint32_t, skeleton->count), *sizes = NEW(uint32_t, skeleton->count);
    bool *is_live = NEW(bool, skeleton->count);
    graph_groups(&skeleton->graph, groups);
    for (uint32_t vertex = 0; vertex < skeleton->count; vertex++) {
        sizes[groups[vertex]]++;
        is_live[vertex] = skeleton->vertices[vertex].is_output;
    }
    ownership_init(&facts->ownership, &skeleton->graph, is_live);
    graph_reach(&skeleton->graph, FANIN, is_live);
    for (uint32_t vertex = 0; vertex < skeleton->count; vertex++) {
        facts->vertices[vertex].group = groups[vertex];
        facts->vertices[vertex].group_size = sizes[groups[vertex]];
        facts->vertices[vertex].is_live = is_live[vertex];
    }
    free(groups);
    free(sizes);
    free(is_live);
}

// Gives each vertex the first vertex with its hash, and the number of those.
static void group_by_hash(uint32_t *hashes, uint32_t *sizes, uint32_t count) {
    Map first = {0};
    for (uint32_t vertex = 0; vertex < count; vertex++)
        sizes[hashes[vertex] = map_intern(&first, hashes[vertex], vertex)]++;
    for (uint32_t vertex = 0; vertex < count; vertex++)
        sizes[vertex] = sizes[hashes[vertex]];
    map_free(&first);
}

// The bits of a word are alike, and share the very same control signals.
static void find_words(NetlistFacts *facts) {
    const Skeleton *skeleton = &facts->skeleton;
    uint32_t *words = NEW(uint32_t, skeleton->count), *earlier = NEW(uint32_t, skeleton->count);
    for (int round = 0; round <= WORD_ROUNDS; round++) {
        memcpy(earlier, words, skeleton->count * sizeof(uint32_t));
        for (uint32_t vertex = 0; vertex < skeleton->count; vertex++) {
            const Vertex *own = &skeleton->vertices[vertex];
            Neighbours fanins = skeleton_fanins(skeleton, vertex);
            uint64_t sum = 0;
            for (uint32_t i = 0; i < fanins.count; i++) {
                bool is_control = skeleton_readers(skeleton, fanins.items[i]).count >= CONTROL_READERS;
                sum += hash_mix(is_control, is_control ? fanins.items[i] : earlier[fanins.items[i]]);
            }
            words[vertex] = (uint32_t)hash_mix(own->kind, sum);
        }
    }
    uint32_t *sizes = NEW(uint32_t, skeleton->count);
    group_by_hash(words, sizes, skeleton->count);
    for (uint32_t vertex = 0; vertex < skeleton->count; vertex++) {
        facts->vertices[vertex].word = words[vertex];
        facts->vertices[vertex].word_width = sizes[vertex];
    }
    free(words);
    free(earlier);
    free(sizes);
}

// A shape takes in the fan-ins of two levels, and not the readers, so that tapping a net leaves it the twin
// of its fellows.
static void find_twins(NetlistFacts *facts) {
    const Skeleton *skeleton = &facts->skeleton;
    uint32_t *earlier = NEW(uint32_t, skeleton->count);
    for (int round = 0; round <= SHAPE_ROUNDS; round++) {
        for (uint32_t vertex = 0; vertex < skeleton->count; vertex++)
            earlier[vertex] = facts->vertices[vertex].shape;
        for (uint32_t vertex = 0; vertex < skeleton->count; vertex++) {
            Neighbours fanins = skeleton_fanins(skeleton, vertex);
            uint64_t sum = 0;
            for (uint32_t i = 0; i < fanins.count; i++)
                sum += hash_scramble(earlier[fanins.items[i]] + 1ULL);
            facts->vertices[vertex].shape = (uint32_t)hash_mix(skeleton->vertices[vertex].kind, sum);
        }
    }
    uint32_t *sizes = NEW(uint32_t, skeleton->count);
    for (uint32_t vertex = 0; vertex < skeleton->count; vertex++)
        earlier[vertex] = facts->vertices[vertex].shape;
    group_by_hash(earlier, sizes, skeleton->count);
    for (uint32_t vertex = 0; vertex < skeleton->count; vertex++)
        facts->vertices[vertex].twins = sizes[vertex];
    free(sizes);
    free(earlier);
}

void netlist_facts_measure(NetlistFacts *facts, const Logic *logic, const Controls *controls, uint64_t seed,
                           unsigned jobs) {
    *facts = (NetlistFacts){0};
    skeleton_build(&facts->skeleton, logic, controls);
    facts->vertices = NEW(VertexFacts, facts->skeleton.count);
    ProfileOptions options = {.seed = seed,
                              .mode = STIMULUS_FULL_SCAN,
                              .cycles = SCAN_CYCLES,
                              .jobs = jobs,
                              .wants_observability = true};
    simulate(facts, logic, controls, options);
    uint64_t work = MIN_OF((uint64_t)logic->node_count * MOST_RUN_CYCLES, 2000000);
    simulate(facts, logic, controls, (ProfileOptions){.seed = seed, .work = work, .jobs = jobs});
    measure_gates(facts);
    find_groups(facts);
    find_twins(facts);
    find_words(facts);
    netlist_features_compute(facts, jobs);
}

void netlist_facts_free(NetlistFacts *facts) {
    skeleton_free(&facts->skeleton);
    ownership_free(&facts->ownership);
    free(facts->vertices);
    free(facts->features);
}
