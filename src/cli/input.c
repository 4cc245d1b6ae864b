#include "cli/input.h"

#include "cli/output.h"

// The first spelling of each is one that load_options_take() knows.
const Option INPUT_OPTIONS[] = {
    TEXT_OPTION("--top", "MODULE", "the top module; found by itself if not given"),
    LIST_OPTION("-f", "FILE", "a file list, with paths from the current folder"),
    LIST_OPTION("-F", "FILE", "a file list, with paths from its own folder"),
    LIST_OPTION("-I +incdir+", "DIR", "a folder to search for `include files"),
    LIST_OPTION("-D +define+", "NAME[=VALUE]", "define a macro"),
    LIST_OPTION("-y", "DIR", "a folder to search for missing modules"),
    LIST_OPTION("-v", "FILE", "a file to search for missing modules"),
    LIST_OPTION("+libext+", "EXT", "a file name ending for -y"),
    LIST_OPTION("-G", "NAME=VALUE", "set a parameter of the top"),
    LIST_OPTION("--liberty", "FILE", "a Liberty file with the netlist's cells"),
    LIST_OPTION("--blackbox", "MODULE", "a module that you vouch for, which is then not read"),
    LIST_OPTION("--allow-read", "DIR", "a further folder that the input may pull files from"),
    END_OF_OPTIONS,
};

static bool is_input_option(const Option *option) {
    for (const Option *input = INPUT_OPTIONS; input->names; input++)
        if (option == input)
            return true;
    return false;
}

LoadOptions input_load_options(Arguments *arguments) {
    Arena *arena = &arguments->arena;
    LoadOptions options = {.limits = common_limits(arguments)};
    array_append(&options.inputs, arguments->operands.items, arguments->operands.count);
    for (size_t i = 0; i < arguments->given.count; i++) {
        Argument given = arguments->given.items[i];
        if (!is_input_option(given.option))
            continue;
        StringArray words = {0};
        argument_append_words(&words, arena, given);
        load_options_take(&options, arena, words.items, words.count);
        array_free(&words);
    }
    return options;
}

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
