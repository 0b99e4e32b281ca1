#include "filter/call_words.h"
#include "filter/selection.h"
#include "random.h"
#include "staged.h"

#include <fcntl.h>
#include <sched.h>

static struct selection *parse(const char *set, enum selection_naming naming)
{
    struct selection *selection = selection_create();
    struct error error;

    if (!selection_apply(selection, set, naming, &error))
        fail_msg("%s: %s", set, error.text);
    return selection;
}

static void assert_described(struct selection *selection, const char *wanted)
{
    SCOPED_BUFFER text = {0};

    selection_describe(selection, &text);
    assert_string_equal(buffer_text(&text), wanted);
    selection_free(selection);
}

static void assert_selects(const char *set, const char *wanted)
{
    assert_described(parse(set, NAMING_FUNCTIONS), wanted);
}

static void assert_selects_exactly(const char *set, const char *wanted)
{
    assert_described(parse(set, NAMING_EXACT), wanted);
}

static void assert_refused(const char *set, enum selection_naming naming, const char *message)
{
    struct selection *selection = parse("close", naming);
    struct error error;

    assert_false(selection_apply(selection, set, naming, &error));
    assert_string_equal(error.text, message);
    assert_described(selection, "close");
}

static bool matches(const char *set, struct stage *stage, const struct event_call *call)
{
    struct selection *selection = parse(set, NAMING_FUNCTIONS);
    struct probe probe = stage_probe(stage);
    SCOPED_BUFFER chunks = {0};
    struct evidence live = evidence_to_capture(&chunks, &probe, PHASE_ENTRY);
    bool matched = selection_matches(selection, call, call_of_event(call), &live);
    struct evidence kept = evidence_of_call(stage_seal(stage, &chunks));

    assert_int_equal(selection_matches(selection, call, call_of_event(call), &kept), matched);
    assert_true(!matched || selection_may_match(selection, call->abi, call->number));
    selection_free(selection);
    return matched;
}

static void a_name_means_its_c_function(void **state)
{
    assert_selects("fstat", "fstat,fstat64,fstatat64:fd,newfstatat:fd,oldfstat,statx:fd");
    assert_selects("open", "creat,open,openat,openat2");
    assert_selects("fork", "clone:process,clone3:process,fork,vfork");
    assert_selects("poll", "poll,ppoll,ppoll_time64");
    assert_selects("pread,getuid", "getuid,getuid32,pread64");
    assert_selects("sigsuspend", "rt_sigsuspend,sigsuspend");
    assert_selects("=fstat,=signal", "fstat,=signal");
    assert_selects_exactly("fstat", "fstat");
}

static void every_word_of_the_table_selects_something(void **state)
{
    for (const struct call_family *family = call_families; family->functions; family++) {
        SCOPED_BUFFER words = {0};

        buffer_add_format(&words, "%s %s", family->functions, family->calls);
        for (char *rest = buffer_text(&words), *word; (word = strsep(&rest, " "));) {
            struct selection *selection = parse(word, NAMING_FUNCTIONS);

            assert_false(selection_is_empty(selection));
            selection_free(selection);
        }
    }
}

static void a_function_keeps_the_call_of_its_own_name(void **state)
{
    for (enum call_id id = 0; id < CALL_COUNT; id++) {
        struct selection *function = parse(call_by_id(id)->name, NAMING_FUNCTIONS);
        struct selection *call = parse(call_by_id(id)->name, NAMING_EXACT);

        assert_null(selection_find_missing(call, function));
        selection_free(function);
        selection_free(call);
    }
}

static void arguments_tell_stat_from_fstat(void **state)
{
    struct stage stage = {0};
    uint64_t empty = stage_bytes(&stage, "", 1);
    uint64_t path = stage_bytes(&stage, "/etc", 5);

    assert_true(
        matches("fstat", &stage, STAGE_CALL(&stage, newfstatat, 0, 3, empty, 0, AT_EMPTY_PATH)));
    assert_false(matches("stat", &stage, &stage.call));
    assert_true(matches("fstat", &stage, STAGE_CALL(&stage, statx, 0, 3, 0, AT_EMPTY_PATH)));
    assert_true(matches("stat", &stage, STAGE_CALL(&stage, statx, 0, 3, path, AT_EMPTY_PATH)));
    assert_false(matches("fstat", &stage, &stage.call));
    assert_true(matches("!fstat", &stage, &stage.call));
    stage.bytes_read = 0;
    assert_true(matches("lstat", &stage, STAGE_CALL(&stage, newfstatat, 0, 3, path, 0, 0)));
    assert_int_equal(stage.bytes_read, 0);
}

static void arguments_tell_other_functions_apart(void **state)
{
    struct stage stage = {0};
    uint64_t thread = STAGE_WORDS(&stage, CLONE_VM | CLONE_THREAD);
    uint64_t process = STAGE_WORDS(&stage, CLONE_VM | CLONE_VFORK);

    assert_true(matches("fork", &stage, STAGE_CALL(&stage, clone, 9, 17)));
    assert_false(matches("fork", &stage, STAGE_CALL(&stage, clone, 9, CLONE_THREAD)));
    assert_true(matches("fork", &stage, STAGE_CALL(&stage, clone3, 9, process)));
    assert_false(matches("fork", &stage, STAGE_CALL(&stage, clone3, 9, thread)));
    assert_true(matches("pthread_create", &stage, &stage.call));
    assert_true(matches("rmdir", &stage, STAGE_CALL(&stage, unlinkat, 0, 3, 0, AT_REMOVEDIR)));
    assert_false(matches("unlink", &stage, &stage.call));
    assert_true(matches("getrlimit", &stage, STAGE_CALL(&stage, prlimit64, 0, 0, 7, 0, thread)));
    assert_false(matches("setrlimit", &stage, &stage.call));
}

static void a_subcall_is_selected_by_its_own_name(void **state)
{
    struct stage stage = {.abi = ABI_I386};

    assert_int_not_equal(STAGE_CALL(&stage, accept, 4, 3)->subcall, 0);
    assert_true(matches("=accept", &stage, &stage.call));
    assert_false(matches("!accept", &stage, &stage.call));
    assert_false(matches("accept@64", &stage, &stage.call));
}

static void spelling_is_forgiven(void **state)
{
    assert_selects(" Close() ,, BRK (2),", "brk,close");
    assert_selects("close() brk  = getpid", "brk,close,getpid");
    assert_selects("SYS_fstat,__NR_brk", "brk,fstat");
    assert_selects("%PURE,none,=Read", "read");
}

static void items_apply_from_left_to_right(void **state)
{
    struct selection *selection = parse("!close", NAMING_FUNCTIONS);
    struct error error;

    assert_false(selection_is_all(selection));
    assert_true(selection_apply(selection, "close", NAMING_FUNCTIONS, &error));
    assert_true(selection_is_all(selection));
    assert_true(selection_apply(selection, "!all", NAMING_FUNCTIONS, &error));
    assert_true(selection_is_empty(selection));
    assert_described(selection, "none");
    assert_selects("open,!=open,!creat", "openat,openat2");
    assert_selects("!read,write", "all,!read,!write");
    assert_selects("!read,!write", "all,!read,!write");
}

static void the_forms_of_strace_work(void **state)
{
    assert_selects_exactly("!close,brk", "all,!brk,!close");
    assert_selects_exactly("!!close", "close");
    assert_selects_exactly("!none", "all");
    assert_selects_exactly("?nosuch,?/zzz,?close", "close");
    assert_selects_exactly("/^openat", "openat,openat2");
    assert_selects_exactly("close@32,brk@64,read@x32", "brk@64,close@32");
    assert_selects_exactly("%%statfs,!%statfs,!%fstatfs", "ustat");
}

static void a_bare_class_outranks_a_call_only_where_strace_has_it(void **state)
{
    struct stage stage = {0};

    assert_true(matches("signal", &stage, STAGE_CALL(&stage, kill, 0, 1)));
    assert_true(matches("network", &stage, STAGE_CALL(&stage, bind, 0, 1)));
    assert_true(matches("%poll", &stage, STAGE_CALL(&stage, epoll_wait, 0, 1)));
    assert_false(matches("poll", &stage, &stage.call));
    assert_true(matches("%io", &stage, STAGE_CALL(&stage, sendfile, 0, 1)));
}

static void numbers_are_those_of_x86_64(void **state)
{
    struct stage stage = {.call = {.number = 9999}};

    assert_selects("3,0x0c,3@32", "brk@64,close@64,brk@32,close@32,read@32");
    assert_selects("9999,syscall_0x270f", "9999@64");
    assert_true(matches("9999", &stage, &stage.call));
    assert_true(matches("!close", &stage, &stage.call));
    assert_false(matches("!9999", &stage, &stage.call));
    assert_false(matches("9998,%file", &stage, &stage.call));
}

static void a_refusal_explains_and_changes_nothing(void **state)
{
    assert_refused("read,opne", NAMING_FUNCTIONS,
                   "unknown system call 'opne'; did you mean 'open'?");
    assert_refused("slep", NAMING_FUNCTIONS, "unknown system call 'slep'; did you mean 'sleep'?");
    assert_refused("%fiel", NAMING_EXACT, "unknown class of calls '%fiel'; did you mean '%file'?");
    assert_refused("ls", NAMING_FUNCTIONS, "unknown system call 'ls'");
    assert_refused("sleep", NAMING_EXACT,
                   "'sleep' is not a system call; -t sleep selects the calls behind it");
    assert_refused(" ,", NAMING_FUNCTIONS, "the set of calls is empty");
    assert_refused("12x", NAMING_FUNCTIONS, "bad system call number '12x'");
    assert_refused("99999999999", NAMING_FUNCTIONS, "bad system call number '99999999999'");
    assert_refused("/zzz", NAMING_EXACT, "no system call matches '/zzz'");
}

static void add_random_item(struct buffer *set, uint64_t *seed)
{
    static const char *const words[] = {"all", "none", "fstat", "stat", "fork",    "rmdir", "%file",
                                        "ipc", "=ipc", "999",   "1000", "=signal", "/^s",   "3"};
    static const char *const suffixes[] = {"", "", "@64", "@32"};

    buffer_add_text(set, random_below(seed, 3) ? "" : "!");
    buffer_add_text(set, words[random_below(seed, ARRAY_LENGTH(words))]);
    buffer_add_format(set, "%s,", suffixes[random_below(seed, ARRAY_LENGTH(suffixes))]);
}

static void a_description_gives_the_same_selection(void **state)
{
    uint64_t seed = 3;

    for (int round = 0; round < 500; round++) {
        SCOPED_BUFFER set = {0};
        SCOPED_BUFFER description = {0};

        for (int item = 0; item <= round % 8; item++)
            add_random_item(&set, &seed);
        struct selection *first = parse(buffer_text(&set), NAMING_FUNCTIONS);

        selection_describe(first, &description);
        struct selection *second = parse(buffer_text(&description), NAMING_EXACT);

        assert_null(selection_find_missing(first, second));
        assert_null(selection_find_missing(second, first));
        assert_described(second, description.data);
        selection_free(first);
    }
}

static void assert_missing(const char *wanted_set, const char *held_set, const char *name)
{
    struct selection *wanted = parse(wanted_set, NAMING_FUNCTIONS);
    struct selection *held = parse(held_set, NAMING_FUNCTIONS);
    const char *missing = selection_find_missing(wanted, held);

    assert_string_equal(missing ? missing : "", name);
    selection_free(wanted);
    selection_free(held);
}

static void what_a_recording_lacks_is_named(void **state)
{
    assert_missing("fstat", "%%stat", "");
    assert_missing("=newfstatat", "fstat", "newfstatat");
    assert_missing("all", "read", "write");
    assert_missing("999", "read", "calls with unknown numbers");
    assert_missing("all", "!999", "calls with unknown numbers");
    assert_missing("998", "!999", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_means_its_c_function),
        cmocka_unit_test(every_word_of_the_table_selects_something),
        cmocka_unit_test(a_function_keeps_the_call_of_its_own_name),
        cmocka_unit_test(arguments_tell_stat_from_fstat),
        cmocka_unit_test(arguments_tell_other_functions_apart),
        cmocka_unit_test(a_subcall_is_selected_by_its_own_name),
        cmocka_unit_test(spelling_is_forgiven),
        cmocka_unit_test(items_apply_from_left_to_right),
        cmocka_unit_test(the_forms_of_strace_work),
        cmocka_unit_test(a_bare_class_outranks_a_call_only_where_strace_has_it),
        cmocka_unit_test(numbers_are_those_of_x86_64),
        cmocka_unit_test(a_refusal_explains_and_changes_nothing),
        cmocka_unit_test(a_description_gives_the_same_selection),
        cmocka_unit_test(what_a_recording_lacks_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
