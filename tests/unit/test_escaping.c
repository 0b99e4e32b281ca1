/* Each way of escaping a tracee's bytes can be undone, and lets nothing harmful through. */
#include "base/array.h"
#include "base/escape.h"
#include "base/json.h"
#include "decode/quote.h"
#include "output/page_text.h"
#include "random.h"
#include "unit.h"

#include <ctype.h>
#include <stdlib.h>

enum { ROUNDS = 10000, MOST_PIECES = 12 };

/* Random bytes alone would seldom make a long character, or a digit after an escape. */
static void make_text(uint64_t *seed, struct buffer *text)
{
    static const char *const pieces[] = {
        "\\",     "\"",         "<",        ">",        "0",
        "7",      "8",          "a",        "n",        "x",
        "\n",     "\033",       "\001",     "\177",     "\u00e9",
        "\u65e5", "\U0001f600", "\302\233", "\346\227", "\342\200\250",
        "\ufffd",
    };

    text->size = 0;
    for (uint64_t left = random_below(seed, MOST_PIECES); left; left--) {
        if (random_below(seed, 4))
            buffer_add_text(text, pieces[random_below(seed, ARRAY_LENGTH(pieces))]);
        else
            buffer_add_char(text, (char)random_next(seed));
    }
    buffer_text(text);
}

static unsigned take_digits(const char **at, unsigned base, int most)
{
    unsigned value = 0;

    for (; most && isxdigit((uint8_t) * *at); most--, ++*at) {
        unsigned digit = (unsigned)strtoul((char[]){**at, '\0'}, NULL, 16);

        if (digit >= base)
            break;
        value = value * base + digit;
    }
    return value;
}

static void add_character(struct buffer *out, unsigned point)
{
    int more = (point >= 0x80) + (point >= 0x800);

    buffer_add_char(out, (char)((unsigned[]){0, 0xc0, 0xe0}[more] | point >> 6 * more));
    while (more--)
        buffer_add_char(out, (char)(0x80 | (point >> 6 * more & 0x3f)));
}

/* Reads the escapes of C and of JSON up to a bare `end`, and returns where that is. */
static const char *unescape(const char *at, char end, struct buffer *out)
{
    static const char letters[] = "tnvfr\"\\";

    for (out->size = 0; *at && *at != end;) {
        if (*at++ != '\\') {
            buffer_add_char(out, at[-1]);
        } else if (isdigit((uint8_t)*at)) {
            buffer_add_char(out, (char)take_digits(&at, 8, 3));
        } else if (*at++ == 'x') {
            buffer_add_char(out, (char)take_digits(&at, 16, 2));
        } else if (at[-1] == 'u') {
            add_character(out, take_digits(&at, 16, 4));
        } else {
            assert_true(at[-1] && strchr(letters, at[-1]));
            buffer_add_char(out, "\t\n\v\f\r\"\\"[strchr(letters, at[-1]) - letters]);
        }
    }
    return at;
}

static void assert_same(const struct buffer *got, const struct buffer *wanted)
{
    assert_int_equal(got->size, wanted->size);
    assert_memory_equal(got->data, wanted->data, got->size);
}

static void assert_harmless(const struct buffer *text)
{
    uint32_t point;

    for (size_t at = 0, length; at < text->size; at += length) {
        length = utf8_decode(text->data + at, text->size - at, &point);
        assert_int_not_equal(length, 0);
        assert_true(point >= ' ' && (point < 0x7f || point >= 0xa0) && point != 0x2028);
    }
}

static void names_can_be_read_back(void **state)
{
    SCOPED_BUFFER text = {0};
    SCOPED_BUFFER shown = {0};
    SCOPED_BUFFER back = {0};
    uint64_t seed = 1;

    for (int round = 0; round < ROUNDS; round++, shown.size = 0) {
        make_text(&seed, &text);
        escape_text(&shown, text.data, text.size);
        assert_harmless(&shown);
        unescape(buffer_text(&shown), '\0', &back);
        assert_same(&back, &text);
    }
}

static void quoted_data_can_be_read_back_in_every_style(void **state)
{
    SCOPED_BUFFER text = {0};
    SCOPED_BUFFER shown = {0};
    SCOPED_BUFFER back = {0};
    uint64_t seed = 2;

    for (int round = 0; round < ROUNDS; round++, shown.size = 0) {
        bool in_angles = random_below(&seed, 2);
        enum hex_style style = (enum hex_style)random_below(&seed, HEX_ALWAYS + 1);

        make_text(&seed, &text);
        quote_add(&shown, text.data, text.size, style, in_angles);
        assert_in_range(shown.size, text.size, ESCAPE_MAX_GROWTH * text.size);
        for (size_t at = 0; at < shown.size; at++)
            assert_in_range(shown.data[at], ' ', '~');
        assert_int_equal(*unescape(buffer_text(&shown), '"', &back), '\0');
        assert_same(&back, &text);
        assert_true(!in_angles || !strpbrk(shown.data, "<>"));
    }
}

static void json_gives_back_every_byte(void **state)
{
    static const char text_key[] = "\"k\":\"";
    static const char hex_key[] = "\",\"k_hex\":\"";
    SCOPED_BUFFER text = {0};
    SCOPED_BUFFER shown = {0};
    SCOPED_BUFFER back = {0};
    uint64_t seed = 3;
    int in_hex = 0;

    for (int round = 0; round < ROUNDS; round++, shown.size = 0) {
        make_text(&seed, &text);
        json_bytes(&shown, "k", text.data, text.size);
        assert_harmless(&shown);
        assert_memory_equal(buffer_text(&shown), text_key, strlen(text_key));
        const char *rest = unescape(shown.data + strlen(text_key), '"', &back);

        if (strncmp(rest, hex_key, strlen(hex_key)) == 0) {
            in_hex++;
            for (rest += strlen(hex_key), back.size = 0; isxdigit((uint8_t)*rest);)
                buffer_add_char(&back, (char)take_digits(&rest, 16, 2));
        }
        assert_string_equal(rest, "\"");
        assert_same(&back, &text);
    }
    assert_in_range(in_hex, ROUNDS / 10, ROUNDS - ROUNDS / 10);
}

static void clipping_never_splits_a_character(void **state)
{
    SCOPED_BUFFER text = {0};
    SCOPED_BUFFER shown = {0};
    uint64_t seed = 4;

    for (int round = 0; round < ROUNDS; round++, shown.size = 0) {
        size_t limit = 16 + random_below(&seed, 16);

        make_text(&seed, &text);
        escape_text(&shown, text.data, text.size);
        page_text_clip(&shown, limit);
        assert_in_range(shown.size, 0, limit);
        assert_harmless(&shown);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_can_be_read_back),
        cmocka_unit_test(quoted_data_can_be_read_back_in_every_style),
        cmocka_unit_test(json_gives_back_every_byte),
        cmocka_unit_test(clipping_never_splits_a_character),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
