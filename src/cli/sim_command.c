// htscan sim: outputs for given vectors, signal statistics for random ones, or inputs that set a signal.
#include "analysis/rarity.h"
#include "analysis/vectors.h"
#include "cli/input.h"
#include "cli/output.h"
#include "detect/witness.h"
#include "report/activity.h"
#include "report/scan_report.h"
#include "report/terminal.h"

static const Option OPTIONS[] = {
    TEXT_OPTION("--vectors", "FILE", "simulate these input vectors and print the outputs"),
    INTEGER_OPTION("--random", "CYCLES", NULL, 1, 1e9, "simulate random inputs and print signal statistics"),
    INTEGER_OPTION("--lanes", "N", "512", 1, 1 << 30,
                   "independent random runs, rounded up to a multiple of 512"),
    REAL_OPTION("--rare", "P", "0.1", 0, 0.5,
                "a bit is rare if one of its values has a probability below this"),
    FLAG_OPTION("--only-rare", "list the rare bits alone"),
    FLAG_OPTION("--full-scan", "give all registers random values in every cycle"),
    LIST_OPTION("--fire", "SIGNAL[=0]",
                "search for inputs that make this bit 1, or 0; repeat it for several at once"),
    TEXT_OPTION("--witness-dir", "DIR", "where --fire writes its testbench and waveform"),
    INTEGER_OPTION("--witness-effort", "N", "1", 1, 1000, "multiply the work that the search may do"),
    TEXT_OPTION("--cell-models", "FILE",
                "also write Verilog models of the netlist's cells, for another simulator"),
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

// PATH or PATH[INDEX], with scopes parted by '/' or '.', then "=0" or "=1".
static bool find_condition(Design *design, const char *wanted, Condition *condition) {
    const Circuit *circuit = &design->circuit;
    size_t length = strlen(wanted);
    condition->value = !string_ends_with(wanted, "=0");
    length -= string_ends_with(wanted, "=0") || string_ends_with(wanted, "=1") ? 2 : 0;
    Text path = {0};
    for (size_t index = 0; !condition->node && index < 2 * circuit->signals.count; index++) {
        const Signal *signal = &circuit->signals.items[index / 2];
        path.count = 0;
        circuit_append_path(&path, circuit, &design->workspace.names, signal->scope, signal->name,
                            "/."[index % 2]);
        if (path.count > length || memcmp(path.items, wanted, path.count) != 0 ||
            circuit_op(circuit, signal->node) == OP_MEMORY)
            continue;
        uint32_t width = circuit_width(circuit, signal->node);
        char *end = NULL;
        long long place =
            wanted[path.count] == '[' ? strtoll(wanted + path.count + 1, &end, 10) : signal->right;
        place = MIN_OF(MAX_OF(place, INT32_MIN), INT32_MAX);
        long long bit = signal->left >= signal->right ? place - signal->right : signal->right - place;
        if (end ? *end == ']' && end + 1 == wanted + length && bit >= 0 && bit < width
                : path.count == length && width == 1)
            *condition = (Condition){signal->node, (uint32_t)bit, condition->value};
    }
    array_free(&path);
    return condition->node != NO_NODE;
}

static Status run_fire(Arguments *arguments, Design *design, const Logic *logic, const Controls *controls) {
    StringArray names = option_list(arguments, "--fire");
    Finding finding = {.trigger = ARENA_NEW(&arguments->arena, Condition, names.count),
                       .trigger_count = names.count};
    for (size_t index = 0; index < names.count; index++) {
        if (!find_condition(design, names.items[index], &finding.trigger[index]))
            return fail("--fire: '%s' is not one bit of a signal; write it as core/armed or core/count[3]",
                        names.items[index]);
        finding.fingerprint = hash_mix(finding.fingerprint, hash_string(names.items[index]));
    }
    WitnessOptions options = {option_text(arguments, "--witness-dir"), common_seed(arguments),
                              (uint32_t)option_integer(arguments, "--witness-effort"),
                              option_list(arguments, "-G")};
    progress_show(arguments, "searching");
    if (!witness_find(&finding, &arguments->arena, logic, controls, design, &options))
        return STATUS_ERROR;
    const Witness *witness = finding.witness;
    if (option_is(arguments, "--format", "json"))
        return output_json(arguments, witness_json(witness));
    Text text = {0};
    Terminal terminal = {.text = &text};
    terminal_line(&terminal, STYLE_PLAIN, "%s: %s", witness_status_name(witness->status), witness->summary);
    const char *files[] = {witness->testbench, witness->cell_models, witness->vcd};
    for (size_t index = 0; index < COUNT_OF(files); index++)
        if (files[index])
            terminal_line(&terminal, STYLE_PLAIN, "wrote %s", files[index]);
    return output_text(arguments, &text);
}

static Status simulate(Arguments *arguments, Design *design) {
    Workspace *workspace = &design->workspace;
    for (size_t index = 0; index < workspace->diagnostics.unread.count; index++) {
        Unread unread = workspace->diagnostics.unread.items[index];
        workspace_warning(workspace, "unread", unread.location,
                          "'%s' was not read (%s); what it drives is simulated as 0",
                          unread.name ? unread.name : "", unread.kind);
    }
    if (option_given(arguments, "--cell-models")) {
        Text models = {0};
        if (design->cells)
            cell_library_write_models(design->cells, &models);
        if (output_file(option_text(arguments, "--cell-models"), &models) != STATUS_DONE)
            return STATUS_ERROR;
    }
    Logic logic;
    if (!logic_derive(&logic, &design->circuit, workspace))
        return STATUS_ERROR;
    Controls controls;
    controls_find(&controls, &logic);
    Status status = STATUS_DONE;
    if (option_given(arguments, "--vectors"))
        status = run_vectors(arguments, design, &logic, &controls);
    else if (option_given(arguments, "--random"))
        status = run_random(arguments, design, &logic, &controls);
    else
        status = run_fire(arguments, design, &logic, &controls);
    controls_free(&controls);
    logic_free(&logic);
    return status;
}

static Status run(Arguments *arguments) {
    static const char *const NEEDS[][2] = {{"--lanes", "--random"},     {"--rare", "--random"},
                                           {"--only-rare", "--random"}, {"--full-scan", "--random"},
                                           {"--witness-dir", "--fire"}, {"--witness-effort", "--fire"},
                                           {"--fire", "--witness-dir"}};
    if (option_given(arguments, "--vectors") + option_given(arguments, "--random") +
            option_given(arguments, "--fire") !=
        1)
        return fail("give one of --vectors FILE, --random CYCLES and --fire SIGNAL");
    for (size_t index = 0; index < COUNT_OF(NEEDS); index++)
        if (option_given(arguments, NEEDS[index][0]) && !option_given(arguments, NEEDS[index][1]))
            return fail("%s needs %s", NEEDS[index][0], NEEDS[index][1]);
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
                   "activity and rarity in bits. A design with a scan enable is also run in test mode.\n"
                   "With --fire, does for any signal what scan --witness-dir does for a trigger: finds "
                   "inputs that set it, or proves that there are none.",
    .examples = "htscan sim uart/ --vectors bytes.txt\n"
                "# the nets that are hardly ever 1, or hardly ever 0\n"
                "htscan sim core.v --random 1000 --lanes 4096 --rare 0.001 --only-rare\n"
                "# can this flag ever be set?\n"
                "htscan sim soc/ --fire core/debug_unlocked --witness-dir out",
    .options = OPTIONS,
    .reads_design = true,
    .run = run,
};
