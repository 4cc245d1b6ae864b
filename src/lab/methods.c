// The methods that the lab can train. Each is defined in a file of its own, lab/NAME_method.c.
#include "lab/method.h"

__attribute__((weak)) extern const Method RTL_METHOD, NETLIST_METHOD, CODE2VEC_METHOD, SEB_METHOD,
    FOREST_METHOD;

const Method *method_named(const char *name) {
    const Method *const methods[] = {&RTL_METHOD, &NETLIST_METHOD, &CODE2VEC_METHOD, &SEB_METHOD,
                                     &FOREST_METHOD};
    for (size_t index = 0; index < COUNT_OF(methods); index++)
        if (methods[index] && strcmp(methods[index]->name, name) == 0)
            return methods[index];
    return NULL;
}
