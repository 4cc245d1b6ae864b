// One pass over a design's text. A rewrite reads the syntax tree and lays patches over spans; a patch is put
// together from new text and from copies of other spans, in which later patches apply too. So rewrites
// nest, and each byte keeps its label wherever it is moved.
#pragma once

#include "base/random.h"
#include "load/design.h"
#include "verilog/lexer.h"

typedef struct {
    const char *path;
    Text text;
    Text labels; // by byte: whether it is the Trojan's
    bool is_verilog;
} DraftFile;

typedef ARRAY(DraftFile) DraftFiles;

typedef struct {
    Span copied;      // if there is no text
    const char *text; // has the label of the byte at `copied.begin`
} Piece;

typedef struct {
    Span span;
    uint32_t order, first_piece, piece_count;
} Patch;

typedef struct {
    Design *design; // read from `files`
    DraftFiles *files;
    const LoadOptions *options;
    Random random;
    double share;
    const char *top; // a rewrite that renames the top says so here; it lives in the design

    Arena arena;
    Lexer *lexer;
    const Source **sources; // by file
    Map file_of_path;
    bool *is_read_twice; // by file
    ARRAY(Patch) patches;
    ARRAY(Piece) pieces;
    Location anchor; // new text gets the label of this byte; patch_open() sets it
} Rewriter;

typedef void Rewrite(Rewriter *rewriter);
Rewrite split_comparisons, turn_if_into_case, turn_if_into_ternary, move_logic, reorder_items, strip_comments,
    reformat_text, rename_inner_names, rename_all_names;

// The first group of fields is set. Replaces the text of the files.
void rewriter_run(Rewriter *rewriter, Rewrite *rewrite);

// Whether to rewrite one more place.
bool rewriter_picks(Rewriter *rewriter);
// A name that the design does not have and that tells nothing.
const char *rewriter_fresh_name(Rewriter *rewriter);
// The name as it must be written.
const char *rewriter_spelling(Rewriter *rewriter, Name name);
// The text that stands for exactly this span, in a file that is read once. Empty if there is none, as when
// the span ends in the middle of a macro.
Span rewriter_reach(const Rewriter *rewriter, Span span);
// The same for text that may be moved, which also holds no directive but the calls of macros.
Span rewriter_movable(const Rewriter *rewriter, Span span);
// The token that follows a place in a file.
Token rewriter_next_token(const Rewriter *rewriter, Location location);
// Whether it is a directive of the language, or a comment that acts as one; the call of a macro is not.
bool rewriter_is_directive(const Rewriter *rewriter, const Token *token);
// Whether the text may be another in another build.
bool rewriter_is_from_macro(const Rewriter *rewriter, Span span);
SourceText rewriter_text(const Rewriter *rewriter, Span span);
bool rewriter_is_labelled(const Rewriter *rewriter, Location location);

static inline bool span_is_empty(Span span) {
    return span.begin == span.end;
}

// Starts the patch that replaces a span of a file. Open outer patches before inner ones.
void patch_open(Rewriter *rewriter, Span span);
__attribute__((format(printf, 2, 3))) void patch_write(Rewriter *rewriter, const char *format, ...);
// Ends that lie in a macro stand for its call.
void patch_copy(Rewriter *rewriter, Span span);

// Whether the word after a backtick is a directive of the language, and not a macro.
bool is_directive_word(const char *word);
// The end of the line, or of the last line that continues it.
const char *end_of_directive(const char *at, const char *end);
