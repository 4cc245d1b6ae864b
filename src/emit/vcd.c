#include "emit/vcd.h"

enum { CYCLE_TIME = 100, RISE_TIME = 35, FALL_TIME = 70 };

static void append_code(Text *text, size_t index) {
    enum { LETTERS = 26 };
    do {
        array_push(text, (char)('a' + index % LETTERS));
        index /= LETTERS;
    } while (index);
}

// One word that cannot be taken for a keyword.
static void append_name(Text *text, const char *name) {
    for (const char *byte = name; *byte; byte++)
        text_append(text, *byte > ' ' && *byte <= '~' && *byte != '$' ? byte : "_", 1);
}

void vcd_begin(Vcd *vcd, const VcdSignal *signals, size_t count) {
    *vcd = (Vcd){.signals = signals, .count = count};
    Text *text = &vcd->text;
    text_add(text, "$version htscan $end\n$timescale 1ns $end\n");
    for (size_t index = 0; index < count; index++) {
        if (!index || strcmp(signals[index].scope, signals[index - 1].scope) != 0) {
            text_format(text, "%s$scope module ", index ? "$upscope $end\n" : "");
            append_name(text, signals[index].scope);
            text_add(text, " $end\n");
        }
        text_format(text, "$var wire %u ", signals[index].width);
        append_code(text, index);
        text_add(text, " ");
        append_name(text, signals[index].name);
        text_add(text, " $end\n");
        array_resize(&vcd->last, vcd->last.count + signals[index].width);
    }
    text_add(text, "$upscope $end\n$enddefinitions $end\n");
}

static void append_change(Vcd *vcd, size_t index, const char *digits) {
    bool is_vector = vcd->signals[index].width > 1;
    text_add(&vcd->text, is_vector ? "b" : "");
    text_append(&vcd->text, digits, vcd->signals[index].width);
    text_add(&vcd->text, is_vector ? " " : "");
    append_code(&vcd->text, index);
    text_add(&vcd->text, "\n");
}

static void set_clocks(Vcd *vcd, unsigned long long time, const char *level) {
    text_format(&vcd->text, "#%llu\n", time);
    for (size_t index = 0; index < vcd->count; index++)
        if (vcd->signals[index].is_clock)
            append_change(vcd, index, level);
}

void vcd_add_cycle(Vcd *vcd, uint32_t cycle, const Lanes *values) {
    unsigned long long time = (unsigned long long)cycle * CYCLE_TIME;
    text_format(&vcd->text, "#%llu\n", time);
    char *digits = vcd->last.items;
    for (size_t index = 0; index < vcd->count; index++) {
        const VcdSignal *signal = &vcd->signals[index];
        bool changes = false;
        for (uint32_t place = 0; place < signal->width; place++) {
            char digit =
                literal_in_lane(values, signal->bits[signal->width - 1 - place], signal->lane) ? '1' : '0';
            changes |= digits[place] != digit;
            digits[place] = digit;
        }
        if (changes)
            append_change(vcd, index, digits);
        digits += signal->width;
    }
    set_clocks(vcd, time + RISE_TIME, "1");
    set_clocks(vcd, time + FALL_TIME, "0");
}

void vcd_free(Vcd *vcd) {
    array_free(&vcd->text);
    array_free(&vcd->last);
}
