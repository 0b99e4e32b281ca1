/* Reads words, strings and code objects from a CPython process. All of it is untrusted. */
#ifndef UNWIND_PYTHON_OBJECTS_H
#define UNWIND_PYTHON_OBJECTS_H

#include "base/buffer.h"
#include "unwind/python_layout.h"

#include <stdbool.h>
#include <sys/types.h>

enum { PYTHON_PAGE = 4096, PYTHON_PAGES = 16 };

/* A stack's frames lie side by side, and so do the objects of one module. */
struct python_pages {
    uint64_t tags[PYTHON_PAGES]; /* a page's address plus 1; or 0 */
    uint8_t bytes[PYTHON_PAGES][PYTHON_PAGE];
};

struct python {
    struct python_layout layout;
    pid_t tid;                  /* through which it is read */
    uint64_t runtime;           /* the address of _PyRuntime */
    uint64_t code_type;         /* of PyCode_Type, once it is known */
    struct python_pages *pages; /* during one walk; otherwise null */
};

struct python_code {
    uint64_t address; /* what the rest was read from, or 0 */
    uint64_t filename_address;
    uint32_t first_line;
    uint32_t first_traceable;
    struct buffer name; /* these two in UTF-8 */
    struct buffer filename;
    struct buffer line_table;
};

bool python_read(const struct python *python, uint64_t address, void *out, size_t size);
/* 0 if it cannot be read. */
uint64_t python_read_word(const struct python *python, uint64_t address);

/* What `code` holds already is not read again, so it must not outlive the frames that it is for. */
bool python_read_code(struct python *python, uint64_t address, struct python_code *code);
void python_code_free(struct python_code *code);

static inline uint64_t python_word_in(const uint8_t *bytes, size_t offset)
{
    uint64_t word;

    memcpy(&word, bytes + offset, sizeof word);
    return word;
}

#endif
