// A module is known by a hash of its hardware, so a branch that adds nothing but messages costs one parse and
// no scan. One reading serves all its tops in turn, until the visitor keeps it.
#include "load/coverage.h"

#include "base/file.h"
#include "verilog/walk.h"

enum { MOST_DESCRIBED_SETTINGS = 4, MOST_NOTED_LACKS = 3 };
// In statements. Under a larger top, the parts that were scanned before are left out as black boxes.
enum { LARGEST_SCANNED_AGAIN = 10000 };

// A reading of very large sources counts as several towards LIMIT_BUILDS.
enum { NODES_PER_READING = 1 << 18, READINGS_OF_ANY_SIZE = 16 };

typedef struct {
    Variant variant;
    Design *design;   // NULL after the visitor has kept it, until it is needed again
    uint64_t *hashes; // by place in Loader.modules, which is the same in every reading of a variant
} Reading;

// ---- What was seen ----

// Packages and what stands outside modules can change any module.
static uint64_t *module_hashes(const Design *design) {
    const Syntax *syntax = &design->syntax;
    const Names *names = &design->workspace.names;
    uint64_t surroundings = 0;
    for (size_t i = 0; i < syntax->items.count; i++) {
        const SyntaxNode *item = syntax->items.items[i];
        if (item->kind != SYNTAX_MODULE || syntax_package(syntax, item->name) == item)
            surroundings += syntax_hardware_hash(syntax, names, item);
    }
    const Loader *loader = design->loader;
    uint64_t *hashes = NEW(uint64_t, loader->modules.count);
    for (size_t i = 0; i < loader->modules.count; i++)
        hashes[i] =
            hash_mix(surroundings, syntax_hardware_hash(syntax, names, loader->modules.items[i].node));
    return hashes;
}

static bool is_seen(const Coverage *coverage, uint64_t hash) {
    return map_get(&coverage->seen_modules, hash) != MAP_ABSENT;
}

// By place in Loader.modules. A module that only an inactive generate branch names is not among them.
static IndexArray built_modules(const Design *design) {
    IndexArray built = {0};
    size_t count = design->hierarchy ? design->hierarchy->bodies.count : design->modules.count;
    for (size_t i = 0; i < count; i++) {
        const SyntaxNode *node =
            design->hierarchy ? design->hierarchy->bodies.items[i]->module : design->modules.items[i];
        if (node->tag != MODULE_PACKAGE)
            array_push(&built, map_get(&design->loader->modules_by_name, node->name));
    }
    indices_sort_unique(&built);
    return built;
}

static void mark_built(Coverage *coverage, const Design *design, const uint64_t *hashes) {
    IndexArray built = built_modules(design);
    for (size_t i = 0; i < built.count; i++)
        map_put(&coverage->seen_modules, hashes[built.items[i]], true);
    array_free(&built);
}

// Hashing a large netlist takes time, so this waits until there is something to tell apart.
static void mark_usual(Coverage *coverage) {
    if (coverage->seen_modules.count)
        return;
    uint64_t *hashes = module_hashes(coverage->usual);
    mark_built(coverage, coverage->usual, hashes);
    free(hashes);
}

static bool can_be_top(const Loader *loader, const Module *module) {
    for (size_t i = 0; i < loader->options.blackboxes.count; i++)
        if (strcmp(loader->options.blackboxes.items[i],
                   names_text(&loader->workspace->names, module->node->name)) == 0)
            return false;
    return module->node->tag == MODULE_PLAIN && !module->is_testbench &&
           !(module->node->flags & SYNTAX_LIBRARY);
}

// By place in Loader.modules: whether it is, or reaches, a module that was not seen.
static bool *find_news(const Coverage *coverage, const Loader *loader, const uint64_t *hashes) {
    bool *has_news = NEW(bool, loader->modules.count);
    for (size_t i = loader->parents_first.count; i-- > 0;) {
        uint32_t index = loader->parents_first.items[i];
        const Module *module = &loader->modules.items[index];
        has_news[index] = !is_seen(coverage, hashes[index]) && module->node->tag != MODULE_PRIMITIVE;
        for (size_t n = 0; n < module->children.count; n++)
            has_news[index] |= has_news[module->children.items[n]];
    }
    return has_news;
}

// A module whose parameters are set from outside may become something new, and so it stays.
static IndexArray modules_to_leave_out(const Coverage *coverage, const Reading *reading, const Module *top) {
    const Loader *loader = reading->design->loader;
    IndexArray names = {0};
    if (modules_reached_size(loader, top) <= LARGEST_SCANNED_AGAIN)
        return names;
    bool *has_news = find_news(coverage, loader, reading->hashes);
    for (size_t i = 0; i < loader->modules.count; i++) {
        const Module *module = &loader->modules.items[i];
        if (!has_news[i] &&
            (module->children.count || modules_size(loader, module) > LARGEST_SCANNED_AGAIN) &&
            !module->is_given_parameters && module->node->tag == MODULE_PLAIN)
            array_push(&names, module->node->name);
    }
    free(has_news);
    return names;
}

// ---- Reporting ----

Unread coverage_locate(Coverage *coverage, const Design *build, Unread unread) {
    const Sources *sources = &build->workspace.sources;
    Location location = sources_file_span(sources, (Span){unread.location, unread.location}).begin;
    const Source *file = sources_find(sources, location);
    if (!file)
        return unread;
    const Source *usual = design_file(coverage->usual, file->name);
    unread.location = usual ? usual->start + (location - file->start) : NO_LOCATION;
    unread.file = usual ? NULL : arena_format(&coverage->arena, "%s", file->name);
    return unread;
}

static void list_module(Coverage *coverage, const Design *build, const Module *module, const char *remedy) {
    Unread unread = {.kind = "spare-top",
                     .name = names_text(&build->workspace.names, module->node->name),
                     .location = module->node->span.begin,
                     .remedy = remedy};
    diagnostics_add_unread(&coverage->usual->workspace.diagnostics, coverage_locate(coverage, build, unread));
}

static bool is_listed(const Diagnostics *diagnostics, Unread unread) {
    enum { MOST_COMPARED = 1000 };
    for (size_t i = 0; i < MIN_OF(diagnostics->unread.count, MOST_COMPARED); i++)
        if (strcmp(diagnostics->unread.items[i].kind, unread.kind) == 0 &&
            strcmp(diagnostics->unread.items[i].name, unread.name) == 0)
            return true;
    return false;
}

// What only a simulator or a testbench could supply, or another vendor, is not in the delivery and hides
// nothing.
static bool is_merely_lacking(Unread unread) {
    return string_starts_with(unread.kind, "unknown-") || string_starts_with(unread.kind, "missing-") ||
           strcmp(unread.kind, "undeclared") == 0 || strcmp(unread.name, "$random") == 0 ||
           strcmp(unread.name, "$urandom") == 0 || strcmp(unread.name, "$time") == 0;
}

static void pass_on_unread(Coverage *coverage, const Design *build) {
    Diagnostics *listed = &coverage->usual->workspace.diagnostics;
    for (size_t i = 0; i < build->workspace.diagnostics.unread.count; i++) {
        Unread unread = build->workspace.diagnostics.unread.items[i];
        if (is_listed(listed, unread))
            continue;
        unread = coverage_locate(coverage, build, unread);
        if (!is_merely_lacking(unread))
            diagnostics_add_unread(listed, unread);
        else if (coverage->lacks++ < MOST_NOTED_LACKS)
            diagnose(listed, SEVERITY_NOTE, "other-build", unread.location,
                     "another build needs %s, which is not in the delivery", unread.name);
    }
}

void coverage_describe_setting(Text *text, BuildSetting setting) {
    if (*setting.macro)
        text_format(text, "%s %s", setting.macro, setting.is_defined ? "defined" : "undefined");
    else
        text_add(text, "translate_off ignored");
}

static const char *describe(Design *build, Variant variant, bool is_spare) {
    Text text = {0};
    for (size_t i = 0; i < MIN_OF(variant.setting_count, MOST_DESCRIBED_SETTINGS); i++) {
        text_add(&text, i ? ", " : "with ");
        coverage_describe_setting(&text, variant.settings[i]);
    }
    if (variant.setting_count > MOST_DESCRIBED_SETTINGS)
        text_format(&text, " and %zu more such settings", variant.setting_count - MOST_DESCRIBED_SETTINGS);
    if (variant.definition)
        text_format(&text, "with definition %u of each repeated module", variant.definition + 1);
    if (is_spare)
        text_format(&text, "%s %s as the top", text.count ? ", and" : "with",
                    names_text(&build->workspace.names, build->top));
    const char *description = arena_string(&build->workspace.arena, text.items, text.count);
    array_free(&text);
    return description;
}

// ---- Building ----

bool coverage_has_budget(const Coverage *coverage) {
    const Limits *limits = &coverage->usual->workspace.limits;
    uint64_t builds = limit_value(limits, LIMIT_BUILDS);
    bool has_work_left =
        coverage->readings < READINGS_OF_ANY_SIZE || coverage->nodes / NODES_PER_READING < builds;
    return !coverage->has_met_limit && has_work_left && coverage->readings < builds &&
           coverage->tops < limit_value(limits, LIMIT_SPARE_TOPS);
}

static Design *read_variant(Coverage *coverage, Variant variant) {
    coverage->readings++;
    Design *design = design_read(coverage->usual->loader->given, coverage->usual, variant);
    coverage->nodes += design->syntax.node_count;
    coverage->has_met_limit |= diagnostics_met_limit(&design->workspace.diagnostics);
    return design;
}

static void hand_on(Coverage *coverage, Reading *reading) {
    if (!coverage->visit(coverage->context, reading->design))
        return;
    array_push(&coverage->usual->loader->kept_builds, reading->design);
    reading->design = NULL;
}

static bool build_top(Coverage *coverage, Reading *reading, uint32_t index, bool is_spare) {
    if (!reading->design)
        reading->design = read_variant(coverage, reading->variant);
    Design *design = reading->design;
    if (index >= design->loader->modules.count) // the folder has changed meanwhile
        return false;
    const Module *top = &design->loader->modules.items[index];
    diagnostics_free(&design->workspace.diagnostics);
    coverage->tops++;
    IndexArray left_out = modules_to_leave_out(coverage, reading, top);
    design_build(design, top, &left_out);
    array_free(&left_out);
    coverage->has_met_limit |= diagnostics_met_limit(&design->workspace.diagnostics);
    if (design_failed(design))
        return false;
    size_t seen = coverage->seen_modules.count;
    mark_built(coverage, design, reading->hashes);
    if (!is_spare || !top->is_bench_model)
        pass_on_unread(coverage, design);
    design->build = describe(design, reading->variant, is_spare);
    if (coverage->seen_modules.count > seen)
        hand_on(coverage, reading);
    return true;
}

// `survey` is a reading of the same variant, which outlives the call. A model that only a testbench uses, or
// a module taken out of its place in an inactive generate branch, need not be able to stand by itself.
static void build_spare_tops(Coverage *coverage, Reading *reading, const Design *survey) {
    const Loader *loader = survey->loader;
    for (size_t i = 0; i < loader->parents_first.count; i++) {
        uint32_t index = loader->parents_first.items[i];
        const Module *module = &loader->modules.items[index];
        if (is_seen(coverage, reading->hashes[index]) || !can_be_top(loader, module))
            continue;
        if (!coverage_has_budget(coverage))
            list_module(coverage, survey, module, "--limit spare-tops=N");
        else if (!build_top(coverage, reading, index, true) && !module->is_bench_model && !module->parents)
            list_module(coverage, survey, module, "--top MODULE, which shows why it cannot be read");
        map_put(&coverage->seen_modules, reading->hashes[index], true);
    }
}

void coverage_visit_spare_tops(Coverage *coverage) {
    const Loader *loader = coverage->usual->loader;
    IndexArray built = built_modules(coverage->usual);
    size_t spare_count = 0;
    for (size_t i = 0; i < loader->modules.count; i++)
        spare_count += can_be_top(loader, &loader->modules.items[i]);
    for (size_t i = 0; i < built.count; i++)
        spare_count -= can_be_top(loader, &loader->modules.items[built.items[i]]);
    array_free(&built);
    if (!spare_count)
        return;
    Reading reading = {.hashes = module_hashes(coverage->usual)};
    mark_built(coverage, coverage->usual, reading.hashes);
    build_spare_tops(coverage, &reading, coverage->usual);
    design_free(reading.design);
    free(reading.hashes);
}

static bool build_usual_top(Coverage *coverage, Reading *reading) {
    const Design *usual = coverage->usual;
    Design *design = reading->design;
    Name name =
        names_intern_string(&design->workspace.names, names_text(&usual->workspace.names, usual->top));
    uint32_t top = map_get(&design->loader->modules_by_name, name);
    bool *has_news = find_news(coverage, design->loader, reading->hashes);
    bool is_needed = top != MAP_ABSENT && has_news[top];
    free(has_news);
    return !is_needed || build_top(coverage, reading, top, false);
}

const char *coverage_visit_variant(Coverage *coverage, Variant variant, ReadingObserver *observe,
                                   void *context) {
    mark_usual(coverage);
    Reading reading = {.variant = variant, .design = read_variant(coverage, variant)};
    Design *first = reading.design;
    bool is_built = !design_failed(first);
    if (is_built) {
        pass_on_unread(coverage, first);
        reading.hashes = module_hashes(first);
        is_built = build_usual_top(coverage, &reading);
    }
    const char *failure =
        is_built ? NULL : arena_format(&coverage->arena, "%s", workspace_first_error(&first->workspace));
    if (is_built && observe)
        observe(context, first);
    if (is_built)
        build_spare_tops(coverage, &reading, first);
    free(reading.hashes);
    design_free(reading.design);
    return failure;
}

void coverage_visit_netlists(Coverage *coverage) {
    const Loader *loader = coverage->usual->loader;
    for (size_t i = 0; i < loader->netlists.count; i++) {
        const Source *file = loader->netlists.items[i].source;
        if (file == loader->netlist)
            continue;
        Design *design =
            coverage_has_budget(coverage) ? read_variant(coverage, (Variant){.skips_verilog = true}) : NULL;
        Reading reading = {.design = design};
        if (design && i < design->loader->netlists.count)
            design_build_netlist(design, i, NO_NAME);
        if (design && design->has_circuit) {
            design->build = arena_format(&design->workspace.arena, "with %s by itself", file->name);
            pass_on_unread(coverage, design);
            hand_on(coverage, &reading);
        } else {
            diagnostics_add_unread(
                &coverage->usual->workspace.diagnostics,
                (Unread){.kind = "spare-top", .name = path_file_name(file->name), .file = file->name});
        }
        design_free(reading.design);
    }
}

void coverage_free(Coverage *coverage) {
    arena_free(&coverage->arena);
    map_free(&coverage->seen_modules);
}
