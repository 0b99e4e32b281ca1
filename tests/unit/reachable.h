/* Finds the structures that the rows lead to, each with its path.
 *
 * A path is a call, then any commands, then an argument, then members: semctl.IPC_STAT.arg. */
#ifndef UNIT_REACHABLE_H
#define UNIT_REACHABLE_H

#include "abi/call.h"
#include "abi/type.h"
#include "base/buffer.h"

struct finding {
    const struct type *type;
    const char *path;
    unsigned abis; /* a bit for each ABI in which the path exists */
    bool embedded; /* it lies within the structure before it on the path */
};

struct search {
    void (*found)(void *context, const struct finding *finding);
    void *context;
    struct buffer path;
};

/* NOLINTBEGIN(misc-no-recursion): types nest. */
static inline void search_members(struct search *search, const struct member *member, unsigned abis,
                                  bool embedded);

static inline size_t search_enter(struct search *search, const char *name)
{
    size_t before = search->path.size;

    if (before)
        buffer_add_char(&search->path, '.');
    buffer_add_text(&search->path, name);
    return before;
}

static inline void search_type(struct search *search, const struct type *type, unsigned abis,
                               bool embedded)
{
    if (type->kind == TYPE_STRUCT) {
        search->found(search->context,
                      &(struct finding){type, buffer_text(&search->path), abis, embedded});
        search_members(search, type->members, abis, true);
    }
    if (type->target) {
        /* The target of a structure is its older layout. */
        size_t before = type->kind == TYPE_STRUCT ? search_enter(search, "old") : search->path.size;

        search_type(search, type->target, abis, embedded && type->kind == TYPE_ARRAY);
        search->path.size = before;
    }
}

static inline void search_members(struct search *search, const struct member *member, unsigned abis,
                                  bool embedded)
{
    for (; member && member->type; member++) {
        const struct type *type = member->type;
        size_t before = search->path.size;

        if (type->kind != TYPE_SWITCH) {
            search_enter(search, member->name ? member->name : "");
            search_type(search, type, member->abis ? abis & member->abis : abis, embedded);
            search->path.size = before;
            continue;
        }
        for (const struct constant *command = type->constants; command->name; command++) {
            search_enter(search, command->name);
            search_members(search, command->members, abis, false);
            search->path.size = before;
        }
    }
}
/* NOLINTEND(misc-no-recursion) */

static inline unsigned abis_of_row(const struct call_row *row)
{
    unsigned abis = 0;

    for (enum abi abi = 0; abi < ABI_COUNT; abi++) {
        for (int32_t number = 0; number < call_number_limit(abi); number++)
            abis |= (unsigned)(call_by_number(abi, number) == row) << abi;
    }
    /* A row with no number at all is reached through socketcall or ipc. */
    return abis ? abis : 1U << ABI_I386;
}

static inline void search_rows(void (*found)(void *, const struct finding *), void *context)
{
    struct search search = {.found = found, .context = context};

    for (enum call_id id = 0; id < CALL_COUNT; id++) {
        const struct call_row *row = call_by_id(id);

        search.path.size = 0;
        search_enter(&search, row->name);
        search_members(&search, row->arguments, abis_of_row(row), false);
    }
    buffer_free(&search.path);
}

#endif
