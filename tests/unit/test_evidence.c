#include "staged.h"

static void assert_fetched(struct fetched found, const char *text, enum fetch_status status)
{
    assert_int_equal(found.status, status);
    assert_int_equal(found.size, strlen(text));
    assert_memory_equal(found.bytes, text, found.size);
}

/* The memory holds "hello", a NUL and "world", and ends there. */
static void ask(struct evidence *evidence)
{
    struct file_facts file;

    assert_fetched(evidence_string(evidence, PHASE_ENTRY, STAGE_BASE, 4), "hell", FETCH_CUT);
    assert_fetched(evidence_string(evidence, PHASE_ENTRY, STAGE_BASE, 5), "hello", FETCH_WHOLE);
    assert_fetched(evidence_bytes(evidence, PHASE_ENTRY, STAGE_BASE + 1, 3), "ell", FETCH_WHOLE);
    assert_fetched(evidence_string(evidence, PHASE_ENTRY, STAGE_BASE + 6, 99), "world",
                   FETCH_FAULTED);
    assert_fetched(evidence_bytes(evidence, PHASE_ENTRY, 0, 8), "", FETCH_FAULTED);
    assert_fetched(evidence_bytes(evidence, PHASE_EXIT, STAGE_BASE, 1), "", FETCH_MISSING);
    assert_true(evidence_file(evidence, PHASE_ENTRY, FD_REGULAR, &file));
    assert_int_equal(file.kind, FILE_REGULAR);
    assert_int_equal(file.inode, 42);
    assert_memory_equal(file.path, "/data", 5);
    assert_false(evidence_file(evidence, PHASE_EXIT, FD_REGULAR, &file));
    assert_false(evidence_file(evidence, PHASE_ENTRY, FD_UNKNOWABLE, &file));
}

static const struct event_call *capture(struct stage *stage)
{
    struct probe probe = stage_probe(stage);
    SCOPED_BUFFER chunks = {0};
    struct evidence evidence = evidence_to_capture(&chunks, &probe, PHASE_ENTRY);

    stage_bytes(stage, "hello\0world", 11);
    ask(&evidence);
    size_t bytes_read = stage->bytes_read;

    ask(&evidence);
    assert_int_equal(stage->bytes_read, bytes_read);
    return stage_seal(stage, &chunks);
}

static void the_chunks_answer_as_the_tracee_did(void **state)
{
    struct stage stage = {0};
    struct evidence evidence = evidence_of_call(capture(&stage));

    assert_true(evidence_is_sound(&stage.call));
    ask(&evidence);
}

static void what_was_not_captured_is_not_called_a_fault(void **state)
{
    struct stage stage = {0};
    struct evidence evidence = evidence_of_call(capture(&stage));
    char bytes[4];

    assert_fetched(evidence_bytes(&evidence, PHASE_ENTRY, STAGE_BASE + 100, 1), "", FETCH_MISSING);
    assert_false(evidence_copy(&evidence, PHASE_ENTRY, STAGE_BASE + 9, bytes, sizeof bytes));
}

static void a_chunk_that_leaves_its_call_is_not_sound(void **state)
{
    static const uint32_t sizes[] = {0, 7, sizeof(struct chunk_memory) - 1, 4096, UINT32_MAX};
    struct stage stage = {0};
    struct chunk *first = (void *)((char *)stage.room + sizeof stage.call);

    capture(&stage);
    for (size_t i = 0; i < ARRAY_LENGTH(sizes); i++) {
        first->size = sizes[i];
        assert_false(evidence_is_sound(&stage.call));
    }
}

static void a_path_that_leaves_its_chunk_is_not_sound(void **state)
{
    struct stage stage = {0};
    struct chunk_file *file = (void *)((char *)stage.room + sizeof stage.call);

    assert_true(evidence_is_sound(STAGE_CALL(&stage, read, 1, FD_REGULAR)));
    file->path_size++;
    assert_false(evidence_is_sound(&stage.call));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_chunks_answer_as_the_tracee_did),
        cmocka_unit_test(what_was_not_captured_is_not_called_a_fault),
        cmocka_unit_test(a_chunk_that_leaves_its_call_is_not_sound),
        cmocka_unit_test(a_path_that_leaves_its_chunk_is_not_sound),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
