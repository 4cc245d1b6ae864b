// The .bench format of the ISCAS and ITC benchmarks, with the constants and look-up tables that ABC adds:
//
//     INPUT(a)    OUTPUT(y)    y = NAND(a, q)    q = DFF(y)    z = LUT 0x8 (a, y)    one = vdd    # comment
#include "base/file.h"
#include "cells/expression.h"
#include "cells/formats.h"
#include "cells/nets.h"
#include "cells/primitives.h"

// The cell for a keyword, and its pins if it is no primitive. The output comes first.
static const struct {
    const char *keyword, *cell, *pins;
} GATES[] = {
    {"NAND", "nand", NULL},     {"NOT", "not", NULL},   {"AND", "and", NULL},   {"NOR", "nor", NULL},
    {"OR", "or", NULL},         {"DFF", "dff", "Q D"},  {"BUFF", "buf", NULL},  {"XOR", "xor", NULL},
    {"XNOR", "xnor", NULL},     {"NXOR", "xnor", NULL}, {"BUF", "buf", NULL},   {"INV", "not", NULL},
    {"MUX", "mux2", "Y S B A"}, {"VDD", "logic1", "Y"}, {"GND", "logic0", "Y"},
};

enum { LUT_INPUT_LIMIT = 16, COMMON_TERMINALS = 6 };

typedef struct {
    NetReader nets;
    NetScope top;
    const Source *source;
    const char *at;
    NetNames terminals;
    const CellBinding *common[COUNT_OF(GATES)][COMMON_TERMINALS];
} Reader;

static Location here(const Reader *reader) {
    return reader->source->start + (Location)(reader->at - reader->source->text);
}

static bool fail(Reader *reader, Location location, const char *message) {
    workspace_error(reader->nets.workspace, "bench", location, "%s", message);
    return false;
}

static bool is_blank(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\f';
}

static bool accept(Reader *reader, char wanted) {
    while (is_blank(*reader->at))
        reader->at++;
    bool found = *reader->at == wanted;
    reader->at += found;
    return found;
}

static SourceText take_word(Reader *reader) {
    static const bool ENDS_WORD[256] = {['('] = true, [')'] = true, [','] = true, ['='] = true, ['#'] = true};
    while (is_blank(*reader->at))
        reader->at++;
    const char *start = reader->at;
    while ((unsigned char)*reader->at > ' ' && !ENDS_WORD[(unsigned char)*reader->at])
        reader->at++;
    return (SourceText){start, (size_t)(reader->at - start)};
}

static void add_terminal(Reader *reader, SourceText word) {
    array_push(&reader->terminals, {names_intern(&reader->nets.workspace->names, word.bytes, word.length),
                                    here(reader) - (Location)(reader->at - word.bytes)});
}

// nets = net ("," net)* ")", which may run over several lines
static bool read_nets(Reader *reader) {
    for (;;) {
        SourceText word = take_word(reader);
        if (!word.length)
            return fail(reader, here(reader), "expected the name of a net");
        add_terminal(reader, word);
        if (!accept(reader, ','))
            return accept(reader, ')') || fail(reader, here(reader), "expected `,` or `)`");
        reader->at += strspn(reader->at, " \t\r\n");
    }
}

static const CellBinding *find_gate(Reader *reader, size_t gate) {
    Names *names = &reader->nets.workspace->names;
    Name cell = names_intern_string(names, GATES[gate].cell);
    size_t count = reader->terminals.count;
    if (!GATES[gate].pins) {
        const CellBinding *binding = cell_library_primitive(reader->nets.library, cell, count);
        return binding && binding->terminals[1].kind == TERMINAL_INPUT ? binding : NULL;
    }
    Name pins[COMMON_TERMINALS] = {NO_NAME};
    size_t known = 0;
    SourceText list = {GATES[gate].pins, strlen(GATES[gate].pins)};
    for (SourceText pin; (pin = word_take(&list, " ")).length;)
        pins[known++] = names_intern(names, pin.bytes, pin.length);
    return known == count ? cell_library_find(reader->nets.library, cell, pins, count) : NULL;
}

static const CellBinding *gate_named(Reader *reader, SourceText keyword) {
    size_t count = reader->terminals.count;
    for (size_t gate = 0; gate < COUNT_OF(GATES); gate++) {
        if (!word_is(keyword, GATES[gate].keyword))
            continue;
        if (count >= COMMON_TERMINALS)
            return find_gate(reader, gate);
        if (!reader->common[gate][count])
            reader->common[gate][count] = find_gate(reader, gate);
        return reader->common[gate][count];
    }
    return NULL;
}

// The table is hexadecimal, and the first input is the lowest bit of its index.
static const CellBinding *look_up_table(Reader *reader, SourceText table) {
    size_t inputs = reader->terminals.count - 1;
    size_t digits = table.length - 2;
    if (table.length < 3 || strncasecmp(table.bytes, "0x", 2) != 0 || inputs > LUT_INPUT_LIMIT ||
        strspn(table.bytes + 2, "0123456789abcdefABCDEF") != digits)
        return NULL;
    Text cubes = {0};
    size_t count = 0;
    for (size_t index = 0; index < (size_t)1 << inputs && index / 4 < digits; index++) {
        const char digit[] = {table.bytes[table.length - 1 - index / 4], 0};
        if (!(strtoul(digit, NULL, 16) >> index % 4 & 1))
            continue;
        for (size_t i = 0; i < inputs; i++)
            array_push(&cubes, index >> i & 1 ? '1' : '0');
        count++;
    }
    const CellBinding *binding =
        cell_library_cover(reader->nets.library, &(Cover){cubes.items, count, inputs, true});
    array_free(&cubes);
    return binding;
}

// gate = net "=" keyword table? ("(" nets)?
static bool read_gate(Reader *reader) {
    SourceText keyword = take_word(reader);
    Location place = here(reader) - (Location)keyword.length;
    SourceText table = word_is(keyword, "LUT") ? take_word(reader) : (SourceText){"", 0};
    if (accept(reader, '(') && !read_nets(reader))
        return false;
    const CellBinding *binding = table.length ? look_up_table(reader, table) : gate_named(reader, keyword);
    if (!binding)
        return fail(reader, place, "unknown gate, or the wrong number of inputs for it");
    CellInstance instance = {.span = {reader->terminals.items[0].location, here(reader)}};
    nets_place(&reader->nets, &reader->top, binding, instance, reader->terminals.items);
    return true;
}

// statement = ("INPUT" | "OUTPUT") "(" nets | gate
static bool read_statement(Reader *reader) {
    Location start = here(reader);
    SourceText word = take_word(reader);
    reader->terminals.count = 0;
    if (word.length && accept(reader, '=')) {
        add_terminal(reader, word);
        return read_gate(reader);
    }
    bool is_input = word_is(word, "INPUT");
    if ((!is_input && !word_is(word, "OUTPUT")) || !accept(reader, '('))
        return fail(reader, start, "expected INPUT(net), OUTPUT(net) or net = GATE(nets)");
    if (!read_nets(reader))
        return false;
    for (size_t i = 0; i < reader->terminals.count; i++)
        (is_input ? nets_add_input : nets_add_output)(&reader->nets, &reader->top,
                                                      reader->terminals.items[i]);
    return true;
}

bool bench_read(CellLibrary *library, const Source *source, Circuit *circuit) {
    const char *file = path_file_name(source->name);
    Name module = names_intern(&cell_library_workspace(library)->names, file, strcspn(file, "."));
    Reader reader = {.nets = nets_begin(library, circuit, module), .source = source, .at = source->text};
    const char *end = source->text + source->length;
    while ((reader.at += strspn(reader.at, " \t\r\n\f")) < end &&
           nets_may_go_on(&reader.nets, here(&reader))) {
        if (*reader.at != '#' && read_statement(&reader))
            continue;
        while (reader.at < end && *reader.at != '\n' && *reader.at != '\r')
            reader.at++;
    }
    if (!circuit->signals.count && !diagnostics_failed(&reader.nets.workspace->diagnostics))
        fail(&reader, source->start, "there is no circuit here");
    array_free(&reader.terminals);
    return nets_finish(&reader.nets, &reader.top);
}
