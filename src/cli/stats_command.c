// htscan stats: what was read, and what was not.
#include "cli/input.h"
#include "cli/output.h"
#include "report/census.h"

static const Option OPTIONS[] = {
    FLAG_OPTION("--parse-only", "only check the syntax, and list the modules under the top"),
    END_OF_OPTIONS,
};

static Status show_census(Arguments *arguments, Design *design) {
    Logic logic;
    if (!logic_derive(&logic, &design->circuit, &design->workspace))
        return STATUS_ERROR;
    Controls controls;
    controls_find(&controls, &logic);
    json_t *census = census_json(design, &logic, &controls);
    controls_free(&controls);
    logic_free(&logic);
    if (option_is(arguments, "--format", "json"))
        return output_json(arguments, census);
    Text text = {0};
    census_text(&(Terminal){&text, output_has_color(arguments)}, design, census);
    json_decref(census);
    return output_text(arguments, &text);
}

static Status show_modules(Arguments *arguments, Design *design) {
    json_t *names = json_array();
    Text text = {0};
    for (size_t i = 0; i < design->modules.count; i++) {
        json_t *name = json_text(names_text(&design->workspace.names, design->modules.items[i]->name));
        text_format(&text, "%s\n", json_string_value(name));
        json_array_append_new(names, name);
    }
    if (!option_is(arguments, "--format", "json")) {
        json_decref(names);
        return output_text(arguments, &text);
    }
    array_free(&text);
    return output_json(arguments,
                       json_pack("{so so so}", "modules", names, "unread", json_unread(&design->workspace),
                                 "diagnostics", json_diagnostics(&design->workspace)));
}

static Status run(Arguments *arguments) {
    if (option_given(arguments, "--parse-only"))
        return input_run(arguments, LOAD_SYNTAX, show_modules);
    return input_run(arguments, LOAD_CIRCUIT, show_census);
}

const Command STATS_COMMAND = {
    .name = "stats",
    .operands = "INPUT...",
    .summary = "show what was read, and what was not",
    .description =
        "Reads a design as `scan` does, and prints its top, its size, the inputs that act as clocks, resets "
        "and scan enables, and each part that was not read, with the option that would mend it.\n"
        "The gates of a netlist are its cells, flip-flops included and fill cells left out. Those of RTL "
        "are the AND, XOR and multiplexer nodes of its bit-level logic. Registers are counted in bits.",
    .examples = "htscan stats ip/\n"
                "htscan stats core.v.gz --liberty cells.lib --format json",
    .options = OPTIONS,
    .reads_design = true,
    .run = run,
};
