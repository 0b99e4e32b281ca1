#include "tracer/hooks/call_rules.h"

#include "decode/plan.h"
#include "filter/call_form.h"
#include "model/awaited.h"
#include "model/peers.h"
#include "tracer/core/call.h"
#include "tracer/core/code.h"
#include "tracer/core/gate.h"
#include "tracer/core/timeout.h"
#include "tracer/hooks/files.h"
#include "tracer/hooks/guard.h"
#include "tracer/hooks/shared.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>

enum { MOST_PLANS_OF_A_CALL = 24 };

static bool duplicates(struct plan *plan, const struct call_row *row, const uint64_t *args)
{
    uint32_t command = (uint32_t)args[1];

    if (row->id == CALL_fcntl && plan_depend_on(plan, args, 1, UINT32_MAX, command))
        return command == F_DUPFD || command == F_DUPFD_CLOEXEC;
    return row->id == CALL_dup || row->id == CALL_dup2 || row->id == CALL_dup3;
}

/* Keeps the stub's idea of which files are known in step with our table. */
static void plan_file_effect(struct plan *plan, const struct call_row *row, const uint64_t *args,
                             uint32_t wants)
{
    enum file_kind made = descriptors_kind_made_by(row->id);
    bool exact = wants & (WANT_FILE_KINDS | WANT_PATHS);

    if (row->id == CALL_close) {
        plan->effect = EFFECT_CLOSES;
    } else if (duplicates(plan, row, args)) {
        plan->descriptors |= 1;
        plan->effect = EFFECT_MAKES;
    } else if (made == FILE_NOT_SOCKET && row->classes & CLASS_FILE) {
        /* Calls stop on a file that the stub does not know, and only a stop can be measured. */
        if (!(wants & WANT_DISK))
            plan->effect = exact ? EFFECT_DESCRIBES : EFFECT_MAKES;
    } else if (!exact && (made == FILE_NOT_SOCKET || made == FILE_TIMER ||
                          (made == FILE_SOCKET && !(wants & WANT_ARGUMENTS)))) {
        plan->effect = EFFECT_MAKES;
    } else if (row->id == CALL_connect || row->id == CALL_bind) {
        plan->stops |= exact;
    }
}

static void add_exit_step(struct plan *plan, unsigned pointer, uint32_t unit, bool counted)
{
    plan_add_step(plan, (struct plan_step){
                            .time = STEP_ON_SUCCESS,
                            .length = counted ? STEP_RESULT : STEP_WHOLE,
                            .pointer_offset = (uint16_t)(pointer * sizeof(uint64_t)),
                            .sibling_offset = (uint16_t)((pointer + 1) * sizeof(uint64_t)),
                            .sibling_size = sizeof(int32_t),
                            .unit = unit,
                            .limit = counted ? UIO_MAXIOV : 1,
                        });
}

static void add_entry_step(struct plan *plan, unsigned pointer, uint32_t size)
{
    plan_add_step(plan, (struct plan_step){.pointer_offset = (uint16_t)(pointer * sizeof(uint64_t)),
                                           .sibling_size = sizeof(int32_t),
                                           .unit = size,
                                           .limit = 1});
}

/* What awaited_file asks for. */
static void plan_awaited_file(struct plan *plan, const struct call_row *row, const uint64_t *args)
{
    if ((row->id == CALL_poll || row->id == CALL_ppoll) &&
        plan_depend_on(plan, args, 1, UINT32_MAX, 1)) {
        plan->polls_one = true;
        add_entry_step(plan, 0, sizeof(struct pollfd));
    }
    for (uint16_t set = 1; (row->id == CALL_select || row->id == CALL_pselect6) && set <= 3; set++)
        plan_add_step(plan, (struct plan_step){.length = STEP_BITS,
                                               .pointer_offset = (uint16_t)(set * sizeof(uint64_t)),
                                               .sibling_size = sizeof(int32_t),
                                               .unit = 1,
                                               .limit = AWAITED_SET_SIZE});
}

/* What traffic_capture and polling_capture ask for. The files for which they ask more never become
 * known to the stub. */
static void plan_traffic(struct plan *plan, const struct call_row *row, const uint64_t *args)
{
    if (row->traits & COPIES_BYTES)
        plan->descriptors |=
            row->id == CALL_sendfile || row->id == CALL_tee ? 1 | 1 << 1 : 1 | 1 << 2;
    else if (row->classes & CLASS_IO)
        plan->descriptors |= 1;
    plan->stops |= row->id == CALL_vmsplice;
    if (row->id == CALL_recvmsg || row->id == CALL_recvmmsg)
        plan->stops |= !plan_depend_on(plan, args, row->id == CALL_recvmsg ? 2 : 3, MSG_TRUNC, 0);
    if (row->id == CALL_sendmmsg || row->id == CALL_recvmmsg)
        add_exit_step(plan, 1, sizeof(struct mmsghdr), true);
    if (row->id == CALL_ppoll || row->id == CALL_epoll_pwait2)
        add_entry_step(plan, row->id == CALL_ppoll ? 2 : 3, sizeof(struct timespec));
    if (row->id == CALL_rt_sigtimedwait)
        add_exit_step(plan, 1, EVENT_SIGINFO_SIZE, false);
}

static void plan_selected(struct plan *plan, const struct trace *trace, const struct call_row *row,
                          const uint64_t *args)
{
    const struct live_options *options = trace->options;
    bool has_traffic_plan = options->wants & WANT_TRAFFIC && row->classes & CLASS_IO;
    /* Its events name no file, and a server's array of them may be too large to copy. */
    bool is_epoll = row->polls && row->polling == POLLING_EPOLL;
    struct decode_depth depth;

    plan->stops |= !call_greatest_depth(options, row, &depth);
    /* Which form a call has, or which paths it names, is in its arguments' memory too. */
    if (options->wants &
            (has_traffic_plan || is_epoll ? WANT_ARGUMENTS : WANT_ARGUMENTS | WANT_PATHS) ||
        (call_form_name(row->id, FORM_FIRST) && !selection_is_all(options->calls)))
        plan_add_arguments(plan, row, args, &depth);
    /* How their data is shown depends on the socket. */
    if (options->wants & WANT_ARGUMENTS && call_moves_socket_data(row))
        plan->descriptors |= 1;
}

bool call_rules_spare_stops(const struct trace *trace)
{
    for (enum call_id id = 0; id < CALL_COUNT; id++)
        if (call_by_id(id)->classes & (CLASS_IO | CLASS_POLL | CLASS_ANY_STAT | CLASS_PURE) &&
            !gate_must_stop_at(trace, call_by_id(id)))
            return true;
    return false;
}

/* A wait with a timeout is recorded even if it is not selected, since a restart needs the time of
 * its start. */
static bool may_ignore(const struct hooks *hooks, const struct call_row *row, int32_t number)
{
    const struct live_options *options = hooks->trace->options;
    struct filter_condition condition;

    return !(options->wants & WANT_ALL_CALLS) &&
           !selection_may_match(options->calls, ABI_NATIVE, number) &&
           !files_are_changed_by(hooks, row) && !timeout_condition(row, &condition);
}

static bool maps_data(struct plan *plan, const struct live_options *options,
                      const struct call_row *row, const uint64_t *args)
{
    return row->id == CALL_mmap && options->wants & WANT_TRAFFIC &&
           plan_depend_on(plan, args, 3, MAP_ANONYMOUS | MAP_DENYWRITE, 0);
}

static bool may_create(struct plan *plan, const struct live_options *options,
                       const struct call_row *row, const uint64_t *args)
{
    return options->wants & WANT_CREATIONS && (row->id == CALL_open || row->id == CALL_openat) &&
           !plan_depend_on(plan, args, row->id == CALL_open ? 1 : 2, O_CREAT, 0);
}

static struct plan make_plan(const struct hooks *hooks, const struct event_call *call)
{
    const struct trace *trace = hooks->trace;
    const struct live_options *options = trace->options;
    const struct call_row *row = call_by_number(ABI_NATIVE, call->number);
    struct plan plan = {0};

    if (!row || gate_must_stop_at(trace, row) || maps_data(&plan, options, row, call->args) ||
        may_create(&plan, options, row, call->args) ||
        (code_may_be_mapped_by(options, row) &&
         !plan_depend_on(&plan, call->args, 2, PROT_EXEC, 0)) ||
        guard_must_see(&plan, row, call->args) || files_must_stop_at(hooks, row)) {
        plan.stops = true;
        return plan;
    }
    /* An ignored signal that another thread takes may cut a large write short, with no ptrace-stop
     * in this thread to tell of it. */
    plan.may_be_cut = (row->id == CALL_write || row->id == CALL_sendto) &&
                      !plan_depend_on(&plan, call->args, 2, ~(uint64_t)(PIPE_BUF - 1), 0);
    plan.is_ignored = !plan.may_be_cut && may_ignore(hooks, row, call->number);
    if (plan.is_ignored)
        return plan;
    plan.copies_stack = code_may_need_stack(options, row);
    /* First, since the stub looks for the descriptor in the first chunk. */
    if (options->wants & WANT_TRAFFIC && options->wants & WANT_PATHS)
        plan_awaited_file(&plan, row, call->args);
    if (selection_may_match(options->calls, ABI_NATIVE, call->number))
        plan_selected(&plan, trace, row, call->args);
    if (options->wants & WANT_TRAFFIC)
        plan_traffic(&plan, row, call->args);
    if (options->wants & WANT_PEERS && (row->id == CALL_write || row->id == CALL_sendto))
        add_entry_step(&plan, 1, PEERS_RECORD_START);
    if (hooks->tracks_files)
        plan_file_effect(&plan, row, call->args, options->wants);
    return plan;
}

static size_t count_plans(const struct stub_plans *plans, int32_t number)
{
    size_t count = 0;

    for (uint16_t index = plans->first[number]; index; index = plans->plans[index].next)
        count++;
    return count;
}

bool call_rules_provide(struct hooks *hooks, const struct event_call *call)
{
    struct stub_plans *plans = hooks->plans;

    if (call->abi != ABI_NATIVE || (uint32_t)call->number >= STUB_NUMBERS)
        return false;
    const struct plan *known = plan_find(plans, (uint32_t)call->number, call->args);

    if (known)
        return !known->stops;
    if (hooks->plan_count + 1 >= STUB_PLANS ||
        count_plans(plans, call->number) >= MOST_PLANS_OF_A_CALL)
        return false;
    uint16_t *link = &plans->first[call->number];

    plans->plans[++hooks->plan_count] = make_plan(hooks, call);
    /* Last, so that it cannot hide an earlier plan whose conditions are narrower. */
    while (*link)
        link = &plans->plans[*link].next;
    *link = hooks->plan_count;
    return !plans->plans[*link].stops;
}

void call_rules_publish(const struct hooks *hooks, struct hooks_space *space)
{
    struct stub_plans *copy = &space->shared->memory->plans;
    const struct stub_plans *plans = hooks->plans;
    size_t old_count = space->plan_count;

    if (old_count == hooks->plan_count)
        return;
    /* Running threads read these plans, so write the new plans before the links that lead to
     * them. */
    memcpy(copy->plans + old_count + 1, plans->plans + old_count + 1,
           (hooks->plan_count - old_count) * sizeof(struct plan));
    for (size_t i = 1; i <= old_count; i++)
        __atomic_store_n(&copy->plans[i].next, plans->plans[i].next, __ATOMIC_RELEASE);
    for (size_t i = 0; i < STUB_NUMBERS; i++)
        __atomic_store_n(&copy->first[i], plans->first[i], __ATOMIC_RELEASE);
    space->plan_count = hooks->plan_count;
}
