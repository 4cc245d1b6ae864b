#include "lab/rtl_inject.h"

#include "lab/rtl_draft.h"

enum { TRIES = 8 };
static const double ALWAYS_ON_SHARE = 0.16, SECOND_PAYLOAD_SHARE = 0.25;

static void write_trojan(RtlVariant *variant, Draft *draft) {
    const char *condition = NULL;
    const char *trigger = draft_chance(draft, ALWAYS_ON_SHARE) ? "none" : draft_trigger(draft, &condition);
    if (condition && draft_chance(draft, 0.25))
        draft_enclose(draft, condition);
    variant->kind = condition ? "rare" : "always-on";
    variant->recipe = draft_text(draft, "%s %s", trigger, draft_payload(draft, condition));
    if (condition && draft_chance(draft, SECOND_PAYLOAD_SHARE))
        variant->recipe = draft_text(draft, "%s %s", variant->recipe, draft_payload(draft, condition));
}

static bool try_variant(RtlVariant *variant, const RtlHost *host, bool is_infected, Random *random) {
    Draft draft = {.host = host, .random = random, .edits = &variant->edits};
    draft.omits_reset = !host->reset || random_chance(random, 0.1);
    if (is_infected) {
        write_trojan(variant, &draft);
    } else {
        variant->kind = "harmless";
        variant->recipe = draft_harmless(&draft);
    }
    draft_finish(&draft);
    variant->files = edits_apply(&variant->edits, &host->design->workspace.sources);
    variant->options.replacements = variant->files.files.items;
    variant->options.replacement_count = variant->files.files.count;
    variant->design = design_load(&variant->options);
    // An edit can land where the preprocessor or an odd construct spoils it.
    return !design_failed(variant->design) && variant->design->workspace.diagnostics.unread.count <=
                                                  host->design->workspace.diagnostics.unread.count;
}

bool rtl_inject(RtlVariant *variant, const Design *host, const LoadOptions *options, bool is_infected,
                Random *random) {
    for (unsigned attempt = 0; attempt < TRIES; attempt++) {
        *variant = (RtlVariant){.options = *options};
        RtlHost place = {0};
        if (!rtl_host_pick(&place, host, random))
            return false;
        bool is_made = try_variant(variant, &place, is_infected, random);
        rtl_host_free(&place);
        if (is_made)
            return true;
        rtl_variant_free(variant);
    }
    return false;
}

void rtl_variant_free(RtlVariant *variant) {
    if (variant->design)
        design_free(variant->design);
    edited_files_free(&variant->files);
    edits_free(&variant->edits);
    *variant = (RtlVariant){0};
}
