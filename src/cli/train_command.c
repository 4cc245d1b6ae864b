// htscan train: from manifests of labelled designs to a model file.
#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/lab_input.h"
#include "cli/output.h"
#include "lab/train.h"
#include "report/outcome_html.h"

static const Option OPTIONS[] = {
    TEXT_OPTION("-o --output", "MODEL", "write the model here, whole or not at all"),
    LAB_OPTIONS,
    FLAG_OPTION("--grid", "search the method's published grid of settings"),
    TEXT_OPTION("--resume", "MODEL", "add trees to this model instead of starting anew"),
    TEXT_OPTION("--report", "FILE", "write the account of the run here instead of to stdout"),
    END_OF_OPTIONS,
};

static Status report(Arguments *arguments, const TrainingOutcome *outcome) {
    Text text = {0};
    if (option_is(arguments, "--format", "json"))
        training_outcome_write_json(&text, outcome);
    else if (option_is(arguments, "--format", "html"))
        training_outcome_write_html(&text, outcome);
    else
        training_outcome_write_text(&text, outcome);
    const char *path = option_text(arguments, "--report");
    Status status = path ? output_file(path, &text) : output_standard(&text);
    if (status != STATUS_DONE || !option_given(arguments, "--plot-dir"))
        return status;
    Figures figures = {0};
    figures_add_model(&figures, &outcome->curves, &outcome->attributions);
    return output_figures(option_text(arguments, "--plot-dir"), &figures);
}

static Status train_and_save(Arguments *arguments, Experiment *experiment, const ModelFile *resumed) {
    const char *name = resumed && option_is(arguments, "--method", "auto")
                           ? resumed->method
                           : option_text(arguments, "--method");
    const char *problem = experiment_choose_method(experiment, name, option_list(arguments, "--set"),
                                                   option_given(arguments, "--grid"));
    if (problem)
        return fail("%s", problem);
    if (resumed && strcmp(resumed->method, experiment->method->name) != 0)
        return fail("the model to resume is of method %s, not %s", resumed->method, experiment->method->name);
    if (resumed && !experiment->method->can_resume)
        return fail("training by %s cannot be resumed", experiment->method->name);
    if (!lab_prepare(experiment, arguments))
        return STATUS_ERROR;

    ModelFile model;
    TrainingOutcome outcome;
    problem = train_model(experiment, resumed, &model, &outcome);
    outcome.model_path = option_text(arguments, "-o");
    Status status = problem ? fail("%s", problem) : STATUS_DONE;
    if (!problem) {
        problem = model_file_save(&model, outcome.model_path);
        status =
            problem ? fail("cannot write %s: %s", outcome.model_path, problem) : report(arguments, &outcome);
    }
    training_outcome_free(&outcome);
    model_file_free(&model);
    return status;
}

static Status run(Arguments *arguments) {
    if (option_given(arguments, "--list-settings"))
        return lab_list_settings(arguments);
    const char *path = option_text(arguments, "-o");
    if (!path)
        return fail("name the model to write with -o MODEL");
    // Training can take long: a mistyped folder should not show up only at its end.
    if (access(path, W_OK) != 0 && access(path_folder(&arguments->arena, path), W_OK) != 0)
        return fail("cannot write %s: %s", path, file_error_text(errno));
    ModelFile resumed = {0};
    const char *resumed_path = option_text(arguments, "--resume");
    const char *problem = resumed_path ? model_file_load(&resumed, resumed_path) : NULL;
    if (problem)
        return fail("cannot use %s: %s", resumed_path, problem);
    Experiment experiment;
    Status status = lab_read_manifests(&experiment, arguments, (StringArray){0})
                        ? train_and_save(arguments, &experiment, resumed_path ? &resumed : NULL)
                        : STATUS_ERROR;
    experiment_free(&experiment);
    model_file_free(&resumed);
    return status;
}

const Command TRAIN_COMMAND = {
    .name = "train",
    .operands = "MANIFEST... -o MODEL",
    .summary = "train a model on labelled designs",
    .description =
        "A manifest is a TSV or CSV table with a row for each design, and at least the columns 'path' "
        "and 'label' (trojan or clean). Use the model with `htscan scan --model`.\n"
        "Give a setting several values, parted by commas, to search them: each combination is tried "
        "on a quarter of the families, held out, and the best is trained on all.",
    .examples =
        "htscan train designs.csv -o ours.model\n"
        "# the attention method, with a small search\n"
        "htscan train designs.csv --method code2vec --set dimension=32,64 --set epochs=50 -o ours.model",
    .options = OPTIONS,
    .listing_option = "--list-settings",
    .reads_design = true,
    .run = run,
};
