// Runs statements. Loops are unrolled; after a jump that may have been taken, the rest runs under a guard.
#include "circuit/build.h"
#include "elab/lowering.h"

// How often a loop is unrolled while its condition is not constant.
enum { UNCERTAIN_TURNS = 1025 };
// Touching this many bits of a variable costs as much as an operator.
enum { BITS_PER_WORK = 32 };

typedef struct {
    Choice choice;
    uint32_t outer_branch;
} Guard;

// Guards nest as deep as a loop is long, so they are a list and no recursion.
typedef ARRAY(Guard) Guards;

static void guard_open(Evaluator *evaluator, Guards *guards, NodeId condition) {
    array_push(guards, {.outer_branch = evaluator->branch});
    choice_open_arm(evaluator->frame, &array_last(guards).choice, condition, evaluator->head);
    evaluator->branch = branch_add(evaluator, evaluator->branch, condition, true, evaluator->head);
}

static bool pay_for_frame(Evaluator *evaluator, const SyntaxNode *at) {
    uint64_t work = evaluator->frame->work / BITS_PER_WORK;
    evaluator->frame->work %= BITS_PER_WORK;
    return elab_spend(evaluator->elab, work, at->span.begin);
}

void join_arms(Evaluator *evaluator, Choice *choice) {
    const Elaborator *elab = evaluator->elab;
    uint64_t left = elab->work_limit - MIN_OF(elab->work, elab->work_limit);
    choice_join(evaluator->frame, choice, elab->is_aborted ? 0 : (left + 1) * BITS_PER_WORK);
}

static void guards_close(Evaluator *evaluator, Guards *guards, const SyntaxNode *at) {
    while (guards->count) {
        Guard *guard = &array_pop(guards);
        if (pay_for_frame(evaluator, at))
            choice_close_arm(evaluator->frame, &guard->choice);
        join_arms(evaluator, &guard->choice);
        evaluator->branch = guard->outer_branch;
    }
    array_free(guards);
}

static void set_flag(Evaluator *evaluator, const JumpTarget *target, bool value) {
    frame_write(evaluator->frame, target->flag, 0, circuit_number(evaluator->circuit, value, 1), NO_NODE);
}

void jump_target_push(Evaluator *evaluator, JumpTarget *target) {
    target->outer = evaluator->targets;
    target->depth = target->outer ? target->outer->depth + 1 : 0;
    target->flag = NO_INDEX;
    evaluator->targets = target;
}

void jump_target_pop(Evaluator *evaluator) {
    if (evaluator->targets->flag != NO_INDEX)
        set_flag(evaluator, evaluator->targets, false);
    evaluator->targets = evaluator->targets->outer;
}

// False if what follows is surely jumped over.
static bool goes_on(Evaluator *evaluator, Guards *guards) {
    Circuit *circuit = evaluator->circuit;
    NodeId jumped = NO_NODE;
    for (const JumpTarget *target = evaluator->targets; target; target = target->outer) {
        NodeId flag = target->flag == NO_INDEX ? NO_NODE : frame_read(evaluator->frame, target->flag, 0, 1);
        jumped = jumped && flag ? circuit_binary(circuit, OP_OR, jumped, flag) : jumped | flag;
    }
    if (!jumped || circuit_is_constant(circuit, jumped))
        return !elab_failed(evaluator->elab) && (!jumped || circuit_is_zero(circuit, jumped));
    guard_open(evaluator, guards, circuit_not(circuit, jumped));
    for (const JumpTarget *target = evaluator->targets; target; target = target->outer)
        if (target->flag != NO_INDEX)
            set_flag(evaluator, target, false);
    return !elab_failed(evaluator->elab);
}

static bool leads_to(const SyntaxNode *jump, const JumpTarget *target) {
    if (jump->kind == SYNTAX_DISABLE)
        return target->name == jump->name;
    if (jump->kind == SYNTAX_RETURN)
        return target->kind == JUMP_RETURN;
    return target->kind == (jump->kind == SYNTAX_BREAK ? JUMP_BREAK : JUMP_CONTINUE);
}

static void execute_jump(Evaluator *evaluator, const SyntaxNode *node) {
    JumpTarget *target = evaluator->targets;
    while (target && !leads_to(node, target))
        target = target->outer;
    if (!target) {
        elab_fail(evaluator->elab, node, "jump out of something that does not enclose it");
        return;
    }
    if (node->kind == SYNTAX_RETURN && node->children[0] && target->result) {
        statement_begin(evaluator, node, node->span, node->span);
        variable_set(evaluator, target->result,
                     evaluate_as(evaluator, node->children[0], target->result->type), node);
    }
    Frame *frame = evaluator->frame;
    Variable flag = {.width = 1,
                     .call_depth = frame->call_depth,
                     .holds = true,
                     .held = circuit_number(evaluator->circuit, 0, 1)};
    target->flag = frame_variable(frame, map_pair(UINT32_MAX - frame->call_depth, target->depth), flag);
    set_flag(evaluator, target, true);
}

void execute_all(Evaluator *evaluator, const SyntaxNode *list) {
    Guards guards = {0};
    for (uint32_t i = 0; i < syntax_count(list) && (i == 0 || goes_on(evaluator, &guards)); i++)
        execute(evaluator, list->children[i]);
    guards_close(evaluator, &guards, list);
}

static void execute_block(Evaluator *evaluator, const SyntaxNode *node) {
    Namespace *outer = evaluator->space;
    evaluator->space = space_inside(evaluator->elab, outer, node);
    JumpTarget end = {.kind = JUMP_BLOCK, .name = node->name};
    if (node->name)
        jump_target_push(evaluator, &end);
    execute_all(evaluator, node);
    if (node->name)
        jump_target_pop(evaluator);
    evaluator->space = outer;
}

// A static variable of a clocked block gets a constant once; anywhere else the author means each time.
static void initialise(Evaluator *evaluator, Symbol *symbol, const SyntaxNode *declarator) {
    const SyntaxNode *given = declarator->children[1];
    if (!symbol_resolve(evaluator->elab, symbol) ||
        variable_of(evaluator, symbol, false, declarator) == MAP_ABSENT)
        return;
    NodeId value = given ? evaluate_as(evaluator, given, symbol->type)
                         : circuit_filled(evaluator->circuit, false, (uint32_t)symbol->type->width);
    if (symbol->kind == SYMBOL_SIGNAL && evaluator->mode == RUN_CLOCKED &&
        node_is_literal(evaluator->circuit, value))
        net_of(evaluator->lowering, symbol, declarator)->initial = value;
    else
        variable_set(evaluator, symbol, value, declarator);
}

static void execute_declaration(Evaluator *evaluator, const SyntaxNode *node) {
    for (uint32_t i = 1; i < node->count; i++) {
        const SyntaxNode *declarator = node->children[i];
        Symbol *symbol = symbol_find(evaluator->elab, evaluator->space, declarator->name);
        if (!symbol || symbol->direction || (symbol->kind != SYMBOL_LOCAL && symbol->kind != SYMBOL_SIGNAL))
            continue;
        if (declarator->children[1])
            statement_begin(evaluator, node, node->span, node->span);
        if (declarator->children[1] || symbol->kind == SYMBOL_LOCAL)
            initialise(evaluator, symbol, declarator);
    }
}

void execute_arm(Evaluator *evaluator, Choice *choice, NodeId condition, const SyntaxNode *body,
                 uint32_t branch) {
    uint32_t outer_branch = evaluator->branch;
    evaluator->branch = branch;
    choice->is_exhaustive |= !condition;
    if (!condition && !choice->arms.count) {
        execute(evaluator, body);
    } else {
        choice_open_arm(evaluator->frame, choice, condition, evaluator->head);
        execute(evaluator, body);
        choice_close_arm(evaluator->frame, choice);
    }
    evaluator->branch = outer_branch;
}

static void execute_if(Evaluator *evaluator, const SyntaxNode *node) {
    Circuit *circuit = evaluator->circuit;
    Choice choice = {0};
    uint32_t otherwise = evaluator->branch;
    for (uint32_t i = 0; i < node->count && !choice.is_exhaustive && !elab_failed(evaluator->elab); i += 2) {
        if (i + 1 == node->count) {
            execute_arm(evaluator, &choice, NO_NODE, node->children[i], otherwise);
            break;
        }
        const SyntaxNode *test = node->children[i];
        Location begin = i ? test->span.begin : node->span.begin;
        evaluator->head =
            statement_begin(evaluator, test, (Span){begin, test->span.end}, (Span){begin, node->span.end});
        NodeId condition = evaluate_condition(evaluator, test);
        if (circuit_is_zero(circuit, condition))
            continue;
        execute_arm(evaluator, &choice, circuit_is_constant(circuit, condition) ? NO_NODE : condition,
                    node->children[i + 1],
                    branch_add(evaluator, otherwise, condition, true, evaluator->head));
        if (i + 2 < node->count)
            otherwise = branch_add(evaluator, otherwise, condition, false, evaluator->head);
    }
    join_arms(evaluator, &choice);
}

// The counting that a loop's head does is no hardware.
static void execute_unrecorded(Evaluator *evaluator, const SyntaxNode *list) {
    bool was_unrecorded = evaluator->is_unrecorded;
    evaluator->is_unrecorded = true;
    for (uint32_t i = 0; i < syntax_count(list); i++)
        execute(evaluator, list->children[i]);
    evaluator->is_unrecorded = was_unrecorded;
}

// Sets the variables of a `foreach` for this turn, the last changing fastest. False if there is no such turn.
static bool set_indices(Evaluator *evaluator, const SyntaxNode *node, uint64_t turn) {
    const Type *type = declared_type_of(evaluator, node->children[0]);
    ARRAY(Bounds) dimensions = {0};
    for (uint32_t i = 2; i < node->count; i++, type = type->element ? type->element : type)
        array_push(&dimensions, type->element ? type_bounds(type) : (Bounds){(int32_t)type->width - 1, 0});
    for (uint32_t i = (uint32_t)dimensions.count; i-- > 0;) {
        Symbol *index = node->children[i + 2]->name
                            ? symbol_find(evaluator->elab, evaluator->space, node->children[i + 2]->name)
                            : NULL;
        Bounds bounds = dimensions.items[i];
        if (!index)
            continue;
        uint64_t step = turn % bounds_count(bounds);
        turn /= bounds_count(bounds);
        variable_set(evaluator, index,
                     circuit_number(evaluator->circuit,
                                    (uint64_t)bounds.left + (bounds.left < bounds.right ? step : -step), 32),
                     node);
    }
    array_free(&dimensions);
    return turn == 0;
}

// `count` is that of a `repeat`.
static NodeId loop_condition(Evaluator *evaluator, const SyntaxNode *node, uint64_t turn, Value count) {
    Circuit *circuit = evaluator->circuit;
    if (node->kind == SYNTAX_FOREACH)
        return circuit_number(circuit, set_indices(evaluator, node, turn), 1);
    if (node->kind == SYNTAX_REPEAT) {
        uint32_t width = MAX_OF(circuit_width(circuit, count.node), 32) + 1;
        return circuit_signed_binary(circuit, OP_LESS, circuit_number(circuit, turn, width),
                                     circuit_resize(circuit, count.node, width, count.type->is_signed));
    }
    const SyntaxNode *test = node->children[node->kind == SYNTAX_FOR];
    if (!test || (node->kind == SYNTAX_DO_WHILE && turn == 0))
        return circuit_number(circuit, 1, 1);
    return evaluate_condition(evaluator, test);
}

static void execute_turns(Evaluator *evaluator, const SyntaxNode *node, const SyntaxNode *body) {
    Value count = node->kind == SYNTAX_REPEAT ? evaluate_self(evaluator, node->children[0]) : (Value){0};
    Guards guards = {0};
    for (uint64_t turn = 0, uncertain = 0; elab_spend(evaluator->elab, WORK_PER_STEP, node->span.begin);
         turn++) {
        evaluator->circuit->statement = evaluator->head;
        NodeId condition = loop_condition(evaluator, node, turn, count);
        if (circuit_is_zero(evaluator->circuit, condition))
            break;
        if (!circuit_is_constant(evaluator->circuit, condition)) {
            guard_open(evaluator, &guards, condition);
            if (++uncertain == UNCERTAIN_TURNS)
                elab_fail(evaluator->elab, node, "loop without a constant bound");
        }
        JumpTarget next_turn = {.kind = JUMP_CONTINUE};
        jump_target_push(evaluator, &next_turn);
        execute(evaluator, body);
        jump_target_pop(evaluator);
        if (!goes_on(evaluator, &guards))
            break;
        if (node->kind == SYNTAX_FOR)
            execute_unrecorded(evaluator, node->children[2]);
    }
    guards_close(evaluator, &guards, node);
}

static Span loop_head(const SyntaxNode *node) {
    const SyntaxNode *last = node->children[node->kind == SYNTAX_FOR];
    if (node->kind == SYNTAX_DO_WHILE)
        return last->span;
    return (Span){node->span.begin, last ? last->span.end : node->span.begin + 1};
}

static void execute_loop(Evaluator *evaluator, const SyntaxNode *node) {
    const SyntaxNode *body = node->children[node->kind == SYNTAX_FOR ? 3 : 1];
    Namespace *outer = evaluator->space;
    if (node->kind == SYNTAX_FOR || node->kind == SYNTAX_FOREACH)
        evaluator->space = space_inside(evaluator->elab, outer, node);
    evaluator->head = statement_begin(evaluator, node, loop_head(node), node->span);
    evaluator->loop_depth++;
    if (node->kind == SYNTAX_FOR)
        execute_unrecorded(evaluator, node->children[0]);
    JumpTarget end = {.kind = JUMP_BREAK};
    jump_target_push(evaluator, &end);
    execute_turns(evaluator, node, body);
    jump_target_pop(evaluator);
    evaluator->loop_depth--;
    evaluator->space = outer;
}

// Synthesis passes over delays, but not where they are all that lets a loop or an initial block go on.
static void execute_timed(Evaluator *evaluator, const SyntaxNode *node) {
    bool is_ignored = node->tag == TIMING_DELAY && evaluator->mode != RUN_INITIAL && !evaluator->loop_depth;
    if (node != evaluator->wait && !is_ignored)
        elab_fail(evaluator->elab, node, "%s inside a procedure",
                  node->tag == TIMING_DELAY ? "delay" : "wait for an event");
    execute(evaluator, node->children[0]);
}

static void execute_system_task(Evaluator *evaluator, const SyntaxNode *node) {
    const char *name = elab_text(evaluator->elab, node->name);
    bool is_hexadecimal = strcmp(name, "$readmemh") == 0;
    if (evaluator->mode == RUN_INITIAL && (is_hexadecimal || strcmp(name, "$readmemb") == 0))
        memory_load(evaluator, node, is_hexadecimal ? 4 : 1);
    else if (strcmp(name, "$cast") == 0 && node->count == 2)
        assign_value(evaluator, node->children[0], evaluate_self(evaluator, node->children[1]), false);
    else if (affects_hardware(evaluator, node))
        elab_fail(evaluator->elab, node, "%s outside an initial block", name);
}

static void execute_kind(Evaluator *evaluator, const SyntaxNode *node) {
    switch (node->kind) {
    case SYNTAX_BLOCK:
        execute_block(evaluator, node);
        break;
    case SYNTAX_DECLARATION:
        execute_declaration(evaluator, node);
        break;
    case SYNTAX_ASSIGN:
        statement_begin(evaluator, node, node->span, node->span);
        if (node->flags & SYNTAX_FORCE)
            elab_fail(evaluator->elab, node, "force or procedural assign");
        assign_evaluate(evaluator, node);
        break;
    case SYNTAX_IF:
        execute_if(evaluator, node);
        break;
    case SYNTAX_CASE:
        execute_case(evaluator, node);
        break;
    case SYNTAX_FOR:
    case SYNTAX_FOREACH:
    case SYNTAX_WHILE:
    case SYNTAX_DO_WHILE:
    case SYNTAX_REPEAT:
        execute_loop(evaluator, node);
        break;
    case SYNTAX_RETURN:
    case SYNTAX_BREAK:
    case SYNTAX_CONTINUE:
    case SYNTAX_DISABLE:
        execute_jump(evaluator, node);
        break;
    case SYNTAX_TIMED:
        execute_timed(evaluator, node);
        break;
    case SYNTAX_CALL:
        statement_begin(evaluator, node, node->span, node->span);
        call_evaluate(evaluator, node);
        break;
    case SYNTAX_SYSTEM_CALL:
        execute_system_task(evaluator, node);
        break;
    case SYNTAX_UNSUPPORTED:
        elab_fail(evaluator->elab, node, "%s", elab_text(evaluator->elab, node->name));
        break;
    default:
        break;
    }
}

static bool waits(const SyntaxNode *node) {
    for (uint32_t i = 0; node && i < node->count; i++)
        if (waits(node->children[i]))
            return true;
    return node && node->kind == SYNTAX_TIMED;
}

void execute(Evaluator *evaluator, const SyntaxNode *statement) {
    Elaborator *elab = evaluator->elab;
    if (!elab_enter(elab, statement))
        return;
    uint32_t head = evaluator->head;
    execute_kind(evaluator, statement);
    evaluator->head = head;
    pay_for_frame(evaluator, statement);
    elab_leave(elab);
    if (!elab_failed(elab) || elab->is_aborted)
        return;
    // A wait holds up what follows it, so it is never judged alone.
    bool is_outermost =
        !evaluator->loop_depth && !evaluator->frame->call_depth && evaluator->mode > RUN_CONTINUOUS;
    if (waits(statement))
        return;
    if (!affects_hardware(evaluator, statement))
        elab_take_failure(elab);
    else if (is_outermost)
        box_failed(evaluator, statement);
}
