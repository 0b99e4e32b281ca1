/* Finds the separate files that hold an object's symbols and DWARF. A file is
 * taken for its build id or its checksum, never for its name. */
#ifndef SYMBOLS_DEBUG_FILE_H
#define SYMBOLS_DEBUG_FILE_H

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <sys/types.h>

struct debug_file {
    Elf *elf; /* null if there is none; the caller ends it */
    int fd;
};

/* Each looks under the thread's root and then under ours. The path is the object's. */
struct debug_file debug_file_open(Elf *object, pid_t tid, const char *path);
/* The part that several debug files share, given the descriptor that the DWARF was read from.
 * Returns false if there should be one, and is none. */
bool debug_file_open_shared(Dwarf *dwarf, int fd, pid_t tid, struct debug_file *shared);

/* The small one that Fedora and its kin compress into a stripped object. It has only symbols. */
struct debug_file debug_file_open_embedded(Elf *object);

/* Nothing more can be read afterwards, but what has been read stays. */
void debug_file_close(const struct debug_file *file);

/* Null if the file has no section of that name with contents. */
Elf_Scn *debug_file_section(Elf *elf, const char *name);

#endif
