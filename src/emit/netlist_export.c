// The two ways out of a netlist: a circuit to analyse in memory, and structural Verilog.
#include "emit/netlist.h"

#include <ctype.h>

#include "circuit/build.h"
#include "circuit/rebuild.h"
#include "emit/verilog_name.h"

static const char *const CELL_NAMES[] = {"buf", "not", "and",  "nand", "or",
                                         "nor", "xor", "xnor", "dff",  "$_DLATCHSR_PNN_"};
// By kind of storage: the output, then the pins in the order of StoragePin.
static const char *const PIN_NAMES[2][1 + STORAGE_PINS] = {{"Q", "D", "CK", "RN", "SN"},
                                                           {"Q", "D", "E", "R", "S"}};

static const CellBinding *binding_of(const NetlistGate *gate, Names *names, CellLibrary *library) {
    Name cell = names_intern_string(names, CELL_NAMES[gate->kind]);
    if (!primitive_is_storage(gate->kind))
        return cell_library_primitive(library, cell, 1 + gate->input_count);
    Name pins[1 + STORAGE_PINS];
    for (size_t i = 0; i < COUNT_OF(pins); i++)
        pins[i] = names_intern_string(names, PIN_NAMES[gate->kind - PRIMITIVE_FLIP_FLOP][i]);
    return cell_library_find(library, cell, pins, COUNT_OF(pins));
}

void netlist_to_circuit(const Netlist *netlist, Workspace *workspace, CellLibrary *library,
                        Circuit *circuit) {
    circuit_init(circuit, netlist->module);
    NodeId *wires = NEW(NodeId, netlist->drivers.count);
    for (Net net = 0; net < netlist->drivers.count; net++)
        wires[net] = net <= NET_ONE ? circuit_number(circuit, net, 1) : circuit_wire(circuit, 1);
    IndexArray nodes = {0};
    for (size_t i = 0; i < netlist->ports.count; i++) {
        const NetlistPort *port = &netlist->ports.items[i];
        const Net *bits = netlist->port_bits.items + port->first_bit;
        if (port->direction == PORT_INPUT) {
            NodeId input = circuit_add_input(circuit, port->name, port->width, (Span){0});
            for (uint32_t bit = 0; bit < port->width; bit++)
                circuit_drive(circuit, wires[bits[bit]], circuit_slice(circuit, input, bit, 1));
            continue;
        }
        nodes.count = 0;
        for (uint32_t bit = 0; bit < port->width; bit++)
            array_push(&nodes, wires[bits[bit]]);
        circuit_add_output(circuit, port->name, circuit_concat(circuit, nodes.items, nodes.count), (Span){0});
    }
    for (uint32_t i = 0; i < netlist->gates.count; i++) {
        const NetlistGate *gate = &netlist->gates.items[i];
        array_resize(&nodes, 1 + gate->input_count);
        for (uint32_t pin = 0; pin < gate->input_count; pin++)
            nodes.items[1 + pin] = wires[netlist_inputs(netlist, i)[pin]];
        cell_instantiate(circuit, binding_of(gate, &workspace->names, library), &(CellInstance){0},
                         nodes.items, NULL);
        circuit_drive(circuit, wires[gate->output], nodes.items[0]);
    }
    array_free(&nodes);
    free(wires);
    circuit_finish(circuit);
}

typedef struct {
    const Netlist *netlist;
    const Names *names;
    Text *text;
    Arena arena;
    StringArray port_names;
    Text infix;          // between the letter and the number of a made-up name, so that it is no port's
    uint32_t *port_of;   // by net: 1 + the port that names it, or 0
    uint32_t *number_of; // by net: its bit of that port, or else the number in its name
} Writer;

static void choose_infix(Writer *writer) {
    size_t length = 0;
    for (size_t i = 0; i < writer->netlist->ports.count; i++) {
        const char *name = names_text(writer->names, writer->netlist->ports.items[i].name);
        if (*name != 'n' && *name != 'g')
            continue;
        size_t underscores = strspn(name + 1, "_");
        if (isdigit((unsigned char)name[1 + underscores]))
            length = MAX_OF(length, underscores + 1);
    }
    while (writer->infix.count < length)
        text_add(&writer->infix, "_");
    text_string(&writer->infix);
}

// .bench and BLIF let an output have the name of an input, and Verilog does not.
static void choose_port_names(Writer *writer) {
    const Netlist *netlist = writer->netlist;
    Map owners = {0};
    for (uint32_t i = 0; i < netlist->ports.count; i++)
        map_intern(&owners, hash_string(names_text(writer->names, netlist->ports.items[i].name)), i);
    for (uint32_t i = 0; i < netlist->ports.count; i++) {
        const char *name = names_text(writer->names, netlist->ports.items[i].name);
        while (map_intern(&owners, hash_string(name), i) != i)
            name = arena_format(&writer->arena, "%s_out", name);
        array_push(&writer->port_names, name);
    }
    map_free(&owners);
}

static void write_port_name(Writer *writer, const NetlistPort *port) {
    verilog_append_name(writer->text, writer->port_names.items[port - writer->netlist->ports.items]);
}

static bool is_vector(const NetlistPort *port) {
    return port->left || port->right;
}

static void write_port_bit(Writer *writer, const NetlistPort *port, uint32_t bit) {
    write_port_name(writer, port);
    if (is_vector(port))
        text_format(writer->text, "[%lld]", port->right + (port->left >= port->right ? 1LL : -1LL) * bit);
}

static void write_net(Writer *writer, Net net) {
    if (net <= NET_ONE)
        text_format(writer->text, "1'b%u", net);
    else if (writer->port_of[net])
        write_port_bit(writer, &writer->netlist->ports.items[writer->port_of[net] - 1],
                       writer->number_of[net]);
    else
        text_format(writer->text, "n%s%u", writer->infix.items, writer->number_of[net]);
}

static void write_ports(Writer *writer) {
    const Netlist *netlist = writer->netlist;
    text_add(writer->text, "module ");
    verilog_append_name(writer->text, names_text(writer->names, netlist->module));
    text_add(writer->text, " (");
    for (size_t i = 0; i < netlist->ports.count; i++) {
        text_add(writer->text, i ? ",\n    " : "\n    ");
        write_port_name(writer, &netlist->ports.items[i]);
    }
    text_add(writer->text, ");\n");
    for (uint32_t i = 0; i < netlist->ports.count; i++) {
        const NetlistPort *port = &netlist->ports.items[i];
        text_add(writer->text, port->direction == PORT_INPUT ? "  input " : "  output ");
        if (is_vector(port))
            text_format(writer->text, "[%d:%d] ", port->left, port->right);
        write_port_name(writer, port);
        text_add(writer->text, ";\n");
        for (uint32_t bit = 0; bit < port->width; bit++) {
            Net net = netlist->port_bits.items[port->first_bit + bit];
            if (port->direction == PORT_INPUT ||
                (netlist->drivers.items[net] != NO_GATE && !writer->port_of[net])) {
                writer->port_of[net] = i + 1;
                writer->number_of[net] = bit;
            }
        }
    }
}

static void declare_wire(Writer *writer, Net net, uint32_t *count) {
    if (net <= NET_ONE || writer->port_of[net] || writer->number_of[net])
        return;
    writer->number_of[net] = ++*count;
    text_format(writer->text, "  wire n%s%u;\n", writer->infix.items, *count);
}

// Nets are numbered in the order of the gates, which hides the order in which they were made.
static void write_wires(Writer *writer) {
    const Netlist *netlist = writer->netlist;
    uint32_t count = 0;
    for (uint32_t gate = 0; gate < netlist->gates.count; gate++)
        declare_wire(writer, netlist->gates.items[gate].output, &count);
    for (uint32_t gate = 0; gate < netlist->gates.count; gate++)
        for (uint32_t pin = 0; pin < netlist->gates.items[gate].input_count; pin++)
            declare_wire(writer, netlist_inputs(netlist, gate)[pin], &count);
    for (size_t i = 0; i < netlist->port_bits.count; i++)
        declare_wire(writer, netlist->port_bits.items[i], &count);
}

static void write_gate(Writer *writer, uint32_t index) {
    const NetlistGate *gate = &writer->netlist->gates.items[index];
    bool has_named_pins = primitive_is_storage(gate->kind);
    text_format(writer->text, "  %s%s g%s%u (", gate->kind == PRIMITIVE_LATCH ? "\\" : "",
                CELL_NAMES[gate->kind], writer->infix.items, index);
    for (uint32_t pin = 0; pin <= gate->input_count; pin++) {
        text_add(writer->text, pin ? ", " : "");
        if (has_named_pins)
            text_format(writer->text, ".%s(", PIN_NAMES[gate->kind - PRIMITIVE_FLIP_FLOP][pin]);
        write_net(writer, pin ? netlist_inputs(writer->netlist, index)[pin - 1] : gate->output);
        text_add(writer->text, has_named_pins ? ")" : "");
    }
    text_add(writer->text, ");\n");
}

// For the output bits that are constants, inputs, or repeats of others.
static void write_assignments(Writer *writer) {
    const Netlist *netlist = writer->netlist;
    for (uint32_t i = 0; i < netlist->ports.count; i++) {
        const NetlistPort *port = &netlist->ports.items[i];
        for (uint32_t bit = 0; bit < port->width; bit++) {
            Net net = netlist->port_bits.items[port->first_bit + bit];
            if (writer->port_of[net] == i + 1 && writer->number_of[net] == bit)
                continue;
            text_add(writer->text, "  assign ");
            write_port_bit(writer, port, bit);
            text_add(writer->text, " = ");
            write_net(writer, net);
            text_add(writer->text, ";\n");
        }
    }
}

void netlist_write_verilog(const Netlist *netlist, const Names *names, Text *verilog, Text *trojan_gates) {
    Writer writer = {.netlist = netlist,
                     .names = names,
                     .text = verilog,
                     .port_of = NEW(uint32_t, netlist->drivers.count),
                     .number_of = NEW(uint32_t, netlist->drivers.count)};
    choose_infix(&writer);
    choose_port_names(&writer);
    write_ports(&writer);
    write_wires(&writer);
    for (uint32_t gate = 0; gate < netlist->gates.count; gate++) {
        write_gate(&writer, gate);
        if (trojan_gates && netlist->gates.items[gate].part != PART_HOST)
            text_format(trojan_gates, "g%s%u\n", writer.infix.items, gate);
    }
    write_assignments(&writer);
    text_add(verilog, "endmodule\n");
    array_free(&writer.infix);
    array_free(&writer.port_names);
    arena_free(&writer.arena);
    free(writer.port_of);
    free(writer.number_of);
}

void netlist_write_storage_models(Text *verilog) {
    Workspace workspace = {0};
    CellLibrary *library = cell_library_new(&workspace);
    for (Primitive kind = PRIMITIVE_FLIP_FLOP; kind <= PRIMITIVE_LATCH; kind++)
        binding_of(&(NetlistGate){.kind = kind}, &workspace.names, library);
    cell_library_write_models(library, verilog);
    cell_library_free(library);
    workspace_free(&workspace);
}
