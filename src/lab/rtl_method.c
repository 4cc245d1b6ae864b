// The default RTL detector in the lab: a sample is a design's candidates, and each clean design is also
// learned with injected Trojans and harmless additions.
#include <math.h>

#include "lab/rtl_inject.h"
#include "lab/rtl_samples.h"
#include "lab/rtl_training.h"

// Few hosts get more variants each, and a large host fewer, as each one is read again whole.
enum { USUAL_HOSTS = 100, MOST_EXTRA_FACTOR = 10, USUAL_NODES = 3000, HARMLESS_EVERY = 6 };

static const SettingInfo SETTINGS[RTL_SETTING_COUNT] = {
    [RTL_INJECTIONS] = {"injections", "48", 0, 1e4, "variants made from each clean design", NULL, true, true},
    [RTL_PARTS] = {"parts", "both", 0, 0, "what the trees see: circuit, attention or both", NULL, false,
                   false},
    [RTL_BOOSTING] = {"boosting", "gradient", 0, 0, "how trees are added: gradient or shapley", NULL, false,
                      false},
    [RTL_TREE_COUNT] = {"trees", "300", 1, 1e4, "trees in the ensemble", "150,300,600", true, false},
    [RTL_DEPTH] = {"depth", "5", 1, 12, "levels of a tree", "4,5,6", true, false},
    [RTL_FALSE_ALARMS] = {"false-alarms", "0.05", 0, 1, "share of clean designs that the threshold may flag",
                          NULL, false, false},
};

static void add_variant(Preparation *preparation, bool is_infected, const RtlVariant *variant) {
    LineRange *lines = NEW(LineRange, variant->files.marked.count);
    for (size_t i = 0; i < variant->files.marked.count; i++) {
        EditedLines marked = variant->files.marked.items[i];
        lines[i] = (LineRange){marked.path, marked.first, marked.last};
    }
    Sample sample = {.size = (double)variant->design->circuit.nodes.count,
                     .is_infected = is_infected,
                     .is_generated = true,
                     .use = USE_TRAINING,
                     .truth = {.lines = lines, .line_count = variant->files.marked.count},
                     .kind = variant->kind};
    sample.data = rtl_sample_new(variant->design, &sample, true);
    sample.truth = (Truth){0};
    array_push(&preparation->samples, sample);
    free(lines);
}

static void add_variants(Preparation *preparation) {
    double scarcity = (double)USUAL_HOSTS / (double)preparation->manifest->entries.count;
    double cheapness = (double)USUAL_NODES / (double)preparation->design->circuit.nodes.count;
    double wanted = preparation->settings[RTL_INJECTIONS].number *
                    fmin(fmax(scarcity, 1), MOST_EXTRA_FACTOR) * fmin(cheapness, 1);
    for (unsigned made = 1; made <= wanted; made++) {
        bool is_infected = made % HARMLESS_EVERY != 0;
        RtlVariant variant;
        if (rtl_inject(&variant, preparation->design, preparation->options, is_infected,
                       &preparation->random)) {
            add_variant(preparation, is_infected, &variant);
            rtl_variant_free(&variant);
        }
    }
}

static const char *prepare(Preparation *preparation) {
    Sample *listed = &preparation->samples.items[0];
    listed->data =
        rtl_sample_new(preparation->design, listed, listed->is_infected && preparation->entry->twin);
    listed->size = (double)preparation->design->circuit.nodes.count;
    if (!listed->is_infected && !preparation->entry->is_generated && !preparation->is_only_tested)
        add_variants(preparation);
    return NULL;
}

const Method RTL_METHOD = {.name = "rtl",
                           .settings = SETTINGS,
                           .setting_count = RTL_SETTING_COUNT,
                           .prepare = prepare,
                           .release = rtl_sample_free,
                           .train = rtl_train,
                           .is_judged_by_scan = true};
