#include "base/arena.h"

#include <string.h>

#include "base/text.h"

enum { ALIGNMENT = 8, SMALLEST_BLOCK = 4 << 10, LARGEST_BLOCK = 4 << 20 };

struct ArenaBlock {
    ArenaBlock *previous;
    char bytes[];
};

static char *add_block(Arena *arena, size_t bytes) {
    ArenaBlock *block = memory_zeroed(1, sizeof *block + bytes);
    block->previous = arena->blocks;
    arena->blocks = block;
    arena->held += bytes;
    return block->bytes;
}

void *arena_zeroed(Arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
        memory_exhausted();
    bytes = (MAX_OF(bytes, 1) + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (bytes > arena->room) {
        size_t usual = MIN_OF(arena->held + SMALLEST_BLOCK, LARGEST_BLOCK);
        if (bytes > usual / 2)
            return add_block(arena, bytes);
        arena->next = add_block(arena, usual);
        arena->room = usual;
    }
    char *result = arena->next;
    arena->next += bytes;
    arena->room -= bytes;
    return result;
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) {
    void *copy = arena_zeroed(arena, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

char *arena_string(Arena *arena, const char *bytes, size_t length) {
    char *copy = arena_zeroed(arena, length + 1, 1);
    return length ? memcpy(copy, bytes, length) : copy;
}

char *arena_vformat(Arena *arena, const char *format, va_list arguments) {
    Text text = {0};
    text_vformat(&text, format, arguments);
    char *result = arena_string(arena, text.items, text.count);
    array_free(&text);
    return result;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *result = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return result;
}

void arena_free(Arena *arena) {
    while (arena->blocks) {
        ArenaBlock *block = arena->blocks;
        arena->blocks = block->previous;
        free(block);
    }
    *arena = (Arena){0};
}
