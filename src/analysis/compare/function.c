// Matching by function, after van Eijk's register correspondence. All open parts of a kind start in one
// class and are given one value; a class splits wherever the pins of its members then differ, in random
// patterns or in one that SAT finds. A class of one old and one new part is matched at once, so that a real
// difference upstream does not spread to it.
#include "analysis/compare/pair.h"
#include "analysis/sat.h"

enum { RANDOM_WORDS = 4, PATTERNS = 64, CONFLICTS = 100, SIMULATION_WORK = 4 };
static const uint64_t WORK_BUDGET = 3000000000;

typedef struct {
    const Pair *pair;
    Literal *images;
    uint64_t *colours, *values; // by node
    IndexArray open, cone;
    uint64_t word, work;
} Refiner;

static uint64_t class_of(const Refiner *refiner, uint32_t node) {
    Literal image = refiner->images[node];
    return image == UNMATCHED ? refiner->colours[node] : literal_node(image);
}

// The classes have their values. Gives each open part a colour that takes in those of its pins.
static void add_pin_values(Refiner *refiner, uint64_t *colours) {
    const Pair *pair = refiner->pair;
    for (size_t i = 0; i < refiner->cone.count; i++) {
        uint32_t node = refiner->cone.items[i];
        Literal image = refiner->images[node];
        if (pair_is_gate(pair, node))
            refiner->values[node] = gate_word(&pair->nodes.items[node], refiner->values);
        else if (image <= LITERAL_TRUE)
            refiner->values[node] = -(uint64_t)image;
    }
    for (size_t i = 0; i < refiner->open.count; i++) {
        uint32_t count = 0;
        const Literal *pins = pair_inputs(pair, refiner->open.items[i], &count);
        for (uint32_t pin = 0; pin < count; pin++)
            colours[i] = hash_mix(colours[i], pattern_word(refiner->values, pins[pin]));
    }
    refiner->work += SIMULATION_WORK * (refiner->cone.count + 4 * refiner->open.count);
}

static void draw_values(Refiner *refiner) {
    refiner->word++;
    for (size_t i = 0; i < refiner->cone.count; i++)
        if (!pair_is_gate(refiner->pair, refiner->cone.items[i]))
            refiner->values[refiner->cone.items[i]] =
                random_patterns(class_of(refiner, refiner->cone.items[i]), refiner->word);
}

// ---- Patterns that tell the members of a class apart ----

typedef struct {
    LogicGraph graph;
    Literal *literals; // by node of the pair
    Sat *sat;
    uint32_t patterns;
} Miter;

static void miter_init(Miter *miter, const Refiner *refiner) {
    const Pair *pair = refiner->pair;
    *miter = (Miter){.literals = NEW(Literal, pair->nodes.count)};
    logic_graph_init(&miter->graph);
    Map leaves = {0};
    for (size_t i = 0; i < refiner->cone.count; i++) {
        uint32_t node = refiner->cone.items[i];
        if (pair_is_gate(pair, node)) {
            miter->literals[node] = logic_like(&miter->graph, pair->nodes.items[node], miter->literals);
        } else if (refiner->images[node] <= LITERAL_TRUE) {
            miter->literals[node] = refiner->images[node];
        } else {
            if (map_get(&leaves, class_of(refiner, node)) == MAP_ABSENT)
                map_put(&leaves, class_of(refiner, node), logic_leaf(&miter->graph, LOGIC_FREE));
            miter->literals[node] = map_get(&leaves, class_of(refiner, node));
        }
    }
    map_free(&leaves);
    miter->sat = sat_new(&miter->graph);
}

static bool can_differ(Miter *miter, const Pair *pair, uint32_t a, uint32_t b) {
    uint32_t count = 0;
    uint32_t other_count = 0;
    const Literal *pins = pair_inputs(pair, a, &count);
    const Literal *other_pins = pair_inputs(pair, b, &other_count);
    Literal differs = LITERAL_FALSE;
    for (uint32_t pin = 0; pin < MIN_OF(count, other_count); pin++)
        differs = logic_or(&miter->graph, differs,
                           logic_xor(&miter->graph, literal_mapped(miter->literals, pins[pin]),
                                     literal_mapped(miter->literals, other_pins[pin])));
    return sat_solve(miter->sat, &differs, 1, CONFLICTS) == SAT_POSSIBLE;
}

static void keep_pattern(Refiner *refiner, Miter *miter) {
    uint64_t lane = 1ULL << miter->patterns++ % PATTERNS;
    for (size_t i = 0; i < refiner->cone.count; i++) {
        uint32_t node = refiner->cone.items[i];
        if (!pair_is_gate(refiner->pair, node) && sat_knows(miter->sat, literal_node(miter->literals[node])))
            refiner->values[node] =
                (refiner->values[node] & ~lane) | (sat_value(miter->sat, miter->literals[node]) ? lane : 0);
    }
    refiner->work += refiner->cone.count;
}

// Asks about each member and the one before it that no pattern so far has parted it from, so that the
// patterns are many and varied.
static void add_solved_values(Refiner *refiner, uint64_t *colours) {
    Miter miter;
    miter_init(&miter, refiner);
    Map last_member = {0};
    draw_values(refiner);
    for (uint32_t i = 0; i < refiner->open.count && refiner->work + sat_work(miter.sat) < WORK_BUDGET; i++) {
        uint32_t before = map_get(&last_member, colours[i]);
        map_put(&last_member, colours[i], i);
        if (before == MAP_ABSENT ||
            !can_differ(&miter, refiner->pair, refiner->open.items[before], refiner->open.items[i]))
            continue;
        keep_pattern(refiner, &miter);
        if (miter.patterns % PATTERNS == 0) {
            add_pin_values(refiner, colours);
            draw_values(refiner);
        }
    }
    add_pin_values(refiner, colours);
    refiner->work += sat_work(miter.sat) + 10 * SIMULATION_WORK * refiner->cone.count;
    map_free(&last_member);
    sat_free(miter.sat);
    logic_graph_free(&miter.graph);
    free(miter.literals);
}

// ---- Refinement ----

// Returns the number of classes that are left.
static size_t refine(Refiner *refiner, bool solves) {
    uint64_t *colours = NEW(uint64_t, refiner->open.count);
    for (size_t i = 0; i < refiner->open.count; i++)
        colours[i] = refiner->colours[refiner->open.items[i]];
    for (unsigned word = 0; word < RANDOM_WORDS && !solves; word++) {
        draw_values(refiner);
        add_pin_values(refiner, colours);
    }
    if (solves)
        add_solved_values(refiner, colours);
    for (size_t i = 0; i < refiner->open.count; i++)
        refiner->colours[refiner->open.items[i]] = colours[i];
    free(colours);
    return match_unique_colours(refiner->pair, refiner->images, refiner->colours, &refiner->open);
}

// What never split is equal, but each output is a pin of its own.
static void match_classes(Refiner *refiner) {
    const Pair *pair = refiner->pair;
    Map first_member = {0};
    for (size_t i = 0; i < refiner->open.count; i++) {
        uint32_t node = refiner->open.items[i];
        if (pair->parts.items[node].kind != PART_OUTPUT)
            refiner->images[node] = literal_of(map_intern(&first_member, refiner->colours[node], node));
    }
    map_free(&first_member);
    match_in_order(pair, refiner->images, refiner->colours, &refiner->open);
}

void match_by_function(const Pair *pair, Literal *images) {
    Refiner refiner = {pair, images, NEW(uint64_t, pair->nodes.count),
                       .values = NEW(uint64_t, pair->nodes.count)};
    for (size_t i = 0; i < pair->members.count; i++) {
        uint32_t node = pair->members.items[i];
        const PairPart *part = &pair->parts.items[node];
        uint32_t distinction = part->kind == PART_INPUT ? node : part->kind == PART_OUTPUT ? part->detail : 0;
        refiner.colours[node] = hash_scramble(map_pair(part->label, distinction));
        if (images[node] == UNMATCHED && part->kind != PART_INPUT)
            array_push(&refiner.open, node);
    }
    size_t classes = 0;
    size_t open_at_cone = SIZE_MAX;
    unsigned idle_rounds = 0;
    while (refiner.open.count && idle_rounds < 2 && refiner.work < WORK_BUDGET) {
        size_t open = refiner.open.count;
        if (open < open_at_cone / 4 * 3) {
            array_free(&refiner.cone);
            refiner.cone = pair_cone(pair, &refiner.open);
            open_at_cone = open;
        }
        size_t before = classes;
        classes = refine(&refiner, idle_rounds == 1);
        idle_rounds = classes == before && open == refiner.open.count ? idle_rounds + 1 : 0;
    }
    match_classes(&refiner);
    array_free(&refiner.open);
    array_free(&refiner.cone);
    free(refiner.colours);
    free(refiner.values);
}
