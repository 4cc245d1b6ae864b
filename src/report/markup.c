#include "report/markup.h"

#include <assert.h>

#include "base/embedded.h"

enum { LONGEST_CONVERSION = 15 };

static void append_escaped(Text *text, const char *bytes, size_t length) {
    Text printable = {0};
    text_append_printable(&printable, bytes, length);
    for (size_t i = 0; i < printable.count; i++) {
        if (strchr("<>&\"'", printable.items[i]))
            text_format(text, "&#%d;", printable.items[i]);
        else
            array_push(text, printable.items[i]);
    }
    array_free(&printable);
}

static void append_value(Text *text, const char *conversion, va_list *values) {
    if (strcmp(conversion, "%s") == 0) {
        const char *string = va_arg(*values, const char *);
        append_escaped(text, string, strlen(string));
    } else if (strcmp(conversion, "%.*s") == 0) {
        size_t length = (size_t)va_arg(*values, int);
        append_escaped(text, va_arg(*values, const char *), length);
    } else if (strcmp(conversion, "%%") == 0) {
        text_add(text, "%");
    } else if (strpbrk(conversion, "fg")) { // NOLINT(bugprone-branch-clone): the types differ
        text_format(text, conversion, va_arg(*values, double));
    } else if (strchr(conversion, 'z')) {
        text_format(text, conversion, va_arg(*values, size_t));
    } else if (strchr(conversion, 'l')) {
        text_format(text, conversion, va_arg(*values, unsigned long long));
    } else {
        text_format(text, conversion, va_arg(*values, int));
    }
}

void markup(Text *text, const char *format, ...) {
    va_list values;
    va_start(values, format);
    for (const char *at = strchr(format, '%'); at; at = strchr(format, '%')) {
        text_append(text, format, (size_t)(at - format));
        char conversion[LONGEST_CONVERSION + 1] = {0};
        size_t length = strcspn(at + 1, "sduxfg%") + 2;
        assert(length <= LONGEST_CONVERSION);
        memcpy(conversion, at, length);
        append_value(text, conversion, &values);
        format = at + length;
    }
    text_add(text, format);
    va_end(values);
}

static void append_style(Text *text, const char *path) {
    text_format(text, "<style>%s%s</style>", embedded_file("src/report/colors.css").bytes,
                embedded_file(path).bytes);
}

void page_begin(Text *text, const char *title) {
    markup(text,
           "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
           "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src "
           "'unsafe-inline'\">\n"
           "<meta name='viewport' content='width=device-width, initial-scale=1'>\n<title>%s</title>\n",
           title);
    append_style(text, "src/report/page.css");
    text_add(text, "</head>\n<body><main>\n");
}

void page_end(Text *text) {
    markup(text, "<footer>Written by htscan %s</footer></main></body></html>\n", PROGRAM_VERSION);
}

void svg_begin(Text *text, double width, double height, const char *title) {
    markup(text,
           "<svg xmlns='http://www.w3.org/2000/svg' class='image' role='img' aria-label='%s' width='%.0f' "
           "height='%.0f' "
           "viewBox='0 0 %.0f %.0f' style='min-width:%.0fpx'>",
           title, width, height, width, height, 0.7 * width);
    append_style(text, "src/report/image.css");
    text_add(text, "\n");
}

void svg_end(Text *text) {
    text_add(text, "</svg>\n");
}

void svg_label(Text *text, double x, double y, const char *classes, const char *label, size_t most) {
    size_t length = strlen(label);
    markup(text, "<text x='%.1f' y='%.1f' class='%s'>", x, y, classes);
    // The end of a hierarchical name tells the most.
    if (length > most && strpbrk(label, "./"))
        markup(text, "<title>%s</title>…%s", label, label + length - (most - 1));
    else if (length > most)
        markup(text, "<title>%s</title>%.*s…", label, (int)most - 1, label);
    else
        markup(text, "%s", label);
    text_add(text, "</text>\n");
}
