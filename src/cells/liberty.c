#include "cells/liberty.h"

#include "cells/cell_build.h"
#include "cells/expression.h"

// Far above any cell that has a function.
enum { CELL_BIT_LIMIT = 1 << 12, CELL_WORK_LIMIT = 1 << 22, REFERENCE_DEPTH_LIMIT = 16 };
static const char LIST_SEPARATORS[] = " \t\r\n\\\",";

// ---- Statements ----

static const LibertyStatement *statement_at(const Liberty *liberty, uint32_t index) {
    return &liberty->statements.items[index];
}

// Statement 0, whose value is empty, if the group has no such child.
static uint32_t child_named(const Liberty *liberty, uint32_t group, const char *name) {
    uint32_t child = statement_at(liberty, group)->first_child;
    while (child && !word_is(statement_at(liberty, child)->name, name))
        child = statement_at(liberty, child)->next;
    return child;
}

static SourceText attribute(const Liberty *liberty, uint32_t group, const char *name) {
    return statement_at(liberty, child_named(liberty, group, name))->value;
}

static Name take_name(Names *names, SourceText *list) {
    SourceText word = word_take(list, LIST_SEPARATORS);
    return names_intern(names, word.bytes, word.length);
}

static Name first_name(Names *names, SourceText list) {
    return take_name(names, &list);
}

static double number_in(SourceText text) {
    return text.length ? strtod(word_take(&text, LIST_SEPARATORS).bytes, NULL) : 0;
}

static void index_library(Liberty *liberty, Workspace *workspace, uint32_t library) {
    SourceText unit = attribute(liberty, library, "capacitive_load_unit");
    double picofarads = unit.length ? number_in(unit) : 1;
    word_take(&unit, LIST_SEPARATORS);
    picofarads *= word_is(word_take(&unit, LIST_SEPARATORS), "ff") ? 1e-3 : 1;
    for (uint32_t child = statement_at(liberty, library)->first_child; child;
         child = statement_at(liberty, child)->next) {
        const LibertyStatement *statement = statement_at(liberty, child);
        uint32_t fresh = (uint32_t)liberty->cells.count;
        if (word_is(statement->name, "type"))
            map_intern(&liberty->type_by_name, first_name(&workspace->names, statement->value), child);
        else if (word_is(statement->name, "include_file"))
            workspace_warning(workspace, "liberty", statement->location,
                              "include_file is not followed; give that file with --liberty too");
        else if (word_is(statement->name, "cell") &&
                 map_intern(&liberty->cell_by_name, first_name(&workspace->names, statement->value), fresh) ==
                     fresh)
            array_push(&liberty->cells, {child, (float)picofarads});
    }
}

bool liberty_read(Liberty *liberty, Workspace *workspace, const Source *source) {
    uint32_t file = liberty_parse(workspace, source, &liberty->statements);
    if (!file)
        return false;
    if (!child_named(liberty, file, "library") && !child_named(liberty, file, "cell")) {
        workspace_error(workspace, "liberty", source->start, "%s holds no Liberty `library` group",
                        source->name);
        return false;
    }
    index_library(liberty, workspace, file);
    for (uint32_t child = statement_at(liberty, file)->first_child; child;
         child = statement_at(liberty, child)->next)
        if (word_is(statement_at(liberty, child)->name, "library"))
            index_library(liberty, workspace, child);
    return true;
}

void liberty_free(Liberty *liberty) {
    array_free(&liberty->statements);
    array_free(&liberty->cells);
    map_free(&liberty->cell_by_name);
    map_free(&liberty->type_by_name);
    map_free(&liberty->supplies);
}

// ---- What the words of a function stand for ----

// One bit: a pin, an internal node or a state variable.
typedef struct {
    uint32_t group, outer; // its attributes are those of `group`, else those of the bus or bundle `outer`
    uint32_t lane;         // its place in that bus or bundle
    uint32_t pin;          // MAP_ABSENT unless it is a pin of the cell
    StepId step;           // NO_STEP until it is known
} Bit;

// A name stands for one bit, or for a row of them: a bus, a bundle or a bank of flip-flops.
typedef struct {
    uint32_t first, count;
} Symbol;

typedef struct {
    Liberty *liberty;
    Names *names;
    LibertyCell source;
    Cell *cell;
    ARRAY(Bit) bits;
    ARRAY(Symbol) symbols;
    Map symbol_by_name;
    uint32_t lane, depth;
    size_t work;         // statements and bytes of expressions, counted again for each bit that shares them
    const char *problem; // the first reason for which the function is not known
    Location problem_place;
} Maker;

static void give_up(Maker *maker, uint32_t statement, const char *problem) {
    if (!maker->problem) {
        maker->problem = problem;
        maker->problem_place = statement_at(maker->liberty, statement)->location;
    }
}

static void spend(Maker *maker, uint32_t statement, size_t work) {
    if ((maker->work += work) > CELL_WORK_LIMIT)
        give_up(maker, statement, "its description is too large");
}

// A group comes after all that it holds.
static void spend_on_group(Maker *maker, uint32_t group) {
    uint32_t first = statement_at(maker->liberty, group)->first_child;
    spend(maker, group, first ? group - first : 0);
}

static void name_bits(Maker *maker, Name name, size_t first, size_t count) {
    map_put(&maker->symbol_by_name, name, (uint32_t)maker->symbols.count);
    array_push(&maker->symbols, {(uint32_t)first, (uint32_t)count});
}

static uint32_t bit_attribute(const Maker *maker, const Bit *bit, const char *name) {
    uint32_t own = child_named(maker->liberty, bit->group, name);
    return own ? own : child_named(maker->liberty, bit->outer, name);
}

static StepId read_word(void *context, SourceText word);

// STEP_ZERO for a missing attribute.
static StepId evaluate(Maker *maker, uint32_t function, uint32_t lane) {
    spend(maker, function, statement_at(maker->liberty, function)->value.length);
    if (!function || maker->problem)
        return STEP_ZERO;
    uint32_t outer_lane = maker->lane;
    maker->lane = lane;
    StepId step = NO_STEP;
    if (maker->depth++ < REFERENCE_DEPTH_LIMIT)
        step = expression_parse(&(ExpressionScope){maker->cell, read_word, NULL, maker},
                                statement_at(maker->liberty, function)->value);
    maker->depth--;
    maker->lane = outer_lane;
    if (step == NO_STEP)
        give_up(maker, function, "this expression is malformed, or names something that has no function");
    return step == NO_STEP ? STEP_ZERO : step;
}

static StepId bit_value(Maker *maker, uint32_t index) {
    Bit *bit = &maker->bits.items[index];
    if (bit->step != NO_STEP)
        return bit->step;
    uint32_t function = bit_attribute(maker, bit, "function");
    function = function ? function : bit_attribute(maker, bit, "state_function");
    if (function)
        bit->step = evaluate(maker, function, bit->lane);
    return bit->step;
}

static StepId read_word(void *context, SourceText word) {
    Maker *maker = context;
    uint32_t index = map_get(&maker->symbol_by_name, names_find(maker->names, word.bytes, word.length));
    if (index == MAP_ABSENT)
        return NO_STEP;
    Symbol symbol = maker->symbols.items[index];
    uint32_t lane = symbol.count == 1 ? 0 : maker->lane;
    return lane < symbol.count ? bit_value(maker, symbol.first + lane) : NO_STEP;
}

// ---- Pins ----

static void add_bit(Maker *maker, Name name, Bit bit) {
    SourceText direction = statement_at(maker->liberty, bit_attribute(maker, &bit, "direction"))->value;
    spend_on_group(maker, bit.group);
    spend_on_group(maker, bit.outer);
    bit.step = NO_STEP;
    bit.pin = MAP_ABSENT;
    if (word_is(direction, "inout") && bit_attribute(maker, &bit, "function"))
        give_up(maker, bit.group, "it drives a two-way pin");
    if (!word_is(direction, "internal")) {
        bit.pin = cell_add_pin(maker->cell, name, word_is(direction, "output"));
        SourceText capacitance =
            statement_at(maker->liberty, bit_attribute(maker, &bit, "capacitance"))->value;
        double picofarads = number_in(capacitance) * maker->source.picofarads;
        array_last(&maker->cell->pins).capacitance =
            picofarads > 0 && picofarads < 1e6 ? (float)picofarads : 0;
        if (!word_is(direction, "output"))
            bit.step = cell_read_pin(maker->cell, bit.pin);
    }
    if (maker->bits.count == CELL_BIT_LIMIT)
        give_up(maker, bit.group, "it has too many pins");
    name_bits(maker, name, maker->bits.count, 1);
    array_push(&maker->bits, bit);
}

// The `pin` groups inside a bus or bundle, by name. D[3:0] stands for each of its bits.
static Map member_groups(Maker *maker, uint32_t outer) {
    Map groups = {0};
    const Liberty *liberty = maker->liberty;
    size_t room = CELL_BIT_LIMIT;
    for (uint32_t child = statement_at(liberty, outer)->first_child; child;
         child = statement_at(liberty, child)->next) {
        SourceText list = statement_at(liberty, child)->value;
        for (Name name;
             word_is(statement_at(liberty, child)->name, "pin") && (name = take_name(maker->names, &list));) {
            const char *text = names_text(maker->names, name);
            const char *bracket = strchr(text, '[');
            const char *colon = bracket ? strchr(bracket, ':') : NULL;
            map_put(&groups, name, child);
            if (!colon)
                continue;
            int ends[2] = {(int)strtol(bracket + 1, NULL, 10), (int)strtol(colon + 1, NULL, 10)};
            for (long index = MIN_OF(ends[0], ends[1]); index <= MAX_OF(ends[0], ends[1]) && room;
                 index++, room--) {
                Text member = {0};
                text_format(&member, "%.*s[%ld]", (int)(bracket - text), text, index);
                map_put(&groups, names_intern(maker->names, member.items, member.count), child);
                array_free(&member);
            }
        }
    }
    return groups;
}

// The names of a bus's bits, from the one that Verilog connects lowest.
static void list_bus_members(Maker *maker, uint32_t bus, IndexArray *members) {
    const Liberty *liberty = maker->liberty;
    Name type_name = first_name(maker->names, attribute(liberty, bus, "bus_type"));
    uint32_t type = map_get(&liberty->type_by_name, type_name);
    double from = type == MAP_ABSENT ? -1 : number_in(attribute(liberty, type, "bit_from"));
    double to = type == MAP_ABSENT ? -1 : number_in(attribute(liberty, type, "bit_to"));
    if (!(from >= 0 && to >= 0 && from < CELL_BIT_LIMIT && to < CELL_BIT_LIMIT)) {
        give_up(maker, bus, "the type of this bus gives no usable range");
        return;
    }
    const char *port = names_text(maker->names, first_name(maker->names, statement_at(liberty, bus)->value));
    for (int bit = 0; bit <= abs((int)from - (int)to); bit++) {
        Text member = {0};
        text_format(&member, "%s[%d]", port, (int)to + (from > to ? bit : -bit));
        array_push(members, names_intern(maker->names, member.items, member.count));
        array_free(&member);
    }
}

static void add_row_of_pins(Maker *maker, uint32_t outer, bool is_bus) {
    Name port = first_name(maker->names, statement_at(maker->liberty, outer)->value);
    IndexArray members = {0};
    SourceText list = attribute(maker->liberty, outer, "members");
    if (is_bus)
        list_bus_members(maker, outer, &members);
    for (Name name; !is_bus && (name = take_name(maker->names, &list));)
        array_push(&members, name);
    Map groups = member_groups(maker, outer);
    size_t first = maker->bits.count;
    for (uint32_t lane = 0; lane < members.count && !maker->problem; lane++) {
        uint32_t group = map_get(&groups, members.items[lane]);
        add_bit(maker, members.items[lane],
                (Bit){.group = group == MAP_ABSENT ? outer : group, .outer = outer, .lane = lane});
        if (is_bus && array_last(&maker->bits).pin != MAP_ABSENT) {
            array_last(&maker->cell->pins).port = port;
            array_last(&maker->cell->pins).bit = lane;
        }
    }
    name_bits(maker, port, first, maker->bits.count - first);
    map_free(&groups);
    array_free(&members);
}

static void add_pins(Maker *maker, uint32_t group) {
    const LibertyStatement *statement = statement_at(maker->liberty, group);
    SourceText list = statement->value;
    if (word_is(statement->name, "bus") || word_is(statement->name, "bundle"))
        add_row_of_pins(maker, group, word_is(statement->name, "bus"));
    else if (word_is(statement->name, "type"))
        map_put(&maker->liberty->type_by_name, take_name(maker->names, &list), group);
    else if (word_is(statement->name, "pg_pin"))
        map_put(&maker->liberty->supplies, map_pair(maker->cell->name, take_name(maker->names, &list)), 0);
    for (Name name;
         word_is(statement->name, "pin") && !maker->problem && (name = take_name(maker->names, &list));)
        add_bit(maker, name, (Bit){.group = group});
}

// ---- Storage ----

static bool is_storage(SourceText group, Op *op) {
    *op = word_is(group, "ff") || word_is(group, "ff_bank") ? OP_REGISTER : OP_LATCH;
    return *op == OP_REGISTER || word_is(group, "latch") || word_is(group, "latch_bank");
}

// Names the state and its inverse. Their bits remember the group, for define_state().
static void add_states(Maker *maker, uint32_t group) {
    Op op = OP_NONE;
    if (!is_storage(statement_at(maker->liberty, group)->name, &op))
        return;
    SourceText list = statement_at(maker->liberty, group)->value;
    Name variable = take_name(maker->names, &list);
    Name inverse = take_name(maker->names, &list);
    double declared = number_in(list);
    size_t lanes = declared >= 1 && declared < CELL_BIT_LIMIT ? (size_t)declared : 1;
    size_t first = maker->bits.count;
    if (first + 2 * lanes > CELL_BIT_LIMIT)
        give_up(maker, group, "it has too many pins");
    for (uint32_t lane = 0; lane < lanes; lane++)
        array_push(&maker->bits,
                   {group, 0, lane, MAP_ABSENT, cell_add_state(maker->cell, (CellState){.op = op})});
    for (uint32_t lane = 0; lane < lanes; lane++)
        array_push(&maker->bits,
                   {0, 0, lane, MAP_ABSENT, cell_not(maker->cell, maker->bits.items[first + lane].step)});
    name_bits(maker, variable, first, lanes);
    name_bits(maker, inverse, first + lanes, lanes);
}

static void define_state(Maker *maker, uint32_t index) {
    const Liberty *liberty = maker->liberty;
    Cell *cell = maker->cell;
    Bit bit = maker->bits.items[index];
    CellState *state = &cell->states.items[cell->steps.items[bit.step].operands[0]];
    bool is_latch = state->op == OP_LATCH;
    spend_on_group(maker, bit.group);
    if (child_named(liberty, bit.group, is_latch ? "enable_also" : "clocked_on_also"))
        give_up(maker, bit.group, "it has a second clock");
    state->next =
        evaluate(maker, child_named(liberty, bit.group, is_latch ? "data_in" : "next_state"), bit.lane);
    state->clock =
        evaluate(maker, child_named(liberty, bit.group, is_latch ? "enable" : "clocked_on"), bit.lane);
    state->clear = evaluate(maker, child_named(liberty, bit.group, "clear"), bit.lane);
    state->preset = evaluate(maker, child_named(liberty, bit.group, "preset"), bit.lane);
    // While both are active each output has a value of its own, and they may be equal.
    StepId both = cell_binary(cell, CELL_AND, state->clear, state->preset);
    bool is_set = word_is(attribute(liberty, bit.group, "clear_preset_var1"), "H");
    if (is_set)
        state->clear = cell_binary(cell, CELL_AND, state->clear, cell_not(cell, state->preset));
    if (!word_is(attribute(liberty, bit.group, "clear_preset_var2"), is_set ? "H" : "L"))
        return;
    for (size_t other = index + 1; other < maker->bits.count; other++) {
        Bit *inverse = &maker->bits.items[other];
        if (!inverse->group && inverse->lane == bit.lane) {
            inverse->step = cell_mux(cell, both, inverse->step, is_set ? STEP_ONE : STEP_ZERO);
            return;
        }
    }
}

// The inputs that carry the attribute, joined by OR.
static StepId marked_input(Maker *maker, const char *mark) {
    StepId any = STEP_ZERO;
    for (size_t i = 0; i < maker->bits.count; i++)
        if (maker->bits.items[i].step != NO_STEP &&
            word_is(attribute(maker->liberty, maker->bits.items[i].group, mark), "true"))
            any = cell_binary(maker->cell, CELL_OR, any, maker->bits.items[i].step);
    return any;
}

// Libraries describe clock gates by state tables, but also say which kind each is and which pin does what.
static void define_clock_gate(Maker *maker) {
    Cell *cell = maker->cell;
    SourceText style = attribute(maker->liberty, maker->source.group, "clock_gating_integrated_cell");
    if (cell->states.count || !word_is(word_take(&style, "_"), "latch"))
        return;
    bool rests_high = word_is(word_take(&style, "_"), "negedge");
    bool tests_after_latch = word_is(word_take(&style, "_"), "postcontrol");
    StepId clock = marked_input(maker, "clock_gate_clock_pin");
    StepId enable = marked_input(maker, "clock_gate_enable_pin");
    StepId test = marked_input(maker, "clock_gate_test_pin");
    if (clock == STEP_ZERO || enable == STEP_ZERO)
        return;
    StepId resting = rests_high ? clock : cell_not(cell, clock);
    StepId next = tests_after_latch ? enable : cell_binary(cell, CELL_OR, enable, test);
    StepId open = cell_add_state(cell, (CellState){.op = OP_LATCH, .clock = resting, .next = next});
    open = cell_binary(cell, CELL_OR, open, tests_after_latch ? test : STEP_ZERO);
    StepId pulse = cell_binary(cell, CELL_AND, cell_not(cell, resting), open);
    for (size_t i = 0; i < maker->bits.count; i++)
        if (word_is(attribute(maker->liberty, maker->bits.items[i].group, "clock_gate_out_pin"), "true"))
            maker->bits.items[i].step = rests_high ? cell_not(cell, pulse) : pulse;
}

// ---- Cells ----

static void define_output(Maker *maker, uint32_t index) {
    Bit bit = maker->bits.items[index];
    StepId value = bit_value(maker, index);
    StepId floats = evaluate(maker, bit_attribute(maker, &bit, "three_state"), bit.lane);
    if (value == NO_STEP)
        give_up(maker, bit.group, "this output has no function");
    maker->cell->pins.items[bit.pin].value = value;
    maker->cell->pins.items[bit.pin].enable = cell_not(maker->cell, floats);
}

static void for_each_child(Maker *maker, void (*visit)(Maker *maker, uint32_t child)) {
    for (uint32_t child = statement_at(maker->liberty, maker->source.group)->first_child;
         child && !maker->problem; child = statement_at(maker->liberty, child)->next)
        visit(maker, child);
}

bool liberty_make(Liberty *liberty, Workspace *workspace, Name type, Cell *cell) {
    Maker maker = {.liberty = liberty,
                   .names = &workspace->names,
                   .cell = cell,
                   .source = liberty->cells.items[map_get(&liberty->cell_by_name, type)]};
    cell_init(cell, type);
    for_each_child(&maker, add_pins);
    uint32_t pin_bits = (uint32_t)maker.bits.count;
    for_each_child(&maker, add_states);
    for (uint32_t index = pin_bits; index < maker.bits.count && !maker.problem; index++)
        if (maker.bits.items[index].group)
            define_state(&maker, index);
    define_clock_gate(&maker);
    for (uint32_t index = 0; index < pin_bits && !maker.problem; index++)
        if (maker.bits.items[index].pin != MAP_ABSENT &&
            cell->pins.items[maker.bits.items[index].pin].is_output)
            define_output(&maker, index);
    array_free(&maker.bits);
    array_free(&maker.symbols);
    map_free(&maker.symbol_by_name);
    if (!maker.problem) {
        cell_finish(cell);
        return true;
    }
    workspace_warning(workspace, "liberty-function", maker.problem_place, "cell %s is a black box: %s",
                      names_text(maker.names, type), maker.problem);
    cell_free(cell);
    return false;
}
