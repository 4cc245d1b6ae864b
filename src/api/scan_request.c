#include "api/scan_request.h"

#include "api/data_sheet.h"
#include "load/loader.h"

const Option SCAN_OPTIONS[] = {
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
    LIST_OPTION("--against", "OLD",
                "a file, folder or .f list of a release that you trust: report only new logic"),
    TEXT_OPTION("--against-top", "MODULE", "the top of that release, if it has several"),
    LIST_OPTION("--secret", "SIGNAL",
                "list where this signal goes, and flag paths around the main computation"),
    TEXT_OPTION("--ports", "FILE", "the pins of the data sheet: flag any others"),
    END_OF_OPTIONS,
};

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

// The trusted release is read with the same macros, parameters and cells, but from its own files only.
static void read_reference(ScanRequest *request, Arguments *arguments) {
    StringArray paths = option_list(arguments, "--against");
    const LoadOptions *given = &request->load;
    LoadOptions shared = {.defines = given->defines,
                          .library_folders = given->library_folders,
                          .library_files = given->library_files,
                          .library_extensions = given->library_extensions,
                          .parameters = given->parameters,
                          .liberty_files = given->liberty_files,
                          .blackboxes = given->blackboxes,
                          .allowed_folders = given->allowed_folders};
    LoadOptions *options = &request->reference_load;
    *options = (LoadOptions){.top = option_text(arguments, "--against-top"), .limits = given->limits};
    if (options->top && !paths.count)
        workspace_error(&request->workspace, "option", NO_LOCATION, "--against-top needs --against");
    load_options_add(options, &shared);
    for (size_t i = 0; i < paths.count; i++)
        array_push(string_ends_with(paths.items[i], ".f") ? &options->local_file_lists : &options->inputs,
                   paths.items[i]);
    if (paths.count && reference_load(&request->reference, options, given->top, &request->workspace))
        request->options.prior.reference = &request->reference;
}

static void record_files(ScanRequest *request) {
    const Sources *sources = &request->workspace.sources;
    for (size_t i = 0; i < sources->texts.count; i++) {
        const Source *file = sources->texts.items[i];
        array_push(&request->recorded.files,
                   {.path = file->name, .hash = hash_bytes(file->text, file->length), .source = file});
    }
    if (request->options.prior.reference) {
        const Design *release = request->reference.builds.items[0].design;
        array_append(&request->recorded.files, release->files.items, release->files.count);
    }
}

bool scan_request_init(ScanRequest *request, Arguments *arguments) {
    *request = (ScanRequest){.workspace.limits = common_limits(arguments),
                             .load = input_load_options(arguments),
                             .recorded.options = recorded_options(arguments)};
    StringArray paths = option_list(arguments, "--model");
    array_resize(&request->models, paths.count);
    for (size_t i = 0; i < paths.count; i++) {
        const char *problem = model_file_load(&request->models.items[i], paths.items[i]);
        if (problem)
            workspace_error(&request->workspace, "model", NO_LOCATION, "cannot use %s: %s", paths.items[i],
                            problem);
    }
    const char *waivers_path = option_text(arguments, "--waivers");
    const Source *waivers =
        waivers_path ? workspace_read(&request->workspace, waivers_path, (Span){0}) : NULL;
    if (waivers)
        waivers_read(&request->waivers, &request->workspace, waivers);
    request->options = (ScanOptions){
        .method = option_text(arguments, "--method"),
        .models = request->models.items,
        .model_count = request->models.count,
        .min_score = option_real(arguments, "--min-score"),
        .lists_all = option_real(arguments, "--min-score") == 0,
        .top_k = option_integer(arguments, "--top-k"),
        .seed = common_seed(arguments),
        .jobs = common_jobs(arguments),
        .witness = {option_text(arguments, "--witness-dir"), common_seed(arguments),
                    (uint32_t)option_integer(arguments, "--witness-effort"), option_list(arguments, "-G")},
        .waivers = waivers ? &request->waivers : NULL,
    };
    request->options.prior.secrets = option_list(arguments, "--secret");
    if (option_given(arguments, "--ports"))
        data_sheet_read(&request->options.prior, &request->workspace, option_text(arguments, "--ports"));
    read_reference(request, arguments);
    record_files(request);
    request->load.stage = scan_load_stage(&request->options);
    return !diagnostics_failed(&request->workspace.diagnostics);
}

void scan_request_free(ScanRequest *request) {
    for (size_t i = 0; i < request->models.count; i++)
        model_file_free(&request->models.items[i]);
    array_free(&request->models);
    array_free(&request->recorded.options);
    array_free(&request->recorded.files);
    array_free(&request->options.prior.pins);
    reference_free(&request->reference);
    load_options_free(&request->reference_load);
    load_options_free(&request->load);
    waivers_free(&request->waivers);
    workspace_free(&request->workspace);
}

void scan_request_report(const ScanRequest *request, const Scan *scan, ScanFormat format,
                         Terminal *terminal) {
    const ScanReport report = {scan, &request->recorded};
    switch (format) {
    case FORMAT_TEXT:
        scan_write_text(terminal, &report);
        break;
    case FORMAT_JSON:
        json_finish(terminal->text, scan_json(&report), JSON_INDENT(2));
        break;
    case FORMAT_SARIF:
        json_finish(terminal->text, scan_sarif(&report), JSON_INDENT(2));
        break;
    case FORMAT_HTML:
        scan_write_html(terminal->text, &report);
        break;
    case FORMAT_ICCAD:
        scan_write_iccad(terminal->text, &report);
        break;
    }
}
