#include "tracer/functions/slot.h"

#include "os/ptrace/tracee_memory.h"
#include "tracer/core/sync_step.h"
#include "tracer/functions/image.h"
#include "tracer/functions/plan.h"
#include "tracer/remote/remote_syscall.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>

enum { PLACING_ATTEMPTS = 4 };

int64_t slot_run_errand(struct stepper *stepper, int32_t number, const uint64_t args[CALL_MAX_ARGS])
{
    struct remote *remote = remote_begin(stepper->tracee, stepper->requeued);

    if (!remote)
        return -ENOSYS;
    int64_t result = remote_call(remote, number, args);

    remote_end(remote);
    stepper->requeued = 0;
    stepper->ran_errand = true;
    return result;
}

static bool is_near(uint64_t area, uint64_t address)
{
    return (area < address ? address - area : area - address) < STEP_REACH;
}

static struct slot_area *add_area(struct image *image, struct slot_area area)
{
    return vector_add(&image->areas, area);
}

/* A thread may still be on its way into one that the program has unmapped. */
static bool overlaps_former_area(const struct image *image, uint64_t start)
{
    FOR_EACH (area, &image->areas) {
        if (!area->is_tail && start < area->end && area->end - AREA_SIZE < start + AREA_SIZE)
            return true;
    }
    return false;
}

static struct slot_area *map_area(struct stepper *stepper, uint64_t address)
{
    struct image *image = stepper->image;
    pid_t tid = stepper->tracee->tid;
    SCOPED_MAPS maps = {0};

    /* Such a filter might kill it for the call. */
    if (sync_step_has_own_filter(tid))
        return NULL;
    uint64_t start = address;

    /* Another thread may take the place first. */
    for (int attempt = 0; attempt < PLACING_ATTEMPTS && maps_read(tid, &maps); attempt++) {
        start = maps_free_page_below(&maps, start, AREA_SIZE);
        while (start > AREA_SIZE && overlaps_former_area(image, start))
            start -= AREA_SIZE;
        uint64_t args[] = {start,
                           AREA_SIZE,
                           PROT_READ | PROT_EXEC,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE,
                           UINT64_MAX,
                           0};

        if (!start || !is_near(start, address))
            break;
        if ((uint64_t)slot_run_errand(stepper, SYS_mmap, args) != start)
            continue;
        return add_area(image, (struct slot_area){start, start + AREA_SIZE, false});
    }
    return NULL;
}

/* A program may unmap what it did not map, or map over it. Ours cannot be written to. */
static bool is_unused(const struct stepper *stepper, const struct slot_area *area)
{
    uint64_t word = 1;
    bool denied;

    tracee_memory_read(stepper->tracee->tid, area->next, &word, sizeof word, &denied);
    return word == 0 && !tracee_memory_store(stepper->tracee->tid, area->next, &word, sizeof word);
}

/* Where no area can be mapped, what is left of an object's last page of code serves that object. */
static struct slot_area *find_area(struct stepper *stepper, uint64_t address)
{
    const struct text *text = image_find_text(stepper->image, address);
    bool has_tail = !text;

    FOR_EACH (area, &stepper->image->areas) {
        bool is_own_tail = text && area->is_tail && area->end == text->end;

        has_tail |= is_own_tail;
        if (area->next < area->end &&
            (area->is_tail ? is_own_tail
                           : is_near(area->next, address) && is_unused(stepper, area)))
            return area;
    }
    struct slot_area *area = map_area(stepper, address);

    if (area || has_tail || !text->plan->tail_size ||
        text->plan->tail_end + text->bias != text->end)
        return area;
    return add_area(stepper->image,
                    (struct slot_area){text->end - text->plan->tail_size, text->end, true});
}

static bool fill_slot(struct stepper *stepper, struct breakpoint *breakpoint)
{
    struct image *image = stepper->image;
    struct displaced *displaced = &breakpoint->displaced;
    struct slot_area *area = find_area(stepper, displaced->address);
    uint8_t bytes[STEP_SLOT_SIZE];
    /* Read again, since the loader may have relocated it. */
    struct code code = {bytes, displaced->address,
                        image_read_code(image, displaced->address, bytes, displaced->size)};

    if (!area || !step_displace(&code, displaced))
        return false;
    struct slot_use use = {area->next, *displaced};

    if (!step_encode_slot(displaced, use.slot, bytes) ||
        !image_write(image, use.slot, bytes, sizeof bytes))
        return false;
    area->next += STEP_SLOT_SIZE;
    vector_add(&image->slots, use);
    breakpoint->slot = use.slot;
    return true;
}

static bool is_encoding(const uint8_t *found, const struct displaced *displaced, uint64_t slot)
{
    uint8_t expected[STEP_SLOT_SIZE];

    return step_encode_slot(displaced, slot, expected) &&
           memcmp(found, expected, sizeof expected) == 0;
}

static void check_slot(const struct stepper *stepper, struct breakpoint *breakpoint)
{
    uint8_t found[STEP_SLOT_SIZE];
    bool denied = false;
    size_t size =
        tracee_memory_read(stepper->tracee->tid, breakpoint->slot, found, sizeof found, &denied);

    if (!denied &&
        (size != sizeof found || !is_encoding(found, &breakpoint->displaced, breakpoint->slot)))
        breakpoint->slot = 0;
}

bool slot_step(struct stepper *stepper, struct breakpoint *breakpoint, struct registers *registers)
{
    struct registers emulated = *registers;
    struct step_store store;

    /* The store fails if the stack has to grow, or has overflowed. */
    if (step_emulate(&breakpoint->displaced, &emulated, &store) &&
        (!store.address || tracee_memory_store(stepper->tracee->tid, store.address, &store.value,
                                               sizeof store.value))) {
        *registers = emulated;
        return true;
    }
    if (breakpoint->slot)
        check_slot(stepper, breakpoint);
    if (!breakpoint->slot && !fill_slot(stepper, breakpoint))
        return false;
    step_jump(registers, breakpoint->slot);
    return true;
}

static bool is_in_place(const struct image *image, const struct slot_use *use)
{
    uint8_t found[STEP_SLOT_SIZE];

    return image_read(image, use->slot, found, sizeof found) &&
           is_encoding(found, &use->displaced, use->slot);
}

bool slot_is_at(const struct image *image, uint64_t address)
{
    FOR_EACH (use, &image->slots) {
        if (use->slot == address && is_in_place(image, use))
            return true;
    }
    return false;
}

static enum slot_exit leave(const struct slot_use *use, struct registers *registers)
{
    return step_leave_slot(&use->displaced, use->slot, registers) ? SLOT_BEFORE : SLOT_AFTER;
}

enum slot_exit slot_leave(const struct image *image, struct registers *registers)
{
    uint64_t instruction = registers_instruction(registers);
    const struct slot_use *uses = image->slots.items;

    for (size_t i = image->slots.count; i-- > 0;)
        if (instruction - uses[i].slot < STEP_SLOT_SIZE && is_in_place(image, &uses[i]))
            return leave(&uses[i], registers);
    return SLOT_NOT_IN_ONE;
}

enum slot_exit slot_leave_lost(const struct stepper *stepper, struct registers *registers)
{
    uint64_t instruction = registers_instruction(registers);
    uint64_t slot = stepper->stepped_to.instruction;
    siginfo_t info;

    if (instruction - slot >= STEP_SLOT_SIZE ||
        !ptrace_read_signal(stepper->tracee->tid, (uint8_t *)&info) || !signals_is_fault(&info) ||
        (uintptr_t)info.si_addr != instruction)
        return SLOT_NOT_IN_ONE;
    FOR_EACH (use, &stepper->image->slots) {
        if (use->slot == slot)
            return leave(use, registers);
    }
    return SLOT_NOT_IN_ONE;
}
