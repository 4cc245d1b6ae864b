// Sums are kept in fixed point. They are then exact: a child's histogram is its parent's less its sibling's,
// and no result depends on the order of additions or on the number of threads.
#include "learn/cart.h"

#include "base/parallel.h"

// {force, stiffness << COUNT_BITS | rows}: one vector addition counts an example.
typedef int64_t Tally __attribute__((vector_size(16)));

enum {
    COUNT_BITS = 27,
    // Below this many rows, clearing and scanning whole histograms costs more than counting afresh.
    DENSE_ROWS = 400,
    THREADED_ROWS = 20000,
    LOOK_AHEAD = 8,
    ROWS_ABREAST = 8,
    MASK_WORDS = BIN_COUNT / 64,
};
static const double MINIMUM_GAIN = 1e-7;
// Where positives are rare the curvature is tiny, and a bare Newton step would overshoot by far.
static const double LARGEST_STEP = 8;

typedef struct {
    Tally tally;
    uint32_t row;
    float weight;
} Member;

typedef struct {
    Tally bins[BIN_COUNT];
} Histogram;

// A TreeNode over bins.
typedef struct {
    uint32_t left;
    uint16_t feature;
    uint8_t last_left_bin;
    float value;
} BinNode;

struct Cart {
    const BinnedTable *binned;
    const TreePlan *plan;
    double force_unit, stiffness_unit;
    ARRAY(Member) members, spare;
    IndexArray features;
    Histogram *levels[TREE_DEPTH_LIMIT + 1]; // one histogram for each feature; made when first needed
    Histogram sparse;                        // all zero between uses
    Tree tree;
    ARRAY(BinNode) bin_nodes;
};

// A node that is still to be grown.
typedef struct {
    uint32_t node, depth;
    Member *members;
    size_t count;
    Tally total;
    double low, high;      // what the monotone constraints leave for its values
    Histogram *histograms; // NULL if it is counted one feature at a time
} Branch;

typedef struct {
    double score;
    uint32_t feature;
    uint8_t last_left_bin;
    Tally left;
} Split;

static uint32_t tally_rows(Tally tally) {
    return (uint32_t)(tally[1] & ((1 << COUNT_BITS) - 1));
}

// The best value for a leaf, and how far it lowers the loss.
typedef struct {
    double value, score;
} Leaf;

static inline Leaf leaf_for(const Cart *cart, const Branch *branch, Tally tally) {
    double force = (double)tally[0] * cart->force_unit;
    double excess = fabs(force) - cart->plan->shape.l1;
    force = copysign(MAX_OF(excess, 0), force);
    double stiffness = (double)((tally[1] >> COUNT_BITS) + 1) * cart->stiffness_unit + cart->plan->shape.l2;
    double value = force / stiffness;
    value = MAX_OF(value, branch->low);
    value = MIN_OF(value, branch->high);
    return (Leaf){value, value * (2 * force - stiffness * value)};
}

static int trend_of(const Cart *cart, uint32_t feature) {
    return cart->plan->shape.trend ? cart->plan->shape.trend[feature] : 0;
}

// Tries a cut before each occupied bin. A cut lies in the middle of the empty bins that it spans.
static void scan_bins(const Cart *cart, const Branch *branch, uint32_t feature, const Histogram *histogram,
                      const uint64_t *occupied, Split *best) {
    uint32_t fewest = MAX_OF(cart->plan->shape.leaf_rows, 1);
    int trend = trend_of(cart, feature);
    Tally left = {0, 0};
    unsigned previous = 0;
    for (unsigned word = 0; word < MASK_WORDS; word++) {
        for (uint64_t rest = occupied[word]; rest; rest &= rest - 1) {
            unsigned bin = word * 64 + (unsigned)__builtin_ctzll(rest);
            if (tally_rows(left) >= fewest && branch->count - tally_rows(left) >= fewest) {
                Leaf below = leaf_for(cart, branch, left);
                Leaf above = leaf_for(cart, branch, branch->total - left);
                if (below.score + above.score > best->score && trend * (above.value - below.value) >= 0)
                    *best = (Split){below.score + above.score, feature, (uint8_t)((previous + bin - 1) / 2),
                                    left};
            }
            left += histogram->bins[bin];
            previous = bin;
        }
    }
}

static void scan_dense(const Cart *cart, const Branch *branch, size_t slot, Split *best) {
    const Histogram *histogram = &branch->histograms[slot];
    uint64_t occupied[MASK_WORDS] = {0};
    for (unsigned bin = 0; bin < BIN_COUNT; bin++)
        occupied[bin / 64] |= (uint64_t)(histogram->bins[bin][1] != 0) << bin % 64;
    scan_bins(cart, branch, cart->features.items[slot], histogram, occupied, best);
}

static void scan_sparse(Cart *cart, const Branch *branch, uint32_t feature, Split *best) {
    const uint8_t *column = cart->binned->bins + feature;
    size_t stride = cart->binned->columns;
    uint64_t occupied[MASK_WORDS] = {0};
    for (const Member *member = branch->members, *end = member + branch->count; member < end; member++) {
        unsigned bin = column[member->row * stride];
        cart->sparse.bins[bin] += member->tally;
        occupied[bin / 64] |= 1ULL << bin % 64;
    }
    scan_bins(cart, branch, feature, &cart->sparse, occupied, best);
    for (unsigned word = 0; word < MASK_WORDS; word++)
        for (uint64_t rest = occupied[word]; rest; rest &= rest - 1)
            cart->sparse.bins[word * 64 + (unsigned)__builtin_ctzll(rest)] = (Tally){0, 0};
}

// `left` is empty if no split beats a leaf with the given score.
static Split best_split(Cart *cart, const Branch *branch, double leaf_score) {
    Split best = {.score = leaf_score + MINIMUM_GAIN * (1 + fabs(leaf_score))};
    const TreePlan *plan = cart->plan;
    if (plan->features_a_split)
        random_shuffle(plan->random, cart->features.items, cart->features.count);
    for (size_t slot = 0; slot < cart->features.count; slot++) {
        if (plan->features_a_split && slot >= plan->features_a_split && tally_rows(best.left))
            break;
        if (branch->histograms)
            scan_dense(cart, branch, slot, &best);
        else
            scan_sparse(cart, branch, cart->features.items[slot], &best);
    }
    return best;
}

typedef struct {
    const Cart *cart;
    const Branch *branch;
    size_t parts;
} Counting;

static void count_features(void *context, size_t part, unsigned worker) {
    (void)worker;
    const Counting *counting = context;
    const Cart *cart = counting->cart;
    size_t first = cart->features.count * part / counting->parts;
    size_t slots = cart->features.count * (part + 1) / counting->parts - first;
    const uint32_t *features = cart->features.items + first;
    Histogram *restrict histograms = counting->branch->histograms + first;
    const Member *members = counting->branch->members;
    size_t count = counting->branch->count;
    size_t stride = cart->binned->columns;
    memset(histograms, 0, slots * sizeof *histograms);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *coming = cart->binned->bins + members[MIN_OF(i + LOOK_AHEAD, count - 1)].row * stride;
        for (size_t byte = 0; byte < stride; byte += 64)
            __builtin_prefetch(coming + byte);
        __builtin_prefetch(coming + stride - 1);
        const uint8_t *bins = cart->binned->bins + members[i].row * stride;
        Tally tally = members[i].tally;
#pragma GCC unroll 4
        for (size_t slot = 0; slot < slots; slot++)
            histograms[slot].bins[bins[features[slot]]] += tally;
    }
}

static void count_dense(Cart *cart, Branch *branch) {
    if (!cart->levels[branch->depth])
        cart->levels[branch->depth] = memory_aligned(cart->binned->columns, sizeof(Histogram));
    branch->histograms = cart->levels[branch->depth];
    Counting counting = {cart, branch,
                         branch->count < THREADED_ROWS ? 1 : parallel_workers(cart->plan->jobs)};
    parallel_for(counting.parts, cart->plan->jobs, count_features, &counting);
}

// Counts the smaller child, and turns the parent's histograms into the larger one's.
static void count_children(Cart *cart, const Branch *parent, Branch *children) {
    Branch *larger = &children[children[1].count > children[0].count];
    Branch *smaller = &children[larger == children];
    if (!parent->histograms || larger->count < DENSE_ROWS || larger->depth >= cart->plan->shape.depth)
        return;
    count_dense(cart, smaller);
    larger->histograms = parent->histograms;
    for (size_t slot = 0; slot < cart->features.count; slot++)
        for (unsigned bin = 0; bin < BIN_COUNT; bin++)
            larger->histograms[slot].bins[bin] -= smaller->histograms[slot].bins[bin];
}

// Stable, so that rows stay in the order of memory.
static void partition(Cart *cart, const Branch *branch, const Split *split) {
    const uint8_t *column = cart->binned->bins + split->feature;
    size_t stride = cart->binned->columns;
    Member *left = branch->members;
    Member *right = cart->spare.items;
    for (size_t i = 0; i < branch->count; i++) {
        Member member = branch->members[i];
        bool goes_right = column[member.row * stride] > split->last_left_bin;
        *left = *right = member;
        left += !goes_right;
        right += goes_right;
    }
    memcpy(left, cart->spare.items, (size_t)(right - cart->spare.items) * sizeof *left);
}

static void divide(Cart *cart, const Branch *branch, const Split *split, Branch *children) {
    uint32_t left = (uint32_t)cart->tree.nodes.count;
    array_resize(&cart->tree.nodes, left + 2);
    array_resize(&cart->bin_nodes, left + 2);
    float threshold = cart->binned->by_column[split->feature].edges[split->last_left_bin];
    cart->tree.nodes.items[branch->node] = (TreeNode){threshold, split->feature, left, 0, 0};
    cart->bin_nodes.items[branch->node] = (BinNode){left, (uint16_t)split->feature, split->last_left_bin, 0};
    partition(cart, branch, split);
    size_t count = tally_rows(split->left);
    children[0] = (Branch){left,        branch->depth + 1, branch->members, count,
                           split->left, branch->low,       branch->high,    NULL};
    children[1] = children[0];
    children[1].node++;
    children[1].members += count;
    children[1].count = branch->count - count;
    children[1].total = branch->total - split->left;
    int trend = trend_of(cart, split->feature);
    if (trend) {
        double middle = (leaf_for(cart, branch, children[0].total).value +
                         leaf_for(cart, branch, children[1].total).value) /
                        2;
        children[trend < 0].high = middle;
        children[trend > 0].low = middle;
    }
    count_children(cart, branch, children);
}

static void make_leaf(Cart *cart, const Branch *branch, double step) {
    double cover = 0;
    for (size_t i = 0; i < branch->count; i++)
        cover += branch->members[i].weight;
    float value = (float)(cart->plan->centre + cart->plan->step * step);
    cart->tree.nodes.items[branch->node] =
        (TreeNode){INFINITY, 0, branch->node, value, fmaxf((float)cover, 1e-20F)};
    cart->bin_nodes.items[branch->node] = (BinNode){branch->node, 0, UINT8_MAX, value};
    cart->tree.depth = MAX_OF(cart->tree.depth, branch->depth);
}

// In a classification tree, a branch with one class is finished.
static bool is_pure(const Cart *cart, const Branch *branch) {
    if (cart->plan->centre == 0)
        return false;
    for (size_t i = 1; i < branch->count; i++)
        if ((branch->members[i].tally[0] > 0) != (branch->members[0].tally[0] > 0))
            return false;
    return true;
}

static void enlist(Cart *cart, const Examples *examples, Branch *root) {
    double forces = 1e-30;
    double stiffnesses = 1e-30;
    for (size_t i = 0; i < examples->count; i++) {
        forces += fabsf(examples->items[i].force);
        stiffnesses += examples->items[i].stiffness;
    }
    cart->force_unit = ldexp(forces, -60);
    cart->stiffness_unit = ldexp(stiffnesses, COUNT_BITS - 62);
    double force_scale = 1 / cart->force_unit;
    double stiffness_scale = 1 / cart->stiffness_unit;
    array_reserve(&cart->members, examples->count + 1);
    array_reserve(&cart->spare, examples->count + 1);
    *root = (Branch){
        .members = cart->members.items, .count = examples->count, .low = -LARGEST_STEP, .high = LARGEST_STEP};
    for (size_t i = 0; i < examples->count; i++) {
        const Example *example = &examples->items[i];
        Tally tally = {(int64_t)(example->force * force_scale),
                       (int64_t)(example->stiffness * stiffness_scale) << COUNT_BITS | 1};
        root->members[i] = (Member){tally, example->row, example->weight};
        root->total += tally;
    }
}

// Depth first, so that one set of histograms for each level is enough.
Tree cart_grow(Cart *cart, const Examples *examples, const TreePlan *plan) {
    cart->plan = plan;
    cart->features.count = 0;
    array_append(&cart->features, plan->features->items, plan->features->count);
    cart->tree = (Tree){0};
    array_resize(&cart->tree.nodes, 1);
    array_resize(&cart->bin_nodes, 1);
    Branch pending[TREE_DEPTH_LIMIT + 1];
    enlist(cart, examples, &pending[0]);
    if (examples->count >= DENSE_ROWS && !plan->features_a_split)
        count_dense(cart, &pending[0]);
    for (size_t count = 1; count;) {
        Branch branch = pending[--count];
        Leaf leaf = leaf_for(cart, &branch, branch.total);
        Split split = {0};
        if (branch.depth < MIN_OF(plan->shape.depth, TREE_DEPTH_LIMIT) && !is_pure(cart, &branch))
            split = best_split(cart, &branch, leaf.score);
        if (!tally_rows(split.left)) {
            make_leaf(cart, &branch, leaf.value);
            continue;
        }
        Branch children[2];
        divide(cart, &branch, &split, children);
        pending[count++] = children[1];
        pending[count++] = children[0];
    }
    tree_sum_covers(&cart->tree);
    return cart->tree;
}

static inline uint32_t step_down(const BinNode *node, const uint8_t *bins) {
    return node->left + (bins[node->feature] > node->last_left_bin);
}

void cart_add_outputs(const Cart *cart, size_t first, size_t end, float *sums) {
    const BinNode *nodes = cart->bin_nodes.items;
    for (size_t row = first; row < end; row += ROWS_ABREAST) {
        const uint8_t *bins[ROWS_ABREAST];
        uint32_t at[ROWS_ABREAST] = {0};
        for (size_t i = 0; i < ROWS_ABREAST; i++)
            bins[i] = cart->binned->bins + MIN_OF(row + i, end - 1) * cart->binned->columns;
        for (uint32_t level = 0; level < cart->tree.depth; level++)
#pragma GCC unroll 8
            for (size_t i = 0; i < ROWS_ABREAST; i++)
                at[i] = step_down(&nodes[at[i]], bins[i]);
        for (size_t i = 0; i < ROWS_ABREAST && row + i < end; i++)
            sums[row + i] += nodes[at[i]].value;
    }
}

Cart *cart_new(const BinnedTable *binned) {
    Cart *cart = NEW(Cart, 1);
    cart->binned = binned;
    return cart;
}

void cart_free(Cart *cart) {
    for (size_t level = 0; level < COUNT_OF(cart->levels); level++)
        free(cart->levels[level]);
    array_free(&cart->members);
    array_free(&cart->spare);
    array_free(&cart->features);
    array_free(&cart->bin_nodes);
    free(cart);
}
