#include "lab/settings.h"

#include <math.h>

enum { MAX_GRID_POINTS = 10000 };

static const char *parse_values(SettingValues *axis, Arena *arena, const SettingInfo *info,
                                const char *list) {
    bool is_text = info->least == 0 && info->most == 0;
    *axis = (SettingValues){ARENA_NEW(arena, Setting, strlen(list) + 1), 0};
    for (bool has_more = true; has_more;) {
        size_t length = is_text ? strlen(list) : strcspn(list, ",");
        Setting *value = &axis->values[axis->count++];
        char *end = NULL;
        value->text = arena_string(arena, list, length);
        value->number = is_text ? 0 : strtod(value->text, &end);
        bool is_in_range = value->number >= info->least && value->number <= info->most;
        if (!is_text &&
            (!length || *end || !is_in_range || (info->is_whole && value->number != floor(value->number))))
            return arena_format(arena, "%s takes a %s from %.10g to %.10g, not '%s'", info->name,
                                info->is_whole ? "whole number" : "number", info->least, info->most,
                                value->text);
        has_more = list[length] != '\0';
        list += length + has_more;
    }
    if (axis->count > 1 && info->shapes_samples)
        return arena_format(arena, "%s shapes the samples, so it takes only one value", info->name);
    return NULL;
}

static const char *unknown_setting(Arena *arena, const Method *method, const char *word) {
    Text names = {0};
    for (size_t index = 0; index < method->setting_count; index++)
        text_format(&names, "%s %s", index ? "," : "", method->settings[index].name);
    const char *message = arena_format(arena, "--set takes NAME=VALUE, not '%s'; the settings of %s are%s",
                                       word, method->name, names.count ? text_string(&names) : " none");
    array_free(&names);
    return message;
}

// Later words win.
static const char *parse_word(Grid *grid, Arena *arena, const char *word) {
    for (size_t index = 0; index < grid->method->setting_count; index++) {
        const SettingInfo *info = &grid->method->settings[index];
        if (string_starts_with(word, info->name) && word[strlen(info->name)] == '=')
            return parse_values(&grid->axes[index], arena, info, word + strlen(info->name) + 1);
    }
    return unknown_setting(arena, grid->method, word);
}

const char *grid_parse(Grid *grid, Arena *arena, const Method *method, StringArray words, bool wide) {
    *grid = (Grid){method, ARENA_NEW(arena, SettingValues, method->setting_count), 1};
    const char *problem = NULL;
    for (size_t index = 0; index < words.count && !problem; index++)
        problem = parse_word(grid, arena, words.items[index]);
    for (size_t index = 0; index < method->setting_count && !problem; index++) {
        const SettingInfo *info = &method->settings[index];
        const char *standard = info->standard ? info->standard : "";
        if (!grid->axes[index].count)
            problem =
                parse_values(&grid->axes[index], arena, info, wide && info->grid ? info->grid : standard);
        grid->points *= grid->axes[index].count;
        if (grid->points > MAX_GRID_POINTS)
            problem = arena_format(arena, "the grid has more than %d points", MAX_GRID_POINTS);
    }
    return problem;
}

const Setting *grid_point(const Grid *grid, Arena *arena, size_t point) {
    Setting *settings = ARENA_NEW(arena, Setting, grid->method->setting_count);
    for (size_t index = grid->method->setting_count; index--; point /= grid->axes[index].count)
        settings[index] = grid->axes[index].values[point % grid->axes[index].count];
    return settings;
}

const char *grid_point_text(const Grid *grid, Arena *arena, size_t point, bool only_varied) {
    const Setting *settings = grid_point(grid, arena, point);
    Text text = {0};
    for (size_t index = 0; index < grid->method->setting_count; index++)
        if (*settings[index].text && (!only_varied || grid->axes[index].count > 1))
            text_format(&text, "%s%s=%s", text.count ? " " : "", grid->method->settings[index].name,
                        settings[index].text);
    const char *words = arena_format(arena, "%s", text_string(&text));
    array_free(&text);
    return words;
}
