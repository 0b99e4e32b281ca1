#include "filter/call_set.h"

void call_set_put_all(struct call_set *set, bool included)
{
    memset(set->forms, included ? FORM_BOTH : FORM_NONE, sizeof set->forms);
    set->unknown = included;
    set->exception_count = 0;
}

void call_set_put(struct call_set *set, enum call_id id, enum call_form forms, bool included)
{
    set->forms[id] = (uint8_t)(included ? set->forms[id] | forms : set->forms[id] & ~forms);
}

static size_t find_exception(const struct call_set *set, int32_t number)
{
    size_t at = 0;

    while (at < set->exception_count && set->exceptions[at] != number)
        at++;
    return at;
}

bool call_set_put_unknown(struct call_set *set, int32_t number, bool included)
{
    size_t at = find_exception(set, number);

    if (call_set_has_unknown(set, number) == included)
        return true;
    if (at < set->exception_count)
        set->exceptions[at] = set->exceptions[--set->exception_count];
    else if (at < CALL_SET_MAX_EXCEPTIONS)
        set->exceptions[set->exception_count++] = number;
    else
        return false;
    return true;
}

bool call_set_has_unknown(const struct call_set *set, int32_t number)
{
    return set->unknown != (find_exception(set, number) < set->exception_count);
}

bool call_set_is_uniform(const struct call_set *set, bool included)
{
    for (size_t id = 0; id < CALL_COUNT; id++)
        if (set->forms[id] != (included ? FORM_BOTH : FORM_NONE))
            return false;
    return set->unknown == included && set->exception_count == 0;
}

bool call_set_covers_unknown(const struct call_set *set, const struct call_set *other)
{
    if (other->unknown && !set->unknown)
        return false;
    for (size_t i = 0; i < other->exception_count; i++)
        if (!other->unknown && !call_set_has_unknown(set, other->exceptions[i]))
            return false;
    for (size_t i = 0; i < set->exception_count; i++)
        if (set->unknown && call_set_has_unknown(other, set->exceptions[i]))
            return false;
    return true;
}
