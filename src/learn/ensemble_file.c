// Trees are stored in preorder, which needs no links: a 16-bit feature or leaf mark for each node, and beside
// them one number for each inner node (its threshold) and two for each leaf (its value and cover).
#include "learn/ensemble_file.h"

enum { LEAF_MARK = UINT16_MAX };
static const char DAMAGED[] = "its trees are damaged";

typedef struct {
    uint32_t kind, columns;
    float base;
    Calibration calibration;
} Header;

typedef ARRAY(uint16_t) Marks;
typedef ARRAY(float) Numbers;

static void write_tree(const Tree *tree, Marks *marks, Numbers *numbers) {
    uint32_t pending[TREE_DEPTH_LIMIT + 1] = {0};
    for (size_t count = 1; count;) {
        uint32_t index = pending[--count];
        const TreeNode *node = &tree->nodes.items[index];
        if (tree_is_leaf(tree, index)) {
            array_push(marks, LEAF_MARK);
            array_push(numbers, node->value);
            array_push(numbers, node->cover);
        } else {
            array_push(marks, (uint16_t)node->feature);
            array_push(numbers, node->threshold);
            pending[count++] = node->left + 1;
            pending[count++] = node->left;
        }
    }
}

void ensemble_write(const Ensemble *ensemble, ModelWriter *writer, const char *component) {
    Header header = {ensemble->kind, ensemble->columns, ensemble->base, ensemble->calibration};
    Marks marks = {0};
    Numbers numbers = {0};
    for (size_t i = 0; i < ensemble->trees.count; i++)
        write_tree(&ensemble->trees.items[i], &marks, &numbers);
    model_writer_add(writer, model_tag(component, "ensemble").text, &header, sizeof header);
    model_writer_add(writer, model_tag(component, "nodes").text, marks.items,
                     marks.count * sizeof *marks.items);
    model_writer_add(writer, model_tag(component, "numbers").text, numbers.items,
                     numbers.count * sizeof *numbers.items);
    model_writer_add(writer, model_tag(component, "features").text, ensemble->feature_weights.items,
                     ensemble->feature_weights.count * sizeof(float));
    array_free(&marks);
    array_free(&numbers);
}

typedef struct {
    const uint16_t *marks;
    const float *numbers;
    size_t marks_left, numbers_left;
    uint32_t columns;
} Reader;

// False unless the number is there and lies within the bounds.
static bool take_number(Reader *reader, float low, float high, float *number) {
    if (!reader->numbers_left)
        return false;
    reader->numbers_left--;
    *number = *reader->numbers++;
    return *number >= low && *number <= high;
}

static bool read_tree(Reader *reader, Tree *tree) {
    struct {
        uint32_t node, depth;
    } pending[TREE_DEPTH_LIMIT + 1] = {{0, 0}};
    array_reserve(&tree->nodes, 64);
    tree->nodes.count = 1;
    for (size_t count = 1; count;) {
        uint32_t index = pending[--count].node;
        uint32_t depth = pending[count].depth;
        if (!reader->marks_left)
            return false;
        reader->marks_left--;
        TreeNode node = {INFINITY, *reader->marks++, index, 0, 0};
        if (node.feature == LEAF_MARK) {
            node.feature = 0;
            tree->depth = MAX_OF(tree->depth, depth);
            if (!take_number(reader, -1e20F, 1e20F, &node.value) ||
                !take_number(reader, 1e-25F, 1e25F, &node.cover))
                return false;
        } else {
            if (node.feature >= reader->columns || depth == TREE_DEPTH_LIMIT ||
                !take_number(reader, -INFINITY, INFINITY, &node.threshold))
                return false;
            node.left = (uint32_t)tree->nodes.count;
            tree->nodes.count += 2;
            array_reserve(&tree->nodes, tree->nodes.count);
            for (uint32_t side = 2; side--; count++) {
                pending[count].node = node.left + side;
                pending[count].depth = depth + 1;
            }
        }
        tree->nodes.items[index] = node;
    }
    tree_sum_covers(tree);
    return true;
}

static bool read_parts(Ensemble *ensemble, const ModelFile *model, const char *component) {
    Reader reader = {.columns = ensemble->columns};
    reader.marks =
        model_file_array(model, model_tag(component, "nodes").text, sizeof(uint16_t), &reader.marks_left);
    reader.numbers =
        model_file_array(model, model_tag(component, "numbers").text, sizeof(float), &reader.numbers_left);
    if (!reader.marks || !reader.numbers)
        return false;
    while (reader.marks_left) {
        array_push(&ensemble->trees, (Tree){0});
        if (!read_tree(&reader, &array_last(&ensemble->trees)))
            return false;
    }
    if (reader.numbers_left)
        return false;
    reader.numbers =
        model_file_array(model, model_tag(component, "features").text, sizeof(float), &reader.numbers_left);
    if (!reader.numbers || (reader.numbers_left && reader.numbers_left != ensemble->columns))
        return false;
    array_resize(&ensemble->feature_weights, reader.numbers_left);
    for (size_t i = 0; i < ensemble->feature_weights.count; i++)
        if (!take_number(&reader, 0, 1, &ensemble->feature_weights.items[i]))
            return false;
    return true;
}

const char *ensemble_read(Ensemble *ensemble, const ModelFile *model, const char *component,
                          uint32_t columns) {
    *ensemble = (Ensemble){0};
    const Header *header = model_file_record(model, model_tag(component, "ensemble").text, sizeof *header);
    if (!header)
        return "it holds no trees for this method";
    if (header->columns != columns)
        return "it was trained on another set of features; train it again";
    if (header->kind > ENSEMBLE_SUM || !isfinite(header->base) ||
        !isfinite(header->calibration.extra_slope) || !isfinite(header->calibration.offset))
        return DAMAGED;
    *ensemble = (Ensemble){
        .kind = header->kind, .columns = columns, .base = header->base, .calibration = header->calibration};
    if (read_parts(ensemble, model, component))
        return NULL;
    ensemble_free(ensemble);
    return DAMAGED;
}
