#include "verilog/lexer.h"

#include <ctype.h>
#include <endian.h>

enum { DOS_END_OF_FILE = 0x1a };

const uint8_t CHARACTER_CLASSES[256] = {
    ['\t' ... '\r'] = CHARACTER_SPACE, [' '] = CHARACTER_SPACE,

    ['a' ... 'z'] = CHARACTER_LETTER,  ['A' ... 'Z'] = CHARACTER_LETTER, ['_'] = CHARACTER_LETTER,
    ['0' ... '9'] = CHARACTER_DIGIT,   ['$'] = CHARACTER_DOLLAR,
};

// ---- Scanning ----

// Sixteen bytes at a time, which spares a hard-to-predict branch for each. Only sources have the padding.
typedef uint8_t Chunk __attribute__((vector_size(16)));

static inline Chunk load_chunk(const char *at) {
    Chunk chunk;
    memcpy(&chunk, at, sizeof chunk);
    return chunk;
}

static inline size_t leading_matches(Chunk matches) {
    uint64_t halves[2];
    memcpy(halves, &matches, sizeof halves);
    size_t low = ~halves[0] ? (size_t)__builtin_ctzll(le64toh(~halves[0])) / 8 : 8;
    size_t high = ~halves[1] ? (size_t)__builtin_ctzll(le64toh(~halves[1])) / 8 : 8;
    return low + (low == 8 ? high : 0);
}

static inline const char *skip_spaces(const char *at) {
    for (size_t count = sizeof(Chunk); count == sizeof(Chunk); at += count) {
        Chunk bytes = load_chunk(at);
        count = leading_matches((Chunk)((bytes == ' ') | (bytes - '\t' <= '\r' - '\t')));
    }
    return at;
}

static inline const char *skip_word(const char *at) {
    for (size_t count = sizeof(Chunk); count == sizeof(Chunk); at += count) {
        Chunk bytes = load_chunk(at);
        Chunk letters = (bytes | ('a' - 'A')) - 'a';
        count = leading_matches(
            (Chunk)((letters <= 'z' - 'a') | (bytes - '0' <= 9) | (bytes == '_') | (bytes == '$')));
    }
    return at;
}

const char *scan_blanks(const char *at) {
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

const char *scan_line(const char *at, const char *end) {
    at += strcspn(at, "\r\n");
    while (!*at && at < end)
        at += 1 + strcspn(at + 1, "\r\n");
    return at;
}

// NULL if the comment never ends.
static const char *scan_block_comment(const char *at, const char *end) {
    for (const char *slash = at + 3; slash < end; slash++) {
        slash = memchr(slash, '/', (size_t)(end - slash));
        if (!slash || slash[-1] == '*')
            return slash ? slash + 1 : NULL;
    }
    return NULL;
}

const char *scan_comment(const char *at, const char *end) {
    if (at[0] != '/' || (at[1] != '/' && at[1] != '*'))
        return at;
    const char *after = at[1] == '/' ? scan_line(at, end) : scan_block_comment(at, end);
    return after ? after : end;
}

// Stops at the closing quote, or at the end of the line if there is none.
static const char *scan_string_body(const char *at, const char *end) {
    for (; at < end && *at != '"' && *at != '\n' && *at != '\r'; at++)
        if (*at == '\\' && at + 1 < end)
            at += at[1] == '\r' && at[2] == '\n' ? 2 : 1;
    return at;
}

static const char *scan_escaped_name(const char *at) {
    while ((uint8_t)*at > ' ')
        at++;
    return at;
}

const char *scan_piece(const char *at, const char *end) {
    if (*at == '"') {
        at = scan_string_body(at + 1, end);
        return at + (*at == '"');
    }
    const char *after = *at == '\\' ? scan_escaped_name(at) : scan_word(at);
    return after > at ? after : at + 1;
}

// ---- Words ----

static inline const CachedWord *cached_word(Lexer *lexer, const char *text, size_t length) {
    static const uint8_t MASKS[2 * CACHED_WORD_BYTES] = {[0 ... CACHED_WORD_BYTES - 1] = UINT8_MAX};
    CachedWord word;
    uint64_t mask[COUNT_OF(word.bytes)];
    memcpy(word.bytes, text, CACHED_WORD_BYTES);
    memcpy(mask, MASKS + CACHED_WORD_BYTES - length, CACHED_WORD_BYTES);
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(mask); i++) {
        word.bytes[i] &= mask[i];
        hash = (hash + word.bytes[i]) * 0x9e3779b97f4a7c15ULL;
    }
    CachedWord *slot = &lexer->cache[hash >> (64 - WORD_CACHE_BITS)];
    if (memcmp(slot->bytes, word.bytes, CACHED_WORD_BYTES) != 0) {
        word.name = names_intern(lexer->names, text, length);
        word.keyword = length <= LONGEST_KEYWORD ? keyword_number(names_text(lexer->names, word.name)) : 0;
        *slot = word;
    }
    return slot;
}

// The text must lie in a source, for the padding.
static Name intern(Lexer *lexer, const char *text, const char *end) {
    size_t length = (size_t)(end - text);
    return length <= CACHED_WORD_BYTES ? cached_word(lexer, text, length)->name
                                       : names_intern(lexer->names, text, length);
}

static const char *lex_word(Lexer *lexer, const char *at, Token *token) {
    const char *end = skip_word(at);
    token->kind = TOKEN_IDENTIFIER;
    if (end - at > CACHED_WORD_BYTES) {
        token->name = intern(lexer, at, end);
        return end;
    }
    const CachedWord *word = cached_word(lexer, at, (size_t)(end - at));
    const Keyword *keyword = &KEYWORDS[word->keyword];
    token->name = word->name;
    lexer->met_system_verilog |= keyword->is_system_verilog;
    if (!keyword->is_system_verilog || !lexer->is_plain_verilog) {
        token->kind = keyword->kind;
        token->tag = keyword->tag;
    }
    return end;
}

static const char *lex_name(Lexer *lexer, const char *at, const char *end, TokenKind kind, Token *token) {
    token->kind = end > at ? (uint8_t)kind : TOKEN_INVALID;
    token->name = intern(lexer, at, end);
    return end;
}

// ---- Literals ----

static const char *lex_literal(Lexer *lexer, const char *at, const char *end, TokenKind kind, Token *token) {
    const char *odd = at;
    while (odd < end && *odd != '_' && (*odd < 'A' || *odd > 'Z'))
        odd++;
    if (odd == end)
        return lex_name(lexer, at, end, kind, token);
    lexer->spelling.count = 0;
    array_reserve(&lexer->spelling, (size_t)(end - at));
    for (; at < end; at++)
        if (*at != '_')
            lexer->spelling.items[lexer->spelling.count++] = (char)(*at >= 'A' ? *at | ('a' - 'A') : *at);
    token->kind = (uint8_t)kind;
    token->name = names_intern(lexer->names, lexer->spelling.items, lexer->spelling.count);
    return end;
}

static const char *scan_decimal(const char *at) {
    while (character_is(*at, CHARACTER_DIGIT) || *at == '_')
        at++;
    return at;
}

static bool is_based_digit(char character) {
    return isxdigit((uint8_t)character) || (character && strchr("xzXZ?_", character));
}

// A `?` after decimal digits is an operator.
static const char *scan_based_digits(const char *at, bool is_decimal) {
    if (is_decimal && character_is(*at, CHARACTER_DIGIT))
        return scan_class(at, CHARACTER_DIGIT | CHARACTER_LETTER);
    while (character_is(*at, CHARACTER_DIGIT | CHARACTER_LETTER) || *at == '?')
        at++;
    return at;
}

// The end of a base such as 'sh, or NULL.
static const char *scan_base(const char *at) {
    if (*at != '\'')
        return NULL;
    at += at[1] == 's' || at[1] == 'S' ? 2 : 1;
    return *at && strchr("hbdoHBDO", *at) ? at + 1 : NULL;
}

static const char *lex_based(Lexer *lexer, const char *at, const char *digits, Token *token) {
    const char *end = scan_based_digits(digits, digits[-1] == 'd' || digits[-1] == 'D');
    lexer->expects_digits = end == digits;
    return lex_literal(lexer, at, end, end == digits ? TOKEN_BASE : TOKEN_NUMBER, token);
}

static const char *scan_real_part(const char *at) {
    static const char *const TIME_UNITS[] = {"s", "ms", "us", "ns", "ps", "fs", "step"};
    if (*at == '.' && character_is(at[1], CHARACTER_DIGIT))
        at = scan_decimal(at + 1);
    if (!character_is(*at, CHARACTER_LETTER))
        return at;
    const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
    if ((*at == 'e' || *at == 'E') && character_is(*exponent, CHARACTER_DIGIT))
        return scan_decimal(exponent);
    size_t length = (size_t)(scan_word(at) - at);
    for (size_t i = 0; i < COUNT_OF(TIME_UNITS); i++)
        if (length == strlen(TIME_UNITS[i]) && memcmp(at, TIME_UNITS[i], length) == 0)
            return at + length;
    return at;
}

static const char *lex_number(Lexer *lexer, const char *at, Token *token) {
    const char *whole = scan_decimal(at);
    const char *digits = scan_base(whole);
    if (digits)
        return lex_based(lexer, at, digits, token);
    const char *end = scan_real_part(whole);
    return lex_literal(lexer, at, end, end == whole ? TOKEN_NUMBER : TOKEN_REAL, token);
}

static const char *lex_apostrophe(Lexer *lexer, const char *at, Token *token) {
    const char *digits = scan_base(at);
    if (digits)
        return lex_based(lexer, at, digits, token);
    if (at[1] && strchr("01xzXZ", at[1]))
        return lex_literal(lexer, at, at + 2, TOKEN_NUMBER, token);
    token->kind = TOKEN_APOSTROPHE;
    return at + 1;
}

// `at` follows the backslash.
static const char *read_escape(Text *bytes, const char *at) {
    static const char LETTERS[] = "ntvfa";
    static const char MEANINGS[] = "\n\t\v\f\a";
    if (*at == '\r' || *at == '\n')
        return at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
    bool is_hex = *at == 'x' && isxdigit((uint8_t)at[1]);
    if (is_hex || (*at >= '0' && *at <= '7')) {
        char digits[4] = {at[is_hex], at[is_hex + 1]};
        if (!is_hex)
            digits[2] = at[2];
        char *end = NULL;
        array_push(bytes, (char)strtoul(digits, &end, is_hex ? 16 : 8));
        return at + is_hex + (end - digits);
    }
    const char *letter = *at ? strchr(LETTERS, *at) : NULL;
    text_append(bytes, letter ? &MEANINGS[letter - LETTERS] : at, 1);
    return at + 1;
}

static const char *lex_string(Lexer *lexer, const char *at, const char *limit, Token *token) {
    const char *end = scan_string_body(++at, limit);
    if (*end != '"') {
        *token = (Token){.kind = TOKEN_INVALID, .tag = OPEN_STRING, .span = token->span};
        return end;
    }
    lexer->spelling.count = 0;
    while (at < end)
        if (*at == '\\')
            at = read_escape(&lexer->spelling, at + 1);
        else
            array_push(&lexer->spelling, *at++);
    token->kind = TOKEN_STRING;
    token->name = names_intern(lexer->names, lexer->spelling.items, lexer->spelling.count);
    return end + 1;
}

// ---- Punctuation ----

typedef struct {
    char text[5];
    uint8_t kind, tag;
} Mark;

#define MARKS(...) ((const Mark[]){__VA_ARGS__})
#define OPERATOR(text, name)                                                                                 \
    { text, TOKEN_OPERATOR, OPERATOR_##name }
#define ASSIGNING(text, name)                                                                                \
    { text, TOKEN_ASSIGN_OPERATOR, OPERATOR_##name }

// By first character, the longest first.
static const Mark *const MARKS_BY_START[256] = {
    ['('] = MARKS({"(*", TOKEN_OPEN_ATTRIBUTE, 0}, {"(", TOKEN_OPEN_PAREN, 0}),
    [')'] = MARKS({")", TOKEN_CLOSE_PAREN, 0}),
    ['['] = MARKS({"[", TOKEN_OPEN_BRACKET, 0}),
    [']'] = MARKS({"]", TOKEN_CLOSE_BRACKET, 0}),
    ['{'] = MARKS({"{", TOKEN_OPEN_BRACE, 0}),
    ['}'] = MARKS({"}", TOKEN_CLOSE_BRACE, 0}),
    [','] = MARKS({",", TOKEN_COMMA, 0}),
    [';'] = MARKS({";", TOKEN_SEMICOLON, 0}),
    ['.'] = MARKS({".", TOKEN_DOT, 0}),
    ['#'] = MARKS({"#", TOKEN_HASH, 0}),
    ['@'] = MARKS({"@", TOKEN_AT, 0}),
    ['?'] = MARKS({"?", TOKEN_QUESTION, 0}),
    [':'] = MARKS({"::", TOKEN_SCOPE, 0}, {":", TOKEN_COLON, SLICE_RANGE}),
    ['+'] = MARKS({"+:", TOKEN_COLON, SLICE_UP}, {"++", TOKEN_STEP, OPERATOR_ADD}, ASSIGNING("+=", ADD),
                  OPERATOR("+", ADD)),
    ['-'] = MARKS({"-:", TOKEN_COLON, SLICE_DOWN}, {"--", TOKEN_STEP, OPERATOR_SUBTRACT},
                  ASSIGNING("-=", SUBTRACT), OPERATOR("->", IMPLIES), OPERATOR("-", SUBTRACT)),
    ['*'] = MARKS(OPERATOR("**", POWER), ASSIGNING("*=", MULTIPLY), OPERATOR("*", MULTIPLY)),
    ['/'] = MARKS(ASSIGNING("/=", DIVIDE), OPERATOR("/", DIVIDE)),
    ['%'] = MARKS(ASSIGNING("%=", MODULO), OPERATOR("%", MODULO)),
    ['&'] = MARKS(OPERATOR("&&", LOGICAL_AND), ASSIGNING("&=", AND), OPERATOR("&", AND)),
    ['|'] = MARKS(OPERATOR("||", LOGICAL_OR), ASSIGNING("|=", OR), OPERATOR("|", OR)),
    ['^'] = MARKS(OPERATOR("^~", XNOR), ASSIGNING("^=", XOR), OPERATOR("^", XOR)),
    ['~'] = MARKS(OPERATOR("~^", XNOR), OPERATOR("~&", NAND), OPERATOR("~|", NOR), OPERATOR("~", INVERT)),
    ['!'] = MARKS(OPERATOR("!==", CASE_NOT_EQUAL), OPERATOR("!=?", WILDCARD_NOT_EQUAL),
                  OPERATOR("!=", NOT_EQUAL), OPERATOR("!", LOGICAL_NOT)),
    ['='] = MARKS(OPERATOR("===", CASE_EQUAL), OPERATOR("==?", WILDCARD_EQUAL), OPERATOR("==", EQUAL),
                  ASSIGNING("=", NONE)),
    ['<'] = MARKS(OPERATOR("<=", LESS_EQUAL), ASSIGNING("<<<=", ARITHMETIC_LEFT),
                  OPERATOR("<<<", ARITHMETIC_LEFT), ASSIGNING("<<=", SHIFT_LEFT), OPERATOR("<<", SHIFT_LEFT),
                  OPERATOR("<->", EQUIVALENT), OPERATOR("<", LESS)),
    ['>'] = MARKS(OPERATOR(">=", GREATER_EQUAL), ASSIGNING(">>>=", ARITHMETIC_RIGHT),
                  OPERATOR(">>>", ARITHMETIC_RIGHT), ASSIGNING(">>=", SHIFT_RIGHT),
                  OPERATOR(">>", SHIFT_RIGHT), OPERATOR(">", GREATER)),
};

static const char *lex_mark(const Mark *mark, const char *at, Token *token) {
    for (;; mark++) {
        size_t length = 1;
        while (mark->text[length] && mark->text[length] == at[length])
            length++;
        if (!mark->text[length]) {
            token->kind = mark->kind;
            token->tag = mark->tag;
            return at + length;
        }
    }
}

// ---- Comments ----

static bool take_word(const char **at, const char *word) {
    size_t length = strlen(word);
    if (strncasecmp(*at, word, length) != 0 || scan_word(*at + length) != *at + length)
        return false;
    *at = scan_blanks(*at + length);
    return true;
}

// What a comment tells synthesis tools to do, or TOKEN_END.
static TokenKind comment_pragma(const char *at) {
    static const char *const TOOLS[] = {"synopsys", "synthesis", "pragma", "cadence", "exemplar", "ambit"};
    at = scan_blanks(at);
    size_t tool = 0;
    while (tool < COUNT_OF(TOOLS) && ((*at | ('a' - 'A')) != TOOLS[tool][0] || !take_word(&at, TOOLS[tool])))
        tool++;
    if (tool == COUNT_OF(TOOLS))
        return TOKEN_END;
    if (take_word(&at, "translate_off") || take_word(&at, "synthesis_off"))
        return TOKEN_TRANSLATE_OFF;
    if (take_word(&at, "translate_on") || take_word(&at, "synthesis_on"))
        return TOKEN_TRANSLATE_ON;
    if (take_word(&at, "read_comments_as_HDL") && take_word(&at, "on")) // which Quartus obeys
        return TOKEN_CODE_IN_COMMENTS;
    return take_word(&at, "protect") && take_word(&at, "begin_protected") ? TOKEN_ENCRYPTED : TOKEN_END;
}

__attribute__((noinline)) static const char *lex_comment(const char *at, const char *limit, Token *token) {
    const char *end = at[1] == '/' ? scan_line(at, limit) : scan_block_comment(at, limit);
    token->kind = (uint8_t)(end ? comment_pragma(at + 2) : TOKEN_INVALID);
    token->tag = end ? 0 : OPEN_COMMENT;
    return end ? end : limit;
}

// ---- Tokens ----

__attribute__((noinline)) static const char *lex_other(Lexer *lexer, const char *at, const char *limit,
                                                       Token *token) {
    switch (*at) {
    case '0' ... '9':
        return lex_number(lexer, at, token);
    case '\'':
        return lex_apostrophe(lexer, at, token);
    case '"':
        return lex_string(lexer, at, limit, token);
    case DOS_END_OF_FILE:
        return at + 1;
    case '\\':
        if (character_is(at[1], CHARACTER_SPACE)) // a continuation, left over from a macro
            return at + 1;
        return lex_name(lexer, at + 1, scan_escaped_name(at), TOKEN_IDENTIFIER, token);
    case '$':
        return lex_name(lexer, at, scan_word(at), TOKEN_SYSTEM_NAME, token);
    case '`':
        if (at[1] != '"')
            return lex_name(lexer, at + 1, scan_word(at + 1), TOKEN_DIRECTIVE, token);
        token->kind = TOKEN_MACRO_QUOTE;
        return at + 2;
    default:
        if (at >= limit)
            return limit;
        token->kind = TOKEN_INVALID;
        return at + 1;
    }
}

// Returns the end of the token, which is TOKEN_END for a comment too.
static inline const char *lex_token(Lexer *lexer, const char *at, const char *limit, Token *token) {
    const Mark *marks = MARKS_BY_START[(uint8_t)*at];
    if (marks && (at[0] != '/' || (at[1] != '/' && at[1] != '*')) && !(lexer->expects_digits && *at == '?')) {
        lexer->expects_digits = false;
        return lex_mark(marks, at, token);
    }
    if (lexer->expects_digits && is_based_digit(*at)) {
        lexer->expects_digits = false;
        return lex_literal(lexer, at, scan_based_digits(at, false), TOKEN_DIGITS, token);
    }
    if (character_is(*at, CHARACTER_LETTER))
        return lex_word(lexer, at, token);
    return marks ? lex_comment(at, limit, token) : lex_other(lexer, at, limit, token);
}

size_t lexer_read(Lexer *lexer, Cursor *cursor, Token *tokens, size_t most) {
    const char *at = cursor->at;
    const char *text = cursor->source->text;
    Location start = cursor->source->start;
    Token *token = tokens;
    while (token < tokens + most) {
        if ((uint8_t)*at <= ' ')
            at = skip_spaces(at);
        const char *begin = at;
        *token = (Token){.module_flags = lexer->module_flags};
        at = lex_token(lexer, at, cursor->end, token);
        token->span = (Span){start + (Location)(begin - text), start + (Location)(at - text)};
        if (token->kind == TOKEN_END && at > begin)
            continue;
        if (!token_is_plain(token++))
            break;
    }
    cursor->at = at;
    return (size_t)(token - tokens);
}

void lexer_free(Lexer *lexer) {
    array_free(&lexer->spelling);
}
