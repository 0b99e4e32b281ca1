/* The reader of Python's stacks. The first byte of an input picks a version, and the rest is the
 * process's memory, with _PyRuntime first. A pointer leads to the place that its low bits give. */
#include "fuzz.h"
#include "unwind/python_frames.h"

enum { SPACE = 4096, OWN_TID = 7, FRAME_LIMIT = 32, FIRST_MINOR = 9, MINORS = 6 };
enum { INTERPRETER = 0x200, THREAD = 0x400, CFRAME = 0x500, FRAME = 0x600, CODE = 0x700 };
enum { TYPE = 0x800, TEXT = 0x900, LINES = 0xa00, PTHREAD = 0xb00 };

static uint8_t memory[SPACE];

size_t __wrap_tracee_memory_read(pid_t tid, uint64_t address, void *out, size_t size, bool *denied);

size_t __wrap_tracee_memory_read(pid_t tid, uint64_t address, void *out, size_t size, bool *denied)
{
    size = MIN(size, SPACE - address % SPACE);
    memcpy(out, memory + address % SPACE, size);
    return size;
}

static void put(size_t at, uint64_t word)
{
    memcpy(memory + at, &word, sizeof word);
}

static void make_process(struct python_layout layout)
{
    memset(memory, 0, sizeof memory);
    if (layout.minor >= 13) {
        memcpy(memory, "xdebugpy", sizeof "xdebugpy");
        put(layout.runtime.interpreters, 0x100);
        put(layout.interpreter.threads, 8);
        layout.runtime.interpreters = 0x100;
        layout.interpreter.threads = 8;
    }
    put(layout.runtime.interpreters, INTERPRETER);
    put(INTERPRETER + layout.interpreter.threads, THREAD);
    put(THREAD + layout.thread.native_thread_id, OWN_TID);
    put(THREAD + layout.thread.thread_id, PTHREAD);
    put(PTHREAD + 0x2d0, OWN_TID);
    put(PTHREAD + 0xd0, OWN_TID);
    put(THREAD + layout.thread.frame, layout.cframe.previous ? CFRAME : FRAME);
    put(CFRAME + layout.cframe.current_frame, FRAME);
    put(FRAME + layout.frame.code, CODE);
    put(FRAME + layout.frame.instruction,
        layout.code.instructions ? CODE + layout.code.instructions : 0);
    put(CODE + 8, TYPE);
    put(CODE + layout.code.filename, TEXT);
    put(CODE + layout.code.name, TEXT);
    put(CODE + layout.code.line_table, LINES);
    put(TYPE + 24, TYPE + 32);
    memcpy(memory + TYPE + 32, "code", sizeof "code");
    put(TEXT + 16, 1);
    put(TEXT + 32, 0x64);
    put(TEXT + layout.text.ascii, 'f');
    put(LINES + 16, 4);
    put(LINES + 32, 0x02e801f0);
}

static void drop(void *context, const struct event *event)
{
}

static size_t count_frames(unsigned minor)
{
    struct python python = {.tid = NO_SUCH_PID};
    struct interpreted_stack stack = {0};

    if (!python_prepare(&python, python_layout_find(minor)))
        return 0;
    struct stack_interner *interner = interner_create(drop, NULL, false, FRAME_LIMIT);

    python_find_gil(&python);
    python_walk(&python, OWN_TID, &(uint64_t){0}, (struct stack_span){0, SPACE}, interner, &stack);
    size_t count = stack.frames.count;

    vector_free(&stack.frames);
    interner_free(interner);
    return count;
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    for (unsigned i = 0; i < MINORS; i++) {
        uint8_t seed[1 + SPACE] = {(uint8_t)i};

        make_process(*python_layout_find(FIRST_MINOR + i));
        REQUIRE(count_frames(FIRST_MINOR + i) == 1);
        memcpy(seed + 1, memory, SPACE);
        fuzz_add_seed(seed, sizeof seed);
    }
    return 0;
}

/* Most changes keep the size, or every pointer would miss. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    uint64_t state = fuzz_histogram(seed);

    if (size <= SPACE)
        return LLVMFuzzerMutate(data, size, room);
    uint8_t *word = data + 1 + 0x100 * random_below(&state, 12) + 8 * random_below(&state, 26);
    uint64_t pointer = 0x100 * random_below(&state, 12);

    if (random_below(&state, 2))
        memcpy(word, &pointer, sizeof pointer);
    else if (random_below(&state, 2))
        fuzz_put_edge(word, sizeof pointer, &state);
    else
        LLVMFuzzerMutate(word, sizeof pointer, sizeof pointer);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t choice;

    fuzz_take(&data, &size, &choice, sizeof choice);
    fuzz_take(&data, &size, memory, sizeof memory);
    REQUIRE(count_frames(FIRST_MINOR + choice % MINORS) <= FRAME_LIMIT + 1);
    return 0;
}
