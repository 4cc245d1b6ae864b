// The trained parts of the netlist detector, and their place in a model file.
#pragma once

#include "detect/netlist/regions.h"
#include "learn/model_file.h"

typedef enum {
    STAGE_VERTEX, // is this vertex a part of a Trojan?
    // Two verdicts on a region. For both, 0 in log-odds is the threshold.
    STAGE_TRIGGER, // by how it sits in its host, is it a trigger with a payload?
    STAGE_KNOWN,   // by its own features alone, is it one of the known Trojans?
    STAGE_FIT,     // of regions that overlap a Trojan, how exactly does this one match it?
    STAGE_COUNT
} Stage;

typedef struct {
    Ensemble stages[STAGE_COUNT];
} NetlistModel;

// Returns NULL, or why the model cannot be used. Free it in either case.
const char *netlist_model_read(NetlistModel *model, const ModelFile *file);
void netlist_model_write(const NetlistModel *model, ModelWriter *writer);
void netlist_model_free(NetlistModel *model);

// What is taken from the log-odds of each region. A design with ten times the gates has ten times the chances
// of a false alarm, and no more Trojans.
double netlist_size_penalty(const NetlistFacts *facts);
