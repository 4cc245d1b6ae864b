// htscan sim: outputs for given vectors, or signal statistics for random ones.
#include "analysis/rarity.h"
#include "analysis/vectors.h"
#include "cli/input.h"
#include "cli/output.h"
#include "report/activity.h"

static const Option OPTIONS[] = {
    TEXT_OPTION("--vectors", "FILE", "simulate these input vectors and print the outputs"),
    INTEGER_OPTION("--random", "CYCLES", NULL, 1, 1e9, "simulate random inputs and print signal statistics"),
    INTEGER_OPTION("--lanes", "N", "512", 1, 1 << 30,
                   "independent random runs, rounded up to a multiple of 512"),
    REAL_OPTION("--rare", "P", "0.1", 0, 0.5,
                "a bit is rare if one of its values has a probability below this"),
    FLAG_OPTION("--only-rare", "list the rare bits alone"),
    FLAG_OPTION("--full-scan", "give all registers random values in every cycle"),
    END_OF_OPTIONS,
};

static void add_text_row(void *context, const char *values, size_t length) {
    text_append(context, values, length);
    text_add(context, "\n");
}

static void add_json_row(void *context, const char *values, size_t length) {
    json_t *row = json_array();
    for (size_t start = 0; start < length;) {
        size_t digits = strcspn(values + start, " ");
        json_array_append_new(row, json_stringn(values + start, digits));
        start += digits + 1;
    }
    json_array_append_new(context, row);
}

static Status run_vectors(Arguments *arguments, Design *design, const Logic *logic, Controls *controls) {
    Workspace *workspace = &design->workspace;
    const Source *file = workspace_read(workspace, option_text(arguments, "--vectors"), (Span){0});
    if (!file)
        return STATUS_ERROR;
    Text text = {0};
    json_t *names = json_array();
    for (size_t index = 0; index < design->circuit.ports.count; index++) {
        const Port *port = &design->circuit.ports.items[index];
        if (port->direction != PORT_OUTPUT)
            continue;
        json_t *name = json_text(names_text(&workspace->names, port->name));
        text_format(&text, "%s%s", text.count ? " " : "", json_string_value(name));
        json_array_append_new(names, name);
    }
    text_add(&text, "\n");
    json_t *rows = json_array();
    json_t *report =
        json_pack("{so so so}", "outputs", names, "cycles", rows, "unread", json_unread(workspace));
    Status status = STATUS_ERROR;
    if (!option_is(arguments, "--format", "json")) {
        if (vectors_simulate(file, logic, controls, workspace, add_text_row, &text))
            status = output_text(arguments, &text);
    } else if (vectors_simulate(file, logic, controls, workspace, add_json_row, rows)) {
        status = output_json(arguments, json_incref(report));
    }
    json_decref(report);
    array_free(&text);
    return status;
}

static Status run_random(Arguments *arguments, Design *design, const Logic *logic, const Controls *controls) {
    ProfileOptions options = {.seed = common_seed(arguments),
                              .mode = option_given(arguments, "--full-scan") ? STIMULUS_FULL_SCAN
                                                                             : STIMULUS_FUNCTIONAL,
                              .cycles = (uint32_t)option_integer(arguments, "--random"),
                              .lanes = (uint32_t)option_integer(arguments, "--lanes"),
                              .jobs = common_jobs(arguments)};
    Profile profile = {0};
    Profile test_profile = {0};
    progress_show(arguments, "simulating");
    profile_run(&profile, logic, controls, &options);
    options.mode = STIMULUS_TEST;
    if (controls->scan_enable_count)
        profile_run(&test_profile, logic, controls, &options);
    float *rarity = rarity_compute(logic, controls, &profile);
    Activity activity = {.logic = logic,
                         .names = &design->workspace.names,
                         .controls = controls,
                         .profile = &profile,
                         .test_profile = controls->scan_enable_count ? &test_profile : NULL,
                         .rarity = rarity,
                         .rare_below = option_real(arguments, "--rare"),
                         .lists_all = !option_given(arguments, "--only-rare")};
    Status status = STATUS_DONE;
    if (option_is(arguments, "--format", "json")) {
        json_t *report = activity_json(&activity);
        json_object_set_new(report, "unread", json_unread(&design->workspace));
        status = output_json(arguments, report);
    } else {
        Text text = {0};
        activity_text(&text, &activity);
        status = output_text(arguments, &text);
    }
    free(rarity);
    profile_free(&profile);
    profile_free(&test_profile);
    return status;
}

static Status simulate(Arguments *arguments, Design *design) {
    Workspace *workspace = &design->workspace;
    for (size_t index = 0; index < workspace->diagnostics.unread.count; index++) {
        Unread unread = workspace->diagnostics.unread.items[index];
        workspace_warning(workspace, "unread", unread.location,
                          "'%s' was not read (%s); what it drives is simulated as 0",
                          unread.name ? unread.name : "", unread.kind);
    }
    Logic logic;
    if (!logic_derive(&logic, &design->circuit, workspace))
        return STATUS_ERROR;
    Controls controls;
    controls_find(&controls, &logic);
    Status status = option_given(arguments, "--vectors") ? run_vectors(arguments, design, &logic, &controls)
                                                         : run_random(arguments, design, &logic, &controls);
    controls_free(&controls);
    logic_free(&logic);
    return status;
}

static Status run(Arguments *arguments) {
    if (option_given(arguments, "--vectors") == option_given(arguments, "--random"))
        return fail("give either --vectors FILE or --random CYCLES");
    static const char *const RANDOM_ONLY[] = {"--lanes", "--rare", "--only-rare", "--full-scan"};
    for (size_t index = 0; index < COUNT_OF(RANDOM_ONLY); index++)
        if (option_given(arguments, "--vectors") && option_given(arguments, RANDOM_ONLY[index]))
            return fail("%s goes with --random, not with --vectors", RANDOM_ONLY[index]);
    return input_run(arguments, LOAD_CIRCUIT, simulate);
}

const Command SIM_COMMAND = {
    .name = "sim",
    .operands = "INPUT...",
    .summary = "simulate a design",
    .description = "With --vectors, reads a line of input port names and then a line of hexadecimal values "
                   "for each cycle, and "
                   "prints the outputs in the same form, taken before the clock edge. Clocks left out of the "
                   "file tick once a line.\n"
                   "With --random, resets the design, drives it with random inputs, and prints each signal's "
                   "probability, "
                   "activity and rarity in bits. A design with a scan enable is also run in test mode.",
    .examples = "htscan sim uart/ --vectors bytes.txt\n"
                "# the nets that are hardly ever 1, or hardly ever 0\n"
                "htscan sim core.v --random 1000 --lanes 4096 --rare 0.001 --only-rare",
    .options = OPTIONS,
    .reads_design = true,
    .run = run,
};
