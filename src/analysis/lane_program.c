#include "analysis/lane_program.h"

#define INLINED static inline __attribute__((always_inline))

static const uint64_t INVERSIONS[2] = {0, UINT64_MAX};

INLINED const uint64_t *words_of(const Lanes *values, Literal literal) {
    return (const uint64_t *)&values[literal_node(literal)];
}

INLINED void run(const Instruction *instructions, size_t count, Lanes *values, uint64_t *counts,
                 bool is_counted) {
    for (size_t index = 0; index < count; index++) {
        Instruction step = instructions[index];
        const uint64_t *select = words_of(values, step.select);
        const uint64_t *if_zero = words_of(values, step.if_zero);
        const uint64_t *if_one = words_of(values, step.if_one);
        uint64_t zero_inversion = INVERSIONS[step.if_zero & 1];
        uint64_t one_inversion = INVERSIONS[step.if_one & 1];
        uint64_t *target = (uint64_t *)&values[step.target];
        uint64_t tally = 0;
#pragma GCC ivdep
#pragma GCC unroll 4
        for (int word = 0; word < LANE_WORDS; word++) {
            uint64_t value = (~select[word] & (if_zero[word] ^ zero_inversion)) |
                             (select[word] & (if_one[word] ^ one_inversion));
            if (is_counted)
                tally += (uint64_t)__builtin_popcountll(value) +
                         ((uint64_t)__builtin_popcountll(value ^ target[word]) << 32);
            target[word] = value;
        }
        if (is_counted)
            counts[step.target] += tally;
    }
}

INLINED void run_either(const Instruction *instructions, size_t count, Lanes *values, uint64_t *counts) {
    if (counts)
        run(instructions, count, values, counts, true);
    else
        run(instructions, count, values, NULL, false);
}

#ifdef __x86_64__
__attribute__((target("avx512f,avx512vl,avx512dq,avx512vpopcntdq"))) static void
run_avx512(const Instruction *instructions, size_t count, Lanes *values, uint64_t *counts) {
    run_either(instructions, count, values, counts);
}

__attribute__((target("avx2,popcnt"))) static void run_avx2(const Instruction *instructions, size_t count,
                                                            Lanes *values, uint64_t *counts) {
    run_either(instructions, count, values, counts);
}
#endif

void program_run(const Instruction *instructions, size_t count, Lanes *values, uint64_t *counts) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vpopcntdq") && __builtin_cpu_supports("avx512vl")) {
        run_avx512(instructions, count, values, counts);
        return;
    }
    if (__builtin_cpu_supports("avx2")) {
        run_avx2(instructions, count, values, counts);
        return;
    }
#endif
    run_either(instructions, count, values, counts);
}
