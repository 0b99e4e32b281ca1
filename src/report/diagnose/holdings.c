#include "report/diagnose/holdings.h"

#include "base/array.h"
#include "event/event.h"
#include "filter/call_subject.h"
#include "report/diagnose/blocks.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/close_range.h>
#include <search.h>
#include <sys/mman.h>

/* Every host's pages are a multiple of this. */
enum { SMALLEST_PAGE = 4096, FEWEST_LEAKED = 8, RECENT_MAPPINGS = 16 };

const char *const holding_kind_names[HOLDING_KINDS] = {
    [HOLDING_DESCRIPTOR] = "descriptor", [HOLDING_HEAP] = "heap", [HOLDING_MAPPING] = "mapping"};

/* A mapping's addresses. A descriptor is the range of its one number. */
struct holding {
    uint64_t start;
    uint64_t end;
    uint64_t made_ns;
    struct holding_site *site;
};

struct recent_mapping {
    uint64_t task;
    struct holding holding;
};

struct holder {
    uint64_t process;
    struct blocks blocks;
    struct recent_mapping recent[RECENT_MAPPINGS];
    size_t mappings_made;
    uint64_t last_mapped_ns;
    void *trees[HOLDING_KINDS]; /* for tsearch, of ranges that do not overlap */
    size_t count;
    bool has_run_out;
    UT_hash_handle hh;
};

static int compare_holdings(const void *first, const void *second)
{
    const struct holding *one = first;
    const struct holding *other = second;

    return (one->start >= other->end) - (one->end <= other->start);
}

static uint64_t bytes_of(const struct holding *holding)
{
    return holding->site->kind == HOLDING_MAPPING ? holding->end - holding->start : 0;
}

static void uncount(void *item)
{
    struct holding *holding = item;

    holding->site->count--;
    holding->site->bytes -= bytes_of(holding);
    free(holding);
}

static void uncount_block(const struct block *block)
{
    block->site->count--;
    block->site->bytes -= block->size;
}

static void forget_holder(struct holdings *holdings, struct holder *holder, bool stays_in_sums)
{
    for (int kind = 0; kind < HOLDING_KINDS; kind++)
        tdestroy(holder->trees[kind], stays_in_sums ? free : uncount);
    FOR_EACH (block, &holder->blocks.slots)
        if (block->address && !stays_in_sums)
            uncount_block(block);
    vector_free(&holder->blocks.slots);
    holdings->block_count -= holder->blocks.count;
    holdings->count -= holder->count;
    HASH_DEL(holdings->holders, holder);
    free(holder);
}

void holdings_free(struct holdings *holdings)
{
    while (holdings->holders)
        forget_holder(holdings, holdings->holders, true);
    for (size_t i = 0; i < holdings->sites.count; i++)
        free(((struct holding_site *)keyed_row_figures(holdings->sites.rows[i]))->path);
    keyed_table_free(&holdings->sites);
    owners_free(&holdings->owners);
}

bool holdings_can_be_followed(const struct report_options *options)
{
    return options->recording_count ? options->has_every_call
                                    : !options->calls_chosen && !options->calls_sifted;
}

static bool concerns(enum holding_kind kind, const struct call_row *row)
{
    switch (row->id) {
    case CALL_mmap:
    case CALL_mmap2:
    case CALL_mremap:
    case CALL_munmap:
        return kind == HOLDING_MAPPING;
    case CALL_close:
    case CALL_close_range:
    case CALL_fcntl:
    case CALL_fcntl64:
    case CALL_pipe:
    case CALL_pipe2:
    case CALL_socketpair:
        return kind == HOLDING_DESCRIPTOR;
    default:
        return kind == HOLDING_DESCRIPTOR && row->traits & RETURNS_FD;
    }
}

void holdings_add_calls(unsigned kinds, struct selection *calls)
{
    struct selection *own = selection_create();
    SCOPED_BUFFER names = {0};

    for (enum call_id id = 0; id < CALL_COUNT; id++)
        for (enum holding_kind kind = 0; kind < HOLDING_KINDS; kind++)
            if (kinds & 1U << kind && concerns(kind, call_by_id(id)))
                buffer_add_format(&names, "%s?%s", names.size ? "," : "", call_by_id(id)->name);
    selection_apply(own, names.size ? buffer_text(&names) : "none", NAMING_EXACT,
                    &(struct error){""});
    selection_unite(calls, own);
    selection_free(own);
}

static struct holder *find_holder(const struct holdings *holdings, const struct task *task)
{
    struct holder *holder;

    HASH_FIND(hh, holdings->holders, &task->process->serial, sizeof(uint64_t), holder);
    return holder;
}

/* One call, in one process. */
struct change {
    struct holdings *holdings;
    struct holder *holder;
    const struct observation *observation;
    const struct event_call *call;
    enum holding_kind kind;
};

static void insert(const struct change *change, struct holding holding)
{
    if (holding.start >= holding.end)
        return;
    if (!holding.site || change->holdings->count == HOLDINGS_MAX) {
        change->holdings->unfollowed++;
        return;
    }
    if (!tsearch(memcpy(memory_zeroed(1, sizeof holding), &holding, sizeof holding),
                 &change->holder->trees[change->kind], compare_holdings))
        memory_exhausted();
    holding.site->count++;
    holding.site->bytes += bytes_of(&holding);
    change->holder->count++;
    change->holdings->count++;
}

/* Gives back what lies in the range and was made by that time. Returns the site of one such
 * holding. */
static struct holding_site *cut(const struct change *change, uint64_t start, uint64_t end,
                                uint64_t made_by_ns)
{
    void **tree = &change->holder->trees[change->kind];
    SCOPED VECTOR(struct holding) kept = {0};
    struct holding range = {.start = start, .end = end};
    struct holding_site *site = NULL;

    for (struct holding **node; start < end && (node = tfind(&range, tree, compare_holdings));) {
        struct holding *found = *node;

        tdelete(found, tree, compare_holdings);
        if (found->made_ns > made_by_ns) {
            vector_add(&kept, *found);
        } else {
            site = found->site;
            vector_add(&kept, (struct holding){found->start, start, found->made_ns, site});
            vector_add(&kept, (struct holding){end, found->end, found->made_ns, site});
        }
        uncount(found);
        change->holder->count--;
        change->holdings->count--;
    }
    FOR_EACH (holding, &kept)
        insert(change, *holding);
    return site;
}

/* A call is reported when it returns. By then another thread may have been given the same number or
 * address anew, and that holding stays. */
static struct holding_site *give_back(const struct change *change, uint64_t start, uint64_t end)
{
    const struct event_call *call = change->call;

    return cut(change, start, end, call->head.time_ns - MIN(call->duration_ns, call->head.time_ns));
}

static void take(const struct change *change, uint64_t start, uint64_t end,
                 struct holding_site *site)
{
    cut(change, start, end, UINT64_MAX);
    struct holding holding = {start, end, change->call->head.time_ns, site};
    struct holder *holder = change->holder;

    insert(change, holding);
    if (change->kind != HOLDING_MAPPING)
        return;
    holder->recent[holder->mappings_made++ % RECENT_MAPPINGS] =
        (struct recent_mapping){change->observation->task->serial, holding};
    holder->last_mapped_ns = MAX(holder->last_mapped_ns, holding.made_ns);
}

/* Null if there are too many. */
static struct holding_site *site_for(const struct change *change, const struct stack *stack,
                                     const char *key)
{
    struct holdings *holdings = change->holdings;
    uint64_t tag = owners_tag(owners_find(&holdings->owners, change->observation->task),
                              (stack ? stack->id : 0) * HOLDING_KINDS + change->kind);

    holdings->sites.figures_size = sizeof(struct holding_site);
    struct keyed_row *row = keyed_table_get(&holdings->sites, tag, key, strlen(key));
    struct holding_site *site = keyed_row_figures(row);

    if (row == holdings->sites.other)
        return NULL;
    site->kind = change->kind;
    site->stack = stack;
    return site;
}

static struct holding_site *find_site(const struct change *change, bool has_file)
{
    const struct observation *observation = change->observation;
    struct evidence evidence = evidence_of_call(change->call);
    const struct stack *stack = observation->stack;
    SCOPED_BUFFER path = {0};

    if (has_file)
        call_subject(change->call, observation->row, &evidence, &path);
    struct holding_site *site = site_for(change, stack,
                                         stack       ? ""
                                         : path.size ? buffer_text(&path)
                                                     : observation->row->name);

    if (!site)
        return NULL;
    if (!site->call) {
        site->call = observation->row;
        site->path = path.size ? memory_copy_text(path.data, MIN(path.size, PATH_MAX)) : NULL;
    }
    site->has_other_paths |= strncmp(site->path ?: "", buffer_text(&path), PATH_MAX) != 0;
    return site;
}

static void take_descriptor(const struct change *change, uint32_t fd, bool has_file)
{
    take(change, fd, (uint64_t)fd + 1, find_site(change, has_file));
}

static void follow_descriptors(const struct change *change)
{
    const struct event_call *call = change->call;
    const struct call_row *row = change->observation->row;
    struct evidence evidence = evidence_of_call(call);
    uint32_t first = (uint32_t)call->args[0];
    uint32_t second = (uint32_t)call->args[1];
    uint32_t pair[2];

    /* Linux frees the number even if close fails. */
    if (row->id == CALL_close)
        give_back(change, first, (uint64_t)first + 1);
    if (row->id == CALL_close || !event_call_succeeded(call))
        return;
    if (row->id == CALL_close_range) {
        if (!(call->args[2] & CLOSE_RANGE_CLOEXEC))
            give_back(change, first, (uint64_t)second + 1);
    } else if (row->id == CALL_fcntl || row->id == CALL_fcntl64) {
        if (second == F_DUPFD || second == F_DUPFD_CLOEXEC)
            take_descriptor(change, (uint32_t)call->result, true);
    } else if (row->traits & RETURNS_FD) {
        take_descriptor(change, (uint32_t)call->result, true);
    } else if (evidence_copy(&evidence, PHASE_EXIT, call->args[row->id == CALL_socketpair ? 3 : 0],
                             pair, sizeof pair)) {
        take_descriptor(change, pair[0], false);
        take_descriptor(change, pair[1], false);
    }
}

/* The loader's mappings last as long as their library, and every program has dozens. */
static bool is_by_loader(const struct observation *observation)
{
    const struct stack *stack = observation->stack;

    return stack && stack->depth &&
           strncmp(frame_object_name(stack->frames[0]), "ld-linux", strlen("ld-linux")) == 0;
}

static void follow_mappings(const struct change *change)
{
    const struct event_call *call = change->call;
    enum call_id id = change->observation->row->id;
    uint64_t size = align_up(call->args[1], SMALLEST_PAGE);
    uint64_t result = (uint64_t)call->result;

    /* i386's first mmap keeps its arguments in a block. */
    if (!event_call_succeeded(call) || (id == CALL_mmap && call->abi == ABI_I386))
        return;
    if (id == CALL_munmap) {
        give_back(change, call->args[0], call->args[0] + size);
    } else if (id == CALL_mremap) {
        struct holding_site *site = call->args[3] & MREMAP_DONTUNMAP
                                        ? NULL
                                        : give_back(change, call->args[0], call->args[0] + size);

        take(change, result, result + align_up(call->args[2], SMALLEST_PAGE),
             site ?: find_site(change, false));
    } else if (is_by_loader(change->observation) || call->args[3] & MAP_DENYWRITE) {
        cut(change, result, result + size, UINT64_MAX);
    } else {
        take(change, result, result + size, find_site(change, !(call->args[3] & MAP_ANONYMOUS)));
    }
}

static struct holder *get_holder(struct holdings *holdings, const struct task *task)
{
    struct holder *holder = find_holder(holdings, task);

    if (!holder) {
        holder = memory_zeroed(1, sizeof *holder);
        holder->process = task->process->serial;
        HASH_ADD(hh, holdings->holders, process, sizeof(uint64_t), holder);
    }
    return holder;
}

static void drop_block(const struct change *change, uint64_t address, uint64_t made_by_ns)
{
    struct block *block = address ? blocks_find(&change->holder->blocks, address) : NULL;

    if (!block || block->made_ns > made_by_ns)
        return;
    uncount_block(block);
    blocks_remove(&change->holder->blocks, block);
    change->holdings->block_count--;
}

/* What an allocator maps while it finds a block is the heap itself, and would count twice. */
static void drop_allocator_mappings(struct change change, uint64_t began_ns)
{
    struct recent_mapping *recent = change.holder->recent;

    change.kind = HOLDING_MAPPING;
    for (size_t i = 0; change.holder->last_mapped_ns >= began_ns && i < RECENT_MAPPINGS; i++) {
        if (recent[i].task != change.observation->task->serial ||
            recent[i].holding.made_ns < began_ns)
            continue;
        cut(&change, recent[i].holding.start, recent[i].holding.end, recent[i].holding.made_ns);
        recent[i].task = 0;
    }
}

static void observe_block(struct holdings *holdings, const struct observation *observation)
{
    const struct event_block *event = EVENT_AS(event_block, observation->event);
    struct change change = {holdings, get_holder(holdings, observation->task), observation, NULL,
                            HOLDING_HEAP};
    uint64_t began_ns = event->head.time_ns - MIN(event->duration_ns, event->head.time_ns);

    /* Before realloc has returned, another thread may have been given the former block. */
    drop_block(&change, event->former, began_ns);
    drop_allocator_mappings(change, began_ns);
    if (!event->address)
        return;
    drop_block(&change, event->address, UINT64_MAX);
    const struct stack *stack = stacks_find(&observation->model->stacks, event->stack);
    struct holding_site *site = site_for(&change, stack, "");

    if (!site || holdings->block_count == HOLDINGS_MAX_BLOCKS) {
        holdings->unfollowed++;
        return;
    }
    blocks_add(&change.holder->blocks,
               (struct block){event->address, event->size, event->head.time_ns, site});
    holdings->block_count++;
    site->count++;
    site->bytes += event->size;
}

static void observe_call(struct holdings *holdings, const struct observation *observation,
                         enum holding_kind kind)
{
    struct change change = {holdings, get_holder(holdings, observation->task), observation,
                            EVENT_AS(event_call, observation->event), kind};

    if (change.call->head.flags & (CALL_INJECTED | CALL_UNFINISHED))
        return;
    (kind == HOLDING_DESCRIPTOR ? follow_descriptors : follow_mappings)(&change);
}

void holdings_observe(struct holdings *holdings, const struct observation *observation)
{
    enum event_kind event = observation->event->kind;

    for (enum holding_kind kind = 0;
         event == EVENT_CALL && observation->row && kind < HOLDING_KINDS; kind++)
        if (holdings->kinds & 1U << kind && concerns(kind, observation->row))
            observe_call(holdings, observation, kind);
    if (event == EVENT_BLOCK && holdings->kinds & 1U << HOLDING_HEAP)
        observe_block(holdings, observation);
    if (event != EVENT_EXEC && (event != EVENT_EXIT || observation->task->process->tasks > 1))
        return;
    struct holder *holder = find_holder(holdings, observation->task);

    if (holder)
        forget_holder(holdings, holder, event != EVENT_EXEC);
}

struct survey {
    struct descriptor_leak leak;
    uint64_t highest;
    struct keyed_table counts; /* by the site's address */
};

static void count_descriptor(const void *node, VISIT visit, void *context)
{
    const struct holding *holding = *(const struct holding *const *)node;
    struct survey *survey = context;

    if (visit != postorder && visit != leaf)
        return;
    uint64_t *count =
        keyed_row_figures(keyed_table_get(&survey->counts, (uintptr_t)holding->site, "", 0));

    survey->leak.count++;
    survey->highest = holding->start;
    if (++*count > survey->leak.site_count) {
        survey->leak.site = holding->site;
        survey->leak.site_count = *count;
    }
}

bool holdings_explain_failure(struct holdings *holdings, const struct observation *observation,
                              struct descriptor_leak *leak)
{
    if (observation->event->kind != EVENT_CALL ||
        event_call_errno(EVENT_AS(event_call, observation->event)) != EMFILE)
        return false;
    struct holder *holder = find_holder(holdings, observation->task);
    struct survey survey = {.counts.figures_size = sizeof(uint64_t)};

    if (!holder || holder->has_run_out || observation->event->flags & CALL_INJECTED)
        return false;
    holder->has_run_out = true;
    twalk_r(holder->trees[HOLDING_DESCRIPTOR], count_descriptor, &survey);
    keyed_table_free(&survey.counts);
    *leak = survey.leak;
    return leak->count >= FEWEST_LEAKED && 2 * leak->count > survey.highest;
}
