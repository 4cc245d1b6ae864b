// Libraries write one function in many ways: a multiplexer as two products, an AND-OR-invert multiplied out.
// Rebuilding small functions from their truth tables makes the circuit the same in any library.
#include "cells/cell_build.h"
#include "cells/truth.h"

enum { REBUILT_VARIABLES = 8, REBUILT_STEPS = 256 };

static bool is_leaf(const Cell *cell, StepId step) {
    return cell_operand_count(cell->steps.items[step].op) == 0;
}

// What a leaf reads, in an order that follows the pins.
static uint64_t leaf_key(const Cell *cell, StepId leaf) {
    const CellStep *step = &cell->steps.items[leaf];
    return map_pair(step->op << 8 | step->operands[1], step->operands[0]);
}

// The steps that `root` needs, in rising order. False if they are too many.
static bool collect_cone(const Cell *cell, StepId root, IndexArray *cone) {
    Map seen = {0};
    array_push(cone, root);
    for (size_t i = 0; i < cone->count && cone->count <= REBUILT_STEPS; i++) {
        const CellStep *step = &cell->steps.items[cone->items[i]];
        for (uint32_t k = 0; k < cell_operand_count(step->op); k++)
            if (map_intern(&seen, step->operands[k], (uint32_t)cone->count) == cone->count)
                array_push(cone, step->operands[k]);
    }
    map_free(&seen);
    indices_sort_unique(cone);
    return cone->count <= REBUILT_STEPS;
}

static uint32_t variable_place(const Cell *cell, const Truth *truth, StepId leaf) {
    uint32_t place = 0;
    while (place < truth->count && leaf_key(cell, truth->variables[place]) < leaf_key(cell, leaf))
        place++;
    return place;
}

static bool collect_variables(const Cell *cell, const IndexArray *cone, Truth *truth) {
    for (size_t i = 0; i < cone->count; i++) {
        StepId leaf = cone->items[i];
        if (leaf <= STEP_ONE || !is_leaf(cell, leaf))
            continue;
        uint32_t place = variable_place(cell, truth, leaf);
        if (place < truth->count && leaf_key(cell, truth->variables[place]) == leaf_key(cell, leaf))
            continue;
        if (truth->count == REBUILT_VARIABLES)
            return false;
        memmove(truth->variables + place + 1, truth->variables + place,
                (truth->count++ - place) * sizeof leaf);
        truth->variables[place] = leaf;
    }
    return true;
}

// A step's values for 64 entries of the table, from entry 64 × `word` on.
static uint64_t evaluate(const Cell *cell, const Truth *truth, StepId id, size_t word,
                         const uint64_t *values) {
    static const uint64_t PATTERNS[] = {0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc, 0xf0f0f0f0f0f0f0f0,
                                        0xff00ff00ff00ff00, 0xffff0000ffff0000, 0xffffffff00000000};
    const uint32_t *operands = cell->steps.items[id].operands;
    switch (cell->steps.items[id].op) {
    case CELL_CONSTANT:
        return -(uint64_t)operands[0];
    case CELL_NOT:
        return ~values[operands[0]];
    case CELL_AND:
        return values[operands[0]] & values[operands[1]];
    case CELL_OR:
        return values[operands[0]] | values[operands[1]];
    case CELL_XOR:
        return values[operands[0]] ^ values[operands[1]];
    case CELL_MUX:
        return (values[operands[1]] & ~values[operands[0]]) | (values[operands[2]] & values[operands[0]]);
    default: {
        uint32_t place = variable_place(cell, truth, id);
        return place < 6 ? PATTERNS[place] : -(uint64_t)(word >> (place - 6) & 1);
    }
    }
}

// The rebuilt function, unless it would be longer. `values` has room for every step up to `root`.
static StepId rebuilt(Cell *cell, StepId root, uint64_t *values) {
    if (is_leaf(cell, root))
        return root;
    IndexArray cone = {0};
    Truth truth = {0};
    if (collect_cone(cell, root, &cone) && collect_variables(cell, &cone, &truth)) {
        for (size_t word = 0; word < bits_words(1U << truth.count); word++) {
            for (size_t i = 0; i < cone.count; i++)
                values[cone.items[i]] = evaluate(cell, &truth, cone.items[i], word, values);
            for (size_t bit = 0; bit < 64; bit++)
                truth.entries[64 * word + bit] = values[root] >> bit & 1;
        }
        size_t before = cell->steps.count;
        StepId candidate = truth_synthesize(cell, &truth);
        if (cell->steps.count - before <= cone.count)
            root = candidate;
    }
    array_free(&cone);
    return root;
}

typedef ARRAY(StepId *) Roots;

static Roots roots_of(Cell *cell) {
    Roots roots = {0};
    for (size_t i = 0; i < cell->pins.count; i++) {
        array_push(&roots, &cell->pins.items[i].value);
        array_push(&roots, &cell->pins.items[i].enable);
    }
    for (size_t i = 0; i < cell->states.count; i++) {
        CellState *state = &cell->states.items[i];
        StepId *parts[] = {&state->next, &state->clock, &state->clear, &state->preset, &state->initial};
        array_append(&roots, (const void *)parts, COUNT_OF(parts));
    }
    return roots;
}

static void drop_unused_steps(Cell *cell, const Roots *roots) {
    StepId *moved = NEW(StepId, cell->steps.count); // first whether it is used, then where it went
    for (size_t i = 0; i < roots->count; i++)
        moved[*roots->items[i]] = true;
    for (size_t id = cell->steps.count; id--;)
        for (uint32_t k = 0; moved[id] && k < cell_operand_count(cell->steps.items[id].op); k++)
            moved[cell->steps.items[id].operands[k]] = true;
    StepId kept = 0;
    for (size_t id = 0; id < cell->steps.count; id++) {
        CellStep step = cell->steps.items[id];
        if (!moved[id] && id > STEP_ONE && step.op != CELL_STATE)
            continue;
        for (uint32_t k = 0; k < cell_operand_count(step.op); k++)
            step.operands[k] = moved[step.operands[k]];
        cell->steps.items[kept] = step;
        moved[id] = kept++;
    }
    cell->steps.count = kept;
    for (size_t i = 0; i < roots->count; i++)
        *roots->items[i] = moved[*roots->items[i]];
    free(moved);
}

static GateKind kind_of(const Cell *cell) {
    size_t outputs = 0;
    for (size_t i = 0; i < cell->pins.count; i++)
        outputs += cell->pins.items[i].is_output;
    if (cell->states.count)
        return GATE_STORAGE;
    if (!outputs)
        return GATE_PHYSICAL;
    size_t uses[CELL_MUX + 1] = {0};
    for (size_t i = 0; i < cell->steps.count; i++)
        uses[cell->steps.items[i].op]++;
    size_t inputs = cell->pins.count - outputs;
    if (!uses[CELL_PIN])
        return GATE_CONSTANT;
    if (inputs == 1)
        return GATE_BUFFER;
    bool only_selects = !uses[CELL_AND] && !uses[CELL_OR] && !uses[CELL_XOR] && !uses[CELL_PARAMETER];
    return only_selects && uses[CELL_MUX] && inputs >= uses[CELL_MUX] + 2 ? GATE_MUX : GATE_LOGIC;
}

void cell_finish(Cell *cell) {
    Roots roots = roots_of(cell);
    uint64_t *values = NEW(uint64_t, cell->steps.count);
    for (size_t i = 0; i < roots.count && !cell->parameters.count; i++)
        *roots.items[i] = rebuilt(cell, *roots.items[i], values);
    free(values);
    drop_unused_steps(cell, &roots);
    array_free(&roots);
    cell->kind = kind_of(cell);
}
