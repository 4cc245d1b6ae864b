// The report for a reader who has no htscan: one file, without scripts.
#include "base/file.h"
#include "detect/attention.h"
#include "report/drawings.h"
#include "report/markup.h"
#include "report/plots.h"
#include "report/scan_report.h"
#include "report/source_html.h"
#include "report/wording.h"

enum {
    DETAILED_FINDINGS = 25,
    SHOWN_NAMES = 200,
    SHOWN_UNREAD = 1000,
    OPEN_SOURCE_PLACES = 30,
    EXPLAINED_REASONS = 10
};

static void put_badge(Text *text, const Finding *finding) {
    markup(text, "<span class='badge %s'>%s</span>", finding_status(finding), finding_status(finding));
}

// What a sentence quotes between backticks is set as code.
static void put_sentence(Text *text, const char *sentence) {
    for (const char *open = strchr(sentence, '`'); open && strchr(open + 1, '`');
         open = strchr(sentence, '`')) {
        const char *close = strchr(open + 1, '`');
        markup(text, "%.*s<code>%.*s</code>", (int)(open - sentence), sentence, (int)(close - open - 1),
               open + 1);
        sentence = close + 1;
    }
    markup(text, "%s", sentence);
}

static void put_ranking(Text *text, Arena *arena, const Scan *scan, size_t first, size_t count,
                        const char *heading) {
    if (!count)
        return;
    markup(text,
           "<section><h2>%s</h2><table><tr><th>Id</th><th>Score</th><th>Status</th><th>Place</"
           "th><th>Summary</th></tr>\n",
           heading);
    for (size_t i = first; i < first + count; i++) {
        const Finding *finding = &scan->result.findings.items[i];
        text_add(text, "<tr><td class='short'><code>");
        if (i < MIN_OF(scan->listed, DETAILED_FINDINGS))
            markup(text, "<a href='#finding-%zu'>%08x</a>", i + 1, finding_id(finding));
        else
            markup(text, "%08x", finding_id(finding));
        markup(text, "</code></td><td class='short'>%.2f</td><td>", finding->score);
        put_badge(text, finding);
        markup(text, "</td><td class='place'><code>%s</code></td><td>",
               finding->place_count ? path_file_name(place_text(arena, finding->places)) : "");
        put_sentence(text, finding->summary);
        text_add(text, "</td></tr>\n");
    }
    text_add(text, "</table></section>\n");
}

static void put_schematic(Text *text, const Finding *finding) {
    Cone cone;
    cone_init(&cone, finding);
    if (cone.parts.count) {
        text_add(text, "<h3>Schematic</h3><p><small><span class='badge trigger'>trigger</span> <span "
                       "class='badge payload'>payload</span> "
                       "<span class='badge candidate'>host</span> Square boxes hold state and dashed wires "
                       "feed back. The host's clocks are left out.</small></p><figure>");
        draw_schematic(text, &cone);
        text_add(text, "</figure>\n");
    }
    cone_free(&cone);
}

static void put_waterfall(Text *text, const Waterfall *waterfall) {
    text_add(text, "<h3>The model's reasons</h3><figure>");
    plot_waterfall(text, waterfall);
    text_add(text, "</figure><details><summary>What the features mean</summary><dl>\n");
    for (size_t i = 0; i < MIN_OF(waterfall->count, EXPLAINED_REASONS); i++)
        if (waterfall->reasons[i].meaning)
            markup(text, "<dt><code>%s</code></dt><dd>%s</dd>\n", waterfall->reasons[i].feature,
                   waterfall->reasons[i].meaning);
    text_add(text, "</dl></details>\n");
}

static void put_attention(Text *text, Arena *arena, const Finding *finding) {
    const Attention *attention = finding->attention;
    markup(text,
           "<h3>AST paths <small>the top %zu of %zu</small></h3><table><tr><th "
           "class='number'>Attention</th><th>Leaf, path, leaf</th><th>First place</th></tr>\n",
           attention->context_count, attention->total_contexts);
    for (size_t i = 0; i < attention->context_count; i++) {
        const AttendedContext *context = &attention->contexts[i];
        markup(text,
               "<tr><td class='number'>%.1f%%</td><td><code><b>%s</b> %s "
               "<b>%s</b></code></td><td class='place'><code>%s</code></td></tr>\n",
               100.0 * context->attention, context->from, context->path, context->to,
               context->place_count ? path_file_name(span_place_text(arena, finding, context->places->from))
                                    : "");
    }
    text_add(text, "</table>\n");
    if (!attention->subtree_count)
        return;
    text_add(text, "<details><summary>Subtree of the first path</summary><pre>");
    for (size_t i = 0; i < attention->subtree_count; i++) {
        const SubtreeNode *node = &attention->subtree[i];
        text_format(text, "%*s", 2 * (int)node->depth, "");
        markup(text, node->on_path ? "<mark>%s</mark>\n" : "%s\n", node->label);
    }
    text_add(text, "</pre></details>\n");
}

static void put_finding(Text *text, Arena *arena, const Finding *finding, size_t rank) {
    markup(text, "<section id='finding-%zu'><h2>%zu. Finding <code>%08x</code> ", rank, rank,
           finding_id(finding));
    put_badge(text, finding);
    markup(text, " <small>%s, score %.2f</small></h2><p>", finding->kind, finding->score);
    put_sentence(text, finding->summary);
    text_add(text, "</p><dl>\n");
    Fact facts[MOST_FACTS];
    size_t count = finding_facts(arena, finding, SHOWN_NAMES, facts);
    for (size_t i = 0; i < count; i++) {
        markup(text, "<dt>%s</dt><dd>", facts[i].label);
        put_sentence(text, facts[i].text);
        text_add(text, "</dd>\n");
    }
    markup(text, "<dt>fingerprint</dt><dd><code>%016llx</code></dd></dl>\n",
           (unsigned long long)finding->fingerprint);
    if (finding->place_count) {
        bool is_long = finding->design->level == LEVEL_NETLIST && finding->place_count > OPEN_SOURCE_PLACES;
        markup(text, "<details%s><summary>Source</summary>\n", is_long ? "" : " open");
        source_write_html(text, finding);
        text_add(text, "</details>\n");
    }
    put_schematic(text, finding);
    if (finding->witness && finding->witness->wave_count) {
        text_add(text, "<h3>Witness</h3><p><small>The trigger first holds in the shaded cycle. Values are "
                       "hexadecimal.</small></p><figure>");
        draw_waveform(text, finding->witness);
        text_add(text, "</figure>\n");
    }
    if (finding->waterfall.count)
        put_waterfall(text, &finding->waterfall);
    if (finding->attention)
        put_attention(text, arena, finding);
    text_add(text, "</section>\n");
}

static void put_unread(Text *text, const Workspace *workspace) {
    size_t count = workspace->diagnostics.unread.count;
    if (!count)
        return;
    text_add(text, "<section><h2>Not read</h2><p>The verdict says nothing about these parts.</p>"
                   "<table><tr><th>Kind</th><th>Name</th><th>Place</th><th>To mend</th></tr>\n");
    for (size_t i = 0; i < MIN_OF(count, SHOWN_UNREAD); i++) {
        const Unread *unread = &workspace->diagnostics.unread.items[i];
        Position position = sources_position(&workspace->sources, unread->location);
        markup(text, "<tr><td class='short'>%s</td><td><code>%s</code></td><td><code>", unread->kind,
               unread->name ? unread->name : "");
        if (position.file)
            markup(text, "%s:%u", position.file->name, position.line);
        else if (unread->file)
            markup(text, "%s", unread->file);
        markup(text, "</code></td><td>%s</td></tr>\n", unread->remedy ? unread->remedy : "");
    }
    if (count > SHOWN_UNREAD)
        markup(text, "<tr><td colspan='4'>and %zu more, which the JSON report lists</td></tr>",
               count - SHOWN_UNREAD);
    text_add(text, "</table></section>\n");
}

static void put_unused_waivers(Text *text, Arena *arena, const Scan *scan) {
    size_t count = 0;
    const Waiver *unused = unused_waivers(arena, scan, &count);
    if (!count)
        return;
    text_add(text, "<section><h2>Unused waivers</h2>\n");
    for (size_t i = 0; i < count; i++)
        markup(text, "<p><code>%s:%u</code>: %s</p>\n", scan->options->waivers->path, unused[i].line,
               unused_waiver_sentence(arena, &unused[i]));
    text_add(text, "</section>\n");
}

static void put_files(Text *text, const char *heading, const InputFile *files, size_t count) {
    if (!count)
        return;
    markup(text, "<details><summary>%s, with their XXH3 hashes</summary><pre>", heading);
    for (size_t i = 0; i < count; i++)
        markup(text, "%016llx  %s\n", (unsigned long long)files[i].hash, files[i].path);
    text_add(text, "</pre></details>\n");
}

static void put_provenance(Text *text, const ScanReport *report) {
    const Scan *scan = report->scan;
    const Recorded *recorded = report->recorded;
    text_add(text, "<section><h2>How this report was made</h2><dl><dt>command</dt><dd><code>htscan scan");
    for (size_t i = 0; i < recorded->options.count; i++)
        markup(text, " %s", recorded->options.items[i]);
    markup(text,
           "</code></dd>\n<dt>model</dt><dd>%s, "
           "<code>%016llx</code></dd>\n<dt>inputs</dt><dd><code>%016llx</code></dd>\n",
           scan->method, (unsigned long long)scan->model.checksum,
           (unsigned long long)inputs_hash(scan->design));
    if (scan->other_model.method)
        markup(text, "<dt>other model</dt><dd>%s, <code>%016llx</code></dd>\n", scan->other_model.method,
               (unsigned long long)scan->other_model.checksum);
    text_add(text, "</dl>");
    put_files(text, "The design's files", scan->design->files.items, scan->design->files.count);
    put_files(text, "The reviewer's files", recorded->files.items, recorded->files.count);
    text_add(text, "</section>\n");
}

void scan_write_html(Text *text, const ScanReport *report) {
    const Scan *scan = report->scan;
    const Workspace *workspace = &scan->design->workspace;
    const char *headline = verdict_headline(scan->result.verdict);
    Arena arena = {0};
    page_begin(text,
               arena_format(&arena, "%s: %s", names_text(&workspace->names, scan->design->top), headline));
    markup(text, "<header class='%s'><h1>%s</h1><p>%s</p><p><small>Covered: %s</small></p></header>\n",
           verdict_name(scan->result.verdict), headline, verdict_sentence(&arena, scan),
           coverage_sentence(&arena, scan));
    put_ranking(text, &arena, scan, 0, scan->listed, "Findings");
    put_unread(text, workspace);
    for (size_t i = 0; i < MIN_OF(scan->listed, DETAILED_FINDINGS); i++)
        put_finding(text, &arena, &scan->result.findings.items[i], i + 1);
    put_ranking(text, &arena, scan, scan->listed, nearest_count(scan),
                "Nearest candidates below the threshold");
    put_unused_waivers(text, &arena, scan);
    put_provenance(text, report);
    page_end(text);
    arena_free(&arena);
}
