// What the steps of loading share. In order: file lists are opened (file_list.c), folders are walked
// (gather.c), sources are put in order (order.c) and parsed (sources.c), and the top is found (modules.c).
// Every file is reached through access.c, which keeps the input inside the folders that the user named.
#pragma once

#include "cells/library.h"
#include "elab/elab.h"
#include "load/design.h"
#include "verilog/reader.h"

// What a file's name suggests.
typedef enum {
    FILE_OTHER,
    FILE_SOURCE,
    FILE_HEADER,
    FILE_NETLIST, // .bench or BLIF
    FILE_LIBERTY,
    FILE_DATA,
    FILE_LIST,
    FILE_FOREIGN, // a design in a language or format that is not read
    FILE_ENCRYPTED
} FileKind;

// A file that the input consists of.
typedef struct {
    const Source *source;
    FileKind kind;
    bool is_named; // on the command line or in a list, and not just met in a folder
    bool is_library;
    bool holds_definitions, is_included; // see order.c
} Unit;

typedef ARRAY(Unit) Units;

typedef struct {
    const char *real_path;
    bool is_from_list; // named by a file list, which may be the vendor's: only design files are read there
} Root;

typedef struct {
    const char *macro; // "" for translate_off
    bool is_defined;
} BuildSetting;

// How a build departs from the usual one.
typedef struct {
    const BuildSetting *settings;
    size_t setting_count;
    uint32_t definition; // which of several definitions of a module counts
    bool skips_verilog;
} Variant;

// A module, interface or primitive, in the definition that counts.
typedef struct {
    const SyntaxNode *node;
    IndexArray children; // the modules that it names, in any branch of a generate
    uint64_t size;       // 0 until modules_size() is asked
    uint32_t parents;    // that are not testbenches
    bool is_testbench;
    bool is_bench_model;      // a testbench instantiates it, and it makes stimulus of its own
    bool is_given_parameters; // by some instance
} Module;

struct Loader {
    Design *design;
    Workspace *workspace;
    const LoadOptions *given;
    LoadOptions options; // with what the file lists add
    Variant variant;
    const Design *usual; // for another build

    ARRAY(Root) roots;
    Map allowed_folders;   // as they were written
    Map files_by_identity; // hash of device and inode -> index in `opened`
    ARRAY(const Source *) opened;
    Map lookups;                 // hash of a name and the file that asks for it -> index in `opened`
    Map included_texts;          // the address of each text that was included
    StringArray walked;          // every file in the named folders
    IndexArray walked_namesakes; // by place in `walked`: the one before with the same name, or MAP_ABSENT
    Map walked_by_name;

    Units sources, netlists;
    const Source *netlist; // the one that was read, if any
    VerilogReader *reader;

    Hierarchy *hierarchy;

    ARRAY(Module) modules;
    Map modules_by_name;
    IndexArray parents_first;          // places in `modules`
    uint32_t most_definitions;         // of one name, that differ
    const SyntaxNode *last_definition; // of that name
    ARRAY(Design *) kept_builds;
};

// ---- options.c ----

// Appends the lists of `more`. A top that is already set stays.
void load_options_add(LoadOptions *options, const LoadOptions *more);

// ---- access.c ----

FileKind file_kind(const char *path);
// A hash of the last part of the path, whatever its case.
uint64_t file_name_key(const char *path);
// Opens a folder to the input. False if there is no such folder.
bool access_allow(Loader *loader, const char *folder, bool is_from_list);
bool access_allows(const Loader *loader, const char *path);
// Records the error for a path that the input asked for and that lies outside.
void access_refuse(Loader *loader, const char *path, Location location);
// Reads a file once, under whatever path. NULL after an error.
const Source *access_read(Loader *loader, const char *path, Span asked_by);
// Makes a file in a named folder known to the search for includes and data.
void access_note_file(Loader *loader, const char *path);
IncludeOpener access_open_include;
const Source *access_open_data(void *loader, const char *path, Span call);

// ---- file_list.c ----

// Adds what the lists of the options hold to the options.
void file_lists_open(Loader *loader);

// ---- gather.c ----

// Fills `sources` and `netlists`, and reads Liberty files.
void gather_inputs(Loader *loader);

// ---- order.c ----

void order_sources(Loader *loader);

// ---- sources.c ----

// Parses the sources, and the library files that they need.
void sources_parse(Loader *loader);

// ---- modules.c ----

// Settles which definitions count, and fills `modules`.
void modules_survey(Loader *loader);
// NULL if there is no module.
const Module *modules_likeliest_top(const Loader *loader);
const Module *modules_find(const Loader *loader, Name name);
// The places in `modules` of all that `top` can reach, itself first.
IndexArray modules_reached(const Loader *loader, const Module *top);

// Of its own text, in statements and gates.
uint64_t modules_size(const Loader *loader, const Module *module);
uint64_t modules_reached_size(const Loader *loader, const Module *top);

// ---- level.c ----

// Sets the design's `level` and `is_mixed` from its `modules`.
void level_find(Design *design);

// ---- design.c ----

// Goes as far as the syntax. Never NULL.
Design *design_read(const LoadOptions *options, const Design *usual, Variant variant);
// Takes a design that was read to its stage, in place of any earlier top.
// The modules named in `left_out` become black boxes.
void design_build(Design *design, const Module *top, const IndexArray *left_out);
// One of `files`, or NULL.
const Source *design_file(const Design *design, const char *path);

// Reads the file at that place in Loader.netlists.
void design_build_netlist(Design *design, size_t place, Name top);
