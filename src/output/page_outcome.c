#include "output/page_outcome.h"

#include "abi/names.h"
#include "base/json.h"
#include "event/event.h"
#include "model/fatal_signal.h"
#include "output/page_text.h"
#include "table/stack_text.h"

#include <signal.h>
#include <sys/wait.h>

enum { MOST_ROOTS = 16, MOST_ROOTS_OF_A_RUN = 4, MOST_CRASHES = 3, MOST_FRAMES = 8 };

/* A process. It is kept past its end only if something here refers to it. */
struct life {
    uint64_t serial;
    uint64_t parent;
    unsigned references;
    int32_t pid;
    uint64_t start_ns;
    uint64_t end_ns;
    char name[EVENT_NAME_SIZE];
    char *command;       /* this and the next may be null */
    char *first_command; /* of a root */
    bool is_root;
    bool has_ended;
    int status;
    struct life *culprit;        /* of its last child that failed, or that child itself */
    struct signal_origin signal; /* the last one, with its thread's name and stack */
    char thread[EVENT_NAME_SIZE];
    const struct stack *stack;
    UT_hash_handle hh;
};

struct lives VECTOR_OF(struct life *);

struct outcome {
    struct life *alive;
    struct lives roots;
    struct lives crashes;
    uint64_t root_count;
    uint64_t crash_count;
};

struct outcome *outcome_create(void)
{
    return memory_zeroed(1, sizeof(struct outcome));
}

static struct life *hold(struct life *life)
{
    life->references++;
    return life;
}

static void release(struct life *life)
{
    for (struct life *culprit; life && --life->references == 0; life = culprit) {
        culprit = life->culprit;
        free(life->command);
        free(life->first_command);
        free(life);
    }
}

static void release_all(struct lives *lives)
{
    FOR_EACH (each, lives)
        release(*each);
    vector_free(lives);
}

void outcome_free(struct outcome *outcome)
{
    HASH_RELEASE(outcome->alive, release);
    release_all(&outcome->roots);
    release_all(&outcome->crashes);
    free(outcome);
}

static struct life *find_life(const struct outcome *outcome, uint64_t serial)
{
    struct life *life;

    HASH_FIND(hh, outcome->alive, &serial, sizeof serial, life);
    return life;
}

static void add_root(struct outcome *outcome, struct life *life)
{
    size_t of_its_run = 0;

    FOR_EACH (each, &outcome->roots)
        of_its_run += serial_run((*each)->serial) == serial_run(life->serial);
    outcome->root_count++;
    life->is_root = outcome->roots.count < MOST_ROOTS && of_its_run < MOST_ROOTS_OF_A_RUN;
    if (life->is_root)
        vector_add(&outcome->roots, hold(life));
}

static struct life *begin_life(struct outcome *outcome, const struct event_task *birth,
                               const struct model *model, const struct process *process)
{
    struct life *life = memory_zeroed(1, sizeof *life);
    const struct task *creator;

    HASH_FIND(hh, model->tasks, &birth->creator, sizeof birth->creator, creator);
    const struct life *parent = creator ? find_life(outcome, creator->process->serial) : NULL;

    *life = (struct life){.serial = process->serial,
                          .parent = parent ? parent->serial : 0,
                          .references = 1,
                          .pid = process->pid,
                          .start_ns = birth->head.time_ns};
    if (parent && parent->command)
        life->command = memory_copy_text(parent->command, strlen(parent->command));
    if (birth->head.flags & TASK_PREEXISTING)
        add_root(outcome, life);
    HASH_ADD(hh, outcome->alive, serial, sizeof life->serial, life);
    return life;
}

static void end_life(struct outcome *outcome, struct life *life, const struct event_exit *end)
{
    HASH_DEL(outcome->alive, life);
    struct life *parent = find_life(outcome, life->parent);

    life->has_ended = !(end->head.flags & EXIT_RELEASED);
    life->status = life->has_ended ? end->status : 0;
    life->end_ns = end->head.time_ns;
    if (!WIFEXITED(life->status) || !WEXITSTATUS(life->status)) {
        release(life->culprit);
        life->culprit = NULL;
    }
    if (parent && life->status &&
        !(WIFSIGNALED(life->status) && WTERMSIG(life->status) == SIGPIPE)) {
        release(parent->culprit);
        parent->culprit = hold(life->culprit ?: life);
    }
    if (WIFSIGNALED(life->status) && fatal_signal_is_crash(WTERMSIG(life->status)) &&
        ++outcome->crash_count <= MOST_CRASHES)
        vector_add(&outcome->crashes, hold(life));
    release(life);
}

void outcome_add(struct outcome *outcome, const struct event *event, const struct model *model,
                 const struct task *task)
{
    if (!task || event->kind == EVENT_CALL || event->kind == EVENT_FUNCTION)
        return;
    struct life *life = find_life(outcome, task->process->serial);

    if (!life && event->kind == EVENT_TASK)
        life = begin_life(outcome, EVENT_AS(event_task, event), model, task->process);
    if (!life)
        return;
    memcpy(life->name, task->process->name, sizeof life->name);
    if (event->kind == EVENT_EXEC) {
        free(life->command);
        life->command = NULL;
    } else if (event->kind == EVENT_COMMAND) {
        free(life->command);
        life->command = page_text_of_command(EVENT_AS(event_command, event), true);
        if (life->is_root && !life->first_command)
            life->first_command = page_text_of_command(EVENT_AS(event_command, event), false);
    } else if (event->kind == EVENT_SIGNAL) {
        life->signal = task->process->last_signal;
        life->stack = stacks_of_trailer(&model->stacks, event, sizeof(struct event_signal));
        memcpy(life->thread, task->name, sizeof life->thread);
    } else if (event->kind == EVENT_EXIT && task->process->tasks == 1 &&
               !(event->flags & EXIT_SUPERSEDED)) {
        end_life(outcome, life, EVENT_AS(event_exit, event));
    }
}

static void add_delivery(const struct life *life, struct buffer *out)
{
    const struct stack *stack = life->stack;
    SCOPED_BUFFER text = {0};
    size_t first = 0;

    page_text_add(out, "thread", life->thread, strlen(life->thread));
    if (!stack || !stack->depth)
        return;
    /* The runtime's frames, as of abort, would leave no room for the program's. */
    while (first + 1 < stack->depth && stack->frames[first + 1] != stack_caller(stack) &&
           stack->frames[first] != stack_caller(stack))
        first++;
    json_open_array(out, "stack");
    for (size_t i = first; i < MIN(stack->depth, first + MOST_FRAMES); i++) {
        text.size = 0;
        frame_add_label(stack->frames[i], true, &text);
        page_text_add(out, NULL, text.data, text.size);
    }
    json_close_array(out);
}

/* Leaves its object open. */
static void open_life(const struct life *life, const char *key, struct buffer *out)
{
    int number = WTERMSIG(life->status);
    SCOPED_BUFFER name = {0};
    SCOPED_BUFFER cause = {0};

    json_open_object(out, key);
    json_unsigned(out, "run", serial_run(life->serial));
    json_signed(out, "pid", life->pid);
    json_unsigned(out, "start", life->start_ns);
    json_unsigned(out, "end", life->end_ns);
    page_text_add(out, "name", life->name, strlen(life->name));
    if (life->command)
        json_text(out, "command", life->command);
    if (life->first_command)
        json_text(out, "launched", life->first_command);
    if (life->has_ended && !WIFSIGNALED(life->status))
        json_signed(out, "status", WEXITSTATUS(life->status));
    if (!WIFSIGNALED(life->status))
        return;
    buffer_add_format(&name, "signal %d", number);
    json_text(out, "signal", signal_name(number) ?: buffer_text(&name));
    json_text(out, "meaning", strsignal(number));
    fatal_signal_add_cause(&cause, number, &life->signal);
    json_text(out, "cause", buffer_text(&cause));
    if (life->signal.signal == number)
        add_delivery(life, out);
}

static void add_lives(const struct lives *lives, const char *key, struct buffer *out)
{
    json_open_array(out, key);
    FOR_EACH (each, lives) {
        open_life(*each, NULL, out);
        if ((*each)->has_ended && (*each)->culprit) {
            open_life((*each)->culprit, "culprit", out);
            json_close_object(out);
        }
        json_close_object(out);
    }
    json_close_array(out);
}

void outcome_add_json(const struct outcome *outcome, struct buffer *out)
{
    json_open_object(out, "outcome");
    add_lives(&outcome->roots, "roots", out);
    json_unsigned(out, "rootCount", outcome->root_count);
    add_lives(&outcome->crashes, "crashes", out);
    json_unsigned(out, "crashCount", outcome->crash_count);
    json_close_object(out);
}
