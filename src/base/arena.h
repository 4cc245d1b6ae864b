// Many small allocations that are released together. A zeroed Arena is ready to use.
#pragma once

#include <stdarg.h>

#include "base/memory.h"

typedef struct ArenaBlock ArenaBlock;

typedef struct {
    ArenaBlock *blocks;
    char *next;
    size_t room;
    size_t held; // bytes taken from the system
} Arena;

#define ARENA_NEW(arena, Type, count) ((Type *)arena_zeroed((arena), (count), sizeof(Type)))

// Aligned to 8 bytes.
__attribute__((returns_nonnull)) void *arena_zeroed(Arena *arena, size_t count, size_t size);
void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);
// Copies `length` bytes and ends them with NUL.
char *arena_string(Arena *arena, const char *bytes, size_t length);
__attribute__((format(printf, 2, 3))) char *arena_format(Arena *arena, const char *format, ...);
__attribute__((format(printf, 2, 0))) char *arena_vformat(Arena *arena, const char *format,
                                                          va_list arguments);
void arena_free(Arena *arena);
