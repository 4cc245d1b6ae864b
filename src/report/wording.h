// What the reports for people say about a scan, so that they all say the same. Strings go to the arena.
#pragma once

#include "detect/scan.h"

// How many candidates below the listed findings a report shows.
size_t nearest_count(const Scan *scan);
size_t suspect_count(const Scan *scan);

const char *verdict_headline(Verdict verdict);
const char *verdict_sentence(Arena *arena, const Scan *scan);
const char *coverage_sentence(Arena *arena, const Scan *scan);
const char *unused_waiver_sentence(Arena *arena, const Waiver *waiver);
// The waivers that matched no finding.
const Waiver *unused_waivers(Arena *arena, const Scan *scan, size_t *count);

const char *level_name(Level level);
// "suspect", "waived", "dormant" or "candidate".
const char *finding_status(const Finding *finding);
// "rx.v:41" or "rx.v:41-48".
const char *place_text(Arena *arena, const Place *place);
const char *span_place_text(Arena *arena, const Finding *finding, Span span);
Position place_position(const Finding *finding, const Place *place);

typedef struct {
    const char *label, *text;
} Fact;

enum { MOST_FACTS = 12 };

// What the circuit, the witness and the waivers say about a finding. Lists are cut after `most_names`.
size_t finding_facts(Arena *arena, const Finding *finding, size_t most_names, Fact facts[MOST_FACTS]);

// One number for the contents of all files that were read.
uint64_t inputs_hash(const Design *design);
