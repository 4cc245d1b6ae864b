#include "report/diagnostics_text.h"

enum { SHOWN_ERRORS = 30, SHOWN_WARNINGS = 10, SHOWN_TRAIL = 6, SHOWN_UNREAD = 40 };

const char *severity_name(Severity severity) {
    static const char *const NAMES[] = {"note", "warning", "error"};
    return NAMES[severity];
}

static void put_heading(Terminal *terminal, Position position, Severity severity) {
    static const Style STYLES[] = {STYLE_CYAN, STYLE_YELLOW, STYLE_RED};
    if (position.file)
        terminal_put(terminal, STYLE_BOLD, "%s:%u:%u: ", position.file->name, position.line, position.column);
    else
        terminal_put(terminal, STYLE_BOLD, "htscan: ");
    terminal_put(terminal, STYLES[severity], "%s: ", severity_name(severity));
}

// The macros and includes through which the location was reached, innermost first.
static void put_trail(Terminal *terminal, const Sources *sources, Location location) {
    const Source *source = sources_find(sources, location);
    for (int step = 0; source && source->use.begin && step < SHOWN_TRAIL; step++) {
        Position position =
            sources_position(sources, source->is_expansion ? source->definition : source->use.begin);
        put_heading(terminal, position, SEVERITY_NOTE);
        terminal_line(terminal, STYLE_PLAIN,
                      source->is_expansion ? "in the expansion of `%s" : "%s is included here", source->name);
        if (position.file && source->is_expansion)
            terminal_source_line(terminal, position, true);
        source = sources_find(sources, source->use.begin);
    }
}

static void put_diagnostic(Terminal *terminal, const Sources *sources, const Diagnostic *diagnostic) {
    Position position = sources_position(sources, diagnostic->location);
    put_heading(terminal, position, diagnostic->severity);
    terminal_put(terminal, STYLE_PLAIN, "%s", diagnostic->message);
    terminal_line(terminal, STYLE_FAINT, " [%s]", diagnostic->code);
    if (position.file)
        terminal_source_line(terminal, position, true);
    put_trail(terminal, sources, diagnostic->location);
}

void diagnostics_text(Terminal *terminal, const Workspace *workspace, Severity least) {
    static const size_t MOST_SHOWN[] = {SHOWN_WARNINGS, SHOWN_WARNINGS, SHOWN_ERRORS};
    const Diagnostics *diagnostics = &workspace->diagnostics;
    size_t shown[SEVERITY_ERROR + 1] = {0};
    for (size_t i = 0; i < diagnostics->list.count; i++) {
        Severity severity = diagnostics->list.items[i].severity;
        if (severity >= least && shown[severity] < MOST_SHOWN[severity]) {
            put_diagnostic(terminal, &workspace->sources, &diagnostics->list.items[i]);
            shown[severity]++;
        }
    }
    for (Severity severity = least; severity <= SEVERITY_ERROR; severity++) {
        size_t rest = diagnostics->counts[severity] - shown[severity];
        if (rest)
            terminal_line(terminal, STYLE_PLAIN, "htscan: and %zu more %s%s", rest, severity_name(severity),
                          plural(rest));
    }
}

void unread_text(Terminal *terminal, const Workspace *workspace) {
    size_t count = workspace->diagnostics.unread.count;
    if (count)
        terminal_line(terminal, STYLE_YELLOW, "Not read: %zu part%s", count, plural(count));
    for (size_t i = 0; i < MIN_OF(count, SHOWN_UNREAD); i++) {
        const Unread *unread = &workspace->diagnostics.unread.items[i];
        Position position = sources_position(&workspace->sources, unread->location);
        terminal_put(terminal, STYLE_PLAIN, "  ");
        if (position.file)
            terminal_put(terminal, STYLE_BOLD, "%s:%u: ", position.file->name, position.line);
        else if (unread->file)
            terminal_put(terminal, STYLE_BOLD, "%s: ", unread->file);
        terminal_line(terminal, STYLE_PLAIN, "%s: %s", unread->kind, unread->name ? unread->name : "");
        if (unread->remedy)
            terminal_line(terminal, STYLE_FAINT, "    to mend: %s", unread->remedy);
    }
    if (count > SHOWN_UNREAD)
        terminal_line(terminal, STYLE_PLAIN, "  and %zu more; --format json lists all", count - SHOWN_UNREAD);
}
