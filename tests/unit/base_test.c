// The base layer's promises that no other test would notice being broken.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/parallel.h"
#include "base/workspace.h"

static void ask_for_too_much(void *context, size_t index, unsigned worker) {
    (void)context;
    (void)worker;
    free(memory_zeroed(index == 3 ? SIZE_MAX : 1, 2));
}

static void run_tasks(void *count) {
    parallel_for(*(size_t *)count, 2, ask_for_too_much, NULL);
}

static void running_out_of_memory_in_a_thread_returns_to_the_guard(void **state) {
    (void)state;
    assert_true(memory_guarded(run_tasks, &(size_t){3}));
    assert_false(memory_guarded(run_tasks, &(size_t){8}));
}

static void controls_and_stray_bytes_are_spelled_out(void **state) {
    (void)state;
    const unsigned char hostile[] = {'a', 0x1b, '[', '\t', 0xe2, 0x80, 0xae, 0xff, 0xc3, 0xa9};
    Text text = {0};
    text_append_printable(&text, (const char *)hostile, sizeof hostile);
    assert_string_equal(text_string(&text), "a\\x1B[\t\\u{202E}\\xFF\xC3\xA9");
    array_free(&text);
}

static void a_place_in_a_macro_is_shown_at_its_call(void **state) {
    (void)state;
    const char contents[] = "\xEF\xBB\xBF"
                            "one\r\ntwo `M\rthree";
    Workspace workspace = {0};
    const Source *file = workspace_add_text(&workspace, "a.v", contents, sizeof contents - 1);
    Span call = {file->start + 9, file->start + 11};
    const Source *expansion =
        sources_add_expansion(&workspace.sources, "M", (SourceText){"x + y", 5}, call, NO_LOCATION);
    Position position = sources_position(&workspace.sources, expansion->start + 4);
    assert_ptr_equal(position.file, file);
    assert_int_equal(position.line, 2);
    assert_int_equal(position.column, 5);
    assert_int_equal(source_line_count(file), 3);
    SourceText text = sources_span_text(&workspace.sources, (Span){file->start + 5, expansion->start + 1});
    assert_int_equal(text.length, 6);
    assert_memory_equal(text.bytes, "two `M", 6);
    workspace_free(&workspace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(running_out_of_memory_in_a_thread_returns_to_the_guard),
        cmocka_unit_test(controls_and_stray_bytes_are_spelled_out),
        cmocka_unit_test(a_place_in_a_macro_is_shown_at_its_call)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
