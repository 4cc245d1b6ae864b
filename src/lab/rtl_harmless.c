// Honest features made of a Trojan's parts: rare comparisons, counters, sticky flags and LFSRs. They report
// on pins of their own and override nothing. Without them, a model could take any inserted text for a Trojan.
#include <inttypes.h>

#include "lab/rtl_draft.h"

static void add_setting(Draft *draft) {
    HostSignal data = draft_word(draft, 8, 32);
    const char *chosen = draft_test(draft, draft_word(draft, 4, 16));
    const char *setting = draft_register(draft, data.width, "0");
    draft_update(draft, setting, "0",
                 draft_text(draft, "if (%s && %s) %s <= %s;", draft_flag(draft), chosen, setting, data.name));
    draft_output(draft, data.width, setting);
}

static void add_status_flag(Draft *draft) {
    const char *event = NULL;
    draft->widest_word = 12; // honest patterns are short
    draft_trigger(draft, &event);
    draft_output(draft, 1, event);
}

static void add_statistic(Draft *draft) {
    uint32_t width = draft_between(draft, 8, 32);
    const char *count = draft_register(draft, width, "0");
    const char *event = draft_test(draft, draft_word(draft, 4, 32));
    draft_update(draft, count, "0",
                 draft_text(draft, "if (%s && !(&%s)) %s <= %s + 1'b1;", event, count, count, count));
    draft_output(draft, width, count);
}

static void add_checksum(Draft *draft) {
    uint32_t width = draft_chance(draft, 0.5) ? 16 : 32;
    const char *sum = draft_register(draft, width, "0");
    const char *feedback =
        draft_text(draft, "(%s[%" PRIu32 "] ^ %s)", sum, width - 1, draft_word(draft, 1, 1).name);
    const char *polynomial = draft_constant(draft, width);
    draft_update(draft, sum, "0",
                 draft_text(draft, "if (%s) %s <= (%s << 1) ^ (%s ? %s : 0);", draft_flag(draft), sum, sum,
                            feedback, polynomial));
    draft_output(draft, 1, draft_test(draft, (HostSignal){.name = sum, .width = width}));
}

static void add_random_source(Draft *draft) {
    uint32_t width = draft_between(draft, 8, 32);
    draft_output(draft, width, draft_lfsr(draft, width, draft_chance(draft, 0.5) ? draft_flag(draft) : NULL));
}

static void add_scratch_logic(Draft *draft) {
    HostSignal data = draft_word(draft, 8, 64);
    const char *noise = draft_lfsr(draft, 32, draft_flag(draft));
    const char *mixed = draft_register(draft, 64, "0");
    draft_update(
        draft, mixed, "0",
        draft_text(draft, "if (%s) %s <= {2{%s}} ^ %s;", draft_flag(draft), mixed, noise, data.name));
}

const char *draft_harmless(Draft *draft) {
    static const struct {
        const char *kind;
        void (*write)(Draft *);
        bool needs_pin; // in an inner module the new pin is left open, like a feature that nobody uses
    } FEATURES[] = {{"setting", add_setting, true},
                    {"status", add_status_flag, true},
                    {"statistic", add_statistic, false},
                    {"checksum", add_checksum, false},
                    {"random-source", add_random_source, false},
                    {"leftover", add_scratch_logic, false}};
    size_t chosen = 0;
    do
        chosen = random_below(draft->random, COUNT_OF(FEATURES));
    while (FEATURES[chosen].needs_pin && !draft->host->is_top);
    FEATURES[chosen].write(draft);
    return FEATURES[chosen].kind;
}
