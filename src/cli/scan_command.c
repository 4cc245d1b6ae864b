// htscan scan
#include "cli/input.h"
#include "cli/output.h"
#include "cli/scan_batch.h"
#include "lab/manifest.h"

typedef enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_SARIF, FORMAT_HTML, FORMAT_ICCAD } Format;

static const Option OPTIONS[] = {
    CHOICE_OPTION("--method", "auto|code2vec|seb|forest",
                  "auto judges each suspicious piece of logic; the others judge the design as a whole"),
    LIST_OPTION("--model", "FILE", "a model from `htscan train`; the first that suits the design is used"),
    REAL_OPTION("--min-score", "X", "0.5", 0, 1, "list weaker candidates too; the verdict stays the same"),
    INTEGER_OPTION("--top-k", "N", "5", 1, 1000, "AST paths in an explanation"),
    TEXT_OPTION("--witness-dir", "DIR",
                "search for inputs that fire each finding, and write testbenches here"),
    INTEGER_OPTION("--witness-effort", "N", "1", 1, 1000, "multiply the work that the search may do"),
    TEXT_OPTION("--waivers", "FILE",
                "findings that you have dismissed: a fingerprint and a reason on each line"),
    TEXT_OPTION("--plot-dir", "DIR", "write each finding's SHAP waterfall here as SVG"),
    INTEGER_OPTION("--shards", "N", "1", 1, 1e9, "deal a manifest's rows into this many shares"),
    INTEGER_OPTION("--shard", "I", "1", 1, 1e9, "scan this share only, counting from 1"),
    CHOICE_OPTION("--format", "text|json|sarif|html|iccad", "form of the report"),
    END_OF_OPTIONS,
};

// What the options name, read once for all designs.
typedef struct {
    ScanOptions options;
    Workspace workspace;
    ARRAY(ModelFile) models;
    Waivers waivers;
} Setup;

static bool setup_init(Setup *setup, Arguments *arguments) {
    *setup = (Setup){.workspace.limits = common_limits(arguments)};
    StringArray paths = option_list(arguments, "--model");
    array_resize(&setup->models, paths.count);
    for (size_t i = 0; i < paths.count; i++) {
        const char *problem = model_file_load(&setup->models.items[i], paths.items[i]);
        if (problem)
            workspace_error(&setup->workspace, "model", NO_LOCATION, "cannot use %s: %s", paths.items[i],
                            problem);
    }
    const char *waivers = option_text(arguments, "--waivers");
    if (waivers)
        waivers_read(&setup->waivers, &setup->workspace, waivers);
    setup->options = (ScanOptions){
        .method = option_text(arguments, "--method"),
        .models = setup->models.items,
        .model_count = setup->models.count,
        .min_score = option_real(arguments, "--min-score"),
        .lists_all = option_real(arguments, "--min-score") == 0,
        .top_k = option_integer(arguments, "--top-k"),
        .seed = common_seed(arguments),
        .jobs = common_jobs(arguments),
        .witness = {option_text(arguments, "--witness-dir"), common_seed(arguments),
                    (uint32_t)option_integer(arguments, "--witness-effort")},
        .waivers = waivers ? &setup->waivers : NULL,
    };
    return show_diagnostics(arguments, &setup->workspace);
}

static void setup_free(Setup *setup) {
    for (size_t i = 0; i < setup->models.count; i++)
        model_file_free(&setup->models.items[i]);
    array_free(&setup->models);
    waivers_free(&setup->waivers);
    workspace_free(&setup->workspace);
}

// Without the options that only say where and how fast, so that those leave a report's bytes the same.
static StringArray recorded_options(Arguments *arguments) {
    static const char *const UNRECORDED[] = {"--output", "--jobs",  "--color",
                                             "--quiet",  "--shard", "--shards"};
    StringArray words = {0};
    for (size_t i = 0; i < arguments->given.count; i++) {
        Argument given = arguments->given.items[i];
        bool is_recorded = true;
        for (size_t j = 0; j < COUNT_OF(UNRECORDED) && given.option; j++)
            is_recorded &= !option_has_name(given.option, UNRECORDED[j]);
        if (is_recorded)
            argument_append_words(&words, &arguments->arena, given);
    }
    return words;
}

static Status write_plots(const char *folder, const Scan *scan) {
    Figures figures = {0};
    for (size_t i = 0; i < scan->result.findings.count && i < MAX_OF(scan->listed, 1); i++) {
        const Finding *finding = &scan->result.findings.items[i];
        if (finding->waterfall.count)
            plot_waterfall(
                figures_add(&figures, arena_format(&figures.arena, "%08x-waterfall", finding_id(finding))),
                &finding->waterfall);
    }
    return output_figures(folder, &figures);
}

static Status write_report(Arguments *arguments, const ScanReport *report) {
    Text text = {0};
    switch ((Format)option_choice(arguments, "--format")) {
    case FORMAT_JSON:
        return output_json(arguments, scan_json(report));
    case FORMAT_SARIF:
        return output_json(arguments, scan_sarif(report));
    case FORMAT_HTML:
        scan_write_html(&text, report);
        break;
    case FORMAT_ICCAD:
        scan_write_iccad(&text, report);
        break;
    case FORMAT_TEXT:
        scan_write_text(&(Terminal){&text, output_has_color(arguments)}, report);
        break;
    }
    return output_text(arguments, &text);
}

static Status scan_single(Arguments *arguments, const ScanOptions *options, StringArray recorded) {
    if (option_given(arguments, "--shard") || option_given(arguments, "--shards"))
        return fail("--shard and --shards are for a manifest, a .tsv or .csv file");
    LoadOptions load = input_load_options(arguments);
    load.stage = scan_load_stage(options);
    progress_show(arguments, "reading the design");
    Design *design = design_load(&load);
    Scan scan = {0};
    if (!design_failed(design)) {
        progress_show(arguments,
                      options->witness.folder ? "scanning, and searching for witnesses" : "scanning");
        scan_design(&scan, design, options);
    }
    const char *plot_folder = option_text(arguments, "--plot-dir");
    bool is_reported = show_diagnostics(arguments, &design->workspace) &&
                       (!plot_folder || write_plots(plot_folder, &scan) == STATUS_DONE) &&
                       write_report(arguments, &(ScanReport){&scan, recorded}) == STATUS_DONE;
    Status status = is_reported ? verdict_status(scan.result.verdict) : STATUS_ERROR;
    scan_free(&scan);
    design_free(design);
    load_options_free(&load);
    return status;
}

static Status run(Arguments *arguments) {
    bool is_batch = false;
    for (size_t i = 0; i < arguments->operands.count; i++)
        is_batch |= manifest_is_named(arguments->operands.items[i]);
    Setup setup;
    Status status = STATUS_ERROR;
    if (setup_init(&setup, arguments)) {
        StringArray recorded = recorded_options(arguments);
        status = (is_batch ? scan_batch : scan_single)(arguments, &setup.options, recorded);
        array_free(&recorded);
    }
    setup_free(&setup);
    return status;
}

const Command SCAN_COMMAND = {
    .name = "scan",
    .operands = "INPUT...",
    .summary = "give a verdict on a design, with ranked findings",
    .description = "Reads one design and says whether it holds a Trojan, where and why. INPUT is files or "
                   "folders of Verilog, "
                   "SystemVerilog, .bench or BLIF, plain or gzipped. If it is manifests (.tsv or .csv), each "
                   "design that they "
                   "list is scanned and gets one line of JSON.\n"
                   "Exit status: 0 clean, 1 Trojan suspected, 2 error, 3 incomplete: nothing was found, but "
                   "a part was not read.",
    .examples = "htscan scan ip/\n"
                "htscan scan -f files.f --top uart -DFAST --blackbox sram_1k\n"
                "htscan scan netlist.v --liberty cells.lib --format json\n"
                "# A report to pass on, with inputs that fire each finding\n"
                "htscan scan ip/ --witness-dir evidence --format html -o report.html\n"
                "# Gate a delivery in CI\n"
                "htscan scan ip/ --waivers review/waivers.txt --format sarif -o htscan.sarif\n"
                "htscan scan deliveries.csv -o results.jsonl",
    .options = OPTIONS,
    .reads_design = true,
    .run = run,
};
