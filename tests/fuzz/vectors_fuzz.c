// Any bytes as a vector file for a small sequential design.
#include "analysis/vectors.h"
#include "scratch.h"

static const char DESIGN[] =
    "module m(input clk, rst, input [69:0] a, inout [2:0] \\b[0] , output reg [69:0] q);\n"
    "  always @(posedge clk or posedge rst) q <= rst ? 0 : q + a + \\b[0] ;\n"
    "endmodule";

static void check_outputs(void *context, const char *values, size_t length) {
    (void)context;
    if (strspn(values, "0123456789abcdef ") < length)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    Replacement file = {"no such folder/m.v", {DESIGN, strlen(DESIGN)}};
    LoadOptions options = {.replacements = &file, .replacement_count = 1};
    Design *design = design_load(&options);
    Logic logic;
    if (design_failed(design) || !logic_derive(&logic, &design->circuit, &design->workspace))
        abort();
    Controls controls;
    controls_find(&controls, &logic);
    const Source *vectors = workspace_add_text(&design->workspace, "vectors", (const char *)bytes, length);
    if (vectors)
        vectors_simulate(vectors, &logic, &controls, &design->workspace, check_outputs, NULL);
    controls_free(&controls);
    logic_free(&logic);
    design_free(design);
    return 0;
}
