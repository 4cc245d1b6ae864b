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
    ORDINARY_ROWS = 1500, // drawn from the ordinary vertices of a clean design
};
// A region counts as its Trojan from the first F1 on, and as a false alarm below the second precision.
static const float MATCHING_F1 = 0.6F, STRAY_PRECISION = 0.05F;

typedef struct {
    const NetlistSample *data;
    bool is_clean;
    uint32_t fold; // below VERDICT_FOLDS, which is a multiple of VERTEX_FOLDS
    float trojan_weight, host_weight;
    Table vertex_rows;
    Table verdict_rows, fit_rows;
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
            if (!with_trojans || (samples.items[i]->is_infected && !samples.items[i]->number))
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
                                2U * !samples.items[i]->number + samples.items[i]->is_infected);
        map_put(&counts, key, map_intern(&counts, key, 0) + 1);
    }
    for (size_t i = 0; i < samples.count; i++) {
        const Sample *sample = samples.items[i];
        const NetlistSample *data = sample->data;
        if (!data || (sample->is_infected && !data->trojan_sizes.count))
            continue; // its Trojan could be anywhere
        float fellows =
            (float)map_get(&counts, map_pair(sample->family, 2U * !sample->number + sample->is_infected));
        array_push(&trainer->lessons,
                   (Lesson){.data = data,
                            .is_clean = !sample->is_infected,
                            .fold = map_get(&folds, sample->family),
                            .trojan_weight = sample->number ? 1 : 6 / sqrtf(fellows),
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
    lesson->vertex_rows.columns = VERTEX_FEATURES;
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
        table_add(&lesson->vertex_rows, row, trojan != NO_TROJAN, weight / fminf(chance, 1));
    }
}

static void train_first_stage(const Trainer *trainer, uint32_t left_out, Ensemble *ensemble) {
    const Training *training = trainer->training;
    Table table = {.columns = VERTEX_FEATURES};
    for (size_t i = 0; i < trainer->lessons.count; i++)
        if (trainer->lessons.items[i].fold % VERTEX_FOLDS != left_out)
            table_append(&table, &trainer->lessons.items[i].vertex_rows);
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
    Neighbours readers =
        region->root == NO_VERTEX ? (Neighbours){0} : skeleton_readers(skeleton, region->root);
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

// The regions of one Trojan share its weight.
static void find_region_rows(void *context, size_t index, unsigned worker) {
    (void)worker;
    Trainer *trainer = context;
    Lesson *lesson = &trainer->lessons.items[index];
    lesson->verdict_rows.columns = lesson->fit_rows.columns = REGION_FEATURES;
    Regions regions;
    regions_find(&regions, &lesson->data->facts, &trainer->first_stages[lesson->fold % VERTEX_FOLDS], 1);
    Overlap *overlaps = NEW(Overlap, regions.list.count);
    float *matches = NEW(float, lesson->data->trojan_sizes.count);
    for (size_t i = 0; i < regions.list.count; i++) {
        overlaps[i] = overlap_of(lesson->data, &regions, &regions.list.items[i]);
        if (overlaps[i].f1 >= MATCHING_F1)
            matches[overlaps[i].trojan]++;
    }
    for (size_t i = 0; i < regions.list.count; i++) {
        const float *row = regions.list.items[i].features;
        if (overlaps[i].f1 >= MATCHING_F1)
            table_add(&lesson->verdict_rows, row, true, lesson->trojan_weight / matches[overlaps[i].trojan]);
        if (overlaps[i].precision < STRAY_PRECISION) {
            table_add(&lesson->verdict_rows, row, false, lesson->host_weight);
            continue;
        }
        float fit = fminf(fmaxf(powf(overlaps[i].f1, 3), 0.001F), 0.999F);
        table_add(&lesson->fit_rows, row, true, lesson->trojan_weight * fit);
        table_add(&lesson->fit_rows, row, false, lesson->trojan_weight * (1 - fit));
    }
    free(overlaps);
    free(matches);
    regions_free(&regions);
}

static void train_region_stage(const Trainer *trainer, Stage stage, uint32_t left_out, Ensemble *ensemble) {
    // More of these never makes a region less of a Trojan.
    static const int8_t TREND[REGION_FEATURES] = {
        [REGION_suspicion_mean] = 1, [REGION_suspicion_most] = 1, [REGION_suspicion_least] = 1,
        [REGION_suspect_share] = 1,  [REGION_exit_suspicion] = 1, [REGION_clusters_hubs] = 1,
        [REGION_clusters_far] = 1,   [REGION_twins] = -1};
    Table table = {.columns = REGION_FEATURES};
    for (size_t i = 0; i < trainer->lessons.count; i++) {
        const Lesson *lesson = &trainer->lessons.items[i];
        if (lesson->fold != left_out)
            table_append(&table, stage == STAGE_FIT ? &lesson->fit_rows : &lesson->verdict_rows);
    }
    BoostOptions options = gradient_boost_defaults();
    options.shape.depth = 5;
    options.shape.trend = stage == STAGE_VERDICT ? TREND : NULL;
    options.feature_share = 0.3F;
    options.rate = 0.07F;
    options.sample_rows = 15000;
    options.seed = trainer->training->seed;
    options.jobs = trainer->training->jobs;
    gradient_boost(ensemble, &table, &options);
    table_free(&table);
}

static int compare_falling(const void *a, const void *b) {
    return COMPARE(*(const double *)b, *(const double *)a);
}

// The log-odds that the allowed share of clean designs exceeds, but never so low that a region is more likely
// harmless than one in twenty.
static double choose_threshold(const Trainer *trainer) {
    const double lowest = -3;
    ARRAY(double) highest = {0};
    for (uint32_t fold = 0; fold < VERDICT_FOLDS; fold++) {
        Ensemble verdicts = {0};
        train_region_stage(trainer, STAGE_VERDICT, fold, &verdicts);
        for (size_t i = 0; i < trainer->lessons.count; i++) {
            const Lesson *lesson = &trainer->lessons.items[i];
            if (lesson->fold != fold || !lesson->is_clean)
                continue;
            double most = lowest, penalty = netlist_size_penalty(&lesson->data->facts);
            for (size_t row = 0; row < table_rows(&lesson->verdict_rows); row++)
                most =
                    fmax(most, ensemble_output(&verdicts, table_row(&lesson->verdict_rows, row)) - penalty);
            array_push(&highest, most);
        }
        ensemble_free(&verdicts);
    }
    array_sort(&highest, compare_falling);
    size_t allowed =
        (size_t)(trainer->training->settings[NETLIST_FALSE_ALARMS].number * (double)highest.count);
    double threshold = allowed < highest.count ? highest.items[allowed] : lowest;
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
    train_region_stage(trainer, STAGE_VERDICT, NO_FOLD, &model->stages[STAGE_VERDICT]);
    train_region_stage(trainer, STAGE_FIT, NO_FOLD, &model->stages[STAGE_FIT]);
    model->stages[STAGE_VERDICT].base -= (float)choose_threshold(trainer);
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
        table_free(&trainer.lessons.items[i].vertex_rows);
        table_free(&trainer.lessons.items[i].verdict_rows);
        table_free(&trainer.lessons.items[i].fit_rows);
    }
    array_free(&trainer.lessons);
    return has_labels ? NULL
                      : "no design has labelled gates (the column trojan_gates), and none could be injected";
}
