#include "filter/function_set.h"
#include "unit.h"

static bool has(const char *globs, const char *path, const char *name)
{
    struct function_set set = {0};
    struct error error;

    assert_true(function_set_add(&set, globs, &error));
    bool found = function_set_has(&set, path, name);

    function_set_free(&set);
    return found;
}

static void an_object_goes_by_its_name_without_a_version(void **state)
{
    assert_true(has("libc:str*", "/lib/libc.so.6", "strlen"));
    assert_true(has("libc:str*", "/lib/libc-2.31.so", "strlen"));
    assert_true(has("/lib/*:strlen", "/lib/libc.so.6", "strlen"));
    assert_true(has(":main", "/bin/app", "main"));
    assert_false(has("libc:str*", "/lib/libcrypto.so.3", "strlen"));
    assert_false(has("libc:str*", "/lib/libc-client.so", "strlen"));
}

static void only_a_single_colon_ends_the_object(void **state)
{
    assert_true(has("Parser::*", "/bin/app", "Parser::next"));
    assert_true(has("app:Parser::*", "/bin/app", "Parser::next"));
    assert_true(has("f[[:digit:]]", "/bin/app", "f1"));
    assert_true(has("Table::operator[]", "/bin/app", "Table::operator[]"));
    assert_true(has("Box<int, int>::get", "/bin/app", "Box<int, int>::get"));
}

static void a_list_has_each_and_a_joint_name_has_both(void **state)
{
    assert_true(has("malloc, libc:free", "/lib/libc.so.6", "free"));
    assert_true(has("Key::operator<,free", "/lib/libc.so.6", "free"));
    assert_true(has("memcpy", "/lib/libc.so.6", "memcpy=memmove"));
    assert_true(has("memmove", "/lib/libc.so.6", "memcpy=memmove"));
    assert_false(has("memset", "/lib/libc.so.6", "memcpy=memmove"));
}

static void no_text_is_read_past_its_end(void **state)
{
    static const char letters[] = ":[](),<>*a= ";
    uint32_t seed = 1;

    for (int round = 0; round < 20000; round++) {
        struct function_set set = {0};
        struct error error;
        char text[9] = "";

        for (int i = 0; i < round % 9; i++) {
            seed = seed * 1664525 + 1013904223;
            text[i] = letters[(seed >> 16) % (sizeof letters - 1)];
        }
        if (function_set_add(&set, text, &error) && !set.globs[0].object)
            assert_true(function_set_has(&set, text, set.globs[0].name));
        function_set_free(&set);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_object_goes_by_its_name_without_a_version),
        cmocka_unit_test(only_a_single_colon_ends_the_object),
        cmocka_unit_test(a_list_has_each_and_a_joint_name_has_both),
        cmocka_unit_test(no_text_is_read_past_its_end),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
