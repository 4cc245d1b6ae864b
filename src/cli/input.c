#include "cli/input.h"

#include "cli/output.h"

Design *input_load(Arguments *arguments, const LoadOptions *options) {
    progress_show(arguments, "reading the design");
    Design *design = design_load(options);
    for (size_t i = 0; i < design->files.count; i++)
        if (output_replaces(arguments, design->files.items[i].path))
            workspace_error(&design->workspace, "output", NO_LOCATION, OUTPUT_IS_INPUT,
                            design->files.items[i].path);
    return design;
}

Status input_run(Arguments *arguments, LoadStage stage, Status (*use)(Arguments *arguments, Design *design)) {
    LoadOptions options = input_load_options(arguments);
    options.stage = stage;
    Design *design = input_load(arguments, &options);
    Status status = design_failed(design) ? STATUS_ERROR : use(arguments, design);
    if (!show_diagnostics(arguments, &design->workspace))
        status = STATUS_ERROR;
    progress_clear();
    design_free(design);
    load_options_free(&options);
    return status;
}
