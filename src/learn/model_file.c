// A model file is a header, a table of sections, and the sections. Numbers are little-endian.
#include "learn/model_file.h"

#include <assert.h>
#include <stdio.h>

#include "base/file.h"
#include "base/hash.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "sections are used in place");

enum { FORMAT_VERSION = 1, SECTION_ALIGNMENT = 8, MAX_MODEL_BYTES = 1 << 30 };

// The line ending shows up a copy that was made in text mode.
static const char MAGIC[8] = {'h', 't', 's', 'c', 'a', 'n', '\r', '\n'};

typedef struct {
    char magic[sizeof MAGIC];
    uint64_t checksum; // of all that follows it
    uint32_t version, section_count;
    uint64_t length;
    ModelTag method;
} Header;

static uint64_t checksum_of(const char *bytes, size_t length) {
    return hash_bytes(bytes + offsetof(Header, version), length - offsetof(Header, version));
}

static const ModelSection *section_table(const Header *header) {
    return (const ModelSection *)(header + 1);
}

static bool tag_ends(const ModelTag *tag) {
    return tag->text[MODEL_NAME_SIZE - 1] == '\0';
}

static bool sections_fit(const Header *header) {
    uint64_t room = header->length - sizeof *header;
    if (header->section_count > room / sizeof(ModelSection))
        return false;
    room -= header->section_count * sizeof(ModelSection);
    for (uint32_t index = 0; index < header->section_count; index++) {
        const ModelSection *section = &section_table(header)[index];
        if (!tag_ends(&section->tag) || section->offset % SECTION_ALIGNMENT || section->offset > room ||
            section->length > room - section->offset)
            return false;
    }
    return true;
}

static ModelFile view_of(const void *bytes) {
    const Header *header = bytes;
    return (ModelFile){bytes, header->length, header->method.text, header->checksum, NULL};
}

const char *model_file_embedded(ModelFile *model, const void *bytes, size_t length) {
    *model = (ModelFile){0};
    const Header *header = bytes;
    if (length < sizeof *header || memcmp(header->magic, MAGIC, sizeof MAGIC) != 0)
        return "it is not an htscan model";
    if (header->version != FORMAT_VERSION)
        return "it is in the format of another version of htscan; train it again";
    if (header->length > length)
        return "it is damaged: its end is missing";
    if (header->length < length || !tag_ends(&header->method) || !sections_fit(header))
        return "it is damaged: its table of contents does not fit";
    *model = view_of(bytes);
    return NULL;
}

const char *model_file_load(ModelFile *model, const char *path) {
    Text contents = {0};
    int error = file_read(path, MAX_MODEL_BYTES, &contents);
    const char *problem =
        error ? file_error_text(error) : model_file_embedded(model, contents.items, contents.count);
    if (!problem && checksum_of(model->bytes, model->length) != model->checksum)
        problem = "it is damaged: its checksum does not match";
    if (problem) {
        array_free(&contents);
        *model = (ModelFile){0};
    }
    model->owned = contents.items;
    return problem;
}

const char *model_file_save(const ModelFile *model, const char *path) {
    int error = file_write(path, model->bytes, model->length);
    return error ? file_error_text(error) : NULL;
}

void model_file_free(ModelFile *model) {
    free(model->owned);
    *model = (ModelFile){0};
}

const ModelSection *model_file_sections(const ModelFile *model, size_t *count) {
    const Header *header = (const Header *)model->bytes;
    *count = header ? header->section_count : 0;
    return header ? section_table(header) : NULL;
}

const void *model_file_array(const ModelFile *model, const char *tag, size_t item_size, size_t *count) {
    size_t section_count = 0;
    const ModelSection *table = model_file_sections(model, &section_count);
    *count = 0;
    for (size_t index = 0; index < section_count; index++) {
        if (strcmp(table[index].tag.text, tag) == 0 && table[index].length % item_size == 0) {
            *count = table[index].length / item_size;
            return (const char *)(table + section_count) + table[index].offset;
        }
    }
    return NULL;
}

const void *model_file_record(const ModelFile *model, const char *tag, size_t size) {
    size_t length = 0;
    const void *bytes = model_file_array(model, tag, 1, &length);
    return length == size ? bytes : NULL;
}

static ModelTag whole_tag(const char *name) {
    ModelTag tag = {{0}};
    assert(strlen(name) < MODEL_NAME_SIZE);
    (void)snprintf(tag.text, sizeof tag.text, "%s", name);
    return tag;
}

ModelTag model_tag(const char *component, const char *part) {
    ModelTag tag = {{0}};
    if (snprintf(tag.text, sizeof tag.text, "%s.%s", component, part) >= MODEL_NAME_SIZE)
        assert(!"tags are the program's own, and short");
    return tag;
}

void model_writer_add(ModelWriter *writer, const char *tag, const void *bytes, size_t length) {
    Text *contents = &writer->contents;
    array_resize(contents, (contents->count + SECTION_ALIGNMENT - 1) / SECTION_ALIGNMENT * SECTION_ALIGNMENT);
    array_push(&writer->sections, (ModelSection){whole_tag(tag), contents->count, length});
    text_append(contents, bytes, length);
}

ModelFile model_writer_finish(ModelWriter *writer, const char *method) {
    size_t table_bytes = writer->sections.count * sizeof(ModelSection);
    Header header = {.version = FORMAT_VERSION,
                     .section_count = (uint32_t)writer->sections.count,
                     .length = sizeof header + table_bytes + writer->contents.count,
                     .method = whole_tag(method)};
    memcpy(header.magic, MAGIC, sizeof MAGIC);
    Text file = {0};
    text_append(&file, (const char *)&header, sizeof header);
    text_append(&file, (const char *)writer->sections.items, table_bytes);
    text_append(&file, writer->contents.items, writer->contents.count);
    model_writer_free(writer);
    ((Header *)file.items)->checksum = checksum_of(file.items, file.count);
    ModelFile model = view_of(file.items);
    model.owned = file.items;
    return model;
}

void model_writer_free(ModelWriter *writer) {
    array_free(&writer->sections);
    array_free(&writer->contents);
}
