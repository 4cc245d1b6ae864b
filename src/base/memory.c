#include "base/memory.h"

#include <setjmp.h>
#include <string.h>

enum { VECTOR_ALIGNMENT = 64 };

// Points into this thread's own stack while memory_guarded() runs, and holds nothing between calls.
static _Thread_local jmp_buf *innermost_guard;

bool memory_guarded(void (*work)(void *context), void *context) {
    jmp_buf guard;
    jmp_buf *outer = innermost_guard;
    if (setjmp(guard)) {
        innermost_guard = outer;
        return false;
    }
    innermost_guard = &guard;
    work(context);
    innermost_guard = outer;
    return true;
}

void memory_exhausted(void) {
    if (!innermost_guard)
        abort(); // Only tests get here: every public entry point sets a guard.
    longjmp(*innermost_guard, 1);
}

static void *checked(void *block) {
    if (!block)
        memory_exhausted();
    return block;
}

// Never zero, because the allocator may answer zero with NULL.
static size_t byte_count(size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
        memory_exhausted();
    return bytes ? bytes : 1;
}

void *memory_zeroed(size_t count, size_t size) {
    return checked(calloc(1, byte_count(count, size)));
}

void *memory_resize(void *block, size_t count, size_t size) {
    return checked(realloc(block, byte_count(count, size)));
}

void *memory_aligned(size_t count, size_t size) {
    size_t bytes = (byte_count(count, size) + VECTOR_ALIGNMENT - 1) & ~(size_t)(VECTOR_ALIGNMENT - 1);
    return memset(checked(aligned_alloc(VECTOR_ALIGNMENT, bytes)), 0, bytes);
}

void *memory_copy(const void *items, size_t count, size_t size) {
    void *copy = memory_resize(NULL, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

char *memory_string(const char *string) {
    return checked(strdup(string));
}
