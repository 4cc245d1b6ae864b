// Splits a wide comparison into narrow ones:
//     count == 16'hbeef    becomes    (count[15:6] == 10'h2fb && count[5:0] == 6'h2f)
// An operand whose range is not written as numbers is cut by shifts and masks.
#include "base/bits.h"
#include "lab/rewrite/symbols.h"
#include "verilog/number.h"

enum { NARROWEST_SPLIT = 4, MOST_PARTS = 4, WIDEST_SPLIT = 1 << 12 };

typedef enum { OPERAND_OTHER, OPERAND_LITERAL, OPERAND_SLICED, OPERAND_MASKED } OperandKind;

typedef struct {
    OperandKind kind;
    const SyntaxNode *node; // the name alone, for OPERAND_SLICED
    uint32_t width;         // 0 if it is not known
    bool is_unsigned, is_signal;
    Number number;
    uint32_t left, right;
} Operand;

static bool read_range(const Symbols *symbols, const SyntaxNode *left, const SyntaxNode *right,
                       Operand *operand) {
    return small_literal(symbols, left, &operand->left) && small_literal(symbols, right, &operand->right);
}

static Operand read_operand(Rewriter *rewriter, const Symbols *symbols, const SyntaxNode *node) {
    Operand operand = {OPERAND_OTHER, .node = node};
    if (span_is_empty(rewriter_reach(rewriter, node->span)) ||
        (node->kind != SYNTAX_NUMBER && rewriter_is_from_macro(rewriter, node->span)))
        return operand;
    if (node->kind == SYNTAX_NUMBER) {
        Number number = number_decode(&rewriter->arena, names_text(symbols->names, node->name));
        OperandKind kind = rewriter_is_from_macro(rewriter, node->span) ? OPERAND_MASKED : OPERAND_LITERAL;
        return (Operand){number.unknown || number.is_fill ? OPERAND_OTHER : kind, node,
                         number.is_sized ? number.width : 0, !number.is_signed, .number = number};
    }
    bool is_slice = node->kind == SYNTAX_SLICE;
    const Symbol *symbol = symbols_resolve(symbols, is_slice ? node->children[0] : node);
    if (!symbol ||
        !(symbol_is_vector(symbol) || (symbol_is_parameter(symbol) && symbol->type->tag <= TYPE_INTEGER)))
        return operand;
    operand.kind = OPERAND_MASKED;
    operand.is_signal = symbol_is_vector(symbol);
    operand.is_unsigned = is_slice || (operand.is_signal && !symbol->is_signed);
    const SyntaxNode *range = symbol->type->children[0] ? symbol->type->children[0]->children[0] : NULL;
    bool has_range = is_slice ? node->tag == SLICE_RANGE &&
                                    read_range(symbols, node->children[1], node->children[2], &operand)
                              : range && range->kind == SYNTAX_RANGE &&
                                    read_range(symbols, range->children[0], range->children[1], &operand);
    if (has_range && operand.is_signal) {
        operand.kind = OPERAND_SLICED;
        operand.node = is_slice ? node->children[0] : node;
        operand.width = MAX_OF(operand.left, operand.right) - MIN_OF(operand.left, operand.right) + 1;
    }
    return operand;
}

static void write_literal_part(Rewriter *rewriter, const Number *number, uint32_t low, uint32_t width) {
    uint64_t *bits = ARENA_NEW(&rewriter->arena, uint64_t, bits_words(width));
    if (low < number->width)
        bits_copy(bits, 0, number->value, low, MIN_OF(width, number->width - low));
    Text digits = {0};
    bits_append_hex(&digits, bits, width);
    patch_write(rewriter, "%u'h%s", width, text_string(&digits));
    array_free(&digits);
}

static uint32_t significant_bits(const Number *number) {
    uint32_t width = number->width;
    while (width && !bits_get(number->value, width - 1))
        width--;
    return width;
}

// The bits from `low` up to `high`; the last part takes in all that lie above.
static void write_part(Rewriter *rewriter, const Operand *operand, uint32_t low, uint32_t high,
                       bool is_last) {
    if (operand->kind == OPERAND_LITERAL) {
        high = is_last ? MAX_OF(high, significant_bits(&operand->number)) : high;
        write_literal_part(rewriter, &operand->number, low, high - low);
    } else if (operand->kind == OPERAND_SLICED) {
        int step = operand->left >= operand->right ? 1 : -1;
        patch_write(rewriter, "%s[%d:%d]", rewriter_spelling(rewriter, operand->node->name),
                    is_last ? (int)operand->left : (int)operand->right + step * (int)(high - 1),
                    (int)operand->right + step * (int)low);
    } else {
        patch_write(rewriter, "((");
        patch_copy(rewriter, operand->node->span);
        if (is_last)
            patch_write(rewriter, ") >> %u)", low);
        else
            patch_write(rewriter, " >> %u) & {%u{1'b1}})", low, high - low);
    }
}

// The width within which both operands may be cut, or 0.
static uint32_t split_width(const Operand *a, const Operand *b) {
    if (!a->kind || !b->kind || !(a->is_signal || b->is_signal) || !(a->is_unsigned || b->is_unsigned))
        return 0;
    const Operand *both[] = {a, b};
    uint32_t sliced = UINT32_MAX;
    uint32_t written = 0;
    for (size_t i = 0; i < COUNT_OF(both); i++)
        if (both[i]->kind == OPERAND_SLICED)
            sliced = MIN_OF(sliced, both[i]->width);
        else if (both[i]->node->kind == SYNTAX_NUMBER)
            written = both[i]->width ? both[i]->width : significant_bits(&both[i]->number);
    return sliced == UINT32_MAX ? written : sliced;
}

static bool split_comparison(Rewriter *rewriter, const Symbols *symbols, const SyntaxNode *node) {
    Operand left = read_operand(rewriter, symbols, node->children[0]);
    Operand right = read_operand(rewriter, symbols, node->children[1]);
    uint32_t width = split_width(&left, &right);
    Span span = width >= NARROWEST_SPLIT && width <= WIDEST_SPLIT ? rewriter_movable(rewriter, node->span)
                                                                  : (Span){0};
    if (span_is_empty(span) || !rewriter_picks(rewriter))
        return false;
    bool is_equal = node->tag == OPERATOR_EQUAL || node->tag == OPERATOR_CASE_EQUAL;
    uint32_t parts = random_between(&rewriter->random, 2, MIN_OF(MOST_PARTS, width / 2));
    patch_open(rewriter, span);
    for (uint32_t part = parts, high = width; part-- > 0;) {
        uint32_t even = width * part / parts;
        uint32_t low = part ? even - random_below(&rewriter->random, width / parts / 2) : 0;
        patch_write(rewriter, "%s", part + 1 == parts ? "(" : is_equal ? " && " : " || ");
        write_part(rewriter, &left, low, high, part + 1 == parts);
        patch_write(rewriter, " %s ", syntax_operator_text(node->tag));
        write_part(rewriter, &right, low, high, part + 1 == parts);
        high = low;
    }
    patch_write(rewriter, ")");
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion)
static void split_within(Rewriter *rewriter, const SyntaxNode *node, const Symbols *symbols) {
    if (!node || (node->kind == SYNTAX_BINARY && node->tag >= OPERATOR_EQUAL &&
                  node->tag <= OPERATOR_CASE_NOT_EQUAL && split_comparison(rewriter, symbols, node)))
        return;
    for (uint32_t i = 0; i < node->count; i++)
        split_within(rewriter, node->children[i], symbols);
}

void split_comparisons(Rewriter *rewriter) {
    rewrite_each_module(rewriter, split_within);
}
