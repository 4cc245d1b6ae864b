// Flattens the models of a BLIF design into a circuit. The hierarchy is measured first, so that one which is
// recursive or would explode is refused before any of it is built.
#include "cells/blif_syntax.h"
#include "cells/formats.h"
#include "cells/primitives.h"
#include "circuit/build.h"

enum { PARAMETER_LIMIT = 16 };

// Of a model with all that it instantiates.
typedef struct {
    bool is_open, is_measured;
    uint64_t words, instances, depth;
    Map ports; // name -> its BlifKind
} Extent;

typedef struct {
    NetReader nets;
    Names *names;
    Blif blif;
    Map model_by_name;
    Extent *extents;
    IndexArray pins;
    NetNames terminals;
} Reader;

static const NetName *words_of(const Reader *reader, const BlifDirective *directive) {
    return reader->blif.words.items + directive->first_word;
}

static const BlifDirective *directives_of(const Reader *reader, uint32_t model) {
    return reader->blif.directives.items + reader->blif.models.items[model].first_directive;
}

static bool fail(Reader *reader, NetName word, const char *message) {
    workspace_error(reader->nets.workspace, "blif", word.location, "%s %s",
                    names_text(reader->names, word.name), message);
    return false;
}

static bool measure(Reader *reader, uint32_t model, uint64_t depth) {
    Workspace *workspace = reader->nets.workspace;
    NetName name = reader->blif.models.items[model].name;
    Extent *extent = &reader->extents[model];
    if (extent->is_open)
        return fail(reader, name, "instantiates itself");
    if (!workspace_allows(workspace, LIMIT_HIERARCHY_DEPTH, depth + extent->depth, name.location))
        return false;
    extent->is_open = true;
    for (uint32_t i = 0; !extent->is_measured && i < reader->blif.models.items[model].directive_count; i++) {
        const BlifDirective *directive = directives_of(reader, model) + i;
        extent->words += directive->word_count + (directive->cover ? directive->cover->cell->steps.count : 1);
        for (uint32_t k = 0; directive->kind <= BLIF_OUTPUTS && k < directive->word_count; k++)
            map_intern(&extent->ports, words_of(reader, directive)[k].name, directive->kind);
        uint32_t child = directive->kind == BLIF_SUBCIRCUIT
                             ? map_get(&reader->model_by_name, words_of(reader, directive)->name)
                             : MAP_ABSENT;
        if (child == MAP_ABSENT)
            continue;
        if (!measure(reader, child, depth + 1))
            return false;
        extent->words += reader->extents[child].words;
        extent->instances += reader->extents[child].instances + 1;
        extent->depth = MAX_OF(extent->depth, reader->extents[child].depth + 1);
        // A word or step makes at most about one node, and some make none.
        if (!workspace_allows(workspace, LIMIT_INSTANCES, extent->instances, directive->span.begin) ||
            !workspace_allows(workspace, LIMIT_NODES, extent->words / 2, directive->span.begin))
            return false;
    }
    extent->is_open = false;
    extent->is_measured = true;
    return true;
}

// .latch input output [type control] [initial]
static void place_latch(Reader *reader, NetScope *scope, const BlifDirective *directive,
                        CellInstance instance) {
    static const char *const TYPES[][2] = {{"re", "$_DFF_P_"},
                                           {"fe", "$_DFF_N_"},
                                           {"ah", "$_DLATCH_P_"},
                                           {"al", "$_DLATCH_N_"},
                                           {"as", "$_DFF_P_"}};
    const NetName *words = words_of(reader, directive);
    bool has_control =
        directive->word_count >= 4 && strcmp(names_text(reader->names, words[3].name), "NIL") != 0;
    size_t type = 0;
    while (directive->word_count >= 4 && type < COUNT_OF(TYPES) &&
           strcmp(names_text(reader->names, words[2].name), TYPES[type][0]) != 0)
        type++;
    const char *initial =
        directive->word_count % 2 ? names_text(reader->names, words[directive->word_count - 1].name) : "3";
    if (type == COUNT_OF(TYPES) || initial[1] || !strchr("0123", initial[0])) {
        fail(reader, words[type == COUNT_OF(TYPES) ? 2 : directive->word_count - 1],
             "is neither a type of latch (re, fe, ah, al, as) nor an initial value (0 to 3)");
        return;
    }
    Name pins[] = {names_intern_string(reader->names, "D"), names_intern_string(reader->names, "Q"),
                   names_intern_string(reader->names, strchr(TYPES[type][1], 'L') ? "E" : "C")};
    Name cell = names_intern_string(reader->names, has_control ? TYPES[type][1] : "dff");
    const CellBinding *binding = cell_library_find(reader->nets.library, cell, pins, has_control ? 3 : 2);
    if (!binding) {
        fail(reader, words[1], "needs a flip-flop that a Liberty file has redefined");
        return;
    }
    Circuit *circuit = reader->nets.circuit;
    NodeId first = (NodeId)circuit->nodes.count;
    nets_place(&reader->nets, scope, binding, instance,
               (NetName[]){words[0], words[1], words[has_control ? 3 : 0]});
    for (NodeId node = first; initial[0] < '2' && node < circuit->nodes.count; node++)
        if (op_is_storage(circuit_op(circuit, node)))
            circuit_set_operand(circuit, node, STATE_INITIAL, circuit_filled(circuit, initial[0] == '1', 1));
}

static void expand(Reader *reader, uint32_t model, NetScope *scope);

static void place_model(Reader *reader, NetScope *scope, const BlifDirective *directive,
                        CellInstance instance, uint32_t model) {
    Circuit *circuit = reader->nets.circuit;
    const NetName *words = words_of(reader, directive);
    NetScope inner = {.scope = (uint32_t)circuit->scopes.count};
    array_push(&circuit->scopes, {.parent = scope->scope,
                                  .name = instance.name ? instance.name : words->name,
                                  .module = words->name,
                                  .has_index = !instance.name,
                                  .index = (int32_t)inner.scope,
                                  .span = directive->span});
    for (uint32_t i = 1; i < directive->word_count; i += 2) {
        uint32_t kind = map_get(&reader->extents[model].ports, words[i].name);
        if (kind == BLIF_INPUTS)
            nets_drive(&reader->nets, &inner, words[i], nets_read(&reader->nets, scope, words[i + 1]));
        else if (kind == BLIF_OUTPUTS)
            nets_drive(&reader->nets, scope, words[i + 1], nets_read(&reader->nets, &inner, words[i]));
        else
            fail(reader, words[i], "is no port of this model");
    }
    expand(reader, model, &inner);
    map_free(&inner.signals);
}

// Without a model to say which way its pins go, a box reads them all, and nets that only it drives stay
// undriven.
static void place_box(Reader *reader, NetScope *scope, const BlifDirective *directive, CellInstance instance,
                      uint32_t model) {
    Circuit *circuit = reader->nets.circuit;
    const NetName *words = words_of(reader, directive);
    reader->pins.count = reader->terminals.count = 0;
    for (uint32_t i = 1; i < directive->word_count; i += 2) {
        if (model != MAP_ABSENT && map_get(&reader->extents[model].ports, words[i].name) == BLIF_OUTPUTS)
            array_push(&reader->terminals, words[i + 1]);
        else
            array_push(&reader->pins, nets_read(&reader->nets, scope, words[i + 1]));
    }
    NodeId box = circuit_fresh(circuit, OP_BOX, (uint32_t)MAX_OF(reader->terminals.count, 1),
                               (uint32_t)circuit->boxes.count, reader->pins.items, reader->pins.count);
    array_push(&circuit->boxes,
               {instance.name ? instance.name : words->name, words->name, scope->scope, directive->span});
    for (uint32_t i = 0; i < reader->terminals.count; i++)
        nets_drive(&reader->nets, scope, reader->terminals.items[i], circuit_slice(circuit, box, i, 1));
    diagnostics_add_unread(&reader->nets.workspace->diagnostics,
                           (Unread){"unknown-module", names_text(reader->names, words->name), words->location,
                                    NULL, "--liberty FILE"});
}

// A model's body wins over a library cell, and that over a model which is declared a black box.
static void place_subcircuit(Reader *reader, NetScope *scope, const BlifDirective *directive,
                             CellInstance instance) {
    const NetName *words = words_of(reader, directive);
    uint32_t model = map_get(&reader->model_by_name, words->name);
    if (model != MAP_ABSENT && !reader->blif.models.items[model].is_black_box) {
        place_model(reader, scope, directive, instance, model);
        return;
    }
    reader->pins.count = reader->terminals.count = 0;
    for (uint32_t i = 1; i < directive->word_count; i += 2) {
        array_push(&reader->pins, words[i].name);
        array_push(&reader->terminals, words[i + 1]);
    }
    const CellBinding *binding =
        cell_library_find(reader->nets.library, words->name, reader->pins.items, reader->pins.count);
    for (uint32_t i = 0; binding && i < binding->count; i++)
        binding = binding->terminals[i].width == 1 ? binding : NULL;
    if (binding)
        nets_place(&reader->nets, scope, binding, instance, reader->terminals.items);
    else
        place_box(reader, scope, directive, instance, model);
}

// Yosys gives a gate's name and its parameters, in binary, on the lines after it.
static CellInstance instance_at(const Reader *reader, const BlifDirective *directive,
                                const BlifDirective *end, CellParameter *parameters) {
    CellInstance instance = {.span = directive->span, .parameters = parameters};
    for (directive++; directive < end && directive->kind >= BLIF_CELL_NAME; directive++) {
        const NetName *words = words_of(reader, directive);
        if (directive->kind == BLIF_CELL_NAME)
            instance.name = words->name;
        else if (instance.parameter_count < PARAMETER_LIMIT)
            parameters[instance.parameter_count++] =
                (CellParameter){words[0].name, strtoull(names_text(reader->names, words[1].name), NULL, 2)};
    }
    return instance;
}

static void place_cover(Reader *reader, NetScope *scope, const BlifDirective *directive,
                        CellInstance instance) {
    const NetName *words = words_of(reader, directive);
    reader->terminals.count = 0;
    array_push(&reader->terminals, words[directive->word_count - 1]);
    array_append(&reader->terminals, words, directive->word_count - 1);
    nets_place(&reader->nets, scope, directive->cover, instance, reader->terminals.items);
}

// A name may stand in both .inputs and .clock.
static void add_ports(Reader *reader, NetScope *top, const BlifDirective *directive, Map *seen) {
    for (uint32_t i = 0; i < directive->word_count; i++) {
        NetName net = words_of(reader, directive)[i];
        if (map_intern(seen, map_pair(directive->kind, net.name), net.location) == net.location)
            (directive->kind == BLIF_INPUTS ? nets_add_input : nets_add_output)(&reader->nets, top, net);
    }
}

static void expand(Reader *reader, uint32_t model, NetScope *scope) {
    const BlifDirective *directive = directives_of(reader, model);
    const BlifDirective *end = directive + reader->blif.models.items[model].directive_count;
    Map ports = {0};
    for (; directive < end && nets_may_go_on(&reader->nets, directive->span.begin); directive++) {
        if (directive->kind >= BLIF_CELL_NAME)
            continue;
        CellParameter parameters[PARAMETER_LIMIT];
        CellInstance instance = instance_at(reader, directive, end, parameters);
        const NetName *words = words_of(reader, directive);
        if (directive->kind == BLIF_NAMES)
            place_cover(reader, scope, directive, instance);
        else if (directive->kind == BLIF_LATCH)
            place_latch(reader, scope, directive, instance);
        else if (directive->kind == BLIF_SUBCIRCUIT)
            place_subcircuit(reader, scope, directive, instance);
        else if (directive->kind == BLIF_CONNECT)
            nets_drive(&reader->nets, scope, words[1], nets_read(&reader->nets, scope, words[0]));
        else if (scope->scope == 0)
            add_ports(reader, scope, directive, &ports);
    }
    map_free(&ports);
}

// MAP_ABSENT after an error.
static uint32_t find_top(Reader *reader, Name top, Location start) {
    for (uint32_t i = 0; i < reader->blif.models.count; i++)
        if (map_intern(&reader->model_by_name, reader->blif.models.items[i].name.name, i) != i)
            fail(reader, reader->blif.models.items[i].name, "is defined twice");
    uint32_t model = top ? map_get(&reader->model_by_name, top) : 0;
    if (!reader->blif.models.count)
        workspace_error(reader->nets.workspace, "blif", start, "there is no model here");
    else if (model == MAP_ABSENT)
        fail(reader, (NetName){top, NO_LOCATION}, "is no model of this design");
    else if (reader->blif.models.items[model].is_black_box)
        fail(reader, reader->blif.models.items[model].name, "is a black box; name the top with --top");
    return diagnostics_failed(&reader->nets.workspace->diagnostics) ? MAP_ABSENT : model;
}

static void report_spare_models(Reader *reader) {
    for (size_t i = 0; i < reader->blif.models.count; i++) {
        const BlifModel *model = &reader->blif.models.items[i];
        if (!reader->extents[i].is_measured && !model->is_black_box)
            diagnostics_add_unread(&reader->nets.workspace->diagnostics,
                                   (Unread){"spare-top", names_text(reader->names, model->name.name),
                                            model->name.location, NULL, "--top NAME"});
    }
}

bool blif_read(CellLibrary *library, const Source *const *sources, size_t count, Name top, Circuit *circuit) {
    Reader reader = {.names = &cell_library_workspace(library)->names};
    for (size_t i = 0; i < count; i++)
        blif_parse(&reader.blif, library, sources[i]);
    Name first = reader.blif.models.count ? reader.blif.models.items[0].name.name : NO_NAME;
    reader.nets = nets_begin(library, circuit, top ? top : first);
    reader.extents = NEW(Extent, reader.blif.models.count);
    NetScope scope = {0};
    uint32_t model = find_top(&reader, top, count ? sources[0]->start : NO_LOCATION);
    if (model != MAP_ABSENT && measure(&reader, model, 0)) {
        expand(&reader, model, &scope);
        if (!top)
            report_spare_models(&reader);
    }
    for (size_t i = 0; i < reader.blif.models.count; i++)
        map_free(&reader.extents[i].ports);
    free(reader.extents);
    blif_free(&reader.blif);
    map_free(&reader.model_by_name);
    array_free(&reader.pins);
    array_free(&reader.terminals);
    return nets_finish(&reader.nets, &scope);
}
