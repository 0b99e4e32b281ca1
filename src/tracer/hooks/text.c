#include "tracer/hooks/text.h"

#include "os/ptrace/tracee_memory.h"
#include "symbols/mapped_file.h"

#include <unistd.h>

/* Code that is copied by hand comes in small pieces. A JIT compiler's larger ranges are not worth
 * searching. */
enum { LARGEST_COPY = 64 << 10 };
enum { SIGNATURE_SIZE = 5, LONGEST_RUN = 64 };

struct encoding {
    struct buffer trampolines;
    struct code_patches buffer;
    const struct code_patch *patches;
    const struct code_patch *end;
};

static void free_encoding(struct encoding *encoding)
{
    buffer_free(&encoding->trampolines);
    vector_free(&encoding->buffer);
}

#define SCOPED_ENCODING __attribute__((cleanup(free_encoding))) struct encoding

static struct encoding encode(const struct hooked *object)
{
    struct encoding encoding = {0};

    hook_encode(&object->layout, &encoding.trampolines, &encoding.buffer);
    encoding.patches = encoding.buffer.items;
    encoding.end = encoding.patches + encoding.buffer.count;
    return encoding;
}

struct log_head {
    uint64_t digest;
    uint64_t count;
};

static uint64_t log_offset(const struct hook_plan *plan)
{
    return align_up(hook_summarize(plan).trampoline_size, sizeof(uint64_t));
}

uint64_t text_area_size(const struct hook_plan *plan)
{
    return align_up(log_offset(plan) + sizeof(struct log_head) +
                        hook_summarize(plan).patch_count * sizeof(struct code_patch),
                    STUB_PAGE);
}

struct text_area text_area_of(const struct hooked *object)
{
    const struct hook_layout *layout = &object->layout;

    return (struct text_area){layout->trampolines, object->area_size, layout->bias,
                              hook_summarize(layout->plan).digest, log_offset(layout->plan)};
}

bool text_area_suits(const struct text_area *area, const struct hooked *object)
{
    struct text_area wanted = text_area_of(object);

    return area->bias == wanted.bias && area->size == wanted.size && area->digest == wanted.digest;
}

static bool read_all(pid_t tid, uint64_t address, void *out, size_t size)
{
    bool denied;

    return tracee_memory_read(tid, address, out, size, &denied) == size;
}

static uint64_t page_of(uint64_t address)
{
    return address & ~(uint64_t)(STUB_PAGE - 1);
}

/* The patch after the last one in the same page. */
static const struct code_patch *end_of_page(const struct encoding *encoding,
                                            const struct code_patch *first)
{
    const struct code_patch *patch = first;

    while (patch < encoding->end && page_of(patch->address) == page_of(first->address))
        patch++;
    return patch;
}

bool text_fill(pid_t tid, uint64_t address, const void *code, size_t size)
{
    SCOPED_BUFFER present = {0};
    bool is_whole = true;

    if (!read_all(tid, address, buffer_reserve(&present, size), size))
        return false;
    for (size_t i = 0; i < size; i++) {
        if (present.data[i] && present.data[i] != ((const char *)code)[i])
            return false;
        is_whole &= present.data[i] == ((const char *)code)[i];
    }
    return is_whole || tracee_memory_write(tid, address, code, size);
}

enum text_state text_examine(pid_t tid, const struct hooked *object)
{
    SCOPED_ENCODING encoding = encode(object);
    enum text_state state = TEXT_ORIGINAL;
    uint8_t page[STUB_PAGE];

    for (const struct code_patch *patch = encoding.patches; patch < encoding.end;) {
        if (!read_all(tid, page_of(patch->address), page, sizeof page))
            return TEXT_ALTERED;
        for (const struct code_patch *end = end_of_page(&encoding, patch); patch < end; patch++) {
            const uint8_t *bytes = page + patch->address % STUB_PAGE;

            if (memcmp(bytes, patch->replacement, patch->size) == 0)
                state = TEXT_HOOKED;
            else if (memcmp(bytes, patch->original, patch->size) != 0)
                return TEXT_ALTERED;
        }
    }
    return state;
}

/* With one write for each page. */
static bool swap(pid_t tid, const struct encoding *encoding, enum patch_role role, bool puts_in)
{
    uint8_t page[STUB_PAGE];

    for (const struct code_patch *patch = encoding->patches; patch < encoding->end;) {
        uint64_t address = page_of(patch->address);
        size_t first = STUB_PAGE;
        size_t last = 0;
        bool is_read = false;

        for (const struct code_patch *end = end_of_page(encoding, patch); patch < end; patch++) {
            size_t offset = patch->address % STUB_PAGE;

            if (patch->role != role)
                continue;
            if (!is_read && !read_all(tid, address, page, sizeof page))
                return false;
            is_read = true;
            if (memcmp(page + offset, puts_in ? patch->original : patch->replacement,
                       patch->size) != 0)
                continue;
            memcpy(page + offset, puts_in ? patch->replacement : patch->original, patch->size);
            first = MIN(first, offset);
            last = offset + patch->size;
        }
        if (first < last && !tracee_memory_write(tid, address + first, page + first, last - first))
            return false;
    }
    return true;
}

bool text_write_area(pid_t tid, const struct hooked *object)
{
    SCOPED_ENCODING encoding = encode(object);
    struct text_area area = text_area_of(object);
    struct buffer *bytes = &encoding.trampolines;

    buffer_add_repeated(bytes, 0, area.log - bytes->size);
    buffer_add(bytes, &(struct log_head){area.digest, encoding.buffer.count},
               sizeof(struct log_head));
    buffer_add(bytes, encoding.patches, encoding.buffer.count * sizeof *encoding.patches);
    return text_fill(tid, area.address, bytes->data, bytes->size);
}

bool text_hook(pid_t tid, const struct hooked *object)
{
    SCOPED_ENCODING encoding = encode(object);

    return swap(tid, &encoding, PATCH_PAD, true) && swap(tid, &encoding, PATCH_JUMP, true);
}

bool text_read_log(pid_t tid, const struct text_area *area, struct code_patches *patches)
{
    enum { MOST_PATCHES = 1 << 20 };
    uint64_t start = area->address + area->log;
    struct log_head head;

    if (!read_all(tid, start, &head, sizeof head) || head.digest != area->digest ||
        head.count > MOST_PATCHES)
        return false;
    vector_reserve(patches, head.count + 1);
    const struct code_patch *first = patches->items + patches->count;

    if (!read_all(tid, start + sizeof head, patches->items + patches->count,
                  head.count * sizeof *first))
        return false;
    for (const struct code_patch *patch = first; patch < first + head.count; patch++)
        if (patch->size &&
            patch->size <= MIN(PATCH_MAX_SIZE, STUB_PAGE - patch->address % STUB_PAGE))
            patches->items[patches->count++] = *patch;
    return true;
}

/* Page by page, since the object may have gone. */
static bool undo(pid_t tid, const struct code_patches *patches, enum patch_role role)
{
    struct encoding all = {.end = patches->items + patches->count};
    uint8_t byte;

    for (const struct code_patch *first = patches->items; first < all.end;) {
        struct encoding page = {.patches = first, .end = end_of_page(&all, first)};

        if (read_all(tid, first->address, &byte, 1) && !swap(tid, &page, role, false))
            return false;
        first = page.end;
    }
    return true;
}

bool text_undo(pid_t tid, const struct code_patches *patches)
{
    return !patches->count || (undo(tid, patches, PATCH_JUMP) && undo(tid, patches, PATCH_PAD));
}

bool text_restore(pid_t tid, const struct hooked *object, enum patch_role role)
{
    SCOPED_ENCODING encoding = encode(object);

    return swap(tid, &encoding, role, false);
}

static bool is_as_in_file(pid_t tid, int fd, const struct mapping *mapping, uint64_t address)
{
    uint8_t page[STUB_PAGE];
    uint8_t original[STUB_PAGE];

    return read_all(tid, address, page, sizeof page) &&
           pread(fd, original, sizeof original,
                 (off_t)(address - mapping->start + mapping->offset)) == sizeof original &&
           memcmp(page, original, sizeof page) == 0;
}

static void add_page(struct code_ranges *ranges, uint64_t page)
{
    struct code_range range = {page, page + STUB_PAGE};
    struct code_range *last = ranges->count ? &ranges->items[ranges->count - 1] : NULL;

    if (last && last->end == page)
        last->end = range.end;
    else
        vector_add(ranges, range);
}

void text_find_clean_pages(pid_t tid, const struct maps *maps, const struct hooked *object,
                           struct code_ranges *ranges)
{
    SCOPED_ENCODING encoding = encode(object);
    const struct mapping *mapping = maps_find(maps, object->code.start);
    struct stat status;
    int fd = mapping && mapping->inode ? mapped_file_open(tid, mapping, &status) : -1;

    if (fd < 0)
        return;
    for (const struct code_patch *patch = encoding.patches; patch < encoding.end;
         patch = end_of_page(&encoding, patch)) {
        uint64_t page = page_of(patch->address);

        /* The last page may hold the snippet that will make the call. */
        if (page + STUB_PAGE < mapping->end && is_as_in_file(tid, fd, mapping, page))
            add_page(ranges, page);
    }
    close(fd);
}

static int compare_signatures(const void *first, const void *second)
{
    return memcmp(((const struct code_patch *)first)->replacement,
                  ((const struct code_patch *)second)->replacement, SIGNATURE_SIZE);
}

/* A short jump is known by the bytes after it. */
static void add_signatures(pid_t tid, const struct hooked *object, struct code_patches *signatures)
{
    SCOPED_ENCODING encoding = encode(object);

    for (const struct code_patch *patch = encoding.patches; patch < encoding.end; patch++) {
        struct code_patch signature = *patch;

        if (patch->role == PATCH_JUMP &&
            (patch->size >= SIGNATURE_SIZE ||
             read_all(tid, patch->address, signature.replacement, SIGNATURE_SIZE)))
            vector_add(signatures, signature);
    }
}

/* Restores the copy for as long as it matches its source, which may be to the middle of a later
 * patch. */
static void repair_copy(pid_t tid, const struct code_patches *signatures, uint64_t source,
                        uint64_t address, const uint8_t *copy, size_t size)
{
    uint8_t bytes[LONGEST_RUN];
    bool denied;
    size_t held = tracee_memory_read(tid, source, bytes, MIN(size, sizeof bytes), &denied);
    size_t length = 0;

    while (length < held && bytes[length] == copy[length])
        length++;
    FOR_EACH (patch, signatures) {
        uint64_t offset = patch->address - source;

        if (offset < length)
            memcpy(bytes + offset, patch->original, MIN(patch->size, length - offset));
    }
    tracee_memory_write(tid, address, bytes, length);
}

static bool is_blank(const char *bytes, size_t size)
{
    return !bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0;
}

void text_repair_copies(pid_t tid, const struct hooks_space *space, struct code_range range)
{
    SCOPED struct code_patches signatures = {0};
    SCOPED_BUFFER copy = {0};
    size_t size = range.end - range.start;
    bool denied;

    if (size > LARGEST_COPY)
        return;
    size = tracee_memory_read_present(tid, range.start, buffer_reserve(&copy, size), size, &denied);
    if (size < SIGNATURE_SIZE || is_blank(copy.data, size))
        return;
    FOR_EACH_HOOKED (object, space)
        add_signatures(tid, object, &signatures);
    size_t count = signatures.count;

    if (!count)
        return;
    qsort(signatures.items, count, sizeof(struct code_patch), compare_signatures);
    for (size_t at = 0; at + SIGNATURE_SIZE <= size; at++) {
        struct code_patch key;

        memcpy(key.replacement, copy.data + at, SIGNATURE_SIZE);
        const struct code_patch *found =
            bsearch(&key, signatures.items, count, sizeof key, compare_signatures);

        if (found)
            repair_copy(tid, &signatures, found->address, range.start + at,
                        (const uint8_t *)copy.data + at, size - at);
    }
}
