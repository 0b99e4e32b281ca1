#include "tracer/hooks/files.h"

#include "event/event.h"
#include "tracer/core/call.h"
#include "tracer/hooks/shared.h"

bool files_are_wanted(const struct live_options *options)
{
    if (options->wants & (WANT_TRAFFIC | WANT_FILE_KINDS | WANT_PATHS))
        return true;
    for (enum call_id id = 0; options->wants & WANT_ARGUMENTS && id < CALL_COUNT; id++)
        if (call_moves_socket_data(call_by_id(id)) &&
            selection_may_match_row(options->calls, call_by_id(id)))
            return true;
    return false;
}

/* Whether the call may change the path of any open file. Only a listing tells that a file is
 * deleted. */
static bool changes_any_path(const struct live_options *options, enum call_id id)
{
    if (!(options->wants & WANT_PATHS))
        return false;
    if (id == CALL_unlink || id == CALL_unlinkat || id == CALL_rmdir)
        return options->wants & WANT_ARGUMENTS;
    return id == CALL_rename || id == CALL_renameat || id == CALL_renameat2;
}

bool files_are_changed_by(const struct hooks *hooks, const struct call_row *row)
{
    return hooks->tracks_files &&
           (row->traits & RETURNS_FD || row->id == CALL_close || row->id == CALL_fcntl ||
            row->id == CALL_connect || row->id == CALL_bind);
}

bool files_must_stop_at(const struct hooks *hooks, const struct call_row *row)
{
    const struct live_options *options = hooks->trace->options;

    return row->id == CALL_close_range || changes_any_path(options, row->id) ||
           (options->wants & WANT_PATHS && (row->id == CALL_chdir || row->id == CALL_fchdir));
}

/* Null if the stub's table is not this thread's. */
static uint8_t *known_files(const struct hooks_thread *thread)
{
    const struct hooks_space *space = space_of(thread);

    return space->shared && thread->tracee->descriptors == space->descriptors
               ? space->shared->memory->known
               : NULL;
}

static void forget(const struct hooks_thread *thread, uint32_t first, uint32_t last)
{
    uint8_t *known = known_files(thread);

    for (uint32_t fd = first; known && fd <= last && fd < STUB_DESCRIPTORS; fd++)
        if (known[fd])
            known[fd] = 0;
}

/* At its exit our table forgets these descriptors again, though by then another thread may have new
 * ones with their numbers. So until then the stub is told of no file. */
void files_enter_call(const struct hooks *hooks, struct hooks_thread *thread)
{
    const struct pending_call *call = &thread->tracee->call;
    bool replaces = call_is(call, CALL_dup2) || call_is(call, CALL_dup3);

    if (!hooks->tracks_files ||
        !(replaces || call_is(call, CALL_close) || call_is(call, CALL_close_range)))
        return;
    forget(thread, (uint32_t)call->event.args[replaces],
           (uint32_t)call->event.args[!call_is(call, CALL_close)]);
    space_of(thread)->closings += !thread->is_closing;
    thread->is_closing = true;
}

void files_end_closing(struct hooks_thread *thread)
{
    space_of(thread)->closings -= thread->is_closing;
    thread->is_closing = false;
}

/* Any process may have the file open. */
static void forget_all(const struct hooks *hooks)
{
    for (const struct hooks_space *space = hooks->spaces; space; space = space->next) {
        uint8_t *known = space->shared ? space->shared->memory->known : NULL;

        for (uint8_t *at = known;
             at && (at = memchr(at, 1, (size_t)(known + STUB_DESCRIPTORS - at)));)
            *at = 0;
    }
}

void files_leave_call(const struct hooks *hooks, struct hooks_thread *thread)
{
    const struct pending_call *call = &thread->tracee->call;
    uint32_t first = (uint32_t)call->event.args[0];

    files_end_closing(thread);
    if (call_is(call, CALL_connect) || call_is(call, CALL_bind))
        forget(thread, first, first);
    else if (call->row && changes_any_path(hooks->trace->options, call->row->id))
        forget_all(hooks);
}

void files_note_known(const struct hooks_thread *thread, int fd, const struct file_facts *facts)
{
    uint8_t *known = known_files(thread);

    if (!facts) {
        forget(thread, (uint32_t)fd, (uint32_t)fd);
        return;
    }
    /* For these files, more of a call's memory is wanted than its plan copies. */
    bool is_special =
        facts->kind == FILE_SIGNALS || facts->flags & FILE_NETLINK ||
        (facts->flags & (FILE_INTERNET | FILE_CONNECTED | FILE_LOOPBACK)) == FILE_INTERNET;

    /* A socket that has no peer gets its address from whichever call first needs one. */
    is_special |= facts->kind == FILE_SOCKET && facts->endpoints_size &&
                  !memmem(facts->endpoints, facts->endpoints_size, "->", 2);
    if (known && fd >= 0 && fd < STUB_DESCRIPTORS && !is_special && !space_of(thread)->closings)
        known[fd] = 1;
}
