// Integer literals. Blanks, comments and macros may part a size from its base and a base from its digits.
#include "verilog/parser.h"

static const char *text_of(const Parser *parser, Name name) {
    return names_text(&parser->workspace->names, name);
}

static bool starts_with_base(const Parser *parser) {
    if (!at(parser, TOKEN_NUMBER) && !at(parser, TOKEN_BASE))
        return false;
    const char *text = text_of(parser, parser->token.name);
    return text[0] == '\'' && strchr("sbodh", text[1]);
}

static Name join_next(Parser *parser, Name first) {
    Text joined = {0};
    text_format(&joined, "%s%s", text_of(parser, first), text_of(parser, advance(parser).name));
    Name name = names_intern(&parser->workspace->names, joined.items, joined.count);
    array_free(&joined);
    return name;
}

static bool has_valid_digits(const char *base) {
    const char *digits = base + 1;
    if (*base == 'd' && *digits && !digits[1] && strchr("xz?", *digits))
        return true;
    char highest = (char)(*base == 'b' ? '1' : *base == 'o' ? '7' : *base == 'd' ? '9' : 'f');
    for (const char *digit = digits; *digit; digit++)
        if (*digit == '?' || *digit == 'x' || *digit == 'z' ? *base == 'd' : *digit > highest)
            return false;
    return *digits;
}

static void check_number(Parser *parser, const SyntaxNode *number) {
    enum { SURELY_NARROW = 64, MOST_BITS_PER_DIGIT = 4 };
    const char *text = text_of(parser, number->name);
    const char *quote = text;
    uint64_t width = 0;
    for (; character_is(*quote, CHARACTER_DIGIT); quote++)
        width = MIN_OF(width * 10 + (uint64_t)(*quote - '0'), UINT32_MAX);
    bool is_sized = *quote && quote != text;
    const char *base = *quote ? quote + 1 + (quote[1] == 's') : NULL;
    if (is_sized && !width)
        fail_at(parser, number->span.begin, "a number cannot be 0 bits wide");
    if (base && *base >= 'b' && *base <= 'o' && !has_valid_digits(base))
        fail_at(parser, number->span.begin, "this number has a digit that its base does not allow");

    uint64_t digit_bits = base && *base == 'b' ? 1 : MOST_BITS_PER_DIGIT;
    uint64_t written = strlen(base ? base + 1 : text) * digit_bits;
    width = MAX_OF(is_sized ? width : 0, written);
    if (width > SURELY_NARROW && !workspace_allows(parser->workspace, LIMIT_WIDTH, width, number->span.begin))
        stop_parsing(parser);
}

// number: [size] base digits | digits | '0 | '1 | 'x | 'z
SyntaxNode *parse_number(Parser *parser) {
    Opening opening = open_node(parser);
    Token first = advance(parser);
    Name name = first.name;
    bool lacks_digits = first.kind == TOKEN_BASE;
    if (starts_with_base(parser) && !strchr(text_of(parser, name), '\'')) {
        lacks_digits = at(parser, TOKEN_BASE);
        name = join_next(parser, name);
    }
    if (lacks_digits && !at(parser, TOKEN_DIGITS))
        fail_expecting_token(parser, TOKEN_DIGITS, 0);
    else if (lacks_digits)
        name = join_next(parser, name);
    SyntaxNode *number = close_node(parser, opening, SYNTAX_NUMBER, name);
    Name *checked = &parser->valid_numbers[name % COUNT_OF(parser->valid_numbers)];
    if (*checked != name && !parser->is_failing)
        check_number(parser, number);
    *checked = parser->is_failing ? NO_NAME : name;
    return number;
}

// What ++ adds.
SyntaxNode *number_one(Parser *parser) {
    Opening opening = {parser->previous_end, parser->stack.count};
    return close_node(parser, opening, SYNTAX_NUMBER, names_intern_string(&parser->workspace->names, "1"));
}
