// The one container for trained models: a checksummed header and tagged sections of plain numbers.
//
// Sections are used where they lie, so opening an embedded model costs nothing. A checksum only catches
// accidents: whoever reads a section still checks every index in it. Functions that can fail return NULL
// or the reason, worded to follow "cannot use MODEL: ".
#pragma once

#include "base/text.h"

// Tags and method names are shorter than this.
enum { MODEL_NAME_SIZE = 32 };

// A zeroed ModelFile has no sections. It is never changed once open, so threads may share it.
typedef struct {
    const char *bytes;
    size_t length;
    const char *method; // such as "code2vec"
    uint64_t checksum;  // identifies the model in reports
    char *owned;
} ModelFile;

// For a model that is part of the program. The bytes are aligned to 8 and outlive the model. The checksum
// is not compared, so that a scan touches only the pages that it needs.
const char *model_file_embedded(ModelFile *model, const void *bytes, size_t length);
const char *model_file_load(ModelFile *model, const char *path);
// After a failure the earlier file is whole.
const char *model_file_save(const ModelFile *model, const char *path);
void model_file_free(ModelFile *model);

// The section as `*count` items, aligned to 8. NULL if it is missing or is no whole number of items.
const void *model_file_array(const ModelFile *model, const char *tag, size_t item_size, size_t *count);
// The section, or NULL unless it has exactly `size` bytes.
const void *model_file_record(const ModelFile *model, const char *tag, size_t size);

// A tag made of two parts, for a component that can occur in several kinds of model.
typedef struct {
    char text[MODEL_NAME_SIZE];
} ModelTag;
ModelTag model_tag(const char *component, const char *part);

typedef struct {
    ModelTag tag;
    uint64_t offset, length; // from the end of the table of sections
} ModelSection;

const ModelSection *model_file_sections(const ModelFile *model, size_t *count);

// A zeroed ModelWriter is empty.
typedef struct {
    ARRAY(ModelSection) sections;
    Text contents;
} ModelWriter;

// Copies the bytes. Structs must have no padding, so that equal models are equal files.
void model_writer_add(ModelWriter *writer, const char *tag, const void *bytes, size_t length);
// Leaves the writer empty. The model is byte for byte what model_file_save() writes.
ModelFile model_writer_finish(ModelWriter *writer, const char *method);
void model_writer_free(ModelWriter *writer);
