// JSON values for what Jansson alone would refuse: untrusted bytes, and numbers that are not finite.
#pragma once

#include <jansson.h>

#include "base/workspace.h"

// Any bytes as a printable string; null for NULL.
json_t *json_text(const char *string);
json_t *json_texts(const char *const *strings, size_t count);
// Null unless finite.
json_t *json_number(double number);
// Sixteen hexadecimal digits.
json_t *json_hash(uint64_t hash);
json_t *json_count(size_t count);

// The arrays "unread" and "diagnostics" of every command's JSON.
json_t *json_unread(const Workspace *workspace);
json_t *json_diagnostics(const Workspace *workspace);

// Appends the value and a line end, and releases it. `layout` is JSON_INDENT(2) or JSON_COMPACT.
void json_finish(Text *text, json_t *value, size_t layout);
