// Path-contexts: pairs of leaves of the flat AST, with the path between them.
//
// All pairs would be quadratic. So where two subtrees meet under a node, each leaf of the later one is paired
// with the first two leaves of the sibling before it, and of the node's head (a process's events, a
// condition, a selector). With paths of at most twelve nodes, that is at most 48 contexts for a leaf.
#pragma once

#include "detect/flat_ast.h"
#include "learn/code2vec.h"

enum { MAX_PATH_NODES = 12 };

// The nodes that the two leaves hang under.
typedef struct {
    uint32_t from, to;
} LeafPair;

typedef ARRAY(LeafPair) LeafPairs;

// The hashes in a triple depend only on the text of the leaves and of the path.
typedef struct {
    const Names *names;
    FlatAst ast;
    uint32_t *token_hashes; // by Name
    TripleArray triples;    // distinct, in the order in which they first occur
} PathContexts;

static inline uint64_t triple_key(Triple triple) {
    return map_pair(triple.from, triple.to) + triple.path * 0x9e3779b97f4a7c15ULL;
}

// The design has a hierarchy.
PathContexts path_contexts_extract(Design *design);
void path_contexts_free(PathContexts *contexts);

// Fills places[n], which is empty, with the first `most` occurrences of wanted[n].
void path_contexts_locate(const PathContexts *contexts, const Triple *wanted, size_t count, size_t most,
                          LeafPairs *places);

typedef struct {
    uint32_t nodes[MAX_PATH_NODES];
    size_t count;
    size_t top; // the index of the highest node
} AstPath;

AstPath path_between(const FlatAst *ast, LeafPair leaves);
void path_append_text(Text *text, const FlatAst *ast, const AstPath *path, char separator);
