#include "analysis/lane_program.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define INLINED static inline __attribute__((always_inline))

typedef enum {
    DO_COPY,
    DO_AND,
    DO_AND_NOT,
    DO_NOR,
    DO_XOR,
    DO_MUX,
    DO_MUX_NOT_ONE,
    DO_MUX_NOT_ZERO,
    DO_MUX_NOT_BOTH,
    OPERATIONS
} Operation;

enum {
    WINDOW = 4096, // instructions that are sorted together: what they touch stays in the cache
    BATCH = LANE_WORDS,
};

static void add(Program *program, Operation operation, uint32_t target, const Literal *operands) {
    Instruction instruction = {.target = target * LANE_WORDS};
    for (int index = 0; index < 3; index++)
        instruction.operands[index] = literal_node(operands[index]) * LANE_WORDS;
    array_push(&program->instructions, instruction);
    array_push(&program->operations, (uint8_t)operation);
}

static void add_and(Program *program, uint32_t target, Literal a, Literal b) {
    bool swaps = literal_is_inverted(a);
    add(program, DO_AND + literal_is_inverted(a) + literal_is_inverted(b), target,
        (Literal[3]){swaps ? b : a, swaps ? a : b});
}

void program_add(Program *program, uint32_t target, Literal select, Literal if_zero, Literal if_one) {
    Literal zero = literal_is_inverted(select) ? if_one : if_zero;
    Literal one = literal_is_inverted(select) ? if_zero : if_one;
    select &= ~1U;
    if (select == LITERAL_FALSE && !literal_is_inverted(zero))
        add(program, DO_COPY, target, (Literal[3]){zero});
    else if (zero == LITERAL_FALSE)
        add_and(program, target, select, one);
    else if (one == LITERAL_FALSE)
        add_and(program, target, literal_not(select), zero);
    else if (one == literal_not(zero) && !literal_is_inverted(zero))
        add(program, DO_XOR, target, (Literal[3]){select, zero});
    else
        add(program, DO_MUX + literal_is_inverted(one) + 2 * literal_is_inverted(zero), target,
            (Literal[]){select, zero, one});
}

// Sorts by depth within the window, then by operation.
static void sort_window(Program *program, size_t first, const uint8_t *operations, size_t count,
                        uint16_t *levels) {
    Instruction *window = program->instructions.items + first;
    uint32_t *keys = NEW(uint32_t, count);
    uint32_t key_count = OPERATIONS;
    for (size_t index = 0; index < count; index++) {
        uint16_t level = 0;
        for (int operand = 0; levels && operand < 3; operand++)
            level = MAX_OF(level, levels[window[index].operands[operand] / LANE_WORDS]);
        if (levels)
            levels[window[index].target / LANE_WORDS] = level + 1;
        keys[index] = level * OPERATIONS + operations[index];
        key_count = MAX_OF(key_count, keys[index] + 1);
    }
    uint32_t *starts = NEW(uint32_t, (size_t)key_count + 1);
    for (size_t index = 0; index < count; index++)
        starts[keys[index] + 1]++;
    for (uint32_t key = 0; key < key_count; key++) {
        if (starts[key + 1])
            array_push(&program->runs,
                       (InstructionRun){key % OPERATIONS, (uint32_t)first + starts[key] + starts[key + 1]});
        starts[key + 1] += starts[key];
    }
    Instruction *unsorted = memory_copy(window, count, sizeof *window);
    for (size_t index = 0; index < count; index++) {
        window[starts[keys[index]]++] = unsorted[index];
        if (levels)
            levels[unsorted[index].target / LANE_WORDS] = 0;
    }
    free(unsorted);
    free(starts);
    free(keys);
}

Passage program_finish(Program *program, uint16_t *levels) {
    uint32_t first_run = (uint32_t)program->runs.count;
    size_t count = program->operations.count;
    for (size_t done = 0; done < count; done += WINDOW)
        sort_window(program, program->instructions.count - count + done, program->operations.items + done,
                    MIN_OF(count - done, WINDOW), levels);
    program->operations.count = 0;
    return (Passage){first_run, (uint32_t)program->runs.count};
}

void program_free(Program *program) {
    array_free(&program->instructions);
    array_free(&program->runs);
    array_free(&program->operations);
}

// Adds the ones and the changes of `count` results, at most a batch, to their counts.
typedef void Tally(uint64_t *counts, const Lanes *results, const Lanes *changes, size_t count);

INLINED void execute(Operation operation, Instruction step, uint64_t *words, Lanes *result, Lanes *change) {
    Lanes a = *(const Lanes *)(words + step.operands[0]);
    Lanes b = *(const Lanes *)(words + step.operands[1]);
    Lanes c = *(const Lanes *)(words + step.operands[2]);
    if (operation == DO_AND_NOT || operation == DO_NOR || operation >= DO_MUX_NOT_ZERO)
        b = ~b;
    if (operation == DO_MUX_NOT_ONE || operation == DO_MUX_NOT_BOTH)
        c = ~c;
    if (operation >= DO_MUX)
        a = (~a & b) | (a & c);
    else if (operation == DO_XOR)
        a ^= b;
    else if (operation != DO_COPY)
        a = (operation == DO_NOR ? ~a : a) & b;
    Lanes *target = (Lanes *)(words + step.target);
    *result = a;
    *change = a ^ *target;
    *target = a;
}

INLINED void execute_run(Operation operation, const Instruction *steps, size_t first, size_t end,
                         uint64_t *words, uint64_t *counts, Tally *tally) {
    Lanes results[BATCH];
    Lanes changes[BATCH];
    for (; tally && first + BATCH <= end; first += BATCH) {
#pragma GCC unroll 8
        for (size_t index = 0; index < BATCH; index++)
            execute(operation, steps[first + index], words, &results[index], &changes[index]);
        tally(counts + first, results, changes, BATCH);
    }
    for (; first < end; first++) {
        execute(operation, steps[first], words, results, changes);
        if (tally)
            tally(counts + first, results, changes, 1);
    }
}

INLINED void execute_runs(const Program *program, Passage passage, Lanes *values, uint64_t *counts,
                          Tally *tally) {
    const Instruction *steps = program->instructions.items;
    size_t first = passage.first ? program->runs.items[passage.first - 1].end : 0;
    for (uint32_t index = passage.first; index < passage.end; index++) {
        InstructionRun run = program->runs.items[index];
        // Unrolled, this gives each operation a loop of its own.
#pragma GCC unroll 16
        for (Operation operation = 0; operation < OPERATIONS; operation++)
            if (run.operation == operation)
                execute_run(operation, steps, first, run.end, (uint64_t *)values, counts, tally);
        first = run.end;
    }
}

INLINED void execute_passage(const Program *program, Passage passage, Lanes *values, uint64_t *counts,
                             Tally *tally) {
    if (counts)
        execute_runs(program, passage, values, counts, tally);
    else
        execute_runs(program, passage, values, NULL, NULL);
}

INLINED void tally_by_words(uint64_t *counts, const Lanes *results, const Lanes *changes, size_t count) {
    for (size_t index = 0; index < count; index++)
        counts[index] += lanes_count(&results[index]) + ((uint64_t)lanes_count(&changes[index]) << 32);
}

#ifdef __x86_64__
#define AVX512 __attribute__((target("avx512f,avx512vpopcntdq")))

// Adds up a whole batch at once: each round halves the vectors, by adding neighbouring words.
AVX512 INLINED void tally_by_vectors(uint64_t *counts, const Lanes *results, const Lanes *changes,
                                     size_t count) {
    const __m512i even = _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14);
    const __m512i odd = _mm512_setr_epi64(1, 3, 5, 7, 9, 11, 13, 15);
    const __m512i paired = _mm512_setr_epi32(0, 16, 2, 18, 4, 20, 6, 22, 8, 24, 10, 26, 12, 28, 14, 30);
    __m512i sums[BATCH];
#pragma GCC unroll 8
    for (size_t index = 0; index < count; index++)
        sums[index] = _mm512_permutex2var_epi32(_mm512_popcnt_epi64((__m512i)results[index]), paired,
                                                _mm512_popcnt_epi64((__m512i)changes[index]));
    if (count == 1) {
        *counts += (uint64_t)_mm512_reduce_add_epi64(sums[0]);
        return;
    }
#pragma GCC unroll 8
    for (size_t index = 0; index + 1 < BATCH; index++) {
        __m512i low = sums[2 * index % BATCH];
        __m512i high = sums[(2 * index + 1) % BATCH];
        sums[index] = _mm512_add_epi64(_mm512_permutex2var_epi64(low, even, high),
                                       _mm512_permutex2var_epi64(low, odd, high));
    }
    _mm512_storeu_si512(counts, _mm512_add_epi64(_mm512_loadu_si512(counts), sums[BATCH - 2]));
}

AVX512 static void execute_avx512(const Program *program, Passage passage, Lanes *values, uint64_t *counts) {
    execute_passage(program, passage, values, counts, tally_by_vectors);
}

__attribute__((target("avx2,popcnt"))) static void execute_avx2(const Program *program, Passage passage,
                                                                Lanes *values, uint64_t *counts) {
    execute_passage(program, passage, values, counts, tally_by_words);
}
#endif

static void execute_baseline(const Program *program, Passage passage, Lanes *values, uint64_t *counts) {
    execute_passage(program, passage, values, counts, tally_by_words);
}

uint32_t program_run(const Program *program, Passage passage, Lanes *values, uint64_t *counts) {
    if (passage.first == passage.end)
        return 0;
    void (*kernel)(const Program *, Passage, Lanes *, uint64_t *) = execute_baseline;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vpopcntdq"))
        kernel = execute_avx512;
    else if (__builtin_cpu_supports("avx2"))
        kernel = execute_avx2;
#endif
    kernel(program, passage, values, counts);
    return program->runs.items[passage.end - 1].end -
           (passage.first ? program->runs.items[passage.first - 1].end : 0);
}
