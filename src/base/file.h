// Whole files in and out. Functions that can fail return 0 or an errno value.
#pragma once

#include "base/arena.h"
#include "base/text.h"

// Zero bytes that follow what file_read() returns, so that a lexer may look ahead.
enum { FILE_PADDING = 64 };

// Appends a plain or gzipped file to `contents`. EFBIG past `limit` bytes, EBADMSG for damaged gzip.
int file_read(const char *path, size_t limit, Text *contents);
// The same, and EOVERFLOW as soon as a large file has unpacked to more than `ratio` times its packed bytes.
int file_read_bounded(const char *path, size_t limit, uint64_t ratio, Text *contents);
// Replaces the file in one step: after any failure the earlier one is whole. A device or pipe is written to.
int file_write(const char *path, const void *bytes, size_t length);
// Makes the folder and its missing parents.
int file_make_folder(const char *path);
const char *file_error_text(int error);

bool path_exists(const char *path);
bool path_is_folder(const char *path);
// "." for a bare file name.
char *path_folder(Arena *arena, const char *path);
const char *path_file_name(const char *path);
// `path` as seen from `folder`; an absolute path stays as it is.
char *path_join(Arena *arena, const char *folder, const char *path);
