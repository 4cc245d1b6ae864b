#include "lab/rtl_draft.h"

#include <inttypes.h>

#include "base/bits.h"

enum { WORD_TRIES = 6, CONSTANT_WORDS = 8, BITWISE_TEST_WIDTH = 10 };

const char *draft_text(Draft *draft, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(&draft->edits->arena, format, arguments);
    va_end(arguments);
    return text;
}

bool draft_chance(Draft *draft, double probability) {
    return random_chance(draft->random, probability);
}

uint32_t draft_between(Draft *draft, uint32_t low, uint32_t high) {
    return random_between(draft->random, low, MAX_OF(low, high));
}

uint32_t draft_one_of(Draft *draft, const uint32_t *numbers) {
    size_t count = 0;
    while (numbers[count])
        count++;
    return numbers[random_below(draft->random, count)];
}

static HostSignal any_signal(Draft *draft) {
    return draft->host->signals.items[random_below(draft->random, draft->host->signals.count)];
}

const char *draft_name(Draft *draft) {
    static const char *const ENDINGS[] = {"q",   "r",   "d",    "s",    "int", "nxt",
                                          "tmp", "reg", "sync", "hold", "en",  "cnt"};
    for (unsigned attempt = 0;; attempt++) {
        const char *stem = any_signal(draft).name;
        const char *name = draft_text(draft, "%s_%s%.0u", stem,
                                      ENDINGS[random_below(draft->random, COUNT_OF(ENDINGS))], attempt);
        bool is_taken = names_find(&draft->host->design->workspace.names, name, strlen(name)) != NO_NAME;
        for (size_t i = 0; i < draft->names.count; i++)
            is_taken |= strcmp(draft->names.items[i], name) == 0;
        if (!is_taken) {
            array_push(&draft->names, name);
            return name;
        }
    }
}

static const char *range(Draft *draft, uint32_t width) {
    return width > 1 ? draft_text(draft, "[%" PRIu32 ":0] ", width - 1) : "";
}

const char *draft_register(Draft *draft, uint32_t width, const char *start) {
    const char *name = draft_name(draft);
    text_format(&draft->declarations, "  reg %s%s%s%s;\n", range(draft, width), name,
                draft->omits_reset ? " = " : "", draft->omits_reset ? start : "");
    return name;
}

void draft_update(Draft *draft, const char *name, const char *start, const char *statements) {
    const RtlHost *host = draft->host;
    text_format(&draft->logic, "  always @(posedge %s", host->clock);
    if (!draft->omits_reset && host->reset_is_asynchronous)
        text_format(&draft->logic, " or %s %s", host->reset_is_high ? "posedge" : "negedge", host->reset);
    text_add(&draft->logic, ")\n    ");
    if (!draft->omits_reset)
        text_format(&draft->logic, "if (%s%s) %s <= %s;\n    else ", host->reset_is_high ? "" : "!",
                    host->reset, name, start);
    text_format(&draft->logic, "%s\n", statements);
}

const char *draft_wire(Draft *draft, uint32_t width, const char *value) {
    const char *name = draft_name(draft);
    text_format(&draft->declarations, "  wire %s%s;\n", range(draft, width), name);
    text_format(&draft->logic, "  assign %s = %s;\n", name, value);
    return name;
}

void draft_output(Draft *draft, uint32_t width, const char *value) {
    const SyntaxNode *ports = draft->host->module->children[MODULE_PORTS];
    const SyntaxNode *last = ports->children[ports->count - 1];
    const char *name = draft_name(draft);
    const char *declaration = draft_text(draft, "output wire %s%s", range(draft, width), name);
    bool is_in_header = last->kind == SYNTAX_DECLARATION;
    edits_add(draft->edits, (Span){last->span.end, last->span.end}, true, ",\n  %s",
              is_in_header ? declaration : name);
    if (!is_in_header)
        text_format(&draft->declarations, "  %s;\n", declaration);
    text_format(&draft->logic, "  assign %s = %s;\n", name, value);
}

const char *draft_constant(Draft *draft, uint32_t width) {
    static const uint64_t PATTERNS[] = {UINT64_MAX, UINT64_MAX, 0xaaaaaaaaaaaaaaaa, 0x5555555555555555,
                                        0xa5a5a5a5a5a5a5a5};
    uint64_t bits[CONSTANT_WORDS];
    uint32_t style = random_below(draft->random, 4 * COUNT_OF(PATTERNS));
    for (size_t i = 0; i < CONSTANT_WORDS; i++)
        bits[i] = style < COUNT_OF(PATTERNS) ? PATTERNS[style] : random_word(draft->random);
    bits_trim(bits, width);
    Text digits = {0};
    bits_append_hex(&digits, bits, width);
    const char *constant = draft_text(draft, "%" PRIu32 "'h%s", width, text_string(&digits));
    array_free(&digits);
    return constant;
}

static void note_read(Draft *draft, HostSignal signal) {
    for (size_t i = 0; i < draft->read.count; i++)
        if (draft->read.items[i].name == signal.name)
            return;
    array_push(&draft->read, signal);
}

static const char *select_bits(Draft *draft, HostSignal word, uint32_t offset, uint32_t width) {
    const char *bracket = strchr(word.name, '[');
    int stem = bracket ? (int)(bracket - word.name) : (int)strlen(word.name);
    int32_t low = word.lowest + (int32_t)offset;
    if (width == word.width)
        return word.name;
    if (width == 1)
        return draft_text(draft, "%.*s[%" PRId32 "]", stem, word.name, low);
    return draft_text(draft, "%.*s[%" PRId32 ":%" PRId32 "]", stem, word.name, low + (int32_t)width - 1, low);
}

HostSignal draft_word(Draft *draft, uint32_t least, uint32_t most) {
    bool wants_input = draft_chance(draft, 0.5);
    HostSignal best = any_signal(draft);
    for (size_t i = 0; i < WORD_TRIES * draft->host->signals.count; i++) {
        if (best.width >= least && (best.is_input || !wants_input || i > draft->host->signals.count))
            break;
        HostSignal other = any_signal(draft);
        best = other.width >= MIN_OF(least, best.width) ? other : best;
    }
    note_read(draft, best);
    uint32_t width = MIN_OF(best.width, draft->widest_word ? MIN_OF(most, draft->widest_word) : most);
    uint32_t offset = draft_chance(draft, 0.6) ? 0 : draft_between(draft, 0, best.width - width);
    return (HostSignal){select_bits(draft, best, offset, width), width, best.lowest + (int32_t)offset,
                        best.is_input, best.is_output};
}

const char *draft_flag(Draft *draft) {
    HostSignal signal = any_signal(draft);
    for (unsigned i = 0; i < WORD_TRIES && signal.width > 1; i++)
        signal = any_signal(draft);
    note_read(draft, signal);
    const char *bit = select_bits(draft, signal, random_below(draft->random, signal.width), 1);
    return draft_chance(draft, 0.75) ? bit : draft_text(draft, "!%s", bit);
}

const char *draft_test(Draft *draft, HostSignal word) {
    uint32_t style = random_below(draft->random, 12);
    if (style > 9 && word.width <= BITWISE_TEST_WIDTH) {
        const char *test = NULL;
        for (uint32_t bit = 0; bit < word.width; bit++) {
            const char *sign = draft_chance(draft, 0.6) ? "" : "~";
            test = draft_text(draft, "%s%s%s%s", test ? test : "", test ? " & " : "", sign,
                              select_bits(draft, word, bit, 1));
        }
        return draft_text(draft, "(%s)", test);
    }
    uint32_t low = style == 1 ? word.width / 2 : 0;
    const char *test = draft_text(draft, "%s == %s", select_bits(draft, word, low, word.width - low),
                                  draft_constant(draft, word.width - low));
    if (low)
        return draft_text(draft, "(%s && %s == %s)", test, select_bits(draft, word, 0, low),
                          draft_constant(draft, low));
    return draft_text(draft, "(%s)", test);
}

const char *draft_lfsr(Draft *draft, uint32_t width, const char *enable) {
    const char *seed = draft_text(draft, "%" PRIu32 "'d%" PRIu32, width, draft_between(draft, 1, UINT8_MAX));
    const char *name = draft_register(draft, width, seed);
    const char *feedback = draft_text(draft, "%s[%" PRIu32 "]", name, width - 1);
    for (uint32_t taps = draft_chance(draft, 0.7) ? 3 : 1, tap = width - 1; taps && tap; taps--) {
        tap = draft_between(draft, tap / 2, tap - 1);
        feedback = draft_text(draft, "%s ^ %s[%" PRIu32 "]", feedback, name, tap);
    }
    const char *step = draft_text(draft, "%s <= {%s[%" PRIu32 ":0], %s};", name, name, width - 2, feedback);
    draft_update(draft, name, seed, enable ? draft_text(draft, "if (%s) %s", enable, step) : step);
    return name;
}

void draft_enclose(Draft *draft, const char *result) {
    const RtlHost *host = draft->host;
    note_read(draft, (HostSignal){.name = host->clock, .width = 1});
    if (host->reset)
        note_read(draft, (HostSignal){.name = host->reset, .width = 1});
    Text ports = {0};
    Text inputs = {0};
    for (size_t i = 0; i < draft->read.count; i++) {
        HostSignal signal = draft->read.items[i];
        text_format(&ports, "%s, ", signal.name);
        text_format(&inputs, "  input [%" PRId32 ":%" PRId32 "] %s;\n",
                    signal.lowest + (int32_t)signal.width - 1, signal.lowest, signal.name);
    }
    const char *module = draft_name(draft);
    Span end = {host->module->span.end, host->module->span.end};
    edits_add(draft->edits, end, true, "\n\nmodule %s(%s%s);\n%s  output %s;\n%s%sendmodule\n", module,
              text_string(&ports), result, text_string(&inputs), result, text_string(&draft->declarations),
              text_string(&draft->logic));
    draft->declarations.count = draft->logic.count = 0;
    text_format(&draft->declarations, "  wire %s;\n", result);
    text_format(&draft->logic, "  %s %s(%s%s);\n", module, draft_name(draft), text_string(&ports), result);
    array_free(&ports);
    array_free(&inputs);
}

// Just past the `;` of the module's header, and just before its `endmodule`: places that are sure to lie
// outside includes, macros and generate regions.
static Span module_interior(const RtlHost *host) {
    const SyntaxNode *ports = host->module->children[MODULE_PORTS];
    Span rest = {ports->children[ports->count - 1]->span.end, host->module->span.end};
    SourceText text = sources_span_text(&host->design->workspace.sources, rest);
    size_t begin = 0;
    for (; begin < text.length && text.bytes[begin] != ';'; begin++) {
        const char *closer = text.bytes[begin + 1] == '/' ? "\n" : "*/";
        if (text.bytes[begin] == '/' && strstr(text.bytes + begin, closer))
            begin = (size_t)(strstr(text.bytes + begin, closer) - text.bytes) + strlen(closer) - 1;
    }
    size_t end = text.length;
    while (end && !string_starts_with(text.bytes + end, "endmodule"))
        end--;
    return (Span){rest.begin + (Location)MIN_OF(begin + 1, end), rest.begin + (Location)end};
}

void draft_finish(Draft *draft) {
    Span interior = module_interior(draft->host);
    edits_add(draft->edits, (Span){interior.begin, interior.begin}, true, "\n%s",
              text_string(&draft->declarations));
    edits_add(draft->edits, (Span){interior.end, interior.end}, true, "\n%s", text_string(&draft->logic));
    array_free(&draft->declarations);
    array_free(&draft->logic);
    array_free(&draft->read);
    array_free(&draft->names);
}
