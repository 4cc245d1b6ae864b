// The items of a module, with a short cut for netlists.
//
// Each plain instance or wire declaration is matched by looking ahead, and written down as a record. At first
// it is parsed into a tree as well. Once the records show the module to be a netlist, those trees are dropped
// and no more are made. So whether a module is flat does not depend on the order of its items.
#include "verilog/parser.h"

enum { FEWEST_FLAT_CELLS = 256, FEWEST_FLAT_WIRES = 16384, LONGEST_INDEX = 9 };

// A look-ahead that moves on while the tokens are as expected.
typedef struct {
    Parser *parser;
    size_t distance;
    Token taken;
} Match;

static inline bool match(Match *state, TokenKind kind) {
    const Token *token = peek(state->parser, state->distance);
    if (token->kind != kind)
        return false;
    state->taken = *token;
    state->distance++;
    return true;
}

static const char *taken_text(const Match *state) {
    return names_text(&state->parser->workspace->names, state->taken.name);
}

static bool match_index(Match *state, int32_t *index) {
    if (!match(state, TOKEN_NUMBER))
        return false;
    const char *digit = taken_text(state);
    *index = 0;
    for (int length = 0; length < LONGEST_INDEX && character_is(*digit, CHARACTER_DIGIT); length++)
        *index = *index * 10 + (*digit++ - '0');
    return !*digit && match(state, TOKEN_CLOSE_BRACKET);
}

// net: name [ [index] ] | 1'b0 | 1'b1 | nothing
static bool match_net(Match *state, FlatPin *pin) {
    if (match(state, TOKEN_IDENTIFIER)) {
        pin->net = state->taken.name;
        pin->index = PIN_WHOLE_NET;
        return !match(state, TOKEN_OPEN_BRACKET) || match_index(state, &pin->index);
    }
    pin->index = PIN_OPEN;
    if (!match(state, TOKEN_NUMBER))
        return true;
    const char *text = taken_text(state);
    if (strlen(text) != strlen("1'b0") || text[0] != '1' || text[1] != '\'')
        return false;
    pin->index = text[3] == '1' ? PIN_ONE : PIN_ZERO;
    return text[3] == '0' || text[3] == '1';
}

// pin: net | .port ( net )
static bool match_pin(Match *state, FlatPin *pin) {
    if (!match(state, TOKEN_DOT))
        return match_net(state, pin) && (pin->net || pin->index != PIN_OPEN);
    if (!match(state, TOKEN_IDENTIFIER))
        return false;
    pin->port = state->taken.name;
    return match(state, TOKEN_OPEN_PAREN) && match_net(state, pin) && match(state, TOKEN_CLOSE_PAREN);
}

// cell: (gate [# number] | type) [name] ( pin, ... ) ;
static bool match_cell(Match *state, FlatBody *flat) {
    bool is_gate = match(state, TOKEN_GATE) || match(state, TOKEN_OR);
    if (!is_gate && !match(state, TOKEN_IDENTIFIER))
        return false;
    FlatCell cell = {.type = state->taken.name,
                     .span = state->taken.span,
                     .first_pin = (uint32_t)flat->pins.count,
                     .is_gate = is_gate};
    if (is_gate && match(state, TOKEN_HASH) && !match(state, TOKEN_NUMBER) && !match(state, TOKEN_REAL))
        return false;
    cell.name = match(state, TOKEN_IDENTIFIER) ? state->taken.name : NO_NAME;
    bool is_plain = match(state, TOKEN_OPEN_PAREN);
    if (is_plain && !match(state, TOKEN_CLOSE_PAREN)) {
        do {
            FlatPin pin = {0};
            is_plain = match_pin(state, &pin);
            array_push(&flat->pins, pin);
            cell.pin_count++;
        } while (is_plain && match(state, TOKEN_COMMA));
        is_plain = is_plain && match(state, TOKEN_CLOSE_PAREN);
    }
    if (!is_plain || !match(state, TOKEN_SEMICOLON)) {
        flat->pins.count = cell.first_pin;
        return false;
    }
    cell.span.end = state->taken.span.end;
    array_push(&flat->cells, cell);
    return true;
}

// wires: wire name, ... ;
static bool match_wires(Match *state, FlatBody *flat) {
    size_t first = flat->wires.count;
    bool is_plain = match(state, TOKEN_DECLARATION);
    do {
        is_plain = is_plain && match(state, TOKEN_IDENTIFIER);
        array_push(&flat->wires, {state->taken.name, state->taken.span.begin});
    } while (is_plain && match(state, TOKEN_COMMA));
    if (is_plain && match(state, TOKEN_SEMICOLON))
        return true;
    flat->wires.count = first;
    return false;
}

static void drop_items(Parser *parser, const IndexArray *dropped) {
    SyntaxNodes *stack = &parser->stack;
    size_t kept = dropped->count ? dropped->items[0] : stack->count;
    for (size_t i = kept, next = 0; i < stack->count; i++)
        if (next < dropped->count && dropped->items[next] == i)
            next++;
        else
            stack->items[kept++] = stack->items[i];
    stack->count = kept;
}

bool push_module_items(Parser *parser, FlatBody *flat) {
    IndexArray recorded = {0}; // places on the stack
    bool is_flat = false;
    while (!at(parser, TOKEN_END) && !at(parser, TOKEN_END_MODULE)) {
        Match state = {.parser = parser};
        bool is_plain = at_tagged(parser, TOKEN_DECLARATION, DECLARE_WIRE) ? match_wires(&state, flat)
                                                                           : match_cell(&state, flat);
        is_flat = flat->cells.count >= FEWEST_FLAT_CELLS || flat->wires.count >= FEWEST_FLAT_WIRES;
        if (is_plain && is_flat) {
            skip_tokens(parser, state.distance);
            continue;
        }
        if (is_plain)
            array_push(&recorded, (uint32_t)parser->stack.count);
        Location start = parser->token.span.begin;
        push_item(parser);
        recover(parser, start);
    }
    if (is_flat)
        drop_items(parser, &recorded);
    array_free(&recorded);
    return is_flat;
}
