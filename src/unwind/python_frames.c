#include "unwind/python_frames.h"

#include "arch/host.h"
#include "base/array.h"
#include "unwind/python_lines.h"

enum { MOST_STATES = 1 << 15, THREAD_NEXT = 8, THREAD_HEAD = 184, FRAME_HEAD = 112, UNIT = 2 };
enum { MOST_NESTED = 8 };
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

/* A thread has a state in each interpreter that it has entered. */
struct positions {
    struct position items[MOST_NESTED];
    size_t count;
};

/* Before 3.11 nothing would tell in what order several states were entered. */
static struct positions find_states(const struct python *python, pid_t own_tid, uint64_t *known)
{
    const struct python_layout *layout = &python->layout;
    uint64_t interpreter = first_interpreter(python);
    bool may_nest =
        layout->frame.owner && python_read_word(python, interpreter + layout->interpreter.next);
    size_t most = may_nest ? MOST_NESTED : 1;
    struct positions found = {0};
    int left = MOST_STATES;

    if (*known && !may_nest)
        found.items[0] = read_state(python, *known, own_tid);
    found.count = found.items[0].frame != 0;
    if (found.count)
        return found;
    *known = 0;
    for (; interpreter && found.count < most && left-- > 0;
         interpreter = python_read_word(python, interpreter + layout->interpreter.next)) {
        uint64_t state = python_read_word(python, interpreter + layout->interpreter.threads);

        while (state && found.count < most && left-- > 0) {
            struct position position = read_state(python, state, own_tid);

            if (position.frame) {
                found.items[found.count++] = position;
                *known = state;
            }
            state = position.next_state;
        }
    }
    return found;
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

/* Puts the frames of one state in their place on the thread's stack. Before 3.13 a subinterpreter's
 * state has the id of the thread that made it, whichever runs it, so some belong elsewhere. */
static void merge(struct interpreted_stack *stack, const struct interpreted_stack *part,
                  uint64_t cframe, struct stack_span span, size_t limit)
{
    uint64_t anchor = (part->frames.count ? part->frames.items->anchor : 0) ?: cframe;
    size_t at = 0;

    /* One that still has no anchor is taken for the innermost. */
    if (anchor && (anchor < span.start || anchor > span.end))
        return;
    stack->flags |= part->flags;
    if (!part->frames.count)
        return;
    while (at < stack->frames.count && stack->frames.items[at].anchor < anchor)
        at++;
    size_t outer = stack->frames.count - at;

    FOR_EACH (frame, &part->frames)
        vector_add(&stack->frames, *frame);
    struct interpreted_frame *place = stack->frames.items + at;

    memmove(place + part->frames.count, place, outer * sizeof *place);
    memcpy(place, part->frames.items, part->frames.count * sizeof *place);
    if (stack->frames.count > limit) {
        stack->frames.count = limit;
        stack->flags = STACK_CUT;
    }
}

void python_walk(struct python *python, pid_t own_tid, uint64_t *state, struct stack_span span,
                 struct stack_interner *interner, struct interpreted_stack *stack)
{
    struct positions starts = find_states(python, own_tid, state);
    struct python_code code = {0};
    struct python_pages pages;

    memset(pages.tags, 0, sizeof pages.tags);
    python->pages = &pages;
    if (starts.count == 1)
        stack->flags = walk(python, starts.items[0], &code, interner, stack);
    for (size_t i = 0; starts.count > 1 && i < starts.count && !stack->flags; i++) {
        struct interpreted_stack part = {0};

        part.flags = walk(python, starts.items[i], &code, interner, &part);
        merge(stack, &part, starts.items[i].cframe, span, interner_frame_limit(interner));
        vector_free(&part.frames);
    }
    python->pages = NULL;
    python_code_free(&code);
}
