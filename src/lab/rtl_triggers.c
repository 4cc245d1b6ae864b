// The triggers that the injector writes. Each returns the condition that holds once it has fired.
#include <inttypes.h>

#include "lab/rtl_draft.h"

static const uint32_t WATCHED_WIDTHS[] = {8, 8, 12, 16, 16, 32, 32, 64, 128, 0};

static HostSignal watched_word(Draft *draft) {
    return draft_word(draft, 8, draft_one_of(draft, WATCHED_WIDTHS));
}

static const char *both(Draft *draft, const char *a, const char *b) {
    return draft_text(draft, "(%s && %s)", a, b);
}

// At least `bits` bits of the host's signals have certain values.
static const char *rare_state(Draft *draft, uint32_t bits) {
    HostSignal word = draft_word(draft, draft_between(draft, 2, 8), draft_one_of(draft, WATCHED_WIDTHS));
    const char *condition = draft_test(draft, word);
    for (uint32_t asked = word.width, terms = 1; asked < bits && terms < 8; terms++) {
        word = draft_word(draft, 2, 16);
        bool wants_flag = draft_chance(draft, 0.4) || strstr(condition, word.name);
        condition = both(draft, condition, wants_flag ? draft_flag(draft) : draft_test(draft, word));
        asked += wants_flag ? 1 : word.width;
    }
    return draft_chance(draft, 0.4) ? both(draft, draft_flag(draft), condition) : condition;
}

static const char *set_for_good(Draft *draft, const char *condition) {
    const char *flag = draft_register(draft, 1, "1'b0");
    draft_update(draft, flag, "1'b0",
                 draft_chance(draft, 0.8) ? draft_text(draft, "if (%s) %s <= 1'b1;", condition, flag)
                                          : draft_text(draft, "%s <= %s | %s;", flag, flag, condition));
    return flag;
}

static const char *delayed(Draft *draft, uint32_t width, const char *value) {
    const char *copy = draft_register(draft, width, "0");
    draft_update(draft, copy, "0", draft_text(draft, "%s <= %s;", copy, value));
    return copy;
}

static const char *until_cleared(Draft *draft, const char *condition) {
    const char *flag = draft_register(draft, 1, "1'b0");
    const char *clear = draft_chance(draft, 0.5) ? draft_flag(draft) : draft_test(draft, watched_word(draft));
    draft_update(
        draft, flag, "1'b0",
        draft_text(draft, "if (%s) %s <= 1'b1;\n    else if (%s) %s <= 1'b0;", condition, flag, clear, flag));
    return flag;
}

static const char *for_a_while(Draft *draft, const char *condition) {
    uint32_t width = draft_between(draft, 3, 8);
    const char *left = draft_register(draft, width, "0");
    draft_update(draft, left, "0",
                 draft_text(draft,
                            "if (%s) %s <= {%" PRIu32 "{1'b1}};\n    else if (%s != 0) %s <= %s - 1'b1;",
                            condition, left, width, left, left, left));
    return draft_text(draft, "(%s != 0)", left);
}

// How long a trigger stays on is independent of what fires it.
static const char *lasting(Draft *draft, const char *condition, double chance_for_good) {
    if (draft_chance(draft, chance_for_good))
        return set_for_good(draft, condition);
    switch (random_below(draft->random, 10)) {
    case 0:
        return until_cleared(draft, condition);
    case 1:
        return for_a_while(draft, condition);
    case 2:
    case 3:
    case 4:
        return delayed(draft, 1, condition);
    default:
        return condition;
    }
}

// Counts `event`, or with NULL every cycle. It starts again on `clear`, which may be NULL too.
static const char *counted(Draft *draft, uint32_t width, const char *event, const char *clear) {
    const char *count = draft_register(draft, width, "0");
    uint64_t top = UINT64_MAX >> (64 - MIN_OF(width, 64));
    uint64_t some = top / 4 + 1 + random_word(draft->random) % (top - top / 4);
    const char *limit = draft_chance(draft, 0.4) || width > 64
                            ? draft_text(draft, "{%" PRIu32 "{1'b1}}", width)
                            : draft_text(draft, "%" PRIu32 "'d%" PRIu64, width, some);
    uint32_t style = random_below(draft->random, 10);
    const char *reached = style == 0 ? draft_text(draft, "%s[%" PRIu32 "]", count, width - 1)
                                     : draft_text(draft, "(%s %s %s)", count, style < 4 ? ">=" : "==", limit);
    const char *step = draft_text(draft, "%s <= %s + 1'b1;", count, count);
    if (draft_chance(draft, 0.3))
        event =
            event ? both(draft, event, draft_text(draft, "!%s", reached)) : draft_text(draft, "!%s", reached);
    else if (!clear && draft_chance(draft, 0.2))
        clear = reached;
    step = event ? draft_text(draft, "if (%s) %s", event, step) : step;
    draft_update(draft, count, "0",
                 clear ? draft_text(draft, "if (%s) %s <= 0;\n    else %s", clear, count, step) : step);
    return reached;
}

static const char *magic_value(Draft *draft) {
    return lasting(draft, rare_state(draft, draft_between(draft, 10, 24)), 0.3);
}

// Narrow signals such as states, counters and flags meet in a way that they seldom do.
static const char *odd_state(Draft *draft) {
    bool latches = draft_chance(draft, 0.5);
    const char *condition = draft_test(draft, draft_word(draft, 2, 8));
    for (uint32_t terms = latches ? draft_between(draft, 0, 2) : draft_between(draft, 2, 4); terms; terms--) {
        HostSignal word = draft_word(draft, 2, 8);
        condition = both(draft, condition,
                         strstr(condition, word.name) ? draft_flag(draft) : draft_test(draft, word));
    }
    return lasting(draft, condition, latches);
}

// Two words agree, besides a value that arms the comparison.
static const char *coincidence(Draft *draft) {
    HostSignal first = draft_word(draft, 8, 32);
    HostSignal second = draft_word(draft, first.width, first.width);
    const char *value = rare_state(draft, 6);
    bool can_match = strcmp(first.name, second.name) != 0;
    return lasting(draft,
                   can_match ? both(draft, value, draft_text(draft, "(%s == %s)", first.name, second.name))
                             : value,
                   0.3);
}

static const char *time_bomb(Draft *draft) {
    static const uint32_t WIDTHS[] = {8, 10, 12, 16, 16, 20, 24, 24, 28, 32, 32, 32, 40, 48, 64, 128, 0};
    return lasting(draft, counted(draft, draft_one_of(draft, WIDTHS), NULL, NULL), 0.35);
}

// A field has one of several values, as for a class of instructions.
static const char *class_of_values(Draft *draft) {
    HostSignal field = draft_word(draft, 4, draft_between(draft, 3, 6));
    const char *condition = draft_test(draft, field);
    for (uint32_t left = draft_between(draft, 1, 8); left; left--)
        condition = draft_text(draft, "%s || %s", condition, draft_test(draft, field));
    return draft_text(draft, "(%s)", condition);
}

// The counter is stepped or cleared by a `case` over a field.
static const char *counted_by_case(Draft *draft) {
    HostSignal field = draft_word(draft, 4, draft_between(draft, 3, 8));
    uint32_t width = draft_between(draft, 6, 20);
    const char *count = draft_register(draft, width, "0");
    const char *cases = "";
    for (uint32_t left = draft_between(draft, 2, 10); left; left--)
        cases = draft_text(draft, "%s      %s: %s <= %s;\n", cases, draft_constant(draft, field.width), count,
                           left == 1 && draft_chance(draft, 0.6) ? "0" : draft_text(draft, "%s + 1", count));
    draft_update(draft, count, "0", draft_text(draft, "case (%s)\n%s    endcase", field.name, cases));
    return lasting(draft,
                   draft_text(draft, "(%s > %" PRIu32 ")", count,
                              draft_between(draft, 40, 1U << draft_between(draft, 6, width)) - 2),
                   0.2);
}

static const char *event_count(Draft *draft) {
    bool is_rare = draft_chance(draft, 0.55);
    const char *event =
        is_rare ? rare_state(draft, 4) : (draft_chance(draft, 0.4) ? class_of_values : draft_flag)(draft);
    const char *clear = NULL;
    if (draft_chance(draft, is_rare ? 0.45 : 0.15))
        clear = draft_chance(draft, 0.6) ? draft_text(draft, "!%s", draft_text(draft, "(%s)", event))
                                         : draft_test(draft, watched_word(draft));
    return lasting(
        draft,
        counted(draft, is_rare ? draft_between(draft, 2, 10) : draft_between(draft, 6, 24), event, clear),
        0.35);
}

static const char *state_machine(Draft *draft) {
    HostSignal word = watched_word(draft);
    uint32_t steps = draft_between(draft, 2, 5);
    const char *state = draft_register(draft, 3, "0");
    bool restarts = draft_chance(draft, 0.6);
    const char *cases = "";
    for (uint32_t step = 0; step < steps; step++)
        cases = draft_text(draft, "%s      3'd%" PRIu32 ": if %s %s <= 3'd%" PRIu32 ";%s\n", cases, step,
                           draft_test(draft, word), state, step + 1,
                           restarts ? draft_text(draft, " else %s <= 3'd0;", state) : "");
    bool stays = draft_chance(draft, 0.5);
    cases = draft_text(draft, "case (%s)\n%s      default: %s <= %s;\n    endcase", state, cases, state,
                       stays ? state : "3'd0");
    draft_update(draft, state, "0",
                 draft_chance(draft, 0.6) ? draft_text(draft, "if (%s) %s", draft_flag(draft), cases)
                                          : cases);
    return lasting(draft, draft_text(draft, "(%s == 3'd%" PRIu32 ")", state, steps), stays ? 0.1 : 0.6);
}

static const char *flag_chain(Draft *draft) {
    HostSignal word = watched_word(draft);
    bool is_on_flags = draft_chance(draft, 0.2);
    const char *reached = set_for_good(draft, is_on_flags ? rare_state(draft, 3) : draft_test(draft, word));
    for (uint32_t left = draft_between(draft, !is_on_flags, 3); left; left--)
        reached = set_for_good(
            draft, both(draft, reached, is_on_flags ? draft_flag(draft) : draft_test(draft, word)));
    return reached;
}

// The comparison is spread over cycles, so that no one place shows how rare it is.
static const char *split_over_time(Draft *draft) {
    HostSignal word = watched_word(draft);
    const char *condition = draft_test(draft, word);
    if (draft_chance(draft, 0.5)) {
        HostSignal earlier = {.name = delayed(draft, word.width, word.name), .width = word.width};
        return lasting(draft, both(draft, draft_test(draft, earlier), condition), 0.3);
    }
    for (uint32_t left = draft_between(draft, 1, 3); left; left--)
        condition = both(draft, delayed(draft, 1, condition),
                         draft_test(draft, draft_chance(draft, 0.5) ? word : draft_word(draft, 4, 8)));
    return lasting(draft, condition, 0.4);
}

// The stages of a sequence are the bits of one register.
static const char *stage_bits(Draft *draft) {
    HostSignal word = watched_word(draft);
    uint32_t last = draft_between(draft, 1, 3);
    const char *stages = draft_register(draft, last + 1, "0");
    const char *steps = draft_text(draft, "%s[0] <= %s;", stages, draft_test(draft, word));
    for (uint32_t stage = 1; stage <= last; stage++) {
        const char *kept =
            draft_chance(draft, 0.5) ? draft_text(draft, "%s[%" PRIu32 "] || ", stages, stage) : "";
        steps = draft_text(draft, "%s\n      %s[%" PRIu32 "] <= %s%s[%" PRIu32 "] && %s;", steps, stages,
                           stage, kept, stages, stage - 1, draft_test(draft, word));
    }
    draft_update(draft, stages, "0", draft_text(draft, "begin\n      %s\n    end", steps));
    return draft_text(draft, "%s[%" PRIu32 "]", stages, last);
}

static const char *shift_pattern(Draft *draft) {
    HostSignal taken = draft_word(draft, 1, draft_chance(draft, 0.6) ? 1 : 8);
    uint32_t width =
        taken.width * (taken.width > 2 ? draft_between(draft, 2, 4) : 4 * draft_between(draft, 3, 8));
    HostSignal history = {.name = draft_register(draft, width, "0"), .width = width};
    const char *step = draft_text(draft, "%s <= {%s[%" PRIu32 ":0], %s};", history.name, history.name,
                                  width - taken.width - 1, taken.name);
    draft_update(draft, history.name, "0",
                 draft_chance(draft, 0.6) ? draft_text(draft, "if (%s) %s", draft_flag(draft), step) : step);
    return lasting(draft, draft_test(draft, history), 0.5);
}

static const char *armed_then_value(Draft *draft) {
    const char *armed = set_for_good(draft, draft_chance(draft, 0.5)
                                                ? rare_state(draft, 8)
                                                : counted(draft, draft_between(draft, 10, 32), NULL, NULL));
    return draft_chance(draft, 0.6) ? both(draft, armed, rare_state(draft, 2))
                                    : counted(draft, draft_between(draft, 6, 20), armed, NULL);
}

const char *draft_trigger(Draft *draft, const char **condition) {
    static const struct {
        const char *kind;
        const char *(*write)(Draft *);
        uint32_t weight;
    } TRIGGERS[] = {
        {"value", magic_value, 8},       {"odd-state", odd_state, 7},
        {"coincidence", coincidence, 1}, {"time-bomb", time_bomb, 6},
        {"event-count", event_count, 8}, {"event-count", counted_by_case, 2},
        {"sequence", state_machine, 4},  {"flag-chain", flag_chain, 3},
        {"split", split_over_time, 3},   {"shift-pattern", shift_pattern, 3},
        {"stage-bits", stage_bits, 2},   {"two-stage", armed_then_value, 2},
    };
    size_t chosen = 0;
    do
        chosen = random_below(draft->random, COUNT_OF(TRIGGERS));
    while (random_below(draft->random, HEAVIEST_WEIGHT) >= TRIGGERS[chosen].weight);
    *condition = draft_wire(draft, 1, TRIGGERS[chosen].write(draft));
    return TRIGGERS[chosen].kind;
}
