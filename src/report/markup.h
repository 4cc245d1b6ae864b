// HTML and SVG in which a design's text stays text.
#pragma once

#include "base/text.h"

// Like text_format(), but every string value is made printable and escaped, in content and in quoted
// attributes alike. Takes %s, %.*s, %%, and numbers as %d, %u, %x, %zu, %llx, %f and %g with their flags.
__attribute__((format(printf, 2, 3))) void markup(Text *text, const char *format, ...);

// A self-contained page, which may run no script and load nothing.
void page_begin(Text *text, const char *title);
void page_end(Text *text);

// An image that works as a file and within a page, light or dark.
void svg_begin(Text *text, double width, double height, const char *title);
void svg_end(Text *text);
// At most `most` characters, with the whole as a tooltip if it is cut. `classes` are those of image.css.
void svg_label(Text *text, double x, double y, const char *classes, const char *label, size_t most);
