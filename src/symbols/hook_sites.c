#include "symbols/hook_sites.h"

#include "base/array.h"
#include "symbols/debug_file.h"
#include "symbols/functions.h"

#include <gelf.h>
#include <unistd.h>

/* Larger code could not reach one area of trampolines. */
#define LARGEST_OBJECT (UINT64_C(1) << 30)

struct reading {
    Elf *elf;
    int fd;
    const uint8_t *image; /* if there is no descriptor */
    size_t image_size;
    struct function_search *search; /* or null */
    struct code_ranges functions;
    struct buffer bytes;
};

static bool find_segments(Elf *elf, struct object_sites *sites)
{
    GElf_Phdr header;

    sites->start = UINT64_MAX;
    for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
        if (header.p_type != PT_LOAD)
            continue;
        if (header.p_vaddr < sites->end || header.p_vaddr + header.p_memsz < header.p_vaddr ||
            header.p_filesz > header.p_memsz)
            return false;
        sites->start = MIN(sites->start, header.p_vaddr);
        sites->end = header.p_vaddr + header.p_memsz;
        if (!(header.p_flags & PF_X) || !header.p_filesz)
            continue;
        if (sites->segment_count == SITES_MAX_SEGMENTS || header.p_flags & PF_W)
            return false;
        sites->segments[sites->segment_count++] =
            (struct code_segment){header.p_vaddr, header.p_offset, header.p_filesz};
    }
    return sites->segment_count && sites->end - sites->start <= LARGEST_OBJECT;
}

/* Some linkers put constants in the segment of the code, before it and after it. */
static struct code_segment trim_to_sections(Elf *elf, struct code_segment segment)
{
    struct code_range code = {UINT64_MAX, 0};
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR &&
            header.sh_addr - segment.address < segment.size) {
            code.start = MIN(code.start, header.sh_addr);
            code.end = MAX(code.end, header.sh_addr + MIN(header.sh_size, segment.size));
        }
    }
    if (code.start >= code.end)
        return segment;
    /* The padding after the last function is of use too. */
    code.end = MIN(align_up(code.end, sizeof(max_align_t)), segment.address + segment.size);
    return (struct code_segment){code.start, segment.offset + (code.start - segment.address),
                                 code.end - code.start};
}

static bool read_code(struct reading *reading, struct code_segment segment, struct code *code)
{
    *code = (struct code){.address = segment.address, .size = segment.size};
    if (segment.offset > reading->image_size || segment.size > reading->image_size - segment.offset)
        return false;
    if (reading->image) {
        code->bytes = reading->image + segment.offset;
        return true;
    }
    char *bytes = buffer_reserve(&reading->bytes, segment.size);

    code->bytes = (const uint8_t *)bytes;
    return pread(reading->fd, bytes, segment.size, (off_t)segment.offset) == (ssize_t)segment.size;
}

static bool plan_segments(struct reading *reading, struct object_sites *sites)
{
    struct function_search *search = reading->search;
    bool has_functions = search && search->wanted.count;

    for (size_t i = 0; i < sites->segment_count; i++) {
        struct hook_request request = {.functions = &reading->functions,
                                       .skips_calls = search && search->skips_calls};

        if (!read_code(reading, trim_to_sections(reading->elf, sites->segments[i]), &request.code))
            return false;
        if (!has_functions && !hook_may_concern(&request.code))
            continue;
        if (!reading->functions.count)
            functions_of_elf(reading->elf, &reading->functions);
        if (has_functions) {
            request.has_restartable_sequences = debug_file_section(reading->elf, "__rseq_cs");
            request.is_preemptible = debug_file_section(reading->elf, ".go.buildinfo");
            function_search_add_sites(search, reading->elf, &request);
        }
        hook_plan_add(sites->plan, &request);
        vector_free(&request.sites);
    }
    return true;
}

static bool read_sites(struct reading *reading, struct object_sites *sites)
{
    GElf_Ehdr header;

    *sites = (struct object_sites){.plan = hook_plan_create()};
    bool good = reading->elf && gelf_getehdr(reading->elf, &header) &&
                header.e_machine == HOOK_MACHINE && header.e_ident[EI_CLASS] == ELFCLASS64 &&
                find_segments(reading->elf, sites) && plan_segments(reading, sites);

    elf_end(reading->elf);
    vector_free(&reading->functions);
    buffer_free(&reading->bytes);
    if (!good) {
        hook_plan_free(sites->plan);
        *sites = (struct object_sites){0};
    }
    return good;
}

bool sites_of_image(void *image, size_t size, struct function_search *search,
                    struct object_sites *sites)
{
    elf_version(EV_CURRENT);
    return read_sites(
        &(struct reading){
            .elf = elf_memory(image, size), .image = image, .image_size = size, .search = search},
        sites);
}

bool sites_of_file(int fd, struct function_search *search, struct object_sites *sites)
{
    off_t size = lseek(fd, 0, SEEK_END);

    elf_version(EV_CURRENT);
    return read_sites(&(struct reading){.elf = elf_begin(fd, ELF_C_READ, NULL),
                                        .fd = fd,
                                        .image_size = (size_t)MAX(size, 0),
                                        .search = search},
                      sites);
}
