/* Chooses the instructions that make way for the jumps at functions' entries and returns. A site
 * needs only to lie in some window, so one that is in a call's window has no jump of its own. */
#include "arch/x86_64/planner.h"
#include "arch/x86_64/reversal.h"
#include "base/array.h"
#include "base/memory.h"

#include <limits.h>

struct function_planner {
    struct planner *planner;
    uint8_t *taken;      /* a bit for each byte of the code that lies in a window or is a call */
    size_t sorted_count; /* the planner's first windows, which are in order */
};

static void take(const struct function_planner *functions, struct code_range range)
{
    const struct code *code = &functions->planner->survey.code;

    for (uint64_t address = MAX(range.start, code->address); address < range.end; address++) {
        uint64_t offset = address - code->address;

        functions->taken[offset / CHAR_BIT] |= (uint8_t)(1U << offset % CHAR_BIT);
    }
}

/* Any byte counts, since a symbol may lead into the middle of an instruction. */
static bool is_taken(const struct function_planner *functions, uint64_t address, size_t size)
{
    uint64_t start = address - functions->planner->survey.code.address;

    for (uint64_t offset = start; offset < start + size; offset++)
        if (functions->taken[offset / CHAR_BIT] >> offset % CHAR_BIT & 1)
            return true;
    return false;
}

/* Gives the window a jump of that size, which may run on into padding if nothing follows it. */
static bool make_room(struct planner *planner, struct window *window, size_t size, bool ends_flow)
{
    struct code_range range = window->range;
    bool needs_padding = range.end - range.start < size;

    if (!planner_is_within_page(range.start, size) ||
        (needs_padding && !(ends_flow && planner_find_padding(planner, range, size))))
        return false;
    if (!needs_padding)
        return size == JUMP_SIZE || planner_take_pad(planner, window);
    /* The padding first, since the pad may come from the same run. */
    return planner_take_padding(planner, range, size) &&
           (size == JUMP_SIZE || planner_take_pad(planner, window));
}

/* Which instructions but the first a jump may lie over. A thread that is parked at one of them, in
 * a context that we cannot find, would go on in the middle of the jump. */
enum cover { COVER_NONE, COVER_REVERSIBLE, COVER_ANY };

/* A jump table leads nowhere near a function's first bytes, so hidden targets do not matter. */
static bool find_entry_window(const struct function_planner *functions,
                              const struct function_site *site, size_t size, enum cover cover,
                              struct window *window, bool *ends_flow)
{
    const struct planner *planner = functions->planner;
    uint64_t start = site->address - site->lead;
    struct code_range *range = &window->range;
    struct instruction last;
    unsigned count = 0;

    *window = (struct window){.range = {start, start}};
    do {
        if (!planner_can_displace(planner, range->end, &last) ||
            is_taken(functions, range->end, last.size))
            return false;
        range->end += last.size;
        count++;
        *ends_flow = instruction_ends_flow(&last);
    } while ((range->end - start < size || range->end <= site->address) && !*ends_flow);
    bool may_cover = cover != COVER_NONE && !planner->request->is_preemptible &&
                     (cover == COVER_ANY || reversal_is_possible(&planner->survey, *range));

    return (count == 1 || site->lead || may_cover) &&
           !survey_is_targeted(&planner->survey, (struct code_range){start + 1, range->end});
}

static void add_window(const struct function_planner *functions, struct window window)
{
    take(functions, window.range);
    vector_add(&functions->planner->windows, window);
}

static bool try_entry(const struct function_planner *functions, const struct function_site *site,
                      size_t size, enum cover cover)
{
    struct window window;
    bool ends_flow;

    if (!find_entry_window(functions, site, size, cover, &window, &ends_flow) ||
        !make_room(functions->planner, &window, size, ends_flow))
        return false;
    add_window(functions, window);
    return true;
}

/* Pads are few, so first those get one that could not have a long jump. */
static void plan_entry_early(const struct function_planner *functions,
                             const struct function_site *site)
{
    struct window window;
    bool ends_flow;

    if (!try_entry(functions, site, JUMP_SIZE, COVER_NONE) &&
        !(find_entry_window(functions, site, JUMP_SIZE, COVER_ANY, &window, &ends_flow) &&
          window.range.end - window.range.start >= JUMP_SIZE))
        (void)(try_entry(functions, site, SHORT_JUMP_SIZE, COVER_NONE) ||
               try_entry(functions, site, JUMP_SIZE, COVER_ANY) ||
               try_entry(functions, site, SHORT_JUMP_SIZE, COVER_ANY));
}

static void plan_entry(const struct function_planner *functions, const struct function_site *site)
{
    (void)(try_entry(functions, site, SHORT_JUMP_SIZE, COVER_NONE) ||
           try_entry(functions, site, JUMP_SIZE, COVER_REVERSIBLE) ||
           try_entry(functions, site, SHORT_JUMP_SIZE, COVER_ANY) ||
           try_entry(functions, site, JUMP_SIZE, COVER_ANY));
}

/* The kernel knows a restartable sequence by its addresses. Each ends with a store, so a window
 * before a return holds no part of one if it has no memory operand. */
static bool may_be_commit(const struct planner *planner, uint64_t address,
                          const struct instruction *instruction)
{
    enum { MOD_REGISTER = 0xc0 };

    return planner->request->has_restartable_sequences && instruction->modrm_offset &&
           survey_bytes(&planner->survey, address)[instruction->modrm_offset] < MOD_REGISTER;
}

/* The return, and the instructions that lead to nothing else, the nearest first. */
struct approach {
    struct code_range steps[1 + MOST_NEIGHBOURS];
    unsigned count;
    bool follows_window; /* which runs into the last of them */
};

static struct approach find_approach(const struct function_planner *functions,
                                     const struct site *mark)
{
    const struct planner *planner = functions->planner;
    struct approach approach = {0};
    struct instruction instruction;

    for (unsigned i = 0; i <= mark->before_count; i++) {
        uint64_t address = i ? mark->before[i - 1] : mark->address;

        if (!planner_can_displace(planner, address, &instruction) ||
            instruction.kind == INSTRUCTION_CALL)
            break;
        approach.follows_window = is_taken(functions, address, instruction.size);
        if (approach.follows_window || may_be_commit(planner, address, &instruction))
            break;
        /* A branch may lead into an instruction, as past a lock prefix. */
        if (survey_is_targeted(&planner->survey,
                               (struct code_range){address + 1, address + instruction.size}))
            break;
        approach.steps[approach.count++] = (struct code_range){address, address + instruction.size};
        if (survey_is_targeted(&planner->survey, (struct code_range){address, address + 1}))
            break;
    }
    return approach;
}

static int compare_window_end(const void *end, const void *item)
{
    uint64_t wanted = *(const uint64_t *)end;
    const struct window *window = item;

    return (wanted > window->range.end) - (wanted < window->range.end);
}

static int compare_bracket_end(const void *end, const void *item)
{
    const struct bracket *bracket = item;

    return bracket->exit.range.end                  ? compare_window_end(end, &bracket->exit)
           : *(const uint64_t *)end > bracket->site ? 1
                                                    : -1;
}

/* Has the window that ends where the range starts run the range too. */
static bool lengthen_window(const struct function_planner *functions, struct code_range range)
{
    struct planner *planner = functions->planner;
    struct bracket *bracket = vector_search(&planner->brackets, &range.start, compare_bracket_end);
    struct window *window =
        bracket ? &bracket->exit
        : functions->sorted_count
            ? bsearch(&range.start, planner->windows.items, functions->sorted_count, sizeof *window,
                      compare_window_end)
            : NULL;

    if (window) {
        window->range.end = range.end;
        take(functions, range);
    }
    return window;
}

/* Whether the jump would lie wholly among the pops before the return. A jump table leads to none of
 * those but the first, since the stack is less deep there than where the table was read. */
static bool covers_only_pops(const struct planner *planner, const struct approach *approach,
                             unsigned first, size_t size)
{
    for (unsigned i = 1; i <= first; i++) {
        const uint8_t *bytes = survey_bytes(&planner->survey, approach->steps[i].start);

        if ((bytes[bytes[0] == 0x41] & 0xf8) != 0x58)
            return false;
    }
    return approach->steps[first].start + size <= approach->steps[0].start;
}

static bool try_return(const struct function_planner *functions, const struct approach *approach,
                       unsigned first, size_t size, bool may_cover)
{
    struct planner *planner = functions->planner;
    struct code_range step = approach->steps[first];
    struct window window = {.range = {step.start, approach->steps[0].end}};
    bool is_safe = may_cover || covers_only_pops(planner, approach, first, size);

    if ((first && step.end - step.start < size && (!is_safe || planner->request->is_preemptible)) ||
        !make_room(planner, &window, size, true))
        return false;
    add_window(functions, window);
    return true;
}

static bool try_returns(const struct function_planner *functions, const struct approach *approach,
                        size_t size, bool may_cover)
{
    for (unsigned i = 0; i < approach->count; i++)
        if (try_return(functions, approach, i, size, may_cover))
            return true;
    return false;
}

/* A return that is jumped to has room only in the padding after it, which pads would use up. */
static void plan_return_early(const struct function_planner *functions, const struct site *mark)
{
    struct approach approach = find_approach(functions, mark);

    if (approach.count == 1 && !approach.follows_window &&
        survey_is_targeted(&functions->planner->survey, approach.steps[0]))
        try_return(functions, &approach, 0, JUMP_SIZE, false);
}

static void plan_return(const struct function_planner *functions, const struct site *mark)
{
    struct approach approach = find_approach(functions, mark);
    bool may_cover = !mark->has_hidden_targets;

    /* A table may lead past a jump that is farther off. */
    for (unsigned i = 0; !may_cover && i < approach.count; i++)
        if (try_return(functions, &approach, i, JUMP_SIZE, false) ||
            try_return(functions, &approach, i, SHORT_JUMP_SIZE, false))
            return;
    if (!approach.count ||
        (approach.follows_window &&
         lengthen_window(functions, (struct code_range){approach.steps[approach.count - 1].start,
                                                        approach.steps[0].end})))
        return;
    (void)(try_returns(functions, &approach, JUMP_SIZE, false) ||
           try_returns(functions, &approach, JUMP_SIZE, may_cover) ||
           try_returns(functions, &approach, SHORT_JUMP_SIZE, may_cover));
}

static int compare_windows(const void *first, const void *second)
{
    return compare_window_end(&((const struct window *)first)->range.end, second);
}

void planner_add_functions(struct planner *planner)
{
    enum { SIGRETURN_LOAD_SIZE = 7 };
    const struct function_sites *sites = &planner->request->sites;
    struct function_planner functions = {
        planner, memory_zeroed(planner->survey.code.size / CHAR_BIT + 1, 1), 0};

    if (planner->sigreturn)
        take(&functions, (struct code_range){planner->sigreturn - SIGRETURN_LOAD_SIZE,
                                             planner->sigreturn + SITE_SIZE});
    FOR_EACH (bracket, &planner->brackets)
        take(&functions,
             (struct code_range){bracket->entry.range.start,
                                 MAX(bracket->site + SITE_SIZE, bracket->exit.range.end)});
    FOR_EACH (site, sites)
        if (!(site->flags & SITE_IS_RETURN))
            plan_entry_early(&functions, site);
    FOR_EACH (site, sites)
        if (site->flags & SITE_IS_RETURN)
            plan_return_early(&functions, &planner->survey.marks.items[site - sites->items]);
    FOR_EACH (site, sites)
        if (!(site->flags & SITE_IS_RETURN))
            plan_entry(&functions, site);
    vector_sort(&planner->windows, compare_windows);
    functions.sorted_count = planner->windows.count;
    FOR_EACH (site, sites)
        if (site->flags & SITE_IS_RETURN)
            plan_return(&functions, &planner->survey.marks.items[site - sites->items]);
    free(functions.taken);
}
