// htscan paths: the distinct path-contexts of a design, for other tools and for a look at what a model sees.
#include "cli/input.h"
#include "cli/output.h"
#include "detect/path_contexts.h"
#include "detect/path_detector.h"

static const Option OPTIONS[] = {END_OF_OPTIONS};

// Spaces and commas are the format's separators.
static void append_token(Text *text, const Names *names, Name token) {
    const char *bytes = names_text(names, token);
    for (size_t index = 0; index < names_length(names, token); index++) {
        unsigned char byte = (unsigned char)bytes[index];
        if (byte <= ' ' || byte > '~' || byte == ',' || byte == '%')
            text_format(text, "%%%02X", byte);
        else
            array_push(text, bytes[index]);
    }
}

static Status write_text(Arguments *arguments, Name top, const PathContexts *contexts,
                         const LeafPairs *places) {
    const FlatAst *ast = &contexts->ast;
    Text text = {0};
    append_token(&text, contexts->names, top);
    for (size_t index = 0; index < contexts->triples.count; index++) {
        LeafPair leaves = places[index].items[0];
        AstPath path = path_between(ast, leaves);
        text_add(&text, " ");
        append_token(&text, contexts->names, ast->items[leaves.from].token);
        text_add(&text, ",");
        path_append_text(&text, ast, &path, '|');
        text_add(&text, ",");
        append_token(&text, contexts->names, ast->items[leaves.to].token);
    }
    text_add(&text, "\n");
    return output_text(arguments, &text);
}

static json_t *context_json(const Sources *sources, const PathContexts *contexts, const LeafPairs *places) {
    const AstNode *nodes = contexts->ast.items;
    json_t *list = json_array();
    for (const LeafPair *pair = places->items; pair < places->items + places->count; pair++) {
        Position from = sources_position(sources, nodes[pair->from].statement.begin);
        Position to = sources_position(sources, nodes[pair->to].statement.begin);
        json_array_append_new(list,
                              json_pack("{so so so}", "file", json_text(to.file ? to.file->name : NULL),
                                        "from_line", json_count(from.line), "to_line", json_count(to.line)));
    }
    Text text = {0};
    AstPath path = path_between(&contexts->ast, places->items[0]);
    path_append_text(&text, &contexts->ast, &path, ' ');
    json_t *context = json_pack(
        "{so ss so so}", "from", json_text(names_text(contexts->names, nodes[places->items[0].from].token)),
        "path", text_string(&text), "to",
        json_text(names_text(contexts->names, nodes[places->items[0].to].token)), "places", list);
    array_free(&text);
    return context;
}

static Status write_json(Arguments *arguments, const Design *design, const PathContexts *contexts,
                         const LeafPairs *places) {
    json_t *list = json_array();
    for (size_t index = 0; index < contexts->triples.count; index++)
        json_array_append_new(list, context_json(&design->workspace.sources, contexts, &places[index]));
    return output_json(arguments,
                       json_pack("{so so so}", "top", json_text(names_text(contexts->names, design->top)),
                                 "contexts", list, "unread", json_unread(&design->workspace)));
}

static Status list_paths(Arguments *arguments, Design *design) {
    const char *refusal = path_detector_refusal(design);
    if (refusal)
        return fail("%s", refusal);
    bool is_json = option_is(arguments, "--format", "json");
    PathContexts contexts = path_contexts_extract(design);
    size_t count = contexts.triples.count;
    LeafPairs *places = NEW(LeafPairs, count);
    path_contexts_locate(&contexts, contexts.triples.items, count, is_json ? SIZE_MAX : 1, places);
    Status status = is_json ? write_json(arguments, design, &contexts, places)
                            : write_text(arguments, design->top, &contexts, places);
    for (size_t index = 0; index < count; index++)
        array_free(&places[index]);
    free(places);
    path_contexts_free(&contexts);
    return status;
}

static Status run(Arguments *arguments) {
    return input_run(arguments, LOAD_HIERARCHY, list_paths);
}

const Command PATHS_COMMAND = {
    .name = "paths",
    .operands = "INPUT...",
    .summary = "list a design's path-contexts",
    .description = "Prints one line in code2vec's format: the top's name, then each distinct context as "
                   "LEAF,NODE|NODE|...,LEAF. In a leaf, spaces, commas, percent signs and bytes that are not "
                   "printable ASCII are written as %XX. JSON gives the places of each context too.",
    .examples = "htscan paths ip/ > ip.c2v\n"
                "# one context a line\n"
                "htscan paths uart.v | tr ' ' '\\n'",
    .options = OPTIONS,
    .reads_design = true,
    .run = run,
};
