// The netlist side of `inject` and `mutate`.
#pragma once

#include "cli/maker.h"
#include "detect/scan.h"
#include "lab/netlist_inject.h"

// clang-format off
#define NETLIST_INJECT_OPTIONS                                                                               \
    CHOICE_OPTION("--watch", WATCH_CHOICES, "netlists: the nets that the trigger watches"),                  \
    CHOICE_OPTION("--trigger", TIMING_CHOICES, "netlists: how their match fires the Trojan"),                \
    CHOICE_OPTION("--payload", EFFECT_CHOICES, "netlists: what the Trojan then does"),                       \
    INTEGER_OPTION("--taps", "N", NULL, 2, 1024, "netlists: how many nets the trigger watches"),             \
    REAL_OPTION("--rare-below", "P", NULL, 1e-6, 0.5, "netlists: the probability under which a net is rare"), \
    TEXT_OPTION("--known-trojan", "FILE", "netlists: wire this design in as the Trojan")
#define NETLIST_MUTATE_OPTIONS                                                                               \
    TEXT_OPTION("--against", "MODEL", "netlists: keep only rewrites that lower this model's score; a model " \
                                      "file, or netlist or seb for a default model"),                        \
    INTEGER_OPTION("--tries", "N", "100", 1, 1e6, "netlists: how many rewrites --against may try")
// clang-format on

typedef struct {
    TrojanPlan plan;
    const char *known_trojan;
    bool adds_harmless;
} NetlistInjection;

typedef struct {
    ModelFile model;
    ScanOptions target;
    uint32_t tries; // 0 without a target
} NetlistMutation;

NetlistInjection netlist_injection_read(Arguments *arguments);
const char *netlist_make_infected(Host *host, const NetlistInjection *injection);

// False after saying what is wrong. Free its `model` in either case.
bool netlist_mutation_read(NetlistMutation *mutation, Arguments *arguments);
const char *netlist_make_mutants(Host *host, const NetlistMutation *mutation);
