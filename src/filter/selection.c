#include "filter/selection.h"
#include "event/start.h"

#include "base/memory.h"
#include "filter/set_item.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

struct selection {
    struct call_set sets[WIDTH_COUNT];
    bool begun; /* some item has been applied */
    bool all;
};

struct selection *selection_create(void)
{
    return memory_zeroed(1, sizeof(struct selection));
}

void selection_free(struct selection *selection)
{
    free(selection);
}

static bool is_uniform(const struct selection *selection, bool included)
{
    for (enum width width = 0; width < WIDTH_COUNT; width++)
        if (!call_set_is_uniform(&selection->sets[width], included))
            return false;
    return true;
}

static bool apply_items(struct selection *selection, char *list, enum selection_naming naming,
                        struct error *error)
{
    size_t marks = strspn(list, "!");
    bool list_excludes = marks % 2;
    bool named = false;

    list += marks;
    for (char *item; (item = strsep(&list, ","));) {
        bool excludes = list_excludes || item[0] == '!';

        item += item[0] == '!';
        if (!item[0])
            continue;
        for (enum width width = 0; !selection->begun && width < WIDTH_COUNT; width++)
            call_set_put_all(&selection->sets[width], excludes);
        selection->begun = named = true;
        if (!set_item_apply(selection->sets, item, !excludes, naming, error))
            return false;
    }
    return named || error_set(error, "the set of calls is empty");
}

/* A space that stands between two names separates them, as a comma does. */
static void drop_spaces(const char *set, struct buffer *list)
{
    for (const char *at = set; *at; at++) {
        unsigned char last = list->size ? (unsigned char)list->data[list->size - 1] : ',';

        if (isspace((unsigned char)*at))
            continue;
        if (at > set && isspace((unsigned char)at[-1]) && (isalnum(last) || last == ')') &&
            (isalpha((unsigned char)*at) || strchr("%=!_", *at)))
            buffer_add_char(list, ',');
        buffer_add_char(list, *at);
    }
}

bool selection_apply(struct selection *selection, const char *set, enum selection_naming naming,
                     struct error *error)
{
    struct selection draft = *selection;
    SCOPED_BUFFER list = {0};

    drop_spaces(set, &list);
    if (!apply_items(&draft, buffer_text(&list), naming, error))
        return false;
    draft.all = is_uniform(&draft, true);
    *selection = draft;
    return true;
}

struct selection *selection_of_property(const struct event_start *start, const char *key)
{
    struct selection *selection = selection_create();
    const char *set = start_property(start, key);
    struct error ignored;

    if (set)
        selection_apply(selection, set, NAMING_EXACT, &ignored);
    return selection;
}

void selection_clear(struct selection *selection)
{
    *selection = (struct selection){0};
}

void selection_copy(struct selection *to, const struct selection *from)
{
    *to = *from;
}

void selection_invert(struct selection *selection)
{
    for (enum width width = 0; width < WIDTH_COUNT; width++) {
        struct call_set *set = &selection->sets[width];

        for (enum call_id id = 0; id < CALL_COUNT; id++)
            set->forms[id] ^= FORM_BOTH;
        set->unknown = !set->unknown;
    }
    selection->all = is_uniform(selection, true);
}

void selection_unite(struct selection *selection, const struct selection *other)
{
    for (enum width width = 0; width < WIDTH_COUNT; width++) {
        struct call_set *set = &selection->sets[width];

        for (enum call_id id = 0; id < CALL_COUNT; id++)
            set->forms[id] |= other->sets[width].forms[id];
        if (other->sets[width].unknown) {
            set->unknown = true;
            set->exception_count = 0;
        }
    }
    selection->begun = true;
    selection->all = is_uniform(selection, true);
}

void selection_intersect(struct selection *selection, const struct selection *other)
{
    struct selection rest = *other;

    selection_invert(&rest);
    selection_invert(selection);
    selection_unite(selection, &rest);
    selection_invert(selection);
}

const struct call_set *selection_calls(const struct selection *selection, enum abi abi)
{
    return &selection->sets[width_of_abi(abi)];
}

bool selection_is_all(const struct selection *selection)
{
    return selection->all;
}

bool selection_is_empty(const struct selection *selection)
{
    return is_uniform(selection, false);
}

bool selection_may_match(const struct selection *selection, enum abi abi, int32_t number)
{
    const struct call_set *set = selection_calls(selection, abi);
    const struct call_row *row = call_by_number(abi, number);

    if (!row)
        return call_set_has_unknown(set, number);
    if (row->id == CALL_socketcall || row->id == CALL_ipc) {
        for (uint32_t subcall = 0; subcall < CALL_SUBCALL_LIMIT; subcall++) {
            const struct call_row *inner = call_by_subcall(row->id, subcall);

            if (inner && set->forms[inner->id])
                return true;
        }
    }
    return set->forms[row->id];
}

bool selection_may_match_unknown(const struct selection *selection)
{
    for (enum width width = 0; width < WIDTH_COUNT; width++)
        if (selection->sets[width].unknown || selection->sets[width].exception_count)
            return true;
    return false;
}

bool selection_may_match_row(const struct selection *selection, const struct call_row *row)
{
    for (enum width width = 0; row && width < WIDTH_COUNT; width++)
        if (selection->sets[width].forms[row->id])
            return true;
    return !row && selection_may_match_unknown(selection);
}

bool selection_matches(const struct selection *selection, const struct event_call *call,
                       const struct call_row *row, struct evidence *evidence)
{
    const struct call_set *set = selection_calls(selection, call->abi);

    if (!row)
        return call_set_has_unknown(set, call->number);
    enum call_form forms = set->forms[row->id];

    if (forms == FORM_NONE || forms == FORM_BOTH)
        return forms;
    return forms & call_form_of(call, row->id, evidence);
}

static void begin_item(struct buffer *out, size_t start, bool excludes)
{
    if (out->size > start)
        buffer_add_char(out, ',');
    if (excludes)
        buffer_add_char(out, '!');
}

/* A set that holds the unknown numbers is described as all calls less some, any other as a list. */
static void describe_calls(const struct call_set *set, const char *suffix, size_t start,
                           struct buffer *out)
{
    if (set->unknown) {
        begin_item(out, start, false);
        buffer_add_format(out, "all%s", suffix);
    }
    for (enum call_id id = 0; id < CALL_COUNT; id++) {
        enum call_form named = set->unknown ? FORM_BOTH ^ set->forms[id] : set->forms[id];

        if (named != FORM_NONE) {
            begin_item(out, start, set->unknown);
            set_item_add_call(out, id, named);
            buffer_add_text(out, suffix);
        }
    }
}

static bool is_same_in_every_width(const struct selection *selection)
{
    const struct call_set *sets = selection->sets;

    for (enum width width = 1; width < WIDTH_COUNT; width++)
        if (sets[width].unknown != sets->unknown ||
            memcmp(sets[width].forms, sets->forms, sizeof sets->forms) != 0)
            return false;
    return true;
}

void selection_describe(const struct selection *selection, struct buffer *out)
{
    bool same = is_same_in_every_width(selection);
    size_t start = out->size;

    if (same)
        describe_calls(selection->sets, "", start, out);
    for (enum width width = 0; width < WIDTH_COUNT; width++) {
        const struct call_set *set = &selection->sets[width];

        if (!same)
            describe_calls(set, set_item_suffix(width), start, out);
        for (size_t i = 0; i < set->exception_count; i++) {
            begin_item(out, start, set->unknown);
            buffer_add_format(out, "%" PRIu32 "%s", (uint32_t)set->exceptions[i],
                              set_item_suffix(width));
        }
    }
    if (out->size == start)
        buffer_add_text(out, "none");
}

const char *selection_find_missing(const struct selection *wanted, const struct selection *held)
{
    /* By number first, so that the name is one that programs of the main ABI really use. */
    for (enum width width = 0; width < WIDTH_COUNT; width++) {
        for (int32_t number = 0; number < CALL_NUMBER_LIMIT; number++) {
            const struct call_row *row = call_by_number(width_host_abi(width), number);

            if (row && wanted->sets[width].forms[row->id] & ~held->sets[width].forms[row->id])
                return row->name;
        }
    }
    for (enum width width = 0; width < WIDTH_COUNT; width++) {
        for (enum call_id id = 0; id < CALL_COUNT; id++)
            if (wanted->sets[width].forms[id] & ~held->sets[width].forms[id])
                return call_by_id(id)->name;
        if (!call_set_covers_unknown(&held->sets[width], &wanted->sets[width]))
            return "calls with unknown numbers";
    }
    return NULL;
}
