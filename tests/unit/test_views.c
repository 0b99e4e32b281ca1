/* The rates of the live view, and the text that it and the page show. */
#include "unit.h"

#include "base/clock.h"
#include "base/escape.h"
#include "output/page_text.h"
#include "random.h"
#include "ui/plain_text.h"
#include "ui/tab.h"

enum { ROW_LIMIT = 4 };

struct given {
    const char *name;
    uint64_t calls;
    bool waits;
};

/* The rows end with a zeroed one. */
static void show(struct tab *tab, struct lapse lapse, const struct given *rows)
{
    static const struct column columns[] = {{"name", "call", CELL_TEXT, 0},
                                            {"calls", "calls", CELL_COUNT, 0}};
    struct sheet sheet = {.type = "summary", .name = "Calls"};
    struct table *table = sheet_add_table(&sheet, "rows", columns, 2);
    SCOPED_BUFFER snapshot = {0};

    table_add_section(table, NULL, "work");
    table_add_section(table, NULL, "waiting");
    for (; rows->name; rows++) {
        struct cell *cells = table_add_row(table, rows->waits, ROW_DATA);

        cell_set_text(&cells[0], rows->name);
        cell_set_number(&cells[1], rows->calls);
    }
    snapshot_begin(&snapshot, &(struct headline){0});
    snapshot_add(&snapshot, &sheet, ROW_LIMIT);
    sheet_free(&sheet);
    const char *at = snapshot.data;

    snapshot_read_headline(&at);
    tab_update(tab, snapshot_read_sheet(&at), lapse);
    assert_ptr_equal(at, snapshot.data + snapshot.size);
}

#define SHOW(tab, seconds, ...) \
    show(tab, (struct lapse){(seconds)*SECOND, false}, (const struct given[]){__VA_ARGS__, {0}})

static void assert_rates(struct tab *tab, const char *wanted)
{
    SCOPED_BUFFER text = {0};

    tab_arrange(tab, "");
    for (size_t i = 0; i < tab->shown_count; i++) {
        tab_add_text(&tab->fields[0], tab->shown[i], SIZE_MAX, &text);
        buffer_add_char(&text, '=');
        tab_add_text(tab_sorting_field(tab), tab->shown[i], SIZE_MAX, &text);
        buffer_add_char(&text, ' ');
    }
    assert_string_equal(buffer_text(&text), wanted);
}

static void rates_are_differences_and_at_last_means(void **state)
{
    struct tab tab = {0};

    SHOW(&tab, 1, {"read", 100, false});
    SHOW(&tab, 2, {"read", 105, false}, {"write", 60000, false});
    assert_rates(&tab, "write=30.0k read=2.5 ");
    SHOW(&tab, 1, {"read", 125, true}, {"write", 60000, false});
    assert_rates(&tab, "read=20 write=- ");
    show(&tab, (struct lapse){5 * SECOND, true}, (const struct given[]){{"read", 125, true}, {0}});
    assert_rates(&tab, "read=25 ");
    tab_free(&tab);
}

static void a_row_with_an_unseen_past_has_no_rate(void **state)
{
    struct tab tab = {0};

    SHOW(&tab, 1, {"old", 100, false});
    SHOW(&tab, 1, {"renamed", 110, false});
    assert_rates(&tab, "renamed=? ");
    SHOW(&tab, 1, {"renamed", 130, false}, {"twin", 2, false}, {"twin", 1, false},
         {"a", 10, false});
    assert_rates(&tab, "renamed=20 a=10 twin=? twin=? ");
    SHOW(&tab, 1, {"renamed", 5, false}, {"twin", 2, false}, {"risen", 9, false}, {"a", 20, false});
    assert_rates(&tab, "a=10 risen=? renamed=? twin=? ");
    tab_free(&tab);
}

static void a_sparkline_is_scaled_to_its_highest(void **state)
{
    static const uint64_t totals[] = {600, 600, 900, 901};
    struct trend trend = {0};
    SCOPED_BUFFER text = {0};

    for (size_t i = 0; i < 4; i++)
        trend_advance(&trend, totals[i], (struct lapse){SECOND, false});
    trend_add_sparkline(&trend, 6, false, &text);
    assert_string_equal(buffer_text(&text), "  # -_");
}

static void output_loses_its_control_sequences(void **state)
{
    SCOPED_BUFFER written = {0};
    SCOPED_BUFFER text = {0};

    buffer_add_text(&written, "\033[1;31mred\033(B\033[m\r\n10%\r20%\na\tb\033]0;title\a\a\n\033[");
    plain_text_add(&text, &written, "");
    assert_string_equal(buffer_text(&text), "red\n20%\na       b\\007\n\n");
}

static void any_bytes_are_safe_to_draw_and_to_clip(void **state)
{
    static const char *const pieces[] = {"\033",         "[",    "]", "\n", "\r", "\a", "x",
                                         "\xe6\x97\xa5", "\xff", "\\"};
    uint64_t seed = 1;

    for (int round = 0; round < 2000; round++) {
        SCOPED_BUFFER written = {0};
        SCOPED_BUFFER text = {0};
        size_t limit = 16 + random_below(&seed, 16);
        uint32_t code_point;

        for (size_t i = random_below(&seed, 60); i > 0; i--)
            buffer_add_text(&written, pieces[random_below(&seed, 10)]);
        plain_text_add(&text, &written, "");
        page_text_clip(&text, limit);
        assert_true(text.size <= limit);
        for (size_t at = 0, length; at < text.size; at += length) {
            length = utf8_decode(text.data + at, text.size - at, &code_point);
            assert_true(length && (code_point >= ' ' || code_point == '\n'));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rates_are_differences_and_at_last_means),
        cmocka_unit_test(a_row_with_an_unseen_past_has_no_rate),
        cmocka_unit_test(a_sparkline_is_scaled_to_its_highest),
        cmocka_unit_test(output_loses_its_control_sequences),
        cmocka_unit_test(any_bytes_are_safe_to_draw_and_to_clip),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
