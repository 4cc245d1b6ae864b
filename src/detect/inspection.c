#include "detect/inspection.h"

bool inspection_derive(Inspection *inspection) {
    Design *design = inspection->design;
    if (!inspection->has_logic && !design_failed(design) &&
        logic_derive(&inspection->logic, &design->circuit, &design->workspace)) {
        controls_find(&inspection->controls, &inspection->logic);
        inspection->has_logic = true;
    }
    return inspection->has_logic;
}

void inspection_free(Inspection *inspection) {
    if (inspection->has_logic)
        controls_free(&inspection->controls);
    logic_free(&inspection->logic);
}
