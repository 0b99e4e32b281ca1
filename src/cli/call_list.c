#include "cli/call_list.h"

#include "filter/set_item.h"

#include <stdlib.h>

static int compare_names(const void *left, const void *right)
{
    return strcmp(call_by_id(*(const enum call_id *)left)->name,
                  call_by_id(*(const enum call_id *)right)->name);
}

static bool is_in_abi(enum call_id id, enum abi abi)
{
    for (int32_t number = 0; number < call_number_limit(abi); number++) {
        const struct call_row *row = call_by_number(abi, number);

        if (row && row->id == id)
            return true;
    }
    for (uint32_t subcall = 0; abi == ABI_I386 && subcall < CALL_SUBCALL_LIMIT; subcall++)
        if (call_by_subcall(CALL_socketcall, subcall) == call_by_id(id) ||
            call_by_subcall(CALL_ipc, subcall) == call_by_id(id))
            return true;
    return false;
}

static void add_line(struct buffer *out, enum call_id id, enum call_form forms, const char *suffix)
{
    if (forms == FORM_NONE)
        return;
    set_item_add_call(out, id, forms);
    buffer_add_format(out, "%s\n", suffix);
}

static void add_call(struct buffer *out, const struct selection *selection, enum call_id id)
{
    enum call_form wide = selection_calls(selection, ABI_NATIVE)->forms[id];
    enum call_form narrow = selection_calls(selection, ABI_I386)->forms[id];

    if (is_in_abi(id, ABI_NATIVE)) {
        add_line(out, id, wide, wide == narrow ? "" : set_item_suffix(WIDTH_64));
        if (wide == narrow)
            return;
    }
    if (host_runs(ABI_I386) && is_in_abi(id, ABI_I386))
        add_line(out, id, narrow, set_item_suffix(WIDTH_32));
}

void call_list_add(struct buffer *out, const struct selection *selection)
{
    enum call_id ids[CALL_COUNT];

    for (enum call_id id = 0; id < CALL_COUNT; id++)
        ids[id] = id;
    qsort(ids, CALL_COUNT, sizeof *ids, compare_names);
    for (size_t i = 0; i < CALL_COUNT; i++)
        add_call(out, selection, ids[i]);
    for (enum width width = 0; width < WIDTH_COUNT; width++) {
        const struct call_set *set = selection_calls(selection, width_host_abi(width));

        for (size_t i = 0; !set->unknown && i < set->exception_count; i++)
            buffer_add_format(out, "syscall_%#x%s\n", (unsigned)set->exceptions[i],
                              width == WIDTH_64 ? "" : set_item_suffix(width));
    }
}

void call_list_note_no_match(const struct selection *selection, const char *exact_set)
{
    enum { MOST_NAMED = 6 };
    struct selection *wider = selection_create();
    SCOPED_BUFFER names = {0};
    size_t count = 0;

    if (exact_set && !strchr(exact_set, '!'))
        selection_apply(wider, exact_set, NAMING_FUNCTIONS, &(struct error){0});
    for (enum call_id id = 0; id < CALL_COUNT; id++)
        if (selection_may_match_row(wider, call_by_id(id)) &&
            !selection_may_match_row(selection, call_by_id(id)) && is_in_abi(id, ABI_NATIVE) &&
            count++ < MOST_NAMED)
            buffer_add_format(&names, "%s%s", names.size ? ", " : "", call_by_id(id)->name);
    if (count)
        notice("no call matched the filter; -e trace= takes names exactly, and `-t %s` adds %s%s",
               exact_set, buffer_text(&names), count > MOST_NAMED ? " and more" : "");
    else
        notice("no call matched the filter");
    selection_free(wider);
}
