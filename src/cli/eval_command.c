// htscan eval: how well a method does on designs that its models never saw.
#include "cli/lab_input.h"
#include "cli/output.h"
#include "lab/evaluate.h"
#include "report/outcome_html.h"

static const Option OPTIONS[] = {
    CHOICE_OPTION("--protocol", PROTOCOL_NAMES, "what is held out of training"),
    LAB_OPTIONS,
    INTEGER_OPTION("--rounds", "N", NULL, 1, 10000, "repeats; 1, or as many as the method's paper has"),
    INTEGER_OPTION("--folds", "N", NULL, 2, 10000, "parts that the designs are dealt into; usually 4"),
    LIST_OPTION("--test-only", "MANIFEST",
                "further designs, tested with their families and never trained on"),
    TEXT_OPTION("--model", "FILE", "judge this model; implies --protocol fixed"),
    END_OF_OPTIONS,
};

static Status report(Arguments *arguments, const Evaluation *evaluation) {
    Text text = {0};
    if (option_is(arguments, "--format", "json"))
        evaluation_write_json(&text, evaluation);
    else if (option_is(arguments, "--format", "html"))
        evaluation_write_html(&text, evaluation);
    else
        evaluation_write_text(&text, evaluation);
    Status status = output_text(arguments, &text);
    if (status != STATUS_DONE || !option_given(arguments, "--plot-dir"))
        return status;
    Figures figures = {0};
    figures_add_evaluation(&figures, evaluation);
    return output_figures(option_text(arguments, "--plot-dir"), &figures);
}

// Releases the evaluation.
static Status conclude(Arguments *arguments, Evaluation *evaluation, const char *problem) {
    Status status = problem ? fail("%s", problem) : report(arguments, evaluation);
    evaluation_free(evaluation);
    return status;
}

static Status judge_model(Arguments *arguments, Experiment *experiment) {
    static const char *const TRAINING_OPTIONS[] = {"--set", "--rounds", "--folds"};
    for (size_t index = 0; index < COUNT_OF(TRAINING_OPTIONS); index++)
        if (option_given(arguments, TRAINING_OPTIONS[index]))
            return fail("%s has no use where nothing is trained", TRAINING_OPTIONS[index]);
    ModelFile model = {0};
    const char *path = option_text(arguments, "--model");
    const char *problem = path ? model_file_load(&model, path) : NULL;
    if (problem)
        return fail("cannot use %s: %s", path, problem);
    ScanOptions scan = {.method = path && option_is(arguments, "--method", "auto")
                                      ? model.method
                                      : option_text(arguments, "--method"),
                        .models = &model,
                        .model_count = path != NULL,
                        .seed = experiment->seed,
                        .jobs = 1};
    Evaluation evaluation;
    Status status = lab_prepare(experiment, arguments)
                        ? conclude(arguments, &evaluation, evaluate_scan(experiment, &scan, &evaluation))
                        : STATUS_ERROR;
    model_file_free(&model);
    return status;
}

static Status cross_validate(Arguments *arguments, Experiment *experiment) {
    const char *problem = experiment_choose_method(experiment, option_text(arguments, "--method"),
                                                   option_list(arguments, "--set"), false);
    if (problem)
        return fail("%s", problem);
    if (experiment->grid.points > 1)
        return fail(
            "eval takes one value for each setting, or it would tune on the test; search with `train`");
    if (!lab_prepare(experiment, arguments))
        return STATUS_ERROR;
    Evaluation evaluation;
    problem = evaluate_by_protocol(experiment, (uint32_t)option_integer(arguments, "--folds"),
                                   (uint32_t)option_integer(arguments, "--rounds"), &evaluation);
    return conclude(arguments, &evaluation, problem);
}

static Status run(Arguments *arguments) {
    if (option_given(arguments, "--list-settings"))
        return lab_list_settings(arguments);
    bool has_model = option_given(arguments, "--model");
    Protocol protocol = protocol_named(option_text(arguments, "--protocol"));
    if (has_model && option_given(arguments, "--protocol") && protocol != PROTOCOL_FIXED)
        return fail("--protocol %s trains its own models; leave out --model, or use --protocol fixed",
                    option_text(arguments, "--protocol"));
    Experiment experiment;
    Status status = STATUS_ERROR;
    if (lab_read_manifests(&experiment, arguments, option_list(arguments, "--test-only"))) {
        experiment.protocol = has_model ? PROTOCOL_FIXED : protocol;
        status =
            (experiment.protocol == PROTOCOL_FIXED ? judge_model : cross_validate)(arguments, &experiment);
    }
    experiment_free(&experiment);
    return status;
}

const Command EVAL_COMMAND = {
    .name = "eval",
    .operands = "MANIFEST...",
    .summary = "measure a method on labelled designs",
    .description =
        "Trains models on some designs of the manifests, judges the others, and reports the measures beside "
        "a "
        "size-only baseline. A design that cannot be read counts as a miss or a false alarm.\n"
        "--protocol family keeps each host circuit, with all its versions, on one side; it is the figure to "
        "trust. set holds out each whole source of Trojans. paper splits at random, as the method's paper "
        "does. fixed trains nothing: it scans with --model or the default models.",
    .examples = "htscan eval designs.csv\n"
                "htscan eval rtl.tsv --method code2vec --protocol paper --rounds 20\n"
                "# a trained model, on other designs\n"
                "htscan eval new_designs.csv --model ours.model --format json",
    .options = OPTIONS,
    .listing_option = "--list-settings",
    .reads_design = true,
    .run = run,
};
