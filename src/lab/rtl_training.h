// Trains the RTL detector on samples whose data are RtlSample.
#pragma once

#include "lab/method.h"

typedef enum {
    RTL_INJECTIONS,
    RTL_PARTS,
    RTL_BOOSTING,
    RTL_TREE_COUNT,
    RTL_DEPTH,
    RTL_FALSE_ALARMS,
    RTL_SETTING_COUNT
} RtlSetting;

const char *rtl_train(Training *training);
