// Besides choosing the text to read, this notes each region that is left out and what would take it in, so
// that the loader can find the design's other builds.
#include "verilog/conditional.h"

#include "verilog/expansion.h"

// ---- Code that is left out ----

// Within a macro's text, whose length may differ from build to build, directives are counted instead of
// bytes.
static uint64_t region_key(const Preprocessor *preprocessor) {
    uint64_t key = 0;
    for (const Frame *frame = &array_last(&preprocessor->frames);; frame--) {
        const Source *source = frame->cursor.source;
        if (!source->is_expansion)
            return hash_mix(key + hash_string(source->name), (uint64_t)(frame->cursor.at - source->text));
        key = hash_mix(key + hash_string(source->name), frame->directives);
    }
}

void conditional_note_omitted(Preprocessor *preprocessor, bool is_logic) {
    const Omission *omission =
        preprocessor->is_inactive ? &preprocessor->omission : &preprocessor->translate_off;
    if (!preprocessor->omissions.count || array_last(&preprocessor->omissions).key != omission->key)
        array_push(&preprocessor->omissions, *omission);
    array_last(&preprocessor->omissions).holds_logic |= is_logic;
}

void conditional_translate_off(Preprocessor *preprocessor, Location location) {
    if (!preprocessor_is_reading(preprocessor))
        return;
    uint64_t key = region_key(preprocessor);
    preprocessor->is_translate_off = map_get(&preprocessor->settings, NO_NAME) != true;
    if (preprocessor->is_translate_off)
        preprocessor->translate_off =
            (Omission){.key = key, .location = location, .settings = {{NO_NAME, true}}, .setting_count = 1};
    else
        array_push(&preprocessor->read_regions, key);
}

// ---- Conditionals ----

Name conditional_read_name(Preprocessor *preprocessor, const Token *directive) {
    Token token;
    lexer_next(&preprocessor->lexer, expansion_cursor(preprocessor), &token);
    if (token.kind == TOKEN_IDENTIFIER || token.kind >= TOKEN_MODULE)
        return token.name;
    if (!preprocessor->is_inactive)
        preprocessor_report(preprocessor, directive->span.begin,
                            "expected the name of a macro after this directive");
    return directive->name;
}

static bool is_defined(const Preprocessor *preprocessor, Name name) {
    uint32_t setting = map_get(&preprocessor->settings, name);
    return setting == MAP_ABSENT ? macros_find(&preprocessor->macros, name) != NULL : setting;
}

static bool is_defined_by_sources(const Preprocessor *preprocessor, Name name) {
    const Macro *macro = macros_find(&preprocessor->macros, name);
    return macro && macro->location;
}

static bool needs_edit(const Preprocessor *preprocessor, MacroSetting setting) {
    enum { MOST_OUTER_TESTS = 16 };
    uint32_t definition = map_get(&preprocessor->macros.current, setting.macro);
    size_t depth = preprocessor->conditionals.count - 1;
    for (size_t i = depth - MIN_OF(depth, MOST_OUTER_TESTS); i < depth; i++)
        if (preprocessor->conditionals.items[i].macro == setting.macro &&
            preprocessor->conditionals.items[i].definition == definition)
            return true;
    return (!setting.is_defined && is_defined_by_sources(preprocessor, setting.macro)) ||
           (depth && preprocessor->conditionals.items[depth - 1].is_edited);
}

// Vendors reject a set of options with a line of prose, such as "ERROR: A NEEDS B TOO", which no compiler
// accepts. Another build wants to see the logic of those options all the same.
static void skip_prose(Preprocessor *preprocessor) {
    enum { FEWEST_WORDS = 5 };
    Cursor *cursor = expansion_cursor(preprocessor);
    const char *at = scan_class(cursor->at, CHARACTER_SPACE);
    for (int words = 0; words < FEWEST_WORDS; words++) {
        if (*at < 'A' || *at > 'Z') // so no keyword
            return;
        at = scan_word(at);
        at = scan_blanks(at + (*at == ':'));
    }
    cursor->at = scan_line(at, cursor->end);
}

// `condition` is what the branch asks for; that of an `else has no macro.
static void start_branch(Preprocessor *preprocessor, Location location, MacroSetting condition) {
    Conditional *conditional = &array_last(&preprocessor->conditionals);
    if (!conditional->is_outer_active)
        return;
    bool holds = !condition.macro || is_defined(preprocessor, condition.macro) == condition.is_defined;
    Omission omission = {.key = region_key(preprocessor), .location = location};
    if (conditional->is_taken)
        omission.settings[omission.setting_count++] = conditional->against_taken;
    if (!holds)
        omission.settings[omission.setting_count++] = condition;
    for (uint32_t i = 0; i < omission.setting_count; i++)
        omission.needs_edit |= needs_edit(preprocessor, omission.settings[i]);
    if (condition.macro && holds == condition.is_defined)
        map_put(&preprocessor->defined_when_tested, condition.macro, true);
    preprocessor->omission = omission;
    preprocessor->is_inactive = omission.setting_count > 0;
    if (preprocessor->is_inactive)
        return;
    if (preprocessor->settings.count)
        skip_prose(preprocessor);
    conditional->is_taken = true;
    conditional->against_taken = (MacroSetting){condition.macro, !condition.is_defined};
    array_push(&preprocessor->read_regions, omission.key);
}

static void open_conditional(Preprocessor *preprocessor, const Token *directive, bool wanted) {
    Name name = conditional_read_name(preprocessor, directive);
    bool is_edited =
        (preprocessor->conditionals.count && array_last(&preprocessor->conditionals).is_edited) ||
        (!is_defined(preprocessor, name) && is_defined_by_sources(preprocessor, name));
    array_push(&preprocessor->conditionals, {.is_edited = is_edited,
                                             .location = directive->span.begin,
                                             .macro = name,
                                             .definition = map_get(&preprocessor->macros.current, name),
                                             .is_outer_active = !preprocessor->is_inactive});
    start_branch(preprocessor, directive->span.begin, (MacroSetting){name, wanted});
}

void conditional_ifdef(Preprocessor *preprocessor, const Token *directive) {
    open_conditional(preprocessor, directive, true);
}

void conditional_ifndef(Preprocessor *preprocessor, const Token *directive) {
    open_conditional(preprocessor, directive, false);
}

static void continue_conditional(Preprocessor *preprocessor, const Token *directive, Name name) {
    if (!preprocessor->conditionals.count || array_last(&preprocessor->conditionals).has_else) {
        preprocessor_report(preprocessor, directive->span.begin,
                            "this branch has no `ifdef, or follows its `else");
        return;
    }
    array_last(&preprocessor->conditionals).has_else = !name;
    start_branch(preprocessor, directive->span.begin, (MacroSetting){name, true});
}

void conditional_elsif(Preprocessor *preprocessor, const Token *directive) {
    continue_conditional(preprocessor, directive, conditional_read_name(preprocessor, directive));
}

void conditional_else(Preprocessor *preprocessor, const Token *directive) {
    continue_conditional(preprocessor, directive, NO_NAME);
}

void conditional_endif(Preprocessor *preprocessor, const Token *directive) {
    if (preprocessor->conditionals.count)
        preprocessor->is_inactive = !array_pop(&preprocessor->conditionals).is_outer_active;
    else
        preprocessor_report(preprocessor, directive->span.begin, "this `endif has no `ifdef");
}
