#include "detect/prior/prior.h"

#include <errno.h>

#include "detect/prior/atlas.h"

static bool keep_build(void *context, Design *build) {
    Reference *reference = context;
    TrustedBuild trusted = {.design = build};
    bool is_kept = build->has_circuit && logic_derive(&trusted.logic, &build->circuit, &build->workspace);
    if (is_kept)
        array_push(&reference->builds, trusted);
    else
        logic_free(&trusted.logic);
    return is_kept;
}

bool reference_load(Reference *reference, LoadOptions *options, const char *likely_top, Workspace *log) {
    bool guesses_top = !options->top && likely_top;
    options->top = guesses_top ? likely_top : options->top;
    Design *design = design_load(options);
    if (guesses_top && design_failed(design)) {
        design_free(design);
        options->top = NULL;
        design = design_load(options);
    }
    if (design_failed(design) || !keep_build(reference, design)) {
        workspace_error(log, "against", NO_LOCATION, "cannot read the design that --against names: %s",
                        workspace_first_error(&design->workspace));
        design_free(design);
        return false;
    }
    design_visit_other_builds(design, keep_build, reference);
    return true;
}

void reference_free(Reference *reference) {
    for (size_t i = 0; i < reference->builds.count; i++)
        logic_free(&reference->builds.items[i].logic);
    if (reference->builds.count)
        design_free(reference->builds.items[0].design);
    array_free(&reference->builds);
}

static bool take_index(const char **at, int32_t *index) {
    char *end = NULL;
    errno = 0;
    long value = strtol(*at, &end, 10);
    bool is_taken = end > *at && !errno && value >= INT32_MIN && value <= INT32_MAX;
    *at = end + strspn(end, " ");
    *index = (int32_t)value;
    return is_taken;
}

NamedBits named_bits_parse(Arena *arena, const char *text) {
    text += *text == '\\';
    const char *bracket = strrchr(text, '[');
    const char *at = bracket ? bracket + 1 : "";
    int32_t left = 0;
    bool has_range = take_index(&at, &left);
    int32_t right = left;
    if (has_range && *at == ':') {
        at++;
        has_range = take_index(&at, &right);
    }
    has_range = has_range && bracket && strcmp(at, "]") == 0;
    size_t length = has_range ? (size_t)(bracket - text) : strlen(text);
    while (length && text[length - 1] == ' ')
        length--;
    return (NamedBits){arena_string(arena, text, length), has_range, MIN_OF(left, right),
                       MAX_OF(left, right)};
}

void prior_inspect(Inspection *inspection, Design *usual_build, size_t first) {
    const Prior *prior = &inspection->options->prior;
    if (!prior_is_given(prior) || !inspection_derive(inspection))
        return;
    Atlas atlas;
    atlas_init(&atlas, inspection, usual_build);
    if (prior->reference)
        find_new_logic(&atlas, prior->reference, first);
    for (size_t i = 0; i < prior->secrets.count && atlas.has_usual_top; i++)
        trace_secret(&atlas, prior->secrets.items[i]);
    if (prior->data_sheet && atlas.has_usual_top)
        find_extra_pins(&atlas, prior);
    atlas_free(&atlas);
}
