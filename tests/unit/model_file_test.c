#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <unistd.h>

#include "base/file.h"
#include "learn/model_file.h"

static const double NUMBERS[] = {1.5, -2, 1e9};

static ModelFile small_model(void) {
    ModelWriter writer = {0};
    model_writer_add(&writer, "odd", "abc", 3);
    model_writer_add(&writer, model_tag("net", "numbers").text, NUMBERS, sizeof NUMBERS);
    model_writer_add(&writer, "empty", NULL, 0);
    return model_writer_finish(&writer, "seb");
}

static void sections_survive_saving(void **state) {
    ModelFile written = small_model();
    ModelFile model;
    assert_null(model_file_save(&written, *state));
    assert_null(model_file_load(&model, *state));
    assert_string_equal(model.method, "seb");
    assert_int_equal(model.checksum, written.checksum);
    size_t count = 0;
    const double *numbers = model_file_array(&model, "net.numbers", sizeof *numbers, &count);
    assert_int_equal(count, COUNT_OF(NUMBERS));
    assert_int_equal((uintptr_t)numbers % sizeof *numbers, 0);
    assert_memory_equal(numbers, NUMBERS, sizeof NUMBERS);
    assert_memory_equal(model_file_record(&model, "odd", 3), "abc", 3);
    assert_non_null(model_file_array(&model, "empty", 4, &count));
    assert_null(model_file_record(&model, "odd", 4));
    assert_null(model_file_array(&model, "odd", 2, &count));
    assert_null(model_file_array(&model, "missing", 1, &count));
    model_file_free(&model);
    model_file_free(&written);
}

static void assert_refused(const char *path, const char *bytes, size_t length) {
    ModelFile model;
    assert_int_equal(file_write(path, bytes, length), 0);
    assert_non_null(model_file_load(&model, path));
    assert_null(model.bytes);
}

static void every_changed_byte_and_every_cut_is_refused(void **state) {
    ModelFile written = small_model();
    for (size_t at = 0; at < written.length; at++) {
        assert_refused(*state, written.bytes, at);
        written.owned[at] ^= 1;
        assert_refused(*state, written.bytes, written.length);
        written.owned[at] ^= 1;
    }
    model_file_free(&written);
}

int main(void) {
    char path[] = "/tmp/htscan-model-XXXXXX";
    close(mkstemp(path));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(sections_survive_saving, path),
        cmocka_unit_test_prestate(every_changed_byte_and_every_cut_is_refused, path),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failures;
}
