// An escaped identifier may hold any printable ASCII and ends at white space.
#include "emit/verilog_name.h"

#include "verilog/lexer.h"

void verilog_append_name(Text *text, const char *name) {
    if (character_is(*name, CHARACTER_LETTER) && !*scan_word(name) && !keyword_number(name)) {
        text_add(text, name);
        return;
    }
    text_add(text, "\\");
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        text_format(text, *at > ' ' && *at <= '~' ? "%c" : "%%%02X", *at);
    text_add(text, " ");
}
