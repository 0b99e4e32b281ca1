/* A mapped file: its segments, symbols, lines and unwind table, and the rules in that applied to a
 * stack. contrib/fuzz gives it the project's own small programs as seeds. */
#include "fuzz.h"
#include "symbols/hook_sites.h"
#include "symbols/object.h"
#include "unwind/stack_memory.h"

#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#include <sys/stat.h>

enum { BASE = 0x400000, STACK = 0x7000, MOST_SYMBOLS = 48 };

/* libelf 0.188 forgets the sections that it has read once libdw has it read the whole file, as for
 * one whose unwind table is in no section. */
const char *__lsan_default_suppressions(void)
{
    return "leak:libelf.so\n";
}

/* os/process/memory_limit.c makes malloc fail on purpose. */
const char *__asan_default_options(void)
{
    return "allocator_may_return_null=1";
}

static void unwind_from(struct object *object, uint64_t address)
{
    static const uint64_t words[] = {STACK + 16, BASE, STACK, 0, UINT64_MAX, STACK + 8, BASE + 1};
    static struct stack_memory memory;
    const struct frame_rules *rules = object_find_rules(object, address);

    stack_memory_of_copy(&memory, STACK, words, sizeof words);
    for (int is_32_bit = 0; rules && is_32_bit <= 1; is_32_bit++) {
        struct frame_registers registers = frame_of_pointers(address, STACK, is_32_bit);

        rules_end_signal(rules);
        if (rules_apply(rules, &memory, &registers) == STEP_TAKEN)
            rules_apply(rules, &memory, &registers);
    }
}

static void look_at(struct object *object, uint64_t address)
{
    const struct symbol *symbol = symbols_find(object_symbols(object), address);
    struct source_line lines[MOST_SOURCE_LINES];

    REQUIRE(!symbol || address - symbol->address < symbol->size);
    object_contains(object, address);
    object_has_libc_at(object, address);
    object_find_lines(object, address, lines);
    unwind_from(object, address);
}

static void read_object(const struct mapping *mapping, enum reading_depth depth)
{
    struct objects *objects = objects_create(depth);
    struct object *object = objects_open(objects, getpid(), mapping);
    struct symbol_list list =
        object ? symbols_list(object_symbols(object)) : (struct symbol_list){0};
    SCOPED_BUFFER name = {0};
    SCOPED struct code_ranges functions = {0};

    object_add_functions(object, mapping, (struct code_range){0, UINT64_MAX}, &functions);
    for (size_t i = 0; i < MIN(list.count, MOST_SYMBOLS); i++) {
        symbol_add_demangled(list.items[i].name, &name);
        look_at(object, list.items[i].address);
        look_at(object, list.items[i].address + list.items[i].size / 2);
    }
    object_release(object);
    objects_free(objects);
}

/* Offsets within the file must stay right for most of it to be read at all. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    enum { PIECE = 32 };
    uint64_t state = fuzz_histogram(seed);

    if (size < PIECE || random_below(&state, 64) == 0)
        return LLVMFuzzerMutate(data, size, room);
    for (int changes = 0; changes < 4; changes++) {
        if (random_below(&state, 2))
            fuzz_put_edge(data, size, &state);
        else
            LLVMFuzzerMutate(data + random_below(&state, size - PIECE + 1), PIECE, PIECE);
    }
    return size;
}

static void plan_hooks(int fd)
{
    SCOPED_BUFFER trampolines = {0};
    SCOPED struct code_patches patches = {0};
    struct function_search search = {0};
    struct symbols symbols = {0};
    struct object_sites sites;
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);

    if (elf)
        symbols_add_file(&symbols, elf);
    elf_end(elf);
    FOR_EACH (symbol, &symbols.all)
        if (symbol->is_function && search.wanted.count < MOST_SYMBOLS)
            vector_add(&search.wanted, (struct wanted_function){symbol->address, 0,
                                                                symbol->is_indirect, true, true});
    symbols_free(&symbols);
    bool is_planned = sites_of_file(fd, &search, &sites);

    function_search_free(&search);
    if (!is_planned)
        return;
    hook_encode(&(struct hook_layout){.plan = sites.plan, .bias = BASE}, &trampolines, &patches);
    REQUIRE(trampolines.size == hook_summarize(sites.plan).trampoline_size);
    for (size_t i = 1; i < patches.count; i++)
        REQUIRE(patches.items[i - 1].address + patches.items[i - 1].size <=
                patches.items[i].address);
    hook_plan_free(sites.plan);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct memory_file file = memory_file_create();
    struct stat status;

    memory_file_write(&file, data, size);
    REQUIRE(fstat(file.fd, &status) == 0);
    struct mapping mapping = {BASE,          BASE + size, 0,        status.st_dev,
                              status.st_ino, "r-xp",      file.path};

    read_object(&mapping, READ_LINES);
    plan_hooks(file.fd);
    close(file.fd);
    return 0;
}
