#include "report/wording.h"

#include <math.h>

#include "report/terminal.h"

enum { NEAREST_SHOWN = 3, SMALLEST_RARITY_AS_POWER = 10 };

size_t nearest_count(const Scan *scan) {
    return MIN_OF(scan->result.findings.count - scan->listed, NEAREST_SHOWN);
}

size_t suspect_count(const Scan *scan) {
    size_t count = 0;
    while (count < scan->listed && finding_is_suspect(&scan->result.findings.items[count]))
        count++;
    return count;
}

const char *verdict_headline(Verdict verdict) {
    static const char *const HEADLINES[] = {"Clean", "Trojan suspected", "Incomplete"};
    return HEADLINES[verdict];
}

const char *verdict_sentence(Arena *arena, const Scan *scan) {
    const Workspace *workspace = &scan->design->workspace;
    const char *top = names_text(&workspace->names, scan->design->top);
    size_t suspects = suspect_count(scan);
    size_t unread = workspace->diagnostics.unread.count;
    size_t waived = 0;
    for (size_t i = 0; i < scan->listed; i++)
        waived += scan->result.findings.items[i].waiver_reason != NULL;
    const char *rest = waived ? arena_format(arena, "; %zu waived", waived) : "";
    if (suspects)
        return arena_format(arena, "%zu finding%s in %s, score %.2f%s", suspects, plural(suspects), top,
                            scan->result.score, rest);
    if (unread)
        return arena_format(arena, "no Trojan found in what was read of %s, but %zu part%s not read%s", top,
                            unread, unread == 1 ? " was" : "s were", rest);
    return arena_format(arena, "no Trojan found in %s, score %.2f%s", top, scan->result.score, rest);
}

const char *level_name(Level level) {
    return level == LEVEL_RTL ? "rtl" : "netlist";
}

const char *coverage_sentence(Arena *arena, const Scan *scan) {
    const Design *design = scan->design;
    size_t lines = 0;
    for (size_t i = 0; i < design->files.count; i++)
        lines += source_line_count(design->files.items[i].source);
    size_t parts = design->level == LEVEL_RTL ? design->modules.count : design->circuit.gates.count;
    const char *part = design->level == LEVEL_RTL ? "module" : "gate";
    size_t judged = scan->result.candidates_judged;
    return arena_format(arena, "%zu file%s, %zu line%s%s%s; %zu candidate%s judged by the %s %s model",
                        design->files.count, plural(design->files.count), lines, plural(lines),
                        parts ? arena_format(arena, ", %zu %s%s", parts, part, plural(parts)) : "",
                        scan->builds > 1 ? arena_format(arena, ", in %zu builds", scan->builds) : "", judged,
                        plural(judged), scan->has_default_model ? "default" : "given", scan->method);
}

const Waiver *unused_waivers(Arena *arena, const Scan *scan, size_t *count) {
    const Waivers *waivers = scan->options->waivers;
    size_t total = waivers ? waivers->list.count : 0;
    Waiver *unused = ARENA_NEW(arena, Waiver, total);
    *count = 0;
    for (size_t i = 0; i < total; i++)
        if (!scan->used_waivers[i])
            unused[(*count)++] = waivers->list.items[i];
    return unused;
}

const char *unused_waiver_sentence(Arena *arena, const Waiver *waiver) {
    return arena_format(arena, "%016llx matches no finding, so its logic has changed or gone (%s)",
                        (unsigned long long)waiver->fingerprint, waiver->reason);
}

const char *finding_status(const Finding *finding) {
    if (finding->waiver_reason)
        return "waived";
    if (finding->is_dormant)
        return "dormant";
    return finding_is_suspect(finding) ? "suspect" : "candidate";
}

const char *place_text(Arena *arena, const Place *place) {
    if (place->last_line > place->first_line)
        return arena_format(arena, "%s:%u-%u", place->file, place->first_line, place->last_line);
    return arena_format(arena, "%s:%u", place->file, place->first_line);
}

const char *span_place_text(Arena *arena, const Finding *finding, Span span) {
    Position position = sources_position(&finding->design->workspace.sources, span.begin);
    return position.file ? arena_format(arena, "%s:%u", position.file->name, position.line) : "";
}

Position place_position(const Finding *finding, const Place *place) {
    return sources_position(&finding->design->workspace.sources, place->location);
}

// NULL if there are none.
static const char *joined(Arena *arena, const char *const *names, size_t count, size_t most,
                          const char *separator) {
    Text text = {0};
    for (size_t i = 0; i < MIN_OF(count, most); i++)
        text_format(&text, "%s%s", i ? separator : "", names[i]);
    if (count > most)
        text_format(&text, " and %zu more", count - most);
    const char *list = count ? arena_string(arena, text_string(&text), text.count) : NULL;
    array_free(&text);
    return list;
}

static const char *rarity_text(Arena *arena, const Finding *finding) {
    if (!finding->trigger_count || !isfinite(finding->rarity) || finding->rarity < 1)
        return NULL;
    if (finding->rarity < SMALLEST_RARITY_AS_POWER)
        return arena_format(arena, "about one cycle in %.0f, under random inputs", exp2(finding->rarity));
    return arena_format(arena, "about one cycle in 2^%.0f, under random inputs", finding->rarity);
}

size_t finding_facts(Arena *arena, const Finding *finding, size_t most_names, Fact facts[MOST_FACTS]) {
    const Witness *witness = finding->witness ? finding->witness : &(Witness){0};
    const Fact all[MOST_FACTS] = {
        {"build", finding->build},
        {"watches", joined(arena, finding->trigger_inputs, finding->trigger_input_count, most_names, ", ")},
        {"fires", rarity_text(arena, finding)},
        {"changes", joined(arena, finding->victims, finding->victim_count, most_names, ", ")},
        {"gates", joined(arena, finding->gate_names, finding->gate_count, most_names, ", ")},
        {"witness", finding->witness ? arena_format(arena, "%s: %s", witness_status_name(witness->status),
                                                    witness->summary)
                                     : NULL},
        {"path", joined(arena, witness->path, witness->path_length, most_names, " -> ")},
        {"testbench", witness->testbench},
        {"cells", witness->cell_models},
        {"waveform", witness->vcd},
        {"waived", finding->waiver_reason},
    };
    size_t count = 0;
    for (size_t i = 0; i < MOST_FACTS; i++)
        if (all[i].text)
            facts[count++] = all[i];
    return count;
}

uint64_t inputs_hash(const Design *design) {
    uint64_t hash = 0;
    for (size_t i = 0; i < design->files.count; i++)
        hash += hash_scramble(design->files.items[i].hash);
    return hash;
}
