// Finds each goal's cheapest way by relaxation, then collects the needs along the chosen ways. While
// choosing, a need that two parts share is paid twice; in the recipe it counts once.
#include "analysis/recipe_goals.h"

#define UNMET UINT64_MAX

enum { MOST_PASSES = 256, LONGEST_LEAD = 16 };
static const uint64_t HIGHEST_COST = 1ULL << 48;

typedef struct {
    uint64_t cost;
    uint64_t shape; // of the whole derivation; settles ties without regard to order
    uint32_t way, stages;
    uint32_t lead; // one more than Need.lead, once it is part of the recipe
} Choice;

struct RecipeSolver {
    Goals goals;
    ARRAY(Choice) choices; // by goal
    IndexArray work;
    Recipe recipe;
};

RecipeSolver *recipe_solver_new(const Holding *holding) {
    RecipeSolver *solver = NEW(RecipeSolver, 1);
    solver->goals.holding = holding;
    return solver;
}

void recipe_solver_free(RecipeSolver *solver) {
    goals_free(&solver->goals);
    array_free(&solver->choices);
    array_free(&solver->work);
    array_free(&solver->recipe.needs);
    free(solver);
}

// Every step costs a little, so that no way leads round in a circle.
static Choice price(const RecipeSolver *solver, uint32_t index) {
    const Running *running = solver->goals.holding->running;
    const Way *way = &solver->goals.ways.items[index];
    Goal goal = solver->goals.goals.items[way->goal];
    bool is_wire = circuit_op(&running->circuit, goal.node) == OP_WIRE;
    Choice choice = {.cost = (uint64_t)way->cost * COST_PER_BIT + !is_wire, .way = index};
    for (uint32_t i = 0; i < way->part_count; i++) {
        const Choice *part = &solver->choices.items[solver->goals.parts.items[way->first_part + i]];
        if (part->cost == UNMET)
            return (Choice){.cost = UNMET};
        choice.cost = MIN_OF(choice.cost + part->cost, HIGHEST_COST);
        choice.shape += part->shape;
        choice.stages = MAX_OF(choice.stages, part->stages);
    }
    if (way->has_need)
        choice.shape +=
            hash_mix(running->shape[goal.node], hash_mix(goal.low, map_pair(goal.offset, goal.width)));
    choice.stages +=
        circuit_op(&running->circuit, goal.node) == OP_REGISTER && !way->has_need && way->part_count;
    return choice;
}

static bool relax(RecipeSolver *solver) {
    bool improved = false;
    for (uint32_t index = (uint32_t)solver->goals.ways.count; index--;) {
        Choice *best = &solver->choices.items[solver->goals.ways.items[index].goal];
        Choice choice = price(solver, index);
        if (choice.cost < best->cost ||
            (choice.cost == best->cost && choice.cost < HIGHEST_COST && choice.shape < best->shape)) {
            *best = choice;
            improved = true;
        }
    }
    return improved;
}

// A counter runs once, to the furthest value that is asked of it.
static void add_need(Recipe *recipe, Need need) {
    for (size_t i = 0; need.kind == NEED_COUNT && i < recipe->needs.count; i++) {
        Need *earlier = &recipe->needs.items[i];
        if (earlier->kind == NEED_COUNT && earlier->goal.node == need.goal.node) {
            *earlier = need.bits > earlier->bits ? need : *earlier;
            return;
        }
    }
    array_push(&recipe->needs, need);
}

static void collect_needs(RecipeSolver *solver) {
    const Goals *goals = &solver->goals;
    solver->choices.items[0].lead = 1;
    array_push(&solver->work, 0);
    while (solver->work.count) {
        uint32_t goal = array_pop(&solver->work);
        Choice choice = solver->choices.items[goal];
        const Way *way = &goals->ways.items[choice.way];
        uint32_t lead = choice.lead + (circuit_op(&goals->holding->running->circuit,
                                                  goals->goals.items[goal].node) == OP_REGISTER);
        for (uint32_t i = 0; i < way->part_count; i++) {
            uint32_t part = goals->parts.items[way->first_part + i];
            if (solver->choices.items[part].lead < MIN_OF(lead, LONGEST_LEAD)) {
                solver->choices.items[part].lead = MIN_OF(lead, LONGEST_LEAD);
                array_push(&solver->work, part);
            }
        }
    }
    for (size_t goal = 0; goal < solver->choices.count; goal++) {
        Choice choice = solver->choices.items[goal];
        if (choice.lead && goals->ways.items[choice.way].has_need) {
            Need need = goals->ways.items[choice.way].need;
            need.lead = choice.lead - 1;
            add_need(&solver->recipe, need);
        }
    }
}

const Recipe *recipe_solve(RecipeSolver *solver, const NodeId *targets, size_t count) {
    Recipe *recipe = &solver->recipe;
    recipe->needs.count = 0;
    recipe->bits = 0;
    recipe->stages = 0;
    recipe->is_possible = false;
    if (!goals_expand(&solver->goals, targets, count))
        return recipe;
    array_resize(&solver->choices, solver->goals.goals.count);
    for (size_t i = 0; i < solver->choices.count; i++)
        solver->choices.items[i] = (Choice){.cost = UNMET};
    for (unsigned pass = 0; pass < MOST_PASSES && relax(solver);)
        pass++;
    if (solver->choices.items[0].cost == UNMET)
        return recipe;
    recipe->is_possible = true;
    recipe->stages = solver->choices.items[0].stages;
    collect_needs(solver);
    for (size_t i = 0; i < recipe->needs.count; i++)
        recipe->bits += recipe->needs.items[i].bits;
    return recipe;
}
