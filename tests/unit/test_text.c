/* The small helpers that make text: escaping, JSON, units and spelling. */
#include "base/array.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/spelling.h"
#include "base/units.h"
#include "random.h"
#include "unit.h"

#include <math.h>

static void assert_escapes(const char *text, const char *wanted)
{
    SCOPED_BUFFER out = {0};

    escape_text(&out, text, strlen(text));
    assert_string_equal(buffer_text(&out), wanted);
}

static void printable_text_is_kept(void **state)
{
    assert_escapes("a \"b\" \u00e9\u65e5\U0001f600", "a \"b\" \u00e9\u65e5\U0001f600");
}

static void what_could_drive_a_terminal_is_escaped(void **state)
{
    assert_escapes("\033[2J\n\t\r\\\177", "\\033[2J\\n\\t\\r\\\\\\177");
    assert_escapes("\302\233", "\\302\\233");
    assert_escapes("\342\200\250", "\\342\\200\\250");
}

static void invalid_utf8_is_escaped(void **state)
{
    assert_escapes("\300\257", "\\300\\257");                   /* overlong */
    assert_escapes("\355\240\200", "\\355\\240\\200");          /* a surrogate */
    assert_escapes("\364\220\200\200", "\\364\\220\\200\\200"); /* beyond Unicode */
    assert_escapes("\346\227", "\\346\\227");                   /* cut short */
}

static void any_bytes_become_valid_utf8_without_controls(void **state)
{
    uint64_t seed = 2;

    for (int round = 0; round < 20000; round++) {
        uint64_t bytes = random_next(&seed);
        SCOPED_BUFFER out = {0};
        uint32_t code_point;

        escape_text(&out, &bytes, sizeof bytes);
        assert_in_range(out.size, sizeof bytes, ESCAPE_MAX_GROWTH * sizeof bytes);
        json_bytes(&out, "key", &bytes, sizeof bytes);
        for (size_t at = 0, length; at < out.size; at += length) {
            length = utf8_decode(out.data + at, out.size - at, &code_point);
            assert_int_not_equal(length, 0);
            assert_true(code_point >= 0x20 && (code_point < 0x7f || code_point >= 0xa0));
        }
    }
}

static void json_has_commas_only_between_values(void **state)
{
    SCOPED_BUFFER out = {0};

    json_open_object(&out, NULL);
    json_text(&out, "text", "[{");
    json_open_array(&out, "list");
    json_signed(&out, NULL, INT64_MIN);
    json_unsigned(&out, NULL, UINT64_MAX);
    json_real(&out, NULL, 0.5);
    json_real(&out, NULL, NAN);
    json_close_array(&out);
    json_boolean(&out, "yes", true);
    json_null(&out, "none");
    json_close_object(&out);
    assert_string_equal(buffer_text(&out),
                        "{\"text\":\"[{\",\"list\":[-9223372036854775808,"
                        "18446744073709551615,0.5,null],\"yes\":true,\"none\":null}");
}

static void json_keeps_every_byte(void **state)
{
    SCOPED_BUFFER out = {0};

    json_bytes(&out, "a", "\"\\\n\0\033", 5);
    json_bytes(&out, "b", "x\377", 2);
    json_bytes(&out, NULL, "\377", 1);
    assert_string_equal(buffer_text(&out), "\"a\":\"\\\"\\\\\\n\\u0000\\u001b\","
                                           "\"b\":\"x\\ufffd\",\"b_hex\":\"78ff\","
                                           "{\"text\":\"\\ufffd\",\"text_hex\":\"ff\"}");
}

static void units_round_into_the_next_unit(void **state)
{
    static const uint64_t times[] = {0,     999,   1000,   9994,   9996,
                                     99949, 99951, 999499, 999500, 3600000000000};
    static const uint64_t sizes[] = {1023, 1536, 1048575, UINT64_MAX};
    SCOPED_BUFFER out = {0};

    for (size_t i = 0; i < ARRAY_LENGTH(times); i++) {
        units_add_duration(&out, times[i]);
        buffer_add_char(&out, ' ');
    }
    for (size_t i = 0; i < ARRAY_LENGTH(sizes); i++) {
        units_add_bytes(&out, sizes[i]);
        buffer_add_char(&out, ' ');
    }
    units_add_percent(&out, 99.96);
    assert_string_equal(buffer_text(&out),
                        "0ns 999ns 1.00us 9.99us 10.0us 99.9us 100us 999us 1.00ms "
                        "3600s 1023B 1.50KiB 1.00MiB 16.0EiB 100%");
}

static void spelling_suggests_only_what_is_near(void **state)
{
    static const char *const words[] = {"open", NULL, "openat", "read", "interval"};
    char very_long[200] = {0};

    assert_string_equal(spelling_nearest("opne", words, ARRAY_LENGTH(words)), "open");
    assert_string_equal(spelling_nearest("OPENTA", words, ARRAY_LENGTH(words)), "openat");
    assert_string_equal(spelling_nearest("intrvl", words, ARRAY_LENGTH(words)), "interval");
    assert_null(spelling_nearest("ls", words, ARRAY_LENGTH(words)));
    assert_null(spelling_nearest("", words, ARRAY_LENGTH(words)));
    memset(very_long, 'a', sizeof very_long - 1);
    assert_null(spelling_nearest(very_long, words, ARRAY_LENGTH(words)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printable_text_is_kept),
        cmocka_unit_test(what_could_drive_a_terminal_is_escaped),
        cmocka_unit_test(invalid_utf8_is_escaped),
        cmocka_unit_test(any_bytes_become_valid_utf8_without_controls),
        cmocka_unit_test(json_has_commas_only_between_values),
        cmocka_unit_test(json_keeps_every_byte),
        cmocka_unit_test(units_round_into_the_next_unit),
        cmocka_unit_test(spelling_suggests_only_what_is_near),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
