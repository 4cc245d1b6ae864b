#include "lab/folds.h"

// Families are dealt class by class, so that each fold gets its share of the scarce ones.
typedef enum { CLASS_PUBLISHED_TROJAN, CLASS_GENERATED_TROJAN, CLASS_CLEAN, CLASS_COUNT } Class;

typedef struct {
    uint32_t index;
    size_t counts[CLASS_COUNT];
    uint64_t lot;
} Family;

// What a fold has been dealt so far.
typedef struct {
    size_t counts[CLASS_COUNT];
    uint32_t families;
} Load;

const char *sample_row(const Sample *sample) {
    return sample->row ? sample->row : sample->entry->family;
}

static bool is_trained_on(const Sample *sample) {
    return sample->use != USE_TESTING && !sample->error;
}

static bool is_tested(const Experiment *experiment, const Sample *sample) {
    return sample->number == 0 || (sample->use != USE_TRAINING && experiment->method->judge);
}

static Class class_of(const Family *family) {
    Class group = CLASS_PUBLISHED_TROJAN;
    while (group < CLASS_CLEAN && !family->counts[group])
        group++;
    return group;
}

static int compare_families(const void *left, const void *right) {
    const Family *a = left;
    const Family *b = right;
    for (size_t group = 0; group < CLASS_COUNT; group++)
        if (a->counts[group] != b->counts[group])
            return COMPARE(b->counts[group], a->counts[group]);
    return COMPARE(a->lot, b->lot);
}

// The largest family goes first, each to the fold that has least of its class. Only the manifests decide,
// so all methods meet the same folds. The caller frees the folds, which are by family.
static uint32_t *deal_families(const Experiment *experiment, uint32_t count, uint32_t round) {
    Family *families = NEW(Family, experiment->family_count);
    for (size_t index = 0; index < experiment->samples.count; index++) {
        const Sample *sample = &experiment->samples.items[index];
        Family *family = &families[sample->family];
        Class infected = sample->is_generated ? CLASS_GENERATED_TROJAN : CLASS_PUBLISHED_TROJAN;
        family->index = sample->family;
        family->lot = hash_mix(hash_mix(experiment->seed, round), hash_string(sample->entry->family));
        family->counts[sample->is_infected ? infected : CLASS_CLEAN] +=
            sample->number == 0 &&
            (size_t)(sample->entry - experiment->manifest.entries.items) < experiment->trainable_entries;
    }
    qsort(families, experiment->family_count, sizeof *families, compare_families);
    uint32_t *fold_of = NEW(uint32_t, experiment->family_count);
    Load *loads = NEW(Load, count);
    for (const Family *family = families; family < families + experiment->family_count; family++) {
        Class group = class_of(family);
        uint32_t lightest = 0;
        for (uint32_t fold = 1; fold < count; fold++)
            if (map_pair(loads[fold].counts[group], loads[fold].families) <
                map_pair(loads[lightest].counts[group], loads[lightest].families))
                lightest = fold;
        fold_of[family->index] = lightest;
        loads[lightest].families++;
        for (size_t each = 0; each < CLASS_COUNT; each++)
            loads[lightest].counts[each] += family->counts[each];
    }
    free(loads);
    free(families);
    return fold_of;
}

// Tests the samples whose entry in `fold_of` is the fold's number, and trains on all other families.
static void add_fold(Folds *folds, const Experiment *experiment, const uint32_t *fold_of, Fold fold) {
    const Sample *samples = experiment->samples.items;
    bool *is_held_out = NEW(bool, experiment->family_count);
    for (size_t index = 0; index < experiment->samples.count; index++) {
        is_held_out[samples[index].family] |= fold_of[index] == fold.number;
        if (fold_of[index] == fold.number && is_tested(experiment, &samples[index]))
            array_push(&fold.testing, &samples[index]);
    }
    for (size_t index = 0; index < experiment->samples.count; index++)
        if (!is_held_out[samples[index].family] && is_trained_on(&samples[index]))
            array_push(&fold.training, &samples[index]);
    free(is_held_out);
    if (fold.testing.count)
        array_push(folds, fold);
    else
        array_free(&fold.training);
}

// A sample goes to the fold of its set if `fold_of_set` has one, and else to that of its family.
static void add_round(Folds *folds, const Experiment *experiment, const Map *fold_of_set, uint32_t count,
                      uint32_t round) {
    uint32_t *fold_of_family = deal_families(experiment, count, round);
    uint32_t *fold_of = NEW(uint32_t, experiment->samples.count);
    // A clean design follows its family's infected ones, so that no further fold loses them for training.
    for (size_t index = 0; index < experiment->samples.count; index++) {
        const Sample *sample = &experiment->samples.items[index];
        fold_of[index] = map_get(fold_of_set, hash_string(sample->entry->set));
        if (fold_of[index] != MAP_ABSENT)
            fold_of_family[sample->family] = fold_of[index];
    }
    for (size_t index = 0; index < experiment->samples.count; index++)
        if (fold_of[index] == MAP_ABSENT)
            fold_of[index] = fold_of_family[experiment->samples.items[index].family];
    for (uint32_t number = 0; number < count; number++)
        add_fold(folds, experiment, fold_of, (Fold){.round = round, .number = number});
    free(fold_of);
    free(fold_of_family);
}

void folds_by_family(Folds *folds, const Experiment *experiment, uint32_t count, uint32_t round) {
    add_round(folds, experiment, &(Map){0}, MIN_OF(count, (uint32_t)experiment->family_count), round);
}

void folds_by_set(Folds *folds, const Experiment *experiment, uint32_t round) {
    Map fold_of_set = {0};
    for (size_t index = 0; index < experiment->manifest.entries.count; index++) {
        const ManifestEntry *entry = &experiment->manifest.entries.items[index];
        if (entry->label == LABEL_TROJAN && !entry->is_generated)
            map_intern(&fold_of_set, hash_string(entry->set), (uint32_t)fold_of_set.count);
    }
    add_round(folds, experiment, &fold_of_set, MAX_OF((uint32_t)fold_of_set.count, 1), round);
    map_free(&fold_of_set);
}

// The papers' protocol

typedef ARRAY(SampleArray) Rows;

static Rows paper_rows(const Experiment *experiment) {
    const PaperProtocol *paper = &experiment->method->paper;
    SampleArray all = {0};
    for (size_t index = 0; index < experiment->samples.count; index++)
        array_push(&all, &experiment->samples.items[index]);
    bool *chosen = memset(NEW(bool, all.count), true, all.count);
    Arena arena = {0};
    if (paper->choose)
        paper->choose(samples_of(&all), grid_point(&experiment->grid, &arena, 0), chosen);
    Rows rows = {0};
    Map row_of_name = {0};
    for (size_t index = 0; index < all.count; index++) {
        if (!chosen[index])
            continue;
        uint64_t name = paper->by_row ? hash_string(sample_row(all.items[index])) : 0;
        uint32_t row = map_intern(&row_of_name, name, (uint32_t)rows.count);
        array_resize(&rows, row_of_name.count);
        array_push(&rows.items[row], all.items[index]);
    }
    map_free(&row_of_name);
    arena_free(&arena);
    free(chosen);
    array_free(&all);
    return rows;
}

// Infected and clean samples are dealt apart, so that each fold has its share of both.
static Fold paper_fold(const Experiment *experiment, const SampleArray *row, uint32_t count, uint32_t round) {
    Fold fold = {.round = round, .number = round % count};
    uint32_t *order = NEW(uint32_t, row->count);
    for (uint32_t index = 0; index < row->count; index++)
        order[index] = index;
    Random random = random_stream(experiment->seed, round / count);
    random_shuffle(&random, order, row->count);
    size_t dealt[2] = {0};
    for (size_t index = 0; index < row->count; index++) {
        const Sample *sample = row->items[order[index]];
        bool is_held_out = dealt[sample->is_infected]++ % count == fold.number;
        if (is_held_out && is_tested(experiment, sample))
            array_push(&fold.testing, sample);
        else if (!is_held_out && is_trained_on(sample))
            array_push(&fold.training, sample);
    }
    free(order);
    return fold;
}

void folds_of_paper(Folds *folds, const Experiment *experiment, uint32_t count, uint32_t rounds) {
    Rows rows = paper_rows(experiment);
    for (uint32_t round = 0; round < rounds; round++)
        for (size_t row = 0; row < rows.count; row++)
            array_push(folds, paper_fold(experiment, &rows.items[row], count, round));
    for (size_t row = 0; row < rows.count; row++)
        array_free(&rows.items[row]);
    array_free(&rows);
}

void folds_free(Folds *folds) {
    for (size_t index = 0; index < folds->count; index++) {
        array_free(&folds->items[index].training);
        array_free(&folds->items[index].testing);
    }
    array_free(folds);
}
