#include "os/ptrace/slack.h"

#include "base/array.h"
#include "os/proc/procfs.h"
#include "os/ptrace/tracee_memory.h"

#include <elf.h>
#include <unistd.h>

/* Linkers put the program headers straight after the ELF header. */
enum { HEADERS_SIZE = 1024, MAX_SEGMENTS = HEADERS_SIZE / sizeof(Elf32_Phdr) };

struct range {
    uint64_t start;
    uint64_t end;
};

struct object_layout {
    uint64_t file_size; /* as far as the ELF header tells */
    size_t count;
    Elf64_Phdr segments[MAX_SEGMENTS];
};

union headers {
    Elf32_Ehdr narrow;
    Elf64_Ehdr wide;
    char bytes[HEADERS_SIZE];
};

static uint64_t page_of(uint64_t address)
{
    return address & ~((uint64_t)getpagesize() - 1);
}

static bool read_whole(pid_t tid, uint64_t address, void *out, size_t size)
{
    bool denied;

    return tracee_memory_read(tid, address, out, size, &denied) == size;
}

static Elf64_Phdr segment_at(const char *bytes, bool narrow)
{
    Elf32_Phdr small;
    Elf64_Phdr segment;

    if (!narrow)
        return *(Elf64_Phdr *)memcpy(&segment, bytes, sizeof segment);
    memcpy(&small, bytes, sizeof small);
    return (Elf64_Phdr){.p_type = small.p_type,
                        .p_flags = small.p_flags,
                        .p_offset = small.p_offset,
                        .p_vaddr = small.p_vaddr,
                        .p_memsz = small.p_memsz};
}

#define FIELD(name) (narrow ? (uint64_t)headers.narrow.name : (uint64_t)headers.wide.name)

/* Keeps the loaded segments, with the addresses that they have in the tracee. */
static bool read_layout(pid_t tid, uint64_t base, struct object_layout *layout)
{
    union headers headers;
    uint64_t bias = 0;

    if (!base || !read_whole(tid, base, &headers, sizeof headers) ||
        memcmp(headers.bytes, ELFMAG, SELFMAG) != 0)
        return false;
    bool narrow = headers.bytes[EI_CLASS] == ELFCLASS32;
    size_t size = narrow ? sizeof(Elf32_Phdr) : sizeof(Elf64_Phdr);

    if (FIELD(e_phoff) > HEADERS_SIZE || FIELD(e_phnum) > (HEADERS_SIZE - FIELD(e_phoff)) / size)
        return false;
    layout->file_size = FIELD(e_shoff) + FIELD(e_shnum) * FIELD(e_shentsize);
    layout->count = 0;
    for (size_t i = 0; i < FIELD(e_phnum); i++) {
        Elf64_Phdr segment = segment_at(headers.bytes + FIELD(e_phoff) + i * size, narrow);

        if (segment.p_type != PT_LOAD)
            continue;
        if (!layout->count)
            bias = base - (segment.p_vaddr - segment.p_offset);
        segment.p_vaddr += bias;
        layout->segments[layout->count++] = segment;
    }
    return true;
}

/* The vDSO is mapped whole, with its section headers after its one segment. */
static struct range slack_after(const struct object_layout *layout, size_t index, bool is_vdso)
{
    const Elf64_Phdr *segment = &layout->segments[index];
    uint64_t end = segment->p_vaddr + MAX(segment->p_memsz, is_vdso ? layout->file_size : 0);
    bool shares_page = index + 1 < layout->count && page_of(segment[1].p_vaddr) <= page_of(end);

    if ((segment->p_flags & (PF_R | PF_W | PF_X)) != (PF_R | PF_X) || shares_page)
        return (struct range){0};
    return (struct range){end, align_up(end, (size_t)getpagesize())};
}

/* A 32-bit program's vector has words of 32 bits, and its first value is never 0. */
static uint64_t auxiliary_value(const struct buffer *vector, uint64_t type)
{
    uint64_t pair[2] = {0};

    if (vector->size >= sizeof *pair)
        memcpy(pair, vector->data, sizeof *pair);
    size_t word = pair[0] > UINT32_MAX ? sizeof(uint32_t) : sizeof(uint64_t);

    for (size_t at = 0; at + 2 * word <= vector->size; at += 2 * word) {
        pair[0] = pair[1] = 0;
        memcpy(&pair[0], vector->data + at, word);
        memcpy(&pair[1], vector->data + at + word, word);
        if (pair[0] == type)
            return pair[1];
    }
    return 0;
}

static bool read_slot(pid_t tid, uint64_t address, struct slack_slot *slot)
{
    slot->address = address;
    return read_whole(tid, address, &slot->content, sizeof slot->content);
}

bool slack_find(pid_t tid, uint64_t target,
                bool (*accepts)(const struct slack_slot *slot, void *context), void *context,
                struct slack_slot *slot)
{
    static const uint64_t objects[] = {AT_SYSINFO_EHDR, AT_BASE, AT_PHDR};
    SCOPED_BUFFER vector = {0};
    struct object_layout layout;

    if (!procfs_read(tid, "auxv", &vector))
        return false;
    for (size_t i = 0; i < ARRAY_LENGTH(objects); i++) {
        if (!read_layout(tid, page_of(auxiliary_value(&vector, objects[i])), &layout))
            continue;
        for (size_t j = 0; j < layout.count; j++) {
            struct range slack = slack_after(&layout, j, objects[i] == AT_SYSINFO_EHDR);

            for (; slack.end > slack.start && slack.end - slack.start >= SNIPPET_SIZE;
                 slack.end -= SNIPPET_SIZE)
                if (snippet_reaches(slack.end - SNIPPET_SIZE, target) &&
                    read_slot(tid, slack.end - SNIPPET_SIZE, slot) && accepts(slot, context))
                    return true;
        }
    }
    return false;
}

static const struct snippet zeros;

bool slack_is_free(const struct slack_slot *slot)
{
    return memcmp(&slot->content, &zeros, sizeof zeros) == 0;
}

static bool is_snippet(const struct slack_slot *slot)
{
    return memcmp(slot->content.name, SNIPPET_NAME, sizeof SNIPPET_NAME) == 0;
}

bool slack_holds(const struct slack_slot *slot, enum snippet_kind kind)
{
    return is_snippet(slot) && slot->content.kind == kind;
}

void slack_wipe(pid_t tid, uint64_t address)
{
    tracee_memory_write(tid, address, &zeros, sizeof zeros);
}
