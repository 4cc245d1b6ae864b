// Finds readings of the sources that between them take in all the text that the usual one leaves out.
//
// A region that no reading has taken in is a gap. Gaps are switched on together as far as their settings
// agree, and a group that does not build is halved until the culprit stands alone. That one is listed as
// unread, unless it cannot hide anything: it holds no logic, or no one can switch it on without editing the
// sources and then it does not build.
#include "load/coverage.h"

enum { MOST_DEMANDS_TOGETHER = 256, MOST_OWN_SETTINGS = 3 };
#define SEVERAL_MEMBERS (MAP_ABSENT - 1)

typedef struct {
    uint64_t key;
    Unread place;
    BuildSetting settings[MOST_OWN_SETTINGS];
    size_t setting_count;
    uint64_t family; // if it takes the place of a sibling, else 0
    Variant outer;   // the reading that met it, which opened the regions around it
    bool needs_edit, holds_logic, is_given_up;
} Gap;

typedef struct {
    Coverage coverage;
    ARRAY(Gap) gaps;
    Map regions;    // key -> whether it was read
    Map incumbents; // family -> the Name, in the usual build, of its one defined member
} Search;

// Settings that hold together.
typedef struct {
    ARRAY(BuildSetting) settings;
    Map values; // hash of a macro's name -> its setting; family -> 0
    size_t demands;
} Group;

// ---- Gaps ----

// CACHE_16K and CACHE_32K are of one family: they differ in a last part that holds a number. Others have
// none.
static uint64_t family_of(const char *macro) {
    const char *last = strrchr(macro, '_');
    const char *digit = strpbrk(last ? last : macro, "0123456789");
    return digit ? hash_scramble(hash_bytes(macro, (size_t)(digit - macro))) | 1 : 0;
}

// A family of which exactly one member is defined is taken for a choice of one out of many.
static void find_incumbents(Search *search, const Preprocessor *preprocessor) {
    const Map *tested = &preprocessor->defined_when_tested;
    for (size_t i = 0; i < tested->capacity; i++) {
        Name macro = (Name)tested->entries[i].key;
        uint64_t family = tested->entries[i].value == MAP_ABSENT
                              ? 0
                              : family_of(names_text(&preprocessor->workspace->names, macro));
        if (family && map_intern(&search->incumbents, family, macro) != macro)
            map_put(&search->incumbents, family, SEVERAL_MEMBERS);
    }
}

static void add_gap(Search *search, const Design *design, const Omission *omission) {
    Coverage *coverage = &search->coverage;
    Gap gap = {.key = omission->key,
               .place = coverage_locate(coverage, design,
                                        (Unread){.kind = "other-build", .location = omission->location}),
               .outer = design->loader->variant,
               .needs_edit = omission->needs_edit,
               .holds_logic = omission->holds_logic};
    for (size_t i = omission->setting_count; i-- > 0;)
        gap.settings[gap.setting_count++] =
            (BuildSetting){arena_format(&coverage->arena, "%s",
                                        names_text(&design->workspace.names, omission->settings[i].macro)),
                           omission->settings[i].is_defined};
    uint64_t family = gap.settings[0].is_defined ? family_of(gap.settings[0].macro) : 0;
    uint32_t incumbent = map_get(&search->incumbents, family);
    const char *rival =
        incumbent < SEVERAL_MEMBERS ? names_text(&coverage->usual->workspace.names, incumbent) : NULL;
    if (rival && strcmp(rival, gap.settings[0].macro) != 0) {
        gap.family = family;
        gap.needs_edit = true;
        gap.settings[gap.setting_count++] = (BuildSetting){rival, false};
    }
    array_push(&search->gaps, gap);
}

static void note_regions(void *context, const Design *design) {
    Search *search = context;
    const Preprocessor *preprocessor = verilog_preprocessor(design->loader->reader);
    for (size_t i = 0; i < preprocessor->read_regions.count; i++)
        map_put(&search->regions, preprocessor->read_regions.items[i], true);
    for (size_t i = 0; i < preprocessor->omissions.count; i++) {
        size_t known = search->regions.count;
        map_intern(&search->regions, preprocessor->omissions.items[i].key, false);
        if (search->regions.count > known)
            add_gap(search, design, &preprocessor->omissions.items[i]);
    }
}

static bool is_open(const Search *search, const Gap *gap) {
    return !gap->is_given_up && !map_get(&search->regions, gap->key);
}

static void list_gap(Search *search, const Gap *gap, const char *reason, const char *remedy) {
    Text name = {0};
    text_add(&name, "with ");
    coverage_describe_setting(&name, gap->settings[0]);
    text_format(&name, ": %s", reason);
    Unread unread = gap->place;
    unread.name = text_string(&name);
    unread.remedy = remedy;
    diagnostics_add_unread(&search->coverage.usual->workspace.diagnostics, unread);
    array_free(&name);
}

// ---- Groups ----

static void group_add(Group *group, const BuildSetting *settings, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t known = group->values.count;
        map_intern(&group->values, hash_string(settings[i].macro), settings[i].is_defined);
        if (group->values.count > known)
            array_push(&group->settings, settings[i]);
    }
}

// How many of the settings the group has the same, or if `opposite` the other way round.
static size_t group_count(const Group *group, const BuildSetting *settings, size_t count, bool opposite) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found +=
            map_get(&group->values, hash_string(settings[i].macro)) == (settings[i].is_defined != opposite);
    return found;
}

static bool group_meets(const Group *group, const Gap *gap) {
    return group_count(group, gap->settings, gap->setting_count, false) == gap->setting_count;
}

// Gaps that different readings met stay apart, since each needs the settings of its own.
static Group gather_group(const Search *search, size_t first, size_t most_demands) {
    Group group = {0};
    Variant outer = search->gaps.items[first].outer;
    for (size_t i = first; i < search->gaps.count && group.demands < most_demands; i++) {
        const Gap *gap = &search->gaps.items[i];
        if (gap->outer.settings != outer.settings || !is_open(search, gap) || group_meets(&group, gap) ||
            group_count(&group, gap->settings, gap->setting_count, true) ||
            (gap->family && map_get(&group.values, gap->family) != MAP_ABSENT))
            continue;
        group_add(&group, gap->settings, gap->setting_count);
        if (gap->family)
            map_put(&group.values, gap->family, 0);
        group.demands++;
    }
    group_add(&group, outer.settings, outer.setting_count);
    return group;
}

// A demand that fails alone fails for all the gaps that make it.
static void give_up(Search *search, const Group *group, size_t first, const char *failure) {
    const Gap culprit = search->gaps.items[first];
    bool is_listed = false;
    for (size_t i = first; i < search->gaps.count; i++) {
        Gap *gap = &search->gaps.items[i];
        bool is_alike = failure && group_meets(group, gap) && gap->outer.settings == culprit.outer.settings;
        if (!is_open(search, gap) || (i != first && !is_alike))
            continue;
        gap->is_given_up = true;
        if (!is_listed && gap->holds_logic && !gap->needs_edit) {
            BuildSetting setting = gap->settings[0];
            const char *remedy = arena_format(
                &search->coverage.arena,
                "scan with -D %s and any macros that go with it, or ask for the branch to be mended",
                setting.macro);
            list_gap(search, gap, failure ? failure : "this code is still left out",
                     *setting.macro && setting.is_defined ? remedy : NULL);
            is_listed = true;
        }
    }
}

// Returns how many demands to make together next.
static size_t try_group(Search *search, size_t first, size_t most_demands) {
    Group group = gather_group(search, first, most_demands);
    Variant variant = {.settings = arena_copy(&search->coverage.arena, group.settings.items,
                                              group.settings.count, sizeof(BuildSetting)),
                       .setting_count = group.settings.count};
    const char *failure = coverage_visit_variant(&search->coverage, variant, note_regions, search);
    bool is_closed = !is_open(search, &search->gaps.items[first]);
    if (!is_closed && group.demands == 1)
        give_up(search, &group, first, failure);
    array_free(&group.settings);
    map_free(&group.values);
    return is_closed || group.demands == 1 ? MIN_OF(most_demands * 4, MOST_DEMANDS_TOGETHER)
                                           : group.demands / 2;
}

static void close_gaps(Search *search) {
    size_t most_demands = MOST_DEMANDS_TOGETHER;
    for (size_t i = 0; i < search->gaps.count; i++) {
        while (is_open(search, &search->gaps.items[i]) && coverage_has_budget(&search->coverage))
            most_demands = try_group(search, i, most_demands);
        if (is_open(search, &search->gaps.items[i]))
            list_gap(search, &search->gaps.items[i],
                     search->coverage.has_met_limit ? "another build has met a limit"
                                                    : "there are too many builds",
                     "--limit NAME=N");
    }
}

// ---- The search ----

static void visit_definitions(Search *search) {
    Coverage *coverage = &search->coverage;
    const Loader *loader = coverage->usual->loader;
    for (uint32_t i = 1; i < loader->most_definitions; i++)
        if (loader->most_definitions > limit_value(&loader->workspace->limits, LIMIT_BUILDS) ||
            !coverage_has_budget(coverage) ||
            coverage_visit_variant(coverage, (Variant){.definition = i}, NULL, NULL)) {
            const SyntaxNode *module = loader->last_definition;
            diagnostics_add_unread(&loader->workspace->diagnostics,
                                   (Unread){.kind = "second-definition",
                                            .name = names_text(&loader->workspace->names, module->name),
                                            .location = module->span.begin});
            return;
        }
}

void design_visit_other_builds(Design *design, BuildVisitor *visit, void *context) {
    Search search = {.coverage = {.usual = design, .visit = visit, .context = context}};
    coverage_visit_spare_tops(&search.coverage);
    visit_definitions(&search);
    if (design->loader->reader) {
        find_incumbents(&search, verilog_preprocessor(design->loader->reader));
        note_regions(&search, design);
        close_gaps(&search);
    }
    coverage_visit_netlists(&search.coverage);
    coverage_free(&search.coverage);
    array_free(&search.gaps);
    map_free(&search.regions);
    map_free(&search.incumbents);
}
