// The one checked place where memory is allocated.
//
// Allocation never returns NULL. When memory runs out, control returns from the innermost
// memory_guarded() of the calling thread, so the library reports the failure and does not end the process.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))

// A zeroed array. Release it, like all that this file returns, with free().
#define NEW(Type, count) ((Type *)memory_zeroed((count), sizeof(Type)))

__attribute__((returns_nonnull)) void *memory_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t count, size_t size);
// Zeroed, and aligned for the widest vector unit.
__attribute__((returns_nonnull)) void *memory_aligned(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_copy(const void *items, size_t count, size_t size);
__attribute__((returns_nonnull)) char *memory_string(const char *string);

// Runs `work`. False if it ran out of memory; what it had allocated by then is lost.
bool memory_guarded(void (*work)(void *context), void *context);
_Noreturn void memory_exhausted(void);
