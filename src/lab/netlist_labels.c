// Compares hashes of the paths, so that a million gates need no million strings.
#include "lab/netlist_labels.h"

bool *gates_named(const Circuit *circuit, const Names *names, Strings listed) {
    bool *is_named = NEW(bool, circuit->gates.count);
    Map hashes = {0};
    Text path = {0};
    for (size_t i = 0; i < listed.count; i++)
        map_put(&hashes, hash_string(listed.items[i]), 0);
    for (size_t gate = 0; gate < circuit->gates.count && listed.count; gate++) {
        path.count = 0;
        circuit_append_path(&path, circuit, names, circuit->gates.items[gate].scope,
                            circuit->gates.items[gate].name, '/');
        is_named[gate] = map_get(&hashes, hash_string(text_string(&path))) != MAP_ABSENT;
    }
    map_free(&hashes);
    array_free(&path);
    return is_named;
}
