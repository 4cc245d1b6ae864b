// Layered drawing, from left to right. Each part takes the first column after those that feed it. A wire that
// skips columns gets a slot in each, so that it crosses no box. Slots then move towards their neighbours.
#include <math.h>

#include "report/drawings.h"
#include "report/markup.h"

enum {
    BOX_WIDTH = 112,
    BOX_HEIGHT = 36,
    COLUMN_STEP = 144,
    BOX_ROOM = 48,
    WIRE_ROOM = 10,
    FEEDBACK_DROP = 10,
    MARGIN = 8,
    LABEL_LENGTH = 16,
    SWEEPS = 8,
};

#define UNPLACED UINT32_MAX

// The first slots are the parts.
typedef struct {
    uint32_t column;
    double y, room;
} Slot;

typedef struct {
    uint32_t left, right; // slots in neighbouring columns
    bool is_feedback;     // it runs from right to left
} Link;

typedef struct {
    const Cone *cone;
    ARRAY(Slot) slots;
    ARRAY(Link) links;
    uint32_t columns;
} Layout;

// One whose inputs are all placed; else one that opens the earliest loop. A loop is best opened behind a
// register, so that the register follows the logic that feeds it, and what it controls comes last.
static uint32_t next_part(const Layout *layout, const Graph *graph, const uint32_t *groups) {
    uint32_t best = 0;
    uint64_t best_rank = UINT64_MAX;
    for (uint32_t part = 0; part < graph->count; part++) {
        Neighbours inputs = graph_neighbours(graph, part, FANIN);
        bool waits = false;
        bool waits_for_logic = false;
        for (uint32_t i = 0; i < inputs.count; i++) {
            bool is_unplaced = layout->slots.items[inputs.items[i]].column == UNPLACED;
            waits |= is_unplaced;
            waits_for_logic |= is_unplaced && !layout->cone->parts.items[inputs.items[i]].is_storage;
        }
        uint64_t rank = waits ? map_pair(groups[part] + 1, waits_for_logic) : 0;
        if (layout->slots.items[part].column == UNPLACED && rank < best_rank) {
            best = part;
            best_rank = rank;
        }
    }
    return best;
}

static uint32_t column_after_neighbours(const Layout *layout, const Graph *graph, uint32_t part) {
    uint32_t column = 0;
    for (Direction direction = FANIN; direction <= FANOUT; direction++) {
        Neighbours neighbours = graph_neighbours(graph, part, direction);
        for (uint32_t i = 0; i < neighbours.count; i++)
            if (layout->slots.items[neighbours.items[i]].column != UNPLACED)
                column = MAX_OF(column, layout->slots.items[neighbours.items[i]].column + 1);
    }
    return column;
}

// Moves a part right, up to the first of its neighbours there, if that shortens its wires.
static void pull_right(Layout *layout, const Graph *graph, uint32_t part) {
    Slot *slot = &layout->slots.items[part];
    uint32_t first_after = UNPLACED;
    int balance = 0;
    for (Direction direction = FANIN; direction <= FANOUT; direction++) {
        Neighbours neighbours = graph_neighbours(graph, part, direction);
        for (uint32_t i = 0; i < neighbours.count; i++) {
            uint32_t column = layout->slots.items[neighbours.items[i]].column;
            balance += column > slot->column ? 1 : -1;
            first_after = column > slot->column ? MIN_OF(first_after, column) : first_after;
        }
    }
    if (balance >= 0 && first_after != UNPLACED)
        slot->column = first_after - 1;
}

static void assign_columns(Layout *layout) {
    uint32_t count = (uint32_t)layout->cone->parts.count;
    uint32_t *groups = NEW(uint32_t, count);
    IndexArray placed = {0};
    Graph graph;
    graph_init(&graph, count, layout->cone->wires.items, layout->cone->wires.count);
    graph_groups(&graph, groups);
    for (uint32_t part = 0; part < count; part++)
        array_push(&layout->slots, {UNPLACED, part, BOX_ROOM});
    for (uint32_t i = 0; i < count; i++) {
        uint32_t part = next_part(layout, &graph, groups);
        layout->slots.items[part].column = column_after_neighbours(layout, &graph, part);
        layout->columns = MAX_OF(layout->columns, layout->slots.items[part].column + 1);
        array_push(&placed, part);
    }
    while (placed.count)
        pull_right(layout, &graph, array_pop(&placed));
    array_free(&placed);
    graph_free(&graph);
    free(groups);
}

// Wires that leave one part share their slots, as the branches of a net do.
static void route_wires(Layout *layout) {
    Map shared = {0};
    for (size_t i = 0; i < layout->cone->wires.count; i++) {
        Edge wire = layout->cone->wires.items[i];
        bool is_feedback = layout->slots.items[wire.from].column > layout->slots.items[wire.to].column;
        for (uint32_t at = wire.from; at != wire.to;) {
            uint32_t column =
                is_feedback ? layout->slots.items[at].column - 1 : layout->slots.items[at].column + 1;
            uint32_t next = wire.to;
            if (column != layout->slots.items[wire.to].column)
                next = map_intern(&shared, map_pair(wire.from, column), (uint32_t)layout->slots.count);
            if (next == wire.to || next == layout->slots.count)
                array_push(&layout->links, {is_feedback ? next : at, is_feedback ? at : next, is_feedback});
            if (next == layout->slots.count)
                array_push(&layout->slots, {column, layout->slots.items[at].y, WIRE_ROOM});
            at = next;
        }
    }
    map_free(&shared);
}

static double slot_top(const Slot *slot) {
    return slot->y - slot->room / 2;
}

static int compare_tops(const void *left, const void *right) {
    const Slot *a = *(const Slot *const *)left;
    const Slot *b = *(const Slot *const *)right;
    return slot_top(a) != slot_top(b) ? COMPARE(slot_top(a), slot_top(b)) : COMPARE(a, b);
}

// Puts each slot level with its neighbours on one side, then pushes apart those that overlap.
static void settle_column(Layout *layout, uint32_t column, bool follows_left) {
    ARRAY(Slot *) stack = {0};
    double shift = 0;
    for (uint32_t number = 0; number < layout->slots.count; number++) {
        Slot *slot = &layout->slots.items[number];
        if (slot->column != column)
            continue;
        double sum = 0;
        double count = 0;
        for (const Link *link = layout->links.items; link < layout->links.items + layout->links.count; link++)
            if ((follows_left ? link->right : link->left) == number) {
                sum += layout->slots.items[follows_left ? link->left : link->right].y;
                count++;
            }
        slot->y = count ? sum / count : slot->y;
        array_push(&stack, slot);
    }
    array_sort(&stack, compare_tops);
    for (size_t i = 1; i < stack.count; i++) {
        double y = fmax(stack.items[i]->y,
                        stack.items[i - 1]->y + (stack.items[i - 1]->room + stack.items[i]->room) / 2);
        shift += y - stack.items[i]->y;
        stack.items[i]->y = y;
    }
    for (size_t i = 0; i < stack.count; i++)
        stack.items[i]->y -= shift / (double)stack.count;
    array_free(&stack);
}

// Returns the height.
static double assign_heights(Layout *layout) {
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (uint32_t i = 0; i < layout->columns; i++)
            settle_column(layout, sweep % 2 ? layout->columns - 1 - i : i, sweep % 2 == 0);
    ARRAY(Slot *) all = {0};
    for (size_t i = 0; i < layout->slots.count; i++)
        array_push(&all, &layout->slots.items[i]);
    array_sort(&all, compare_tops);
    // Bands that hold nothing in any column are closed up.
    double height = 0;
    double lift = -INFINITY;
    for (size_t i = 0; i < all.count; i++) {
        Slot *slot = all.items[i];
        lift = fmax(lift, slot_top(slot) - height);
        slot->y -= lift;
        height = fmax(height, slot_top(slot) + slot->room);
    }
    array_free(&all);
    return height;
}

static double slot_left(const Slot *slot) {
    return MARGIN + (double)slot->column * COLUMN_STEP;
}

static void draw_link(Text *text, const Layout *layout, Link link) {
    bool leaves_box = link.left < layout->cone->parts.count;
    bool meets_box = link.right < layout->cone->parts.count;
    double x0 = slot_left(&layout->slots.items[link.left]) + BOX_WIDTH;
    double x1 = slot_left(&layout->slots.items[link.right]);
    double y0 = layout->slots.items[link.left].y + (link.is_feedback && leaves_box ? FEEDBACK_DROP : 0);
    double y1 = layout->slots.items[link.right].y + (link.is_feedback && meets_box ? FEEDBACK_DROP : 0);
    const char *color = link.is_feedback ? "blue" : "grey";
    markup(text, "<path class='line %s %s' d='M%.0f %.1fC%.0f %.1f %.0f %.1f %.0f %.1f", color,
           link.is_feedback ? "dashed" : "", x0, y0, (x0 + x1) / 2, y0, (x0 + x1) / 2 - 4, y1, x1 - 4, y1);
    // Of the links of a shared slot, only the one that brings the signal draws across it.
    markup(text, "H%.0f", meets_box || link.is_feedback ? x1 : x1 + BOX_WIDTH);
    if (link.is_feedback && !leaves_box)
        markup(text, "M%.0f %.1fh-%d", x0, y0, BOX_WIDTH);
    text_add(text, "'/>");
    if (link.is_feedback ? leaves_box : meets_box)
        markup(text, "<path class='%s' d='M%.0f %.1fl%d -3.5v7z'/>\n", color, link.is_feedback ? x0 : x1,
               link.is_feedback ? y0 : y1, link.is_feedback ? 7 : -7);
}

static void draw_part(Text *text, const Part *part, const Slot *slot) {
    static const char *const CLASSES[PART_KINDS] = {"trigger", "payload", "host"};
    double middle = slot_left(slot) + BOX_WIDTH / 2.0;
    markup(text, "<rect class='%s %s' x='%.0f' y='%.1f' width='%d' height='%d' rx='%d'/>",
           CLASSES[part->kind], part->is_storage ? "storage" : "", slot_left(slot),
           slot->y - BOX_HEIGHT / 2.0, BOX_WIDTH, BOX_HEIGHT, part->is_storage ? 0 : 8);
    svg_label(text, middle, slot->y + (part->detail[0] ? -3 : 4), "code bold middle", part->label,
              LABEL_LENGTH);
    svg_label(text, middle, slot->y + 11, "code middle", part->detail, LABEL_LENGTH);
}

void draw_schematic(Text *text, const Cone *cone) {
    Layout layout = {.cone = cone};
    assign_columns(&layout);
    route_wires(&layout);
    double height = assign_heights(&layout);
    svg_begin(text, 2 * MARGIN + (layout.columns - 1) * COLUMN_STEP + BOX_WIDTH, height,
              "Schematic from the trigger to the payload");
    for (size_t i = 0; i < layout.links.count; i++)
        draw_link(text, &layout, layout.links.items[i]);
    for (size_t i = 0; i < cone->parts.count; i++)
        draw_part(text, &cone->parts.items[i], &layout.slots.items[i]);
    svg_end(text);
    array_free(&layout.slots);
    array_free(&layout.links);
}
