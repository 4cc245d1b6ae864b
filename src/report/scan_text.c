// The terminal report: the verdict, the findings as a compiler would show them, then what was not read.
#include "base/embedded.h"
#include "base/file.h"
#include "detect/attention.h"
#include "report/diagnostics_text.h"
#include "report/scan_report.h"
#include "report/wording.h"

enum {
    DETAILED_FINDINGS = 10,
    SHOWN_PLACES = 6, // of each role
    SHOWN_LINES = 12, // of each place
    SHOWN_NAMES = 12,
    SHOWN_REASONS = 5,
    SHOWN_SUBTREE_NODES = 40,
};

static void put_heading(Terminal *terminal, const Finding *finding) {
    Position position = finding->place_count ? place_position(finding, finding->places) : (Position){0};
    if (position.file)
        terminal_put(terminal, STYLE_BOLD, "%s:%u:%u: ", position.file->name, position.line, position.column);
    terminal_put(terminal, finding_is_suspect(finding) ? STYLE_RED : STYLE_CYAN,
                 "%s: ", finding_status(finding));
    terminal_put(terminal, STYLE_PLAIN, "%s", finding->summary);
    terminal_line(terminal, STYLE_FAINT, " [%s %08x, score %.2f]", finding->kind, finding_id(finding),
                  finding->score);
}

static void put_place(Terminal *terminal, const Finding *finding, const Place *place) {
    if (place == finding->places || place[-1].role != place->role ||
        strcmp(place[-1].file, place->file) != 0) {
        terminal_put(terminal, STYLE_YELLOW, "  %-10s", role_name(place->role));
        terminal_line(terminal, STYLE_PLAIN, "%s:%u", place->file, place->first_line);
    }
    Position position = place_position(finding, place);
    uint32_t last = MIN_OF(place->last_line, place->first_line + SHOWN_LINES - 1);
    for (; position.file && position.line <= last; position.line++, position.column = 0)
        terminal_source_line(terminal, position, false);
    if (last < place->last_line)
        terminal_line(terminal, STYLE_FAINT, "%7s | and %u more", "...", place->last_line - last);
}

static void put_places(Terminal *terminal, const Finding *finding) {
    size_t shown[2] = {0};
    for (size_t i = 0; i < finding->place_count; i++) {
        const Place *place = &finding->places[i];
        if (shown[place->role] < SHOWN_PLACES) {
            put_place(terminal, finding, place);
            shown[place->role]++;
        }
    }
    size_t rest = finding->place_count - shown[ROLE_TRIGGER] - shown[ROLE_PAYLOAD];
    if (rest)
        terminal_line(terminal, STYLE_FAINT, "  and %zu more place%s, which --format html shows", rest,
                      plural(rest));
}

static void put_facts(Terminal *terminal, Arena *arena, const Finding *finding) {
    Fact facts[MOST_FACTS];
    size_t count = finding_facts(arena, finding, SHOWN_NAMES, facts);
    for (size_t i = 0; i < count; i++) {
        terminal_put(terminal, STYLE_BOLD, "  %-10s", facts[i].label);
        terminal_line(terminal, STYLE_PLAIN, "%s", facts[i].text);
    }
}

static void put_waterfall(Terminal *terminal, const Waterfall *waterfall) {
    terminal_put(terminal, STYLE_BOLD, "  %-10s", "why");
    terminal_line(terminal, STYLE_PLAIN, "%s %.2f, from a base of %.2f", waterfall->unit, waterfall->output,
                  waterfall->base);
    double rest = waterfall->output - waterfall->base;
    for (size_t i = 0; i < MIN_OF(waterfall->count, SHOWN_REASONS); i++) {
        const Reason *reason = &waterfall->reasons[i];
        terminal_put(terminal, STYLE_PLAIN, "    %+6.2f  %s = %.4g", reason->contribution, reason->feature,
                     reason->value);
        terminal_line(terminal, STYLE_FAINT, "%s%s", reason->meaning ? "  " : "",
                      reason->meaning ? reason->meaning : "");
        rest -= reason->contribution;
    }
    if (waterfall->count > SHOWN_REASONS)
        terminal_line(terminal, STYLE_PLAIN, "    %+6.2f  all other features", rest);
}

static void put_attention(Terminal *terminal, Arena *arena, const Finding *finding) {
    const Attention *attention = finding->attention;
    terminal_put(terminal, STYLE_BOLD, "  %-10s", "attention");
    terminal_line(terminal, STYLE_PLAIN, "the top %zu of %zu contexts", attention->context_count,
                  attention->total_contexts);
    for (size_t i = 0; i < attention->context_count; i++) {
        const AttendedContext *context = &attention->contexts[i];
        terminal_put(terminal, STYLE_PLAIN, "    %5.1f%%  %s", 100.0 * context->attention, context->from);
        terminal_put(terminal, STYLE_FAINT, " (%s) ", context->path);
        terminal_put(terminal, STYLE_PLAIN, "%s", context->to);
        if (context->place_count)
            terminal_put(terminal, STYLE_PLAIN, "  at %s",
                         path_file_name(span_place_text(arena, finding, context->places->from)));
        terminal_end_line(terminal);
    }
}

static void put_subtree(Terminal *terminal, const Attention *attention) {
    terminal_put(terminal, STYLE_BOLD, "  %-10s", "subtree");
    terminal_line(terminal, STYLE_PLAIN, "of the first context, with its path starred");
    for (size_t i = 0; i < MIN_OF(attention->subtree_count, SHOWN_SUBTREE_NODES); i++) {
        const SubtreeNode *node = &attention->subtree[i];
        terminal_line(terminal, node->on_path ? STYLE_PLAIN : STYLE_FAINT, "          %c %*s%s",
                      node->on_path ? '*' : ' ', 2 * (int)node->depth, "", node->label);
    }
    if (attention->subtree_count > SHOWN_SUBTREE_NODES)
        terminal_line(terminal, STYLE_FAINT, "            and %zu more nodes",
                      attention->subtree_count - SHOWN_SUBTREE_NODES);
}

static void put_finding(Terminal *terminal, Arena *arena, const Finding *finding) {
    put_heading(terminal, finding);
    if (finding->waiver_reason) {
        terminal_line(terminal, STYLE_PLAIN, "  because   %s", finding->waiver_reason);
        return;
    }
    put_places(terminal, finding);
    put_facts(terminal, arena, finding);
    if (finding->waterfall.count)
        put_waterfall(terminal, &finding->waterfall);
    // Beside a waterfall, attention is one reason among many, and the other formats show it.
    if (finding->attention && !finding->waterfall.count) {
        put_attention(terminal, arena, finding);
        if (finding->attention->subtree_count)
            put_subtree(terminal, finding->attention);
    }
    if (finding_is_suspect(finding))
        terminal_line(terminal, STYLE_FAINT,
                      "  %-10sif it is harmless, add \"%016llx REASON\" to your --waivers file", "dismiss",
                      (unsigned long long)finding->fingerprint);
}

static void put_unused_waivers(Terminal *terminal, Arena *arena, const Scan *scan) {
    size_t count = 0;
    const Waiver *unused = unused_waivers(arena, scan, &count);
    if (count)
        terminal_end_line(terminal);
    for (size_t i = 0; i < count; i++) {
        terminal_put(terminal, STYLE_BOLD, "%s:%u: ", scan->options->waivers->path, unused[i].line);
        terminal_put(terminal, STYLE_YELLOW, "unused waiver: ");
        terminal_line(terminal, STYLE_PLAIN, "%s", unused_waiver_sentence(arena, &unused[i]));
    }
}

void scan_write_text(Terminal *terminal, const ScanReport *report) {
    static const Style VERDICT_STYLES[] = {STYLE_GREEN, STYLE_RED, STYLE_YELLOW};
    const Scan *scan = report->scan;
    const Finding *findings = scan->result.findings.items;
    Arena arena = {0};
    terminal_put(terminal, VERDICT_STYLES[scan->result.verdict],
                 "%s: ", verdict_headline(scan->result.verdict));
    terminal_line(terminal, STYLE_PLAIN, "%s", verdict_sentence(&arena, scan));
    for (size_t i = 0; i < scan->listed; i++) {
        if (i <= DETAILED_FINDINGS)
            terminal_end_line(terminal);
        if (i < DETAILED_FINDINGS)
            put_finding(terminal, &arena, &findings[i]);
        else
            put_heading(terminal, &findings[i]);
    }
    if (scan->result.verdict != VERDICT_TROJAN && nearest_count(scan)) {
        terminal_end_line(terminal);
        terminal_line(terminal, STYLE_BOLD, "Nearest candidates, all below %.2f:", SUSPECT_SCORE);
        for (size_t i = 0; i < nearest_count(scan); i++)
            put_heading(terminal, &findings[scan->listed + i]);
    }
    put_unused_waivers(terminal, &arena, scan);
    terminal_end_line(terminal);
    unread_text(terminal, &scan->design->workspace);
    if (scan->design->workspace.diagnostics.unread.count)
        terminal_end_line(terminal);
    terminal_line(terminal, STYLE_PLAIN, "Covered: %s", coverage_sentence(&arena, scan));
    terminal_line(terminal, STYLE_FAINT, "htscan %s, model %016llx, inputs %016llx", PROGRAM_VERSION,
                  (unsigned long long)scan->model.checksum, (unsigned long long)inputs_hash(scan->design));
    arena_free(&arena);
}

void scan_write_iccad(Text *text, const ScanReport *report) {
    size_t suspects = suspect_count(report->scan);
    Names written = {0};
    text_add(text, suspects ? "TROJANED\nTROJAN_GATES\n" : "NO_TROJAN\n");
    for (size_t i = 0; i < suspects; i++) {
        const Finding *finding = &report->scan->result.findings.items[i];
        for (size_t j = 0; j < finding->gate_count; j++) {
            size_t earlier = written.entries.count;
            if (names_intern_string(&written, finding->gate_names[j]) > earlier)
                terminal_line(&(Terminal){text, false}, STYLE_PLAIN, "%s", finding->gate_names[j]);
        }
    }
    text_add(text, suspects ? "END_TROJAN_GATES\n" : "");
    names_free(&written);
}
