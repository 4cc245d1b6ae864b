// Named bounds on what an input may ask for. They sit well above real designs, and users can move them.
#pragma once

#include <stdint.h>

typedef enum {
    LIMIT_FILE_BYTES,
    LIMIT_GZIP_RATIO,
    LIMIT_INCLUDE_DEPTH,
    LIMIT_MACRO_DEPTH,
    LIMIT_EXPANSION_BYTES,
    LIMIT_NESTING,
    LIMIT_HIERARCHY_DEPTH,
    LIMIT_INSTANCES,
    LIMIT_GENERATE_STEPS,
    LIMIT_LOOP_STEPS,
    LIMIT_CALL_DEPTH,
    LIMIT_WIDTH,
    LIMIT_MEMORY_BITS,
    LIMIT_NODES,
    LIMIT_LOGIC_NODES,
    LIMIT_BUILDS,
    LIMIT_SPARE_TOPS,
    LIMIT_COUNT
} Limit;

typedef struct {
    const char *name;
    uint64_t default_value;
    const char *meaning;
} LimitInfo;

// Zero stands for the default, so a zeroed Limits is ready to use.
typedef struct {
    uint64_t values[LIMIT_COUNT];
} Limits;

const LimitInfo *limit_info(Limit limit);
uint64_t limit_value(const Limits *limits, Limit limit);
