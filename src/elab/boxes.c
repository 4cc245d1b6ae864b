// Black boxes: for instances of what is not known, and in the place of what could not be lowered. A box takes
// in all that its text reads and gives all that it assigns, so the rest of the design stays connected.
#include "circuit/build.h"
#include "elab/lowering.h"

static const SyntaxNode *root_of(const SyntaxNode *target) {
    while (target->kind == SYNTAX_INDEX || target->kind == SYNTAX_SLICE || target->kind == SYNTAX_MEMBER)
        target = target->children[0];
    return target;
}

static bool is_assignment(const SyntaxNode *node) {
    return node->kind == SYNTAX_ASSIGN || node->kind == SYNTAX_CONTINUOUS_ASSIGN;
}

static bool is_hardware_target(Evaluator *evaluator, const SyntaxNode *target) {
    const SyntaxNode *root = root_of(target);
    const Symbol *symbol =
        root->kind == SYNTAX_IDENTIFIER ? symbol_lookup(evaluator->elab, evaluator->space, root->name) : NULL;
    return !symbol || symbol->kind != SYMBOL_SIGNAL || symbol->resolution != RESOLVED ||
           type_word(symbol->type)->form < FORM_REAL;
}

static bool changes_state(Evaluator *evaluator, const SyntaxNode *node, bool is_statement) {
    if (is_assignment(node))
        return is_hardware_target(evaluator, node->children[0]);
    if (node->kind == SYNTAX_SYSTEM_CALL) {
        const char *name = elab_text(evaluator->elab, node->name);
        return string_starts_with(name, "$readmem") || strcmp(name, "$cast") == 0;
    }
    if (node->kind == SYNTAX_DECLARATOR)
        return node->children[1] != NULL;
    if (node->kind == SYNTAX_CALL || node->kind == SYNTAX_UNSUPPORTED)
        return is_statement || node->kind == SYNTAX_CALL;
    if (node->kind >= SYNTAX_RETURN && node->kind <= SYNTAX_DISABLE)
        return true;
    for (uint32_t i = 0; i < node->count; i++)
        if (node->children[i] && changes_state(evaluator, node->children[i], node->kind < SYNTAX_IDENTIFIER))
            return true;
    return false;
}

bool affects_hardware(Evaluator *evaluator, const SyntaxNode *node) {
    return changes_state(evaluator, node, true);
}

// Signals and locals that are mentioned, other than as the target of an assignment.
static void collect_reads(Evaluator *evaluator, const SyntaxNode *node, const SyntaxNode *target,
                          IndexArray *reads) {
    if (!node || node == target)
        return;
    Reference reference;
    if ((node->kind == SYNTAX_IDENTIFIER || node->kind == SYNTAX_MEMBER) &&
        reference_resolve(evaluator, node, false, &reference) && reference.symbol &&
        (reference.symbol->kind == SYMBOL_SIGNAL || reference.symbol->kind == SYMBOL_LOCAL) &&
        !reference.lacks_index && !reference.symbol->is_undeclared) {
        NodeId value = read_reference(evaluator, node).node;
        if (value)
            array_push(reads, value);
    }
    elab_take_failure(evaluator->elab);
    for (uint32_t i = 0; i < node->count; i++)
        collect_reads(evaluator, node->children[i], is_assignment(node) ? root_of(node->children[0]) : target,
                      reads);
}

// One node for all that the text reads, or NO_NODE.
static NodeId inputs_of(Evaluator *evaluator, const SyntaxNode *node) {
    IndexArray reads = {0};
    collect_reads(evaluator, node, NULL, &reads);
    indices_sort_unique(&reads);
    uint64_t width = 0;
    for (size_t i = 0; i < reads.count; i++)
        width += circuit_width(evaluator->circuit, reads.items[i]);
    NodeId inputs = elab_allows(evaluator->elab, LIMIT_MEMORY_BITS, width + 1, node->span.begin)
                        ? circuit_concat(evaluator->circuit, reads.items, reads.count)
                        : NO_NODE;
    array_free(&reads);
    return inputs;
}

static NodeId add_box(Lowering *lowering, Box box, const NodeId *inputs, size_t input_count, uint32_t width) {
    array_push(&lowering->circuit->boxes, box);
    return circuit_fresh(lowering->circuit, OP_BOX, MAX_OF(width, 1),
                         (uint32_t)lowering->circuit->boxes.count - 1, inputs, input_count);
}

static NodeId text_box(Evaluator *evaluator, const SyntaxNode *node, NodeId inputs, uint32_t width) {
    return add_box(evaluator->lowering, (Box){.scope = evaluator->lowering->scope, .span = node->span},
                   &inputs, inputs != NO_NODE, width);
}

static bool box_target(Evaluator *evaluator, const SyntaxNode *assign, const SyntaxNode *target,
                       NodeId inputs) {
    References parts = {0};
    uint32_t width = (uint32_t)target_resolve(evaluator, target, &parts)->width;
    if (!elab_failed(evaluator->elab)) {
        NodeId value = text_box(evaluator, assign, inputs, width);
        if (evaluator->mode == RUN_CONTINUOUS)
            target_drive(evaluator, &parts, (Drive){.value = value, .strength = DRIVE_GUESS}, assign);
        else
            target_write(evaluator, &parts, value, assign->flags & SYNTAX_NONBLOCKING, assign);
    }
    array_free(&parts);
    return !elab_take_failure(evaluator->elab).kind;
}

// Where an index cannot be lowered either, the box gives all of the variable.
static void box_targets(Evaluator *evaluator, const SyntaxNode *node, NodeId inputs) {
    if (is_assignment(node) && !box_target(evaluator, node, node->children[0], inputs))
        box_target(evaluator, node, root_of(node->children[0]), inputs);
    for (uint32_t i = 0; i < node->count; i++)
        if (node->children[i])
            box_targets(evaluator, node->children[i], inputs);
}

static void report(Evaluator *evaluator) {
    if (evaluator->lowering->must_restart) // the failure may come from a wrong guess
        elab_take_failure(evaluator->elab);
    elab_report_failure(evaluator->elab);
}

void box_failed(Evaluator *evaluator, const SyntaxNode *node) {
    report(evaluator);
    if (evaluator->elab->is_aborted)
        return;
    statement_begin(evaluator, node, node->span, node->span);
    box_targets(evaluator, node, inputs_of(evaluator, node));
}

NodeId box_failed_value(Evaluator *evaluator, const SyntaxNode *node, uint32_t width) {
    report(evaluator);
    return text_box(evaluator, node, evaluator->elab->is_aborted ? NO_NODE : inputs_of(evaluator, node),
                    width);
}

// ---- Instances. Their directions are not known: a connection is an output if nothing else drives it. ----

typedef struct {
    Lowering *lowering;
    size_t known_drives; // those from before any box
    Map driven_of_net;   // -> index in `driven`
    WordArray driven;    // a bit for each of a net's
} Guesser;

static const uint64_t *driven_bits(Guesser *guesser, const Symbol *symbol) {
    const Lowering *lowering = guesser->lowering;
    uint32_t first = map_intern(&guesser->driven_of_net, symbol->net, (uint32_t)guesser->driven.count);
    if (first < guesser->driven.count)
        return guesser->driven.items + first;
    array_resize(&guesser->driven, first + bits_words(symbol->type->width));
    for (uint32_t index = lowering->nets.items[symbol->net].last_drive; index != NO_INDEX;
         index = lowering->drives.items[index].previous) {
        Drive drive = lowering->drives.items[index];
        for (uint32_t bit = 0;
             index < guesser->known_drives && bit < circuit_width(lowering->circuit, drive.value); bit++)
            bits_set(guesser->driven.items + first, drive.offset + bit, true);
    }
    return guesser->driven.items + first;
}

static bool is_undriven(Guesser *guesser, const Reference *part, const SyntaxNode *at) {
    Reach reach;
    const Net *net = net_of(guesser->lowering, part->symbol, at);
    if (!net || net->initial || part->symbol->is_memory ||
        (part->symbol->is_port && part->symbol->direction == SYNTAX_INPUT) || !reference_reach(part, &reach))
        return false;
    const uint64_t *driven = driven_bits(guesser, part->symbol);
    for (int64_t bit = reach.from; bit < reach.to; bit++)
        if (bits_get(driven, (uint64_t)bit))
            return false;
    return true;
}

// Adds the connection's parts to `outputs`, or else its value to `inputs`.
static void guess_direction(Guesser *guesser, Evaluator *evaluator, const SyntaxNode *node,
                            References *outputs, IndexArray *inputs) {
    size_t known = outputs->count;
    bool is_output = is_target(evaluator, node);
    if (is_output)
        target_resolve(evaluator, node, outputs);
    for (size_t i = known; i < outputs->count && is_output; i++)
        is_output = is_undriven(guesser, &outputs->items[i], node);
    if (!is_output || elab_failed(evaluator->elab)) {
        outputs->count = known;
        elab_take_failure(evaluator->elab);
        NodeId value = evaluate_self(evaluator, node).node;
        if (!elab_take_failure(evaluator->elab).kind)
            array_push(inputs, value);
    }
}

typedef struct {
    const char *port;
    uint32_t place;
    const SyntaxNode *value;
} BoxPin;

typedef ARRAY(BoxPin) BoxPins;

static int compare_pins(const void *left, const void *right) {
    const BoxPin *a = left;
    const BoxPin *b = right;
    int order = strcmp(a->port, b->port);
    return order ? order : COMPARE(a->place, b->place);
}

// By the name of the port, so that the order in which they are written means nothing.
static BoxPins pins_of(const Elaborator *elab, const SyntaxNode *instance) {
    BoxPins pins = {0};
    for (uint32_t i = INSTANCE_FIRST_PORT; i < instance->count; i++) {
        const SyntaxNode *argument = instance->children[i];
        if (argument->count && argument->children[0])
            array_push(&pins, {elab_text(elab, argument->name), i, argument->children[0]});
    }
    array_sort(&pins, compare_pins);
    return pins;
}

static void box_instance(Guesser *guesser, const LiveItem *item) {
    Lowering *lowering = guesser->lowering;
    Elaborator *elab = lowering->elab;
    const SyntaxNode *node = item->node;
    Name type = node->children[INSTANCE_TYPE]->name;
    if (map_get(&elab->black_boxes, type) == MAP_ABSENT && !instance_definition(elab, type)) {
        bool is_module = !(node->flags & SYNTAX_GATE) && !syntax_definition(elab->syntax, type);
        Unread unread = {is_module ? "unknown-module" : "unsupported", elab_text(elab, type),
                         node->span.begin, NULL,
                         is_module ? "add its source, or give --liberty FILE or --blackbox NAME" : NULL};
        if (map_intern(&elab->reported_types, type, node->span.begin) == node->span.begin)
            diagnostics_add_unread(&elab->workspace->diagnostics, unread);
    }
    Evaluator evaluator = lowering_evaluator(lowering, item->space, RUN_CONTINUOUS);
    statement_begin(&evaluator, node, node->span, node->span);
    References outputs = {0};
    IndexArray inputs = {0};
    BoxPins pins = pins_of(elab, node);
    for (size_t i = 0; i < pins.count; i++)
        guess_direction(guesser, &evaluator, pins.items[i].value, &outputs, &inputs);
    array_free(&pins);
    uint64_t width = 0;
    for (size_t i = 0; i < outputs.count; i++)
        width += outputs.items[i].type->width;
    if (elab_allows(elab, LIMIT_WIDTH, width, node->span.begin)) {
        NodeId box = add_box(lowering, (Box){node->name, type, lowering->scope, node->span}, inputs.items,
                             inputs.count, (uint32_t)width);
        target_drive(&evaluator, &outputs, (Drive){.value = box, .strength = DRIVE_GUESS}, node);
    }
    elab_report_failure(elab);
    array_free(&outputs);
    array_free(&inputs);
}

void lower_box_instances(Lowering *lowering) {
    Guesser guesser = {.lowering = lowering, .known_drives = lowering->drives.count};
    for (size_t i = 0; i < lowering->boxes.count && !lowering->elab->is_aborted; i++)
        box_instance(&guesser, &lowering->boxes.items[i]);
    map_free(&guesser.driven_of_net);
    array_free(&guesser.driven);
}
