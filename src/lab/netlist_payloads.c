// What an injected Trojan does once it fires. Until then each payload passes the host's values on unchanged.
#include "lab/netlist_host.h"

typedef struct {
    const Injector *injector;
    Splice *splice;
    Random *random;
    Wire trigger;
    IndexArray *sources;
} Payload;

// The host's outputs, or the inputs of its flip-flops, in a run from a random place.
static IndexArray endpoints(const Payload *payload, bool are_outputs) {
    const Netlist *host = &payload->injector->host;
    IndexArray all = {0}, run = {0};
    for (size_t i = 0; are_outputs && i < host->ports.count; i++)
        if (host->ports.items[i].direction == PORT_OUTPUT)
            array_append(&all, host->port_bits.items + host->ports.items[i].first_bit,
                         host->ports.items[i].width);
    for (size_t i = 0; !are_outputs && i < payload->injector->flip_flops.count; i++)
        array_push(&all, netlist_inputs(host, payload->injector->flip_flops.items[i])[STORAGE_DATA]);
    for (size_t i = 0, start = random_below(payload->random, all.count); i < all.count; i++)
        array_push(&run, all.items[(start + i) % all.count]);
    array_free(&all);
    return run;
}

static IndexArray choose_victims(const Payload *payload, size_t count, double output_chance) {
    IndexArray preferred = {0}, victims = {0};
    if (random_chance(payload->random, output_chance))
        preferred = endpoints(payload, true);
    else if (random_chance(payload->random, 0.25))
        preferred = endpoints(payload, false);
    host_choose_victims(payload->injector, payload->splice->netlist, payload->sources, &preferred, count,
                        payload->random, &victims);
    array_free(&preferred);
    return victims;
}

static Wire choose_secret(const Payload *payload) {
    const Injector *injector = payload->injector;
    Wire secret = wire_of(
        random_item(payload->random, injector->stored.count ? &injector->stored : &injector->signals));
    array_push(payload->sources, secret);
    return secret;
}

static Wire forced(Splice *splice, Wire trigger, Wire value, bool to) {
    return to ? splice_or(splice, value, trigger) : splice_and(splice, value, literal_not(trigger));
}

static bool change_values(const Payload *payload, Effect effect) {
    Wire secrets[4];
    size_t count =
        random_chance(payload->random, 0.6) ? 1 : random_between(payload->random, 2, COUNT_OF(secrets));
    for (size_t i = 0; i < count; i++)
        secrets[i] = effect == EFFECT_LEAK ? choose_secret(payload) : LITERAL_FALSE;
    IndexArray victims = choose_victims(payload, count, effect == EFFECT_LEAK ? 0.8 : 0.25);
    bool to = random_chance(payload->random, 0.5), found = victims.count;
    for (size_t i = 0; i < victims.count && i < count; i++) {
        Wire value = wire_of(victims.items[i]);
        if (effect == EFFECT_FLIP)
            value = splice_xor(payload->splice, value, payload->trigger);
        else if (effect == EFFECT_FORCE)
            value = forced(payload->splice, payload->trigger, value, to);
        else
            value = splice_mux(payload->splice, payload->trigger, value, secrets[i]);
        splice_override(payload->splice, victims.items[i], value);
    }
    array_free(&victims);
    return found;
}

// Secrets, masked by a shift register that runs while the trigger holds, go into flip-flops that only draw
// power.
static void leak_by_power(const Payload *payload) {
    Splice *splice = payload->splice;
    Wire bits[24];
    uint32_t width = random_between(payload->random, 8, COUNT_OF(bits));
    for (uint32_t bit = 0; bit < width; bit++)
        bits[bit] = splice_state(splice);
    Wire feedback =
        literal_not(splice_xor(splice, bits[width - 1], bits[random_below(payload->random, width - 1)]));
    for (uint32_t bit = 0; bit < width; bit++)
        splice_store(splice, bits[bit],
                     splice_mux(splice, payload->trigger, bits[bit], bit ? bits[bit - 1] : feedback),
                     splice->clock);
    for (uint32_t bit = random_between(payload->random, 4, 8); bit-- > 0;)
        splice_store(splice, splice_state(splice), splice_xor(splice, bits[bit], choose_secret(payload)),
                     splice->clock);
}

static void oscillate(const Payload *payload) {
    Netlist *netlist = payload->splice->netlist;
    Net start = netlist_new_net(netlist), end = start;
    for (uint32_t pairs = random_between(payload->random, 1, 14); pairs > 0; pairs--)
        end = netlist_not(netlist, netlist_not(netlist, end));
    netlist_drive(netlist, start, PRIMITIVE_NAND, (Net[]){splice_net(payload->splice, payload->trigger), end},
                  2);
}

// Stops the clock of a few flip-flops, or holds them in reset. Their outputs must not feed the trigger at
// once.
static bool seize_flip_flops(const Payload *payload, StoragePin pin) {
    const Injector *injector = payload->injector;
    Netlist *netlist = payload->splice->netlist;
    IndexArray victims = {0}, preferred = {0};
    for (size_t i = 0, start = random_below(payload->random, injector->stored.count);
         i < injector->stored.count; i++)
        array_push(&preferred, injector->stored.items[(start + i) % injector->stored.count]);
    host_choose_victims(injector, netlist, payload->sources, &preferred,
                        random_between(payload->random, 1, 16), payload->random, &victims);
    Net original = NET_ZERO, seized = NET_ZERO;
    for (size_t i = 0; i < victims.count; i++) {
        uint32_t gate = netlist->drivers.items[victims.items[i]];
        if (gate == NO_GATE || netlist->gates.items[gate].kind != PRIMITIVE_FLIP_FLOP)
            continue;
        if (!seized) {
            original = netlist_inputs(netlist, gate)[pin];
            seized = splice_net(payload->splice, forced(payload->splice, payload->trigger, wire_of(original),
                                                        pin == STORAGE_CLOCK));
        }
        if (netlist_inputs(netlist, gate)[pin] == original)
            netlist_inputs(netlist, gate)[pin] = seized;
    }
    array_free(&victims);
    array_free(&preferred);
    return seized != NET_ZERO;
}

// Only the scan multiplexers, whose paths end at flip-flops, read a scan enable: this closes no loop.
static void enable_scan(const Payload *payload) {
    Net enable = payload->injector->scan_enable;
    bool active = !literal_is_inverted(host_control(payload->injector, enable));
    Wire fired = splice_state(payload->splice);
    splice_store(payload->splice, fired, payload->trigger, payload->splice->clock);
    splice_override(payload->splice, enable, forced(payload->splice, fired, wire_of(enable), active));
}

bool payload_is_possible(const Injector *injector, Effect effect) {
    if (effect == EFFECT_SCAN_ENABLE && !injector->scan_enable)
        return false;
    return effect < EFFECT_LFSR || effect == EFFECT_RING || injector->stored.count;
}

bool payload_build(const Injector *injector, Splice *splice, Effect effect, Wire trigger,
                   IndexArray *sources) {
    Payload payload = {injector, splice, splice->random, trigger, sources};
    splice->netlist->part = PART_PAYLOAD;
    switch (effect) {
    case EFFECT_LFSR:
        leak_by_power(&payload);
        return true;
    case EFFECT_RING:
        oscillate(&payload);
        return true;
    case EFFECT_SCAN_ENABLE:
        enable_scan(&payload);
        return true;
    case EFFECT_CLOCK:
        return seize_flip_flops(&payload, STORAGE_CLOCK);
    case EFFECT_RESET:
        return seize_flip_flops(&payload, STORAGE_CLEAR);
    default:
        return change_values(&payload, effect);
    }
}
