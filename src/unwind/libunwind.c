#include "unwind/libunwind.h"

#include "os/proc/procfs.h"

#include <libunwind-ptrace.h>
#include <sys/stat.h>

/* libunwind fetches each byte of a table and each operation of an expression by itself, so this
 * also ends an expression that loops. */
enum { MOST_READS = 1 << 16 };

/* libunwind-ptrace passes its own state to every accessor, which leaves no room for ours. */
static _Thread_local struct {
    const struct unwinding *unwinding;
    struct stack_memory
        tables; /* a window of its own, since its reads alternate with the stack's */
    bool uses_table;
    unsigned reads;
} current;

static int find_proc_info(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *info,
                          int needs_rules, void *state)
{
    return current.uses_table ? _UPT_find_proc_info(space, address, info, needs_rules, state)
                              : -UNW_ENOINFO;
}

static int find_no_dynamic_code(unw_addr_space_t space, unw_word_t *list, void *state)
{
    (void)space, (void)state;
    *list = 0;
    return -UNW_ENOINFO;
}

static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int writes,
                         void *state)
{
    enum { NEAR_STACK = 1 << 20 };
    const struct frame_registers *registers = &current.unwinding->registers;
    bool is_stack = address - registers->values[registers->stack_pointer] < NEAR_STACK;

    (void)space, (void)state;
    return !writes && ++current.reads <= MOST_READS &&
                   stack_memory_read(is_stack ? current.unwinding->memory : &current.tables,
                                     address, sizeof *value, value)
               ? 0
               : -UNW_EINVAL;
}

/* libunwind numbers the general registers as the unwind tables do. */
static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value,
                           int writes, void *state)
{
    const struct frame_registers *registers = &current.unwinding->registers;

    (void)space, (void)state;
    if (writes)
        return -UNW_EREADONLYREG;
    /* It takes its first frame for an interrupted one, and so would look up what follows a call. */
    if (number == UNW_REG_IP)
        *value = registers->instruction - (current.unwinding->kind == ADDRESS_RETURN);
    else if (number >= 0 && number < registers->count && registers->known & 1U << number)
        *value = registers->values[number];
    else
        return -UNW_EBADREG;
    return 0;
}

static bool read_caller(unw_cursor_t *cursor, struct frame_registers *registers)
{
    unw_word_t instruction;

    registers->known = 0;
    for (int number = 0; number < registers->count; number++)
        if (unw_get_reg(cursor, number, &registers->values[number]) == 0)
            registers->known |= 1U << number;
    if (unw_get_reg(cursor, UNW_REG_IP, &instruction) != 0)
        return false;
    registers->instruction = frame_code_address(instruction);
    return registers->known & 1U << registers->stack_pointer;
}

static bool step(struct unwinding *unwinding, bool uses_table)
{
    pid_t tid = unwinding->memory->tid;
    struct frame_registers caller = unwinding->registers;
    unw_accessors_t accessors = _UPT_accessors;
    unw_cursor_t cursor;

    if (!tid || caller.word_size != sizeof(unw_word_t))
        return false;
    accessors.find_proc_info = find_proc_info;
    accessors.get_dyn_info_list_addr = find_no_dynamic_code;
    accessors.access_mem = access_memory;
    accessors.access_reg = access_register;
    current.unwinding = unwinding;
    current.uses_table = uses_table;
    current.reads = 0;
    stack_memory_of_thread(&current.tables, tid);
    unw_addr_space_t space = unw_create_addr_space(&accessors, 0);
    void *state = _UPT_create(tid);
    unw_proc_info_t info;
    /* Without a table's entry, unw_step would fall back on its guess. */
    bool is_taken =
        space && state && unw_init_remote(&cursor, space, state) == 0 &&
        (!uses_table ||
         unw_get_proc_info_by_ip(space, caller.instruction - (unwinding->kind == ADDRESS_RETURN),
                                 &info, state) == 0) &&
        unw_step(&cursor) > 0 && read_caller(&cursor, &caller);

    if (state)
        _UPT_destroy(state);
    if (space)
        unw_destroy_addr_space(space);
    if (is_taken)
        unwinding->registers = caller;
    return is_taken;
}

/* libunwind opens the file by its name, whatever is there now. */
static bool is_still_at_its_path(pid_t tid, const struct mapping *mapping)
{
    char root[PROCFS_PATH_SIZE];
    SCOPED_BUFFER path = {0};
    struct stat status;

    buffer_add_format(&path, "%s%s", procfs_path(root, tid, "root"), mapping->path);
    return stat(buffer_text(&path), &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_ino == mapping->inode;
}

bool libunwind_follow_table(struct unwinding *unwinding, const struct region *region)
{
    /* It aborts on a table that has any other kind of index. */
    return unwinding->memory->tid && object_has_usual_index(region->object) &&
           is_still_at_its_path(unwinding->memory->tid, &region->mapping) && step(unwinding, true);
}

bool libunwind_guess(struct unwinding *unwinding)
{
    return step(unwinding, false);
}
