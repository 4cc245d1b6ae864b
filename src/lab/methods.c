// The methods that the lab can train. Each is defined in a file of its own, lab/NAME_method.c.
#include "lab/method.h"

extern const Method CODE2VEC_METHOD;
extern const Method NETLIST_METHOD;
extern const Method RTL_METHOD;
extern const Method SEB_METHOD;
extern const Method FOREST_METHOD;

static const Method *const METHODS[] = {
    &RTL_METHOD, &NETLIST_METHOD, &CODE2VEC_METHOD, &SEB_METHOD, &FOREST_METHOD,
};

const Method *method_named(const char *name) {
    for (size_t index = 0; index < COUNT_OF(METHODS); index++)
        if (strcmp(METHODS[index]->name, name) == 0)
            return METHODS[index];
    return NULL;
}
