/* Reads a code object's table of lines, in the three forms that CPython has had. */
#ifndef UNWIND_PYTHON_LINES_H
#define UNWIND_PYTHON_LINES_H

#include "base/buffer.h"

/* The line of the instruction that lies that many bytes into the code; 0 if it has none. */
uint32_t python_line_at(unsigned minor, const struct buffer *table, uint32_t first_line,
                        uint64_t offset);

#endif
