// There is no `timescale, so a cycle is 100 of the design's own units and outlasts its #1 delays.
#include "emit/testbench.h"

#include "emit/verilog_name.h"

typedef struct {
    Text *text;
    const Testbench *bench;
    const Logic *logic;
    const Circuit *circuit;
    const Names *names;
} Writer;

// The prefix keeps a port's name apart from the testbench's own.
static void append_port(const Writer *writer, const char *prefix, const Port *port) {
    Text name = {0};
    text_format(&name, "%s%s", prefix, names_text(writer->names, port->name));
    verilog_append_name(writer->text, text_string(&name));
    array_free(&name);
}

static void declare_ports(const Writer *writer) {
    for (size_t index = 0; index < writer->circuit->ports.count; index++) {
        const Port *port = &writer->circuit->ports.items[index];
        bool is_input = port->direction == PORT_INPUT;
        text_format(writer->text, "  %s [%u:0] ", is_input ? "reg" : "wire",
                    circuit_width(writer->circuit, port->node) - 1);
        append_port(writer, is_input ? "in_" : "out_", port);
        text_add(writer->text, ";\n");
    }
    for (size_t index = 0; index < writer->circuit->ports.count; index++) {
        const Port *port = &writer->circuit->ports.items[index];
        if (!port->is_inout || port->direction != PORT_INPUT)
            continue;
        text_add(writer->text, "  assign (weak0, weak1) ");
        append_port(writer, "out_", port);
        text_add(writer->text, " = ");
        append_port(writer, "in_", port);
        text_add(writer->text, ";\n");
    }
}

static void instantiate(const Writer *writer) {
    Text *text = writer->text;
    text_add(text, "\n  ");
    verilog_append_name(text, names_text(writer->names, writer->circuit->module));
    const StringArray *parameters = &writer->bench->parameters;
    for (size_t index = 0; index < parameters->count; index++) {
        const char *setting = parameters->items[index];
        int length = (int)strcspn(setting, "=");
        text_format(text, "%s.%.*s(%s)%s", index ? ", " : " #(", length, setting, setting + length + 1,
                    index + 1 == parameters->count ? ")" : "");
    }
    text_add(text, " dut (");
    const char *separator = "";
    for (size_t index = 0; index < writer->circuit->ports.count; index++) {
        const Port *port = &writer->circuit->ports.items[index];
        if (port->is_inout && port->direction == PORT_INPUT)
            continue;
        text_format(text, "%s\n    .", separator);
        append_port(writer, "", port);
        text_add(text, "(");
        append_port(writer, port->direction == PORT_INPUT ? "in_" : "out_", port);
        text_add(text, ")");
        separator = ",";
    }
    text_add(text, ");\n\n");
}

static bool declare_trigger(const Writer *writer) {
    const Testbench *bench = writer->bench;
    bool is_named = true;
    for (size_t index = 0; index < bench->trigger.count; index++)
        is_named &= probe_declare(writer->text, bench->probes, bench->trigger.items[index].bit.node);
    text_add(writer->text, "  wire trigger = ");
    for (size_t index = 0; index < bench->trigger.count; index++) {
        WatchedBit watched = bench->trigger.items[index];
        text_format(writer->text, "%s%sn%u[%u]", index ? " & " : "", watched.value ? "" : "~",
                    watched.bit.node, watched.bit.bit);
    }
    text_add(writer->text, ";\n\n");
    return is_named;
}

static void set_clocks(const Writer *writer, int level) {
    for (uint32_t node = 1; node < writer->logic->first_free; node++) {
        if (writer->bench->controls->inputs[node].role != INPUT_CLOCK)
            continue;
        WordBit source = writer->logic->sources[node];
        text_add(writer->text, "      ");
        append_port(writer, "in_",
                    &writer->circuit->ports.items[circuit_node(writer->circuit, source.node)->data]);
        text_format(writer->text, "[%u] = %d;\n", source.bit, level);
    }
}

// Without the bytes that mean something to $display or to the preprocessor.
static void append_label(Text *text, const char *name) {
    for (; *name; name++)
        text_append(text, strchr("\"\\%`", *name) || *name <= ' ' || *name > '~' ? "_" : name, 1);
}

static void write_step(const Writer *writer) {
    Text *text = writer->text;
    const Testbench *bench = writer->bench;
    text_add(text, "  integer cycle = 0;\n  reg has_fired = 0;\n\n  task step;\n    begin\n");
    for (size_t index = 0; index < bench->deposits.count; index++) {
        Deposit deposit = bench->deposits.items[index];
        text_format(text, "      if (cycle == %u) ", deposit.cycle);
        if (deposit.cell) {
            probe_append_path(text, bench->probes, deposit.cell->scope, deposit.cell->name);
            text_format(text, ".preload(%s);\n", deposit.value);
            continue;
        }
        probe_append_signal(text, bench->probes, deposit.signal);
        text_format(text, " = %u'h%s;\n",
                    circuit_width(writer->circuit, writer->circuit->signals.items[deposit.signal].node),
                    deposit.value);
    }
    text_format(text,
                "      #30;\n"
                "      if (cycle >= %u && !has_fired && trigger === 1'b1) begin\n"
                "        has_fired = 1;\n"
                "        $display(\"TRIGGER FIRED at cycle %%0d\", cycle);\n"
                "      end\n",
                bench->reset_cycles);
    for (size_t index = 0; index < bench->outputs.count; index++) {
        ShownOutput output = bench->outputs.items[index];
        const Port *port = &writer->circuit->ports.items[output.port];
        text_format(text, "      if (cycle == %u)\n        $display(\"cycle %u: ", output.cycle,
                    output.cycle);
        append_label(text, names_text(writer->names, port->name));
        text_format(text, " is %%h, and with the trigger held off it would be %s\", ", output.expected);
        append_port(writer, "out_", port);
        text_add(text, ");\n");
    }
    text_add(text, "      #5 cycle = cycle + 1;\n");
    set_clocks(writer, 1);
    text_add(text, "      #35;\n");
    set_clocks(writer, 0);
    text_add(text, "      #30;\n    end\n  endtask\n\n");
    if (bench->oscillates)
        text_format(text,
                    "  // These inputs make the design oscillate without delay, so time may stop before the "
                    "next sample.\n"
                    "  always @(posedge trigger)\n"
                    "    if (cycle >= %u && trigger === 1'b1) begin\n"
                    "      $display(\"TRIGGER FIRED at cycle %%0d\", cycle);\n"
                    "      $fflush;\n"
                    "      $finish;\n"
                    "    end\n\n",
                    bench->reset_cycles);
}

static bool port_changes(const Writer *writer, const Port *port, uint32_t cycle, uint32_t earlier) {
    const Literal *bits = logic_bits(writer->logic, port->node);
    for (uint32_t bit = 0; bit < circuit_width(writer->circuit, port->node); bit++)
        if (trace_input(writer->bench->trace, cycle, literal_node(bits[bit])) !=
            trace_input(writer->bench->trace, earlier, literal_node(bits[bit])))
            return true;
    return false;
}

// Sets the ports that differ from the cycle before, or from `other`, which may also come before it.
static void set_inputs(const Writer *writer, uint32_t cycle, uint32_t other, int indent) {
    WordArray value = {0};
    for (size_t index = 0; index < writer->circuit->ports.count; index++) {
        const Port *port = &writer->circuit->ports.items[index];
        if (port->direction != PORT_INPUT || (cycle && !port_changes(writer, port, cycle, cycle - 1) &&
                                              !port_changes(writer, port, cycle, other)))
            continue;
        uint32_t width = circuit_width(writer->circuit, port->node);
        value.count = 0;
        array_resize(&value, bits_words(width));
        for (uint32_t bit = 0; bit < width; bit++)
            bits_set(value.items, bit,
                     trace_input(writer->bench->trace, cycle,
                                 literal_node(logic_bits(writer->logic, port->node)[bit])));
        text_format(writer->text, "%*s", indent, "");
        append_port(writer, "in_", port);
        text_format(writer->text, " = %u'h", width);
        bits_append_hex(writer->text, value.items, width);
        text_add(writer->text, ";\n");
    }
    array_free(&value);
}

static void write_cycles(const Writer *writer, uint32_t first, uint32_t end, int indent) {
    const Trace *trace = writer->bench->trace;
    bool is_loop = indent > 4;
    for (uint32_t cycle = first; cycle < end;) {
        set_inputs(writer, cycle, is_loop && cycle == first ? end - 1 : cycle, indent);
        uint32_t next = cycle + 1;
        while (next < end &&
               !memcmp(trace_row(trace, trace->cycles.items[next]),
                       trace_row(trace, trace->cycles.items[cycle]), trace->row_words * sizeof(uint64_t)))
            next++;
        if (next - cycle > 1)
            text_format(writer->text, "%*srepeat (%u) step;\n", indent, "", next - cycle);
        else
            text_format(writer->text, "%*sstep;\n", indent, "");
        cycle = next;
    }
}

static void write_stimulus(const Writer *writer) {
    const Trace *trace = writer->bench->trace;
    text_add(writer->text, "  initial begin\n    #100;\n");
    uint32_t written = 0;
    for (size_t index = 0; index < trace->loops.count; index++) {
        TraceLoop loop = trace->loops.items[index];
        if (loop.turns < 2 || loop.period < 2)
            continue;
        write_cycles(writer, written, loop.first, 4);
        text_format(writer->text, "    repeat (%u) begin\n", loop.turns);
        write_cycles(writer, loop.first, loop.first + loop.period, 6);
        text_add(writer->text, "    end\n");
        written = loop.first + loop.period * loop.turns;
    }
    write_cycles(writer, written, (uint32_t)trace->cycles.count, 4);
    text_add(writer->text,
             "    if (!has_fired) $display(\"the trigger did not fire\");\n    $finish;\n  end\n");
}

bool testbench_write(Text *text, const Testbench *testbench) {
    const Logic *logic = testbench->probes->logic;
    Writer writer = {text, testbench, logic, logic->circuit, testbench->probes->names};
    text_format(text, "%smodule htscan_witness;\n", testbench->heading);
    declare_ports(&writer);
    instantiate(&writer);
    bool is_named = declare_trigger(&writer);
    write_step(&writer);
    write_stimulus(&writer);
    text_add(text, "endmodule\n");
    return is_named;
}
