// Forged models, through to a scan. The checksum is passed over, as a forger would mend it.
//
// A model is too large to be an input, so the input is a list of changes to one of the default models. Each
// picks a section first, or the large tables of weights would take nearly all of them.
#include "base/embedded.h"
#include "detect/scan.h"

typedef struct __attribute__((packed)) {
    uint8_t section;
    uint32_t offset;
    uint8_t flipped;
} Change;

static const char *const MODELS[] = {"models/rtl.model", "models/netlist.model", "models/code2vec.model",
                                     "models/seb.model"};

// Applying the changes again undoes them. One choice past the last section is the header and the table.
static void flip(char *bytes, const ModelFile *original, const Change *changes, size_t count) {
    size_t section_count = 0;
    const ModelSection *sections = model_file_sections(original, &section_count);
    size_t contents = (size_t)((const char *)(sections + section_count) - original->bytes);
    for (const Change *change = changes; change < changes + count; change++) {
        size_t chosen = change->section % (section_count + 1);
        size_t start = chosen < section_count ? contents + sections[chosen].offset : 0;
        size_t length = chosen < section_count ? sections[chosen].length : contents;
        if (length)
            bytes[start + change->offset % length] ^= (char)change->flipped;
    }
}

static void scan_with(const ModelFile *model, const char *method) {
    const char *path = FIXTURES "/lab/labelled.v";
    LoadOptions load = {.inputs = {&path, 1, 1}};
    ScanOptions options = {.method = method, .models = model, .model_count = 1, .jobs = 1};
    Design *design = design_load(&load);
    Scan scan;
    scan_design(&scan, design, &options);
    scan_free(&scan);
    design_free(design);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    static char *copies[COUNT_OF(MODELS)];
    size_t chosen = length ? bytes[0] % COUNT_OF(MODELS) : 0;
    EmbeddedFile file = embedded_file(MODELS[chosen]);
    ModelFile original;
    ModelFile forged;
    if (!length || model_file_embedded(&original, file.bytes, file.length))
        return 0;
    if (!copies[chosen])
        copies[chosen] = memory_copy(file.bytes, file.length, 1);
    const Change *changes = (const Change *)(bytes + 1);
    flip(copies[chosen], &original, changes, (length - 1) / sizeof *changes);
    if (!model_file_embedded(&forged, copies[chosen], file.length))
        scan_with(&forged, original.method);
    flip(copies[chosen], &original, changes, (length - 1) / sizeof *changes);
    return 0;
}
