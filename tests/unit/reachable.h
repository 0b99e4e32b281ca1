/* Finds the structures that the rows lead to, each with its path.
 *
 * A path is a call, then any commands, then an argument, then members: semctl.IPC_STAT.arg. In
 * netlink's messages it begins with the message or the innermost attribute: IFLA_STATS64. */
#ifndef UNIT_REACHABLE_H
#define UNIT_REACHABLE_H

#include "abi/call.h"
#include "abi/calls/forms.h"
#include "abi/calls/netlink.h"
#include "base/buffer.h"
#include "base/vector.h"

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
    VECTOR(const void *) tables; /* of the attributes that have been searched */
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
                               bool embedded);

static inline void search_entries(struct search *search, const struct constant *entry,
                                  unsigned abis)
{
    for (; entry->name; entry++) {
        size_t before = search_enter(search, entry->name);

        if (entry->type)
            search_type(search, entry->type, abis, false);
        search->path.size = before;
    }
}

static inline void search_attributes(struct search *search, const struct constant *table)
{
    struct buffer outer = search->path;

    for (size_t i = 0; i < search->tables.count; i++) {
        if (search->tables.items[i] == table)
            return;
    }
    const void *searched = table;

    vector_add(&search->tables, searched);
    search->path = (struct buffer){0};
    search_entries(search, table, (1 << ABI_COUNT) - 1);
    buffer_free(&search->path);
    search->path = outer;
}

static inline void search_type(struct search *search, const struct type *type, unsigned abis,
                               bool embedded)
{
    if (type->kind == TYPE_STRUCT) {
        search->found(search->context,
                      &(struct finding){type, buffer_text(&search->path), abis, embedded});
        search_members(search, type->members, abis, true);
    } else {
        search_members(search, type->members, abis, false);
    }
    if (type->kind == TYPE_ATTRIBUTES && type->constants)
        search_attributes(search, type->constants);
    if (type->kind == TYPE_CHOICE || type->show == show_variant ||
        type->show == show_socket_conditions)
        search_entries(search, type->constants, abis);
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
    for (unsigned protocol = 0; protocol < NETLINK_PROTOCOL_LIMIT; protocol++)
        search_attributes(&search, netlink_kind_of(protocol, UINT16_MAX).names);
    search_attributes(&search, netlink_kind_of(0, 0).names);
    buffer_free(&search.path);
    vector_free(&search.tables);
}

#endif
