/* Chooses, for each call, the instructions that make way for its two jumps. */
#include "arch/x86_64/planner.h"
#include "base/array.h"
#include "base/memory.h"

#include <stdlib.h>
#include <sys/syscall.h>

/* From the least risk to the most. */
enum fit {
    FIT_ALONE,    /* the jump replaces one instruction, or a last one and dead padding */
    FIT_BY_PAD,   /* a short jump does */
    FIT_COVERING, /* it covers the start of another, where no thread may be when it goes in */
    FIT_COUNT,
};

/* Whether every way to the call leads through all of the instructions from this one on. */
static bool may_open_entry(const struct planner *planner, const struct site *site, unsigned index,
                           struct instruction *first)
{
    uint64_t start = site->before[index];

    return start >= planner->taken_until && planner_can_displace(planner, start, first) &&
           first->kind != INSTRUCTION_CALL &&
           !survey_is_targeted(&planner->survey,
                               (struct code_range){start + 1, site->address + SITE_SIZE});
}

static bool choose_entry(struct planner *planner, const struct site *site, enum fit fit,
                         struct window *window)
{
    struct instruction first;

    for (unsigned i = 0; i < site->before_count && may_open_entry(planner, site, i, &first); i++) {
        *window = (struct window){.range = {site->before[i], site->address}};
        size_t room = fit == FIT_COVERING ? site->address - site->before[i] : first.size;

        if (site->before[i] > planner->latest_start)
            continue;
        if (fit == FIT_BY_PAD
                ? room >= SHORT_JUMP_SIZE && planner_take_pad(planner, window)
                : room >= JUMP_SIZE && planner_is_within_page(site->before[i], JUMP_SIZE))
            return true;
    }
    return false;
}

static bool choose_exit(struct planner *planner, const struct site *site, enum fit fit,
                        struct window *window)
{
    struct code_range *range = &window->range;
    struct instruction last;

    *window = (struct window){.range = {site->address + SITE_SIZE, site->address + SITE_SIZE}};
    do {
        if (!planner_can_displace(planner, range->end, &last))
            return false;
        range->end += last.size;
    } while (fit == FIT_COVERING && range->end - range->start < JUMP_SIZE &&
             !instruction_ends_flow(&last) && last.kind != INSTRUCTION_CALL);
    size_t size = range->end - range->start;

    /* The next call needs an instruction of its own. */
    if (range->end >= planner->next_site ||
        survey_is_targeted(&planner->survey, (struct code_range){range->start + 1, range->end}))
        return false;
    if (fit == FIT_BY_PAD)
        return size >= SHORT_JUMP_SIZE && planner_take_pad(planner, window);
    return (planner_is_within_page(range->start, JUMP_SIZE) &&
            (size >= JUMP_SIZE ||
             (instruction_ends_flow(&last) && planner_take_padding(planner, *range, JUMP_SIZE)))) ||
           (fit == FIT_COVERING && size >= SHORT_JUMP_SIZE && planner_take_pad(planner, window));
}

static bool choose(struct planner *planner, const struct site *site, struct window *window,
                   bool (*chooser)(struct planner *, const struct site *, enum fit,
                                   struct window *))
{
    for (enum fit fit = 0; fit < (site->has_hidden_targets ? FIT_COVERING : FIT_COUNT); fit++)
        if (chooser(planner, site, fit, window))
            return true;
    *window = (struct window){0};
    return false;
}

/* An unwinder takes the stack at a shifted call for what it is at that address in the original. */
static bool may_move_stack(const uint8_t *bytes, const struct instruction *instruction)
{
    enum { STACK = 4, FRAME = 5 };
    uint8_t opcode = bytes[(bytes[0] & 0xf0) == 0x40];
    uint8_t modrm = bytes[instruction->modrm_offset];
    unsigned reg = bytes[0] >> 2 == 0x11 || bytes[0] >> 2 == 0x13 ? 0 : modrm >> 3 & 7;

    if (!instruction->modrm_offset)
        return (opcode & 0xf8) != 0xb8 && (opcode & 0xf8) != 0xb0;
    return opcode == 0xff || opcode == 0x8f || reg == STACK || reg == FRAME ||
           (modrm >= 0xc0 && instruction->uses_stack_base);
}

static bool choose_shifted(const struct planner *planner, const struct site *site,
                           struct window *window)
{
    struct instruction first;

    for (unsigned i = 0; !site->has_hidden_targets && i < site->before_count &&
                         may_open_entry(planner, site, i, &first);
         i++) {
        uint64_t start = site->before[i];

        *window = (struct window){.range = {start, site->address}};
        if (may_move_stack(survey_bytes(&planner->survey, start), &first))
            return false;
        if (site->address - start >= SHIFTED_SIZE && planner_is_within_page(start, SHIFTED_SIZE))
            return true;
    }
    return false;
}

static bool choose_moved(struct planner *planner, const struct site *site, struct window *window)
{
    uint64_t after = site->address + SITE_SIZE;
    struct instruction first;

    *window = (struct window){.range = {site->address, site->address}};
    if (!survey_is_targeted(&planner->survey, (struct code_range){site->address + 1, after}) &&
        planner_take_pad(planner, window))
        return true;
    if (choose(planner, site, window, choose_entry))
        return true;
    for (unsigned i = 0; !site->has_hidden_targets && i < site->before_count &&
                         may_open_entry(planner, site, i, &first);
         i++) {
        *window = (struct window){.range = {site->before[i], site->address}};
        if (after - site->before[i] >= JUMP_SIZE &&
            planner_is_within_page(site->before[i], JUMP_SIZE))
            return true;
    }
    return false;
}

/* The number that the instruction before the call loads, or -1. */
static int32_t constant_number(const struct survey *survey, const struct site *site)
{
    size_t size = site->before_count ? site->address - site->before[0] : 0;
    const uint8_t *bytes = survey_bytes(survey, site->address - size);
    int32_t number = -1;

    if ((size == 5 && bytes[0] == 0xb8) || (size == 7 && memcmp(bytes, "\x48\xc7\xc0", 3) == 0))
        memcpy(&number, bytes + size - sizeof number, sizeof number);
    return number;
}

static bool never_returns(const struct survey *survey, const struct site *site)
{
    int32_t number = constant_number(survey, site);
    struct instruction next;

    return number == SYS_exit || number == SYS_exit_group ||
           (survey_decode(survey, site->address + SITE_SIZE, &next) &&
            (next.kind == INSTRUCTION_FAULT || next.kind == INSTRUCTION_BREAKPOINT));
}

static int compare_entry(const void *address, const void *item)
{
    const struct function_site *site = item;
    uint64_t wanted = *(const uint64_t *)address;

    return wanted == site->address ? -(site->flags & SITE_IS_RETURN)
                                   : (wanted > site->address) - (wanted < site->address);
}

/* A function that makes its call at once has room for only one jump, which then serves both. */
static bool choose_shared_entry(struct planner *planner, const struct site *site,
                                struct window *window)
{
    bool is_chosen = false;

    for (unsigned i = 0; !is_chosen && i < site->before_count; i++) {
        planner->latest_start = site->before[i];
        is_chosen = vector_search(&planner->request->sites, &site->before[i], compare_entry) &&
                    choose(planner, site, window, choose_entry);
    }
    planner->latest_start = UINT64_MAX;
    return is_chosen || choose(planner, site, window, choose_entry);
}

static bool choose_bracket(struct planner *planner, const struct site *site,
                           struct bracket *bracket)
{
    *bracket = (struct bracket){.site = site->address};
    if ((never_returns(&planner->survey, site) ||
         choose(planner, site, &bracket->exit, choose_exit)) &&
        choose_shared_entry(planner, site, &bracket->entry))
        return true;
    *bracket = (struct bracket){.site = site->address, .form = FORM_SHIFTED};
    if (choose_shifted(planner, site, &bracket->entry))
        return true;
    bracket->form = FORM_MOVED;
    return choose_moved(planner, site, &bracket->entry);
}

static void plan_site(struct hook_plan *plan, struct planner *planner, const struct site *site)
{
    struct bracket bracket;

    /* Unwinders know this one by its bytes. */
    if (constant_number(&planner->survey, site) == SYS_rt_sigreturn) {
        planner->sigreturn = site->address;
        plan->summary.sigreturn = planner->taken_until = site->address + SITE_SIZE;
    } else if (!planner->request->skips_calls && choose_bracket(planner, site, &bracket)) {
        vector_add(&planner->brackets, bracket);
        planner->taken_until = MAX(site->address + SITE_SIZE, bracket.exit.range.end);
    } else {
        plan->summary.may_make_bare_calls = true;
    }
}

struct hook_plan *hook_plan_create(void)
{
    return memory_zeroed(1, sizeof(struct hook_plan));
}

bool hook_may_concern(const struct code *code)
{
    return survey_is_needed(code);
}

void hook_plan_add(struct hook_plan *plan, const struct hook_request *request)
{
    struct planner planner = {request, .latest_start = UINT64_MAX};

    survey_code(&planner.survey, request);
    const struct site *sites = planner.survey.sites.items;
    size_t site_count = planner.survey.sites.count;

    for (size_t i = 0; i < site_count; i++) {
        planner.next_site = i + 1 < site_count ? sites[i + 1].address : UINT64_MAX;
        plan_site(plan, &planner, &sites[i]);
    }
    if (request->sites.count)
        planner_add_functions(&planner);
    vector_add_all(&plan->function_sites, request->sites.items, request->sites.count);
    FOR_EACH (bracket, &planner.brackets)
        trampoline_add_bracket(plan, &planner.survey, bracket);
    FOR_EACH (window, &planner.windows)
        trampoline_add_window(plan, &planner.survey, window);
    trampoline_sum_up(plan);
    plan->summary.may_make_bare_calls |= planner.survey.may_make_bare_calls;
    plan->summary.uses_thread_slot |= planner.survey.uses_thread_slot;
    survey_free(&planner.survey);
    vector_free(&planner.brackets);
    vector_free(&planner.windows);
}

const struct function_sites *hook_function_sites(const struct hook_plan *plan)
{
    return &plan->function_sites;
}

struct hook_summary hook_summarize(const struct hook_plan *plan)
{
    return plan->summary;
}

void hook_plan_free(struct hook_plan *plan)
{
    if (!plan)
        return;
    buffer_free(&plan->code);
    vector_free(&plan->fixups);
    vector_free(&plan->landmarks);
    vector_free(&plan->jumps);
    vector_free(&plan->brackets);
    vector_free(&plan->covered);
    vector_free(&plan->function_sites);
    free(plan);
}
