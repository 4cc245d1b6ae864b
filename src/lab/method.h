// What a detector gives the lab so that it can be trained and evaluated.
//
// The lab reads each design of the manifests once and has the method turn it into samples. It then trains
// models on subsets of the samples, and judges the others with each model's file. Calls for different
// designs, and for different models, run at the same time. To add a method, list it in lab/methods.c.
#pragma once

#include "base/random.h"
#include "lab/manifest.h"
#include "learn/model_file.h"
#include "load/design.h"
#include "report/outcome.h"

typedef struct Progress Progress;

// Users change a setting with --set NAME=VALUE, and search over it with --set NAME=A,B,C.
typedef struct {
    const char *name;
    const char *standard; // the default, as a user would type it
    double least, most;   // both 0 if it is text
    const char *help;
    const char *grid;    // the values that --grid tries, or NULL
    bool is_whole;       // takes no fraction
    bool shapes_samples; // `prepare` reads it, so it cannot be searched
} SettingInfo;

// In the order of the method's SettingInfo: index it with an enum.
typedef struct {
    const char *text;
    double number;
} Setting;

// Where the Trojan is. Both may be empty.
typedef struct {
    const LineRange *lines;
    size_t line_count;
    Strings gates;
} Truth;

typedef enum { USE_BOTH, USE_TRAINING, USE_TESTING } SampleUse;

// A listed design, or one that the method made from it. Samples never change once they are prepared.
typedef struct {
    void *data;  // the method's own
    double size; // for the size-only baseline, in any unit
    bool is_infected;
    bool is_generated;
    SampleUse use;
    Truth truth;      // what it points to lives in the preparation's arena
    const char *kind; // or NULL
    const char *row;  // where the paper has a table row for each host, its name; NULL for the family

    // Set by the lab.
    const ManifestEntry *entry;
    const char *error; // why the design could not be prepared; methods never see such a sample
    uint32_t number;   // 0 for the listed design, and from 1 for those made from it
    bool has_unread;
    uint32_t family; // keep a family on one side of any inner split, as when choosing a threshold
} Sample;

typedef enum { PROTOCOL_NONE, PROTOCOL_PAPER, PROTOCOL_FAMILY, PROTOCOL_SET, PROTOCOL_FIXED } Protocol;

typedef struct {
    const Manifest *manifest;
    const ManifestEntry *entry;
    Workspace *workspace;       // it and the design are released when `prepare` returns
    Design *design;             // read without error
    const LoadOptions *options; // that it was read with
    const Setting *settings;
    bool is_only_tested; // nothing made from it is trained on
    Protocol protocol;   // PROTOCOL_NONE under `train`
    Random random;       // depends only on the seed and the entry's id
    Arena *arena;        // lasts as long as the samples

    // Comes with the listed design as its one item, labelled: set its `data` and `size`. Push generated
    // samples, with `is_generated`, after it: they belong to its family.
    ARRAY(Sample) samples;
} Preparation;

typedef struct {
    const Sample *const *items;
    size_t count;
} Samples;

typedef struct {
    Samples samples;  // there are infected and clean ones
    Samples held_out; // usually none; only to be measured, for the curves
    const Setting *settings;
    const ModelFile *resumed; // or NULL
    uint64_t seed;
    unsigned jobs;

    ModelWriter writer; // add the model's sections
    Curves curves;      // optional

    Progress *progress; // for training_advance()
    double share_done;
} Training;

// Says that a further `share` of this training, which is 1 in all, is done.
void training_advance(Training *training, double share);

// --protocol paper: samples, generated ones included, are dealt at random into folds.
typedef struct {
    uint32_t folds;  // 0 for the usual four
    uint32_t rounds; // a round tests one fold, and after `folds` of them the samples are dealt again
    bool by_row;     // each row of the paper's table has its own models
    // Clears `chosen` for samples that the paper's setting lacks. May be NULL.
    void (*choose)(Samples samples, const Setting *settings, bool *chosen);
} PaperProtocol;

typedef struct {
    const char *name; // for --method, and in the model file
    const SettingInfo *settings;
    size_t setting_count;
    PaperProtocol paper;
    bool needs_only_syntax; // the design's hierarchy is resolved, but no circuit is built
    bool can_resume;

    // Returns NULL, or why the design cannot be used.
    const char *(*prepare)(Preparation *preparation);
    void (*release)(void *data);
    // Returns NULL, or why it failed.
    const char *(*train)(Training *training);

    // `open` returns NULL or why the model cannot be used; threads share what it gives. `judge` adds findings
    // as a scan would, with places or gate names if it has them, and the lab concludes. All three may be
    // NULL.
    const char *(*open)(const ModelFile *model, void **opened);
    void (*judge)(const void *opened, const Sample *sample, Result *result);
    void (*close)(void *opened);
    // Outside the paper's protocol, listed designs are judged by a whole `scan` with the model. Without
    // `judge`, generated samples serve for training only.
    bool is_judged_by_scan;

    // Adds rows for the samples; a few hundred in all are enough. May be NULL.
    void (*attribute)(const void *opened, Samples samples, Attributions *attributions);
} Method;

// Those in lab/methods.c, as choices of --method.
#define METHOD_NAMES "rtl|netlist|code2vec|seb|forest"

// NULL if there is none of that name.
const Method *method_named(const char *name);
