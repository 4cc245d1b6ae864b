// No design is dropped: an error is a miss on an infected design, and a false alarm on a clean one.
#include "lab/measures.h"

#include <math.h>

#include "base/map.h"

typedef struct {
    double sum;
    size_t count;
} Mean;

typedef ARRAY(const DesignOutcome *) Group;

static void mean_add(Mean *mean, double value) {
    if (isnan(value))
        return;
    mean->sum += value;
    mean->count++;
}

static double ratio(double part, size_t whole) {
    return whole ? part / (double)whole : NAN;
}

static double mean_of(Mean mean) {
    return ratio(mean.sum, mean.count);
}

static bool is_flagged(const DesignOutcome *design) {
    return design->error ? !design->is_infected : design->verdict == VERDICT_TROJAN;
}

static bool is_found(const DesignOutcome *design) {
    return is_flagged(design) && design->is_touched;
}

static void confusion_add(Confusion *confusion, bool is_infected, bool flagged) {
    confusion->true_positives += is_infected && flagged;
    confusion->false_negatives += is_infected && !flagged;
    confusion->false_positives += !is_infected && flagged;
    confusion->true_negatives += !is_infected && !flagged;
}

static void confusion_rate(Confusion *confusion) {
    size_t hits = confusion->true_positives;
    size_t infected = hits + confusion->false_negatives;
    size_t clean = confusion->true_negatives + confusion->false_positives;
    size_t flagged = hits + confusion->false_positives;
    confusion->tpr = ratio((double)hits, infected);
    confusion->tnr = ratio((double)confusion->true_negatives, clean);
    // To flag nothing where there was something to find is no precision at all.
    confusion->precision = infected && !flagged ? 0 : ratio((double)hits, flagged);
    confusion->accuracy = ratio((double)(hits + confusion->true_negatives), infected + clean);
    confusion->f1 = ratio(2 * (double)hits, infected + flagged);
    confusion->balanced_accuracy = (confusion->tpr + confusion->tnr) / 2;
}

static double recall_by_family(const Group *group) {
    Map index_of = {0};
    ARRAY(Mean) families = {0};
    for (size_t index = 0; index < group->count; index++) {
        const DesignOutcome *design = group->items[index];
        uint32_t family = map_intern(&index_of, hash_string(design->family), (uint32_t)families.count);
        array_resize(&families, index_of.count);
        mean_add(&families.items[family], design->is_infected ? (double)is_found(design) : NAN);
    }
    Mean recall = {0};
    for (size_t family = 0; family < families.count; family++)
        mean_add(&recall, mean_of(families.items[family]));
    array_free(&families);
    map_free(&index_of);
    return mean_of(recall);
}

static void measure_infected(Measures *measures, const Group *group) {
    Mean recall = {0};
    Mean located = {0};
    Mean coverage = {0};
    Mean gate_f1 = {0};
    for (size_t index = 0; index < group->count; index++) {
        const DesignOutcome *design = group->items[index];
        if (!design->is_infected)
            continue;
        mean_add(&recall, is_found(design));
        if (design->has_lines && is_found(design)) {
            mean_add(&located, design->is_located);
            mean_add(&coverage, design->coverage);
        }
        if (design->has_gates)
            mean_add(&gate_f1, design->gate_f1);
    }
    measures->infected = recall.count;
    measures->recall = mean_of(recall);
    measures->family_recall = recall_by_family(group);
    measures->located = mean_of(located);
    measures->coverage = mean_of(coverage);
    measures->gate_f1 = mean_of(gate_f1);
    // The contest gives two points for a right verdict, and up to one more for the gates.
    size_t right = measures->verdicts.true_positives + measures->verdicts.true_negatives;
    measures->iccad_score =
        gate_f1.count ? ratio(2 * (double)right + gate_f1.sum, 2 * group->count + gate_f1.count) : NAN;
}

static void measure_clean(Measures *measures, const Group *group) {
    Mean twins = {0};
    Mean incomplete = {0};
    Mean otherwise = {0};
    for (size_t index = 0; index < group->count; index++) {
        const DesignOutcome *design = group->items[index];
        if (design->is_infected)
            continue;
        bool is_incomplete = !design->error && design->verdict == VERDICT_INCOMPLETE;
        mean_add(&incomplete, is_incomplete);
        mean_add(&otherwise, is_incomplete && !design->lacks_modules);
        if (design->is_twin)
            mean_add(&twins, is_flagged(design));
    }
    measures->clean = incomplete.count;
    measures->twins = twins.count;
    measures->false_alarms = ratio((double)measures->verdicts.false_positives, measures->clean);
    measures->twin_false_alarms = mean_of(twins);
    measures->incomplete = mean_of(incomplete);
    measures->incomplete_otherwise = mean_of(otherwise);
}

// Releases the group.
static Measures measure(const char *name, Group *group) {
    Measures measures = {.name = name};
    for (size_t index = 0; index < group->count; index++) {
        const DesignOutcome *design = group->items[index];
        measures.errors += design->error != NULL;
        confusion_add(&measures.verdicts, design->is_infected, is_flagged(design));
        if (design->has_baseline)
            confusion_add(&measures.size_only, design->is_infected, design->size_flags);
    }
    confusion_rate(&measures.verdicts);
    confusion_rate(&measures.size_only);
    measure_infected(&measures, group);
    measure_clean(&measures, group);
    array_free(group);
    return measures;
}

typedef enum { BY_SET, BY_KIND, BY_FAMILY, BY_ROUND } Grouping;

static const char *group_name(Evaluation *evaluation, const DesignOutcome *design, Grouping grouping) {
    const char *const names[] = {
        [BY_SET] = design->set, [BY_KIND] = design->kind, [BY_FAMILY] = design->family};
    return grouping == BY_ROUND ? arena_format(&evaluation->arena, "%u", design->round + 1) : names[grouping];
}

static int compare_names(const void *left, const void *right) {
    return strverscmp(((const Measures *)left)->name, ((const Measures *)right)->name);
}

static MeasuresTable tabulate(Evaluation *evaluation, Grouping grouping) {
    MeasuresTable table = {0};
    ARRAY(Group) groups = {0};
    Map index_of = {0};
    for (size_t index = 0; index < evaluation->designs.count; index++) {
        const DesignOutcome *design = &evaluation->designs.items[index];
        const char *name = design->is_counted ? group_name(evaluation, design, grouping) : NULL;
        if (!name)
            continue;
        uint32_t row = map_intern(&index_of, hash_string(name), (uint32_t)table.count);
        if (row == table.count)
            array_push(&table, (Measures){.name = name});
        array_resize(&groups, table.count);
        array_push(&groups.items[row], design);
    }
    for (size_t row = 0; row < groups.count; row++)
        table.items[row] = measure(table.items[row].name, &groups.items[row]);
    array_sort(&table, compare_names);
    array_free(&groups);
    map_free(&index_of);
    return table;
}

static Confusion mean_of_rounds(const Evaluation *evaluation) {
    Confusion mean = evaluation->overall.verdicts;
    double *const results[] = {&mean.tpr,      &mean.tnr, &mean.precision,
                               &mean.accuracy, &mean.f1,  &mean.balanced_accuracy};
    Mean means[COUNT_OF(results)] = {{0}};
    for (size_t round = 0; round < evaluation->by_round.count; round++) {
        const Confusion *one = &evaluation->by_round.items[round].verdicts;
        const double rates[] = {one->tpr,      one->tnr, one->precision,
                                one->accuracy, one->f1,  one->balanced_accuracy};
        for (size_t rate = 0; rate < COUNT_OF(rates); rate++)
            mean_add(&means[rate], rates[rate]);
    }
    for (size_t rate = 0; rate < COUNT_OF(results); rate++)
        *results[rate] = mean_of(means[rate]);
    return mean;
}

void evaluation_measure(Evaluation *evaluation) {
    Group counted = {0};
    Group generated = {0};
    for (size_t index = 0; index < evaluation->designs.count; index++) {
        const DesignOutcome *design = &evaluation->designs.items[index];
        Group *group = design->is_counted ? &counted : &generated;
        array_push(group, design);
    }
    evaluation->overall = measure("overall", &counted);
    evaluation->generated = measure("generated", &generated);
    evaluation->by_set = tabulate(evaluation, BY_SET);
    evaluation->by_kind = tabulate(evaluation, BY_KIND);
    evaluation->by_family = tabulate(evaluation, BY_FAMILY);
    evaluation->by_round = tabulate(evaluation, BY_ROUND);
    evaluation->round_mean = mean_of_rounds(evaluation);
}
