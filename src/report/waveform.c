// A witness as a timing diagram: a level for each single bit, and a band with its value for each word.
#include "base/arena.h"
#include "report/drawings.h"
#include "report/markup.h"

enum {
    NAME_WIDTH = 190,
    NAME_LENGTH = 26,
    HEAD_HEIGHT = 24,
    ROW_HEIGHT = 26,
    SWING = 16,
    SLOPE = 3,
    DIGIT_WIDTH = 7,
    FEWEST_DIGITS = 4,
    MOST_DIGITS = 10,
};

static void draw_level(Text *text, const char *color, const Wave *wave, uint32_t cycles, int top, int step) {
    markup(text, "<path class='line %s' d='", color);
    for (uint32_t cycle = 0; cycle < cycles; cycle++)
        markup(text, "%s%d %dh%d", cycle ? "L" : "M", NAME_WIDTH + (int)cycle * step,
               wave->values[cycle][0] == '1' ? top : top + SWING, step);
    text_add(text, "'/>\n");
}

static void draw_band(Text *text, const char *color, const Wave *wave, uint32_t cycles, int top, int step) {
    for (uint32_t first = 0, end = 0; first < cycles; first = end) {
        while (end < cycles && strcmp(wave->values[end], wave->values[first]) == 0)
            end++;
        int left = NAME_WIDTH + (int)first * step;
        int flat = (int)(end - first) * step - 2 * SLOPE;
        markup(text, "<path class='line %s' d='M%d %dl%d -%dh%dl%d %dl-%d %dh-%dz'/>", color, left,
               top + SWING / 2, SLOPE, SWING / 2, flat, SLOPE, SWING / 2, SLOPE, SWING / 2, flat);
        svg_label(text, left + SLOPE + flat / 2.0, top + 12, "code middle", wave->values[first],
                  (size_t)flat / DIGIT_WIDTH);
    }
}

void draw_waveform(Text *text, const Witness *witness) {
    static const char *const COLORS[] = {[WAVE_INPUT] = "grey",
                                         [WAVE_STATE] = "amber",
                                         [WAVE_TRIGGER] = "amber",
                                         [WAVE_OUTPUT] = "red",
                                         [WAVE_OUTPUT_HELD_OFF] = "blue"};
    uint32_t digits = FEWEST_DIGITS;
    for (size_t i = 0; i < witness->wave_count; i++)
        digits = MAX_OF(digits, MIN_OF((witness->waves[i].width + 3) / 4, MOST_DIGITS));
    int step = (int)digits * DIGIT_WIDTH + 4 * SLOPE;
    int height = HEAD_HEIGHT + (int)witness->wave_count * ROW_HEIGHT;
    svg_begin(text, NAME_WIDTH + (double)witness->wave_cycles * step + SLOPE, height,
              "Waveform of the witness");
    svg_label(text, NAME_WIDTH - 8, 14, "faint end", "cycle", NAME_LENGTH);
    for (uint32_t i = 0; i < witness->wave_cycles; i++) {
        int left = NAME_WIDTH + (int)i * step;
        if (witness->first_wave_cycle + i == witness->cycles)
            markup(text, "<rect class='band' x='%d' width='%d' height='%d'/>", left, step, height);
        markup(text, "<path class='grid' d='M%d 0V%d'/><text class='faint middle' x='%d' y='14'>%u</text>\n",
               left, height, left + step / 2, witness->first_wave_cycle + i);
    }
    Arena arena = {0};
    for (size_t i = 0; i < witness->wave_count; i++) {
        const Wave *wave = &witness->waves[i];
        int top = HEAD_HEIGHT + (int)i * ROW_HEIGHT;
        const char *name =
            arena_format(&arena, "%s%s", wave->name, wave->role == WAVE_OUTPUT_HELD_OFF ? " (held off)" : "");
        svg_label(text, NAME_WIDTH - 8, top + 12, "code end", name, NAME_LENGTH);
        (wave->width == 1 ? draw_level : draw_band)(text, COLORS[wave->role], wave, witness->wave_cycles, top,
                                                    step);
    }
    arena_free(&arena);
    svg_end(text);
}
