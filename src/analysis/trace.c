#include "analysis/trace.h"

uint32_t trace_add_row(Trace *trace) {
    uint32_t row = (uint32_t)(trace->rows.count / trace->row_words);
    array_resize(&trace->rows, trace->rows.count + trace->row_words);
    if (trace->cycles.count)
        memcpy(trace_row(trace, row), trace_row(trace, array_last(&trace->cycles)),
               trace->row_words * sizeof(uint64_t));
    return row;
}

void trace_truncate(Trace *trace, uint32_t cycles) {
    trace->cycles.count = cycles;
    while (trace->loops.count && array_last(&trace->loops).first >= cycles)
        trace->loops.count--;
    if (trace->loops.count) {
        TraceLoop *loop = &array_last(&trace->loops);
        loop->turns = MIN_OF(loop->turns, (cycles - loop->first) / loop->period);
    }
}

void trace_apply_row(const Trace *trace, uint32_t row, const Logic *logic, Lanes *leaves) {
    for (uint32_t node = 1; node < logic->first_free; node++)
        lanes_fill(&leaves[node], bits_get(trace_row(trace, row), node));
}

void trace_apply(const Trace *trace, uint32_t cycle, const Logic *logic, Lanes *leaves) {
    trace_apply_row(trace, trace->cycles.items[cycle], logic, leaves);
    for (size_t index = 0; cycle == trace->preload_cycle && index < trace->preload.count; index++)
        lanes_fill(&leaves[literal_node(trace->preload.items[index])],
                   !literal_is_inverted(trace->preload.items[index]));
}

void trace_free(Trace *trace) {
    array_free(&trace->rows);
    array_free(&trace->cycles);
    array_free(&trace->loops);
    array_free(&trace->preload);
}
