#include "analysis/vectors.h"

#include <ctype.h>

#include "analysis/simulator.h"

enum { QUOTED_BYTES = 60 };

typedef struct {
    const Source *file;
    const Logic *logic;
    Workspace *workspace;
    IndexArray columns;      // ports
    ARRAY(SourceText) words; // of the present line
} Reader;

static Location location_of(const Reader *reader, SourceText word) {
    return reader->file->start + (Location)(word.bytes - reader->file->text);
}

static int quoted_length(SourceText word) {
    return (int)MIN_OF(word.length, QUOTED_BYTES);
}

// Commas and semicolons are what a spreadsheet saves.
static bool is_separator(char byte) {
    return isspace((unsigned char)byte) || byte == ',' || byte == ';';
}

static void split_line(Reader *reader, uint32_t number) {
    SourceText line = source_line(reader->file, number);
    const char *end = line.bytes + line.length;
    reader->words.count = 0;
    for (const char *next = line.bytes; next < end;) {
        if (is_separator(*next)) {
            next++;
            continue;
        }
        // A spreadsheet's #N/A is a bad value, not a comment.
        if ((*next == '#' && !isupper((unsigned char)next[1])) || (next[0] == '/' && next[1] == '/'))
            return;
        bool is_escaped = *next == '\\';
        SourceText word = {next += is_escaped, 0};
        while (next < end && !(is_escaped ? isspace((unsigned char)*next) : is_separator(*next)))
            next++;
        word.length = (size_t)(next - word.bytes);
        if (word.length >= 2 && word.bytes[0] == '"' && next[-1] == '"')
            word = (SourceText){word.bytes + 1, word.length - 2};
        array_push(&reader->words, word);
    }
}

static bool read_header(Reader *reader, bool *is_listed) {
    const Circuit *circuit = reader->logic->circuit;
    Map inputs = {0};
    for (uint32_t port = 0; port < circuit->ports.count; port++)
        if (circuit->ports.items[port].direction == PORT_INPUT)
            map_put(&inputs, circuit->ports.items[port].name, port);
    for (size_t index = 0; index < reader->words.count; index++) {
        SourceText word = reader->words.items[index];
        uint32_t port = map_get(&inputs, names_find(&reader->workspace->names, word.bytes, word.length));
        if (port == MAP_ABSENT || is_listed[port]) {
            workspace_error(reader->workspace, "vectors", location_of(reader, word), "'%.*s' %s",
                            quoted_length(word), word.bytes,
                            port == MAP_ABSENT
                                ? "is not an input port; the first line of a vector file names input ports"
                                : "is listed twice");
            break;
        }
        is_listed[port] = true;
        array_push(&reader->columns, port);
    }
    map_free(&inputs);
    return reader->columns.count == reader->words.count;
}

// By node: whether it is, or is gated into, the clock of any storage, latches and events included.
static bool *find_clock_cone(const Logic *logic) {
    IndexArray roots = {0};
    IndexArray cone = {0};
    for (size_t index = 0; index < logic->states.count; index++) {
        const LogicState *state = &logic->states.items[index];
        array_push(&roots, state->kind == STORAGE_HISTORY ? state->next : state->clock);
    }
    bool *marks = NEW(bool, logic->node_count);
    logic_cone(logic, roots.items, roots.count, CONE_COMBINATIONAL, marks, &cone);
    array_free(&roots);
    array_free(&cone);
    return marks;
}

// An input that the file leaves out ticks if it can be a clock, and otherwise rests.
static void assign_roles(const Reader *reader, const bool *is_listed, Controls *controls) {
    const Logic *logic = reader->logic;
    bool *clocks_something = find_clock_cone(logic);
    for (size_t index = 0; index < logic->circuit->ports.count; index++) {
        const Port *port = &logic->circuit->ports.items[index];
        uint32_t width = port->direction == PORT_INPUT ? circuit_width(logic->circuit, port->node) : 0;
        bool rests = false;
        for (uint32_t bit = 0; bit < width; bit++) {
            uint32_t node = literal_node(logic_bits(logic, port->node)[bit]);
            InputControl *control = &controls->inputs[node];
            if (is_listed[index])
                control->role = INPUT_DATA;
            else if (control->role == INPUT_DATA && width == 1 && clocks_something[node])
                control->role = INPUT_CLOCK;
            rests |= !is_listed[index] && control->role != INPUT_CLOCK;
        }
        if (rests)
            workspace_warning(reader->workspace, "vectors", port->span.begin,
                              "the vector file has no column for input '%s', which is held inactive",
                              names_text(&reader->workspace->names, port->name));
    }
    free(clocks_something);
}

static bool apply_value(const Reader *reader, const Port *port, SourceText word, Lanes *leaves) {
    const Literal *bits = logic_bits(reader->logic, port->node);
    uint32_t width = circuit_width(reader->logic->circuit, port->node);
    size_t first =
        word.length > 2 && word.bytes[0] == '0' && tolower((unsigned char)word.bytes[1]) == 'x' ? 2 : 0;
    const char *fault = NULL;
    uint64_t bit = 0;
    for (size_t index = word.length; index-- > first;) {
        int byte = tolower((unsigned char)word.bytes[index]);
        if (byte == '_')
            continue;
        if (!isxdigit(byte))
            fault = "is not a hexadecimal number";
        unsigned digit = (unsigned)(isdigit(byte) ? byte - '0' : byte - 'a' + 10);
        for (unsigned place = 0; place < 4; place++, bit++) {
            if (bit < width)
                lanes_fill(&leaves[literal_node(bits[bit])], digit >> place & 1);
            else if (!fault && digit >> place & 1)
                fault = "is too large";
        }
    }
    if (!bit)
        fault = "is not a hexadecimal number";
    for (; bit < width; bit++)
        lanes_fill(&leaves[literal_node(bits[bit])], false);
    if (fault)
        workspace_error(reader->workspace, "vectors", location_of(reader, word),
                        "'%.*s' %s for the %u-bit input '%s'", quoted_length(word), word.bytes, fault, width,
                        names_text(&reader->workspace->names, port->name));
    return !fault;
}

static bool apply_line(const Reader *reader, Lanes *leaves) {
    if (reader->words.count != reader->columns.count) {
        workspace_error(reader->workspace, "vectors", location_of(reader, reader->words.items[0]),
                        "values on this line: %zu; ports on the first line: %zu", reader->words.count,
                        reader->columns.count);
        return false;
    }
    for (size_t column = 0; column < reader->columns.count; column++)
        if (!apply_value(reader, &reader->logic->circuit->ports.items[reader->columns.items[column]],
                         reader->words.items[column], leaves))
            return false;
    return true;
}

static void append_outputs(Text *text, const Logic *logic, const Lanes *values) {
    for (size_t index = 0; index < logic->circuit->ports.count; index++) {
        const Port *port = &logic->circuit->ports.items[index];
        if (port->direction != PORT_OUTPUT)
            continue;
        if (text->count)
            array_push(text, ' ');
        lane_append_hex(text, values, logic_bits(logic, port->node),
                        circuit_width(logic->circuit, port->node), 0);
    }
}

static bool run_lines(Reader *reader, uint32_t first_line, const Controls *controls, OutputVisitor *visit,
                      void *context) {
    const Logic *logic = reader->logic;
    Simulator *simulator = simulator_new(logic, controls, &(SimulatorOptions){.is_replay = true});
    for (uint32_t node = 1; node < logic->first_free; node++)
        if (controls->inputs[node].role > INPUT_CLOCK)
            lanes_fill(&simulator_leaves(simulator)[node], !controls->inputs[node].active);
    Text outputs = {0};
    bool is_valid = true;
    for (uint32_t line = first_line; is_valid && line <= source_line_count(reader->file); line++) {
        split_line(reader, line);
        if (!reader->words.count && reader->columns.count)
            continue;
        is_valid = apply_line(reader, simulator_leaves(simulator));
        if (is_valid) {
            outputs.count = 0;
            append_outputs(&outputs, logic, simulator_sample(simulator, NULL));
            visit(context, text_string(&outputs), outputs.count);
            simulator_tick(simulator);
        }
    }
    array_free(&outputs);
    simulator_free(simulator);
    return is_valid;
}

bool vectors_simulate(const Source *file, const Logic *logic, Controls *controls, Workspace *workspace,
                      OutputVisitor *visit, void *context) {
    Reader reader = {.file = file, .logic = logic, .workspace = workspace};
    uint32_t header = 0;
    while (!reader.words.count && header < source_line_count(file))
        split_line(&reader, ++header);
    // A design with clocks alone has no columns: then each empty line is a cycle.
    if (!reader.words.count)
        header = 1;
    bool *is_listed = NEW(bool, logic->circuit->ports.count + 1);
    bool is_valid = read_header(&reader, is_listed);
    if (!file->length) {
        workspace_error(workspace, "vectors", file->start, "the vector file is empty");
        is_valid = false;
    }
    if (is_valid) {
        assign_roles(&reader, is_listed, controls);
        is_valid = run_lines(&reader, header + 1, controls, visit, context);
    }
    free(is_listed);
    array_free(&reader.columns);
    array_free(&reader.words);
    return is_valid;
}
