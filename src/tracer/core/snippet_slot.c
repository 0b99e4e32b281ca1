#include "tracer/core/snippet_slot.h"

#include "os/ptrace/slack.h"

struct seeker {
    const struct tracee *tracee;
    uint64_t instruction;
    uint64_t mask;
};

/* A killed tracer's snippet is in use until its owner has left it. An owner whose signal mask
 * differs from the saved mask may be in a handler, which will return into the snippet. */
static bool is_abandoned(const struct seeker *seeker, const struct slack_slot *slot)
{
    pid_t owner = slot->content.owner;
    SCOPED_BUFFER text = {0};
    struct procfs_status status;
    struct event_call call = {.instruction = seeker->instruction};
    uint64_t mask = seeker->mask;

    if (owner != seeker->tracee->tid) {
        if (!procfs_status(owner, &status) || status.pid != seeker->tracee->process->pid)
            return true;
        if (!sleeper_read_call(owner, &call) || !procfs_read(owner, "status", &text))
            return false;
        mask = strtoull(procfs_field(text.data, "SigBlk"), NULL, 16);
    }
    return call.instruction - slot->address >= SNIPPET_SIZE && mask == slot->content.mask;
}

static bool is_usable(const struct slack_slot *slot, void *seeker)
{
    return slack_is_free(slot) ||
           ((slack_holds(slot, SNIPPET_REMOTE) || slack_holds(slot, SNIPPET_SUM)) &&
            is_abandoned(seeker, slot));
}

uint64_t snippet_slot_find(const struct tracee *tracee, const struct registers *own, uint64_t mask)
{
    struct seeker seeker = {tracee, registers_instruction(own), mask};
    struct slack_slot slot;

    return slack_find(tracee->tid, seeker.instruction, is_usable, &seeker, &slot) ? slot.address
                                                                                  : 0;
}
