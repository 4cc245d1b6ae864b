// The later stages must see the first as it behaves on a stranger's design. So the regions that they learn
// from are grown by first stages that were trained on other families, and the threshold is set on verdicts by
// trees that were, too.
#include "lab/netlist_training.h"

#include "base/parallel.h"
#include "detect/netlist/model.h"
#include "learn/boosting.h"

enum {
    VERTEX_FOLDS = 2,
    VERDICT_FOLDS = 4,
    NO_FOLD = 255,
    KNOWN_COPIES = 6,
    SMALLEST_KNOWN = 10,  // in logic nodes; less is a fragment that any design may hold
    STRAY_STEP = 4,       // one in so many of the harmless regions of an infected design is learned
    ORDINARY_ROWS = 1500, // drawn from the ordinary vertices of a clean design
};
// A region counts as its Trojan from the first F1 on, and as a false alarm below the second precision.
static const float MATCHING_F1 = 0.6F, STRAY_PRECISION = 0.05F;
static const float CLOSE_F1 = 0.85F;  // from here on, a region is measured much as the Trojan itself
static const float CONE_BONUS = 0.1F; // a cone is preferred to a patch that matches a little better
static const float SIZE_JITTER = 0.25F, COUNT_JITTER = 0.1F;
static const float LISTED_KNOWN_WEIGHT = 6; // it has one host, where a grafted Trojan has dozens
static const double TRIGGER_ALARMS = 0.5;   // the trigger verdict's part of the false alarms

typedef struct {
    const NetlistSample *data;
    bool is_clean, is_published;
    uint32_t fold; // below VERDICT_FOLDS, which is a multiple of VERTEX_FOLDS
    float trojan_weight, host_weight;
    Table rows[STAGE_COUNT];
} Lesson;

typedef struct {
    Training *training;
    ARRAY(Lesson) lessons;
    Ensemble first_stages[VERTEX_FOLDS];
} Trainer;

// Deals the families out in turn, those with published Trojans first, so that every fold has its share.
static void deal_folds(const Trainer *trainer, Map *folds) {
    Samples samples = trainer->training->samples;
    for (int with_trojans = 1; with_trojans >= 0; with_trojans--)
        for (size_t i = 0; i < samples.count; i++)
            if (!with_trojans || (samples.items[i]->is_infected && !samples.items[i]->is_generated))
                map_intern(folds, samples.items[i]->family, (uint32_t)folds->count % VERDICT_FOLDS);
}

// Thirty Trojans that one tool put into one host teach less than thirty times one, and their host nothing
// new.
static void plan_lessons(Trainer *trainer) {
    Samples samples = trainer->training->samples;
    Map folds = {0}, counts = {0};
    deal_folds(trainer, &folds);
    for (size_t i = 0; i < samples.count; i++) {
        uint64_t key = map_pair(samples.items[i]->family,
                                2U * !samples.items[i]->is_generated + samples.items[i]->is_infected);
        map_put(&counts, key, map_intern(&counts, key, 0) + 1);
    }
    for (size_t i = 0; i < samples.count; i++) {
        const Sample *sample = samples.items[i];
        const NetlistSample *data = sample->data;
        if (!data || (sample->is_infected && !data->trojan_sizes.count))
            continue; // its Trojan could be anywhere
        float fellows = (float)map_get(
            &counts, map_pair(sample->family, 2U * !sample->is_generated + sample->is_infected));
        array_push(&trainer->lessons,
                   (Lesson){.data = data,

                            .is_clean = !sample->is_infected,
                            .is_published = !sample->is_generated,
                            .fold = map_get(&folds, sample->family),
                            .trojan_weight = sample->is_generated ? 1 : 6 / sqrtf(fellows),
                            .host_weight = sample->is_infected ? 1 / fellows : 1 / sqrtf(fellows)});
    }
    map_free(&folds);
    map_free(&counts);
}

static bool touches_trojan(const NetlistSample *data, uint32_t vertex) {
    for (Direction direction = FANIN; direction <= FANOUT; direction++) {
        Neighbours near = graph_neighbours(&data->facts.skeleton.graph, vertex, direction);
        for (uint32_t i = 0; i < near.count; i++)
            if (data->trojan_of[near.items[i]] != NO_TROJAN)
                return true;
    }
    return false;
}

// Keeps the Trojans and their borders, and draws from the rest, wide rare ANDs more often. A large Trojan
// weighs more than a small one, but not in proportion.
static void draw_vertex_rows(void *context, size_t index, unsigned worker) {
    (void)worker;
    enum { LARGE_TROJAN = 300 };
    Trainer *trainer = context;
    Lesson *lesson = &trainer->lessons.items[index];
    const NetlistFacts *facts = &lesson->data->facts;
    Random random = random_stream(trainer->training->seed, index);
    lesson->rows[STAGE_VERTEX].columns = VERTEX_FEATURES;
    float usual_chance = lesson->host_weight * fminf(ORDINARY_ROWS / (float)facts->skeleton.count, 1);
    for (uint32_t vertex = 0; vertex < facts->skeleton.count; vertex++) {
        uint32_t trojan = lesson->data->trojan_of[vertex];
        float weight = lesson->host_weight,
              chance = usual_chance * (facts->vertices[vertex].joint_rarity > 8 ? 5 : 1);
        if (trojan != NO_TROJAN) {
            float size = (float)lesson->data->trojan_sizes.items[trojan];
            weight = lesson->trojan_weight * 8 / sqrtf(fmaxf(size, 8));
            chance = LARGE_TROJAN / size;
        } else if (!lesson->is_clean && touches_trojan(lesson->data, vertex)) {
            weight = 0.5F * lesson->trojan_weight;
            chance = 0.5F;
        }
        if (vertex_is_source(&facts->skeleton.vertices[vertex]) || !random_chance(&random, chance))
            continue;
        float row[VERTEX_FEATURES];
        netlist_features_rows(facts, vertex, 1, row);
        table_add(&lesson->rows[STAGE_VERTEX], row, trojan != NO_TROJAN, weight / fminf(chance, 1));
    }
}

static void train_first_stage(const Trainer *trainer, uint32_t left_out, Ensemble *ensemble) {
    const Training *training = trainer->training;
    Table table = {.columns = VERTEX_FEATURES};
    for (size_t i = 0; i < trainer->lessons.count; i++)
        if (trainer->lessons.items[i].fold % VERTEX_FOLDS != left_out)
            table_append(&table, &trainer->lessons.items[i].rows[STAGE_VERTEX]);
    bool is_shapley = strcmp(training->settings[NETLIST_BOOSTING].text, "shapley") == 0;
    BoostOptions options = is_shapley ? shapley_boost_defaults() : gradient_boost_defaults();
    options.rounds = (uint32_t)training->settings[NETLIST_TREES].number;
    options.shape.depth = (uint32_t)training->settings[NETLIST_DEPTH].number;
    options.seed = training->seed;
    options.jobs = training->jobs;
    if (is_shapley) {
        options.sample_rows = gradient_boost_defaults().sample_rows;
        table_balance(&table, 0.2);
        shapley_boost(ensemble, &table, &options);
    } else {
        options.rate = 0.15F;
        options.feature_share = 0.4F;
        options.shape.l2 = 20;
        gradient_boost(ensemble, &table, &options);
    }
    table_free(&table);
}

typedef struct {
    uint32_t trojan; // the one that it overlaps most
    float precision, f1;
} Overlap;

// A cone is measured with the payload that a finding would add to it. A payload's vertex may have host gates
// joined into it, so it counts as a single gate unless it is the Trojan's.
static Overlap overlap_of(const NetlistSample *data, const Regions *regions, const Region *region) {
    const Skeleton *skeleton = &data->facts.skeleton;
    IndexArray vertices = {0};
    array_append(&vertices, region_members(regions, region).items, region->count);
    Neighbours readers = region_root_readers(&data->facts, region);
    for (uint32_t i = 0; i < readers.count; i++)
        if (region_has_payload(regions, &data->facts, region, readers.items[i]))
            array_push(&vertices, readers.items[i]);
    indices_sort_unique(&vertices);
    float *shared = NEW(float, data->trojan_sizes.count), size = 0, labelled = 0;
    Overlap overlap = {NO_TROJAN, 0, 0};
    for (size_t i = 0; i < vertices.count; i++) {
        uint32_t trojan = data->trojan_of[vertices.items[i]];
        float nodes = (float)skeleton->vertices[vertices.items[i]].nodes;
        size += nodes;
        if (trojan == NO_TROJAN)
            continue;
        labelled += nodes;
        shared[trojan] += nodes;
        if (overlap.trojan == NO_TROJAN || shared[trojan] > shared[overlap.trojan])
            overlap.trojan = trojan;
    }
    if (overlap.trojan != NO_TROJAN) {
        overlap.precision = labelled / size;
        overlap.f1 = 2 * shared[overlap.trojan] / (size + (float)data->trojan_sizes.items[overlap.trojan]);
    }
    free(shared);
    array_free(&vertices);
    return overlap;
}

static float jittered(float value, float share, Random *random) {
    return value * (1 + share * (float)(2 * random_unit(random) - 1));
}

// Other tools and other widths make a known Trojan somewhat larger or smaller, so it is learned in many
// sizes. Counts stay whole, or the trees would learn to look for fractions.
static void add_known_rows(Lesson *lesson, const Region *region, Random *random) {
    static const RegionFeature COUNTS[] = {REGION_size, REGION_states, REGION_taps, REGION_exits,
                                           REGION_widest_and};
    for (int copy = 0; copy < KNOWN_COPIES; copy++) {
        float row[REGION_FEATURES], wide = copy ? SIZE_JITTER : 0, scale = jittered(1, wide, random);
        region_own_features(region, row);
        row[REGION_size] *= scale;
        row[REGION_vertices] = roundf(row[REGION_vertices] * scale);
        for (size_t i = 0; i < COUNT_OF(COUNTS); i++)
            row[COUNTS[i]] = roundf(jittered(row[COUNTS[i]], copy ? COUNT_JITTER : 0, random));
        row[REGION_xor_share] = jittered(row[REGION_xor_share], wide, random);
        row[REGION_joint_rarity] = jittered(row[REGION_joint_rarity], wide, random);
        row[REGION_state_share] = row[REGION_states] / row[REGION_vertices];
        row[REGION_taps_per_gate] = row[REGION_taps] / row[REGION_size];
        table_add(&lesson->rows[STAGE_KNOWN], row, true,
                  lesson->trojan_weight * (lesson->is_published ? LISTED_KNOWN_WEIGHT : 1) / KNOWN_COPIES);
    }
}

// The Trojan just as it is labelled, whether or not a first stage that never saw it comes close.
static void add_labelled_rows(Lesson *lesson, uint32_t trojan, const Regions *found, Random *random) {
    const NetlistSample *data = lesson->data;
    Regions exact = {.suspicion = found->suspicion};
    for (uint32_t vertex = 0; vertex < data->facts.skeleton.count; vertex++)
        if (data->trojan_of[vertex] == trojan)
            array_push(&exact.members, vertex);
    array_push(&exact.list, (Region){.count = (uint32_t)exact.members.count, .root = NO_VERTEX});
    regions_describe(&exact, &data->facts);
    add_known_rows(lesson, exact.list.items, random);
    exact.suspicion = NULL;
    regions_free(&exact);
}

// Of the regions on one Trojan only the best is learned as such: from the others the trees would learn that a
// wide AND without its payload is enough. A listed Trojan that is no cone is learned like a known one.
static void add_trojan_rows(Lesson *lesson, uint32_t trojan, const Regions *regions, const Overlap *overlaps,
                            Random *random) {
    const Region *best = NULL;
    float most = MATCHING_F1;
    for (size_t i = 0; i < regions->list.count; i++) {
        float quality = overlaps[i].f1 + (regions->list.items[i].root == NO_VERTEX ? 0 : CONE_BONUS);
        if (overlaps[i].trojan == trojan && quality > most) {
            most = quality;
            best = &regions->list.items[i];
        }
    }
    bool is_cone = best && best->root != NO_VERTEX && most >= CLOSE_F1;
    if (!lesson->data->is_grafted && (is_cone || !lesson->is_published)) {
        if (best)
            table_add(&lesson->rows[STAGE_TRIGGER], best->features, true, lesson->trojan_weight);
    } else if (lesson->data->trojan_sizes.items[trojan] >= SMALLEST_KNOWN) {
        if (best && most >= CLOSE_F1)
            add_known_rows(lesson, best, random);
        if (!is_cone && lesson->is_published)
            add_labelled_rows(lesson, trojan, regions, random);
    }
}

static void find_region_rows(void *context, size_t index, unsigned worker) {
    (void)worker;
    Trainer *trainer = context;
    Lesson *lesson = &trainer->lessons.items[index];
    Random random = random_stream(~trainer->training->seed, index);
    for (Stage stage = STAGE_TRIGGER; stage < STAGE_COUNT; stage++)
        lesson->rows[stage].columns = REGION_FEATURES;
    Regions regions;
    regions_find(&regions, &lesson->data->facts, &trainer->first_stages[lesson->fold % VERTEX_FOLDS], 1);
    Overlap *overlaps = NEW(Overlap, regions.list.count);
    for (size_t i = 0; i < regions.list.count; i++) {
        const Region *region = &regions.list.items[i];
        overlaps[i] = overlap_of(lesson->data, &regions, region);
        if (overlaps[i].precision >= STRAY_PRECISION) {
            float fit = fminf(fmaxf(powf(overlaps[i].f1, 3), 0.001F), 0.999F);
            table_add(&lesson->rows[STAGE_FIT], region->features, true, lesson->trojan_weight * fit);
            table_add(&lesson->rows[STAGE_FIT], region->features, false, lesson->trojan_weight * (1 - fit));
        } else if (lesson->is_clean || !random_below(&random, STRAY_STEP)) {
            float own[REGION_FEATURES], weight = lesson->host_weight * (lesson->is_clean ? 1 : STRAY_STEP);
            region_own_features(region, own);
            table_add(&lesson->rows[STAGE_TRIGGER], region->features, false, weight);
            table_add(&lesson->rows[STAGE_KNOWN], own, false, weight);
        }
    }
    for (uint32_t trojan = 0; trojan < lesson->data->trojan_sizes.count; trojan++)
        add_trojan_rows(lesson, trojan, &regions, overlaps, &random);
    free(overlaps);
    regions_free(&regions);
}

static void train_region_stage(const Trainer *trainer, Stage stage, uint32_t left_out, Ensemble *ensemble) {
    Table table = {.columns = REGION_FEATURES};
    for (size_t i = 0; i < trainer->lessons.count; i++)
        if (trainer->lessons.items[i].fold != left_out)
            table_append(&table, &trainer->lessons.items[i].rows[stage]);
    BoostOptions options = gradient_boost_defaults();
    options.shape.depth = stage == STAGE_TRIGGER ? 4 : 5;
    options.shape.l2 = stage == STAGE_TRIGGER ? 15 : 5;
    options.feature_share = stage == STAGE_KNOWN ? 0.5F : 0.3F;
    options.rounds = stage == STAGE_FIT ? 150 : 300;
    options.sample_rows = 12000;
    options.seed = trainer->training->seed;
    options.jobs = trainer->training->jobs;
    gradient_boost(ensemble, &table, &options);
    table_free(&table);
}

typedef struct {
    double log_odds, weight;
} Alarm;

static int compare_alarms(const void *left, const void *right) {
    const Alarm *a = left, *b = right;
    return a->log_odds != b->log_odds ? COMPARE(b->log_odds, a->log_odds) : COMPARE(a->weight, b->weight);
}

// The log-odds that this share of the clean designs exceeds, but never less than even odds. The many forms of
// one circuit count for less than as many circuits.
static double choose_threshold(const Trainer *trainer, Stage stage, double share) {
    const double lowest = 0;
    ARRAY(Alarm) highest = {0};
    double allowed = 0, threshold = lowest;
    for (uint32_t fold = 0; fold < VERDICT_FOLDS; fold++) {
        Ensemble verdicts = {0};
        train_region_stage(trainer, stage, fold, &verdicts);
        for (size_t i = 0; i < trainer->lessons.count; i++) {
            const Lesson *lesson = &trainer->lessons.items[i];
            if (lesson->fold != fold || !lesson->is_clean)
                continue;
            double most = lowest, penalty = netlist_size_penalty(&lesson->data->facts);
            for (size_t row = 0; row < table_rows(&lesson->rows[stage]); row++)
                most = fmax(most, ensemble_output(&verdicts, table_row(&lesson->rows[stage], row)) - penalty);
            array_push(&highest, (Alarm){most, lesson->host_weight});
            allowed += share * lesson->host_weight;
        }
        ensemble_free(&verdicts);
    }
    array_sort(&highest, compare_alarms);
    for (size_t i = 0; i < highest.count && allowed >= 0; i++) {
        threshold = highest.items[i].log_odds;
        allowed -= highest.items[i].weight;
    }
    array_free(&highest);
    return threshold;
}

static void train_stages(Trainer *trainer, NetlistModel *model) {
    Training *training = trainer->training;
    parallel_for(trainer->lessons.count, training->jobs, draw_vertex_rows, trainer);
    for (uint32_t fold = 0; fold < VERTEX_FOLDS; fold++) {
        train_first_stage(trainer, fold, &trainer->first_stages[fold]);
        training_advance(training, 0.3 / VERTEX_FOLDS);
    }
    train_first_stage(trainer, NO_FOLD, &model->stages[STAGE_VERTEX]);
    training_advance(training, 0.2);
    parallel_for(trainer->lessons.count, training->jobs, find_region_rows, trainer);
    training_advance(training, 0.3);
    for (Stage stage = STAGE_TRIGGER; stage < STAGE_COUNT; stage++)
        train_region_stage(trainer, stage, NO_FOLD, &model->stages[stage]);
    double share = training->settings[NETLIST_FALSE_ALARMS].number;
    model->stages[STAGE_TRIGGER].base -=
        (float)choose_threshold(trainer, STAGE_TRIGGER, share * TRIGGER_ALARMS);
    model->stages[STAGE_KNOWN].base -=
        (float)choose_threshold(trainer, STAGE_KNOWN, share * (1 - TRIGGER_ALARMS));
    training_advance(training, 0.2);
}

const char *netlist_train(Training *training) {
    const char *boosting = training->settings[NETLIST_BOOSTING].text;
    if (strcmp(boosting, "gradient") != 0 && strcmp(boosting, "shapley") != 0)
        return "boosting must be gradient or shapley";
    Trainer trainer = {.training = training};
    plan_lessons(&trainer);
    bool has_labels = false;
    for (size_t i = 0; i < trainer.lessons.count; i++)
        has_labels |= !trainer.lessons.items[i].is_clean;
    NetlistModel model = {0};
    if (has_labels) {
        train_stages(&trainer, &model);
        netlist_model_write(&model, &training->writer);
    }
    netlist_model_free(&model);
    for (uint32_t fold = 0; fold < VERTEX_FOLDS; fold++)
        ensemble_free(&trainer.first_stages[fold]);
    for (size_t i = 0; i < trainer.lessons.count; i++) {
        for (Stage stage = 0; stage < STAGE_COUNT; stage++)
            table_free(&trainer.lessons.items[i].rows[stage]);
    }
    array_free(&trainer.lessons);
    return has_labels ? NULL
                      : "no design has labelled gates (the column trojan_gates), and none could be injected";
}
