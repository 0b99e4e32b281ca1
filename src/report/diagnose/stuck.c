/* --stuck: what each thread waits for, with deadlocks first. */
#include "base/array.h"
#include "decode/walk.h"
#include "event/event.h"
#include "event/start.h"
#include "report/common/report.h"
#include "report/diagnose/wait_words.h"
#include "table/stack_text.h"

#include <inttypes.h>

enum { LINE_WIDTH = 80 };

struct stuck {
    const struct report_options *options;
    struct waiting_thread *threads;
    uint32_t string_limit;
};

static uint32_t stuck_wants(const struct report_options *options)
{
    (void)options;
    return WANT_WAITS;
}

static void *stuck_create(const struct report_options *options, struct error *error)
{
    struct stuck *stuck = memory_zeroed(1, sizeof *stuck);

    (void)error;
    stuck->options = options;
    return stuck;
}

static void free_thread(struct waiting_thread *thread)
{
    buffer_free(&thread->call);
    buffer_free(&thread->files);
    buffer_free(&thread->title);
    vector_free(&thread->parties);
    free(thread);
}

static void stuck_destroy(void *state)
{
    struct stuck *stuck = state;

    HASH_RELEASE(stuck->threads, free_thread);
    free(stuck);
}

static struct waiting_thread *thread_of(struct stuck *stuck, const struct task *task)
{
    struct waiting_thread *thread;

    HASH_FIND(hh, stuck->threads, &task->tid, sizeof task->tid, thread);
    if (!thread) {
        thread = memory_zeroed(1, sizeof *thread);
        thread->tid = task->tid;
        thread->pid = task->process->pid;
        memcpy(thread->name, task->name, sizeof thread->name);
        HASH_ADD(hh, stuck->threads, tid, sizeof thread->tid, thread);
    }
    return thread;
}

static void note_call(const struct stuck *stuck, struct waiting_thread *thread,
                      const struct observation *observation)
{
    const struct event_call *call = EVENT_AS(event_call, observation->event);
    struct evidence evidence = evidence_of_call(call);
    struct decode_depth depth = {.string_limit = stuck->string_limit,
                                 .paths = true,
                                 .file_details = DETAIL_PATH | DETAIL_SOCKET};
    char room[CALL_NAME_SIZE];
    struct emitter emitter;
    struct walk walk;

    thread->call.size = 0;
    buffer_add_text(&thread->call, call_name(call, room));
    emitter_start_text(&emitter, &thread->call, false);
    walk_start(&walk, call, observation->row, &evidence, &depth, &emitter);
    walk_arguments(&walk);
    const struct chunk_lock *lock = (const void *)evidence_chunk(&evidence, CHUNK_LOCK);

    if (lock && lock->head.size >= sizeof *lock)
        thread->lock = stacks_find_frame(&observation->model->stacks, lock->frame);
}

/* A snapshot keeps them as of the call's exit, where they cannot be taken for its arguments. */
static void note_polled(struct waiting_thread *thread, const struct event_call *call)
{
    struct evidence evidence = evidence_of_call(call);
    struct file_facts file;

    for (size_t at = 0; at < evidence.size;) {
        const struct chunk_file *chunk = (const void *)(evidence.chunks + at);

        at += align_up(chunk->head.size, EVENT_ALIGNMENT);
        if (chunk->head.kind == CHUNK_FILE && chunk->head.phase == PHASE_EXIT &&
            evidence_file(&evidence, PHASE_EXIT, chunk->fd, &file))
            buffer_add_format(&thread->files, "%d<%.*s>%c", chunk->fd,
                              (int)(file.endpoints_size ?: file.path_size),
                              file.endpoints_size ? file.endpoints : file.path, '\0');
    }
}

static void stuck_observe(void *state, const struct observation *observation)
{
    const struct event *event = observation->event;
    struct stuck *stuck = state;

    if (event->kind == EVENT_START) {
        stuck->string_limit = EVENT_AS(event_start, event)->string_limit;
    } else if (event->kind == EVENT_BLOCKED) {
        note_call(stuck, thread_of(stuck, observation->task), observation);
        note_polled(thread_of(stuck, observation->task), EVENT_AS(event_call, event));
    } else if (event->kind == EVENT_TITLE) {
        buffer_add_text(&thread_of(stuck, observation->task)->title,
                        observation->task->process->title);
    } else if (event->kind == EVENT_WAIT) {
        struct waiting_thread *thread = thread_of(stuck, observation->task);
        size_t parties = (event->size - sizeof thread->wait) / sizeof(struct wait_party);

        thread->wait = *EVENT_AS(event_wait, event);
        thread->parties.count = 0;
        vector_add_all(&thread->parties,
                       (const struct wait_party *)(EVENT_AS(event_wait, event) + 1), parties);
    }
}

/* The lines after the first are indented further. */
static void add_wrapped(struct sheet *sheet, const char *text, int indent)
{
    for (int more = 0; *text; more = 2) {
        int room = LINE_WIDTH - indent - more;
        int length = (int)strnlen(text, (size_t)room + 1);

        if (length > room) {
            const char *space = memrchr(text, ' ', (size_t)length);

            length = space && space > text ? (int)(space - text) : (int)strcspn(text + 1, " ") + 1;
        }
        sheet_add_text(sheet, ITEM_LINE, "%*s%.*s", indent + more, "", length, text);
        text += length + (text[length] == ' ');
    }
}

static void add_parties(struct cell *cell, const struct waiting_thread *thread)
{
    size_t count;
    const struct wait_party *parties = waiting_parties(thread, &count);

    cell_set_bytes(cell, "", 0);
    /* It cannot help itself, so it is named only when there is nobody else. */
    for (size_t i = 0; i < count; i++)
        if (count == 1 || parties[i].tid != thread->tid)
            buffer_add(cell->data, &(int64_t){parties[i].tid}, sizeof(int64_t));
}

enum {
    TID,
    PID,
    THREAD,
    CALL_NAME,
    CALL_TEXT,
    KIND,
    WAITS_FOR,
    DEADLOCK,
    EXPLANATION,
    FRAMES,
    POLLED,
    TITLE,
    COLUMNS
};

static void add_stack(struct sheet *sheet, struct cell *names, const struct stack *stack)
{
    SCOPED_BUFFER text = {0};

    cell_set_bytes(names, "", 0);
    for (size_t i = 0; i < stack->depth; i++) {
        text.size = 0;
        frame_add_text(stack->frames[i], true, &text);
        sheet_add_text(sheet, ITEM_CODE, "     > %s", buffer_text(&text));
        frame_add_label(stack->frames[i], true, names->data);
        buffer_add_char(names->data, '\0');
    }
    if (stack_ending(stack, 0))
        sheet_add_text(sheet, ITEM_CODE, "     > %s", stack_ending(stack, 0));
}

static void add_polled(struct sheet *sheet, struct cell *names, const struct waiting_thread *thread)
{
    const struct buffer *files = &thread->files;
    uint64_t count = 0;

    cell_set_bytes(names, files->data, files->size);
    for (size_t at = 0; at < files->size; at += strlen(files->data + at) + 1, count++)
        sheet_add_text(sheet, ITEM_LINE, "      %s", files->data + at);
    if (thread->wait.kind == WAIT_DESCRIPTORS && thread->wait.object > count)
        sheet_add_text(sheet, ITEM_LINE, "      and %" PRIu64 " more", thread->wait.object - count);
}

static void add_stack_notes(struct sheet *sheet, const struct waiting_thread *threads)
{
    size_t stopped = 0;
    size_t asleep = 0;

    for (const struct waiting_thread *thread = threads; thread; thread = thread->hh.next) {
        stopped += (thread->wait.head.flags & WAIT_STOPPED_FOR_STACK) != 0;
        asleep += (thread->wait.head.flags & WAIT_LEFT_ASLEEP) != 0;
    }
    if (stopped)
        sheet_add_text(sheet, ITEM_NOTE, "%zu %s stopped for a moment to read %s.", stopped,
                       stopped == 1 ? "thread was" : "threads were",
                       stopped == 1 ? "its stack" : "their stacks");
    if (asleep)
        sheet_add_text(sheet, ITEM_NOTE,
                       "%zu %s guessed or short, as reading more could have woken a thread.",
                       asleep, asleep == 1 ? "stack is" : "stacks are");
}

static void add_thread(struct sheet *sheet, struct table *table, struct waiting_thread *thread,
                       const struct stack *stack)
{
    struct cell *row = table_add_row(table, 0, ROW_DATA);
    const char *call = buffer_text(&thread->call);
    SCOPED_BUFFER words = {0};

    wait_words_add_thread(&words, thread->tid, thread->pid, thread->name);
    if (thread->title.size) {
        buffer_add_format(&words, ", \"%s\",", buffer_text(&thread->title));
        cell_set_text(&row[TITLE], thread->title.data);
    }
    buffer_add_char(&words, ' ');
    wait_words_add_wait(&words, thread);
    add_wrapped(sheet, buffer_text(&words), 0);
    if (*call)
        sheet_add_text(sheet, ITEM_CODE, "    %s", call);
    if (thread->files.size)
        add_polled(sheet, &row[POLLED], thread);
    if (stack)
        add_stack(sheet, &row[FRAMES], stack);
    cell_set_number(&row[TID], (uint32_t)thread->tid);
    cell_set_number(&row[PID], (uint32_t)thread->pid);
    cell_set_text(&row[THREAD], thread->name);
    cell_set_bytes(&row[CALL_NAME], call, strcspn(call, "("));
    cell_set_text(&row[CALL_TEXT], call);
    cell_set_text(&row[KIND], wait_words_kind(thread));
    add_parties(&row[WAITS_FOR], thread);
    cell_set_number(&row[DEADLOCK], thread->cycle != 0);
    cell_set_text(&row[EXPLANATION], words.data);
}

/* The sections are each deadlock, those that will never go on either, and the rest. */
static unsigned section_of(const struct waiting_thread *thread, unsigned cycles)
{
    return thread->cycle ? thread->cycle : thread->hopeless ? cycles + 1 : cycles + 2;
}

static const char *title_of(unsigned section, unsigned cycles, size_t members, bool first)
{
    if (section <= cycles)
        return members == 1 ? "DEADLOCK: a thread waits for itself"
                            : "DEADLOCK: these threads wait for each other";
    if (section == cycles + 1)
        return cycles ? "Stuck behind that" : "Stuck for good";
    return first ? "No deadlock is to be seen" : "Other threads";
}

static void stuck_fill(void *state, const struct model *model, struct sheet *sheet)
{
    static const struct column columns[COLUMNS] = {
        [TID] = {"tid", NULL, CELL_COUNT, 0},
        [PID] = {"pid", NULL, CELL_COUNT, 0},
        [THREAD] = {"thread", NULL, CELL_TEXT, 0},
        [CALL_NAME] = {"call", NULL, CELL_TEXT, 0},
        [CALL_TEXT] = {"call_text", NULL, CELL_TEXT, 0},
        [KIND] = {"kind", NULL, CELL_TEXT, 0},
        [WAITS_FOR] = {"waits_for", NULL, CELL_NUMBERS, 0},
        [DEADLOCK] = {"deadlock", NULL, CELL_FLAG, 0},
        [EXPLANATION] = {"explanation", NULL, CELL_TEXT, 0},
        [FRAMES] = {"frames", NULL, CELL_WORDS, 0},
        [POLLED] = {"descriptors", NULL, CELL_WORDS, 0},
        [TITLE] = {"title", NULL, CELL_TEXT, 0},
    };
    struct stuck *stuck = state;
    unsigned cycles = wait_graph_solve(stuck->threads);
    size_t room = stuck->options->rows ? stuck->options->rows : SIZE_MAX;
    size_t shown = 0;

    sheet_add_name(sheet, "engine", NULL, engine_name(model->start->engine));
    struct table *table = sheet_add_table(sheet, "rows", columns, COLUMNS);

    for (unsigned section = 1; section <= cycles + 2; section++) {
        size_t members = 0;

        for (const struct waiting_thread *thread = stuck->threads; thread; thread = thread->hh.next)
            members += section_of(thread, cycles) == section;
        if (members && shown < room)
            sheet_add_text(sheet, ITEM_TITLE, "%s", title_of(section, cycles, members, shown == 0));
        for (struct waiting_thread *thread = stuck->threads; thread; thread = thread->hh.next)
            if (section_of(thread, cycles) == section && shown++ < room)
                add_thread(sheet, table, thread, stacks_find(&model->stacks, thread->wait.stack));
    }
    add_stack_notes(sheet, stuck->threads);
    if (shown > room)
        sheet_add_text(sheet, ITEM_NOTE, "%zu more threads are left out by --rows.", shown - room);
}

const struct report stuck_report = {
    .type = "stuck",
    .name = "Stuck",
    .option = "--stuck",
    .help = "with -p, who waits for whom; it does not attach",
    .takes = TAKES_STACKS | TAKES_ROWS | TAKES_PATHS | TAKES_STRINGS,
    .wants = stuck_wants,
    .create = stuck_create,
    .destroy = stuck_destroy,
    .observe = stuck_observe,
    .fill = stuck_fill,
};
