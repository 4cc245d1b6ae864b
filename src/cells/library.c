#include "cells/library.h"

#include "cells/builtin.h"
#include "cells/liberty.h"
#include "cells/models.h"
#include "cells/primitives.h"

// Stands in the index of `cells` for a definition whose function is not known.
enum { NO_FUNCTION = MAP_ABSENT - 1 };

typedef enum { QUESTION_CELL, QUESTION_PRIMITIVE, QUESTION_COVER } QuestionKind;

// A question is told from others by all of its bytes, so that a crafted collision cannot swap two functions.
typedef struct {
    uint64_t head;
    const void *bytes;
    size_t length;
} Question;

typedef struct {
    Question question;
    const CellBinding *binding;
} Answer;

struct CellLibrary {
    Workspace *workspace;
    Arena arena;
    BuiltinTable builtin;
    Liberty liberty;
    ARRAY(Cell *) cells;
    Map udps, liberty_cells; // name -> index in `cells`, or NO_FUNCTION
    ARRAY(Answer) answers;
    Map answer_by_hash;
    Bindings modelled; // those that a simulator needs a model for
};

CellLibrary *cell_library_new(Workspace *workspace) {
    CellLibrary *library = NEW(CellLibrary, 1);
    library->workspace = workspace;
    return library;
}

void cell_library_free(CellLibrary *library) {
    if (!library)
        return;
    for (size_t i = 0; i < library->cells.count; i++)
        cell_free(library->cells.items[i]);
    array_free(&library->cells);
    array_free(&library->answers);
    array_free(&library->modelled);
    map_free(&library->udps);
    map_free(&library->liberty_cells);
    map_free(&library->answer_by_hash);
    builtin_free(&library->builtin);
    liberty_free(&library->liberty);
    arena_free(&library->arena);
    free(library);
}

Workspace *cell_library_workspace(const CellLibrary *library) {
    return library->workspace;
}

bool cell_library_read_liberty(CellLibrary *library, const Source *source) {
    return liberty_read(&library->liberty, library->workspace, source);
}

void cell_library_write_models(const CellLibrary *library, Text *text) {
    models_write(text, &library->workspace->names, &library->modelled);
}

// The place for the answer, which is valid until the next question. `*is_new` if it has to be filled.
static const CellBinding **answer_to(CellLibrary *library, Question question, bool *is_new) {
    uint32_t fresh = (uint32_t)library->answers.count;
    for (uint64_t key = hash_mix(question.head, hash_bytes(question.bytes, question.length));; key++) {
        uint32_t index = map_intern(&library->answer_by_hash, key, fresh);
        *is_new = index == fresh;
        if (*is_new) {
            question.bytes = arena_copy(&library->arena, question.bytes, question.length, 1);
            array_push(&library->answers, {question, NULL});
        }
        Answer *answer = &library->answers.items[index];
        if (answer->question.head == question.head && answer->question.length == question.length &&
            (!question.length || memcmp(answer->question.bytes, question.bytes, question.length) == 0))
            return &answer->binding;
    }
}

static uint32_t keep(CellLibrary *library, const Cell *cell) {
    array_push(&library->cells, arena_copy(&library->arena, cell, 1, sizeof *cell));
    return (uint32_t)library->cells.count - 1;
}

static CellBinding *new_binding(CellLibrary *library, const Cell *cell, size_t count) {
    CellBinding *binding = arena_zeroed(&library->arena, 1, sizeof *binding + count * sizeof(CellTerminal));
    binding->cell = cell;
    binding->count = (uint32_t)count;
    return binding;
}

// Connects the cell's ports in their order.
static CellBinding *bind_all(CellLibrary *library, uint32_t index) {
    const Cell *cell = library->cells.items[index];
    CellBinding *binding = new_binding(library, cell, cell->pins.count);
    binding->count = 0;
    for (uint32_t i = 0; i < cell->pins.count - cell->needs_clock; i++) {
        const CellPin *pin = &cell->pins.items[i];
        CellTerminal terminal = {pin->port, pin->is_output ? TERMINAL_OUTPUT : TERMINAL_INPUT, 1, i};
        if (pin->bit && binding->count && binding->terminals[binding->count - 1].kind == terminal.kind)
            binding->terminals[binding->count - 1].width++;
        else
            binding->terminals[binding->count++] = terminal;
    }
    return binding;
}

static bool is_supply(CellLibrary *library, Name type, Name pin) {
    return map_get(&library->liberty.supplies, map_pair(type, pin)) != MAP_ABSENT ||
           builtin_is_supply(&library->builtin, names_text(&library->workspace->names, pin));
}

static const CellBinding *bind(CellLibrary *library, uint32_t index, const Name *pins, size_t count) {
    if (index == NO_FUNCTION)
        return NULL;
    const CellBinding *all = bind_all(library, index);
    if (count && !pins[0])
        return count == all->count ? all : NULL;
    Map ports = {0};
    for (uint32_t i = 0; i < all->count; i++)
        map_put(&ports, all->terminals[i].name, i);
    CellBinding *binding = new_binding(library, all->cell, count);
    for (size_t i = 0; binding && i < count; i++) {
        uint32_t port = map_get(&ports, pins[i]);
        if (port < all->count) {
            binding->terminals[i] = all->terminals[port];
            map_put(&ports, pins[i], all->count); // a second connection would hide the first
        } else if (port == MAP_ABSENT && is_supply(library, all->cell->name, pins[i])) {
            binding->terminals[i] = (CellTerminal){pins[i], TERMINAL_IGNORED, 1, 0};
        } else {
            binding = NULL;
        }
    }
    map_free(&ports);
    return binding;
}

static uint32_t liberty_cell(CellLibrary *library, Name type) {
    Cell cell;
    if (map_get(&library->liberty_cells, type) == MAP_ABSENT)
        map_put(&library->liberty_cells, type,
                liberty_make(&library->liberty, library->workspace, type, &cell) ? keep(library, &cell)
                                                                                 : NO_FUNCTION);
    return map_get(&library->liberty_cells, type);
}

static const CellBinding *search(CellLibrary *library, Name type, const Name *pins, size_t count) {
    uint32_t index = map_get(&library->udps, type);
    if (index != MAP_ABSENT)
        return bind(library, index, pins, count);
    Cell cell;
    if (liberty_defines(&library->liberty, type))
        index = liberty_cell(library, type);
    else if (builtin_make(&library->builtin, &library->workspace->names, type, pins, count, &cell))
        index = keep(library, &cell);
    else
        return NULL;
    const CellBinding *binding = bind(library, index, pins, count);
    if (binding)
        array_push(&library->modelled, binding);
    return binding;
}

const CellBinding *cell_library_find(CellLibrary *library, Name type, const Name *pins, size_t count) {
    bool is_new = false;
    const CellBinding **answer =
        answer_to(library, (Question){map_pair(QUESTION_CELL, type), pins, count * sizeof *pins}, &is_new);
    if (is_new)
        *answer = search(library, type, pins, count);
    return *answer;
}

const CellBinding *cell_library_whole(CellLibrary *library, Name type) {
    uint32_t index = liberty_defines(&library->liberty, type) ? liberty_cell(library, type) : NO_FUNCTION;
    return index == NO_FUNCTION ? NULL : bind_all(library, index);
}

const CellBinding *cell_library_primitive(CellLibrary *library, Name keyword, size_t count) {
    bool is_new = false;
    const CellBinding **answer =
        answer_to(library, (Question){map_pair(QUESTION_PRIMITIVE, keyword), &count, sizeof count}, &is_new);
    Cell cell;
    if (is_new && primitive_make(&library->workspace->names, keyword, count, &cell))
        *answer = bind_all(library, keep(library, &cell));
    return *answer;
}

const CellBinding *cell_library_cover(CellLibrary *library, const Cover *cover) {
    bool is_new = false;
    uint32_t kind = QUESTION_COVER | (uint32_t)cover->value << 2 | (uint32_t)(cover->count > 0) << 3;
    Question question = {map_pair(kind, (uint32_t)cover->inputs), cover->cubes, cover->count * cover->inputs};
    const CellBinding **answer = answer_to(library, question, &is_new);
    if (is_new) {
        Cell cell;
        cover_make(cover, names_intern_string(&library->workspace->names, "names"), &cell);
        *answer = bind_all(library, keep(library, &cell));
    }
    return *answer;
}

void cell_library_add_udp(CellLibrary *library, const Udp *udp) {
    Cell cell;
    if (map_get(&library->udps, udp->name) == MAP_ABSENT)
        map_put(&library->udps, udp->name,
                udp_make(library->workspace, udp, &cell) ? keep(library, &cell) : NO_FUNCTION);
}
