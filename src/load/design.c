// Runs the steps of loading, and hands the result to elaboration or to the readers of other formats.
#include "load/loader.h"

#include "base/file.h"
#include "cells/formats.h"
#include "circuit/rebuild.h"
#include "verilog/walk.h"

enum { MOST_SUGGESTED_TOPS = 8 };

// ---- Reading ----

static bool has_outputs(const SyntaxNode *list) {
    for (uint32_t i = 0; i < syntax_count(list); i++)
        if (list->children[i]->kind == SYNTAX_DECLARATION && list->children[i]->flags & SYNTAX_OUTPUT)
            return true;
    return false;
}

// A bound module that only has inputs can watch the design, as assertions do, but not change it.
static void check_loose_items(Design *design) {
    for (size_t i = 0; i < design->syntax.items.count; i++) {
        const SyntaxNode *item = design->syntax.items.items[i];
        const SyntaxNode *bound =
            item->kind == SYNTAX_BIND
                ? syntax_definition(&design->syntax, item->children[1]->children[INSTANCE_TYPE]->name)
                : NULL;
        if (item->kind == SYNTAX_UNSUPPORTED || (bound && (has_outputs(bound->children[MODULE_PORTS]) ||
                                                           has_outputs(bound->children[MODULE_ITEMS]))))
            diagnostics_add_unread(
                &design->workspace.diagnostics,
                (Unread){.kind = "unsupported",
                         .name = bound ? "bind" : names_text(&design->workspace.names, item->name),
                         .location = item->span.begin});
    }
}

static int compare_sizes(const void *first, const void *second) {
    const Source *a = ((const Unit *)first)->source;
    const Source *b = ((const Unit *)second)->source;
    return a->length != b->length ? COMPARE(b->length, a->length) : memcmp(a->text, b->text, a->length);
}

Design *design_read(const LoadOptions *options, const Design *usual, Variant variant) {
    Design *design = NEW(Design, 1);
    Loader *loader = design->loader = NEW(Loader, 1);
    design->workspace.limits = options->limits;
    *loader = (Loader){.design = design,
                       .workspace = &design->workspace,
                       .given = options,
                       .variant = variant,
                       .usual = usual};
    design->cells = cell_library_new(&design->workspace);
    load_options_add(&loader->options, options);
    gather_inputs(loader);
    array_sort(&loader->netlists, compare_sizes);
    if (!design_failed(design) && loader->sources.count && !variant.skips_verilog)
        sources_parse(loader);
    if (!design_failed(design)) {
        modules_survey(loader);
        check_loose_items(design);
    }
    return design;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(((const InputFile *)a)->path, ((const InputFile *)b)->path);
}

static void list_files(Design *design) {
    const Loader *loader = design->loader;
    size_t listed = design->files.count;
    for (size_t i = listed; i < loader->opened.count; i++) {
        const Source *source = loader->opened.items[i];
        array_push(&design->files, {source->name, hash_bytes(source->text, source->length), source});
    }
    if (design->files.count > listed)
        array_sort(&design->files, compare_paths);
}

const Source *design_file(const Design *design, const char *path) {
    const InputFile *file = design->files.count ? bsearch(&(InputFile){.path = path}, design->files.items,
                                                          design->files.count, sizeof *file, compare_paths)
                                                : NULL;
    return file ? file->source : NULL;
}

// ---- Verilog ----

// NAME=VALUE
static TopParameter read_parameter(Loader *loader, const char *setting) {
    Workspace *workspace = loader->workspace;
    const char *value = strchr(setting, '=');
    if (!value || value == setting) {
        workspace_error(workspace, "option", NO_LOCATION, "-G takes NAME=VALUE, not '%s'", setting);
        return (TopParameter){0};
    }
    Name name = names_intern(&workspace->names, setting, (size_t)(value++ - setting));
    const Source *text = workspace_add_text(
        workspace, arena_format(&workspace->arena, "-G %s", names_text(&workspace->names, name)), value,
        strlen(value));
    return (TopParameter){name, text ? verilog_read_expression(loader->reader, text) : NULL};
}

static void elaborate(Design *design, const IndexArray *left_out) {
    Loader *loader = design->loader;
    Workspace *workspace = &design->workspace;
    const LoadOptions *options = &loader->options;
    const Design *usual = loader->usual;
    bool is_users_top = !usual || strcmp(names_text(&usual->workspace.names, usual->top),
                                         names_text(&workspace->names, design->top)) == 0;
    size_t parameter_count = is_users_top ? options->parameters.count : 0;
    TopParameter *parameters = ARENA_NEW(&workspace->arena, TopParameter, parameter_count);
    for (size_t i = 0; i < parameter_count; i++)
        parameters[i] = read_parameter(loader, options->parameters.items[i]);
    size_t box_count = left_out->count + options->blackboxes.count;
    Name *black_boxes = ARENA_NEW(&workspace->arena, Name, box_count);
    for (size_t i = 0; i < box_count; i++)
        black_boxes[i] =
            i < left_out->count
                ? left_out->items[i]
                : names_intern_string(&workspace->names, options->blackboxes.items[i - left_out->count]);
    if (design_failed(design))
        return;

    ElabOptions *elab = ARENA_NEW(&workspace->arena, ElabOptions, 1);
    *elab = (ElabOptions){.top = design->top,
                          .cells = loader->design->cells,
                          .parameters = parameters,
                          .parameter_count = parameter_count,
                          .black_boxes = black_boxes,
                          .black_box_count = box_count,
                          .open_data = access_open_data,
                          .context = loader};
    design->hierarchy = loader->hierarchy = hierarchy_elaborate(workspace, &design->syntax, elab);
    if (loader->hierarchy && loader->given->stage == LOAD_CIRCUIT)
        design->has_circuit = hierarchy_lower(loader->hierarchy, &design->circuit);
}

void design_build(Design *design, const Module *top, const IndexArray *left_out) {
    Loader *loader = design->loader;
    hierarchy_free(loader->hierarchy);
    design->hierarchy = loader->hierarchy = NULL;
    circuit_free(&design->circuit);
    design->circuit = (Circuit){0};
    design->has_circuit = false;

    design->top = top->node->name;
    design->modules.count = 0;
    IndexArray reached = modules_reached(loader, top);
    for (size_t i = 0; i < reached.count; i++)
        array_push(&design->modules, loader->modules.items[reached.items[i]].node);
    array_free(&reached);
    for (size_t i = 0; i < design->syntax.items.count; i++) {
        const SyntaxNode *item = design->syntax.items.items[i];
        if (item->kind == SYNTAX_MODULE && syntax_package(&design->syntax, item->name) == item)
            array_push(&design->modules, item);
    }
    level_find(design);
    if (loader->given->stage != LOAD_SYNTAX)
        elaborate(design, left_out);
    list_files(design);
}

// ---- Other formats ----

static void finish_without_syntax(Design *design) {
    design->has_circuit = !design_failed(design);
    design->level = LEVEL_NETLIST;
    design->top = design->circuit.module;
    list_files(design);
}

void design_build_netlist(Design *design, size_t place, Name top) {
    Loader *loader = design->loader;
    const Source *first = loader->netlists.items[place].source;
    loader->netlist = first;
    if (cell_format_of(first) == FORMAT_BLIF || strcasestr(path_file_name(first->name), "blif")) {
        ARRAY(const Source *) files = {0};
        array_push(&files, first);
        // Only a file that has subcircuits can need the models of the others.
        for (size_t i = 0; i < loader->netlists.count && strstr(first->text, ".subckt"); i++)
            if (i != place && cell_format_of(loader->netlists.items[i].source) == FORMAT_BLIF)
                array_push(&files, loader->netlists.items[i].source);
        blif_read(loader->design->cells, files.items, files.count, top, &design->circuit);
        array_free(&files);
    } else {
        bench_read(loader->design->cells, first, &design->circuit);
    }
    finish_without_syntax(design);
}

// A library cell by itself, or else nothing at all, which stands for a delivery of which no part can be read.
static void build_cell(Design *design, Name name, const CellBinding *cell) {
    circuit_init(&design->circuit, name);
    if (cell)
        cell_as_circuit(&design->circuit, cell);
    circuit_finish(&design->circuit);
    finish_without_syntax(design);
}

// ---- The usual build ----

static void report_missing_top(Loader *loader) {
    Text tops = {0};
    for (size_t i = 0, count = 0; i < loader->modules.count && count < MOST_SUGGESTED_TOPS; i++)
        if (!loader->modules.items[i].parents)
            text_format(&tops, "%s%s", count++ ? ", " : "; the tops are ",
                        names_text(&loader->workspace->names, loader->modules.items[i].node->name));
    if (loader->options.top)
        workspace_error(loader->workspace, "top", NO_LOCATION, "there is no module %s%s", loader->options.top,
                        text_string(&tops));
    else
        workspace_error(loader->workspace, "top", NO_LOCATION, "the input defines no module%s",
                        loader->opened.count ? "; to read a cell of a library, name it with --top"
                                             : ": it has no Verilog, .bench or BLIF file");
    array_free(&tops);
}

static void note_modules_left_out(Loader *loader, const Module *top) {
    const Names *names = &loader->workspace->names;
    for (const Module *module = loader->modules.items; module < loader->modules.items + loader->modules.count;
         module++)
        if (module != top && !module->parents && module->node->tag == MODULE_PLAIN &&
            !(module->node->flags & (SYNTAX_LIBRARY | SYNTAX_CELL_DEFINE)))
            diagnose(&loader->workspace->diagnostics, SEVERITY_NOTE,
                     module->is_testbench ? "testbench" : "spare-top", module->node->span.begin,
                     module->is_testbench ? "%s is taken for a testbench; the top is %s"
                                          : "%s is not under the top, %s; a scan takes it by itself",
                     names_text(names, module->node->name), names_text(names, top->node->name));
}

static void build_usual(Design *design) {
    Loader *loader = design->loader;
    Name named =
        loader->options.top ? names_intern_string(&design->workspace.names, loader->options.top) : NO_NAME;
    const Module *top = named ? modules_find(loader, named) : modules_likeliest_top(loader);
    const CellBinding *cell = named && !top ? cell_library_whole(loader->design->cells, named) : NULL;
    if (top) {
        note_modules_left_out(loader, top);
        design_build(design, top, &(IndexArray){0});
    } else if (loader->netlists.count) {
        design_build_netlist(design, 0, named);
    } else if (cell || (design->workspace.diagnostics.unread.count && !loader->modules.count)) {
        build_cell(design, named, cell);
    } else {
        report_missing_top(loader);
    }
}

Design *design_load(const LoadOptions *options) {
    Design *design = design_read(options, NULL, (Variant){0});
    if (!design_failed(design))
        build_usual(design);
    list_files(design);
    return design;
}

static void loader_free(Loader *loader) {
    for (size_t i = 0; i < loader->kept_builds.count; i++)
        design_free(loader->kept_builds.items[i]);
    array_free(&loader->kept_builds);
    for (size_t i = 0; i < loader->modules.count; i++)
        array_free(&loader->modules.items[i].children);
    array_free(&loader->modules);
    map_free(&loader->modules_by_name);
    array_free(&loader->parents_first);
    hierarchy_free(loader->hierarchy);
    cell_library_free(loader->design->cells);
    verilog_reader_free(loader->reader);
    array_free(&loader->sources);
    array_free(&loader->netlists);
    array_free(&loader->roots);
    map_free(&loader->allowed_folders);
    map_free(&loader->files_by_identity);
    array_free(&loader->opened);
    map_free(&loader->lookups);
    map_free(&loader->included_texts);
    array_free(&loader->walked);
    array_free(&loader->walked_namesakes);
    map_free(&loader->walked_by_name);
    load_options_free(&loader->options);
    free(loader);
}

void design_free(Design *design) {
    if (!design)
        return;
    loader_free(design->loader);
    circuit_free(&design->circuit);
    array_free(&design->modules);
    array_free(&design->files);
    syntax_free(&design->syntax);
    workspace_free(&design->workspace);
    free(design);
}
