#include "cli/input.h"

#include "cli/output.h"

Status input_run(Arguments *arguments, LoadStage stage, Status (*use)(Arguments *arguments, Design *design)) {
    LoadOptions options = input_load_options(arguments);
    options.stage = stage;
    progress_show(arguments, "reading the design");
    Design *design = design_load(&options);
    Status status = design_failed(design) ? STATUS_ERROR : use(arguments, design);
    if (!show_diagnostics(arguments, &design->workspace))
        status = STATUS_ERROR;
    progress_clear();
    design_free(design);
    load_options_free(&options);
    return status;
}
