// Two kinds of region. A trigger serves nothing but its payload, so it is exactly the logic that would be
// dead without one signal: a cone. A Trojan with many outputs has no such signal, and is taken as a patch of
// neighbouring suspect vertices, at several thresholds.
#include "detect/netlist/regions.h"

#include "base/map.h"
#include "base/parallel.h"

enum {
    BATCH = 512,
    LEAST_SEEDS = 6,
    BASE_SEEDS = 48,
    VERTICES_PER_SEED = 200,
    OWNERS_TRIED = 4,
    LARGEST_CONE = 600,
    SMALLEST_BLOCK = 10,
    SMALLEST_REGION = 3, // in logic nodes
};
static const float SEED_SUSPICION = -4;

typedef struct {
    const NetlistFacts *facts;
    const Ensemble *first_stage;
    float *suspicion;
} Scoring;

static void score_batch(void *context, size_t batch, unsigned worker) {
    (void)worker;
    const Scoring *scoring = context;
    size_t first = batch * BATCH, count = MIN_OF(scoring->facts->skeleton.count - first, BATCH);
    float *rows = NEW(float, count *VERTEX_FEATURES);
    netlist_features_rows(scoring->facts, (uint32_t)first, count, rows);
    ensemble_outputs(scoring->first_stage, rows, count, 1, scoring->suspicion + first);
    for (size_t i = first; i < first + count && scoring->first_stage->kind == ENSEMBLE_VOTE; i++) {
        double share = ensemble_probability(scoring->first_stage, scoring->suspicion[i]);
        scoring->suspicion[i] = (float)log(share / (1 - share));
    }
    free(rows);
}

typedef struct {
    Regions *regions;
    const NetlistFacts *facts;
    VertexSet set, block;
    Map known; // hashes of the regions so far
    IndexArray seeds;
} Grower;

typedef struct {
    float suspicion;
    uint32_t vertex;
} Seed;

static int compare_seeds(const void *left, const void *right) {
    const Seed *a = left, *b = right;
    return a->suspicion != b->suspicion ? COMPARE(b->suspicion, a->suspicion) : COMPARE(a->vertex, b->vertex);
}

// The most suspect first. A clean design has a few too, to show what came nearest.
static void choose_seeds(Grower *grower) {
    const Skeleton *skeleton = &grower->facts->skeleton;
    ARRAY(Seed) seeds = {0};
    for (uint32_t vertex = 0; vertex < skeleton->count; vertex++)
        if (!vertex_is_source(&skeleton->vertices[vertex]))
            array_push(&seeds, (Seed){grower->regions->suspicion[vertex], vertex});
    array_sort(&seeds, compare_seeds);
    for (size_t i = 0; i < seeds.count && (i < LEAST_SEEDS || seeds.items[i].suspicion > SEED_SUSPICION); i++)
        array_push(&grower->seeds, seeds.items[i].vertex);
    array_free(&seeds);
}

static size_t quota(const Grower *grower) {
    return BASE_SEEDS + grower->facts->skeleton.count / VERTICES_PER_SEED;
}

// False if it is too small, or known. A patch that is just a cone with its payload counts as known.
static bool add_region(Grower *grower, const uint32_t *members, size_t count, uint32_t root) {
    Regions *regions = grower->regions;
    uint64_t hash = 0;
    uint32_t nodes = 0;
    for (size_t i = 0; i < count; i++) {
        hash += hash_scramble(members[i] + 1ULL);
        nodes += grower->facts->skeleton.vertices[members[i]].nodes;
    }
    uint32_t index = (uint32_t)regions->list.count;
    if (nodes < SMALLEST_REGION - (root != NO_VERTEX) ||
        map_intern(&grower->known, hash + (root != NO_VERTEX), index) != index)
        return false;
    if (root != NO_VERTEX) {
        Neighbours readers = skeleton_readers(&grower->facts->skeleton, root);
        for (uint32_t i = 0; i < MIN_OF(readers.count, MOST_PAYLOADS); i++)
            hash +=
                vertex_set_has(&grower->set, readers.items[i]) ? 0 : hash_scramble(readers.items[i] + 1ULL);
        map_put(&grower->known, hash, index);
    }
    array_push(&regions->list,
               (Region){.first = (uint32_t)regions->members.count, .count = (uint32_t)count, .root = root});
    array_append(&regions->members, members, count);
    return true;
}

static bool add_owned(Grower *grower, uint32_t owner) {
    const Ownership *ownership = &grower->facts->ownership;
    if (ownership->size[owner] + grower->set.members.count > LARGEST_CONE)
        return false;
    for (uint32_t i = 0; i < ownership->size[owner]; i++) {
        uint32_t vertex = ownership->order[ownership->position[owner] + i];
        if (!vertex_is_source(&grower->facts->skeleton.vertices[vertex]))
            vertex_set_add(&grower->set, vertex);
    }
    return true;
}

// A cone takes with it the logic after it that reaches no output, such as a ring oscillator.
static void grow_cone(Grower *grower, uint32_t root) {
    VertexSet *set = &grower->set;
    vertex_set_clear(set);
    if (!add_owned(grower, root))
        return;
    for (size_t i = 0; i < set->members.count; i++) {
        Neighbours readers = skeleton_readers(&grower->facts->skeleton, set->members.items[i]);
        for (uint32_t j = 0; j < MIN_OF(readers.count, LARGEST_CONE); j++)
            if (!grower->facts->vertices[readers.items[j]].is_live && set->members.count < LARGEST_CONE)
                vertex_set_add(set, readers.items[j]);
    }
    add_region(grower, set->members.items, set->members.count, root);
}

// The same without the flip-flops and all before them, which may be the host's although only the Trojan reads
// them.
static void grow_shallow_cone(Grower *grower, uint32_t root) {
    const Skeleton *skeleton = &grower->facts->skeleton;
    VertexSet *set = &grower->set;
    vertex_set_clear(set);
    if (!vertex_is_gate(&skeleton->vertices[root]))
        return;
    vertex_set_add(set, root);
    for (size_t next = 0; next < set->members.count; next++) {
        Neighbours fanins = skeleton_fanins(skeleton, set->members.items[next]);
        for (uint32_t i = 0; i < fanins.count; i++)
            if (vertex_is_gate(&skeleton->vertices[fanins.items[i]]) &&
                ownership_holds(&grower->facts->ownership, root, fanins.items[i]))
                vertex_set_add(set, fanins.items[i]);
        if (set->members.count > LARGEST_CONE)
            return;
    }
    add_region(grower, set->members.items, set->members.count, root);
}

static void grow_cones(Grower *grower) {
    bool *is_tried = NEW(bool, grower->facts->skeleton.count);
    size_t tried = 0;
    for (size_t i = 0; i < grower->seeds.count && tried < 3 * quota(grower); i++) {
        uint32_t root = grower->seeds.items[i];
        for (int step = 0; step < OWNERS_TRIED && root != NO_OWNER; step++) {
            if (!is_tried[root]) {
                grow_cone(grower, root);
                grow_shallow_cone(grower, root);
                tried++;
            }
            is_tried[root] = true;
            root = grower->facts->ownership.owner[root];
        }
    }
    free(is_tried);
}

static bool reads_only(const Skeleton *skeleton, uint32_t vertex, const VertexSet *block) {
    Neighbours fanins = skeleton_fanins(skeleton, vertex);
    for (uint32_t i = 0; i < fanins.count; i++)
        if (!vertex_set_has(block, fanins.items[i]))
            return false;
    return true;
}

// A module that was wired to registers or ports is all the logic between those and its outputs. So a patch is
// completed: back to the flip-flops and inputs, then on to the gates that read nothing else. It may double at
// most.
static void complete_patch(Grower *grower, Neighbours patch) {
    const Skeleton *skeleton = &grower->facts->skeleton;
    VertexSet *block = &grower->block; // with its taps
    IndexArray members = {0};
    vertex_set_clear(block);
    array_append(&members, patch.items, patch.count);
    for (uint32_t i = 0; i < patch.count; i++)
        vertex_set_add(block, patch.items[i]);
    for (Direction direction = FANIN; direction <= FANOUT; direction++) {
        for (size_t next = 0; next < members.count && members.count <= 2 * (size_t)patch.count; next++) {
            Neighbours near = graph_neighbours(&skeleton->graph, members.items[next], direction);
            for (uint32_t i = 0; i < near.count; i++) {
                bool is_gate = vertex_is_gate(&skeleton->vertices[near.items[i]]);
                if ((direction == FANIN || (is_gate && reads_only(skeleton, near.items[i], block))) &&
                    vertex_set_add(block, near.items[i]) && is_gate)
                    array_push(&members, near.items[i]);
            }
        }
        if (members.count <= 2 * (size_t)patch.count)
            add_region(grower, members.items, members.count, NO_VERTEX);
    }
    array_free(&members);
}

static void grow_patches(Grower *grower, const float *suspicion, float threshold) {
    const Skeleton *skeleton = &grower->facts->skeleton;
    VertexSet *set = &grower->set;
    vertex_set_clear(set);
    size_t added = 0;
    for (size_t i = 0; i < grower->seeds.count && added < quota(grower); i++) {
        size_t first = set->members.count;
        if (suspicion[grower->seeds.items[i]] <= threshold || !vertex_set_add(set, grower->seeds.items[i]))
            continue;
        for (size_t next = first; next < set->members.count; next++) {
            for (Direction direction = FANIN; direction <= FANOUT; direction++) {
                Neighbours near = graph_neighbours(&skeleton->graph, set->members.items[next], direction);
                for (uint32_t j = 0; j < near.count; j++)
                    if (suspicion[near.items[j]] > threshold &&
                        !vertex_is_source(&skeleton->vertices[near.items[j]]))
                        vertex_set_add(set, near.items[j]);
            }
        }
        Neighbours patch = {set->members.items + first, (uint32_t)(set->members.count - first)};
        bool is_new = add_region(grower, patch.items, patch.count, NO_VERTEX);
        if (is_new && patch.count >= SMALLEST_BLOCK)
            complete_patch(grower, patch);
        added += is_new;
    }
}

// Twice, each vertex moves half way to the mean of its neighbours: this closes the holes in a large block.
static float *smoothed(const Skeleton *skeleton, const float *suspicion) {
    float *result = memory_copy(suspicion, skeleton->count, sizeof(float)),
          *earlier = NEW(float, skeleton->count);
    for (int round = 0; round < 2; round++) {
        memcpy(earlier, result, skeleton->count * sizeof(float));
        for (uint32_t vertex = 0; vertex < skeleton->count; vertex++) {
            float sum = 0, count = 0;
            for (Direction direction = FANIN; direction <= FANOUT; direction++) {
                Neighbours near = graph_neighbours(&skeleton->graph, vertex, direction);
                for (uint32_t i = 0; i < near.count; i++) {
                    bool counts = !vertex_is_source(&skeleton->vertices[near.items[i]]);
                    sum += counts ? earlier[near.items[i]] : 0;
                    count += counts;
                }
            }
            result[vertex] = (earlier[vertex] + (count ? sum / count : earlier[vertex])) / 2;
        }
    }
    free(earlier);
    return result;
}

void regions_find(Regions *regions, const NetlistFacts *facts, const Ensemble *first_stage, unsigned jobs) {
    static const float THRESHOLDS[] = {1, -1, -3};
    uint32_t count = facts->skeleton.count;
    *regions = (Regions){.suspicion = NEW(float, count)};
    parallel_for((count + (size_t)BATCH - 1) / BATCH, jobs, score_batch,
                 &(Scoring){facts, first_stage, regions->suspicion});
    Grower grower = {.regions = regions, .facts = facts};
    vertex_set_init(&grower.set, count);
    vertex_set_init(&grower.block, count);
    choose_seeds(&grower);
    grow_cones(&grower);
    float *smooth = smoothed(&facts->skeleton, regions->suspicion);
    for (size_t i = 0; i < COUNT_OF(THRESHOLDS); i++) {
        grow_patches(&grower, regions->suspicion, THRESHOLDS[i]);
        grow_patches(&grower, smooth, THRESHOLDS[i] - 0.5F);
    }
    free(smooth);
    vertex_set_free(&grower.set);
    vertex_set_free(&grower.block);
    map_free(&grower.known);
    array_free(&grower.seeds);
    regions_describe(regions, facts);
}

void regions_free(Regions *regions) {
    array_free(&regions->list);
    array_free(&regions->members);
    free(regions->suspicion);
}

bool region_has_payload(const Regions *regions, const NetlistFacts *facts, const Region *region,
                        uint32_t reader) {
    return region->root != NO_VERTEX && vertex_is_gate(&facts->skeleton.vertices[reader]) &&
           (region->features[REGION_readers] <= MOST_PAYLOADS || regions->suspicion[reader] > 0);
}
