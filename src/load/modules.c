// Which modules there are, which definition of each counts, and which one is the top.
#include "load/loader.h"

#include "verilog/walk.h"

enum { MOST_WEIGHED_TOPS = 1000 };

// Statements and gates; expressions add nothing.
static uint64_t size_of(const Syntax *syntax, const SyntaxNode *node) {
    if (!node || node->kind > SYNTAX_UNSUPPORTED || node->kind == SYNTAX_SKIPPED)
        return 0;
    const FlatBody *flat = node->kind == SYNTAX_MODULE ? syntax_flat_body(syntax, node) : NULL;
    uint64_t size = flat ? flat->cells.count : 1;
    if (node->kind == SYNTAX_DECLARATION || node->kind == SYNTAX_INSTANCE || node->kind == SYNTAX_ASSIGN)
        return size;
    for (uint32_t i = 0; i < node->count; i++)
        size += size_of(syntax, node->children[i]);
    return size;
}

// ---- Second definitions ----

typedef struct {
    const SyntaxNode *node;
    uint32_t item;
    uint64_t size, hash;
} Definition;

static uint64_t namesake_key(const SyntaxNode *module) {
    return map_pair(module->tag == MODULE_PACKAGE, module->name);
}

// By name. Of namesakes the design's own come before a library's, and then the fuller one, since the other
// is often a stub. The order of the files plays no part.
static int compare_definitions(const void *first, const void *second) {
    const Definition *a = first;
    const Definition *b = second;
    if (namesake_key(a->node) != namesake_key(b->node))
        return COMPARE(namesake_key(a->node), namesake_key(b->node));
    if ((a->node->flags ^ b->node->flags) & SYNTAX_LIBRARY)
        return a->node->flags & SYNTAX_LIBRARY ? 1 : -1;
    if (a->size != b->size)
        return COMPARE(b->size, a->size);
    return a->hash != b->hash ? COMPARE(a->hash, b->hash) : COMPARE(a->item, b->item);
}

static void choose_among(Loader *loader, const Definition *definitions, size_t count) {
    Syntax *syntax = &loader->design->syntax;
    const Definition *chosen = definitions;
    uint32_t distinct = 1;
    for (const Definition *other = definitions + 1; other < definitions + count; other++) {
        if (other->hash == other[-1].hash ||
            (other->node->flags & ~definitions->node->flags & SYNTAX_LIBRARY))
            continue;
        if (distinct++ == loader->variant.definition)
            chosen = other;
        Position used = sources_position(&loader->workspace->sources, definitions->node->span.begin);
        workspace_warning(loader->workspace, "second-definition", other->node->span.begin,
                          "%s has another definition at %s:%u, which is the one used",
                          names_text(&loader->workspace->names, other->node->name), used.file->name,
                          used.line);
        if (distinct > loader->most_definitions)
            loader->last_definition = other->node;
        loader->most_definitions = MAX_OF(loader->most_definitions, distinct);
    }
    map_put(chosen->node->tag == MODULE_PACKAGE ? &syntax->packages : &syntax->definitions,
            chosen->node->name, chosen->item);
}

static void choose_definitions(Loader *loader) {
    const Syntax *syntax = &loader->design->syntax;
    Map counts = {0};
    for (size_t i = 0; i < syntax->items.count; i++)
        if (syntax->items.items[i]->kind == SYNTAX_MODULE) {
            uint64_t key = namesake_key(syntax->items.items[i]);
            map_put(&counts, key, map_intern(&counts, key, 0) + 1);
        }
    ARRAY(Definition) rivals = {0};
    for (uint32_t i = 0; i < syntax->items.count; i++) {
        const SyntaxNode *item = syntax->items.items[i];
        if (item->kind == SYNTAX_MODULE && map_get(&counts, namesake_key(item)) > 1)
            array_push(&rivals, {item, i, size_of(syntax, item),
                                 syntax_hardware_hash(syntax, &loader->workspace->names, item)});
    }
    array_sort(&rivals, compare_definitions);
    for (size_t i = 0, count = 0; i < rivals.count; i += count) {
        count = map_get(&counts, namesake_key(rivals.items[i].node));
        choose_among(loader, &rivals.items[i], count);
    }
    array_free(&rivals);
    map_free(&counts);
}

// ---- The graph of modules ----

const Module *modules_find(const Loader *loader, Name name) {
    uint32_t index = map_get(&loader->modules_by_name, name);
    return index == MAP_ABSENT ? NULL : &loader->modules.items[index];
}

typedef struct {
    Loader *loader;
    uint32_t parent;
} Linking;

static void link_child(void *context, Name type, const SyntaxNode *instance) {
    const Linking *linking = context;
    uint32_t child = map_get(&linking->loader->modules_by_name, type);
    if (child != MAP_ABSENT && instance && instance->children[INSTANCE_PARAMETERS])
        linking->loader->modules.items[child].is_given_parameters = true;
    IndexArray *children = &linking->loader->modules.items[linking->parent].children;
    if (child != MAP_ABSENT && child != linking->parent &&
        (!children->count || array_last(children) != child))
        array_push(children, child);
}

static bool makes_stimulus(const SyntaxNode *node) {
    if (!node || node->kind >= SYNTAX_SKIPPED || node->kind == SYNTAX_DECLARATION)
        return false;
    if ((node->kind == SYNTAX_PROCESS && node->tag == PROCESS_INITIAL) ||
        (node->kind == SYNTAX_TIMED && node->tag >= TIMING_DELAY))
        return true;
    for (uint32_t i = 0; i < node->count; i++)
        if (makes_stimulus(node->children[i]))
            return true;
    return false;
}

// Without ports a module cannot be part of anyone's chip. If it also makes its own stimulus or just ties
// others together, it is a testbench.
static bool is_testbench(const Module *module) {
    return module->node->tag == MODULE_PLAIN && !module->node->children[MODULE_PORTS] &&
           (module->children.count || makes_stimulus(module->node));
}

IndexArray modules_reached(const Loader *loader, const Module *top) {
    IndexArray reached = {0};
    Map seen = {0};
    array_push(&reached, (uint32_t)(top - loader->modules.items));
    map_put(&seen, reached.items[0], 0);
    for (size_t next = 0; next < reached.count; next++) {
        const IndexArray *children = &loader->modules.items[reached.items[next]].children;
        for (size_t i = 0; i < children->count; i++)
            if (map_intern(&seen, children->items[i], (uint32_t)reached.count) == reached.count)
                array_push(&reached, children->items[i]);
    }
    map_free(&seen);
    return reached;
}

// A testbench is taken away, so that what it instantiates is left without a parent.
static void peel_testbenches(Loader *loader) {
    Module *modules = loader->modules.items;
    IndexArray roots = {0};
    for (uint32_t i = 0; i < loader->modules.count; i++)
        if (!modules[i].parents)
            array_push(&roots, i);
    while (roots.count) {
        Module *root = &modules[array_pop(&roots)];
        root->is_testbench = is_testbench(root);
        for (size_t i = 0;
             root->is_testbench && !(root->node->flags & SYNTAX_LIBRARY) && i < root->children.count; i++) {
            Module *child = &modules[root->children.items[i]];
            if (!--child->parents) {
                child->is_bench_model = makes_stimulus(child->node);
                array_push(&roots, root->children.items[i]);
            }
        }
    }
    array_free(&roots);
}

static void order_parents_first(Loader *loader) {
    IndexArray *order = &loader->parents_first;
    uint32_t *waiting = NEW(uint32_t, loader->modules.count);
    for (size_t i = 0; i < loader->modules.count; i++)
        for (size_t n = 0; n < loader->modules.items[i].children.count; n++)
            waiting[loader->modules.items[i].children.items[n]]++;
    for (uint32_t i = 0; i < loader->modules.count; i++)
        if (!waiting[i])
            array_push(order, i);
    for (size_t next = 0; next < order->count; next++) {
        const IndexArray *children = &loader->modules.items[order->items[next]].children;
        for (size_t i = 0; i < children->count; i++)
            if (!--waiting[children->items[i]])
                array_push(order, children->items[i]);
    }
    for (uint32_t i = 0; i < loader->modules.count; i++)
        if (waiting[i]) // in or under a loop of instances
            array_push(order, i);
    free(waiting);
}

void modules_survey(Loader *loader) {
    choose_definitions(loader);
    const Syntax *syntax = &loader->design->syntax;
    for (size_t i = 0; i < syntax->items.count; i++) {
        const SyntaxNode *item = syntax->items.items[i];
        if (item->kind == SYNTAX_MODULE && syntax_definition(syntax, item->name) == item) {
            map_put(&loader->modules_by_name, item->name, (uint32_t)loader->modules.count);
            array_push(&loader->modules, {.node = item});
        }
    }
    for (uint32_t i = 0; i < loader->modules.count; i++) {
        Module *module = &loader->modules.items[i];
        syntax_visit_uses(syntax, module->node, link_child, &(Linking){loader, i});
        indices_sort_unique(&module->children);
        for (size_t n = 0; n < module->children.count && !(module->node->flags & SYNTAX_LIBRARY); n++)
            loader->modules.items[module->children.items[n]].parents++;
    }
    peel_testbenches(loader);
    order_parents_first(loader);
}

// ---- The top ----

// Modules that hold a loop of instances have parents, and yet one of them has to do.
static int fitness_as_top(const Module *module) {
    if (module->node->tag == MODULE_PRIMITIVE || module->node->flags & SYNTAX_LIBRARY)
        return 0;
    if (module->node->tag == MODULE_INTERFACE)
        return 1;
    return module->parents ? 2 : module->is_testbench ? 3 : 4;
}

uint64_t modules_size(const Loader *loader, const Module *module) {
    if (!module->size)
        loader->modules.items[module - loader->modules.items].size =
            size_of(&loader->design->syntax, module->node);
    return module->size;
}

uint64_t modules_reached_size(const Loader *loader, const Module *top) {
    IndexArray reached = modules_reached(loader, top);
    uint64_t size = 0;
    for (size_t i = 0; i < reached.count; i++)
        size += modules_size(loader, &loader->modules.items[reached.items[i]]);
    array_free(&reached);
    return size;
}

// Of the modules that nothing instantiates, the one with the most under it. Names only settle a tie.
const Module *modules_likeliest_top(const Loader *loader) {
    const Names *names = &loader->workspace->names;
    int best_fitness = 1;
    for (size_t i = 0; i < loader->modules.count; i++)
        best_fitness = MAX_OF(best_fitness, fitness_as_top(&loader->modules.items[i]));
    const Module *best = NULL;
    uint64_t best_size = 0;
    for (size_t i = 0, rivals = 0; i < loader->modules.count; i++) {
        const Module *module = &loader->modules.items[i];
        if (fitness_as_top(module) != best_fitness)
            continue;
        if (!best) {
            best = module;
            continue;
        }
        // Past so many, a module is weighed by its own text, which keeps the work linear.
        best_size = best_size ? best_size : modules_reached_size(loader, best);
        uint64_t size = ++rivals < MOST_WEIGHED_TOPS ? modules_reached_size(loader, module)
                                                     : modules_size(loader, module);
        if (size > best_size || (size == best_size && strcmp(names_text(names, module->node->name),
                                                             names_text(names, best->node->name)) < 0)) {
            best = module;
            best_size = size;
        }
    }
    return best;
}
