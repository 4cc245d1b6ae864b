#include "base/array.h"

#include <string.h>

enum { SMALLEST_CAPACITY = 8 };

void *array_grown(void *items, size_t *capacity, size_t wanted, size_t size) {
    size_t grown = MAX_OF(wanted, *capacity * 2);
    grown = MAX_OF(grown, SMALLEST_CAPACITY);
    items = memory_resize(items, grown, size);
    *capacity = grown;
    return items;
}

void *array_spliced(void *items, size_t *count, size_t *capacity, const void *source, size_t added,
                    size_t size) {
    if (!added)
        return items;
    if (*count + added > *capacity)
        items = array_grown(items, capacity, *count + added, size);
    memcpy((char *)items + *count * size, source, added * size);
    *count += added;
    return items;
}

void *array_resized(void *items, size_t *count, size_t *capacity, size_t wanted, size_t size) {
    if (wanted > *capacity)
        items = array_grown(items, capacity, wanted, size);
    if (wanted > *count)
        memset((char *)items + *count * size, 0, (wanted - *count) * size);
    *count = wanted;
    return items;
}

bool indices_hold(const IndexArray *indices, uint32_t index) {
    for (size_t i = 0; i < indices->count; i++)
        if (indices->items[i] == index)
            return true;
    return false;
}

static int compare_indices(const void *a, const void *b) {
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

void indices_sort_unique(IndexArray *indices) {
    array_sort(indices, compare_indices);
    size_t kept = 0;
    for (size_t i = 0; i < indices->count; i++)
        if (!kept || indices->items[kept - 1] != indices->items[i])
            indices->items[kept++] = indices->items[i];
    indices->count = kept;
}
