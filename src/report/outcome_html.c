#include "report/outcome_html.h"

#include <math.h>

#include "report/markup.h"
#include "report/plots.h"

enum { LISTED_MISTAKES = 200 };

static void put_rate(Text *text, double rate) {
    if (isfinite(rate))
        markup(text, "<td class='number'>%.1f%%</td>", 100 * rate);
    else
        text_add(text, "<td class='number'>–</td>");
}

// `names` are parted by '|'. All columns but the first hold numbers.
static void begin_table(Text *text, const char *heading, const char *names) {
    markup(text, "<section><h2>%s</h2><div class='scroll'><table><tr>", heading);
    for (const char *name = names; *name; name += *name == '|') {
        int length = (int)strcspn(name, "|");
        markup(text, "<th class='%s'>%.*s</th>", name == names ? "" : "number", length, name);
        name += length;
    }
    text_add(text, "</tr>\n");
}

static void end_table(Text *text) {
    text_add(text, "</table></div></section>\n");
}

static void put_confusion(Text *text, const char *name, const Confusion *confusion) {
    markup(text, "<tr><td>%s</td>", name);
    const size_t counts[] = {confusion->true_positives, confusion->false_negatives,
                             confusion->false_positives, confusion->true_negatives};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        markup(text, "<td class='number'>%zu</td>", counts[i]);
    const double rates[] = {confusion->tpr, confusion->tnr, confusion->precision, confusion->accuracy,
                            confusion->f1};
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        put_rate(text, rates[i]);
    text_add(text, "</tr>\n");
}

static void put_measures(Text *text, const char *heading, const Measures *rows, size_t count) {
    if (!count)
        return;
    begin_table(
        text, heading,
        " |Infected|Clean|Errors|Recall|By family|False alarms|On twins|Incomplete|Located|Gate F1|ICCAD");
    for (const Measures *row = rows; row < rows + count; row++) {
        markup(text,
               "<tr><td>%s</td><td class='number'>%zu</td><td class='number'>%zu</td><td "
               "class='number'>%zu</td>",
               row->name ? row->name : "all", row->infected, row->clean, row->errors);
        const double rates[] = {
            row->recall,     row->family_recall, row->false_alarms, row->twin_false_alarms,
            row->incomplete, row->located,       row->gate_f1,      row->iccad_score};
        for (size_t i = 0; i < COUNT_OF(rates); i++)
            put_rate(text, rates[i]);
        text_add(text, "</tr>\n");
    }
    end_table(text);
}

// Releases the figures.
static void put_figures(Text *text, Figures *figures) {
    if (figures->list.count)
        text_add(text, "<section><h2>Plots</h2><div class='figures'>\n");
    for (size_t i = 0; i < figures->list.count; i++)
        text_format(text, "<figure>%s</figure>\n", text_string(&figures->list.items[i].svg));
    if (figures->list.count)
        text_add(text, "</div></section>\n");
    figures_free(figures);
}

// NULL if the design was judged rightly.
static const char *mistake_of(const DesignOutcome *design) {
    if (design->error)
        return design->error;
    if (design->verdict != VERDICT_TROJAN)
        return design->is_infected ? "missed" : NULL;
    if (!design->is_infected)
        return "false alarm";
    return design->is_touched ? NULL : "flagged in the wrong place";
}

static void put_mistakes(Text *text, const Evaluation *evaluation) {
    size_t count = 0;
    for (size_t i = 0; i < evaluation->designs.count; i++) {
        const DesignOutcome *design = &evaluation->designs.items[i];
        if (!design->is_counted || !mistake_of(design))
            continue;
        if (!count++)
            begin_table(text, "Designs judged wrongly", "Design|Round|Score");
        if (count <= LISTED_MISTAKES)
            markup(text,
                   "<tr><td>%s <small>%s</small></td><td class='number'>%u</td><td "
                   "class='number'>%.2f</td></tr>\n",
                   design->id, mistake_of(design), design->round + 1, design->score);
    }
    if (count > LISTED_MISTAKES)
        markup(text, "<tr><td colspan='3'>and %zu more, which the JSON report lists</td></tr>",
               count - LISTED_MISTAKES);
    if (count)
        end_table(text);
}

static void put_run(Text *text, const char *settings, uint64_t seed) {
    markup(text, "<p><small>Seed %llu. <code>%s</code></small></p></header>\n", (unsigned long long)seed,
           settings ? settings : "");
}

void evaluation_write_html(Text *text, const Evaluation *evaluation) {
    page_begin(text, "htscan evaluation");
    markup(text, "<header><h1>Evaluation of %s</h1><p>Protocol: %s. Rounds: %u. Folds: %u.</p>",
           evaluation->method, evaluation->protocol, evaluation->rounds, evaluation->folds);
    put_run(text, evaluation->settings, evaluation->seed);
    begin_table(text, "Verdicts", " |Found|Missed|False alarms|Passed|TPR|TNR|Precision|Accuracy|F1");
    put_confusion(text, evaluation->method, &evaluation->overall.verdicts);
    if (evaluation->rounds > 1)
        put_confusion(text, "mean of the rounds", &evaluation->round_mean);
    put_confusion(text, "size-only baseline", &evaluation->overall.size_only);
    end_table(text);
    put_measures(text, "Overall, where recall needs a finding on the labelled lines or gates",
                 &evaluation->overall, 1);
    put_measures(text, "Generated designs, counted apart", &evaluation->generated,
                 evaluation->generated.infected + evaluation->generated.clean > 0);
    Figures figures = {0};
    figures_add_evaluation(&figures, evaluation);
    put_figures(text, &figures);
    put_measures(text, "By set", evaluation->by_set.items, evaluation->by_set.count);
    put_measures(text, "By kind", evaluation->by_kind.items, evaluation->by_kind.count);
    put_measures(text, "By family", evaluation->by_family.items, evaluation->by_family.count);
    put_mistakes(text, evaluation);
    page_end(text);
}

void training_outcome_write_html(Text *text, const TrainingOutcome *outcome) {
    page_begin(text, "htscan training");
    markup(text,
           "<header><h1>Training of %s</h1><p>%zu infected and %zu clean samples, %zu of them generated, in "
           "%zu families.</p>"
           "<p>Model <code>%s</code>: %zu bytes, checksum <code>%016llx</code>.</p>",
           outcome->method, outcome->infected, outcome->clean, outcome->generated, outcome->families,
           outcome->model_path, outcome->model_bytes, (unsigned long long)outcome->model_checksum);
    put_run(text, outcome->settings, outcome->seed);
    Figures figures = {0};
    figures_add_model(&figures, &outcome->curves, &outcome->attributions);
    put_figures(text, &figures);
    if (outcome->trials.count) {
        begin_table(text, "Grid search, on families held out", "Settings|Loss|Accuracy");
        for (size_t i = 0; i < outcome->trials.count; i++) {
            const Trial *trial = &outcome->trials.items[i];
            markup(text, "<tr><td><code>%s</code> <b>%s</b></td><td class='number'>%.4f</td>",
                   trial->settings, i == outcome->best_trial ? "chosen" : "", trial->loss);
            put_rate(text, trial->accuracy);
            text_add(text, "</tr>\n");
        }
        end_table(text);
    }
    if (outcome->skipped.count) {
        begin_table(text, "Designs that could not be used", "Design");
        for (size_t i = 0; i < outcome->skipped.count; i++)
            markup(text, "<tr><td>%s <small>%s</small></td></tr>\n", outcome->skipped.items[i].id,
                   outcome->skipped.items[i].error);
        end_table(text);
    }
    page_end(text);
}
