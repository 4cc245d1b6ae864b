// The words of Verilog. Keywords and operators that the grammar treats alike share a kind, and differ in
// their tag, which is the tag of the node that they make.
#pragma once

#include "verilog/syntax.h"

typedef enum {
    TOKEN_END,
    TOKEN_IDENTIFIER,
    TOKEN_SYSTEM_NAME,
    TOKEN_NUMBER,
    TOKEN_BASE,   // such as 8'h, whose digits stand apart
    TOKEN_DIGITS, // those digits
    TOKEN_REAL,
    TOKEN_STRING,

    // Only the preprocessor sees these.
    TOKEN_DIRECTIVE,
    TOKEN_MACRO_QUOTE,
    TOKEN_TRANSLATE_OFF,
    TOKEN_TRANSLATE_ON,
    TOKEN_ENCRYPTED,
    TOKEN_CODE_IN_COMMENTS,
    TOKEN_OPEN_ATTRIBUTE,
    TOKEN_INVALID, // tag: LexicalError

    TOKEN_OPERATOR,        // tag: Operator
    TOKEN_ASSIGN_OPERATOR, // tag: Operator; `=` has OPERATOR_NONE
    TOKEN_STEP,            // ++ and --; tag: Operator
    TOKEN_OPEN_PAREN,
    TOKEN_CLOSE_PAREN,
    TOKEN_OPEN_BRACKET,
    TOKEN_CLOSE_BRACKET,
    TOKEN_OPEN_BRACE,
    TOKEN_CLOSE_BRACE,
    TOKEN_COMMA,
    TOKEN_SEMICOLON,
    TOKEN_COLON, // also +: and -:; tag: SliceKind
    TOKEN_SCOPE,
    TOKEN_DOT,
    TOKEN_HASH,
    TOKEN_AT,
    TOKEN_QUESTION,
    TOKEN_APOSTROPHE,

    // Keywords, from here to the end. They keep their name.
    TOKEN_MODULE,      // tag: ModuleKind
    TOKEN_END_MODULE,  // tag: ModuleKind
    TOKEN_DIRECTION,   // tag: its flags
    TOKEN_QUALIFIER,   // const, automatic and static; tag: its flag
    TOKEN_DECLARATION, // tag: DeclarationKind
    TOKEN_TYPE,        // tag: TypeKeyword
    TOKEN_SIGNING,     // tag: its flag
    TOKEN_STRUCT,      // tag: SYNTAX_UNION or 0
    TOKEN_PROCESS,     // tag: ProcessKind
    TOKEN_CASE,        // tag: CaseKind
    TOKEN_UNIQUE,      // tag: SYNTAX_UNIQUE or SYNTAX_PRIORITY
    TOKEN_EDGE,        // tag: SyntaxEdge
    TOKEN_GATE,
    TOKEN_OR,
    TOKEN_STRENGTH,
    TOKEN_VECTORED,
    TOKEN_BEGIN,        // tag: SYNTAX_FORK or 0
    TOKEN_END_BLOCK,    // likewise
    TOKEN_FUNCTION,     // tag: 1 for a task
    TOKEN_END_FUNCTION, // likewise
    TOKEN_REGION,       // opens code that makes no hardware; tag: Region
    TOKEN_END_REGION,   // tag: Region
    TOKEN_ASSERTION,
    TOKEN_IGNORED, // opens a phrase that makes no hardware, and that ends with `;`
    TOKEN_ALIAS,
    TOKEN_ASSIGN,
    TOKEN_BIND,
    TOKEN_BREAK,
    TOKEN_CONTINUE,
    TOKEN_DEFAULT,
    TOKEN_DEFPARAM,
    TOKEN_DISABLE,
    TOKEN_DO,
    TOKEN_ELSE,
    TOKEN_END_CASE,
    TOKEN_END_GENERATE,
    TOKEN_END_TABLE,
    TOKEN_ENUM,
    TOKEN_FINAL,
    TOKEN_FOR,
    TOKEN_FORCE,
    TOKEN_FOREACH,
    TOKEN_FOREVER,
    TOKEN_GENERATE,
    TOKEN_IF,
    TOKEN_IFF,
    TOKEN_IMPORT, // tag: SYNTAX_EXPORT or 0
    TOKEN_INSIDE,
    TOKEN_LET,
    TOKEN_MATCHES,
    TOKEN_MODPORT,
    TOKEN_NETTYPE,
    TOKEN_NEW,
    TOKEN_NULL,
    TOKEN_PACKED,
    TOKEN_RELEASE,
    TOKEN_REPEAT,
    TOKEN_RETURN,
    TOKEN_TABLE,
    TOKEN_TAGGED,
    TOKEN_VIRTUAL,
    TOKEN_WAIT,
    TOKEN_WHILE,
    TOKEN_WITH
} TokenKind;

typedef enum {
    REGION_SPECIFY,
    REGION_CONFIG,
    REGION_CLASS,
    REGION_PROGRAM,
    REGION_CHECKER,
    REGION_CLOCKING,
    REGION_COVERGROUP,
    REGION_PROPERTY,
    REGION_SEQUENCE
} Region;

typedef enum { STRAY_CHARACTER, OPEN_COMMENT, OPEN_STRING } LexicalError;

typedef struct {
    uint8_t kind; // TokenKind
    uint8_t tag;
    uint16_t module_flags; // those that the directives so far give to a module that starts here
    Name name;             // of a word; a literal's is that of its node
    Span span;
} Token;

typedef ARRAY(Token) TokenArray;

// Whether it means nothing to the preprocessor.
static inline bool token_is_plain(const Token *token) {
    return token->kind != TOKEN_END && (token->kind < TOKEN_DIRECTIVE || token->kind > TOKEN_INVALID);
}

typedef struct {
    const char *text;
    uint8_t kind, tag;
    bool is_system_verilog;
} Keyword;

enum { LONGEST_KEYWORD = sizeof "timeprecision" - 1 };

// Number 0 is no keyword: it has the kind TOKEN_IDENTIFIER.
extern const Keyword KEYWORDS[];
uint8_t keyword_number(const char *word);
// How to name what was expected, such as "';'" or "'endcase'".
const char *token_description(Arena *arena, TokenKind kind, unsigned tag);
