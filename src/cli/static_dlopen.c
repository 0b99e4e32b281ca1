/* Stands for dlopen in the static program. libtraceevent names it for plugins, which we never load,
 * and the C library's own would need the shared libraries of the machine that built it. */
#include <stddef.h>

void *static_dlopen(const char *file, int mode) __asm__("__wrap_dlopen");

void *static_dlopen(const char *file, int mode)
{
    (void)file;
    (void)mode;
    return NULL;
}
