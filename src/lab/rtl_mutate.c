#include "lab/rtl_mutate.h"

#include <limits.h>

#include "base/file.h"
#include "lab/rewrite/rewriter.h"
#include "load/loader.h"

typedef struct {
    const char *name;
    Rewrite *rewrite;
    bool renames;
} RewriteInfo;

static const RewriteInfo REWRITES[] = {
    {"split-comparisons", split_comparisons, false},
    {"if-to-ternary", turn_if_into_ternary, false},
    {"if-to-case", turn_if_into_case, false},
    {"move", move_logic, false},
    {"reorder", reorder_items, false},
    {"strip-comments", strip_comments, false},
    {"reformat", reformat_text, false},
    {"rename", rename_inner_names, true},
    {"rename-ports", rename_all_names, true},
};

typedef struct {
    const RtlOriginal *original;
    Arena *arena;
    DraftFiles files;
    StringArray real_paths; // by file
    const char *top;
    bool is_renamed, names_files;
} Draft;

bool rtl_mutation_add(RtlMutation *mutation, const char *rewrite) {
    unsigned bits = 0;
    for (size_t i = 0; i < COUNT_OF(REWRITES); i++)
        if (strcmp(rewrite, REWRITES[i].name) == 0 ||
            (strcmp(rewrite, "all") == 0 && REWRITES[i].rewrite != rename_all_names))
            bits |= 1U << i;
    mutation->rewrites |= bits;
    return bits != 0;
}

// ---- Reading ----

// The file itself need not exist, since an injected module may have one of its own.
static const char *real_path(Arena *arena, const char *path) {
    char folder[PATH_MAX];
    return realpath(path_folder(arena, path), folder) ? path_join(arena, folder, path_file_name(path)) : path;
}

static bool is_verilog(const Design *design, const InputFile *file) {
    FileKind kind = file_kind(file->path);
    bool is_read_by_call = *sources_span_text(&design->workspace.sources, file->source->use).bytes == '$';
    return kind == FILE_SOURCE || kind == FILE_HEADER || (kind == FILE_OTHER && !is_read_by_call);
}

static void label_lines(Draft *draft, DraftFile *file, const char *path, const Source *source) {
    const RtlOriginal *original = draft->original;
    for (const LineRange *range = original->lines; range < original->lines + original->line_count; range++) {
        const char *named =
            original->line_folder ? path_join(draft->arena, original->line_folder, range->file) : range->file;
        if (strcmp(path_file_name(named), path_file_name(path)) != 0 ||
            strcmp(real_path(draft->arena, named), path) != 0)
            continue;
        for (uint32_t number = range->first; number <= MIN_OF(range->last, source_line_count(source));
             number++) {
            SourceText line = source_line(source, number);
            if (line.length)
                memset(file->labels.items + (line.bytes - source->text), true, line.length);
        }
    }
}

static void read_files(Draft *draft) {
    const Design *design = draft->original->design;
    for (size_t i = 0; i < design->files.count; i++) {
        const InputFile *input = &design->files.items[i];
        if (file_kind(input->path) == FILE_LIST)
            continue;
        DraftFile file = {input->path, .is_verilog = is_verilog(design, input)};
        text_append(&file.text, input->source->text, input->source->length);
        array_resize(&file.labels, file.text.count);
        array_push(&draft->real_paths, real_path(draft->arena, input->path));
        label_lines(draft, &file, array_last(&draft->real_paths), input->source);
        array_push(&draft->files, file);
    }
}

// ---- Rewriting ----

static const char *failure(Arena *arena, Design *design, const char *after) {
    if (!design_failed(design))
        return NULL;
    return arena_format(arena, "it cannot be read after %s: %s", after,
                        workspace_first_error(&design->workspace));
}

static const char *run_rewrite(Draft *draft, const RewriteInfo *info, double share, Random *random) {
    Replacement *texts = NEW(Replacement, draft->files.count);
    for (size_t i = 0; i < draft->files.count; i++) {
        DraftFile *file = &draft->files.items[i];
        texts[i] = (Replacement){file->path, {text_string(&file->text), file->text.count}};
    }
    LoadOptions options = *draft->original->options;
    options.stage = LOAD_SYNTAX;
    options.top = draft->top;
    options.replacements = texts;
    options.replacement_count = draft->files.count;
    Design *design = design_load(&options);
    const char *problem = failure(draft->arena, design, "an earlier rewrite");
    if (!problem) {
        Rewriter rewriter = {design, &draft->files,    &options, {random_word(random)},
                             share,  .top = draft->top};
        rewriter_run(&rewriter, info->rewrite);
        draft->top = arena_string(draft->arena, rewriter.top, strlen(rewriter.top));
        draft->is_renamed |= info->renames;
    }
    design_free(design);
    free(texts);
    return problem;
}

// ---- Writing ----

static size_t common_folder_length(const StringArray *paths) {
    const char *first = paths->items[0];
    size_t length = (size_t)(path_file_name(first) - first);
    for (size_t i = 1; i < paths->count; i++)
        while (length && (first[length - 1] != '/' || strncmp(first, paths->items[i], length) != 0))
            length--;
    return length;
}

// An `include or a $readmemh call finds files by their names, and from the folder of the file that asks.
static bool names_any_file(Draft *draft) {
    for (size_t i = 0; i < draft->files.count; i++) {
        const char *text = text_string(&draft->files.items[i].text);
        if (strstr(text, "`include") || strstr(text, "$readmem"))
            return true;
    }
    return false;
}

// Numbers keep the order in which files are read.
static const char *name_in_folder(const Draft *draft, size_t file, size_t common_length) {
    const char *path = draft->real_paths.items[file] + common_length;
    size_t length = strlen(path) - (string_ends_with(path, ".gz") ? strlen(".gz") : 0);
    path = arena_string(draft->arena, path, length);
    if (draft->is_renamed && !draft->names_files && file_kind(path) == FILE_SOURCE)
        return arena_format(draft->arena, "%05zu%s", file + 1, strrchr(path, '.'));
    bool lacks_extension = file_kind(path) == FILE_OTHER && !draft->names_files;
    return lacks_extension ? arena_format(draft->arena, "%s.v", path) : path;
}

typedef ARRAY(LineRange) LineRanges;

// A blank line does not end a range.
static void add_labelled_lines(LineRanges *ranges, const DraftFile *file, const char *name) {
    uint32_t line = 1;
    uint32_t last_written = 0;
    bool is_open = false;
    for (size_t at = 0; at < file->text.count; at++) {
        char byte = file->text.items[at];
        line += byte == '\n' ||
                (byte == '\r' && (at + 1 == file->text.count || file->text.items[at + 1] != '\n'));
        if (character_is(byte, CHARACTER_SPACE))
            continue;
        is_open = is_open && (last_written == line || array_last(ranges).last == last_written);
        last_written = line;
        if (file->labels.items[at] && !is_open)
            array_push(ranges, {name, line, line});
        if (file->labels.items[at])
            array_last(ranges).last = line;
        is_open |= file->labels.items[at];
    }
}

static const char *write_files(Draft *draft, const char *folder, ManifestEntry *entry) {
    Arena *arena = draft->arena;
    size_t common_length = common_folder_length(&draft->real_paths);
    draft->names_files = names_any_file(draft);
    LineRanges lines = {0};
    const char *problem = NULL;
    for (size_t i = 0; i < draft->files.count && !problem; i++) {
        DraftFile *file = &draft->files.items[i];
        const char *name = name_in_folder(draft, i, common_length);
        const char *path = path_join(arena, folder, name);
        int error = file_make_folder(path_folder(arena, path));
        error = error ? error : file_write(path, text_string(&file->text), file->text.count);
        problem = error ? arena_format(arena, "cannot write %s: %s", path, file_error_text(error)) : NULL;
        add_labelled_lines(&lines, file, name);
    }
    const StringArray *defines = &draft->original->options->defines;
    entry->defines = (Strings){defines->items, defines->count};
    entry->top = draft->top;
    entry->lines = arena_copy(arena, lines.items, lines.count, sizeof(LineRange));
    entry->line_count = lines.count;
    array_free(&lines);
    return problem;
}

// As the manifest's row will have it read.
static const char *check_folder(const Draft *draft, const char *folder) {
    LoadOptions options = {.inputs = {&folder, 1, 1},
                           .defines = draft->original->options->defines,
                           .top = draft->top,
                           .limits = draft->original->options->limits,
                           .stage = LOAD_HIERARCHY};
    Design *design = design_load(&options);
    const char *problem = failure(draft->arena, design, "it was written");
    design_free(design);
    return problem;
}

const char *rtl_mutate(const RtlOriginal *original, const RtlMutation *mutation, Random *random,
                       const char *folder, Arena *arena, ManifestEntry *entry) {
    const char *top = names_text(&original->design->workspace.names, original->design->top);
    Draft draft = {original, arena, .top = arena_string(arena, top, strlen(top))};
    read_files(&draft);
    const char *problem = NULL;
    for (size_t i = 0; i < COUNT_OF(REWRITES) && !problem; i++)
        if (mutation->rewrites >> i & 1)
            problem = run_rewrite(&draft, &REWRITES[i], mutation->share, random);
    problem = problem ? problem : write_files(&draft, folder, entry);
    problem = problem ? problem : check_folder(&draft, folder);
    for (size_t i = 0; i < draft.files.count; i++) {
        array_free(&draft.files.items[i].text);
        array_free(&draft.files.items[i].labels);
    }
    array_free(&draft.files);
    array_free(&draft.real_paths);
    return problem;
}
