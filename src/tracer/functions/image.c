#include "tracer/functions/image.h"

#include <fcntl.h>
#include <unistd.h>

static const uint8_t trap = STEP_TRAP;

int image_open_memory(pid_t tid)
{
    char path[PROCFS_PATH_SIZE];

    return open(procfs_path(path, tid, "mem"), O_RDWR | O_CLOEXEC);
}

struct image *image_create(pid_t tid)
{
    struct image *image = memory_zeroed(1, sizeof *image);

    /* It stays open, since it could not be opened once the process had become undumpable. */
    image->memory = image_open_memory(tid);
    return image;
}

void image_free(struct image *image)
{
    if (image->memory >= 0)
        close(image->memory);
    vector_free(&image->breakpoints);
    vector_free(&image->texts);
    vector_free(&image->areas);
    vector_free(&image->slots);
    free(image);
}

bool image_read(const struct image *image, uint64_t address, void *out, size_t size)
{
    return pread(image->memory, out, size, (off_t)address) == (ssize_t)size;
}

bool image_write(struct image *image, uint64_t address, const void *bytes, size_t size)
{
    image->changes++;
    return pwrite(image->memory, bytes, size, (off_t)address) == (ssize_t)size;
}

static struct breakpoint *table_of(const struct image *image)
{
    return image->breakpoints.items;
}

static size_t count_of(const struct image *image)
{
    return image->breakpoints.count;
}

/* Of the first that is not below the address. */
static size_t index_of(const struct image *image, uint64_t address)
{
    size_t first = 0;

    for (size_t end = count_of(image); first < end;) {
        size_t middle = first + (end - first) / 2;

        if (table_of(image)[middle].displaced.address < address)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

struct breakpoint *image_find(const struct image *image, uint64_t address)
{
    size_t index = index_of(image, address);

    return index < count_of(image) && table_of(image)[index].displaced.address == address
               ? &table_of(image)[index]
               : NULL;
}

const struct text *image_find_text(const struct image *image, uint64_t address)
{
    FOR_EACH (text, &image->texts) {
        if (address >= text->start && address < text->end)
            return text;
    }
    return NULL;
}

size_t image_read_code(const struct image *image, uint64_t address, uint8_t *out, size_t size)
{
    ssize_t got = pread(image->memory, out, size, (off_t)address);

    size = got < 0 ? 0 : (size_t)got;
    for (size_t i = index_of(image, address); i < count_of(image); i++) {
        const struct displaced *displaced = &table_of(image)[i].displaced;

        if (displaced->address - address >= size)
            break;
        if (out[displaced->address - address] == trap)
            out[displaced->address - address] = displaced->bytes[0];
    }
    return size;
}

/* A symbol may point into the middle of an instruction, as one that skips a lock prefix does. */
static bool overlaps_neighbour(const struct image *image, size_t index,
                               const struct displaced *displaced)
{
    const struct breakpoint *table = table_of(image);

    return (index && table[index - 1].displaced.address + table[index - 1].displaced.size >
                         displaced->address) ||
           (index < count_of(image) &&
            table[index].displaced.address < displaced->address + displaced->size);
}

struct breakpoint *image_plant(struct image *image, uint64_t address)
{
    struct breakpoint *known = image_find(image, address);
    struct breakpoint breakpoint = {0};
    uint8_t bytes[STEP_LONGEST];

    if (known || image->is_retired || !image_find_text(image, address))
        return known && !known->is_lifted ? known : NULL;
    struct code code = {bytes, address, image_read_code(image, address, bytes, sizeof bytes)};
    size_t index = index_of(image, address);

    if (!step_displace(&code, &breakpoint.displaced) ||
        overlaps_neighbour(image, index, &breakpoint.displaced))
        return NULL;
    /* Into the table first, so that a crash finds it. */
    vector_add(&image->breakpoints, breakpoint);
    struct breakpoint *place = &table_of(image)[index];

    memmove(place + 1, place, (count_of(image) - 1 - index) * sizeof *place);
    *place = breakpoint;
    place->is_lifted = !image_write(image, address, &trap, sizeof trap);
    return place->is_lifted ? NULL : place;
}

/* Other code may have been mapped there, without our knowing yet. */
static bool is_intact(const struct image *image, const struct displaced *displaced, uint8_t first)
{
    uint8_t bytes[STEP_LONGEST];

    return image_read(image, displaced->address, bytes, displaced->size) && bytes[0] == first &&
           memcmp(bytes + 1, displaced->bytes + 1, displaced->size - 1U) == 0;
}

void image_lift(struct image *image, struct breakpoint *breakpoint)
{
    const struct displaced *displaced = &breakpoint->displaced;
    uint8_t first;

    /* In a text that is known to be there, the loader may have relocated the other bytes. */
    if (!breakpoint->is_lifted &&
        (is_intact(image, displaced, trap) ||
         (displaced->size > sizeof(uint32_t) && image_find_text(image, displaced->address) &&
          image_read(image, displaced->address, &first, 1) && first == trap)))
        image_write(image, displaced->address, displaced->bytes, STEP_TRAP_SIZE);
    breakpoint->is_lifted = true;
}

void image_retire(struct image *image)
{
    if (image->is_retired)
        return;
    FOR_EACH (breakpoint, &image->breakpoints)
        image_lift(image, breakpoint);
    image->is_retired = true;
}

void image_lift_copies(const struct image *image, int memory)
{
    struct image copy = {.memory = memory};

    FOR_EACH (breakpoint, &image->breakpoints)
        image_lift(&copy, &(struct breakpoint){.displaced = breakpoint->displaced});
}

void image_drop_text(struct image *image, size_t index)
{
    struct text *texts = image->texts.items;
    size_t first = index_of(image, texts[index].start);
    size_t end = index_of(image, texts[index].end);

    FOR_EACH (area, &image->areas) {
        if (area->is_tail && area->end == texts[index].end)
            *area = (struct slot_area){0};
    }
    image->texts.count--;
    texts[index] = texts[image->texts.count];
    if (first == end)
        return;
    /* A program that moves its code to huge pages takes our breakpoints along. */
    for (size_t i = first; i < end; i++) {
        image->functions -= table_of(image)[i].function != NULL;
        image_lift(image, &table_of(image)[i]);
    }
    memmove(table_of(image) + first, table_of(image) + end,
            (count_of(image) - end) * sizeof(struct breakpoint));
    image->breakpoints.count -= end - first;
}

static void bring_up_to_date(struct image *image)
{
    FOR_EACH (breakpoint, &image->breakpoints) {
        const struct displaced *displaced = &breakpoint->displaced;

        if (is_intact(image, displaced, breakpoint->is_lifted ? trap : displaced->bytes[0]))
            image_write(image, displaced->address, breakpoint->is_lifted ? displaced->bytes : &trap,
                        STEP_TRAP_SIZE);
    }
}

struct image *image_copy(const struct image *parent, pid_t tid, bool changed)
{
    struct image *image = image_create(tid);
    int memory = image->memory;

    *image = *parent;
    image->memory = memory;
    vector_copy(&image->breakpoints, &parent->breakpoints);
    vector_copy(&image->texts, &parent->texts);
    vector_copy(&image->areas, &parent->areas);
    vector_copy(&image->slots, &parent->slots);
    if (changed)
        bring_up_to_date(image);
    return image;
}
