// How the stages of the netlist detector are learned from labelled designs.
#pragma once

#include "detect/netlist/facts.h"
#include "lab/method.h"

enum {
    NETLIST_INJECTIONS,
    NETLIST_KNOWN_TROJANS,
    NETLIST_GRAFTS,
    NETLIST_BOOSTING,
    NETLIST_TREES,
    NETLIST_DEPTH,
    NETLIST_FALSE_ALARMS,
    NETLIST_SETTING_COUNT
};

#define NO_TROJAN UINT32_MAX

// The `data` of a Sample.
typedef struct {
    NetlistFacts facts;
    uint32_t *trojan_of;     // by vertex: which of the design's Trojans it belongs to
    IndexArray trojan_sizes; // in logic nodes
    bool is_grafted;         // with a known Trojan
} NetlistSample;

const char *netlist_train(Training *training);
