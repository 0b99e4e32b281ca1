#include "tracer/core/tracee.h"

struct tracee *tracees_find(const struct tracees *tracees, pid_t tid)
{
    struct tracee *tracee;

    HASH_FIND_INT(tracees->by_tid, &tid, tracee);
    return tracee;
}

struct id_list tracees_roster(const struct tracees *tracees)
{
    return (struct id_list){tracees->roster.items, tracees->roster.count};
}

struct tracee *tracees_add(struct tracees *tracees, pid_t tid)
{
    struct tracee *tracee = memory_zeroed(1, sizeof *tracee);

    tracee->tid = tid;
    tracee->roster_index = tracees_roster(tracees).count;
    vector_add(&tracees->roster, tid);
    HASH_ADD_INT(tracees->by_tid, tid, tracee);
    return tracee;
}

void tracees_remove(struct tracees *tracees, struct tracee *tracee)
{
    struct id_list roster = tracees_roster(tracees);
    struct tracee *last = tracees_find(tracees, roster.ids[roster.count - 1]);

    last->roster_index = tracee->roster_index;
    roster.ids[last->roster_index] = last->tid;
    tracees->roster.count--;
    HASH_DEL(tracees->by_tid, tracee);
    if (tracee->process && --tracee->process->tracees == 0)
        free(tracee->process);
    if (tracee->descriptors)
        descriptors_release(tracee->descriptors);
    buffer_free(&tracee->call.chunks);
    vector_free(&tracee->use_counts);
    free(tracee);
}

void tracees_renumber(struct tracees *tracees, struct tracee *tracee, pid_t tid)
{
    HASH_DEL(tracees->by_tid, tracee);
    tracee->tid = tid;
    tracees_roster(tracees).ids[tracee->roster_index] = tid;
    HASH_ADD_INT(tracees->by_tid, tid, tracee);
}

void tracee_join_space(struct tracee *tracee, struct address_space *space)
{
    tracee->space = space = space ?: memory_zeroed(1, sizeof *space);
    tracee->previous_in_space = NULL;
    tracee->next_in_space = space->first;
    if (space->first)
        space->first->previous_in_space = tracee;
    space->first = tracee;
    space->users++;
}

void tracee_leave_space(struct tracee *tracee)
{
    struct tracee *previous = tracee->previous_in_space;
    struct tracee *next = tracee->next_in_space;

    *(previous ? &previous->next_in_space : &tracee->space->first) = next;
    if (next)
        next->previous_in_space = previous;
    tracee->space->users--;
    tracee->space = NULL;
}
