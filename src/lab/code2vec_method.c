// The attention method in the lab: a sample is the bag of a design's distinct path-contexts.
#include "detect/path_contexts.h"
#include "detect/path_detector.h"
#include "lab/method.h"
#include "lab/rtl_inject.h"

enum {
    EPOCHS,
    DROPOUT,
    BATCH,
    DIMENSION,
    RATE,
    SAMPLE,
    UNKNOWN_RATE,
    MIN_DESIGNS,
    TOKENS,
    PATHS,
    PAPER_SET,
    PAPER_HOST,
    PAPER_TROJANS
};

enum { PAPER_FOLDS = 4, PAPER_ROUNDS = 20 };

// The first five, with their grids, are the paper's Table II.
static const SettingInfo SETTINGS[] = {
    [EPOCHS] = {"epochs", "100", 1, 1e5, "passes over the designs", "50,100,200", true, false},
    [DROPOUT] = {"dropout", "0.2", 0, 0.9, "share of an embedding that is dropped", "0.1,0.2,0.5", false,
                 false},
    [BATCH] = {"batch", "8", 1, 256, "designs in a step", "8,16,32", true, false},
    [DIMENSION] = {"dimension", "128", 1, 1024, "size of an embedding", "64,128,256", true, false},
    [RATE] = {"rate", "0.001", 1e-6, 1, "Adam's learning rate", "0.001,0.005,0.1", false, false},
    [SAMPLE] = {"contexts", "1000", 1, 1e6, "contexts of a design that one step sees", NULL, true, false},
    [UNKNOWN_RATE] = {"unknown-rate", "0.1", 0, 0.9, "how often a word plays the unknown one", NULL, false,
                      false},
    [MIN_DESIGNS] = {"min-designs", "2", 1, 1e6, "a word in fewer designs is unknown", NULL, true, false},
    [TOKENS] = {"tokens", "4000", 1, 1e6, "the most tokens to keep", NULL, true, false},
    [PATHS] = {"paths", "12000", 1, 1e6, "the most paths to keep", NULL, true, false},
    [PAPER_SET] = {"paper-set", "trusthub", 0, 0, "the set that holds the paper's Trojans", NULL, false,
                   false},
    [PAPER_HOST] = {"paper-host", "opencores/des-area__des", 0, 0,
                    "the design that the paper's protocol infects", NULL, false, true},
    [PAPER_TROJANS] = {"paper-trojans", "18", 0, 1000, "the Trojans put into it", NULL, true, true},
};

static void fill_sample(Sample *sample, Arena *arena, Design *design) {
    PathContexts contexts = path_contexts_extract(design);
    Bag *bag = ARENA_NEW(arena, Bag, 1);
    *bag = (Bag){.triples = arena_copy(arena, contexts.triples.items, contexts.triples.count, sizeof(Triple)),
                 .count = contexts.triples.count,
                 .positive = sample->is_infected};
    sample->data = bag;
    sample->size = (double)contexts.ast.count;
    path_contexts_free(&contexts);
}

// The paper's own Trojans in DES are not public, so these stand in. Like those, each has a trigger.
static bool add_paper_trojans(Preparation *preparation) {
    enum { TRIES_FOR_EACH = 10 };
    size_t wanted = (size_t)preparation->settings[PAPER_TROJANS].number;
    LoadOptions options = *preparation->options;
    options.stage = LOAD_CIRCUIT;
    Design *host = design_load(&options);
    size_t tries = design_failed(host) ? 0 : wanted * TRIES_FOR_EACH;
    while (preparation->samples.count <= wanted && tries--) {
        RtlVariant variant;
        if (!rtl_inject(&variant, host, &options, true, &preparation->random))
            continue;
        if (strcmp(variant.kind, "rare") == 0) {
            array_push(&preparation->samples,
                       (Sample){.is_infected = true, .is_generated = true, .kind = "rare"});
            fill_sample(&array_last(&preparation->samples), preparation->arena, variant.design);
        }
        rtl_variant_free(&variant);
    }
    design_free(host);
    return preparation->samples.count > wanted;
}

// A scan also judges spare modules and other `ifdef settings, so the model must know clean ones.
static bool add_clean_build(void *context, Design *build) {
    Preparation *preparation = context;
    array_push(&preparation->samples, (Sample){.is_generated = true, .use = USE_TRAINING});
    fill_sample(&array_last(&preparation->samples), preparation->arena, build);
    return false;
}

static const char *prepare(Preparation *preparation) {
    const char *refusal = path_detector_refusal(preparation->design);
    if (refusal)
        return refusal;
    fill_sample(&preparation->samples.items[0], preparation->arena, preparation->design);
    if (preparation->protocol != PROTOCOL_PAPER && preparation->entry->label == LABEL_CLEAN)
        design_visit_other_builds(preparation->design, add_clean_build, preparation);
    bool is_paper_host = preparation->protocol == PROTOCOL_PAPER &&
                         strcmp(preparation->entry->id, preparation->settings[PAPER_HOST].text) == 0;
    return is_paper_host && !add_paper_trojans(preparation) ? "it has no place for the paper's Trojans"
                                                            : NULL;
}

// The paper sets the Trojans of one source, and those that it made, against the clean designs of other
// hosts. A manifest without that source gives all its Trojans; one with too few other hosts gives its twins.
static void choose_paper_samples(Samples samples, const Setting *settings, bool *chosen) {
    bool has_source = false;
    for (size_t index = 0; index < samples.count; index++) {
        const Sample *sample = samples.items[index];
        chosen[index] = sample->is_infected && strcmp(sample->entry->set, settings[PAPER_SET].text) == 0;
        has_source |= chosen[index];
    }
    bool *is_host = NEW(bool, samples.count); // by family
    for (size_t index = 0; index < samples.count; index++) {
        const Sample *sample = samples.items[index];
        chosen[index] |= sample->is_infected && (!has_source || sample->is_generated);
        is_host[sample->family] |= chosen[index];
    }
    size_t unrelated = 0;
    for (size_t index = 0; index < samples.count; index++)
        unrelated += !samples.items[index]->is_infected && !is_host[samples.items[index]->family];
    for (size_t index = 0; index < samples.count; index++) {
        const Sample *sample = samples.items[index];
        chosen[index] |= !sample->is_infected && (unrelated < PAPER_FOLDS || !is_host[sample->family]);
    }
    free(is_host);
}

static Bags bags_of(Arena *arena, Samples samples) {
    Bag *bags = ARENA_NEW(arena, Bag, samples.count);
    for (size_t index = 0; index < samples.count; index++)
        bags[index] = *(const Bag *)samples.items[index]->data;
    return (Bags){bags, samples.count};
}

static void after_epoch(void *context) {
    Training *training = context;
    training_advance(training, 1 / training->settings[EPOCHS].number);
}

static const char *train(Training *training) {
    const Setting *given = training->settings;
    Code2vecSettings settings = {.dimension = (uint32_t)given[DIMENSION].number,
                                 .epochs = (uint32_t)given[EPOCHS].number,
                                 .batch = (uint32_t)given[BATCH].number,
                                 .sample = (uint32_t)given[SAMPLE].number,
                                 .rate = (float)given[RATE].number,
                                 .dropout = (float)given[DROPOUT].number,
                                 .unknown_rate = (float)given[UNKNOWN_RATE].number,
                                 .min_bags = (uint32_t)given[MIN_DESIGNS].number,
                                 .max_tokens = (uint32_t)given[TOKENS].number,
                                 .max_paths = (uint32_t)given[PATHS].number,
                                 .seed = training->seed,
                                 .jobs = training->jobs,
                                 .after_epoch = after_epoch,
                                 .context = training};
    Arena arena = {0};
    CurvePoint *curve = ARENA_NEW(&arena, CurvePoint, settings.epochs);
    code2vec_train(bags_of(&arena, training->samples), bags_of(&arena, training->held_out), &settings,
                   &training->writer, PATH_METHOD_NAME, curve);
    for (const CurvePoint *point = curve; point < curve + settings.epochs; point++) {
        curves_add(&training->curves, "loss", "epoch", point->loss);
        curves_add(&training->curves, "accuracy", "epoch", point->accuracy);
        if (training->held_out.count) {
            curves_add(&training->curves, "held-out loss", "epoch", point->held_out_loss);
            curves_add(&training->curves, "held-out accuracy", "epoch", point->held_out_accuracy);
        }
    }
    arena_free(&arena);
    return NULL;
}

static const char *open_network(const ModelFile *model, void **opened) {
    Code2vec network;
    const char *problem = code2vec_open(&network, model, PATH_METHOD_NAME);
    *opened = problem ? NULL : memory_copy(&network, 1, sizeof network);
    return problem;
}

static void judge(const void *opened, const Sample *sample, Result *result) {
    const Bag *bag = sample->data;
    array_push(&result->findings, (Finding){.score = code2vec_score(opened, bag->triples, bag->count, NULL)});
}

const Method CODE2VEC_METHOD = {
    .name = PATH_METHOD_NAME,
    .settings = SETTINGS,
    .setting_count = COUNT_OF(SETTINGS),
    .paper = {.folds = PAPER_FOLDS, .rounds = PAPER_ROUNDS, .choose = choose_paper_samples},
    .needs_only_syntax = true,
    .prepare = prepare,
    .train = train,
    .open = open_network,
    .judge = judge,
    .close = free,
    .is_judged_by_scan = true};
