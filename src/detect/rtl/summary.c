#include "detect/rtl/summary.h"

#include <inttypes.h>

#include "base/file.h"
#include "circuit/build.h"

enum { MOST_LISTED = 4, MOST_NAMING_STEPS = 64, WIDEST_PATTERN = 512, PLAIN_COUNT_BITS = 32 };

typedef struct {
    const Workspace *workspace;
    const Extent *extent;
    Survey *survey;
    const Circuit *circuit;
    Arena *arena;
    Text text;
    StringArray inputs, victims;
} Writer;

// The node's own signal, or else the nearest one that it feeds or is fed by.
static const Signal *nearest_signal(const Writer *writer, NodeId node, Direction direction) {
    Survey *survey = writer->survey;
    const IndexArray *met = &survey->scratch.members;
    vertex_set_clear(&survey->scratch);
    vertex_set_add(&survey->scratch, node);
    for (size_t at = 0; at < met->count && at < MOST_NAMING_STEPS; at++) {
        const Signal *signal = extent_signal(writer->extent, met->items[at]);
        if (signal)
            return signal;
        Neighbours next = graph_neighbours(&survey->running.graph, met->items[at], direction);
        for (uint32_t i = 0; i < next.count && i < MOST_NAMING_STEPS; i++)
            vertex_set_add(&survey->scratch, next.items[i]);
    }
    return NULL;
}

// False if it was listed before.
static bool list_signal(Writer *writer, StringArray *list, const Signal *signal) {
    Text path = {0};
    if (signal)
        circuit_append_path(&path, writer->survey->running.source, &writer->workspace->names, signal->scope,
                            signal->name, '.');
    bool is_new = signal != NULL;
    for (size_t i = 0; is_new && i < list->count; i++)
        is_new = strcmp(list->items[i], text_string(&path)) != 0;
    if (is_new)
        array_push(list, arena_string(writer->arena, path.items, path.count));
    array_free(&path);
    return is_new;
}

static void add_name(Writer *writer, const Signal *signal) {
    if (signal)
        text_format(&writer->text, "`%s`", names_text(&writer->workspace->names, signal->name));
    else
        text_add(&writer->text, "an unnamed signal");
}

static void add_place(Writer *writer, Span span) {
    Position position = sources_position(&writer->workspace->sources, span.begin);
    if (position.file)
        text_format(&writer->text, " (%s:%" PRIu32 ")", path_file_name(position.file->name), position.line);
}

static void add_constant(Writer *writer, const uint64_t *bits, uint32_t width) {
    if (width == 1 || !bits_count_ones(bits, width)) {
        text_add(&writer->text, bits[0] ? "1" : "0");
        return;
    }
    text_format(&writer->text, "%" PRIu32 "'h", width);
    bits_append_hex(&writer->text, bits, width);
}

static int compare_needs(const void *left, const void *right) {
    const Need *a = left;
    const Need *b = right;
    int order = COMPARE(b->kind == NEED_COUNT, a->kind == NEED_COUNT);
    order = order ? order : COMPARE(b->bits >= 2, a->bits >= 2);
    order = order ? order : COMPARE(a->goal.node, b->goal.node);
    order = order ? order : COMPARE(b->lead, a->lead);
    return order ? order : COMPARE(a->goal.offset, b->goal.offset);
}

// Joins the needs from `first` on that ask for different bits of one signal; returns how many it took.
static size_t add_pattern(Writer *writer, const Need *needs, size_t count, const Signal *signal) {
    uint64_t bits[WIDEST_PATTERN / 64] = {0};
    uint32_t low = needs[0].goal.offset;
    uint32_t high = low + needs[0].goal.width;
    size_t taken = 1;
    for (; taken < count && needs[taken].goal.node == needs[0].goal.node && !needs[taken].goal.span;
         taken++) {
        Goal goal = needs[taken].goal;
        if (goal.offset != high || high - low + goal.width > WIDEST_PATTERN)
            break;
        high += goal.width;
    }
    for (size_t i = 0; i < taken; i++)
        bits_copy(bits, needs[i].goal.offset - low, &needs[i].goal.low, 0, needs[i].goal.width);
    if (signal && high - low < circuit_width(writer->circuit, needs[0].goal.node)) {
        int32_t step = signal->left >= signal->right ? 1 : -1;
        text_format(&writer->text, "[%" PRId32, signal->right + step * (int32_t)(high - 1));
        if (high - low > 1)
            text_format(&writer->text, ":%" PRId32, signal->right + step * (int32_t)low);
        text_add(&writer->text, "]");
    }
    text_add(&writer->text, needs[0].kind == NEED_HISTORY ? " has collected " : " is ");
    add_constant(writer, bits, high - low);
    return taken;
}

static size_t add_need(Writer *writer, const Need *needs, size_t count) {
    Goal goal = needs->goal;
    const Signal *signal = nearest_signal(writer, goal.node, FANIN);
    bool is_exact = signal && signal == extent_signal(writer->extent, goal.node);
    text_add(&writer->text, is_exact || !signal ? "" : "a value made from ");
    add_name(writer, signal);
    if (signal && survey_owns(writer->survey, goal.node))
        add_place(writer, signal->span);
    if (needs->kind == NEED_COUNT && needs->bits <= PLAIN_COUNT_BITS) {
        text_format(&writer->text, " has counted to %" PRIu64,
                    goal.low << MIN_OF(goal.offset, PLAIN_COUNT_BITS));
    } else if (needs->kind == NEED_COUNT) {
        text_format(&writer->text, " has counted about 2^%.0f steps", needs->bits);
    } else if (needs->kind == NEED_MATCH) {
        text_add(&writer->text, needs->bits > 1 ? " equals " : " passes ");
        add_name(writer, nearest_signal(writer, needs->other, FANIN));
    } else if (goal.span) {
        text_format(&writer->text, " is from %" PRIu64 " to %" PRIu64, goal.low,
                    (goal.low + goal.span) & (UINT64_MAX >> (64 - goal.width)));
    } else {
        return add_pattern(writer, needs, count, is_exact ? signal : NULL);
    }
    return 1;
}

static void add_trigger(Writer *writer) {
    const Recipe *recipe = writer->survey->recipe;
    ARRAY(Need) needs = {0};
    for (size_t i = 0; i < recipe->needs.count; i++) {
        Need need = recipe->needs.items[i];
        if (need.bits < 1)
            continue;
        array_push(&needs, need);
        if (!survey_owns(writer->survey, need.goal.node) ||
            circuit_op(writer->circuit, need.goal.node) == OP_INPUT)
            list_signal(writer, &writer->inputs, nearest_signal(writer, need.goal.node, FANIN));
    }
    array_sort(&needs, compare_needs);
    text_add(&writer->text, recipe->stages > 1 ? "Once " : "When ");
    size_t at = 0;
    for (size_t listed = 0; at < needs.count && listed < MOST_LISTED; listed++) {
        bool is_later = at && needs.items[at].goal.node == needs.items[at - 1].goal.node &&
                        needs.items[at].lead < needs.items[at - 1].lead;
        text_add(&writer->text, is_later ? ", then " : listed ? " and " : "");
        at += add_need(writer, needs.items + at, needs.count - at);
    }
    if (at < needs.count)
        text_add(&writer->text, ", among other conditions");
    if (!needs.count) {
        add_name(writer, nearest_signal(writer, writer->survey->candidate.seed, FANOUT));
        text_add(&writer->text, " changes");
    }
    text_add(&writer->text, ", this logic ");
    array_free(&needs);
}

static void add_override(Writer *writer, Override override, const Signal *victim) {
    static const char *const VERBS[] = {[EFFECT_FORCE] = "forces ",
                                        [EFFECT_FLIP] = "corrupts ",
                                        [EFFECT_FREEZE] = "freezes ",
                                        [EFFECT_SWAP] = "replaces ",
                                        [EFFECT_OWN] = "replaces "};
    text_add(&writer->text, VERBS[override.effect]);
    add_name(writer, victim);
    if (circuit_is_constant(writer->circuit, override.replacement)) {
        text_add(&writer->text, " to ");
        add_constant(writer, circuit_constant_bits(writer->circuit, override.replacement),
                     circuit_width(writer->circuit, override.replacement));
    } else if (override.effect == EFFECT_SWAP || override.effect == EFFECT_OWN) {
        text_add(&writer->text, " with bits of ");
        add_name(writer, nearest_signal(writer, override.replacement, FANIN));
    }
    add_place(writer, extent_span(&writer->survey->running, override.node));
}

// For a payload that overrides nothing: what it sets going.
static void add_driven(Writer *writer) {
    const Survey *survey = writer->survey;
    const IndexArray *changed = &survey->holding.changed.members;
    NodeId widest = survey->candidate.seed;
    for (size_t i = 0; i < changed->count; i++) {
        NodeId node = changed->items[i];
        if (extent_signal(writer->extent, node) && !vertex_set_has(&writer->extent->trigger, node) &&
            circuit_op(writer->circuit, node) != OP_INPUT &&
            (vertex_set_has(&writer->extent->trigger, widest) ||
             circuit_width(writer->circuit, node) > circuit_width(writer->circuit, widest)))
            widest = node;
    }
    const Signal *signal = nearest_signal(writer, widest, FANOUT);
    list_signal(writer, &writer->victims, signal);
    text_add(&writer->text, "drives ");
    add_name(writer, signal);
    add_place(writer, signal ? signal->span : (Span){0});
    if (survey->running.hops[widest] == UNOBSERVED)
        text_add(&writer->text, ", which reaches no output and can only show in the power drawn");
}

static void add_payload(Writer *writer, const Overrides *overrides) {
    for (size_t i = 0; i < overrides->list.count; i++) {
        Override override = overrides->list.items[i];
        const Signal *victim =
            nearest_signal(writer, override.victim ? override.victim : override.node, FANOUT);
        if (!list_signal(writer, &writer->victims, victim) || writer->victims.count > MOST_LISTED - 1)
            continue;
        text_add(&writer->text, writer->victims.count > 1 ? " and " : "");
        add_override(writer, override, victim);
    }
    if (writer->victims.count > MOST_LISTED - 1)
        text_format(&writer->text, " and changes %zu more", writer->victims.count - (MOST_LISTED - 1));
    if (!writer->victims.count)
        add_driven(writer);
}

// Lists the named ones of `nodes` that `fits` accepts, after `opening`. False if there are none.
static bool add_list(Writer *writer, const char *opening, const IndexArray *nodes,
                     bool (*fits)(const Writer *, NodeId)) {
    StringArray listed = {0};
    for (size_t i = 0; i < nodes->count && listed.count < MOST_LISTED; i++) {
        NodeId base = running_base(&writer->survey->running, nodes->items[i]);
        const Signal *signal = extent_signal(writer->extent, base);
        if (fits(writer, base) && list_signal(writer, &listed, signal)) {
            text_add(&writer->text, listed.count > 1 ? ", " : opening);
            add_name(writer, signal);
        }
    }
    bool any = listed.count > 0;
    array_free(&listed);
    return any;
}

static bool is_own_register(const Writer *writer, NodeId node) {
    return circuit_op(writer->circuit, node) == OP_REGISTER && survey_owns(writer->survey, node);
}

static bool is_own_sticky(const Writer *writer, NodeId node) {
    return is_own_register(writer, node) && survey_is_sticky(writer->survey, node);
}

static bool is_word(const Writer *writer, NodeId node) {
    return circuit_width(writer->circuit, node) > 1;
}

void summary_write(Finding *finding, Arena *arena, const Workspace *workspace, const Extent *extent,
                   const Overrides *overrides) {
    Survey *survey = extent->survey;
    Writer writer = {.workspace = workspace,
                     .extent = extent,
                     .survey = survey,
                     .circuit = &survey->running.circuit,
                     .arena = arena};
    if (!survey_is_always_on(survey)) {
        add_trigger(&writer);
    } else {
        text_add(&writer.text, "With no trigger, this logic ");
        if (add_list(&writer, "reads ", &survey->taps, is_word))
            text_add(&writer.text, " and ");
    }
    add_payload(&writer, overrides);
    if (add_list(&writer, ". Only a reset clears ", &extent->trigger.members, is_own_sticky))
        text_add(&writer.text, " again");
    add_list(&writer, ". Nothing else needs ", &survey->holding.changed.members, is_own_register);
    finding->summary = arena_format(arena, "%s.", text_string(&writer.text));
    finding->trigger_inputs =
        arena_copy(arena, (void *)writer.inputs.items, writer.inputs.count, sizeof(char *));
    finding->trigger_input_count = writer.inputs.count;
    finding->victims = arena_copy(arena, (void *)writer.victims.items, writer.victims.count, sizeof(char *));
    finding->victim_count = writer.victims.count;
    array_free(&writer.text);
    array_free(&writer.inputs);
    array_free(&writer.victims);
}
