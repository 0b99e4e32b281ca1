/* Room for snippets in a stopped tracee: what follows an object's code in its last page, which is
 * executable and which nothing uses. Only the vDSO, the loader and the program itself serve, since
 * they are never unloaded. A slot is free if it holds zeros, so wiping it leaves the page as it
 * was. */
#ifndef OS_PTRACE_SLACK_H
#define OS_PTRACE_SLACK_H

#include "arch/snippet.h"

struct slack_slot {
    uint64_t address;
    struct snippet content;
};

/* Offers each slot from which a snippet can jump to the target, until one is accepted. */
bool slack_find(pid_t tid, uint64_t target,
                bool (*accepts)(const struct slack_slot *slot, void *context), void *context,
                struct slack_slot *slot);

bool slack_is_free(const struct slack_slot *slot);
bool slack_holds(const struct slack_slot *slot, enum snippet_kind kind);
void slack_wipe(pid_t tid, uint64_t address);

#endif
