// Data types. Every value is laid out as one run of bits, packed or not: the leftmost element of an array and
// the first field of a structure are the highest.
#pragma once

#include "elab/elaborator.h"

typedef enum {
    FORM_BIT,
    FORM_ARRAY, // vectors and the integer types too
    FORM_STRUCT,
    FORM_REAL,   // the 64 bits of a double; constants only
    FORM_STRING, // right-aligned in a fixed width; constants only
    FORM_VOID    // also events and class handles
} TypeForm;

typedef struct {
    Name name;
    const Type *type;
    uint64_t offset;
} Field;

struct Type {
    uint32_t id; // equal for equal arrays
    TypeForm form;
    bool is_signed, is_unpacked;
    uint64_t width;
    int32_t left, right;
    const Type *element;
    const Field *fields;
    uint32_t field_count;
    Symbol *const *members; // of an enumeration, which otherwise is its base type
    uint32_t member_count;
};

typedef struct {
    int32_t left, right;
} Bounds;

static inline uint64_t bounds_count(Bounds bounds) {
    return (uint64_t)llabs((int64_t)bounds.left - bounds.right) + 1;
}

static inline Bounds type_bounds(const Type *array) {
    return (Bounds){array->left, array->right};
}

static inline bool type_is_unpacked_array(const Type *type) {
    return type->form == FORM_ARRAY && type->is_unpacked;
}

// What is left without the unpacked dimensions.
const Type *type_word(const Type *type);
const Field *type_field(const Type *type, Name name);

void types_init(Elaborator *elab);
// [width - 1:0], or a single bit.
const Type *type_vector(Elaborator *elab, uint32_t width, bool is_signed);
// `flavour` gives `is_signed` and `is_unpacked`.
const Type *type_array(Elaborator *elab, const Type *element, Bounds bounds, Type flavour,
                       const SyntaxNode *at);

// After a failure these return a single bit, never NULL.
const Type *type_from_syntax(Elaborator *elab, Namespace *space, const SyntaxNode *node);
const Type *type_with_unpacked(Elaborator *elab, Namespace *space, const Type *element,
                               const SyntaxNode *dimensions);
// The type that something in an expression's place names; NULL if it is a value.
const Type *type_named_by(Elaborator *elab, Namespace *space, const SyntaxNode *node);

static inline const Type *type_bit(Elaborator *elab) {
    return elab->vectors[false][1];
}

static inline const Type *type_integer(Elaborator *elab) {
    return type_vector(elab, 32, true);
}
