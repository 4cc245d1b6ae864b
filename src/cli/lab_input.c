#include "cli/lab_input.h"

#include "cli/input.h"
#include "cli/output.h"

Status lab_list_settings(Arguments *arguments) {
    const Method *method = method_named(option_text(arguments, "--method"));
    if (!method)
        return fail("--list-settings needs --method with one of " METHOD_NAMES);
    Text text = {0};
    text_format(&text, "%-18s %-14s %s\n", "setting", "default", "meaning");
    for (const SettingInfo *info = method->settings; info < method->settings + method->setting_count;
         info++) {
        text_format(&text, "%-18s %-14s %s", info->name,
                    info->standard && *info->standard ? info->standard : "-", info->help);
        if (info->grid)
            text_format(&text, "; --grid tries %s", info->grid);
        text_add(&text, "\n");
    }
    return output_standard(&text);
}

static void show_progress(void *context, const char *stage, double share) {
    progress_show(context, "%s: %.0f%%", stage, 100 * share);
}

bool lab_read_manifests(Experiment *experiment, Arguments *arguments, StringArray only_tested) {
    *experiment = (Experiment){.workspace = {.limits = common_limits(arguments)},
                               .load = input_load_options(arguments),
                               .seed = common_seed(arguments),
                               .jobs = common_jobs(arguments),
                               .progress = {.show = show_progress, .context = arguments}};
    if (!arguments->operands.count) {
        fail("name a manifest: a table of designs with the columns 'path' and 'label'");
        return false;
    }
    bool are_read = true;
    for (size_t index = 0; index < arguments->operands.count; index++)
        are_read &=
            manifest_read(&experiment->manifest, &experiment->workspace, arguments->operands.items[index]);
    experiment->trainable_entries = experiment->manifest.entries.count;
    for (size_t index = 0; index < only_tested.count; index++)
        are_read &= manifest_read(&experiment->manifest, &experiment->workspace, only_tested.items[index]);
    if (are_read)
        manifest_link(&experiment->manifest, &experiment->workspace);
    return show_diagnostics(arguments, &experiment->workspace);
}

bool lab_prepare(Experiment *experiment, Arguments *arguments) {
    if (!experiment_prepare(experiment))
        return show_diagnostics(arguments, &experiment->workspace);
    for (size_t index = 0; index < experiment->samples.count; index++) {
        const Sample *sample = &experiment->samples.items[index];
        if (sample->error && !option_given(arguments, "--quiet"))
            say("htscan: warning: cannot train on %s: %s", sample->entry->id, sample->error);
    }
    return true;
}
