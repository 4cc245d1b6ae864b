#include "cli/output.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "report/diagnostics_text.h"

enum { PROGRESS_INTERVAL_MS = 80, USUAL_TERMINAL_WIDTH = 80 };

// When the progress line was drawn, or 0 while there is none. There is one terminal, so one of these.
static atomic_llong progress_drawn_ms;

static bool is_capable_terminal(int descriptor) {
    const char *terminal = getenv("TERM");
    return isatty(descriptor) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static bool has_color(Arguments *arguments, int descriptor) {
    if (!option_is(arguments, "--color", "auto"))
        return option_is(arguments, "--color", "always");
    const char *refusal = getenv("NO_COLOR");
    return !(refusal && *refusal) && is_capable_terminal(descriptor);
}

static const char *output_path(Arguments *arguments) {
    return option_is(arguments, "--output", "-") ? NULL : option_text(arguments, "--output");
}

bool output_replaces(Arguments *arguments, const char *path) {
    const char *output = output_path(arguments);
    struct stat written;
    struct stat other;
    return output && path && stat(output, &written) == 0 && S_ISREG(written.st_mode) &&
           stat(path, &other) == 0 && written.st_dev == other.st_dev && written.st_ino == other.st_ino;
}

bool output_has_color(Arguments *arguments) {
    return has_color(arguments, output_path(arguments) ? -1 : STDOUT_FILENO);
}

// A failure to write to stderr has nowhere to be reported.
static void write_error_stream(Text *text) {
    (void)fputs(text_string(text), stderr);
    array_free(text);
}

void progress_clear(void) {
    if (atomic_exchange(&progress_drawn_ms, 0))
        (void)fputs("\r\033[K", stderr);
}

__attribute__((format(printf, 2, 0))) static void append_message(Text *line, const char *format,
                                                                 va_list values) {
    Text raw = {0};
    text_vformat(&raw, format, values);
    text_append_printable(line, raw.items, raw.count);
    array_free(&raw);
}

void progress_show(const Arguments *arguments, const char *format, ...) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long long now_ms = now.tv_sec * 1000LL + now.tv_nsec / 1000000;
    if (now_ms - progress_drawn_ms < PROGRESS_INTERVAL_MS || option_given(arguments, "--quiet") ||
        !is_capable_terminal(STDERR_FILENO))
        return;
    progress_drawn_ms = now_ms;
    Text line = {0};
    va_list values;
    va_start(values, format);
    append_message(&line, format, values);
    va_end(values);
    struct winsize size = {0};
    bool has_size = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col;
    (void)fprintf(stderr, "\r%.*s\033[K", (has_size ? size.ws_col : USUAL_TERMINAL_WIDTH) - 1,
                  text_string(&line));
    array_free(&line);
}

__attribute__((format(printf, 2, 0))) static void say_line(const char *prefix, const char *format,
                                                           va_list values) {
    Text line = {0};
    text_add(&line, prefix);
    append_message(&line, format, values);
    text_add(&line, "\n");
    progress_clear();
    write_error_stream(&line);
}

Status fail(const char *format, ...) {
    va_list values;
    va_start(values, format);
    say_line("htscan: error: ", format, values);
    va_end(values);
    return STATUS_ERROR;
}

void say(const char *format, ...) {
    va_list values;
    va_start(values, format);
    say_line("", format, values);
    va_end(values);
}

bool show_diagnostics(Arguments *arguments, const Workspace *workspace) {
    if (workspace->diagnostics.list.count) {
        Text text = {0};
        Severity least = option_given(arguments, "--quiet") ? SEVERITY_ERROR : SEVERITY_NOTE;
        diagnostics_text(&(Terminal){&text, has_color(arguments, STDERR_FILENO)}, workspace, least);
        progress_clear();
        write_error_stream(&text);
    }
    return !diagnostics_failed(&workspace->diagnostics);
}

Status output_standard(Text *text) {
    progress_clear();
    bool written = fwrite(text_string(text), 1, text->count, stdout) == text->count && fflush(stdout) == 0;
    int error = errno;
    array_free(text);
    if (written)
        return STATUS_DONE;
    // A reader such as `head` left on purpose, and needs no message.
    return error == EPIPE ? STATUS_ERROR : fail("cannot write the result: %s", file_error_text(error));
}

Status output_file(const char *path, Text *text) {
    progress_clear();
    int error = file_write(path, text->items, text->count);
    array_free(text);
    return error ? fail("cannot write %s: %s", path, file_error_text(error)) : STATUS_DONE;
}

Status output_text(Arguments *arguments, Text *text) {
    const char *path = output_path(arguments);
    return path ? output_file(path, text) : output_standard(text);
}

Status output_json(Arguments *arguments, json_t *value) {
    Text text = {0};
    json_finish(&text, value, JSON_INDENT(2));
    return output_text(arguments, &text);
}

Status output_figures(const char *folder, Figures *figures) {
    int error = file_make_folder(folder);
    Status status =
        error ? fail("cannot make the folder %s: %s", folder, file_error_text(error)) : STATUS_DONE;
    for (size_t i = 0; i < figures->list.count && status == STATUS_DONE; i++) {
        Figure *figure = &figures->list.items[i];
        status = output_file(arena_format(&figures->arena, "%s/%s.svg", folder, figure->name), &figure->svg);
    }
    figures_free(figures);
    return status;
}
