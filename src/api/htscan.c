// The public interface: a scan with all that it owns, and copies of its findings in the public form.
#include "htscan.h"

#include "api/scan_request.h"
#include "base/embedded.h"
#include "report/diagnostics_text.h"
#include "report/wording.h"

_Static_assert(HTSCAN_ICCAD == (int)FORMAT_ICCAD, "HtscanFormat follows ScanFormat");

struct HtscanScan {
    Arguments arguments;
    ScanRequest request;
    Design *design;
    Scan scan;
    bool is_done; // without an error
    HtscanFinding *findings;
    Text messages;
    Text reports[HTSCAN_ICCAD + 1];
};

const char *htscan_version(void) {
    return PROGRAM_VERSION;
}

static const char *printable(Arena *arena, const char *string) {
    Text text = {0};
    text_append_printable(&text, string, strlen(string));
    const char *copy = arena_string(arena, text_string(&text), text.count);
    array_free(&text);
    return copy;
}

static HtscanFinding public_finding(Arena *arena, const Finding *finding) {
    HtscanLocation *locations = ARENA_NEW(arena, HtscanLocation, finding->place_count);
    for (size_t i = 0; i < finding->place_count; i++) {
        const Place *place = &finding->places[i];
        locations[i] = (HtscanLocation){role_name(place->role), printable(arena, place->file),
                                        place->first_line, place->last_line};
    }
    const char **gates = ARENA_NEW(arena, const char *, finding->gate_count);
    for (size_t i = 0; i < finding->gate_count; i++)
        gates[i] = printable(arena, finding->gate_names[i]);
    return (HtscanFinding){finding->fingerprint,
                           finding->score,
                           finding_status(finding),
                           printable(arena, finding->summary),
                           locations,
                           finding->place_count,
                           gates,
                           finding->gate_count};
}

// NULL, or what is wrong with the words.
static const char *parse(Arguments *arguments, const char *const *words) {
    options_add(&arguments->known, SCAN_OPTIONS);
    options_add(&arguments->known, INPUT_OPTIONS);
    options_add(&arguments->known, RUN_OPTIONS);
    size_t count = 0;
    while (words && words[count])
        count++;
    char **copies = ARENA_NEW(&arguments->arena, char *, count);
    for (size_t i = 0; i < count; i++)
        copies[i] = arena_string(&arguments->arena, words[i], strlen(words[i]));
    const char *problem = arguments_parse(arguments, copies, count);
    if (problem)
        return problem;
    return input_is_given(arguments) ? common_check(arguments) : "no input is named";
}

typedef struct {
    HtscanScan *scan;
    const char *const *words;
    HtscanFormat format;
} Call;

static void run_scan(void *context) {
    Call *call = context;
    HtscanScan *scan = call->scan = NEW(HtscanScan, 1);
    Terminal messages = {&scan->messages, false};
    const char *problem = parse(&scan->arguments, call->words);
    if (problem)
        workspace_error(&scan->request.workspace, "usage", NO_LOCATION, "%s", problem);
    else if (scan_request_init(&scan->request, &scan->arguments))
        scan->design = design_load(&scan->request.load);
    diagnostics_text(&messages, &scan->request.workspace, SEVERITY_NOTE);
    if (scan->design) {
        scan->is_done =
            !design_failed(scan->design) && scan_design(&scan->scan, scan->design, &scan->request.options);
        diagnostics_text(&messages, &scan->design->workspace, SEVERITY_NOTE);
    }
    text_string(&scan->messages);
    scan->findings = ARENA_NEW(&scan->arguments.arena, HtscanFinding, scan->scan.listed);
    for (size_t i = 0; i < scan->scan.listed; i++)
        scan->findings[i] = public_finding(&scan->arguments.arena, &scan->scan.result.findings.items[i]);
}

HtscanScan *htscan_scan(const char *const *arguments) {
    Call call = {.words = arguments};
    if (memory_guarded(run_scan, &call))
        return call.scan;
    htscan_free(call.scan);
    return NULL;
}

void htscan_free(HtscanScan *scan) {
    if (!scan)
        return;
    for (size_t i = 0; i < COUNT_OF(scan->reports); i++)
        array_free(&scan->reports[i]);
    array_free(&scan->messages);
    scan_free(&scan->scan);
    if (scan->design)
        design_free(scan->design);
    scan_request_free(&scan->request);
    arguments_free(&scan->arguments);
    free(scan);
}

HtscanVerdict htscan_verdict(const HtscanScan *scan) {
    static const HtscanVerdict VERDICTS[] = {[VERDICT_CLEAN] = HTSCAN_CLEAN,
                                             [VERDICT_TROJAN] = HTSCAN_TROJAN,
                                             [VERDICT_INCOMPLETE] = HTSCAN_INCOMPLETE};
    return scan && scan->is_done ? VERDICTS[scan->scan.result.verdict] : HTSCAN_ERROR;
}

double htscan_score(const HtscanScan *scan) {
    return scan && scan->is_done ? scan->scan.result.score : 0;
}

const char *htscan_messages(const HtscanScan *scan) {
    return scan ? scan->messages.items : "htscan: error: out of memory\n";
}

const HtscanFinding *htscan_finding(const HtscanScan *scan, size_t rank) {
    return scan && scan->is_done && rank < scan->scan.listed ? &scan->findings[rank] : NULL;
}

static void write_report(void *context) {
    const Call *call = context;
    Text report = {0};
    scan_request_report(&call->scan->request, &call->scan->scan, (ScanFormat)call->format,
                        &(Terminal){&report, false});
    text_string(&report);
    call->scan->reports[call->format] = report;
}

const char *htscan_report(HtscanScan *scan, HtscanFormat format) {
    if (!scan || !scan->is_done || (unsigned)format >= COUNT_OF(scan->reports))
        return NULL;
    if (!scan->reports[format].items)
        memory_guarded(write_report, &(Call){.scan = scan, .format = format});
    return scan->reports[format].items;
}
