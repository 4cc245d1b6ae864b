// Measures a region in four parts: its inside, the signals that it takes (taps), those that it gives (exits),
// and the gates that read them. None of the measures grows with the design around it.
#include <math.h>

#include "analysis/spread.h"
#include "detect/netlist/regions.h"

enum { MOST_NEIGHBOURS = 64 }; // of one vertex that are looked at

typedef struct {
    const NetlistFacts *facts;
    const Skeleton *skeleton;
    const float *suspicion;
    float *out;
    VertexSet inside, taps, readers, tallied;
    IndexArray tap_operands; // beside `taps`: as an AND reads it, or else at its rarer value
    IndexArray counts;       // beside `tallied`
    SpreadSearch search;
} Measurer;

static void raise_to(float *feature, float value) {
    *feature = fmaxf(*feature, value);
}

static void lower_to(float *feature, float value) {
    *feature = fminf(*feature, value);
}

static void average(float *out, const RegionFeature *features, size_t feature_count, size_t count) {
    for (size_t i = 0; i < feature_count && count; i++)
        out[features[i]] /= (float)count;
}

static void measure_rarity(Measurer *measurer, const VertexFacts *own) {
    float *out = measurer->out;
    raise_to(&out[REGION_scan_rarity], rarer(own->scan_rarity));
    raise_to(&out[REGION_run_rarity], rarer(own->run_rarity));
    if (own->joint_rarity > out[REGION_joint_rarity]) {
        out[REGION_joint_rarity] = own->joint_rarity;
        out[REGION_correlation] = own->joint_rarity - own->scan_rarity[1];
        out[REGION_twins] = (float)own->twins;
    }
}

static void measure_inside(Measurer *measurer) {
    static const RegionFeature MEANS[] = {REGION_xor_share,      REGION_mux_share,     REGION_dead_share,
                                          REGION_own_feedback,   REGION_host_feedback, REGION_twin_mean,
                                          REGION_suspicion_mean, REGION_suspect_share};
    const IndexArray *members = &measurer->inside.members;
    float *out = measurer->out;
    out[REGION_suspicion_least] = INFINITY;
    out[REGION_suspicion_most] = -INFINITY;
    for (size_t i = 0; i < members->count; i++) {
        uint32_t vertex = members->items[i];
        const Vertex *kind = &measurer->skeleton->vertices[vertex];
        const VertexFacts *own = &measurer->facts->vertices[vertex];
        float suspicion = measurer->suspicion[vertex];
        out[REGION_size] += (float)kind->nodes;
        out[REGION_states] += kind->kind == VERTEX_STATE;
        out[REGION_xor_share] += kind->kind == VERTEX_XOR;
        out[REGION_mux_share] += kind->kind == VERTEX_MUX;
        out[REGION_loops] += kind->kind == VERTEX_LOOP;
        out[REGION_logic_clocks] += kind->has_logic_control;
        out[REGION_dead_share] += !own->is_live;
        out[REGION_own_feedback] += own->group_size > 1 && own->group_size <= members->count;
        out[REGION_host_feedback] += own->group_size > members->count;
        out[REGION_twin_mean] += log2f((float)own->twins);
        out[REGION_suspicion_mean] += suspicion;
        out[REGION_suspicion_sum] += (float)logistic(suspicion) * (float)kind->nodes;
        out[REGION_suspect_share] += suspicion > 0;
        lower_to(&out[REGION_suspicion_least], suspicion);
        raise_to(&out[REGION_suspicion_most], suspicion);
        if (kind->kind == VERTEX_AND)
            raise_to(&out[REGION_widest_and], (float)skeleton_fanins(measurer->skeleton, vertex).count);
        measure_rarity(measurer, own);
    }
    average(out, MEANS, COUNT_OF(MEANS), members->count);
    out[REGION_vertices] = (float)members->count;
    out[REGION_state_share] = out[REGION_states] / (float)members->count;
}

static void gather_taps(Measurer *measurer) {
    const IndexArray *members = &measurer->inside.members;
    vertex_set_clear(&measurer->taps);
    measurer->tap_operands.count = 0;
    for (size_t i = 0; i < members->count; i++) {
        uint32_t vertex = members->items[i];
        for (uint32_t j = 0; j < skeleton_fanins(measurer->skeleton, vertex).count; j++) {
            Literal operand = skeleton_operands(measurer->skeleton, vertex)[j];
            if (vertex_set_has(&measurer->inside, literal_node(operand)) ||
                !vertex_set_add(&measurer->taps, literal_node(operand)))
                continue;
            if (measurer->skeleton->vertices[vertex].kind != VERTEX_AND)
                operand ^= operand_scan_rarity(measurer->facts, operand) < 1;
            array_push(&measurer->tap_operands, operand);
        }
    }
}

// How often the vertex has been named, this time included.
static uint32_t tally(Measurer *measurer, uint32_t vertex) {
    if (vertex_set_add(&measurer->tallied, vertex))
        array_push(&measurer->counts, 0);
    return ++measurer->counts.items[measurer->tallied.positions[vertex]];
}

// Counts a tap's readers outside the region, and for each of them, the taps that it reads.
static uint32_t visit_siblings(Measurer *measurer, uint32_t tap) {
    Neighbours readers = skeleton_readers(measurer->skeleton, tap);
    uint32_t outside = readers.count;
    for (uint32_t i = 0; i < MIN_OF(readers.count, MOST_NEIGHBOURS); i++) {
        if (vertex_set_has(&measurer->inside, readers.items[i])) {
            outside--;
            continue;
        }
        uint32_t shared = tally(measurer, readers.items[i]);
        measurer->out[REGION_siblings] += shared == 2;
        raise_to(&measurer->out[REGION_sibling_overlap], (float)shared - 1);
    }
    return outside + measurer->skeleton->vertices[tap].is_output;
}

static void measure_taps(Measurer *measurer) {
    static const RegionFeature MEANS[] = {
        REGION_tap_inputs,      REGION_tap_states,       REGION_tap_exclusive,    REGION_tap_readers,
        REGION_tap_rarity_mean, REGION_tap_rare_share,   REGION_tap_common_share, REGION_tap_run_rarity,
        REGION_tap_level_mean,  REGION_tap_level_spread, REGION_tap_shapes,       REGION_siblings,
        REGION_sibling_overlap};
    const IndexArray *operands = &measurer->tap_operands;
    float *out = measurer->out;
    IndexArray shapes = {0};
    vertex_set_clear(&measurer->tallied);
    measurer->counts.count = 0;
    out[REGION_tap_rarity_least] = 16;
    out[REGION_tap_suspicion] = -16;
    for (size_t i = 0; i < operands->count; i++) {
        uint32_t tap = literal_node(operands->items[i]), others = visit_siblings(measurer, tap);
        const Vertex *kind = &measurer->skeleton->vertices[tap];
        float rarity = fminf(operand_scan_rarity(measurer->facts, operands->items[i]), 16);
        float level = (float)measurer->facts->vertices[tap].level;
        out[REGION_tap_inputs] += vertex_is_source(kind);
        out[REGION_tap_states] += kind->kind == VERTEX_STATE;
        out[REGION_tap_exclusive] += !others;
        out[REGION_tap_readers] += log2f(1 + (float)others);
        out[REGION_tap_rarity_mean] += rarity;
        out[REGION_tap_rare_share] += rarity > 2.5F;
        out[REGION_tap_common_share] += rarity < 0.6F;
        out[REGION_tap_run_rarity] += fminf(operand_run_rarity(measurer->facts, operands->items[i]), 16);
        out[REGION_tap_level_mean] += level;
        out[REGION_tap_level_spread] += level * level;
        lower_to(&out[REGION_tap_rarity_least], rarity);
        raise_to(&out[REGION_tap_suspicion], vertex_is_source(kind) ? -16 : measurer->suspicion[tap]);
        array_push(&shapes, measurer->facts->vertices[tap].shape);
    }
    indices_sort_unique(&shapes);
    out[REGION_tap_shapes] = (float)shapes.count;
    array_free(&shapes);
    average(out, MEANS, COUNT_OF(MEANS), operands->count);
    out[REGION_tap_level_spread] = sqrtf(
        fmaxf(out[REGION_tap_level_spread] - out[REGION_tap_level_mean] * out[REGION_tap_level_mean], 0));
    out[REGION_taps] = (float)operands->count;
    out[REGION_taps_per_gate] = out[REGION_taps] / out[REGION_size];
}

// A comparator of the host's reads whole words, and a Trojan often a bit here and a bit there.
static void measure_words(Measurer *measurer) {
    const IndexArray *taps = &measurer->taps.members;
    vertex_set_clear(&measurer->tallied);
    measurer->counts.count = 0;
    for (size_t i = 0; i < taps->count; i++) {
        const VertexFacts *tap = &measurer->facts->vertices[taps->items[i]];
        uint32_t taken = tally(measurer, tap->word);
        measurer->out[REGION_tap_words] += (float)(taken == 1) / (float)taps->count;
        measurer->out[REGION_tap_word_share] +=
            (float)(2 * taken - 1) / (float)tap->word_width / (float)taps->count;
    }
}

static void measure_scatter(Measurer *measurer) {
    Neighbours taps = {measurer->taps.members.items, (uint32_t)measurer->taps.members.count};
    Spread spread = spread_measure(&measurer->search, &measurer->skeleton->graph, taps, &measurer->inside,
                                   SPREAD_MOST_RADIUS);
    float *out = measurer->out, sources = (float)MAX_OF(spread.sources, 1);
    out[REGION_clusters_middle] = (float)spread.clusters[1];
    out[REGION_clusters_far] = (float)spread.clusters[3];
    out[REGION_clusters_hubs] = (float)spread.hub_clusters;
    out[REGION_scatter_near] = (float)spread.clusters[0] / sources;
    out[REGION_scatter_middle] = out[REGION_clusters_middle] / sources;
    out[REGION_scatter_far] = out[REGION_clusters_far] / sources;
    out[REGION_scatter_hubs] = out[REGION_clusters_hubs] / sources;
    out[REGION_largest_cluster] = (float)spread.largest / sources;
}

// Adds the vertex's readers outside the region to `readers`. False if it has none and is no output.
static bool is_exit(Measurer *measurer, uint32_t vertex) {
    Neighbours readers = skeleton_readers(measurer->skeleton, vertex);
    bool found = measurer->skeleton->vertices[vertex].is_output;
    for (uint32_t i = 0; i < MIN_OF(readers.count, MOST_NEIGHBOURS); i++) {
        if (vertex_set_has(&measurer->inside, readers.items[i]))
            continue;
        vertex_set_add(&measurer->readers, readers.items[i]);
        found = true;
    }
    return found;
}

static void measure_exits(Measurer *measurer) {
    static const RegionFeature MEANS[] = {REGION_exit_activity, REGION_exit_observability,
                                          REGION_exit_states};
    const IndexArray *members = &measurer->inside.members;
    float *out = measurer->out;
    vertex_set_clear(&measurer->readers);
    out[REGION_exit_scan_rarity] = out[REGION_exit_run_rarity] = out[REGION_exit_suspicion] = 64;
    for (size_t i = 0; i < members->count; i++) {
        uint32_t vertex = members->items[i];
        if (!is_exit(measurer, vertex))
            continue;
        const Vertex *kind = &measurer->skeleton->vertices[vertex];
        const VertexFacts *own = &measurer->facts->vertices[vertex];
        out[REGION_exits]++;
        out[REGION_exit_outputs] += kind->is_output;
        out[REGION_exit_activity] += own->activity;
        out[REGION_exit_observability] += own->observability;
        out[REGION_exit_states] += kind->kind == VERTEX_STATE;
        out[REGION_exit_controls] += kind->is_control;
        lower_to(&out[REGION_exit_scan_rarity], rarer(own->scan_rarity));
        lower_to(&out[REGION_exit_run_rarity], rarer(own->run_rarity));
        lower_to(&out[REGION_exit_suspicion], measurer->suspicion[vertex]);
    }
    average(out, MEANS, COUNT_OF(MEANS), (size_t)out[REGION_exits]);
}

// Returns how many of the reader's inputs come from outside the region.
static uint32_t measure_victims(Measurer *measurer, uint32_t reader) {
    const NetlistFacts *facts = measurer->facts;
    VertexKind kind = measurer->skeleton->vertices[reader].kind;
    uint32_t victims = 0;
    bool is_forced = false;
    for (uint32_t i = 0; i < MIN_OF(skeleton_fanins(measurer->skeleton, reader).count, MOST_NEIGHBOURS);
         i++) {
        Literal operand = skeleton_operands(measurer->skeleton, reader)[i];
        if (vertex_set_has(&measurer->inside, literal_node(operand))) {
            is_forced |= kind == VERTEX_AND && operand_run_rarity(facts, operand) < 0.2F;
            measurer->out[REGION_reader_selects] += kind == VERTEX_MUX && !i;
            continue;
        }
        victims++;
        measurer->out[REGION_victim_twins] += log2f((float)facts->vertices[literal_node(operand)].twins);
        measurer->out[REGION_victim_exclusive] +=
            skeleton_readers(measurer->skeleton, literal_node(operand)).count == 1;
        measurer->out[REGION_victim_rarity] +=
            fminf(rarer(facts->vertices[literal_node(operand)].scan_rarity), 16);
    }
    measurer->out[REGION_reader_forces] += is_forced;
    return victims;
}

static void measure_readers(Measurer *measurer) {
    static const RegionFeature MEANS[] = {REGION_reader_xors,   REGION_reader_forces, REGION_reader_selects,
                                          REGION_reader_states, REGION_reader_width,  REGION_reader_outputs,
                                          REGION_reader_fanout, REGION_reader_twins,  REGION_reader_distance};
    static const RegionFeature VICTIM_MEANS[] = {REGION_victim_exclusive, REGION_victim_twins,
                                                 REGION_victim_rarity};
    const IndexArray *readers = &measurer->readers.members;
    float *out = measurer->out;
    size_t victims = 0;
    out[REGION_reader_suspicion] = -16;
    for (size_t i = 0; i < readers->count; i++) {
        uint32_t reader = readers->items[i];
        const Vertex *kind = &measurer->skeleton->vertices[reader];
        victims += measure_victims(measurer, reader);
        out[REGION_reader_xors] += kind->kind == VERTEX_XOR;
        out[REGION_reader_states] += kind->kind == VERTEX_STATE;
        out[REGION_reader_width] += (float)skeleton_fanins(measurer->skeleton, reader).count;
        out[REGION_reader_outputs] += kind->is_output;
        out[REGION_reader_fanout] += log2f(1 + (float)skeleton_readers(measurer->skeleton, reader).count);
        out[REGION_reader_twins] += log2f((float)measurer->facts->vertices[reader].twins);
        out[REGION_reader_distance] +=
            fminf(spread_distance(&measurer->search, reader), SPREAD_MOST_RADIUS + 1);
        raise_to(&out[REGION_reader_suspicion], measurer->suspicion[reader]);
    }
    average(out, MEANS, COUNT_OF(MEANS), readers->count);
    average(out, VICTIM_MEANS, COUNT_OF(VICTIM_MEANS), victims);
    out[REGION_readers] = (float)readers->count;
}

void regions_describe(Regions *regions, const NetlistFacts *facts) {
    Measurer measurer = {.facts = facts, .skeleton = &facts->skeleton, .suspicion = regions->suspicion};
    VertexSet *sets[] = {&measurer.inside, &measurer.taps, &measurer.readers, &measurer.tallied};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        vertex_set_init(sets[i], facts->skeleton.count);
    spread_search_init(&measurer.search, facts->skeleton.count);
    for (size_t i = 0; i < regions->list.count; i++) {
        Region *region = &regions->list.items[i];
        vertex_set_clear(&measurer.inside);
        for (uint32_t j = 0; j < region->count; j++)
            vertex_set_add(&measurer.inside, regions->members.items[region->first + j]);
        measurer.out = region->features;
        region->features[REGION_is_cone] = region->root != NO_VERTEX;
        measure_inside(&measurer);
        gather_taps(&measurer);
        measure_taps(&measurer);
        measure_words(&measurer);
        measure_scatter(&measurer);
        measure_exits(&measurer);
        measure_readers(&measurer);
    }
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        vertex_set_free(sets[i]);
    spread_search_free(&measurer.search);
    array_free(&measurer.tap_operands);
    array_free(&measurer.counts);
}

void region_own_features(const Region *region, float *row) {
    static const RegionFeature OWN[] = {
        REGION_is_cone,    REGION_size,         REGION_vertices, REGION_states,        REGION_state_share,
        REGION_xor_share,  REGION_mux_share,    REGION_loops,    REGION_logic_clocks,  REGION_own_feedback,
        REGION_widest_and, REGION_joint_rarity, REGION_taps,     REGION_taps_per_gate, REGION_exits};
    static const RegionFeature PAYLOAD[] = {REGION_readers, REGION_reader_xors, REGION_reader_forces};
    memset(row, 0, sizeof region->features);
    for (size_t i = 0; i < COUNT_OF(OWN); i++)
        row[OWN[i]] = region->features[OWN[i]];
    for (size_t i = 0; i < COUNT_OF(PAYLOAD) && region->root != NO_VERTEX; i++)
        row[PAYLOAD[i]] = region->features[PAYLOAD[i]];
}
