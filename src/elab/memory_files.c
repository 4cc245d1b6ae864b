// $readmemh and $readmemb (IEEE 1800-2017, 21.4): words and `@address` marks, between blanks and comments.
#include <ctype.h>

#include "circuit/build.h"
#include "elab/lowering.h"

static const char *skip_blanks(const char *next) {
    for (;;) {
        const char *end = next[0] == '/' && next[1] == '*' ? strstr(next + 2, "*/") : NULL;
        if (end)
            next = end + 2;
        else if (next[0] == '/' && next[1] == '/')
            next += strcspn(next, "\r\n");
        else if (isspace((unsigned char)*next))
            next++;
        else
            return next;
    }
}

// x and z read as 0.
static NodeId word_from(Circuit *circuit, SourceText digits, uint32_t digit_bits, uint32_t width) {
    uint64_t *bits = NEW(uint64_t, bits_words(width + digit_bits));
    for (size_t i = digits.length, offset = 0; i-- > 0 && offset < width;) {
        uint64_t digit = strtoull((const char[]){digits.bytes[i], '\0'}, NULL, 16);
        bits_copy(bits, offset, &digit, 0, digit_bits);
        offset += digits.bytes[i] == '_' ? 0 : digit_bits;
    }
    NodeId word = circuit_constant(circuit, bits, width);
    free(bits);
    return word;
}

static const Source *open_file(Evaluator *evaluator, const SyntaxNode *call) {
    Elaborator *elab = evaluator->elab;
    NodeId name = evaluate_self(evaluator, call->children[0]).node;
    if (!circuit_is_constant(evaluator->circuit, name))
        elab_fail(elab, call, "file name that is not constant");
    if (elab_failed(elab))
        return NULL;
    Text path = {0};
    for (size_t byte = (circuit_width(evaluator->circuit, name) + 7) / 8; byte-- > 0;) {
        char letter = (char)(circuit_constant_bits(evaluator->circuit, name)[byte / 8] >> (byte % 8 * 8));
        if (letter)
            array_push(&path, letter);
    }
    const ElabOptions *options = &elab->options;
    const Source *file = path.count && options->open_data
                             ? options->open_data(options->context, text_string(&path), call->span)
                             : NULL;
    if (!file && path.count)
        diagnostics_add_unread(
            &elab->workspace->diagnostics,
            (Unread){.kind = "missing-data", .name = text_string(&path), .location = call->span.begin});
    array_free(&path);
    return file;
}

void memory_load(Evaluator *evaluator, const SyntaxNode *call, uint32_t digit_bits) {
    Elaborator *elab = evaluator->elab;
    Reference array = {0};
    if (call->count < 2 || call->children[1]->kind == SYNTAX_INDEX ||
        !reference_resolve(evaluator, call->children[1], false, &array) || !array.lacks_index || array.path ||
        !net_of(evaluator->lowering, array.symbol, call)) {
        elab_fail(elab, call, "%s into something other than an array of this module",
                  elab_text(elab, call->name));
        return;
    }
    const Type *type = array.symbol->type;
    int64_t lowest = MIN_OF(type->left, type->right);
    int64_t stride = (int64_t)(type->element->width / type_word(type)->width);
    int64_t address =
        call->count > 2 ? (evaluate_integer(evaluator, call->children[2]) - lowest) * stride : 0;
    int64_t last = call->count > 3
                       ? (evaluate_integer(evaluator, call->children[3]) - lowest + 1) * stride - 1
                       : INT64_MAX;
    int64_t step = last < address ? -1 : 1;
    const Source *file = open_file(evaluator, call);
    for (const char *next = file ? skip_blanks(file->text) : ""; *next && !elab_failed(elab);
         next = skip_blanks(next)) {
        bool is_address = *next == '@';
        next += is_address;
        SourceText digits = {
            next, strspn(next, is_address || digit_bits == 4 ? "0123456789abcdefABCDEFxXzZ_" : "01xXzZ_")};
        next += digits.length;
        if (!digits.length) {
            elab->failure = (Failure){"unsupported", "text that is not a number in a memory file",
                                      file->start + (Location)(next - file->text)};
        } else if (is_address) {
            address = (node_integer(evaluator->circuit, word_from(evaluator->circuit, digits, 4, 31), false) -
                       lowest) *
                      stride;
        } else if (step > 0 ? address <= last : address >= last) {
            NodeId word = word_from(evaluator->circuit, digits, digit_bits, (uint32_t)type_word(type)->width);
            elab_spend(elab, type_word(type)->width / 64, call->span.begin);
            array_initialise_word(evaluator, array.symbol, (uint64_t)address, word, call);
            address += step;
        }
    }
}
