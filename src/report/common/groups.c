#include "report/common/groups.h"

static void remove_group(struct groups *groups, struct group *group)
{
    HASH_DEL(groups->named, group);
    groups->ended_size -= group->ended_size;
    groups->recent = NULL;
    tallies_free(&group->tallies);
    free(group);
}

void groups_free(struct groups *groups)
{
    while (groups->named)
        remove_group(groups, groups->named);
    tallies_free(&groups->rest.tallies);
}

static struct group *look_up(struct groups *groups, const struct task *task)
{
    uint64_t key = actor_key(task, groups->grouping);

    if (!groups->recent || groups->recent->actor.key != key)
        HASH_FIND(hh, groups->named, &key, sizeof key, groups->recent);
    return groups->recent;
}

struct tallies *groups_find(struct groups *groups, const struct task *task)
{
    if (groups->grouping == GROUP_NONE)
        return &groups->rest.tallies;
    struct group *group = look_up(groups, task);

    if (group)
        return &group->tallies;
    /* A command never ends, and a program may take any number of names. */
    if (groups->grouping == GROUP_COMMAND && groups->made == GROUPS_MAX_COMMANDS)
        return &groups->rest.tallies;
    group = memory_zeroed(1, sizeof *group);
    group->order = groups->made++;
    group->actor = actor_of(task, groups->grouping);
    HASH_ADD(hh, groups->named, actor.key, sizeof group->actor.key, group);
    return &group->tallies;
}

static int compare_groups(const struct group *left, const struct group *right)
{
    if (left->calls != right->calls)
        return left->calls > right->calls ? -1 : 1;
    return left->order < right->order ? -1 : 1;
}

void groups_sort(struct groups *groups)
{
    for (struct group *group = groups->named; group; group = group->hh.next)
        group->calls = tallies_calls(&group->tallies);
    HASH_SORT(groups->named, compare_groups);
}

/* Frees half of the budget, so that the sorting is seldom done. */
static void merge_quietest(struct groups *groups)
{
    struct group *group;
    struct group *next;
    size_t busier_size = 0;

    groups_sort(groups);
    HASH_ITER (hh, groups->named, group, next) {
        busier_size += group->ended_size;
        if (group->ended_size && busier_size > GROUPS_ENDED_BUDGET / 2) {
            tallies_merge(&groups->rest.tallies, &group->tallies);
            remove_group(groups, group);
        }
    }
}

void groups_observe(struct groups *groups, const struct observation *observation)
{
    const struct task *task = observation->task;

    if (!task || (groups->grouping != GROUP_THREAD && groups->grouping != GROUP_PROCESS))
        return;
    struct group *group = look_up(groups, task);

    if (!group)
        return;
    group->actor = actor_of(task, groups->grouping);
    if (observation->event->kind != EVENT_EXIT || group->ended_size ||
        (groups->grouping == GROUP_PROCESS && task->process->tasks > 1))
        return;
    group->ended_size = sizeof *group + tallies_trim(&group->tallies);
    groups->ended_size += group->ended_size;
    if (groups->ended_size > GROUPS_ENDED_BUDGET)
        merge_quietest(groups);
}
