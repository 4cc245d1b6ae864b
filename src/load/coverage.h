// Hands on each module of a delivery at least once, in whichever reading of the sources it turns up.
#pragma once

#include "load/loader.h"

// Zeroed, but for the first three fields.
typedef struct {
    Design *usual;
    BuildVisitor *visit;
    void *context;
    Arena arena;
    Map seen_modules; // by a hash of their hardware; empty until another build is needed
    uint64_t readings, nodes, tops, lacks;
    bool has_met_limit; // in some build; every further one might spend as much
} Coverage;

// Shown a reading that builds, before its spare tops are.
typedef void ReadingObserver(void *context, const Design *design);

bool coverage_has_budget(const Coverage *coverage);
// The modules of the usual reading that its top does not take in.
void coverage_visit_spare_tops(Coverage *coverage);
// Reads the sources as the variant says, and hands on what is new. NULL if that builds, else why not.
const char *coverage_visit_variant(Coverage *coverage, Variant variant, ReadingObserver *observe,
                                   void *context);
// The .bench and BLIF files that the usual build did not read.
void coverage_visit_netlists(Coverage *coverage);
// Moves a place in another build to the same place in the usual one. The strings last as long as `coverage`.
Unread coverage_locate(Coverage *coverage, const Design *build, Unread unread);
void coverage_describe_setting(Text *text, BuildSetting setting);
void coverage_free(Coverage *coverage);
