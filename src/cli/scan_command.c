// htscan scan
#include "cli/input.h"
#include "cli/output.h"
#include "cli/scan_batch.h"
#include "lab/manifest.h"

static const Option OPTIONS[] = {
    TEXT_OPTION("--plot-dir", "DIR", "write each finding's SHAP waterfall here as SVG"),
    INTEGER_OPTION("--shards", "N", "1", 1, 1e9, "deal a manifest's rows into this many shares"),
    INTEGER_OPTION("--shard", "I", "1", 1, 1e9, "scan this share only, counting from 1"),
    CHOICE_OPTION("--format", "text|json|sarif|html|iccad", "form of the report"),
    END_OF_OPTIONS,
};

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

static Status write_results(Arguments *arguments, const ScanRequest *request, const Scan *scan) {
    const char *plot_folder = option_text(arguments, "--plot-dir");
    if (plot_folder && write_plots(plot_folder, scan) != STATUS_DONE)
        return STATUS_ERROR;
    Text text = {0};
    scan_request_report(request, scan, option_choice(arguments, "--format"),
                        &(Terminal){&text, output_has_color(arguments)});
    return output_text(arguments, &text) == STATUS_DONE ? verdict_status(scan->result.verdict) : STATUS_ERROR;
}

static Status scan_single(Arguments *arguments, const ScanRequest *request) {
    if (option_given(arguments, "--shard") || option_given(arguments, "--shards"))
        return fail("--shard and --shards are for a manifest, a .tsv or .csv file");
    Design *design = input_load(arguments, &request->load);
    Scan scan = {0};
    if (!design_failed(design)) {
        progress_show(arguments,
                      request->options.witness.folder ? "scanning, and searching for witnesses" : "scanning");
        scan_design(&scan, design, &request->options);
    }
    Status status = show_diagnostics(arguments, &design->workspace) ? write_results(arguments, request, &scan)
                                                                    : STATUS_ERROR;
    scan_free(&scan);
    design_free(design);
    return status;
}

static Status run(Arguments *arguments) {
    bool is_batch = false;
    for (size_t i = 0; i < arguments->operands.count; i++)
        is_batch |= manifest_is_named(arguments->operands.items[i]);
    ScanRequest request;
    scan_request_init(&request, arguments);
    Status status = STATUS_ERROR;
    if (show_diagnostics(arguments, &request.workspace))
        status = is_batch ? scan_batch(arguments, &request) : scan_single(arguments, &request);
    scan_request_free(&request);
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
    .library_options = SCAN_OPTIONS,
    .reads_design = true,
    .run = run,
};
