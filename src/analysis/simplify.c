// Enumerates cuts: sets of up to three earlier nodes that decide a node, each with its truth table. A cut
// whose table is a wire, an AND, an XOR or a MUX gives the node's form.
#include "analysis/simplify.h"

enum { CUT_LEAVES = 3, CUTS_KEPT = 4 };

typedef struct {
    uint32_t leaves[CUT_LEAVES]; // rising
    uint8_t count, table;
} Cut;

typedef struct {
    Cut cuts[CUTS_KEPT];
    uint8_t count;
} Cuts;

static const uint8_t VARIABLES[CUT_LEAVES] = {0xAA, 0xCC, 0xF0};

static uint8_t choose(uint8_t select, uint8_t if_zero, uint8_t if_one) {
    return (uint8_t)((select & if_one) | (~select & if_zero));
}

// The table's function of three other tables.
static uint8_t compose(uint8_t table, const uint8_t *arguments) {
    uint8_t rows[4];
    for (int i = 0; i < 4; i++)
        rows[i] =
            choose(arguments[0], (uint8_t) - (table >> 2 * i & 1), (uint8_t) - (table >> (2 * i + 1) & 1));
    return choose(arguments[2], choose(arguments[1], rows[0], rows[1]),
                  choose(arguments[1], rows[2], rows[3]));
}

static uint8_t cofactor(uint8_t table, int variable, bool value) {
    uint8_t half = table & (value ? VARIABLES[variable] : ~VARIABLES[variable]);
    return (uint8_t)(value ? half | half >> (1 << variable) : half | half << (1 << variable));
}

static void drop_idle_leaves(Cut *cut) {
    uint8_t arguments[CUT_LEAVES] = {0}, kept = 0;
    for (int i = 0; i < cut->count; i++) {
        if (cofactor(cut->table, i, false) == cofactor(cut->table, i, true))
            continue;
        arguments[i] = VARIABLES[kept];
        cut->leaves[kept++] = cut->leaves[i];
    }
    if (kept < cut->count)
        cut->table = compose(cut->table, arguments);
    cut->count = kept;
}

// False if together they have too many leaves.
static bool merge(const Cut *a, const Cut *b, const LogicNode *form, Cut *merged) {
    uint8_t of_a[CUT_LEAVES] = {0}, of_b[CUT_LEAVES] = {0};
    *merged = (Cut){0};
    for (int i = 0, j = 0; i < a->count || j < b->count; merged->count++) {
        if (merged->count == CUT_LEAVES)
            return false;
        uint32_t next_a = i < a->count ? a->leaves[i] : UINT32_MAX,
                 next_b = j < b->count ? b->leaves[j] : UINT32_MAX;
        merged->leaves[merged->count] = MIN_OF(next_a, next_b);
        if (next_a <= next_b)
            of_a[i++] = VARIABLES[merged->count];
        if (next_b <= next_a)
            of_b[j++] = VARIABLES[merged->count];
    }
    uint8_t left = compose(a->table, of_a) ^ (uint8_t)-literal_is_inverted(form->fanins[0]);
    uint8_t right = compose(b->table, of_b) ^ (uint8_t)-literal_is_inverted(form->fanins[1]);
    merged->table = form->kind == LOGIC_AND ? left & right : left ^ right;
    drop_idle_leaves(merged);
    return true;
}

// The literal of the cut's leaf that has this table, or LITERAL_FALSE.
static Literal leaf_with_table(const Cut *cut, uint8_t table) {
    for (int i = 0; i < cut->count; i++)
        if (table == VARIABLES[i] || (table ^ VARIABLES[i]) == 0xFF)
            return literal_when(literal_of(cut->leaves[i]), table == VARIABLES[i]);
    return LITERAL_FALSE;
}

static bool as_mux(const Cut *cut, LogicNode *form) {
    for (int select = 0; select < CUT_LEAVES; select++) {
        Literal if_zero = leaf_with_table(cut, cofactor(cut->table, select, false));
        Literal if_one = leaf_with_table(cut, cofactor(cut->table, select, true));
        if (if_zero && if_one) {
            *form = (LogicNode){LOGIC_MUX, {literal_of(cut->leaves[select]), if_zero, if_one}};
            return true;
        }
    }
    return false;
}

// Every function that depends on just two leaves is an AND or an XOR. Returns whether it is the inverse.
static bool as_binary(const Cut *cut, LogicNode *form) {
    uint32_t rows = cut->table & 0xF;
    *form = (LogicNode){LOGIC_XOR, {literal_of(cut->leaves[0]), literal_of(cut->leaves[1])}};
    if (__builtin_popcount(rows) == 2)
        return rows & 1;
    bool is_inverse = __builtin_popcount(rows) == 3;
    int row = __builtin_ctz(is_inverse ? ~rows : rows);
    *form = (LogicNode){LOGIC_AND,
                        {literal_when(form->fanins[0], row & 1), literal_when(form->fanins[1], row & 2)}};
    return is_inverse;
}

// Smaller cuts push out larger ones.
static void keep(Cuts *kept, const Cut *cut) {
    int largest = 0;
    for (int i = 0; i < kept->count; i++) {
        if (kept->cuts[i].count == cut->count &&
            !memcmp(kept->cuts[i].leaves, cut->leaves, cut->count * sizeof(uint32_t)))
            return;
        largest = kept->cuts[i].count >= kept->cuts[largest].count ? i : largest;
    }
    if (kept->count < CUTS_KEPT)
        kept->cuts[kept->count++] = *cut;
    else if (cut->count < kept->cuts[largest].count)
        kept->cuts[largest] = *cut;
}

static void simplify_binary(Simplified *simplified, Cuts *cuts, uint32_t node) {
    const LogicNode given = simplified->forms[node];
    uint32_t a = literal_node(given.fanins[0]), b = literal_node(given.fanins[1]);
    const Cut only_a = {{a}, 1, VARIABLES[0]}, only_b = {{b}, 1, VARIABLES[0]};
    bool is_settled = false;
    for (int i = -1; i < cuts[a].count; i++) {
        for (int j = -1; j < cuts[b].count; j++) {
            Cut cut;
            if (!merge(i < 0 ? &only_a : &cuts[a].cuts[i], j < 0 ? &only_b : &cuts[b].cuts[j], &given,
                       &cut) ||
                !cut.count)
                continue; // logic that is constant stays, since a dormant Trojan is such logic
            if (cut.count == 1) {
                simplified->equals[node] = leaf_with_table(&cut, cut.table);
                return;
            }
            keep(&cuts[node], &cut);
            if (cut.count == 2 && (i >= 0 || j >= 0)) {
                simplified->is_inverted[node] = as_binary(&cut, &simplified->forms[node]);
                is_settled = true;
            } else if (cut.count == CUT_LEAVES && !is_settled) {
                is_settled = as_mux(&cut, &simplified->forms[node]);
            }
        }
    }
}

// Whether the literal is a clock, or a reset or scan enable that is true in normal operation.
static bool lets_pass(const Logic *logic, const Controls *controls, Literal literal) {
    InputRole role = controls_role(controls, logic, literal_node(literal));
    if (role == INPUT_DATA)
        return false;
    return role == INPUT_CLOCK ||
           controls->inputs[literal_node(literal)].active == literal_is_inverted(literal);
}

void simplify_logic(Simplified *simplified, const Logic *logic, const Controls *controls) {
    *simplified = (Simplified){NEW(Literal, logic->node_count),
                               memory_copy(logic->nodes, logic->node_count, sizeof(LogicNode)),
                               NEW(bool, logic->node_count)};
    Cuts *cuts = NEW(Cuts, logic->node_count);
    for (uint32_t node = 0; node < logic->node_count; node++) {
        LogicNode *form = &simplified->forms[node];
        simplified->equals[node] = literal_of(node);
        for (uint32_t i = 0; i < logic_fanin_count(form); i++)
            form->fanins[i] = literal_mapped(simplified->equals, form->fanins[i]);
        if (form->kind == LOGIC_AND && lets_pass(logic, controls, form->fanins[0]))
            simplified->equals[node] = form->fanins[1];
        else if (form->kind == LOGIC_AND && lets_pass(logic, controls, form->fanins[1]))
            simplified->equals[node] = form->fanins[0];
        else if (form->kind == LOGIC_AND || form->kind == LOGIC_XOR)
            simplify_binary(simplified, cuts, node);
    }
    free(cuts);
}

void simplified_free(Simplified *simplified) {
    free(simplified->equals);
    free(simplified->forms);
    free(simplified->is_inverted);
}
