// Draws a plan for a Trojan and builds it into a copy of the variant, which replaces the variant on success.
#include "lab/netlist_host.h"
#include "lab/netlist_mutate.h"

// How often each is drawn.
static const uint8_t WATCH_WEIGHTS[WATCH_COUNT] = {0, 10, 5, 3, 2};
static const uint8_t TIMING_WEIGHTS[TIMING_COUNT] = {0, 10, 2, 2, 3, 3};
static const uint8_t EFFECT_WEIGHTS[EFFECT_COUNT] = {0, 12, 10, 4, 1, 3, 3, 1, 1};

enum { PLANS_TRIED = 12, LONGEST_SEQUENCE = 5 };

static uint32_t draw(const uint8_t *weights, uint32_t count, Random *random) {
    uint32_t total = 0, choice = 0;
    for (uint32_t i = 0; i < count; i++)
        total += weights[i];
    for (uint32_t left = random_below(random, total); left >= weights[choice]; choice++)
        left -= weights[choice];
    return choice;
}

static TrojanPlan complete(const Injector *injector, TrojanPlan plan, Random *random) {
    if (!plan.watch)
        plan.watch = draw(WATCH_WEIGHTS, WATCH_COUNT, random);
    if (!plan.timing)
        plan.timing =
            injector->flip_flops.count ? draw(TIMING_WEIGHTS, TIMING_COUNT, random) : TIMING_COMBINATIONAL;
    while (!plan.effect) {
        Effect effect = draw(EFFECT_WEIGHTS, EFFECT_COUNT, random);
        plan.effect = payload_is_possible(injector, effect) ? effect : EFFECT_ANY;
    }
    return plan;
}

// Either of two nets will do: the trigger is less rare, and no longer one wide AND.
static void loosen(Splice *splice, IndexArray *match) {
    for (size_t i = 0, pairs = random_between(splice->random, 1, (uint32_t)match->count / 2); i < pairs; i++)
        match->items[i] = splice_or(splice, match->items[i], array_pop(match));
}

static const char *build(Injector *injector, Netlist *variant, const TrojanPlan *plan, Random *random) {
    IndexArray matches[LONGEST_SEQUENCE] = {0}, sources = {0};
    size_t count = plan->timing == TIMING_SEQUENCE ? random_between(random, 2, LONGEST_SEQUENCE) : 1;
    const char *reason = NULL;
    for (size_t i = 0; i < count && !reason; i++) {
        if (!trigger_choose_match(injector, plan, i ? matches : NULL, random, &matches[i]))
            reason = "it has too few nets of the kind that the trigger should watch";
        array_append(&sources, matches[i].items, matches[i].count);
    }
    if (!reason) {
        Splice splice = host_splice(injector, variant, random);

        if (plan->watch == WATCH_ORDINARY && !plan->taps && matches->count >= 14 &&
            random_chance(random, 0.3))
            loosen(&splice, matches);
        Wire trigger = trigger_build(&splice, plan->timing, matches, count);
        if (!payload_build(injector, &splice, plan->effect, trigger, &sources))
            reason = "it has no net for the payload that the trigger does not depend on";
        splice_free(&splice);
    }
    for (size_t i = 0; i < count; i++)
        array_free(&matches[i]);
    array_free(&sources);
    return reason;
}

const char *injector_add_trojan(Injector *injector, Netlist *variant, TrojanPlan *plan, Random *random) {
    if (plan->effect && !payload_is_possible(injector, plan->effect))
        return plan->effect == EFFECT_SCAN_ENABLE ? "it has no scan enable"
                                                  : "the payload needs flip-flops, and it has none";
    if (plan->timing == TIMING_DELAYED && !injector->flip_flops.count)
        return "the trigger needs a clock, and it has none";
    const char *reason = NULL;
    for (int i = 0; i < PLANS_TRIED; i++) {
        TrojanPlan drawn = complete(injector, *plan, random);
        Netlist trial = netlist_copy(variant);
        reason = build(injector, &trial, &drawn, random);
        if (!reason) {
            netlist_free(variant);
            *variant = trial;
            *plan = drawn;
            break;
        }
        netlist_free(&trial);
    }
    return reason;
}

Netlist injector_harmless_twin(const Injector *injector, const Netlist *infected, Random *random) {
    Netlist twin = netlist_copy(&injector->host);
    size_t flip_flops = 0;
    for (size_t gate = 0; gate < infected->gates.count; gate++)
        flip_flops += infected->gates.items[gate].kind == PRIMITIVE_FLIP_FLOP;
    netlist_pad(&twin, infected->gates.count - twin.gates.count, flip_flops - injector->flip_flops.count,
                random);
    return twin;
}
