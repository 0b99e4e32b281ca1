#include "arch/x86_64/planner.h"

#include "base/array.h"

enum { PAGE = 4096, SHORT_REACH = 128 };

bool planner_is_within_page(uint64_t address, size_t size)
{
    return address % PAGE + size <= PAGE;
}

static struct code_range *padding_near(const struct planner *planner, uint64_t address,
                                       struct code_range **end)
{
    struct code_range *run = planner->survey.padding.items;
    size_t count = planner->survey.padding.count;

    *end = count ? run + count : run;
    while (count) {
        size_t half = count / 2;
        bool is_below = run[half].end + SHORT_REACH < address;

        run += is_below ? half + 1 : 0;
        count = is_below ? count - half - 1 : half;
    }
    return run;
}

/* From the end of a run, since a jump over a function's last instruction needs its start. */
bool planner_take_pad(struct planner *planner, struct window *window)
{
    uint64_t from = window->range.start + SHORT_JUMP_SIZE;
    struct code_range *end;

    if (!planner_is_within_page(window->range.start, SHORT_JUMP_SIZE))
        return false;
    for (struct code_range *run = padding_near(planner, from, &end);
         run != end && run->start < from + SHORT_REACH; run++) {
        uint64_t pad = MIN(run->end - JUMP_SIZE, from + SHORT_REACH - 1);

        if (run->end - run->start >= JUMP_SIZE && pad + SHORT_REACH >= from &&
            planner_is_within_page(pad, JUMP_SIZE)) {
            window->pad = run->end = pad;
            return true;
        }
    }
    return false;
}

struct code_range *planner_find_padding(const struct planner *planner, struct code_range range,
                                        size_t size)
{
    struct code_range *end;

    for (struct code_range *run = padding_near(planner, range.end, &end);
         run != end && run->start <= range.end; run++)
        if (run->start == range.end && run->end >= range.start + size)
            return run;
    return NULL;
}

bool planner_take_padding(struct planner *planner, struct code_range range, size_t size)
{
    struct code_range *run = planner_find_padding(planner, range, size);

    if (run)
        run->start = range.start + size;
    return run;
}

bool planner_can_displace(const struct planner *planner, uint64_t address,
                          struct instruction *instruction)
{
    return survey_decode(&planner->survey, address, instruction) &&
           trampoline_can_displace(survey_bytes(&planner->survey, address), instruction);
}
