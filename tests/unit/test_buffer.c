#include "base/buffer.h"
#include "unit.h"

static void an_empty_buffer_is_an_empty_string(void **state)
{
    SCOPED_BUFFER text = {0};

    assert_string_equal(buffer_text(&text), "");
    assert_int_equal(text.size, 0);
}

static void numbers_are_right_at_their_limits(void **state)
{
    SCOPED_BUFFER text = {0};

    buffer_add_signed(&text, INT64_MIN);
    buffer_add_char(&text, ' ');
    buffer_add_unsigned(&text, UINT64_MAX);
    buffer_add_char(&text, ' ');
    buffer_add_digits(&text, 0xab, 16, 4);
    assert_string_equal(buffer_text(&text), "-9223372036854775808 18446744073709551615 00ab");
}

static void a_long_format_grows_the_buffer(void **state)
{
    SCOPED_BUFFER text = {0};

    buffer_add_text(&text, "<");
    buffer_add_format(&text, "%100000d", 7);
    assert_int_equal(text.size, 100001);
    assert_int_equal(text.data[0], '<');
    assert_int_equal(text.data[100000], '7');
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_buffer_is_an_empty_string),
        cmocka_unit_test(numbers_are_right_at_their_limits),
        cmocka_unit_test(a_long_format_grows_the_buffer),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
