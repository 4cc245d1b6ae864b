// Parses the sources in their order, then what they still need from library folders.
#include "load/loader.h"

#include "base/file.h"
#include "verilog/walk.h"

static void apply_options(Loader *loader) {
    Preprocessor *preprocessor = verilog_preprocessor(loader->reader);
    const StringArray *defines = &loader->options.defines;
    for (size_t i = 0; i < defines->count; i++)
        if (!preprocessor_define(preprocessor, defines->items[i]))
            workspace_error(loader->workspace, "option", NO_LOCATION, "-D takes NAME or NAME=VALUE, not '%s'",
                            defines->items[i]);
    for (size_t i = 0; i < loader->variant.setting_count; i++) {
        BuildSetting setting = loader->variant.settings[i];
        map_put(&preprocessor->settings, names_intern_string(&loader->workspace->names, setting.macro),
                setting.is_defined);
    }
}

static bool was_included(const Loader *loader, const Unit *unit) {
    return map_get(&loader->included_texts, (uintptr_t)unit->source->text) != MAP_ABSENT;
}

// A file that only lies in a folder and defines no module may be a fragment meant for `include, or a C
// header.
static bool is_optional(const Unit *unit) {
    return !unit->is_named && !unit->holds_definitions;
}

static bool parse_unit(Loader *loader, const Unit *unit) {
    return is_optional(unit)
               ? verilog_try(loader->reader, unit->source)
               : verilog_read(loader->reader, unit->source, unit->is_library ? SYNTAX_LIBRARY : 0);
}

// Text without a module adds no logic unless something includes it. Other bytes may be an encrypted design.
static void report_unused(Loader *loader, const Unit *unit) {
    const Source *source = unit->source;
    if (memchr(source->text, '\0', source->length))
        diagnostics_add_unread(
            &loader->workspace->diagnostics,
            (Unread){.kind = "not-text", .name = path_file_name(source->name), .file = source->name});
    else
        diagnose(&loader->workspace->diagnostics, SEVERITY_NOTE, "unused-file", NO_LOCATION,
                 "%s is not used: it defines no module, and nothing includes it", source->name);
}

typedef struct {
    Loader *loader;
    Map tried;
} LibrarySearch;

static void look_up(void *context, Name type, const SyntaxNode *instance) {
    static const char *const USUAL_EXTENSIONS[] = {".v", ".sv"};

    LibrarySearch *search = context;
    Loader *loader = search->loader;
    if (syntax_definition(&loader->design->syntax, type) || map_get(&search->tried, type) != MAP_ABSENT)
        return;
    map_put(&search->tried, type, true);
    const StringArray *given = &loader->options.library_extensions;
    size_t extension_count = given->count ? given->count : COUNT_OF(USUAL_EXTENSIONS);
    for (size_t i = 0; i < loader->options.library_folders.count * extension_count; i++) {
        const char *path = arena_format(
            &loader->workspace->arena, "%s/%s%s", loader->options.library_folders.items[i / extension_count],
            names_text(&loader->workspace->names, type),
            (given->count ? given->items : USUAL_EXTENSIONS)[i % extension_count]);
        if (!path_exists(path))
            continue;
        if (!access_allows(loader, path)) {
            access_refuse(loader, path, instance ? instance->span.begin : NO_LOCATION);
            return;
        }
        size_t known = loader->opened.count;
        const Source *source = access_read(loader, path, (Span){0});
        if (source && loader->opened.count > known) {
            verilog_read(loader->reader, source, SYNTAX_LIBRARY);
            return;
        }
    }
}

static void search_libraries(Loader *loader) {
    const Syntax *syntax = &loader->design->syntax;
    LibrarySearch search = {.loader = loader};
    for (size_t i = 0; i < syntax->items.count && !design_failed(loader->design); i++)
        if (syntax->items.items[i]->kind == SYNTAX_MODULE)
            syntax_visit_uses(syntax, syntax->items.items[i], look_up, &search);
    map_free(&search.tried);
}

void sources_parse(Loader *loader) {
    loader->reader =
        verilog_reader_new(loader->workspace, &loader->design->syntax, access_open_include, loader);
    apply_options(loader);
    order_sources(loader);
    IndexArray rejected = {0};
    for (uint32_t i = 0; i < loader->sources.count; i++) {
        const Unit *unit = &loader->sources.items[i];
        if (!unit->is_included && !was_included(loader, unit) && !parse_unit(loader, unit) &&
            is_optional(unit))
            array_push(&rejected, i);
    }
    // Their `include was inactive, or meant a namesake.
    for (size_t i = 0; i < loader->sources.count; i++) {
        const Unit *unit = &loader->sources.items[i];
        if (unit->is_included && unit->holds_definitions && !was_included(loader, unit))
            parse_unit(loader, unit);
    }
    for (size_t i = 0; i < rejected.count; i++)
        if (!was_included(loader, &loader->sources.items[rejected.items[i]]))
            report_unused(loader, &loader->sources.items[rejected.items[i]]);
    array_free(&rejected);
    if (loader->options.library_folders.count)
        search_libraries(loader);
}
