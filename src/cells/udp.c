// User-defined primitives, in two-state logic: rows that need an x never match, and an x result is free.
//
// A combinational table is a sum of products. A sequential one is tabulated and asked what it does. If no
// edge can flip the state, it is a latch. If the edges of one input can, it is a register on that clock, and
// what the level rows force is its asynchronous clear and preset.
#include "cells/cell_build.h"
#include "cells/primitives.h"
#include "cells/truth.h"

enum { SEQUENTIAL_INPUT_LIMIT = TRUTH_VARIABLE_LIMIT - 1, NO_ROW = 3 };

// Sets of values: bit 0 for the value 0, bit 1 for 1. For an edge, the value after it.
enum { MATCHES_ZERO = 1, MATCHES_ONE = 2, MATCHES_BOTH = 3, NOT_A_SYMBOL = 4 };

typedef struct {
    Text cube;     // '0', '1' or '-' for each input, then for the state if there is one
    bool possible; // in two-state logic
    bool has_state;
    size_t edge; // the input with an edge, or SIZE_MAX
    char result;
} Row;

// Indexed by the inputs, with the state as the top bit. Entries are 0, 1, TRUTH_ANY or NO_ROW.
typedef struct {
    size_t inputs;
    uint8_t levels[1 << TRUTH_VARIABLE_LIMIT];
    uint8_t edges[SEQUENTIAL_INPUT_LIMIT][1 << TRUTH_VARIABLE_LIMIT]; // when that input has just changed
} Behaviour;

static unsigned level_set(char symbol) {
    static const char SYMBOLS[] = "x01?b";
    const char *found = symbol ? strchr(SYMBOLS, symbol) : NULL;
    return found ? (unsigned)MIN_OF(found - SYMBOLS, MATCHES_BOTH) : NOT_A_SYMBOL;
}

// Reads one input's entry, and says whether it is an edge.
static unsigned take_entry(const char **at, bool *is_edge) {
    const char *text = *at;
    *is_edge = *text && strchr("(rpfn*", *text);
    if (*text != '(') {
        *at += *text != 0;
        if (!*is_edge)
            return level_set(*text);
        if (*text == '*')
            return MATCHES_BOTH;
        return strchr("rp", *text) ? MATCHES_ONE : MATCHES_ZERO;
    }
    if (level_set(text[1]) == NOT_A_SYMBOL || level_set(text[2]) == NOT_A_SYMBOL || text[3] != ')')
        return NOT_A_SYMBOL;
    *at += 4;
    unsigned before = level_set(text[1]);
    return level_set(text[2]) & (before >> 1 | before << 1);
}

static bool add_entry(Row *row, unsigned set) {
    row->possible &= set != 0;
    array_push(&row->cube, "-01--"[set]);
    return set != NOT_A_SYMBOL;
}

// row = entry+ ":" (level ":")? result
static bool parse_row(const char *at, size_t inputs, Row *row) {
    *row = (Row){.cube = row->cube, .possible = true, .edge = SIZE_MAX};
    row->cube.count = 0;
    for (size_t i = 0; i < inputs; i++) {
        bool is_edge = false;
        if (!add_entry(row, take_entry(&at, &is_edge)) || (is_edge && row->edge != SIZE_MAX))
            return false;
        row->edge = is_edge ? i : row->edge;
    }
    if (at[0] != ':' || !at[1])
        return false;
    row->has_state = at[2] == ':';
    if (row->has_state && !add_entry(row, level_set(at[1])))
        return false;
    at += row->has_state ? 3 : 1;
    row->result = at[0];
    return at[0] && !at[1] && strchr(row->has_state ? "01x-" : "01x", at[0]) &&
           (row->has_state || row->edge == SIZE_MAX);
}

static void tabulate_row(Behaviour *behaviour, const Row *row) {
    uint8_t *table = row->edge == SIZE_MAX ? behaviour->levels : behaviour->edges[row->edge];
    size_t ones = 0;
    size_t open = 0;
    for (size_t i = 0; i < row->cube.count; i++) {
        ones |= (size_t)(row->cube.items[i] == '1') << i;
        open |= (size_t)(row->cube.items[i] == '-') << i;
    }
    for (size_t part = open;; part = (part - 1) & open) {
        size_t state = (ones | part) >> behaviour->inputs;
        if (row->result != 'x')
            table[ones | part] = (uint8_t)(row->result == '-' ? state : row->result == '1');
        if (!part)
            return;
    }
}

// The values (as a set) to which a change of the input can flip the state, with no level row in force.
static unsigned active_edges(const Behaviour *behaviour, size_t input) {
    unsigned set = 0;
    for (size_t index = 0; index < (size_t)2 << behaviour->inputs; index++)
        if (behaviour->levels[index] == NO_ROW &&
            behaviour->edges[input][index] == !(index >> behaviour->inputs))
            set |= 1U << (index >> input & 1);
    return set;
}

typedef enum { ASK_CLEAR, ASK_PRESET, ASK_FORCED, ASK_FORCED_VALUE, ASK_NEXT } Question;

typedef struct {
    const Behaviour *behaviour;
    Cell *cell;
    StepId state;
    size_t clock;
    unsigned edges;
} Storage;

static uint8_t answer(const Storage *storage, Question question, size_t index) {
    const Behaviour *behaviour = storage->behaviour;
    size_t state_bit = (size_t)1 << behaviour->inputs;
    uint8_t from_zero = behaviour->levels[index & ~state_bit];
    uint8_t from_one = behaviour->levels[index | state_bit];
    bool forced = from_one == 0 || from_zero == 1;
    if (question == ASK_CLEAR)
        return from_one == 0;
    if (question == ASK_PRESET)
        return from_zero == 1;
    if (question == ASK_FORCED)
        return from_zero == NO_ROW && from_one == NO_ROW ? TRUTH_ANY : forced;
    if (question == ASK_FORCED_VALUE)
        return forced ? from_zero == 1 : TRUTH_ANY;
    if (forced || !(storage->edges >> (index >> storage->clock & 1) & 1))
        return TRUTH_ANY;
    uint8_t next = behaviour->levels[index] == NO_ROW ? behaviour->edges[storage->clock][index]
                                                      : behaviour->levels[index];
    return MIN_OF(next, TRUTH_ANY);
}

static StepId ask(const Storage *storage, Question question) {
    size_t inputs = storage->behaviour->inputs;
    Truth truth = {.count = (uint32_t)inputs + 1};
    for (uint32_t i = 0; i < inputs; i++)
        truth.variables[i] = cell_read_pin(storage->cell, i + 1);
    truth.variables[inputs] = storage->state;
    for (size_t index = 0; index < (size_t)1 << truth.count; index++)
        truth.entries[index] = answer(storage, question, index);
    return truth_synthesize(storage->cell, &truth);
}

static bool make_storage(const Udp *udp, const Behaviour *behaviour, Cell *cell) {
    Storage storage = {.behaviour = behaviour, .cell = cell};
    for (size_t input = 0; input < behaviour->inputs; input++) {
        unsigned edges = active_edges(behaviour, input);
        if (edges && storage.edges)
            return false;
        storage.clock = edges ? input : storage.clock;
        storage.edges |= edges;
    }
    cell_init(cell, udp->name);
    for (size_t i = 0; i < udp->port_count; i++)
        cell_add_pin(cell, NO_NAME, i == 0);
    cell->pins.items[0].value = storage.state = cell_add_state(cell, (CellState){0});
    CellState state = {.op = OP_LATCH,
                       .has_initial = udp->initial == '0' || udp->initial == '1',
                       .initial = udp->initial == '1'};
    if (storage.edges) {
        StepId clock = cell_read_pin(cell, (uint32_t)storage.clock + 1);
        state.op = storage.edges == MATCHES_BOTH ? OP_EVENT_REGISTER : OP_REGISTER;
        state.clock = storage.edges == MATCHES_ZERO ? cell_not(cell, clock) : clock;
        state.clear = ask(&storage, ASK_CLEAR);
        state.preset = ask(&storage, ASK_PRESET);
    } else {
        state.clock = ask(&storage, ASK_FORCED);
    }
    state.next = ask(&storage, storage.edges ? ASK_NEXT : ASK_FORCED_VALUE);
    cell->states.items[0] = state;
    cell_finish(cell);
    return true;
}

// Sorts the rows into the cubes that give 1, or into the behaviour. False after an error.
static bool read_rows(Workspace *workspace, const Udp *udp, Text *cubes, Behaviour *behaviour,
                      bool *is_sequential) {
    Row row = {0};
    bool valid = true;
    for (size_t i = 0; i < udp->row_count && valid; i++) {
        valid = parse_row(udp->rows[i].text, behaviour->inputs, &row) &&
                (i == 0 || row.has_state == *is_sequential);
        *is_sequential = row.has_state;
        if (!valid)
            workspace_error(workspace, "udp", udp->rows[i].location,
                            "this row does not fit a table of %zu inputs", behaviour->inputs);
        else if (row.possible && !row.has_state && row.result == '1')
            text_append(cubes, row.cube.items, row.cube.count);
        else if (row.possible && row.has_state && behaviour->inputs <= SEQUENTIAL_INPUT_LIMIT)
            tabulate_row(behaviour, &row);
    }
    array_free(&row.cube);
    return valid;
}

bool udp_make(Workspace *workspace, const Udp *udp, Cell *cell) {
    if (udp->port_count < 2)
        return false;
    Behaviour *behaviour = memset(NEW(Behaviour, 1), NO_ROW, sizeof *behaviour);
    size_t inputs = behaviour->inputs = udp->port_count - 1;
    Text cubes = {0};
    bool is_sequential = false;
    bool made = read_rows(workspace, udp, &cubes, behaviour, &is_sequential);
    if (made && is_sequential)
        made = inputs <= SEQUENTIAL_INPUT_LIMIT && make_storage(udp, behaviour, cell);
    else if (made)
        cover_make(&(Cover){cubes.items, cubes.count / inputs, inputs, true}, udp->name, cell);
    for (size_t i = 0; made && i < udp->port_count; i++)
        cell->pins.items[i].name = cell->pins.items[i].port = udp->ports[i];
    array_free(&cubes);
    free(behaviour);
    return made;
}
