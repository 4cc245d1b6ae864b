// The payloads that the injector writes. Each returns false, having written nothing, where the host does not
// suit it.
#include <inttypes.h>

#include "lab/rtl_draft.h"

typedef struct {
    Draft *draft;
    const char *trigger; // NULL if always on
    HostAssignment victim;
} Attack;

static const char *source_of(Draft *draft, const SyntaxNode *node) {
    SourceText text = sources_span_text(&draft->host->design->workspace.sources, node->span);
    return arena_string(&draft->edits->arena, text.bytes, text.length);
}

static void surround(Draft *draft, const SyntaxNode *node, const char *before, const char *after) {
    edits_add(draft->edits, (Span){node->span.begin, node->span.begin}, true, "%s", before);
    edits_add(draft->edits, (Span){node->span.end, node->span.end}, true, "%s", after);
}

static HostSignal secret(Draft *draft, uint32_t most) {
    return draft_word(draft, 16, most);
}

// A secret under a pseudo-random mask, as wide as `*width` says afterwards.
static const char *masked_secret(Attack *attack, uint32_t *width) {
    Draft *draft = attack->draft;
    HostSignal bits = secret(draft, *width);
    uint32_t mask_width = draft_between(draft, 8, 32);
    const char *pace = attack->trigger || draft_chance(draft, 0.75) ? attack->trigger : draft_flag(draft);
    const char *mask = draft_lfsr(draft, mask_width, pace);
    uint32_t copies = draft_chance(draft, 0.3) ? draft_between(draft, 2, 8) : 1;
    *width = bits.width * copies;
    if (draft_chance(draft, 0.3)) {
        const char *copy = draft_register(draft, bits.width, "0");
        draft_update(draft, copy, "0",
                     draft_text(draft, "if (%s) %s <= %s;", draft_flag(draft), copy, bits.name));
        bits.name = copy;
    }
    const char *value =
        draft_wire(draft, bits.width,
                   draft_text(draft, "%s ^ {%" PRIu32 "{%s}}", bits.name, bits.width / mask_width + 1, mask));
    value = draft_text(draft, "{%" PRIu32 "{%s}}", copies, value);
    if (draft_chance(draft, 0.3))
        return value;
    const char *stored = draft_register(draft, *width, "0");
    draft_update(draft, stored, "0", draft_text(draft, "%s <= %s;", stored, value));
    return stored;
}

// One bit of a secret after another.
static const char *serial_secret(Attack *attack) {
    Draft *draft = attack->draft;
    HostSignal bits = secret(draft, 128);
    if (draft_chance(draft, 0.5) || bits.width < 4) {
        const char *copy = draft_wire(draft, bits.width + 1, bits.name);
        uint32_t index_width = MAX_OF(31 - (uint32_t)__builtin_clz(bits.width), 2);
        const char *index = draft_register(draft, index_width, "0");
        const char *step = draft_text(draft, "%s <= %s + 1'b1;", index, index);
        draft_update(draft, index, "0",
                     attack->trigger ? draft_text(draft, "if (%s) %s", attack->trigger, step) : step);
        return draft_text(draft, "%s[%s]", copy, index);
    }
    const char *shifter = draft_register(draft, bits.width, "0");
    const char *load = attack->trigger ? attack->trigger : draft_flag(draft);
    const char *pace = "1'b1";
    const char *carrier = "1'b1";
    if (draft_chance(draft, 0.4)) {
        uint32_t width = draft_between(draft, 4, 26);
        const char *clock = draft_register(draft, width, "0");
        const char *restart = draft_chance(draft, 0.5) ? load : "1'b0";
        draft_update(draft, clock, "0",
                     draft_text(draft, "%s <= %s ? 0 : %s + 1'b1;", clock, restart, clock));
        pace = draft_text(draft, draft_chance(draft, 0.5) ? "&%s" : "%s == 0", clock);
        carrier = draft_text(draft, "%s[%" PRIu32 "]", clock, draft_between(draft, 0, width - 1));
    }
    draft_update(draft, shifter, "0",
                 draft_text(draft, "if (%s) %s <= %s;\n    else if (%s) %s <= %s >> 1;", load, shifter,
                            bits.name, pace, shifter, shifter));
    return draft_text(draft, "(%s[0] & %s)", shifter, carrier);
}

static const char *wrong_value(Attack *attack, const char *ordinary) {
    Draft *draft = attack->draft;
    uint32_t width = attack->victim.target.width;
    switch (random_below(draft->random, width > 1 ? 12 : 6)) {
    case 0:
    case 1:
        return draft_text(draft, "%" PRIu32 "'d0", width);
    case 2:
    case 3:
        return draft_constant(draft, width);
    case 4:
        return draft_text(draft, "~(%s)", ordinary);
    case 5:
        return width > 1 ? secret(draft, width).name : serial_secret(attack);
    case 6:
        return secret(draft, width).name;
    case 7:
        return draft_text(draft, "(%s) + %" PRIu32, ordinary, draft_between(draft, 1, 4));
    case 8:
        return draft_text(draft, "((%s) << %" PRIu32 ") | ((%s) >> %" PRIu32 ")", ordinary, width / 2,
                          ordinary, width - width / 2);
    case 9: {
        const char *bits = secret(draft, 4 * width).name;
        return draft_text(draft, "%s >> %s", bits, draft_word(draft, 2, 3).name);
    }
    default:
        return draft_text(draft, "(%s) %s %s", ordinary, draft_chance(draft, 0.6) ? "^" : "|",
                          draft_constant(draft, width));
    }
}

static bool is_procedural(const Attack *attack) {
    return attack->victim.statement->kind == SYNTAX_ASSIGN;
}

static bool is_clocked(const Attack *attack) {
    return is_procedural(attack) && (attack->victim.statement->flags & SYNTAX_NONBLOCKING);
}

static bool replace_value(Attack *attack) {
    Draft *draft = attack->draft;
    const SyntaxNode *value = attack->victim.statement->children[1];
    surround(draft, value,
             draft_text(draft, "%s ? %s : (", attack->trigger, wrong_value(attack, source_of(draft, value))),
             ")");
    return true;
}

// One name or number deep inside the expression is swapped.
static bool replace_operand(Attack *attack) {
    Draft *draft = attack->draft;
    const SyntaxNode *operand = attack->victim.statement->children[1];
    while (operand->kind == SYNTAX_BINARY || operand->kind == SYNTAX_CONDITIONAL)
        operand = operand->children[random_below(draft->random, operand->count)];
    if (operand == attack->victim.statement->children[1] ||
        !edits_can_reach(&draft->host->design->workspace.sources, operand->span))
        return false;
    surround(
        draft, operand,
        draft_text(draft, "(%s ? %s : ", attack->trigger, wrong_value(attack, source_of(draft, operand))),
        ")");
    return true;
}

static bool mask_value(Attack *attack) {
    static const char *const OPERATORS[] = {"^ ", "^ ", "^ ", "| ", "& ~", "& ~", "+ "};
    Draft *draft = attack->draft;
    uint32_t width = attack->victim.target.width;
    const char *operation = OPERATORS[random_below(draft->random, COUNT_OF(OPERATORS) - (width == 1))];
    const char *mask = attack->trigger;
    if (width > 1 && *operation != '+' && (*operation == '&' || draft_chance(draft, 0.5)))
        mask = draft_text(draft, "{%" PRIu32 "{%s}}", width, attack->trigger);
    if (*operation == '^' && draft_chance(draft, 0.25))
        mask = draft_text(draft, "(%s & %s)", mask,
                          width > 1 ? secret(draft, width).name : serial_secret(attack));
    surround(draft, attack->victim.statement->children[1], "(", draft_text(draft, ") %s%s", operation, mask));
    return true;
}

static bool have_last_word(Attack *attack) {
    Draft *draft = attack->draft;
    const char *name = attack->victim.target.name;
    if (!attack->victim.body || !attack->victim.is_whole)
        return false;
    const char *override =
        draft_text(draft, "%s %s %s;", name, is_clocked(attack) ? "<=" : "=", wrong_value(attack, name));
    surround(draft, attack->victim.body, "begin\n",
             draft_text(draft, "\n    if (%s) %s\n  end", attack->trigger, override));
    return true;
}

static bool stall(Attack *attack) {
    const SyntaxNode *stalled =
        draft_chance(attack->draft, 0.4) ? attack->victim.body : attack->victim.statement;
    if (!stalled || !is_clocked(attack))
        return false;
    surround(attack->draft, stalled, draft_text(attack->draft, "begin if (!%s)\n", attack->trigger), " end");
    return true;
}

static bool bend_condition(Attack *attack) {
    if (!attack->victim.guard)
        return false;
    const char *joined = draft_chance(attack->draft, 0.6) ? "&& !" : "|| ";
    surround(attack->draft, attack->victim.guard, "(",
             draft_text(attack->draft, ") %s%s", joined, attack->trigger));
    return true;
}

static bool force_reset(Attack *attack) {
    Draft *draft = attack->draft;
    if (!attack->victim.body || !attack->victim.in_reset || attack->victim.in_reset->name)
        return false;
    surround(draft, attack->victim.body,
             draft_text(draft, "if (%s) begin %s end\n    else ", attack->trigger,
                        source_of(draft, attack->victim.in_reset)),
             "");
    return true;
}

static bool leak_by_new_pin(Attack *attack) {
    uint32_t width = draft_between(attack->draft, 8, 64);
    if (!attack->draft->host->is_top)
        return false;
    if (attack->trigger && draft_chance(attack->draft, 0.4)) {
        draft_output(attack->draft, 1, serial_secret(attack));
    } else {
        const char *value = masked_secret(attack, &width);
        draft_output(attack->draft, width, value);
    }
    return true;
}

static bool leak_into_result(Attack *attack) {
    uint32_t width = attack->victim.target.width;
    const char *leak =
        draft_chance(attack->draft, 0.15) ? serial_secret(attack) : masked_secret(attack, &width);
    surround(attack->draft, attack->victim.statement->children[1], "(",
             draft_text(attack->draft, ") ^ %s", leak));
    return true;
}

// Drives nothing: it drains the battery, or shows a secret in the power drawn.
static bool burn_power(Attack *attack) {
    static const uint32_t WIDTHS[] = {8, 16, 32, 64, 128, 0};
    Draft *draft = attack->draft;
    uint32_t width = draft_one_of(draft, WIDTHS);
    const char *enable = attack->trigger;
    if (enable && draft_chance(draft, 0.3)) {
        if (draft_chance(draft, 0.5))
            masked_secret(attack, &width);
        else
            draft_wire(draft, 1, serial_secret(attack));
        return true;
    }
    if (!enable || draft_chance(draft, 0.3)) {
        const char *key = secret(draft, 8).name;
        const char *parity = draft_text(draft, "^(%s & %s)", key, secret(draft, 8).name);
        const char *flag = draft_register(draft, 1, "0");
        draft_update(draft, flag, "0",
                     draft_text(draft, "%s <= %s && %s;", flag, enable ? enable : "1'b1", parity));
        enable = flag;
    }
    const char *start = draft_text(draft, "{%" PRIu32 "{2'b10}}", width / 2);
    const char *ring = draft_register(draft, width, start);
    const char *next = draft_chance(draft, 0.7)
                           ? draft_text(draft, "{%s[0], %s[%" PRIu32 ":1]}", ring, ring, width - 1)
                           : draft_text(draft, "~%s", ring);
    draft_update(draft, ring, start, draft_text(draft, "if (%s) %s <= %s;", enable, ring, next));
    return true;
}

// Computed values make likelier victims than constants do, and outputs than inner signals.
static HostAssignment pick_victim(Draft *draft) {
    const RtlHost *host = draft->host;
    bool wants_output = draft_chance(draft, 0.4);
    HostAssignment victim = {0};
    for (unsigned tries = draft_chance(draft, 0.15) ? 1 : 12; tries; tries--) {
        victim = host->assignments.items[random_below(draft->random, host->assignments.count)];
        if (victim.statement->children[1]->kind != SYNTAX_NUMBER &&
            (victim.is_whole || victim.target.width > 1) && (victim.target.is_output || !wants_output))
            break;
    }
    return victim;
}

const char *draft_payload(Draft *draft, const char *condition) {
    static const struct {
        const char *kind;
        bool (*write)(Attack *);
        uint32_t weight, always_on_weight;
    } PAYLOADS[] = {{"replace", replace_value, 8, 0},
                    {"mask", mask_value, 6, 0},
                    {"operand", replace_operand, 8, 0},
                    {"override", have_last_word, 5, 0},
                    {"stall", stall, 3, 0},
                    {"condition", bend_condition, 4, 0},
                    {"reset", force_reset, 2, 0},
                    {"leak-pin", leak_by_new_pin, 5, 8},
                    {"leak-result", leak_into_result, 0, 5},
                    {"power", burn_power, 2, 2}};
    for (;;) {
        Attack attack = {draft, condition, pick_victim(draft)};
        size_t chosen = random_below(draft->random, COUNT_OF(PAYLOADS));
        uint32_t weight = condition ? PAYLOADS[chosen].weight : PAYLOADS[chosen].always_on_weight;
        if (random_below(draft->random, HEAVIEST_WEIGHT) < weight && PAYLOADS[chosen].write(&attack))
            return PAYLOADS[chosen].kind;
    }
}
