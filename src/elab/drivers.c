// Reduces all the drivers of a net, tri-state or not, to plain logic.
//
// A floating driver gives 0, so the drivers of a bit are simply joined by OR, and a bit that none drives is 0
// unless something pulls it up.
#include "circuit/build.h"
#include "elab/lowering.h"

typedef struct {
    Lowering *lowering;
    Net *net;
    bool is_temporary;
    IndexArray values, enables; // parts, with NO_NODE for an enable that is all ones
    Resolved result;
} Resolver;

static DeclarationKind net_kind(const Net *net) {
    return net->symbol->declaration ? net->symbol->declaration->tag : DECLARE_WIRE;
}

static NodeId either(Circuit *circuit, NodeId a, NodeId b) {
    return a ? circuit_binary(circuit, OP_OR, a, b) : b;
}

static Drive cut_to(const Resolver *resolver, Drive drive, Range range) {
    Circuit *circuit = resolver->lowering->circuit;
    uint32_t skipped = range.offset - drive.offset;
    drive.value =
        circuit_slice(circuit, resolver->is_temporary ? drive.temporary : drive.value, skipped, range.width);
    drive.enable = drive.enable ? circuit_slice(circuit, drive.enable, skipped, range.width) : NO_NODE;
    if (drive.enable && circuit_is_ones(circuit, drive.enable))
        drive.enable = NO_NODE;
    return drive;
}

// A wired AND is a wired OR of the zeros that are driven.
static NodeId driven_zeros(Circuit *circuit, Drive drive) {
    NodeId zeros = circuit_not(circuit, drive.value);
    return drive.enable ? circuit_binary(circuit, OP_AND, zeros, drive.enable) : zeros;
}

static void warn_of_conflict(const Resolver *resolver, const char *outcome) {
    const Symbol *symbol = resolver->net->symbol;
    Elaborator *elab = resolver->lowering->elab;
    if (!resolver->is_temporary && !resolver->lowering->must_restart &&
        net_kind(resolver->net) != DECLARE_WAND && net_kind(resolver->net) != DECLARE_WOR)
        workspace_warning(elab->workspace, "multiple-drivers", symbol_span(symbol).begin,
                          "'%s' has several drivers; %s", elab_text(elab, symbol->name), outcome);
}

// Of the drives that are not pulls. The value is NO_NODE if there are none.
static Drive join_drives(const Resolver *resolver, const Drives *active, Range range) {
    Circuit *circuit = resolver->lowering->circuit;
    bool is_and = net_kind(resolver->net) == DECLARE_WAND;
    Drive joined = {0};
    NodeId steady = NO_NODE;
    for (size_t i = 0; i < active->count; i++) {
        if (active->items[i].strength == DRIVE_PULL)
            continue;
        Drive drive = cut_to(resolver, active->items[i], range);
        if (steady && !drive.enable && drive.value != steady && drive.strength == DRIVE_STRONG)
            warn_of_conflict(resolver, "they are joined by OR");
        steady = drive.enable ? steady : drive.value;
        joined.value = either(circuit, joined.value, is_and ? driven_zeros(circuit, drive) : drive.value);
        joined.enable = steady ? NO_NODE : either(circuit, joined.enable, drive.enable);
    }
    if (is_and && joined.value)
        joined.value = driven_zeros(circuit, joined);
    return joined;
}

static NodeId stored_charge(Circuit *circuit, Drive drive) {
    IndexArray bits = {0};
    for (uint32_t bit = 0; bit < circuit_width(circuit, drive.value); bit++) {
        NodeId operands[STATE_OPERANDS] = {circuit_slice(circuit, drive.value, bit, 1),
                                           circuit_slice(circuit, drive.enable, bit, 1)};
        array_push(&bits, circuit_fresh(circuit, OP_LATCH, 1, 0, operands, STATE_OPERANDS));
    }
    NodeId value = circuit_concat(circuit, bits.items, bits.count);
    array_free(&bits);
    return value;
}

static Drive resolve_range(const Resolver *resolver, const Drives *active, Range range) {
    Circuit *circuit = resolver->lowering->circuit;
    NodeId stored = active->count > 1 && !resolver->is_temporary
                        ? shared_storage(circuit, resolver->net, active, range)
                        : NO_NODE;
    if (stored) {
        warn_of_conflict(resolver, "the last write wins, as in simulation");
        return (Drive){.value = stored};
    }
    Drive drive = join_drives(resolver, active, range);
    for (size_t i = 0; i < active->count && (!drive.value || drive.enable); i++) {
        if (active->items[i].strength != DRIVE_PULL)
            continue;
        NodeId level = cut_to(resolver, active->items[i], range).value;
        level =
            drive.value ? circuit_binary(circuit, OP_AND, level, circuit_not(circuit, drive.enable)) : level;
        drive = (Drive){.value = either(circuit, drive.value, level)};
    }
    if (drive.enable && net_kind(resolver->net) == DECLARE_TRIREG)
        return (Drive){.value = stored_charge(circuit, drive)};
    if (!drive.value)
        drive.value = net_initial(resolver->lowering, resolver->net, range);
    return drive;
}

static void add_range(Resolver *resolver, Drive drive, Range range) {
    Lowered *lowered = resolver->lowering->result;
    Resolved *result = &resolver->result;
    if (!drive.value) {
        result->has_gaps = true;
        drive.value = circuit_filled(resolver->lowering->circuit, false, range.width);
    } else if (result->range_count &&
               array_last(&lowered->ranges).offset + array_last(&lowered->ranges).width == range.offset) {
        array_last(&lowered->ranges).width += range.width;
    } else {
        array_push(&lowered->ranges, range);
        result->range_count++;
    }
    array_push(&resolver->values, drive.value);
    array_push(&resolver->enables, drive.enable);
}

static int compare_offsets(const void *left, const void *right) {
    const Drive *a = left;
    const Drive *b = right;
    return COMPARE(map_pair(a->offset, a->value), map_pair(b->offset, b->value));
}

// Goes up the net's bits, from one place where a drive begins or ends to the next.
static void sweep(Resolver *resolver, Drives *drives, uint32_t width) {
    Circuit *circuit = resolver->lowering->circuit;
    array_sort(drives, compare_offsets);
    Drives active = {0};
    size_t next = 0;
    for (uint32_t offset = 0, end = 0; offset < width; offset = end) {
        for (; next < drives->count && drives->items[next].offset == offset; next++)
            array_push(&active, drives->items[next]);
        end = next < drives->count ? drives->items[next].offset : width;
        size_t kept = 0;
        for (size_t i = 0; i < active.count; i++) {
            uint32_t own_end = active.items[i].offset + circuit_width(circuit, active.items[i].value);
            if (own_end > offset) {
                end = MIN_OF(end, own_end);
                active.items[kept++] = active.items[i];
            }
        }
        active.count =
            elab_spend(resolver->lowering->elab, kept, symbol_span(resolver->net->symbol).begin) ? kept : 0;
        Range range = {offset, end - offset};
        add_range(resolver, resolve_range(resolver, &active, range), range);
    }
    array_free(&active);
}

static NodeId joined_enables(Resolver *resolver) {
    Circuit *circuit = resolver->lowering->circuit;
    bool floats = false;
    for (size_t i = 0; i < resolver->enables.count; i++)
        floats |= resolver->enables.items[i] != NO_NODE;
    for (size_t i = 0; floats && i < resolver->enables.count; i++)
        if (!resolver->enables.items[i])
            resolver->enables.items[i] =
                circuit_filled(circuit, true, circuit_width(circuit, resolver->values.items[i]));
    return floats ? circuit_concat(circuit, resolver->enables.items, resolver->enables.count) : NO_NODE;
}

// False if the drive is not some bits of a net in `floating`.
static bool take_enable(Lowering *lowering, const Map *floating, Drive *drive) {
    Circuit *circuit = lowering->circuit;
    Node value = *circuit_node(circuit, drive->value);
    uint32_t source =
        map_get(floating, value.op == OP_SLICE ? circuit_operand(circuit, drive->value, 0) : drive->value);
    if (source == MAP_ABSENT)
        return false;
    Net *net = &lowering->nets.items[source];
    if (!net->enable)
        net->enable = circuit_wire(circuit, circuit_width(circuit, net->wire));
    drive->enable = circuit_slice(circuit, net->enable, value.op == OP_SLICE ? value.data : 0, value.width);
    return true;
}

enum { LONGEST_FLOATING_CHAIN = 8 };

void drives_pass_on_floating(Lowering *lowering) {
    Map floating = {0}; // wire -> net
    for (size_t round = 0, known = SIZE_MAX; round < LONGEST_FLOATING_CHAIN && known != floating.count;
         round++) {
        known = floating.count;
        for (uint32_t i = 0; i < lowering->nets.count; i++) {
            const Net *net = &lowering->nets.items[i];
            for (uint32_t index = net->last_drive; index != NO_INDEX;
                 index = lowering->drives.items[index].previous) {
                Drive *drive = &lowering->drives.items[index];
                bool floats = drive->enable || take_enable(lowering, &floating, drive);
                if (floats && !(net->symbol->direction & SYNTAX_INPUT) &&
                    net->symbol->space->kind != SPACE_PORT)
                    map_put(&floating, net->wire, i);
            }
        }
    }
    map_free(&floating);
}

Resolved net_resolve(Lowering *lowering, Net *net) {
    Circuit *circuit = lowering->circuit;
    Resolver resolver = {
        .lowering = lowering, .net = net, .result.first_range = (uint32_t)lowering->result->ranges.count};
    resolver.is_temporary = !net->is_read && !net->symbol->is_port &&
                            net->symbol->space->kind != SPACE_PORT && net->last_drive != NO_INDEX;
    Drives drives = {0};
    for (uint32_t index = net->last_drive; index != NO_INDEX;
         index = lowering->drives.items[index].previous) {
        array_push(&drives, lowering->drives.items[index]);
        resolver.is_temporary &= array_last(&drives).temporary != NO_NODE;
    }
    sweep(&resolver, &drives, circuit_width(circuit, net->wire));
    resolver.result.value = circuit_concat(circuit, resolver.values.items, resolver.values.count);
    resolver.result.enable = joined_enables(&resolver);
    if (net->enable)
        circuit_drive(circuit, net->enable,
                      resolver.result.enable
                          ? resolver.result.enable
                          : circuit_filled(circuit, true, circuit_width(circuit, net->wire)));
    resolver.result.is_temporary = resolver.is_temporary;
    array_free(&drives);
    array_free(&resolver.values);
    array_free(&resolver.enables);
    return resolver.result;
}

void net_settle(Lowering *lowering, Net *net, Resolved resolved) {
    Circuit *circuit = lowering->circuit;
    uint32_t width = circuit_width(circuit, net->wire);
    if (resolved.is_temporary) { // the wire stands only for what the variable held before, which nothing uses
        circuit->signals.items[net->symbol->signal].node = resolved.value;
        circuit_drive(circuit, net->wire, circuit_filled(circuit, false, width));
        return;
    }
    IndexArray parts = {0};
    for (uint32_t i = 0, offset = 0; resolved.has_gaps && i <= resolved.range_count; i++) {
        Range range = i < resolved.range_count ? lowering->result->ranges.items[resolved.first_range + i]
                                               : (Range){width, 0};
        if (range.offset > offset)
            array_push(&parts, circuit_wire(circuit, range.offset - offset));
        array_push(&parts, circuit_slice(circuit, resolved.value, range.offset, range.width));
        offset = range.offset + range.width;
    }
    circuit_drive(circuit, net->wire,
                  resolved.has_gaps ? circuit_concat(circuit, parts.items, parts.count) : resolved.value);
    array_free(&parts);
}
