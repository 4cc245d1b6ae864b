#include "cells/builtin.h"

#include <ctype.h>

#include "base/embedded.h"
#include "cells/cell_build.h"
#include "cells/expression.h"

enum { NAME_LIMIT = 96, PIN_LIMIT = 32, WILDCARD_LIMIT = 4, NO_FIT = UINT16_MAX };

// ---- The index ----

static uint64_t key_of(const char *kind, SourceText word) {
    uint64_t key = (uint64_t)kind[0] << 8 | (uint64_t)kind[1];
    for (size_t i = 0; i < word.length; i++)
        key = (key ^ (uint64_t)tolower((unsigned char)word.bytes[i])) * 0x100000001b3ULL;
    return key;
}

// Lines are indexed from the last, so that those of one key are chained in the table's order.
static void index_line(BuiltinTable *table, SourceText line) {
    SourceText kind = word_take(&line, " ");
    const char *colon = memchr(line.bytes, ':', line.length);
    if (!colon || *kind.bytes == '#')
        return;
    SourceText keys = {line.bytes, (size_t)(colon - line.bytes)};
    SourceText text = {colon + 1, line.length - keys.length - 1};
    for (SourceText word; (word = word_take(&keys, " ")).length;) {
        uint64_t key = key_of(kind.bytes, word);
        array_push(&table->lines, {text, map_get(&table->first_by_key, key)});
        map_put(&table->first_by_key, key, (uint32_t)table->lines.count - 1);
    }
}

static uint32_t first_line(BuiltinTable *table, const char *kind, SourceText word) {
    if (!table->lines.count) {
        const char *start = embedded_file("src/cells/builtin_cells.txt").bytes;
        for (const char *end = start + strlen(start), *newline;
             (newline = memrchr(start, '\n', (size_t)(end - start))); end = newline)
            index_line(table, (SourceText){newline + 1, (size_t)(end - newline - 1)});
    }
    return map_get(&table->first_by_key, key_of(kind, word));
}

bool builtin_is_supply(BuiltinTable *table, const char *pin) {
    return first_line(table, "supply", (SourceText){pin, strlen(pin)}) != MAP_ABSENT;
}

void builtin_free(BuiltinTable *table) {
    array_free(&table->lines);
    map_free(&table->first_by_key);
}

// ---- One entry in one spelling ----

typedef struct {
    BuiltinTable *table;
    Names *names;
    Name type;
    const Name *pins;
    size_t count;
    char wildcards[WILDCARD_LIMIT];
    Cell best;
    uint32_t best_misfit;
} Search;

typedef struct {
    const Search *search;
    SourceText series;
    Cell cell;
    StepId state; // STEP_ZERO until there is one
} Attempt;

static SourceText name_text(const Names *names, Name name) {
    return (SourceText){names_text(names, name), names_length(names, name)};
}

static SourceText without_mark(SourceText word) {
    return (SourceText){word.bytes + 1, word.length - 1};
}

// The instance's own name for the pin, or NO_NAME if it connects none of this spelling.
static Name connected_as(const Search *search, SourceText spelling) {
    for (size_t i = 0; i < search->count; i++)
        if (words_match(name_text(search->names, search->pins[i]), spelling))
            return search->pins[i];
    return NO_NAME;
}

// The spelling of $1 or $CK. For an optional pin that the instance lacks it is "0" or "1". Empty if there is
// none.
static SourceText spelling_of(const Attempt *attempt, SourceText word) {
    const Search *search = attempt->search;
    if (*word.bytes != '$')
        return word;
    if (isdigit((unsigned char)word.bytes[1])) {
        SourceText rest = attempt->series;
        for (int skipped = word.bytes[1] - '1'; skipped > 0; skipped--)
            word_take(&rest, " ");
        return word_take(&rest, " ");
    }
    SourceText rest = search->table->lines.items[first_line(search->table, "pin", without_mark(word))].text;
    SourceText usual = word_take(&rest, " ");
    for (SourceText spelling = usual; spelling.length; spelling = word_take(&rest, " "))
        if (connected_as(search, spelling))
            return spelling;
    return usual;
}

static uint32_t pin_spelled(Attempt *attempt, SourceText spelling) {
    Names *names = attempt->search->names;
    for (uint32_t pin = 0; pin < attempt->cell.pins.count; pin++)
        if (words_match(name_text(names, attempt->cell.pins.items[pin].name), spelling))
            return pin;
    Name name = connected_as(attempt->search, spelling);
    return cell_add_pin(&attempt->cell, name ? name : names_intern(names, spelling.bytes, spelling.length),
                        false);
}

static StepId state_of(Attempt *attempt) {
    if (!attempt->state)
        attempt->state = cell_add_state(&attempt->cell, (CellState){0});
    return attempt->state;
}

// #NAME is 0 unless the instance sets it; #NAME=1 is 1.
static StepId read_parameter(Attempt *attempt, SourceText word) {
    SourceText name = word_take(&word, "#=");
    CellParameter parameter = {names_intern(attempt->search->names, name.bytes, name.length),
                               word.length > 0};
    Cell *cell = &attempt->cell;
    if (!cell->parameters.count || array_last(&cell->parameters).name != parameter.name)
        array_push(&cell->parameters, parameter);
    return cell_step(cell, CELL_PARAMETER, (uint32_t)cell->parameters.count - 1, 0, 0);
}

static StepId read_word(void *context, SourceText word) {
    Attempt *attempt = context;
    if (word.length == 1 && *word.bytes == 'q')
        return state_of(attempt);
    if (*word.bytes == '?')
        return strchr("P1", attempt->search->wildcards[word.bytes[1] - '1']) ? STEP_ONE : STEP_ZERO;
    if (*word.bytes == '#')
        return read_parameter(attempt, word);
    SourceText spelling = spelling_of(attempt, word);
    if (!spelling.length)
        return NO_STEP;
    if (word_is(spelling, "0") || word_is(spelling, "1"))
        return word_is(spelling, "1") ? STEP_ONE : STEP_ZERO;
    uint32_t pin = pin_spelled(attempt, spelling);
    return attempt->cell.pins.items[pin].is_output ? attempt->cell.pins.items[pin].value
                                                   : cell_read_pin(&attempt->cell, pin);
}

static StepId look_up_table(Cell *cell, const StepId *arguments, size_t count) {
    StepId entries[64] = {STEP_ZERO};
    uint32_t parameter = cell->steps.items[arguments[0]].operands[0];
    uint32_t size = 1U << (count - 1);
    for (uint32_t bit = 0; bit < size; bit++)
        entries[bit] = cell_step(cell, CELL_PARAMETER, parameter, bit, 0);
    for (size_t input = 1; input < count; input++)
        for (size_t i = 0; i < size >> input; i++)
            entries[i] = cell_mux(cell, arguments[input], entries[2 * i], entries[2 * i + 1]);
    return entries[0];
}

static StepId call_function(void *context, SourceText function, StepId *arguments, size_t count) {
    Attempt *attempt = context;
    if (word_is(function, "@mux"))
        return cell_mux(&attempt->cell, arguments[0], arguments[1], arguments[2]);
    if (word_is(function, "@lut"))
        return look_up_table(&attempt->cell, arguments, count);
    StepId state = state_of(attempt);
    attempt->cell.states.items[0] = (CellState){.op = word_is(function, "@latch") ? OP_LATCH : OP_REGISTER,
                                                .clock = arguments[0],
                                                .next = arguments[1],
                                                .clear = arguments[2],
                                                .preset = arguments[3],
                                                .has_initial = count > 4,
                                                .initial = arguments[4]};
    return state;
}

// "A DI[4] %CK": pins in the order of positional connections, buses with their widths, and an implicit clock.
static void declare_ports(Attempt *attempt, SourceText list) {
    Names *names = attempt->search->names;
    for (SourceText word; (word = word_take(&list, " ")).length;) {
        attempt->cell.needs_clock = *word.bytes == '%';
        SourceText port = word_take(&word, "%[");
        if (!word.length)
            pin_spelled(attempt, port);
        for (uint32_t bit = 0; word.length && bit < (uint32_t)(word.bytes[1] - '0'); bit++) {
            Text name = {0};
            text_format(&name, "%.*s[%u]", (int)port.length, port.bytes, bit);
            cell_add_pin(&attempt->cell, names_intern(names, name.items, name.count), false);
            array_last(&attempt->cell.pins).port = names_intern(names, port.bytes, port.length);
            array_last(&attempt->cell.pins).bit = bit;
            array_free(&name);
        }
    }
}

// "Y = value", or "Y = value ~ enable" for a three-state output.
static bool define_output(Attempt *attempt, SourceText equation) {
    ExpressionScope scope = {&attempt->cell, read_word, call_function, attempt};
    SourceText spelling = spelling_of(attempt, word_take(&equation, " ="));
    word_take(&equation, " ");
    StepId value = expression_parse(&scope, word_take(&equation, "~"));
    StepId enable = equation.length ? expression_parse(&scope, without_mark(equation)) : STEP_ONE;
    size_t known = attempt->cell.pins.count;
    uint32_t index = pin_spelled(attempt, spelling);
    CellPin *pin = &attempt->cell.pins.items[index];
    for (size_t step = 0; index < known && step < attempt->cell.steps.count; step++)
        if (attempt->cell.steps.items[step].op == CELL_PIN &&
            attempt->cell.steps.items[step].operands[0] == index)
            return false; // in this spelling one name would be both an input and an output
    *pin = (CellPin){pin->name, pin->port, pin->bit, true, 0, value, enable};
    return value != NO_STEP && enable != NO_STEP;
}

// How many of the cell's inputs the instance leaves out; NO_FIT if it connects a pin that the cell lacks.
static uint32_t misfit(const Search *search, const Cell *cell, size_t declared) {
    size_t pins = cell->pins.count - cell->needs_clock;
    if (search->count && !search->pins[0])
        return declared == cell->pins.count && pins == search->count ? 0 : NO_FIT;
    for (size_t i = 0; i < search->count; i++) {
        bool found = builtin_is_supply(search->table, names_text(search->names, search->pins[i]));
        for (size_t pin = 0; pin < pins; pin++)
            found |= cell->pins.items[pin].port == search->pins[i];
        if (!found)
            return NO_FIT;
    }
    uint32_t missing = 0;
    for (size_t pin = 0; pin < pins; pin++)
        missing += !cell->pins.items[pin].is_output &&
                   !connected_as(search, name_text(search->names, cell->pins.items[pin].port));
    return missing;
}

static void attempt_entry(Search *search, SourceText ports, SourceText equations, SourceText series) {
    Attempt attempt = {.search = search, .series = series};
    cell_init(&attempt.cell, search->type);
    declare_ports(&attempt, ports);
    size_t declared = attempt.cell.pins.count;
    bool defined = true;
    for (SourceText equation; defined && (equation = word_take(&equations, ";")).length;)
        defined = define_output(&attempt, equation);
    uint32_t score = defined ? misfit(search, &attempt.cell, declared) : NO_FIT;
    if (score < search->best_misfit) {
        cell_free(&search->best);
        search->best = attempt.cell;
        search->best_misfit = score;
    } else {
        cell_free(&attempt.cell);
    }
}

// ---- Names ----

// entry = ("(" ports ")" | "<" series ">")? equations
static void try_entry(Search *search, SourceText entry) {
    SourceText head = {"", 0};
    int bracket = entry.length > 1 ? entry.bytes[1] : ' ';
    if (bracket == '(' || bracket == '<') {
        entry = without_mark(entry);
        head = word_take(&entry, "()<>");
        entry = without_mark(entry);
    }
    if (bracket != '<')
        attempt_entry(search, head, entry, (SourceText){"", 0});
    for (SourceText name; bracket == '<' && (name = word_take(&head, " ")).length;) {
        SourceText spellings = search->table->lines.items[first_line(search->table, "series", name)].text;
        for (SourceText series; search->best_misfit && (series = word_take(&spellings, "/")).length;)
            attempt_entry(search, (SourceText){"", 0}, entry, series);
    }
}

static void try_name(Search *search, SourceText name) {
    const BuiltinTable *table = search->table;
    for (uint32_t line = first_line(search->table, "cell", name); line != MAP_ABSENT && search->best_misfit;
         line = table->lines.items[line].next)
        try_entry(search, table->lines.items[line].text);
}

// As in _4, X2, _X16, XL, xp33_ASAP7_75t_R, D1BWP, X1_RVT and s3.
static bool is_drive_strength(const char *suffix) {
    const char *at = suffix + (*suffix == '_');
    at += *at && strchr("xXdDsS", *at);
    if (at == suffix)
        return !*at;
    size_t digits = strspn(at, "0123456789pPfF");
    if (strcspn(at, "0123456789") >= digits)
        return strcasecmp(at - 1, "xl") == 0;
    at += digits;
    return *at == '_' || strncasecmp(at, "bwp", 3) == 0 || strlen(at) <= 3;
}

static const char *without_library(Search *search, const char *name) {
    const char *twice = strstr(name, "__");
    const char *once = strchr(name, '_');
    if (twice)
        return twice + 2;
    if (once && first_line(search->table, "prefix", (SourceText){name, (size_t)(once - name)}) != MAP_ABSENT)
        return once + 1;
    return name;
}

// Yosys spells polarities and reset values into a name: $_DFF_PN0_ is the table's $_DFF_???_.
static void try_wildcards(Search *search, const char *name, size_t length) {
    char pattern[NAME_LIMIT];
    size_t first = length - 1;
    while (first > 0 && strchr("PN01", name[first - 1]))
        first--;
    if (name[0] != '$' || length - 1 - first > WILDCARD_LIMIT)
        return;
    memcpy(pattern, name, length);
    memset(pattern + first, '?', length - 1 - first);
    memcpy(search->wildcards, name + first, length - 1 - first);
    try_name(search, (SourceText){pattern, length});
}

bool builtin_make(BuiltinTable *table, Names *names, Name type, const Name *pins, size_t count, Cell *cell) {
    Search search = {
        .table = table, .names = names, .type = type, .pins = pins, .count = count, .best_misfit = NO_FIT};
    const char *name = without_library(&search, names_text(names, type));
    size_t length = strlen(name);
    if (!length || length >= NAME_LIMIT || count > PIN_LIMIT)
        return false;
    try_wildcards(&search, name, length);
    for (size_t stem = length; stem > 0 && search.best_misfit; stem--)
        if (is_drive_strength(name + stem))
            try_name(&search, (SourceText){name, stem});
    if (search.best_misfit == NO_FIT)
        return false;
    *cell = search.best;
    cell_finish(cell);
    return true;
}
