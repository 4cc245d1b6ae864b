// The one growable array. A zeroed array is empty. The macros evaluate `array` more than once.
#pragma once

#include "base/memory.h"

#define ARRAY(Type)                                                                                          \
    struct {                                                                                                 \
        Type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

typedef ARRAY(uint32_t) IndexArray;
typedef ARRAY(uint64_t) WordArray;
typedef ARRAY(const char *) StringArray;

#define ARRAY_ITEM_SIZE(array) sizeof(__typeof__((array)->items[0]))

// Makes room for `wanted` items in all.
#define array_reserve(array, wanted)                                                                         \
    ((size_t)(wanted) > (array)->capacity                                                                    \
         ? (void)((array)->items =                                                                           \
                      array_grown((array)->items, &(array)->capacity, (wanted), ARRAY_ITEM_SIZE(array)))     \
         : (void)0)

// The value is computed first, so it may read or grow the same array.
#define array_push(array, ...)                                                                               \
    do {                                                                                                     \
        __typeof__((array)->items[0]) pushed_item_ = __VA_ARGS__;                                            \
        array_reserve((array), (array)->count + 1);                                                          \
        (array)->items[(array)->count++] = pushed_item_;                                                     \
    } while (0)

// `source` must not point into the array.
#define array_append(array, source, added)                                                                   \
    ((array)->items = array_spliced((array)->items, &(array)->count, &(array)->capacity, (source), (added),  \
                                    ARRAY_ITEM_SIZE(array)))

// Sets the count; new items are zero.
#define array_resize(array, wanted)                                                                          \
    ((array)->items = array_resized((array)->items, &(array)->count, &(array)->capacity, (wanted),           \
                                    ARRAY_ITEM_SIZE(array)))

#define array_last(array) ((array)->items[(array)->count - 1])
#define array_pop(array) ((array)->items[--(array)->count])
#define array_free(array)                                                                                    \
    (free((void *)(array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)
#define array_sort(array, compare)                                                                           \
    ((array)->count ? qsort((void *)(array)->items, (array)->count, ARRAY_ITEM_SIZE(array), (compare))       \
                    : (void)0)

// -1, 0 or 1, for comparison functions.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

__attribute__((returns_nonnull)) void *array_grown(void *items, size_t *capacity, size_t wanted, size_t size);
void *array_spliced(void *items, size_t *count, size_t *capacity, const void *source, size_t added,
                    size_t size);
void *array_resized(void *items, size_t *count, size_t *capacity, size_t wanted, size_t size);

// Looks at each in turn.
bool indices_hold(const IndexArray *indices, uint32_t index);
// Sorts in rising order and drops repeats.
void indices_sort_unique(IndexArray *indices);
