// Finds builds that between them take in all the logic that the usual build leaves out.
//
// Two sets drive the search: the regions of text that some build has read, and the modules, known by a hash
// of their hardware, that some build has handed on. Regions still unread are switched on together as far as
// their settings agree, and a group that does not build is halved. Of each text that results, only the tops
// that reach a new module are elaborated, so a branch that adds nothing but messages costs one parse.
#include "load/loader.h"

#include "base/file.h"
#include "verilog/walk.h"

enum { MOST_DESCRIBED_SETTINGS = 4, MOST_SETTINGS_TOGETHER = 256 };

// A region that no build has read yet.
typedef struct {
    uint64_t key;
    const char *file;
    Location location; // if the usual build met it
    Variant variant;   // that would read it; its own setting comes first
    bool is_given_up;
} Gap;

typedef struct {
    Design *usual;
    BuildVisitor *visit;
    void *context;
    Arena arena;
    ARRAY(Gap) gaps;
    Map known_regions; // key -> whether it was read
    Map seen_modules;
    uint64_t parses, elaborations;
} Search;

// ---- Modules ----

// Packages and what stands outside modules can change any module.
static uint64_t surroundings_hash(const Design *design) {
    uint64_t hash = 0;
    for (size_t i = 0; i < design->syntax.items.count; i++) {
        const SyntaxNode *item = design->syntax.items.items[i];
        if (item->kind != SYNTAX_MODULE || syntax_package(&design->syntax, item->name) == item)
            hash += syntax_hardware_hash(&design->syntax, &design->workspace.names, item);
    }
    return hash;
}

static uint64_t *module_hashes(const Design *design) {
    const Loader *loader = design->loader;
    uint64_t surroundings = surroundings_hash(design);
    uint64_t *hashes = NEW(uint64_t, loader->modules.count);
    for (size_t i = 0; i < loader->modules.count; i++)
        hashes[i] = hash_mix(surroundings, syntax_hardware_hash(&design->syntax, &design->workspace.names,
                                                                loader->modules.items[i].node));
    return hashes;
}

static bool is_seen(const Search *search, uint64_t hash) {
    return map_get(&search->seen_modules, hash) != MAP_ABSENT;
}

static void mark_module(Search *search, const Design *design, const uint64_t *hashes,
                        const SyntaxNode *node) {
    uint32_t index = map_get(&design->loader->modules_by_name, node->name);
    if (index != MAP_ABSENT)
        map_put(&search->seen_modules, hashes[index], true);
}

// A module that only an inactive generate branch names has not been seen yet.
static void mark_built(Search *search, const Design *design, const uint64_t *hashes) {
    for (size_t i = 0; design->hierarchy && i < design->hierarchy->bodies.count; i++)
        mark_module(search, design, hashes, design->hierarchy->bodies.items[i]->module);
    for (size_t i = 0; !design->hierarchy && i < design->modules.count; i++)
        mark_module(search, design, hashes, design->modules.items[i]);
}

static bool is_vouched_for(const Loader *loader, const SyntaxNode *module) {
    for (size_t i = 0; i < loader->options.blackboxes.count; i++)
        if (strcmp(loader->options.blackboxes.items[i],
                   names_text(&loader->workspace->names, module->name)) == 0)
            return true;
    return false;
}

static bool can_be_top(const Loader *loader, const Module *module) {
    return module->node->tag == MODULE_PLAIN && !module->is_testbench &&
           !(module->node->flags & SYNTAX_LIBRARY) && !is_vouched_for(loader, module->node);
}

static bool reaches_unseen(const Search *search, const Loader *loader, const uint64_t *hashes,
                           const Module *top) {
    IndexArray reached = modules_reached(loader, top);
    bool found = false;
    for (size_t i = 0; i < reached.count; i++)
        found |= !is_seen(search, hashes[reached.items[i]]);
    array_free(&reached);
    return found;
}

// Parents before their children, so that a module is seen in its place if it has one.
static IndexArray modules_from_the_top(const Loader *loader) {
    IndexArray order = {0};
    uint32_t *waiting = NEW(uint32_t, loader->modules.count);
    for (uint32_t i = 0; i < loader->modules.count; i++) {
        waiting[i] = loader->modules.items[i].parents;
        if (!waiting[i])
            array_push(&order, i);
    }
    for (size_t next = 0; next < order.count; next++) {
        const Module *module = &loader->modules.items[order.items[next]];
        for (size_t i = 0; i < module->children.count && !module->is_testbench; i++)
            if (waiting[module->children.items[i]] && !--waiting[module->children.items[i]])
                array_push(&order, module->children.items[i]);
    }
    for (uint32_t i = 0; i < loader->modules.count; i++)
        if (waiting[i]) // in a loop of instances
            array_push(&order, i);
    free(waiting);
    return order;
}

// ---- Reporting ----

// The same place in the usual build, which has other locations.
static Unread located(const Search *search, const Design *build, Unread unread) {
    const Sources *sources = &build->workspace.sources;
    Location location = sources_file_span(sources, (Span){unread.location, unread.location}).begin;
    const Source *file = sources_find(sources, location);
    if (!file || build == search->usual)
        return unread;
    unread.location = NO_LOCATION;
    for (size_t i = 0; i < search->usual->files.count; i++)
        if (strcmp(search->usual->files.items[i].path, file->name) == 0)
            unread.location = search->usual->files.items[i].source->start + (location - file->start);
    unread.file = unread.location ? NULL : file->name;
    return unread;
}

static void list_unread(Search *search, Unread unread) {
    Diagnostics *diagnostics = &search->usual->workspace.diagnostics;
    for (size_t i = 0; i < diagnostics->unread.count; i++)
        if (strcmp(diagnostics->unread.items[i].kind, unread.kind) == 0 &&
            strcmp(diagnostics->unread.items[i].name, unread.name) == 0)
            return;
    diagnostics_add_unread(diagnostics, unread);
}

// What another build merely lacks is not in the delivery, and so hides nothing.
static void pass_on_unread(Search *search, const Design *build) {
    const Diagnostics *diagnostics = &build->workspace.diagnostics;
    for (size_t i = 0; i < diagnostics->unread.count; i++) {
        Unread unread = diagnostics->unread.items[i];
        if (!string_starts_with(unread.kind, "unknown-") && !string_starts_with(unread.kind, "missing-"))
            list_unread(search, located(search, build, unread));
    }
}

static const char *first_error(const Design *design) {
    const Diagnostics *diagnostics = &design->workspace.diagnostics;
    for (size_t i = 0; i < diagnostics->list.count; i++)
        if (diagnostics->list.items[i].severity == SEVERITY_ERROR)
            return diagnostics->list.items[i].message;
    return "";
}

static void describe_setting(Text *text, BuildSetting setting) {
    if (*setting.macro)
        text_format(text, "%s %s", setting.macro, setting.is_defined ? "defined" : "undefined");
    else
        text_add(text, "translate_off ignored");
}

static const char *describe(Design *build, const char *top) {
    Variant variant = build->loader->variant;
    Text text = {0};
    for (size_t i = 0; i < MIN_OF(variant.setting_count, MOST_DESCRIBED_SETTINGS); i++) {
        text_add(&text, i ? ", " : "with ");
        describe_setting(&text, variant.settings[i]);
    }
    if (variant.setting_count > MOST_DESCRIBED_SETTINGS)
        text_format(&text, " and %zu more such settings", variant.setting_count - MOST_DESCRIBED_SETTINGS);
    if (variant.definition)
        text_format(&text, "with definition %u of each repeated module", variant.definition + 1);
    if (top)
        text_format(&text, "%s %s as the top", text.count ? ", and" : "with", top);
    const char *description = arena_string(&build->workspace.arena, text.items, text.count);
    array_free(&text);
    return description;
}

// ---- One text, and its tops ----

typedef struct {
    Variant variant;
    Design *design; // NULL after the visitor has kept it, until it is needed again
    uint64_t *hashes;
} Reading;

static bool has_budget(const Search *search) {
    const Limits *limits = &search->usual->workspace.limits;
    return search->parses < limit_value(limits, LIMIT_BUILDS) &&
           search->elaborations < limit_value(limits, LIMIT_SPARE_TOPS);
}

static Design *read_variant(Search *search, Variant variant) {
    search->parses++;
    Design *design = design_read(search->usual->loader->given, search->usual, variant);
    design->loader->variant.settings =
        arena_copy(&design->workspace.arena, variant.settings, variant.setting_count, sizeof(BuildSetting));
    return design;
}

static void hand_on(Search *search, Reading *reading) {
    if (!search->visit(search->context, reading->design))
        return;
    array_push(&search->usual->loader->kept_builds, reading->design);
    reading->design = NULL;
}

// Every reading of one variant lists its modules alike, so `index` holds for a fresh one too.
static bool build_top(Search *search, Reading *reading, uint32_t index, bool is_spare) {
    if (!reading->design)
        reading->design = read_variant(search, reading->variant);
    Design *design = reading->design;
    const Module *top = &design->loader->modules.items[index];
    const char *name = names_text(&design->workspace.names, top->node->name);
    // Models that only a testbench uses, and modules taken out of their place, need not stand by themselves.
    bool must_be_whole = !is_spare || (!top->is_under_testbench && !top->parents);
    diagnostics_free(&design->workspace.diagnostics);
    search->elaborations++;
    design_build(design, top);
    if (design_failed(design)) {
        if (is_spare && must_be_whole)
            list_unread(search, located(search, design,
                                        (Unread){.kind = "spare-top",
                                                 .name = name,
                                                 .location = top->node->span.begin,
                                                 .remedy = arena_format(&search->arena, "--top %s", name)}));
        if (is_spare)
            mark_module(search, design, reading->hashes, top->node);
        return false;
    }
    mark_built(search, design, reading->hashes);
    if (must_be_whole)
        pass_on_unread(search, design);
    design->build = describe(design, is_spare ? name : NULL);
    hand_on(search, reading);
    return true;
}

// `survey` is a design of the same text, which outlives the call.
static void build_spare_tops(Search *search, Reading *reading, const Design *survey) {
    const Loader *loader = survey->loader;
    IndexArray order = modules_from_the_top(loader);
    for (size_t i = 0; i < order.count; i++) {
        const Module *module = &loader->modules.items[order.items[i]];
        if (is_seen(search, reading->hashes[order.items[i]]) || !can_be_top(loader, module))
            continue;
        if (has_budget(search))
            build_top(search, reading, order.items[i], true);
        else
            diagnostics_add_unread(
                &search->usual->workspace.diagnostics,
                located(search, survey,
                        (Unread){.kind = "spare-top",
                                 .name = names_text(&survey->workspace.names, module->node->name),
                                 .location = module->node->span.begin,
                                 .remedy = "--limit spare-tops=N"}));
    }
    array_free(&order);
}

// ---- Regions ----

typedef ARRAY(BuildSetting) BuildSettings;

static BuildSetting *find_setting(const BuildSettings *settings, const char *macro) {
    for (size_t i = 0; i < settings->count; i++)
        if (strcmp(settings->items[i].macro, macro) == 0)
            return &settings->items[i];
    return NULL;
}

// The region's own settings, and those of the build that met it, which opened the regions around it.
static Variant variant_for(Search *search, const Design *design, const Omission *omission) {
    BuildSettings settings = {0};
    for (size_t i = omission->setting_count; i-- > 0;) {
        MacroSetting own = omission->settings[i];
        array_push(&settings,
                   {arena_format(&search->arena, "%s", names_text(&design->workspace.names, own.macro)),
                    own.is_defined});
    }
    Variant outer = design->loader->variant;
    for (size_t i = 0; i < outer.setting_count; i++)
        if (!find_setting(&(BuildSettings){settings.items, omission->setting_count, 0},
                          outer.settings[i].macro))
            array_push(&settings, outer.settings[i]);
    Variant variant = {.settings =
                           arena_copy(&search->arena, settings.items, settings.count, sizeof(BuildSetting)),
                       .setting_count = settings.count};
    array_free(&settings);
    return variant;
}

static void note_regions(Search *search, const Design *design) {
    if (!design->loader->reader)
        return;
    const Preprocessor *preprocessor = verilog_preprocessor(design->loader->reader);
    for (size_t i = 0; i < preprocessor->read_regions.count; i++)
        map_put(&search->known_regions, preprocessor->read_regions.items[i], true);
    for (size_t i = 0; i < preprocessor->omissions.count; i++) {
        const Omission *omission = &preprocessor->omissions.items[i];
        if (map_get(&search->known_regions, omission->key) != MAP_ABSENT)
            continue;
        map_put(&search->known_regions, omission->key, false);
        Unread place = located(search, design, (Unread){.location = omission->location});
        array_push(&search->gaps, {.key = omission->key,
                                   .location = place.location,
                                   .file = place.file ? arena_format(&search->arena, "%s", place.file) : NULL,
                                   .variant = variant_for(search, design, omission)});
    }
}

// Reads one text and hands on what is new in it. NULL if it builds, else the reason.
static const char *try_variant(Search *search, Variant variant) {
    Reading reading = {.variant = variant, .design = read_variant(search, variant)};
    Design *first = reading.design;
    const Design *usual = search->usual;
    const char *failure = design_failed(first) ? first_error(first) : NULL;
    if (!failure) {
        pass_on_unread(search, first);
        reading.hashes = module_hashes(first);
        const Module *top =
            modules_find(first->loader, names_intern_string(&first->workspace.names,
                                                            names_text(&usual->workspace.names, usual->top)));
        if (top && reaches_unseen(search, first->loader, reading.hashes, top) &&
            !build_top(search, &reading, (uint32_t)(top - first->loader->modules.items), false))
            failure = first_error(first);
    }
    if (!failure) {
        note_regions(search, first);
        build_spare_tops(search, &reading, first);
    }
    failure = failure ? arena_format(&search->arena, "%s", failure) : NULL;
    free(reading.hashes);
    design_free(reading.design);
    return failure;
}

static bool is_open(const Search *search, const Gap *gap) {
    return !gap->is_given_up && !map_get(&search->known_regions, gap->key);
}

static void give_up(Search *search, Gap *gap, const char *reason, const char *remedy) {
    gap->is_given_up = true;
    Text name = {0};
    text_add(&name, "with ");
    describe_setting(&name, gap->variant.settings[0]);
    text_format(&name, ": %s", reason);
    diagnostics_add_unread(&search->usual->workspace.diagnostics, (Unread){.kind = "other-build",
                                                                           .name = text_string(&name),
                                                                           .location = gap->location,
                                                                           .file = gap->file,
                                                                           .remedy = remedy});
    array_free(&name);
}

// False, and nothing is added, if the gap needs the opposite of a setting that is there.
static bool add_settings(BuildSettings *settings, const Gap *gap) {
    for (size_t i = 0; i < gap->variant.setting_count; i++) {
        const BuildSetting *present = find_setting(settings, gap->variant.settings[i].macro);
        if (present && present->is_defined != gap->variant.settings[i].is_defined)
            return false;
    }
    for (size_t i = 0; i < gap->variant.setting_count; i++)
        if (!find_setting(settings, gap->variant.settings[i].macro))
            array_push(settings, gap->variant.settings[i]);
    return true;
}

static bool asks_the_same(Variant a, Variant b) {
    bool is_same = a.setting_count == b.setting_count;
    for (size_t i = 0; is_same && i < a.setting_count; i++)
        is_same = strcmp(a.settings[i].macro, b.settings[i].macro) == 0 &&
                  a.settings[i].is_defined == b.settings[i].is_defined;
    return is_same;
}

// Tries together the open gaps from `first` on that agree, up to `most` different demands. Returns how many
// demands that were.
static size_t try_group(Search *search, size_t first, size_t most) {
    BuildSettings settings = {0};
    size_t demands = 0;
    for (size_t i = first; i < search->gaps.count && demands < most; i++) {
        size_t before = settings.count;
        if (is_open(search, &search->gaps.items[i]) && add_settings(&settings, &search->gaps.items[i]))
            demands += settings.count > before;
    }
    const char *failure =
        try_variant(search, (Variant){.settings = settings.items, .setting_count = settings.count});
    array_free(&settings);

    // Alone it has failed, and so have all that ask for the same.
    Variant tried = search->gaps.items[first].variant;
    for (size_t i = first; demands == 1 && i < search->gaps.count; i++) {
        Gap *gap = &search->gaps.items[i];
        if (is_open(search, gap) && (i == first || (failure && asks_the_same(gap->variant, tried))))
            give_up(search, gap, failure ? failure : "this code is still left out", "-D NAME[=VALUE]");
    }
    return demands;
}

static void close_gaps(Search *search) {
    for (size_t i = 0; i < search->gaps.count; i++)
        for (size_t most = MOST_SETTINGS_TOGETHER; is_open(search, &search->gaps.items[i]);)
            if (has_budget(search))
                most = MAX_OF(try_group(search, i, most) / 2, 1);
            else
                give_up(search, &search->gaps.items[i], "there are too many builds", "--limit builds=N");
}

// ---- The search ----

static void visit_definitions(Search *search) {
    const Loader *loader = search->usual->loader;
    for (uint32_t i = 1; i < loader->most_definitions; i++)
        if (!has_budget(search) || try_variant(search, (Variant){.definition = i})) {
            const SyntaxNode *module = loader->last_definition;
            list_unread(search, (Unread){.kind = "second-definition",
                                         .name = names_text(&loader->workspace->names, module->name),
                                         .location = module->span.begin});
            return;
        }
}

static void visit_netlists(Search *search) {
    const Loader *loader = search->usual->loader;
    for (uint32_t i = 0; i < loader->netlists.count; i++) {
        const Source *file = loader->netlists.items[i].source;
        if (file == loader->netlist)
            continue;
        Reading reading = {
            .design = has_budget(search) ? read_variant(search, (Variant){.skips_verilog = true}) : NULL};
        if (reading.design && !design_failed(reading.design))
            design_build_netlist(reading.design, i, NO_NAME);
        if (reading.design && !design_failed(reading.design)) {
            reading.design->build =
                arena_format(&reading.design->workspace.arena, "with %s by itself", file->name);
            pass_on_unread(search, reading.design);
            hand_on(search, &reading);
        } else {
            list_unread(
                search,
                (Unread){.kind = "spare-top", .name = path_file_name(file->name), .file = file->name});
        }
        design_free(reading.design);
    }
}

static bool has_spare_modules(const Design *design) {
    const Loader *loader = design->loader;
    Map built = {0};
    for (size_t i = 0; design->hierarchy && i < design->hierarchy->bodies.count; i++)
        map_put(&built, design->hierarchy->bodies.items[i]->module->name, true);
    bool found = false;
    for (size_t i = 0; i < loader->modules.count; i++)
        found |= can_be_top(loader, &loader->modules.items[i]) &&
                 map_get(&built, loader->modules.items[i].node->name) == MAP_ABSENT;
    map_free(&built);
    return found;
}

void design_visit_other_builds(Design *design, BuildVisitor *visit, void *context) {
    Search search = {.usual = design, .visit = visit, .context = context};
    note_regions(&search, design);
    // Hashing a large netlist takes time, so first see whether there is anything to tell apart.
    if (search.gaps.count || design->loader->most_definitions > 1 || has_spare_modules(design)) {
        Reading reading = {.hashes = module_hashes(design)};
        mark_built(&search, design, reading.hashes);
        build_spare_tops(&search, &reading, design);
        design_free(reading.design);
        free(reading.hashes);
        visit_definitions(&search);
        close_gaps(&search);
    }
    visit_netlists(&search);
    arena_free(&search.arena);
    array_free(&search.gaps);
    map_free(&search.known_regions);
    map_free(&search.seen_modules);
}
