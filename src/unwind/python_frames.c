#include "unwind/python_frames.h"

#include "arch/host.h"
#include "base/array.h"
#include "unwind/python_lines.h"

enum { MOST_STATES = 1 << 15, THREAD_NEXT = 8, THREAD_HEAD = 184, FRAME_HEAD = 112, UNIT = 2 };
/* Frames of later owners mark where the interpreter's loop was called, and run no code. */
enum { OWNED_BY_GENERATOR = 1, OWNED_BY_C = 3 };

bool python_prepare(struct python *python, const struct python_layout *layout)
{
    static const char cookie[] = "xdebugpy";
    uint8_t offsets[128];

    python->layout = *layout;
    if (layout->minor < 13)
        return true;
    if (!python_read(python, python->runtime, offsets, sizeof offsets) ||
        memcmp(offsets, cookie, strlen(cookie)) != 0)
        return false;
    uint16_t *fields[] = {&python->layout.runtime.interpreters, &python->layout.interpreter.next,
                          &python->layout.interpreter.threads, &python->layout.interpreter.gil};

    for (size_t i = 0; i < ARRAY_LENGTH(fields); i++)
        *fields[i] = (uint16_t)python_word_in(offsets, *fields[i]);
    return true;
}

static uint64_t first_interpreter(const struct python *python)
{
    return python_read_word(python, python->runtime + python->layout.runtime.interpreters);
}

/* The main interpreter is the oldest, and so the last. */
uint64_t python_find_gil(const struct python *python)
{
    enum { MOST_INTERPRETERS = 256 };
    const struct python_layout *layout = &python->layout;
    uint64_t last = 0;

    if (layout->runtime.gil)
        return python->runtime + layout->runtime.gil;
    for (uint64_t at = first_interpreter(python), left = MOST_INTERPRETERS; at && left--;
         at = python_read_word(python, at + layout->interpreter.next))
        last = at;
    return last ? python_read_word(python, last + layout->interpreter.gil) : 0;
}

/* Before 3.11 there is only a pthread_t, which points to where glibc or musl keeps the id. */
static bool is_state_of(const struct python *python, const uint8_t *state, pid_t own_tid)
{
    static const uint16_t places[] = {HOST_PTHREAD_TID_OFFSETS};
    const struct python_layout *layout = &python->layout;

    if (layout->thread.native_thread_id)
        return python_word_in(state, layout->thread.native_thread_id) == (uint64_t)own_tid;
    for (size_t i = 0; i < ARRAY_LENGTH(places); i++)
        if ((pid_t)python_read_word(python, python_word_in(state, layout->thread.thread_id) +
                                                places[i]) == own_tid)
            return true;
    return false;
}

struct position {
    uint64_t frame;
    uint64_t cframe;
    uint64_t next_state;
};

/* The frame is 0 if the state is another thread's, or runs no code, as one that has been freed. */
static struct position read_state(const struct python *python, uint64_t address, pid_t own_tid)
{
    const struct python_layout *layout = &python->layout;
    struct position position = {0};
    uint8_t state[THREAD_HEAD];

    if (!python_read(python, address, state, sizeof state))
        return position;
    position.next_state = python_word_in(state, THREAD_NEXT);
    if (!is_state_of(python, state, own_tid))
        return position;
    position.frame = python_word_in(state, layout->thread.frame);
    if (layout->cframe.previous) {
        position.cframe = position.frame;
        position.frame = python_read_word(python, position.cframe + layout->cframe.current_frame);
    }
    return position;
}

static struct position find_state(const struct python *python, pid_t own_tid, uint64_t *state)
{
    const struct python_layout *layout = &python->layout;
    struct position position = *state ? read_state(python, *state, own_tid) : (struct position){0};
    int left = MOST_STATES;

    if (position.frame)
        return position;
    for (uint64_t interpreter = first_interpreter(python); interpreter && left-- > 0;
         interpreter = python_read_word(python, interpreter + layout->interpreter.next))
        for (*state = python_read_word(python, interpreter + layout->interpreter.threads);
             *state && left-- > 0; *state = position.next_state)
            if ((position = read_state(python, *state, own_tid)).frame)
                return position;
    return position;
}

/* The standard library acts for the code that calls it, as the C library does. */
static bool is_standard(const char *file)
{
    const char *library = strstr(file, "/lib/python3.") ?: strstr(file, "/lib64/python3.");

    return library ? !strstr(library, "-packages/")
                   : strncmp(file, "<frozen ", strlen("<frozen ")) == 0;
}

/* Returns false for a frame that has not reached its first line, which tracebacks leave out too. */
static bool find_offset(const struct python_layout *layout, const uint8_t *frame,
                        const struct python_code *code, uint64_t *offset)
{
    uint64_t instruction = python_word_in(frame, layout->frame.instruction);

    if (!layout->code.instructions) {
        *offset = (uint64_t)MAX((int32_t)instruction, 0) * (layout->minor == 9 ? 1 : UNIT);
        return true;
    }
    int64_t distance = (int64_t)(instruction - code->address - layout->code.instructions);

    *offset = (uint64_t)MAX(distance, 0);
    return frame[layout->frame.owner] == OWNED_BY_GENERATOR ||
           distance >= (int64_t)code->first_traceable * UNIT;
}

static uint32_t name_frame(const struct python *python, struct stack_interner *interner,
                           struct python_code *code, uint64_t offset)
{
    const char *file = buffer_text(&code->filename);
    uint32_t line =
        python_line_at(python->layout.minor, &code->line_table, code->first_line, offset)
            ?: code->first_line;

    return interner_frame_named(
        interner, &(struct frame_text){
                      .object = file,
                      .symbol = buffer_text(&code->name),
                      .source = file,
                      .line = line,
                      .offset = line,
                      .symbol_offset = line - MIN(line, code->first_line),
                      .flags = FRAME_INTERPRETED | (is_standard(file) ? FRAME_WRAPPER : 0),
                  });
}

static void end_loop(struct interpreted_stack *stack, uint32_t *loop, uint64_t anchor)
{
    for (size_t i = stack->frames.count; i > 0 && stack->frames.items[i - 1].loop == *loop; i--)
        stack->frames.items[i - 1].anchor = anchor;
    ++*loop;
}

/* Returns enum stack_flag. */
static uint16_t walk(struct python *python, struct position at, struct python_code *code,
                     struct stack_interner *interner, struct interpreted_stack *stack)
{
    /* From 3.14 on, the lowest bits of a reference are tags. */
    enum { TAGS = 7, MOST_SKIPPED_FOR_EACH = 3 };
    const struct python_layout *layout = &python->layout;
    size_t limit = interner_frame_limit(interner);
    uint8_t frame[FRAME_HEAD] = {0};
    uint32_t loop = 0;
    uint64_t offset;

    for (size_t left = limit * (MOST_SKIPPED_FOR_EACH + 1); at.frame;
         at.frame = python_word_in(frame, layout->frame.previous)) {
        if (!left-- || stack->frames.count > limit)
            return STACK_CUT;
        if (!python_read(python, at.frame, frame,
                         MAX(layout->frame.instruction + 8U, layout->frame.owner + 1U)))
            return STACK_BROKEN;
        if (layout->frame.owner && frame[layout->frame.owner] >= OWNED_BY_C) {
            end_loop(stack, &loop, at.frame);
            continue;
        }
        if (!python_read_code(python, python_word_in(frame, layout->frame.code) & ~(uint64_t)TAGS,
                              code))
            return STACK_BROKEN;
        if (find_offset(layout, frame, code, &offset))
            vector_add(&stack->frames, (struct interpreted_frame){
                                           name_frame(python, interner, code, offset), loop, 0});
        if (!layout->frame.owner) {
            end_loop(stack, &loop, 0);
        } else if (layout->frame.is_entry && frame[layout->frame.is_entry]) {
            end_loop(stack, &loop, at.cframe);
            at.cframe = python_read_word(python, at.cframe + layout->cframe.previous);
        }
    }
    return 0;
}

void python_walk(struct python *python, pid_t own_tid, uint64_t *state,
                 struct stack_interner *interner, struct interpreted_stack *stack)
{
    struct position start = find_state(python, own_tid, state);
    struct python_code code = {0};
    struct python_pages pages;

    memset(pages.tags, 0, sizeof pages.tags);
    python->pages = &pages;
    stack->flags = walk(python, start, &code, interner, stack);
    python->pages = NULL;
    python_code_free(&code);
}
