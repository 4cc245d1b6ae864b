// File lists: paths and options parted by blanks, with comments, quotes and environment variables.
//
// A list may be the vendor's. One that the user named may point to design files anywhere, as lists do; a
// nested one, and all that it names, must stay in the folders named so far. No list may vouch for a module.
#include "load/loader.h"

#include "base/file.h"

typedef struct {
    const char *text;
    Location location;
    bool starts_line;
} Word;

typedef ARRAY(Word) Words;

typedef struct {
    Loader *loader;
    const char *folder; // of the list
    bool is_local;      // paths start from there
    uint64_t depth;
} List;

// $NAME, ${NAME} or $(NAME)
static const char *append_variable(Workspace *workspace, const char *at, Location location, Text *word) {
    bool has_brackets = at[1] == '{' || at[1] == '(';
    const char *name = at + 1 + has_brackets;
    const char *end = scan_class(name, CHARACTER_LETTER | CHARACTER_DIGIT);
    name = arena_string(&workspace->arena, name, (size_t)(end - name));
    const char *value = getenv(name);
    if (!value)
        workspace_error(workspace, "file-list", location, "the environment variable %s is not set", name);
    text_add(word, value ? value : "");
    return end + (has_brackets && (*end == '}' || *end == ')'));
}

static Word read_word(Workspace *workspace, Cursor *cursor) {
    Location location = cursor_location(cursor);
    Text word = {0};
    char quote = 0;
    while (cursor->at < cursor->end && *cursor->at != '\n' &&
           (quote || !character_is(*cursor->at, CHARACTER_SPACE))) {
        const char *at = cursor->at++;
        if (*at == '$' && (character_is(at[1], CHARACTER_LETTER) || at[1] == '{' || at[1] == '('))
            cursor->at = append_variable(workspace, at, location, &word);
        else if (quote ? *at == quote : *at == '"' || (*at == '\'' && !word.count))
            quote = (char)(quote ? 0 : *at);
        else if (*at == '\\' && at[1] == ' ')
            array_push(&word, *cursor->at++);
        else if (*at != '\\' || !character_is(at[1], CHARACTER_SPACE))
            array_push(&word, (char)(*at == '\\' ? '/' : *at));
    }
    Word result = {arena_string(&workspace->arena, word.items, word.count), location, false};
    array_free(&word);
    return result;
}

static Words read_words(Workspace *workspace, const Source *source) {
    Words words = {0};
    bool starts_line = true;
    for (Cursor cursor = cursor_start(source); cursor.at < cursor.end;) {
        const char *at = cursor.at;
        cursor.at = *at == '#' ? scan_line(at, cursor.end) : scan_comment(at, cursor.end);
        if (cursor.at == at && character_is(*at, CHARACTER_SPACE)) {
            starts_line |= *at == '\n' || *at == '\r';
            cursor.at++;
        } else if (cursor.at == at) {
            Word word = read_word(workspace, &cursor);
            word.starts_line = starts_line;
            starts_line = false;
            if (*word.text)
                array_push(&words, word);
        }
    }
    return words;
}

// A list meant for -F is often given with -f, so a path that is not found is tried from the list's folder.
static const char *resolve(const List *list, const char *path) {
    const char *local = path_join(&list->loader->workspace->arena, list->folder, path);
    return list->is_local || (!path_exists(path) && path_exists(local)) ? local : path;
}

// Makes the path relative to the working folder. False after an error.
static bool admit(const List *list, const char **path, bool is_folder, Location location) {
    Loader *loader = list->loader;
    *path = resolve(list, *path);
    if (!path_exists(*path)) {
        // The path is not repeated, since it may hold the value of an environment variable.
        diagnose(&loader->workspace->diagnostics, is_folder ? SEVERITY_WARNING : SEVERITY_ERROR, "file",
                 location, "cannot find this %s", is_folder ? "folder" : "file");
        return false;
    }
    if (!list->depth && path_is_folder(*path) == is_folder)
        access_allow(loader, is_folder ? *path : path_folder(&loader->workspace->arena, *path), true);
    if (!access_allows(loader, *path))
        access_refuse(loader, *path, location);
    return access_allows(loader, *path);
}

static void admit_all(const List *list, StringArray *paths, bool are_folders, Location location) {
    size_t kept = 0;
    for (size_t i = 0; i < paths->count; i++)
        if (admit(list, &paths->items[i], are_folders, location))
            paths->items[kept++] = paths->items[i];
    paths->count = kept;
}

static void open_list(Loader *loader, const char *path, bool is_local, uint64_t depth, Location location);

static void take_entry(const List *list, LoadOptions *entry, Location location) {
    Loader *loader = list->loader;
    List nested = *list;
    nested.depth++;
    admit_all(list, &entry->inputs, false, location);
    admit_all(list, &entry->library_files, false, location);
    admit_all(list, &entry->liberty_files, false, location);
    admit_all(list, &entry->include_folders, true, location);
    admit_all(list, &entry->library_folders, true, location);
    admit_all(&nested, &entry->file_lists, false, location);
    admit_all(&nested, &entry->local_file_lists, false, location);
    if (entry->file_lists.count)
        open_list(loader, array_pop(&entry->file_lists), false, nested.depth, location);
    if (entry->local_file_lists.count)
        open_list(loader, array_pop(&entry->local_file_lists), true, nested.depth, location);
    if (entry->blackboxes.count || entry->allowed_folders.count)
        workspace_error(loader->workspace, "file-list", location, "this option belongs on the command line");
    else
        load_options_add(&loader->options, entry);
}

// A path with blanks in it may stand unquoted on a line of its own. Returns the words that it takes.
static size_t join_path(const List *list, const Word *words, size_t count, const char **path) {
    enum { MOST_BLANKS = 16 };
    const char *joined = *path;
    for (size_t i = 1;
         i < MIN_OF(count, MOST_BLANKS) && !words[i].starts_line && !path_exists(resolve(list, *path)); i++) {
        joined = arena_format(&list->loader->workspace->arena, "%s %s", joined, words[i].text);
        if (path_exists(resolve(list, joined))) {
            *path = joined;
            return i + 1;
        }
    }
    return 1;
}

static void open_list(Loader *loader, const char *path, bool is_local, uint64_t depth, Location location) {
    Workspace *workspace = loader->workspace;
    const Source *source = workspace_allows(workspace, LIMIT_INCLUDE_DEPTH, depth, location)
                               ? access_read(loader, path, (Span){location, location})
                               : NULL;
    // A list that comes up again, even within itself, has nothing more to add.
    if (!source || map_get(&loader->included_texts, (uintptr_t)source->text) != MAP_ABSENT)
        return;
    map_put(&loader->included_texts, (uintptr_t)source->text, true);
    List list = {loader, path_folder(&workspace->arena, path), is_local, depth};
    Words words = read_words(workspace, source);
    bool is_valid = !diagnostics_failed(&workspace->diagnostics);
    for (size_t i = 0, used = 0; is_valid && i < words.count; i += used) {
        const Word *word = &words.items[i];
        size_t left = words.count - i;
        const char *texts[] = {word[0].text, left > 1 ? word[1].text : NULL};
        LoadOptions entry = {0};
        used = load_options_take(&entry, &workspace->arena, texts, MIN_OF(left, COUNT_OF(texts)));
        if (entry.inputs.count)
            used = join_path(&list, word, left, entry.inputs.items);
        if (!used) {
            workspace_warning(workspace, "file-list", word->location,
                              "passing over this option of another tool");
            // What follows on its line is its value, unless it is a file.
            used = left > 1 && !word[1].starts_line && !strchr("+-", *texts[1]) &&
                           !path_exists(resolve(&list, texts[1]))
                       ? 2
                       : 1;
        }
        take_entry(&list, &entry, word->location);
        load_options_free(&entry);
    }
    array_free(&words);
}

void file_lists_open(Loader *loader) {
    const StringArray *lists[] = {&loader->given->file_lists, &loader->given->local_file_lists};
    for (size_t is_local = 0; is_local < COUNT_OF(lists); is_local++)
        for (size_t i = 0; i < lists[is_local]->count; i++) {
            const char *path = lists[is_local]->items[i];
            access_allow(loader, path_folder(&loader->workspace->arena, path), false);
            open_list(loader, path, is_local, 0, NO_LOCATION);
        }
}
