// Each rewrite replaces the gate of one net by others with the same function. Some only change its spelling
// (De Morgan, an XOR as four NANDs); others add redundant logic that reads a nearby net, which changes the
// structure and the signal probabilities that a detector sees.
#include "lab/netlist_mutate.h"

typedef struct {
    Netlist *netlist;
    Random *random;
    Primitive kind;
    Net output;
    IndexArray inputs;
} Site;

// False if it does not apply to the gate.
typedef bool Rewrite(Site *site);

static bool is_and_or(Primitive kind) {
    return kind >= PRIMITIVE_AND && kind <= PRIMITIVE_NOR;
}

static Primitive without_inversion(Primitive kind) {
    return (Primitive)(kind & ~1U);
}

// AND for OR, NAND for NOR, and the other way round.
static Primitive dual(Primitive kind) {
    return kind < PRIMITIVE_OR ? kind + 2 : kind - 2;
}

static void finish(Site *site, Primitive kind) {
    netlist_drive(site->netlist, site->output, kind, site->inputs.items, site->inputs.count);
}

static void finish_binary(Site *site, Primitive kind, Net a, Net b) {
    netlist_drive(site->netlist, site->output, kind, (Net[]){a, b}, 2);
}

static Net moved_gate(Site *site, Primitive kind) {
    return netlist_add(site->netlist, kind, site->inputs.items, site->inputs.count);
}

// A net from the gate's own fan-in, so that reading it closes no loop.
static Net upstream_net(Site *site) {
    const Netlist *netlist = site->netlist;
    Net net = site->inputs.items[random_below(site->random, site->inputs.count)];
    for (uint32_t steps = random_below(site->random, 4); steps > 0; steps--) {
        uint32_t gate = netlist->drivers.items[net];
        if (gate == NO_GATE || primitive_is_storage(netlist->gates.items[gate].kind))
            break;
        net =
            netlist_inputs(netlist, gate)[random_below(site->random, netlist->gates.items[gate].input_count)];
    }
    return net;
}

// a & b = ~(~a | ~b)
static bool de_morgan(Site *site) {
    if (!is_and_or(site->kind))
        return false;
    for (size_t i = 0; i < site->inputs.count; i++)
        site->inputs.items[i] = netlist_not(site->netlist, site->inputs.items[i]);
    finish(site, primitive_inverse(dual(site->kind)));
    return true;
}

// a & b & c = a & (b & c)
static bool split(Site *site) {
    if (site->inputs.count < 3)
        return false;
    size_t kept = random_between(site->random, 1, (uint32_t)site->inputs.count - 2);
    site->inputs.items[kept] = netlist_add(site->netlist, without_inversion(site->kind),
                                           site->inputs.items + kept, site->inputs.count - kept);
    site->inputs.count = kept + 1;
    finish(site, site->kind);
    return true;
}

// f = ~~f
static bool invert_twice(Site *site) {
    Net inverse = moved_gate(site, primitive_inverse(site->kind));
    netlist_drive(site->netlist, site->output, PRIMITIVE_NOT, &inverse, 1);
    return true;
}

// a ^ b from NANDs, or as (a | b) & ~(a & b)
static bool expand_xor(Site *site) {
    if (without_inversion(site->kind) != PRIMITIVE_XOR || site->inputs.count != 2)
        return false;
    Netlist *netlist = site->netlist;
    Net a = site->inputs.items[0], b = site->inputs.items[1];
    Net not_both = netlist_binary(netlist, PRIMITIVE_NAND, a, b);
    bool inverts = site->kind == PRIMITIVE_XNOR;
    if (random_chance(site->random, 0.5)) {
        finish_binary(site, inverts ? PRIMITIVE_NAND : PRIMITIVE_AND, not_both,
                      netlist_binary(netlist, PRIMITIVE_OR, a, b));
    } else {
        Net left = netlist_binary(netlist, PRIMITIVE_NAND, a, not_both);
        finish_binary(site, inverts ? PRIMITIVE_AND : PRIMITIVE_NAND, left,
                      netlist_binary(netlist, PRIMITIVE_NAND, b, not_both));
    }
    return true;
}

// a & b = (a ^ b) ^ (a | b)
static bool through_xor(Site *site) {
    if (!is_and_or(site->kind) || site->inputs.count != 2)
        return false;
    Net differ = moved_gate(site, PRIMITIVE_XOR);
    finish_binary(site, PRIMITIVE_XOR, differ, moved_gate(site, dual(site->kind)));
    return true;
}

// a & (b | c) = (a & b) | (a & c), where the inner gate is of the same part
static bool distribute(Site *site) {
    if (!is_and_or(site->kind) || site->inputs.count != 2)
        return false;
    Netlist *netlist = site->netlist;
    Primitive outer = without_inversion(site->kind);
    uint32_t inner = netlist->drivers.items[site->inputs.items[1]];
    if (inner == NO_GATE || netlist->gates.items[inner].kind != dual(outer) ||
        netlist->gates.items[inner].part != netlist->part)
        return false;
    Net shared = site->inputs.items[0];
    site->inputs.count = 0;
    for (uint32_t i = 0; i < netlist->gates.items[inner].input_count; i++)
        array_push(&site->inputs, netlist_binary(netlist, outer, shared, netlist_inputs(netlist, inner)[i]));
    finish(site, dual(site->kind));
    return true;
}

// f = f & (f | s)
static bool absorb(Site *site) {
    Net other = upstream_net(site), value = moved_gate(site, site->kind);
    Primitive outer = random_chance(site->random, 0.5) ? PRIMITIVE_AND : PRIMITIVE_OR;
    finish_binary(site, outer, value, netlist_binary(site->netlist, dual(outer), value, other));
    return true;
}

// f = (f ^ s) ^ s
static bool mask(Site *site) {
    Net other = upstream_net(site), value = moved_gate(site, site->kind);
    finish_binary(site, PRIMITIVE_XOR, netlist_binary(site->netlist, PRIMITIVE_XOR, value, other), other);
    return true;
}

// a & b = (a & b & s) | (a & b & ~s)
static bool expand_cases(Site *site) {
    if (!is_and_or(site->kind))
        return false;
    Net other = upstream_net(site);
    array_push(&site->inputs, other);
    Net one_case = moved_gate(site, without_inversion(site->kind));
    array_last(&site->inputs) = netlist_not(site->netlist, other);
    finish_binary(site, dual(site->kind), one_case, moved_gate(site, without_inversion(site->kind)));
    return true;
}

static Rewrite *const REWRITES[] = {de_morgan,  de_morgan,   split,      split,  invert_twice, expand_xor,
                                    expand_xor, through_xor, distribute, absorb, mask,         expand_cases};

static void inherit(Netlist *netlist, uint32_t gate) {
    netlist->part = netlist->gates.items[gate].part;
    netlist->origin = netlist->gates.items[gate].origin;
}

// With `only` NULL, any rewrite that applies.
static void rewrite_gate(Netlist *netlist, uint32_t gate, Rewrite *only, Random *random) {
    NetlistGate old = netlist->gates.items[gate];
    if (primitive_is_storage(old.kind))
        return;
    inherit(netlist, gate);
    Site site = {.netlist = netlist, .random = random, .kind = old.kind, .output = old.output};
    array_append(&site.inputs, netlist_inputs(netlist, gate), old.input_count);
    random_shuffle(random, site.inputs.items, site.inputs.count);
    bool done = only && only(&site);
    while (!done)
        done = REWRITES[random_below(random, COUNT_OF(REWRITES))](&site);
    array_free(&site.inputs);
}

static IndexArray gates_where(const Netlist *netlist, bool is_storage, bool only_trojan) {
    IndexArray chosen = {0};
    for (uint32_t gate = 0; gate < netlist->gates.count; gate++)
        if (primitive_is_storage(netlist->gates.items[gate].kind) == is_storage &&
            (!only_trojan || netlist->gates.items[gate].part != PART_HOST))
            array_push(&chosen, gate);
    return chosen;
}

void netlist_rewrite(Netlist *netlist, size_t count, bool only_trojan, Random *random) {
    IndexArray gates = gates_where(netlist, false, only_trojan);
    if (!gates.count)
        gates = gates_where(netlist, false, false);
    for (size_t i = 0; i < count && gates.count; i++)
        rewrite_gate(netlist, gates.items[random_below(random, gates.count)], NULL, random);
    array_free(&gates);
}

// The copy takes over about half of the readers, as when a layout tool splits a heavy load.
static void double_flip_flop(Netlist *netlist, uint32_t gate, Random *random) {
    NetlistGate old = netlist->gates.items[gate];
    Net pins[STORAGE_PINS];
    memcpy(pins, netlist_inputs(netlist, gate), sizeof pins);
    inherit(netlist, gate);
    Net copy = netlist_add(netlist, old.kind, pins, STORAGE_PINS);
    bool moves = true;
    for (size_t i = 0; i < netlist->inputs.count; i++) {
        if (netlist->inputs.items[i] != old.output)
            continue;
        if (moves)
            netlist->inputs.items[i] = copy;
        moves = random_chance(random, 0.5);
    }
}

void netlist_pad(Netlist *netlist, size_t gates, size_t flip_flops, Random *random) {
    enum { MOST_ADDED_BY_A_NARROW_GATE = 4 };
    size_t goal = netlist->gates.count + gates;
    IndexArray storage = gates_where(netlist, true, false), logic = gates_where(netlist, false, false);
    for (size_t i = 0; i < flip_flops && storage.count; i++)
        double_flip_flop(netlist, storage.items[random_below(random, storage.count)], random);
    while (logic.count && netlist->gates.count < goal) {
        uint32_t gate = logic.items[random_below(random, logic.count)];
        size_t most_added = MAX_OF(MOST_ADDED_BY_A_NARROW_GATE, netlist->gates.items[gate].input_count);
        rewrite_gate(netlist, gate, netlist->gates.count + most_added > goal ? invert_twice : NULL, random);
    }
    array_free(&storage);
    array_free(&logic);
}

double netlist_evade(Netlist *netlist, const Evasion *evasion, Random *random) {
    double best = evasion->scorer(evasion->context, netlist);
    for (uint32_t i = 0; i < evasion->tries && best >= evasion->goal; i++) {
        Netlist trial = netlist_copy(netlist);
        netlist_rewrite(&trial, evasion->rewrites, evasion->only_trojan, random);
        double score = evasion->scorer(evasion->context, &trial);
        if (score < best) {
            best = score;
            netlist_free(netlist);
            *netlist = trial;
        } else {
            netlist_free(&trial);
        }
    }
    return best;
}
