#include "unwind/runtime.h"

#include "base/array.h"

#define STARTS_AMONG(text, starts) starts_among(text, starts, ARRAY_LENGTH(starts))

static const char *const libraries[] = {
    "libc.so",  "libc-2.",  "libpthread", "librt.so",    "librt-2.",    "libdl.so",
    "libdl-2.", "ld-linux", "ld-2.",      "ld-musl",     "libstdc++",   "libc++.so",
    "libgcc_s", "libstd-",  "[vdso]",     "libjemalloc", "libtcmalloc",
};

/* C++ and Rust put much of their libraries into the program. */
static const char *const namespaces[] = {
    "std::",        "__gnu_cxx::",  "__gthread",      "__cxa_",  "core::",
    "alloc::",      "<std::",       "<&std::",        "<core::", "<alloc::",
    "operator new", "__rust_alloc", "__rust_realloc", "__rdl_",
};

/* PostgreSQL's locks. */
static const char *const lock_functions[] = {"PGSemaphore", "LWLock"};

/* These run a thread or a closure, whose own code is often inlined into them. */
static const char *const hosts[] = {"::_M_run", "::_M_invoke", "::call_once",
                                    "__rust_begin_short_backtrace"};

static const char *const go_packages[] = {
    "runtime.", "runtime/", "internal/", "syscall.", "os.",
    "os/",      "sync.",    "time.",     "net.",     "io.",
    "io/",      "bufio.",   "fmt.",      "log.",     "golang.org/x/sys/",
};

static bool starts_among(const char *text, const char *const *starts, size_t count)
{
    for (size_t i = 0; text && i < count; i++)
        if (strncmp(text, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static bool is_host(const char *symbol)
{
    for (size_t i = 0; i < ARRAY_LENGTH(hosts); i++)
        if (strstr(symbol, hosts[i]))
            return true;
    return false;
}

/* Some builds link the module into the interpreter. */
bool runtime_is_queue(const char *object, const char *symbol)
{
    static const char *const functions[] = {"_queue_SimpleQueue_get"};

    return strstr(object, "/lib-dynload/_queue.") || STARTS_AMONG(symbol, functions);
}

bool runtime_has(const struct object *object, const struct frame_text *frame)
{
    static const char *const system_sources[] = {"/usr/include/", "/rustc/"};
    const char *slash = strrchr(frame->object, '/');
    const char *symbol = frame->symbol ?: "";

    if (STARTS_AMONG(slash ? slash + 1 : frame->object, libraries) ||
        object_has_libc_at(object, frame->offset) || strcmp(symbol, "_start") == 0)
        return true;
    if (frame->flags & FRAME_INLINED && STARTS_AMONG(frame->source, system_sources))
        return true;
    if (object_is_go(object) && STARTS_AMONG(symbol, go_packages))
        return true;
    return STARTS_AMONG(symbol, lock_functions) ||
           (STARTS_AMONG(symbol, namespaces) && !is_host(symbol));
}
