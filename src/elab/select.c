// Follows a name through scopes, fields, indices and slices.
#include "elab/select.h"

#include "circuit/build.h"
#include "elab/instances.h"
#include "elab/lowering.h"

// An index that starts this near 0 is used as it is, without a subtraction.
enum { NEAR_ZERO = 16 };

bool is_reference(const SyntaxNode *node) {
    return node->kind >= SYNTAX_IDENTIFIER && node->kind <= SYNTAX_SLICE;
}

static bool start_at(Evaluator *evaluator, Symbol *symbol, Reference *reference) {
    if (!symbol_resolve(evaluator->elab, symbol))
        return false;
    reference->symbol = symbol;
    reference->type = symbol->type;
    reference->element = 0;
    reference->lacks_index = symbol->kind == SYMBOL_SIGNAL && type_is_unpacked_array(symbol->type);
    return true;
}

static void add_window(Evaluator *evaluator, Reference *reference, Window window, const SyntaxNode *at) {
    Window *last = reference->window_count ? &reference->windows[reference->window_count - 1] : NULL;
    if (last && !last->index && !window.index && window.offset >= 0 &&
        window.offset + window.width <= last->width) {
        last->offset += window.offset;
        last->width = window.width;
    } else if (reference->window_count == MAX_WINDOWS) {
        elab_fail(evaluator->elab, at, "more than %d variable selects", MAX_WINDOWS / 2);
    } else {
        reference->windows[reference->window_count++] = window;
    }
}

// The index less `lowest`, as an unsigned number that is large where that would be negative.
static NodeId counted_from(Circuit *circuit, Value index, int64_t lowest) {
    uint32_t width = circuit_width(circuit, index.node);
    bool is_signed =
        index.type->is_signed && !circuit_is_zero(circuit, circuit_slice(circuit, index.node, width - 1, 1));
    if (!lowest && (!is_signed || width >= 32))
        return index.node;
    uint32_t needed = 64 - (uint32_t)__builtin_clzll((uint64_t)llabs(lowest) | 1);
    width = is_signed || lowest > 0 ? MAX_OF(width, 32) + 1 : MAX_OF(width, needed) + 1;
    NodeId start = circuit_resize(circuit, circuit_number(circuit, (uint64_t)lowest, 64), width, true);
    return circuit_binary(circuit, OP_SUBTRACT, circuit_resize(circuit, index.node, width, is_signed), start);
}

// An index such as `8 * i` takes every eighth value only.
static void skip_impossible_indices(Circuit *circuit, Window *window) {
    while (circuit_width(circuit, window->index) > 1 && window->count > 1 &&
           circuit_is_zero(circuit, circuit_slice(circuit, window->index, 0, 1))) {
        window->index = circuit_slice(circuit, window->index, 1, circuit_width(circuit, window->index) - 1);
        window->step *= 2;
        window->count = (window->count + 1) / 2;
    }
    uint32_t width = circuit_width(circuit, window->index);
    if (width < 32)
        window->count = MIN_OF(window->count, 1U << width);
}

// The elements from `index + first` to `index + first + count - 1`.
typedef struct {
    Value index;
    int64_t first, count;
} Selection;

static Window window_on(Circuit *circuit, const Type *array, Selection selection) {
    int64_t stride = (int64_t)array->element->width;
    bool ascends = array->left < array->right;
    Window window = {.width = (uint32_t)(selection.count * stride), .step = ascends ? -stride : stride};
    int64_t start = MIN_OF(array->left, array->right) - selection.first - (selection.count - 1);
    int64_t last = MAX_OF(array->left, array->right) - selection.first;
    if (circuit_is_constant(circuit, selection.index.node)) {
        start = node_integer(circuit, selection.index.node, selection.index.type->is_signed);
    } else {
        if (start > 0 ? start <= NEAR_ZERO : !selection.index.type->is_signed)
            start = 0;
        window.index = counted_from(circuit, selection.index, start);
        window.count = (uint32_t)MAX_OF(last - start + 1, 1);
        skip_impossible_indices(circuit, &window);
    }
    int64_t lowest = start + selection.first;
    window.offset =
        stride * (ascends ? array->right - (lowest + selection.count - 1) : lowest - array->right);
    return window;
}

static NodeId times(Circuit *circuit, NodeId value, uint64_t factor, uint32_t width) {
    return circuit_binary(circuit, OP_MULTIPLY, circuit_resize(circuit, value, width, false),
                          circuit_number(circuit, factor, width));
}

// Words are numbered from the lowest index of each dimension. A bad index makes an address past the end.
static void add_to_address(Circuit *circuit, Reference *reference, const Type *array, Value index) {
    NodeId position = counted_from(circuit, index, MIN_OF(array->left, array->right));
    if (!reference->address) {
        reference->address = position;
        return;
    }
    uint64_t count = bounds_count(type_bounds(array));
    uint32_t width = circuit_width(circuit, reference->address) + 65 - (uint32_t)__builtin_clzll(count);
    uint32_t compared = MAX_OF(circuit_width(circuit, position), 34);
    NodeId is_inside = circuit_binary(circuit, OP_LESS, circuit_resize(circuit, position, compared, false),
                                      circuit_number(circuit, count, compared));
    NodeId address = circuit_binary(circuit, count & (count - 1) ? OP_ADD : OP_OR,
                                    times(circuit, reference->address, count, width),
                                    circuit_resize(circuit, position, width, false));
    width = circuit_is_ones(circuit, is_inside) ? width : MAX_OF(width, 34);
    reference->address = circuit_mux(circuit, is_inside, circuit_filled(circuit, true, width),
                                     circuit_resize(circuit, address, width, false));
}

static Value evaluate_index(Evaluator *evaluator, const SyntaxNode *node) {
    Value index = evaluate_self(evaluator, node);
    if (index.type->form == FORM_REAL)
        return (Value){evaluate_as(evaluator, node, type_integer(evaluator->elab)),
                       type_integer(evaluator->elab)};
    return index;
}

static Value integer_value(Evaluator *evaluator, int64_t value) {
    return (Value){circuit_number(evaluator->circuit, (uint64_t)value, 32), type_integer(evaluator->elab)};
}

static Selection selection_of(Evaluator *evaluator, const SyntaxNode *node, bool wants_index) {
    Selection selection = {.count = 1};
    if (node->kind == SYNTAX_SLICE && node->tag == SLICE_RANGE) {
        Bounds bounds = {.left = evaluate_integer(evaluator, node->children[1])};
        bounds.right = evaluate_integer(evaluator, node->children[2]);
        selection.count = (int64_t)bounds_count(bounds);
        if (wants_index)
            selection.index = integer_value(evaluator, MIN_OF(bounds.left, bounds.right));
        return selection;
    }
    if (node->kind == SYNTAX_SLICE) {
        selection.count = evaluate_integer(evaluator, node->children[2]);
        selection.first = node->tag == SLICE_DOWN ? 1 - selection.count : 0;
        if (selection.count < 1)
            elab_fail(evaluator->elab, node, "part-select without bits");
    }
    if (wants_index)
        selection.index = evaluate_index(evaluator, node->children[1]);
    return selection;
}

static const Type *as_array(Elaborator *elab, const Type *type, const SyntaxNode *at) {
    if (type->form == FORM_ARRAY)
        return type;
    if (type->form != FORM_BIT && type->form != FORM_STRUCT)
        elab_fail(elab, at, "select of a value that has no bits");
    return type_array(elab, type_bit(elab), (Bounds){(int32_t)type->width - 1, 0}, (Type){0}, at);
}

static void select_elements(Evaluator *evaluator, const SyntaxNode *node, bool wants_bits,
                            Reference *reference) {
    Elaborator *elab = evaluator->elab;
    Symbol *symbol = reference->symbol;
    if (symbol && symbol->kind == SYMBOL_LOOP) {
        reference->element = evaluate_integer(evaluator, node->children[1]);
        return;
    }
    bool is_scope = symbol && symbol_is_scope(symbol);
    const Type *array = as_array(elab, reference->type, node);
    Selection selection = selection_of(evaluator, node, wants_bits || is_scope);
    if (elab_failed(elab))
        return;
    reference->type = array->element;
    if (node->kind == SYNTAX_SLICE)
        reference->type = type_array(elab, array->element, (Bounds){(int32_t)(selection.count - 1), 0},
                                     (Type){.is_unpacked = array->is_unpacked}, node);
    bool picks_word = reference->lacks_index && node->kind == SYNTAX_INDEX;
    reference->lacks_index = reference->lacks_index && type_is_unpacked_array(reference->type);
    if (elab_failed(elab) || !(wants_bits || is_scope))
        return;
    if (symbol && picks_word && !reference->path &&
        memory_takes_index(evaluator, symbol, !circuit_is_constant(evaluator->circuit, selection.index.node),
                           node)) {
        add_to_address(evaluator->circuit, reference, array, selection.index);
        return;
    }
    if (!elab_allows(elab, LIMIT_WIDTH, MAX_OF(array->width, reference->type->width), node->span.begin))
        return;
    Window window = window_on(evaluator->circuit, array, selection);
    if (!is_scope)
        add_window(evaluator, reference, window, node);
    else if (window.index || window.offset < 0 || window.offset + window.width > (int64_t)array->width)
        elab_fail(elab, node, "index of '%s' that is not a constant within its range",
                  elab_text(elab, symbol->name));
    else
        reference->element += window.offset;
}

Namespace *reference_scope(Evaluator *evaluator, const Reference *reference, const SyntaxNode *at) {
    Namespace *space = symbol_element(evaluator->elab, reference->symbol, reference->element);
    if (!space)
        elab_fail(evaluator->elab, at, "path through '%s'",
                  elab_text(evaluator->elab, reference->symbol->name));
    return space;
}

static void add_hop(Elaborator *elab, Reference *reference, const Instance *instance) {
    Hop hop = {instance, reference->path};
    reference->path = arena_copy(&elab->arena, &hop, 1, sizeof hop);
}

static void enter_scope(Evaluator *evaluator, Namespace *space, const SyntaxNode *node,
                        Reference *reference) {
    Elaborator *elab = evaluator->elab;
    if (space->kind == SPACE_INSTANCE) {
        add_hop(elab, reference, space->instance);
        space = space->instance->child->space;
    }
    Symbol *member = symbol_find(elab, space, node->name);
    if (!member)
        elab_fail_undeclared(elab, node, "undeclared", node->name);
    else if (member->kind != SYMBOL_MODPORT)
        start_at(evaluator, member, reference);
}

static void select_member(Evaluator *evaluator, const SyntaxNode *node, bool wants_bits,
                          Reference *reference) {
    const Field *field = type_field(reference->type, node->name);
    if (reference->symbol && symbol_is_scope(reference->symbol)) {
        Namespace *space = reference_scope(evaluator, reference, node);
        if (space)
            enter_scope(evaluator, space, node, reference);
    } else if (field) {
        reference->type = field->type;
        if (wants_bits)
            add_window(evaluator, reference,
                       (Window){.offset = (int64_t)field->offset, .width = (uint32_t)field->type->width},
                       node);
    } else if (reference->symbol && reference->symbol->is_undeclared) {
        elab_fail_undeclared(evaluator->elab, node, "undeclared", reference->symbol->name);
    } else if (reference->type->members) {
        Value result = enum_method(evaluator, node, NULL, wants_bits);
        *reference = (Reference){.value = result.node, .type = result.type};
    } else {
        elab_fail_undeclared(evaluator->elab, node, "undeclared", node->name);
    }
}

// A path may start at the name of the module that it stands in, or of the top.
static Namespace *named_module(Evaluator *evaluator, const SyntaxNode *node, Reference *reference) {
    Elaborator *elab = evaluator->elab;
    const Body *body = evaluator->space->body;
    bool is_rooted =
        node->kind == SYNTAX_MEMBER && strcmp(elab_text(elab, node->children[0]->name), "$root") == 0;
    if (!body || !elab->top || (!is_rooted && node->kind != SYNTAX_IDENTIFIER) ||
        (node->name != body->module->name && node->name != elab->options.top) ||
        (!is_rooted && symbol_lookup(elab, evaluator->space, node->name)))
        return NULL;
    if (node->name == body->module->name)
        return body->space;
    add_hop(elab, reference, NULL);
    return elab->top->space;
}

static void resolve_name(Evaluator *evaluator, const SyntaxNode *node, Reference *reference) {
    Elaborator *elab = evaluator->elab;
    Symbol *symbol = symbol_lookup_node(elab, evaluator->space, node);
    const Body *body = evaluator->space->body;
    // The scalar wires of a large netlist are entered only when its syntax tree names them.
    if (!symbol && node->kind == SYNTAX_IDENTIFIER && body && body->module->flags & SYNTAX_FLAT)
        symbol = symbol_add_implicit_net(elab, body->space, node->name);
    if (!symbol && node->kind == SYNTAX_IDENTIFIER && body && evaluator->mode > RUN_INITIAL &&
        !elab_failed(elab)) {
        symbol = symbol_add_implicit_net(elab, body->space, node->name);
        symbol->is_undeclared = true;
    }
    if (symbol)
        start_at(evaluator, symbol, reference);
    else
        elab_fail_undeclared(elab, node, "undeclared", node->name);
}

static void resolve(Evaluator *evaluator, const SyntaxNode *node, bool wants_bits, Reference *reference) {
    Elaborator *elab = evaluator->elab;
    if (!elab_enter(elab, node))
        return;
    Namespace *module =
        node->kind == SYNTAX_MEMBER ? named_module(evaluator, node->children[0], reference) : NULL;
    if (module) {
        enter_scope(evaluator, module, node, reference);
    } else if (node->kind == SYNTAX_IDENTIFIER || node->kind == SYNTAX_SCOPED) {
        resolve_name(evaluator, node, reference);
    } else if (!is_reference(node)) {
        Value value =
            wants_bits ? evaluate_self(evaluator, node) : (Value){NO_NODE, type_of(evaluator, node)};
        reference->value = value.node;
        reference->type = value.type;
    } else {
        resolve(evaluator, node->children[0], wants_bits, reference);
        if (!elab_failed(elab))
            (node->kind == SYNTAX_MEMBER ? select_member : select_elements)(evaluator, node, wants_bits,
                                                                            reference);
    }
    elab_leave(elab);
}

bool reference_resolve(Evaluator *evaluator, const SyntaxNode *node, bool wants_bits, Reference *reference) {
    memset(reference, 0, offsetof(Reference, windows));
    reference->type = type_bit(evaluator->elab);
    resolve(evaluator, node, wants_bits, reference);
    if (elab_failed(evaluator->elab))
        reference->type = type_bit(evaluator->elab);
    return !elab_failed(evaluator->elab);
}

Symbol *symbol_named_by(Elaborator *elab, Namespace *space, const SyntaxNode *node) {
    Frame frame = {0};
    Evaluator evaluator = constant_evaluator(elab, space, &frame);
    Reference reference;
    bool is_found = is_reference(node) && reference_resolve(&evaluator, node, false, &reference);
    frame_free(&frame);
    return is_found ? reference.symbol : NULL;
}
