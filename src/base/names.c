#include "base/names.h"

static bool spells(const Names *names, Name name, const char *bytes, size_t length) {
    return names_length(names, name) == length && memcmp(names_text(names, name), bytes, length) == 0;
}

// Texts with one hash take its successive values, so that a crafted collision cannot merge two names.
Name names_intern(Names *names, const char *bytes, size_t length) {
    if (!length)
        return NO_NAME;
    Name fresh = (Name)names->entries.count + 1;
    for (uint64_t key = hash_bytes(bytes, length);; key++) {
        Name name = map_intern(&names->by_hash, key, fresh);
        if (name == fresh) {
            array_push(&names->entries, {arena_string(&names->texts, bytes, length), (uint32_t)length});
            return name;
        }
        if (spells(names, name, bytes, length))
            return name;
    }
}

Name names_intern_string(Names *names, const char *string) {
    return names_intern(names, string, strlen(string));
}

Name names_find(const Names *names, const char *bytes, size_t length) {
    for (uint64_t key = hash_bytes(bytes, length);; key++) {
        Name name = map_get(&names->by_hash, key);
        if (name == MAP_ABSENT)
            return NO_NAME;
        if (spells(names, name, bytes, length))
            return name;
    }
}

void names_free(Names *names) {
    arena_free(&names->texts);
    array_free(&names->entries);
    map_free(&names->by_hash);
}
