// TreeSHAP in time linear in the tree.
//
// Follow the path to a leaf. For each feature j on it, let z be the share of the cover that passes its tests,
// and o be 1 if the row passes them, else 0. Shapley's weights are Beta integrals, so the leaf gives feature
// i
//
//     value × (o_i − z_i) × ∫₀¹ Π_{j≠i} (z_j + (o_j − z_j) t) dt.
//
// The integrand is a polynomial, which Gauss-Legendre quadrature integrates exactly from a few points. At
// those points one pass down the tree forms the products, and one pass up sums the leaves below each edge. An
// edge that tests a feature again takes back what the earlier test gave, and gives the new amount.
#include "learn/shap.h"

#include "base/parallel.h"

enum { POINT_LIMIT = TREE_DEPTH_LIMIT / 2, BLOCK_ROWS = 256 };

// Two quadrature points at a time.
typedef double Pair __attribute__((vector_size(16)));

// What the row did with the tests of an edge's feature, down to and including that edge.
typedef enum { FAILED_BEFORE, FAILS_HERE, PASSES, STANDING_COUNT } Standing;

typedef struct {
    uint32_t pairs;
    double at[POINT_LIMIT], weight[POINT_LIMIT];
} Quadrature;

// The edge that leads into a node.
typedef struct {
    uint32_t parent, feature;
    uint32_t earlier; // the nearest node above whose edge tests the same feature, or the root if none
    double share;     // z
} Edge;

typedef struct {
    const Tree *tree;
    uint32_t pairs;
    Edge *edges;
    Pair *factors, *credits; // by node, standing and pair
    Pair *products;          // by node and pair
    uint8_t *standings;
} Explainer;

// The roots of the Legendre polynomial, by Newton's method, moved to [0, 1].
static Quadrature quadrature_for(uint32_t depth) {
    Quadrature rule = {.pairs = MAX_OF((depth + 3) / 4, 1)};
    int points = 2 * (int)rule.pairs;
    for (int i = 0; i < points; i++) {
        double root = cos(acos(-1) * (i + 0.75) / (points + 0.5));
        double slope = 0;
        for (int step = 0; step < 6; step++) {
            double value = 1;
            double lower = 0;
            for (int degree = 1; degree <= points; degree++) {
                double next = ((2 * degree - 1) * root * value - (degree - 1) * lower) / degree;
                lower = value;
                value = next;
            }
            slope = points * (root * value - lower) / (root * root - 1);
            root -= value / slope;
        }
        rule.at[i] = (1 + root) / 2;
        rule.weight[i] = 1 / ((1 - root * root) * slope * slope);
    }
    return rule;
}

static void link_edges(const Tree *tree, Edge *edges) {
    const TreeNode *nodes = tree->nodes.items;
    edges[0].share = 1;
    for (uint32_t parent = 0; parent < tree->nodes.count; parent++) {
        if (tree_is_leaf(tree, parent))
            continue;
        uint32_t earlier = parent;
        while (earlier && edges[earlier].feature != nodes[parent].feature)
            earlier = edges[earlier].parent;
        uint32_t left = nodes[parent].left;
        double cover = (double)nodes[left].cover + nodes[left + 1].cover;
        for (uint32_t child = left; child < left + 2; child++)
            edges[child] = (Edge){parent, nodes[parent].feature, earlier,
                                  edges[earlier].share * nodes[child].cover / cover};
    }
}

// For each standing: what the edge multiplies the product by, and what it credits per unit of the sum below
// it.
static void tabulate_edge(Explainer *explainer, const Quadrature *rule, uint32_t node) {
    double share = explainer->edges[node].share;
    double earlier_share = explainer->edges[explainer->edges[node].earlier].share;
    for (size_t standing = 0; standing < STANDING_COUNT; standing++) {
        double gap = (standing == PASSES) - share;
        double earlier_gap = (standing != FAILED_BEFORE) - earlier_share;
        for (size_t pair = 0; pair < rule->pairs; pair++) {
            Pair at = {rule->at[2 * pair], rule->at[2 * pair + 1]};
            Pair weight = {rule->weight[2 * pair], rule->weight[2 * pair + 1]};
            Pair term = share + gap * at;
            Pair earlier_term = earlier_share + earlier_gap * at;
            size_t slot = ((size_t)node * STANDING_COUNT + standing) * rule->pairs + pair;
            explainer->factors[slot] = term / earlier_term;
            explainer->credits[slot] = weight * (gap / term - earlier_gap / earlier_term);
        }
    }
}

static inline __attribute__((always_inline)) void explain_row(const Explainer *explainer, size_t pairs,
                                                              const float *row, double *values) {
    const TreeNode *nodes = explainer->tree->nodes.items;
    size_t count = explainer->tree->nodes.count;
    const Edge *edges = explainer->edges;
    const Pair *factors = explainer->factors;
    const Pair *credits = explainer->credits;
    Pair *restrict products = explainer->products;
    uint8_t *restrict standings = explainer->standings;
    for (size_t left = 1; left < count; left += 2) {
        const Edge *edge = &edges[left];
        unsigned goes_right = row[edge->feature] > nodes[edge->parent].threshold;
        unsigned alive = standings[edge->earlier] == PASSES;
        for (unsigned side = 0; side < 2; side++) {
            size_t node = left + side;
            size_t standing = alive << (side == goes_right);
            standings[node] = (uint8_t)standing;
            for (size_t pair = 0; pair < pairs; pair++)
                products[node * pairs + pair] = products[edge->parent * pairs + pair] *
                                                factors[(node * STANDING_COUNT + standing) * pairs + pair];
        }
    }
    // On the way up, an inner node's product gives way to the sum of its leaves' values times their products.
    for (size_t end = count; end > 1; end -= 2) {
        size_t left = end - 2;
        Pair credit = {0, 0};
        for (size_t pair = 0; pair < pairs; pair++) {
            Pair sum = {0, 0};
            for (size_t node = left; node < end; node++) {
                Pair below =
                    products[node * pairs + pair] * (nodes[node].left == node ? nodes[node].value : 1.0);
                credit += below * credits[(node * STANDING_COUNT + standings[node]) * pairs + pair];
                sum += below;
            }
            if (edges[left].parent)
                products[edges[left].parent * pairs + pair] = sum;
        }
        values[edges[left].feature] += credit[0] + credit[1];
    }
}

static void add_tree(const Tree *tree, const Quadrature *rule, const float *rows, size_t count,
                     uint32_t columns, double *values) {
    size_t nodes = tree->nodes.count;
    size_t table = nodes * STANDING_COUNT * rule->pairs;
    Pair *space = memory_resize(NULL, 2 * table + nodes * rule->pairs, sizeof(Pair));
    Explainer explainer = {tree,          rule->pairs,       NEW(Edge, nodes),   space,
                           space + table, space + 2 * table, NEW(uint8_t, nodes)};
    link_edges(tree, explainer.edges);
    for (uint32_t node = 1; node < nodes; node++)
        tabulate_edge(&explainer, rule, node);
    explainer.standings[0] = PASSES;
    for (size_t pair = 0; pair < rule->pairs; pair++)
        explainer.products[pair] = (Pair){1, 1};
    for (size_t at = 0; at < count * columns; at += columns) {
        if (rule->pairs == 2) // depths 5 to 8, worth a loop of fixed length
            explain_row(&explainer, 2, rows + at, values + at);
        else
            explain_row(&explainer, rule->pairs, rows + at, values + at);
    }
    free(space);
    free(explainer.edges);
    free(explainer.standings);
}

void shap_add_tree(const Tree *tree, const float *rows, size_t count, uint32_t columns, double *values) {
    Quadrature rule = quadrature_for(tree->depth);
    add_tree(tree, &rule, rows, count, columns, values);
}

double shap_base(const Ensemble *ensemble) {
    double sum = 0;
    for (size_t i = 0; i < ensemble->trees.count; i++) {
        const Tree *tree = &ensemble->trees.items[i];
        double weighted = 0;
        double cover = 0;
        for (uint32_t node = 0; node < tree->nodes.count; node++) {
            if (tree_is_leaf(tree, node)) {
                weighted += (double)tree->nodes.items[node].value * tree->nodes.items[node].cover;
                cover += tree->nodes.items[node].cover;
            }
        }
        sum += weighted / cover;
    }
    return ensemble->base + sum / ensemble_voters(ensemble);
}

typedef struct {
    const Ensemble *ensemble;
    Quadrature rule;
    const float *rows;
    size_t count;
    double *values;
} Batch;

static void explain_block(void *context, size_t block, unsigned worker) {
    (void)worker;
    const Batch *batch = context;
    const Ensemble *ensemble = batch->ensemble;
    size_t count = MIN_OF(batch->count - block * BLOCK_ROWS, (size_t)BLOCK_ROWS);
    size_t start = block * BLOCK_ROWS * ensemble->columns;
    double *values = memset(batch->values + start, 0, count * ensemble->columns * sizeof *values);
    for (size_t i = 0; i < ensemble->trees.count; i++)
        add_tree(&ensemble->trees.items[i], &batch->rule, batch->rows + start, count, ensemble->columns,
                 values);
    for (size_t i = 0; i < count * ensemble->columns; i++)
        values[i] /= ensemble_voters(ensemble);
}

void shap_values(const Ensemble *ensemble, const float *rows, size_t count, unsigned jobs, double *values) {
    uint32_t depth = 0;
    for (size_t i = 0; i < ensemble->trees.count; i++)
        depth = MAX_OF(depth, ensemble->trees.items[i].depth);
    Batch batch = {ensemble, quadrature_for(depth), rows, count, NULL};
    batch.values = values;
    parallel_for((count + BLOCK_ROWS - 1) / BLOCK_ROWS, jobs, explain_block, &batch);
}
