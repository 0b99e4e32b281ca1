#include "base/array.h"
#include "random.h"
#include "table/cell_text.h"
#include "table/render.h"
#include "unit.h"

static const struct column columns[] = {
    {"path", "file", CELL_PATH, 0},   {"errors", "errors", CELL_FAILURES, 0},
    {"bytes", "size", CELL_BYTES, 1}, {"total_ns", "time", CELL_DURATION, 0},
    {NULL, "share", CELL_PERCENT, 2}, {"errnos", NULL, CELL_PARTS, 0},
};

static void add_row(struct table *table, size_t section, const char *path, uint64_t errors)
{
    struct cell *row = table_add_row(table, section, ROW_DATA);

    cell_set_text(&row[0], path);
    cell_set_number(&row[1], errors);
    cell_set_number(&row[2], 1536);
    cell_set_number(&row[3], 12345);
    cell_set_real(&row[4], 50);
    cell_add_part(&row[5], "EIO", 1);
    cell_add_part(&row[5], "EPERM", 2);
}

static struct sheet make_sheet(void)
{
    struct sheet sheet = {.type = "io", .final = true};

    sheet_add_text(&sheet, ITEM_TITLE, "Files of %s", "\033x");
    struct table *table = sheet_add_table(&sheet, "rows", columns, ARRAY_LENGTH(columns));
    size_t files = table_add_section(table, NULL, NULL);
    size_t pipes = table_add_section(table, "Others", "pipe");

    add_row(table, pipes, "\377", 3);
    add_row(table, files, "/\u65e5\u672c", 0);
    cell_set_text(table_add_row(table, files, ROW_TOTAL), "total");
    sheet_add_table(&sheet, "empty", columns, ARRAY_LENGTH(columns));
    sheet_add_number(&sheet, "calls", "calls", CELL_COUNT, 0);
    sheet_add_number(&sheet, NULL, "user", CELL_CPU_TIME, 250000000);
    sheet_add_text(&sheet, ITEM_NOTE, "beware.");
    return sheet;
}

static void text_is_aligned_escaped_and_gathered_by_section(void **state)
{
    struct sheet sheet = make_sheet();
    SCOPED_BUFFER out = {0};

    render_text(&sheet, &(struct text_style){0}, &out);
    assert_string_equal(buffer_text(&out), "Files of \\033x\n"
                                           "\n"
                                           "file    errors      size     time   share\n"
                                           "/\u65e5\u672c        -   1.50KiB   12.3us   50.0%\n"
                                           "total        -         -        -       -\n"
                                           "\n"
                                           "Others\n"
                                           "pipe    errors      size     time   share\n"
                                           "\\377         3   1.50KiB   12.3us   50.0%\n"
                                           "\n"
                                           "calls 0   user 0.25s\n"
                                           "\n"
                                           "Note: beware.\n");
    render_text(&sheet, &(struct text_style){.color = true}, &out);
    assert_non_null(strstr(buffer_text(&out), STYLE_FAILURE "3" STYLE_PLAIN));
    sheet_free(&sheet);
}

static void json_keeps_the_order_and_leaves_out_totals(void **state)
{
    struct sheet sheet = make_sheet();
    SCOPED_BUFFER out = {0};

    render_json(&sheet, &out);
    assert_string_equal(
        buffer_text(&out),
        "{\"type\":\"io\",\"final\":true,\"rows\":["
        "{\"path\":\"\\ufffd\",\"path_hex\":\"ff\",\"errors\":3,\"bytes\":1536,\"total_ns\":12345,"
        "\"errnos\":{\"EPERM\":2,\"EIO\":1}},"
        "{\"path\":\"/\u65e5\u672c\",\"errors\":0,\"bytes\":1536,\"total_ns\":12345,"
        "\"errnos\":{\"EPERM\":2,\"EIO\":1}}],\"empty\":[],\"calls\":0,\"notes\":[\"beware.\"]}\n");
    sheet_free(&sheet);
}

static size_t widest_line(struct buffer *text)
{
    size_t widest = 0;

    for (const char *line = buffer_text(text), *end; (end = strchr(line, '\n')); line = end + 1)
        widest = MAX(widest, cell_text_width(line, (size_t)(end - line)));
    return widest;
}

static void a_path_is_shortened_on_a_terminal_only(void **state)
{
    struct table *table = table_create("rows", columns, ARRAY_LENGTH(columns));
    SCOPED_BUFFER path = {0};
    SCOPED_BUFFER shown = {0};
    SCOPED_BUFFER piped = {0};

    buffer_add_format(&path, "/start/%0200d/end.txt", 0);
    add_row(table, 0, buffer_text(&path), 0);
    render_table(table, &(struct text_style){.terminal = true}, &shown);
    assert_int_equal(widest_line(&shown), TEXT_WIDTH);
    assert_non_null(strstr(shown.data, "\n/start/00"));
    assert_non_null(strstr(shown.data, "0...0"));
    assert_non_null(strstr(shown.data, "0/end.txt "));
    render_table(table, &(struct text_style){0}, &piped);
    assert_non_null(strstr(buffer_text(&piped), path.data));
    assert_non_null(strstr(piped.data, "50.0%"));
    table_free(table);
}

static void shortening_splits_no_character_or_escape(void **state)
{
    static const char *const pieces[] = {"a", "\377", "\n", "\u65e5"};
    uint64_t seed = 4;

    for (int round = 0; round < 2000; round++) {
        size_t width = 3 + random_below(&seed, 40);
        SCOPED_BUFFER path = {0};
        SCOPED_BUFFER out = {0};
        struct cell cell = {0};

        for (int i = 0; i < round % 30; i++)
            buffer_add_text(&path, pieces[random_below(&seed, ARRAY_LENGTH(pieces))]);
        cell_set_text(&cell, buffer_text(&path));
        cell_text_add(&out, CELL_PATH, &cell, width);
        assert_in_range(cell_text_width(out.data, out.size), 0, width);
        for (const char *rest = buffer_text(&out); *rest;) {
            static const char *const units[] = {"a", "\\377", "\\n", "\u65e5", "..."};
            size_t i = 0;

            while (i + 1 < ARRAY_LENGTH(units) && strncmp(rest, units[i], strlen(units[i])) != 0)
                i++;
            assert_memory_equal(rest, units[i], strlen(units[i]));
            rest += strlen(units[i]);
        }
        cell_free(&cell);
    }
}

static void a_table_that_is_too_wide_loses_its_most_expendable_column(void **state)
{
    struct column named[ARRAY_LENGTH(columns)];
    SCOPED_BUFFER name = {0};
    SCOPED_BUFFER out = {0};

    memcpy(named, columns, sizeof named);
    named[0].type = CELL_TEXT;
    struct table *table = table_create("rows", named, ARRAY_LENGTH(named));

    buffer_add_repeated(&name, 'n', 40);
    add_row(table, 0, buffer_text(&name), UINT64_MAX);
    render_table(table, &(struct text_style){0}, &out);
    assert_in_range(widest_line(&out), 1, TEXT_WIDTH);
    assert_null(strstr(out.data, "share"));
    assert_non_null(strstr(out.data, "n 18446744073709551615 1.50KiB"));
    table_free(table);
}

static void parts_are_summed_sorted_and_cut_whole(void **state)
{
    struct cell cell = {0};
    SCOPED_BUFFER out = {0};

    cell_add_part(&cell, "read", 2);
    cell_add_part(&cell, "openat", 3);
    cell_add_part(&cell, "access", 3);
    cell_add_part(&cell, "read", 2);
    cell_text_add(&out, CELL_PARTS, &cell, 24);
    assert_string_equal(buffer_text(&out), "read 4, access 3, ...");
    cell_free(&cell);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_aligned_escaped_and_gathered_by_section),
        cmocka_unit_test(json_keeps_the_order_and_leaves_out_totals),
        cmocka_unit_test(a_path_is_shortened_on_a_terminal_only),
        cmocka_unit_test(shortening_splits_no_character_or_escape),
        cmocka_unit_test(a_table_that_is_too_wide_loses_its_most_expendable_column),
        cmocka_unit_test(parts_are_summed_sorted_and_cut_whole),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
