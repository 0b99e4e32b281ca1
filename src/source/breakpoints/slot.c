#include "source/breakpoints/slot.h"

#include "os/errand.h"
#include "os/remote.h"
#include "source/breakpoints/image.h"
#include "source/live/steer.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>

enum { AREA_SIZE = 64 << 10, SEARCH_SIZE = 16 << 10, PLACING_ATTEMPTS = 4 };

struct slot_use {
    uint64_t slot;
    struct displaced displaced;
};

static uint64_t search_call_instruction(const struct image *image, uint64_t start, uint64_t end)
{
    uint8_t bytes[SEARCH_SIZE];
    uint64_t found = 0;

    for (; !found && start < end; start += sizeof bytes) {
        struct code code = {bytes, start, MIN(sizeof bytes, end - start)};

        if (image_read(image, start, bytes, code.size))
            found = step_find_system_call(&code);
    }
    return found;
}

/* The one that was last used may be gone, or under a breakpoint. */
static uint64_t find_call_instruction(struct image *image)
{
    uint64_t known = image->call_instruction;

    image->call_instruction = image_find_text(image, known)
                                  ? search_call_instruction(image, known, known + STEP_LONGEST)
                                  : 0;
    FOR_EACH_IN (const struct text, text, &image->texts) {
        if (!image->call_instruction)
            image->call_instruction = search_call_instruction(image, text->start, text->end);
    }
    return image->call_instruction;
}

int64_t slot_run_errand(struct stepper *stepper, int32_t number, const uint64_t args[CALL_MAX_ARGS])
{
    struct errand_call call = {find_call_instruction(stepper->image), number, {0}};
    int signal = stepper->requeued;

    if (!call.instruction)
        return -ENOSYS;
    memcpy(call.args, args, sizeof call.args);
    stepper->requeued = 0;
    stepper->ran_errand = true;
    return errand_run(stepper->tracee->tid, signal, &call);
}

static bool is_near(uint64_t area, uint64_t address)
{
    return (area < address ? address - area : area - address) < STEP_REACH;
}

static struct slot_area *map_area(struct stepper *stepper, uint64_t address)
{
    struct image *image = stepper->image;
    pid_t tid = stepper->tracee->tid;
    SCOPED_MAPS maps = {0};

    /* Such a filter might kill it for the call. */
    if (steer_has_own_filter(tid))
        return NULL;
    /* Another thread may take the place first. */
    for (int attempt = 0; attempt < PLACING_ATTEMPTS && maps_read(tid, &maps); attempt++) {
        uint64_t start = maps_free_page_below(&maps, address, AREA_SIZE);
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
        buffer_add(&image->areas, &(struct slot_area){start, 0}, sizeof(struct slot_area));
        return (struct slot_area *)(void *)(image->areas.data + image->areas.size) - 1;
    }
    return NULL;
}

static struct slot_area *find_area(struct stepper *stepper, uint64_t address)
{
    FOR_EACH_IN (struct slot_area, area, &stepper->image->areas) {
        if (area->used < AREA_SIZE && is_near(area->start, address))
            return area;
    }
    return map_area(stepper, address);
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
    struct slot_use use = {area->start + area->used, *displaced};

    if (!step_encode_slot(displaced, use.slot, bytes) ||
        !image_write(image, use.slot, bytes, sizeof bytes))
        return false;
    area->used += STEP_SLOT_SIZE;
    buffer_add(&image->slots, &use, sizeof use);
    breakpoint->slot = use.slot;
    return true;
}

bool slot_step(struct stepper *stepper, struct breakpoint *breakpoint, struct registers *registers)
{
    struct registers emulated = *registers;
    struct step_store store;

    /* The store fails if the stack has to grow, or has overflowed. */
    if (step_emulate(&breakpoint->displaced, &emulated, &store) &&
        (!store.address ||
         remote_store(stepper->tracee->tid, store.address, &store.value, sizeof store.value))) {
        *registers = emulated;
        return true;
    }
    if (!breakpoint->slot && !fill_slot(stepper, breakpoint))
        return false;
    step_jump(registers, breakpoint->slot);
    return true;
}

enum slot_exit slot_leave(const struct image *image, struct registers *registers)
{
    uint64_t instruction = registers_instruction(registers);

    if (image_find_text(image, instruction))
        return SLOT_NOT_IN_ONE;
    FOR_EACH_IN (const struct slot_use, use, &image->slots) {
        if (instruction - use->slot < STEP_SLOT_SIZE)
            return step_leave_slot(&use->displaced, use->slot, registers) ? SLOT_BEFORE
                                                                          : SLOT_AFTER;
    }
    return SLOT_NOT_IN_ONE;
}
