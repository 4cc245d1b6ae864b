#include "base/limits.h"

static const LimitInfo LIMITS[LIMIT_COUNT] = {
    [LIMIT_FILE_BYTES] = {"file-bytes", 2ULL << 30, "bytes in one file"},
    [LIMIT_GZIP_RATIO] = {"gzip-ratio", 100, "bytes unpacked for each byte of a .gz file"},
    [LIMIT_INCLUDE_DEPTH] = {"include-depth", 64, "includes or file lists inside one another"},
    [LIMIT_MACRO_DEPTH] = {"macro-depth", 256, "macro calls inside one another"},
    [LIMIT_EXPANSION_BYTES] = {"expansion-bytes", 16 << 20, "bytes added by macros and repeated includes"},
    [LIMIT_NESTING] = {"nesting", 1000, "expressions or statements inside one another"},
    [LIMIT_HIERARCHY_DEPTH] = {"hierarchy-depth", 1000, "levels of instances"},
    [LIMIT_INSTANCES] = {"instances", 4 << 20, "module instances"},
    [LIMIT_GENERATE_STEPS] = {"generate-steps", 1 << 19, "turns of generate loops"},
    [LIMIT_LOOP_STEPS] = {"loop-steps", 1 << 21, "turns of loops and calls"},
    [LIMIT_CALL_DEPTH] = {"call-depth", 128, "function calls inside one another"},
    [LIMIT_WIDTH] = {"width", 1 << 20, "bits in one value"},
    [LIMIT_MEMORY_BITS] = {"memory-bits", 1ULL << 32, "bits in one memory"},
    [LIMIT_NODES] = {"nodes", 64 << 20, "nodes in the circuit"},
    [LIMIT_LOGIC_NODES] = {"logic-nodes", 64 << 20, "nodes in the bit-level logic"},
    [LIMIT_BUILDS] = {"builds", 128, "readings of the sources under other macros"},
    [LIMIT_SPARE_TOPS] = {"spare-tops", 2000, "modules scanned by themselves"},
};

const LimitInfo *limit_info(Limit limit) {
    return &LIMITS[limit];
}

uint64_t limit_value(const Limits *limits, Limit limit) {
    return limits->values[limit] ? limits->values[limit] : LIMITS[limit].default_value;
}
