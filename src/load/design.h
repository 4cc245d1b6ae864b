// The front door: from paths and the usual EDA options to a design that is ready for analysis.
#pragma once

#include "cells/library.h"
#include "circuit/circuit.h"
#include "verilog/syntax.h"

typedef enum { LEVEL_RTL, LEVEL_NETLIST } Level;

// How far a design is taken. .bench and BLIF files always become a circuit.
typedef enum {
    LOAD_CIRCUIT,
    LOAD_HIERARCHY, // parameters, generate and instances are resolved, but nothing is lowered
    LOAD_SYNTAX     // the top is found, but nothing is elaborated
} LoadStage;

// Text to read in place of a file's. `path` is an InputFile's. One that names no file adds a file.
typedef struct {
    const char *path;
    SourceText text;
} Replacement;

// All but `inputs` may be left zero. The options, and all they point to, must outlive the design.
typedef struct {
    StringArray inputs;             // files and folders
    StringArray file_lists;         // -f: paths in them start from the working folder
    StringArray local_file_lists;   // -F: paths in them start from the list's folder
    StringArray include_folders;    // -I, +incdir+
    StringArray defines;            // -D, +define+: NAME or NAME=VALUE
    StringArray library_folders;    // -y
    StringArray library_files;      // -v
    StringArray library_extensions; // +libext+
    StringArray parameters;         // -G: NAME=VALUE, for the top
    StringArray liberty_files;      // --liberty
    StringArray blackboxes;         // --blackbox: modules that the user vouches for
    StringArray allowed_folders;    // --allow-read: further folders that the input may pull files from
    const char *top;                // --top
    Limits limits;                  // --limit
    LoadStage stage;
    const Replacement *replacements;
    size_t replacement_count;
} LoadOptions;

typedef struct {
    const char *path;     // as the user would write it
    uint64_t hash;        // hash_bytes() of its text, unpacked and without a byte-order mark
    const Source *source; // its text
} InputFile;

typedef struct Hierarchy Hierarchy; // elab/hierarchy.h
typedef struct Loader Loader;

// Errors, warnings and what was not read are in workspace.diagnostics.
typedef struct Design {
    Workspace workspace;
    Syntax syntax;              // empty for .bench and BLIF
    const Hierarchy *hierarchy; // NULL for .bench and BLIF, and at LOAD_SYNTAX
    Circuit circuit;            // flat and finished
    bool has_circuit;
    Level level;   // told from the content
    bool is_mixed; // it has a part of the other level too: behaviour in a netlist, or many gates in RTL
    Name top;
    SyntaxNodes modules;    // the definitions that the top can reach, the top first, then packages
    ARRAY(InputFile) files; // all that were read, by path
    const char *build;      // NULL, or for another build what sets it apart: "with DEBUG defined"
    CellLibrary *cells;
    Loader *loader;
} Design;

// Never NULL. Of a design that failed, only the workspace and `files` may be used.
Design *design_load(const LoadOptions *options);
void design_free(Design *design);

static inline bool design_failed(const Design *design) {
    return diagnostics_failed(&design->workspace.diagnostics);
}

// A delivery can hold logic that the usual build leaves out: inactive `ifdef branches, translate_off
// regions, second definitions, spare tops. This loads builds that between them take in that logic, and hands
// each to `visit`; which returns whether to keep it as long as `design`. What no build covers is added to the
// unread of `design`, which therefore may be called clean only after this. Most designs have no other build.
typedef bool BuildVisitor(void *context, Design *build);
void design_visit_other_builds(Design *design, BuildVisitor *visit, void *context);

// Takes the input option at words[0], with its value from words[1] if need be, or else a path. The command
// line and file lists share it. Returns the words used: 0 for an option that it does not know, or if the
// value is missing. Strings that it has to cut out of a word go to `arena`.
size_t load_options_take(LoadOptions *options, Arena *arena, const char *const *words, size_t count);
// Releases the arrays, not the strings.
void load_options_free(LoadOptions *options);
