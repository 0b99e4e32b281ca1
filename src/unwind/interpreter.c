#include "unwind/interpreter.h"

#include "base/diagnostic.h"
#include "base/memory.h"
#include "os/proc/procfs.h"
#include "unwind/python_frames.h"
#include "unwind/runtime.h"

enum { SLOTS = 251 };

/* What an object's symbols say of it. */
struct build {
    uint64_t object;
    uint64_t runtime; /* 0 if it is no Python */
    uint64_t version; /* the address of Py_Version, which came with 3.11 */
    unsigned minor;   /* of one that lacks it; 0 if it is older than 3.9 */
    bool has_no_gil;  /* either gives its objects another head, the second only before 3.13 */
    bool traces_references;
};

struct interpreter {
    uint64_t map_version;
    uint64_t object; /* 0 if the process has none */
    struct python python;
};

struct known_thread {
    pid_t tid;
    pid_t own_tid;
    uint64_t state;
};

/* Each is a cache, in which a newcomer takes the place of another. */
struct interpreters {
    struct build builds[SLOTS];
    struct interpreter by_map[SLOTS];
    struct known_thread threads[SLOTS];
    bool has_met_unknown;
};

struct interpreters *interpreters_create(void)
{
    return memory_zeroed(1, sizeof(struct interpreters));
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool interpreter_may_be(const char *path)
{
    return starts_with(basename(path), "python") || starts_with(basename(path), "libpython");
}

static void note_symbol(struct build *build, const struct symbol *symbol)
{
    const char *name = symbol->name;

    if (strcmp(name, "_PyRuntime") == 0)
        build->runtime = symbol->address;
    else if (strcmp(name, "Py_Version") == 0)
        build->version = symbol->address;
    else if (strcmp(name, "Py_NewRef") == 0)
        build->minor = 10;
    else if (strcmp(name, "PyFrame_GetCode") == 0 && !build->minor)
        build->minor = 9;
    else if (strcmp(name, "_Py_MergeZeroLocalRefcount") == 0)
        build->has_no_gil = true;
    else if (strcmp(name, "_Py_ForgetReference") == 0)
        build->traces_references = true;
}

static const struct build *build_of(struct interpreters *all, const struct object *object)
{
    struct build *build = &all->builds[object_serial(object) % SLOTS];
    struct symbol_list symbols = symbols_list(object_symbols(object));

    if (build->object == object_serial(object))
        return build;
    *build = (struct build){.object = object_serial(object)};
    for (size_t i = 0; i < symbols.count; i++)
        note_symbol(build, &symbols.items[i]);
    return build;
}

/* Null for a release that is not final, whose layout may be any. */
static const struct python_layout *
find_layout(const struct python *python, const struct build *build, const struct region *region)
{
    enum { FINAL = 0xf };
    uint32_t version = 3U << 24 | build->minor << 16 | FINAL << 4;

    if (build->has_no_gil || !object_is_64_bit(region->object) ||
        (build->version &&
         !python_read(python, region->bias + build->version, &version, sizeof version)))
        return NULL;
    unsigned minor = version >> 16 & 0xff;

    if (version >> 24 != 3 || (version >> 4 & 0xf) != FINAL ||
        (build->traces_references && minor < 13))
        return NULL;
    return python_layout_find(minor);
}

static void examine(struct interpreters *all, struct interpreter *interpreter,
                    const struct region *region)
{
    const struct build *build = region && region->object ? build_of(all, region->object) : NULL;
    struct python *python = &interpreter->python;

    if (!build || !build->runtime)
        return;
    python->runtime = region->bias + build->runtime;
    bool is_readable = python_read(python, python->runtime, &(char){0}, 1);
    const struct python_layout *layout = find_layout(python, build, region);

    if (is_readable && layout && python_prepare(python, layout)) {
        interpreter->object = build->object;
    } else if (!is_readable || layout) {
        /* The loader may not have mapped its data yet. */
        interpreter->map_version = 0;
    } else if (!all->has_met_unknown) {
        notice("%s is no usual build of CPython 3.9 to 3.14, so stacks have only native frames",
               region->mapping.path);
        all->has_met_unknown = true;
    }
}

struct interpreter *interpreter_of(struct stack_interner *interner, struct code_map *map)
{
    struct interpreters *all = interner_interpreters(interner);
    uint64_t version = code_map_version(map);
    struct interpreter *interpreter = &all->by_map[version % SLOTS];
    bool is_program = true;

    if (interpreter->map_version == version) {
        interpreter->python.tid = code_map_thread(map);
        return interpreter->object ? interpreter : NULL;
    }
    *interpreter = (struct interpreter){version, 0, {.tid = code_map_thread(map)}};
    /* The first file is the program, which may embed one under any name. */
    FOR_EACH (region, code_map_regions(map)) {
        if (!interpreter->object && region->mapping.inode &&
            (is_program || interpreter_may_be(region->mapping.path)))
            examine(all, interpreter, code_map_next(map, region->mapping.start));
        is_program &= !region->mapping.inode;
    }
    return interpreter->object ? interpreter : NULL;
}

enum native_role interpreter_role(const struct interpreter *interpreter,
                                  const struct region *region, uint64_t address)
{
    if (!region || !region->object)
        return NATIVE_FOREIGN;
    bool is_interpreter = object_serial(region->object) == interpreter->object;

    if (!is_interpreter && !strstr(region->mapping.path, "/lib-dynload/"))
        return NATIVE_FOREIGN;
    const struct symbol *symbol =
        is_interpreter ? symbols_find(object_symbols(region->object), address - region->bias)
                       : NULL;

    /* Only this frame tells a wait for the queue's lock from one for threading.Lock. */
    if (runtime_is_queue(region->mapping.path, symbol ? symbol->name : NULL))
        return NATIVE_FOREIGN;
    return symbol && starts_with(symbol->name, "_PyEval_EvalFrameDefault") ? NATIVE_LOOP
                                                                           : NATIVE_OWN;
}

struct interpreted_stack interpreter_walk(struct stack_interner *interner,
                                          struct interpreter *interpreter, pid_t tid,
                                          struct stack_span span)
{
    struct known_thread *thread = &interner_interpreters(interner)->threads[(unsigned)tid % SLOTS];
    struct interpreted_stack stack = {0};
    struct procfs_status status;

    if (thread->tid != tid || !thread->state) {
        if (!procfs_status(tid, &status))
            return stack;
        *thread = (struct known_thread){tid, status.own_tid, 0};
    }
    interpreter->python.tid = tid;
    python_walk(&interpreter->python, thread->own_tid, &thread->state, span, interner, &stack);
    return stack;
}

uint32_t interpreter_name_lock(struct stack_interner *interner, struct code_map *map,
                               uint64_t address)
{
    const struct interpreter *interpreter = interpreter_of(interner, map);
    uint64_t gil = interpreter ? python_find_gil(&interpreter->python) : 0;

    if (!gil || address - gil >= PYTHON_GIL_SIZE)
        return code_map_find_data(map, address)
                   ? interner_frame_at(interner, map, address, ADDRESS_DATA)
                   : 0;
    return interner_frame_named(
        interner,
        &(struct frame_text){.symbol = "GIL", .symbol_offset = address - gil, .flags = FRAME_GIL});
}
