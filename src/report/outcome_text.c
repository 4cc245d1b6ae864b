// Training runs and evaluations as text. A table shows only the columns that have something to count.
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "report/outcome.h"
#include "report/terminal.h"

enum { NAME_WIDTH = 22, MOST_LISTED = 20, CURVE_ROWS = 10 };

typedef struct {
    const char *heading;
    size_t offset; // of a rate in Measures
} Column;

static const Column VERDICT_COLUMNS[] = {
    {"TPR", offsetof(Measures, verdicts.tpr)},
    {"TNR", offsetof(Measures, verdicts.tnr)},
    {"precision", offsetof(Measures, verdicts.precision)},
    {"accuracy", offsetof(Measures, verdicts.accuracy)},
    {"F1", offsetof(Measures, verdicts.f1)},
    {NULL, 0},
};

static const Column FINDING_COLUMNS[] = {
    {"recall", offsetof(Measures, recall)},
    {"by family", offsetof(Measures, family_recall)},
    {"located", offsetof(Measures, located)},
    {"covered", offsetof(Measures, coverage)},
    {"gate F1", offsetof(Measures, gate_f1)},
    {"ICCAD", offsetof(Measures, iccad_score)},
    {"false alarms", offsetof(Measures, false_alarms)},
    {"on twins", offsetof(Measures, twin_false_alarms)},
    {"incomplete", offsetof(Measures, incomplete)},
    {NULL, 0},
};

static double rate_at(const Measures *row, const Column *column) {
    return *(const double *)((const char *)row + column->offset);
}

static int column_width(const Column *column, const Measures *rows, size_t count) {
    for (size_t index = 0; index < count; index++)
        if (!isnan(rate_at(&rows[index], column)))
            return 2 + (int)MAX_OF(strlen(column->heading), strlen("100.00%"));
    return 0;
}

static void write_table(Terminal *terminal, const char *title, const Column *columns, const Measures *rows,
                        size_t count) {
    if (!count)
        return;
    terminal_end_line(terminal);
    terminal_put(terminal, STYLE_BOLD, "%-*s infected  clean", NAME_WIDTH, title);
    for (const Column *column = columns; column->heading; column++)
        if (column_width(column, rows, count))
            terminal_put(terminal, STYLE_BOLD, "%*s", column_width(column, rows, count), column->heading);
    terminal_end_line(terminal);
    for (const Measures *row = rows; row < rows + count; row++) {
        terminal_put(terminal, STYLE_PLAIN, "%-*s %8zu %6zu", NAME_WIDTH, row->name, row->infected,
                     row->clean);
        for (const Column *column = columns; column->heading; column++) {
            int width = column_width(column, rows, count);
            if (width && isnan(rate_at(row, column)))
                terminal_put(terminal, STYLE_FAINT, "%*s", width, "-");
            else if (width)
                terminal_put(terminal, STYLE_PLAIN, "%*.2f%%", width - 1, 100 * rate_at(row, column));
        }
        terminal_end_line(terminal);
    }
}

static void write_verdicts(Terminal *terminal, const Evaluation *evaluation) {
    MeasuresTable rows = {0};
    array_push(&rows, evaluation->overall);
    if (evaluation->rounds > 1) {
        array_push(&rows, evaluation->overall);
        array_last(&rows).name = "mean of the rounds";
        array_last(&rows).verdicts = evaluation->round_mean;
    }
    if (!isnan(evaluation->overall.size_only.accuracy)) {
        array_push(&rows, evaluation->overall);
        array_last(&rows).name = "size-only baseline";
        array_last(&rows).verdicts = evaluation->overall.size_only;
    }
    if (evaluation->generated.infected || evaluation->generated.clean)
        array_push(&rows, evaluation->generated);
    write_table(terminal, "verdicts", VERDICT_COLUMNS, rows.items, rows.count);
    array_free(&rows);
}

// Clean families are many, and say nothing until one is flagged.
static void write_families(Terminal *terminal, const Evaluation *evaluation, const Column *columns) {
    MeasuresTable rows = {0};
    for (size_t index = 0; index < evaluation->by_family.count; index++) {
        const Measures *family = &evaluation->by_family.items[index];
        if (family->infected || family->verdicts.false_positives)
            array_push(&rows, *family);
    }
    write_table(terminal, "family", columns, rows.items, rows.count);
    array_free(&rows);
}

static void write_errors(Terminal *terminal, const Evaluation *evaluation) {
    size_t errors = evaluation->overall.errors + evaluation->generated.errors;
    if (!errors)
        return;
    terminal_end_line(terminal);
    terminal_line(terminal, STYLE_BOLD, "%zu error%s, counted as misses or false alarms", errors,
                  plural(errors));
    for (size_t index = 0, listed = 0; index < evaluation->designs.count && listed < MOST_LISTED; index++) {
        const DesignOutcome *design = &evaluation->designs.items[index];
        if (design->error)
            terminal_line(terminal, STYLE_PLAIN, "  %s: %s", design->id, design->error);
        listed += design->error != NULL;
    }
    if (errors > MOST_LISTED)
        terminal_line(terminal, STYLE_FAINT, "  --format json lists all");
}

void evaluation_write_text(Text *text, const Evaluation *evaluation) {
    Terminal terminal = {.text = text};
    bool is_paper = strcmp(evaluation->protocol, "paper") == 0;
    const Column *columns = is_paper ? VERDICT_COLUMNS : FINDING_COLUMNS;
    terminal_line(&terminal, STYLE_BOLD, "method %s, protocol %s: %u fold%s, %u round%s, seed %" PRIu64,
                  evaluation->method, evaluation->protocol, evaluation->folds, plural(evaluation->folds),
                  evaluation->rounds, plural(evaluation->rounds), evaluation->seed);
    if (*evaluation->settings)
        terminal_line(&terminal, STYLE_FAINT, "%s", evaluation->settings);
    write_verdicts(&terminal, evaluation);
    const Measures totals[] = {evaluation->overall, evaluation->generated};
    if (!is_paper)
        write_table(&terminal, "findings", columns, totals, totals[1].infected || totals[1].clean ? 2 : 1);
    if (evaluation->by_round.count > 1)
        write_table(&terminal, "round", columns, evaluation->by_round.items, evaluation->by_round.count);
    if (evaluation->by_set.count > 1)
        write_table(&terminal, "set", columns, evaluation->by_set.items, evaluation->by_set.count);
    if (!is_paper)
        write_table(&terminal, "kind", columns, evaluation->by_kind.items, evaluation->by_kind.count);
    write_families(&terminal, evaluation, columns);
    write_errors(&terminal, evaluation);
}

static void write_curve(Terminal *terminal, const Curve *curve) {
    size_t count = curve->values.count;
    size_t rows = MIN_OF(count, CURVE_ROWS);
    terminal_put(terminal, STYLE_PLAIN, "%s up to %s %zu:", curve->name, curve->step, count);
    for (size_t row = 0; row < rows; row++)
        terminal_put(terminal, STYLE_PLAIN, " %.3g",
                     curve->values.items[rows > 1 ? row * (count - 1) / (rows - 1) : 0]);
    terminal_end_line(terminal);
}

void training_outcome_write_text(Text *text, const TrainingOutcome *outcome) {
    Terminal terminal = {.text = text};
    terminal_line(&terminal, STYLE_BOLD, "%s: %s model, %zu bytes, checksum %016" PRIx64, outcome->model_path,
                  outcome->method, outcome->model_bytes, outcome->model_checksum);
    terminal_line(
        &terminal, STYLE_PLAIN,
        "trained on %zu infected and %zu clean samples (%zu generated) of %zu famil%s, seed %" PRIu64,
        outcome->infected, outcome->clean, outcome->generated, outcome->families,
        outcome->families == 1 ? "y" : "ies", outcome->seed);
    if (*outcome->settings)
        terminal_line(&terminal, STYLE_FAINT, "%s", outcome->settings);
    for (size_t index = 0; index < outcome->curves.count; index++)
        write_curve(&terminal, &outcome->curves.items[index]);
    if (outcome->trials.count) {
        terminal_end_line(&terminal);
        terminal_line(&terminal, STYLE_BOLD, "held-out loss  accuracy  settings");
    }
    for (size_t index = 0; index < outcome->trials.count; index++) {
        const Trial *trial = &outcome->trials.items[index];
        terminal_line(&terminal, STYLE_PLAIN, "%13.4f %8.2f%%  %s%s", trial->loss, 100 * trial->accuracy,
                      trial->settings, index == outcome->best_trial ? "  (chosen)" : "");
    }
    if (outcome->skipped.count)
        terminal_line(&terminal, STYLE_PLAIN, "%zu design%s could not be used", outcome->skipped.count,
                      plural(outcome->skipped.count));
}
