/* Where each release of CPython keeps what a stack is made of, on a 64-bit processor. A member is
 * the offset of the field that has that name in CPython's headers, or 0 if the release lacks it. */
#ifndef UNWIND_PYTHON_LAYOUT_H
#define UNWIND_PYTHON_LAYOUT_H

#include <stdint.h>

enum { PYTHON_GIL_SIZE = 208 };

struct python_layout {
    unsigned minor;
    struct {
        uint16_t interpreters;
        uint16_t gil;
    } runtime;
    struct {
        uint16_t next;
        uint16_t threads;
        uint16_t gil; /* a pointer */
    } interpreter;
    struct {
        uint16_t thread_id;
        uint16_t native_thread_id;
        uint16_t frame; /* in 3.11 and 3.12, to a _PyCFrame */
    } thread;
    struct {
        uint16_t current_frame;
        uint16_t previous;
    } cframe;
    struct {
        uint16_t previous;
        uint16_t code;
        uint16_t instruction; /* before 3.11 an index, and then a pointer */
        uint16_t is_entry;
        uint16_t owner;
    } frame;
    struct {
        uint16_t first_line;
        uint16_t filename;
        uint16_t name; /* qualified from 3.11 on */
        uint16_t line_table;
        uint16_t first_traceable;
        uint16_t instructions;
    } code;
    struct {
        uint16_t ascii; /* where the characters begin */
        uint16_t compact;
    } text;
};

/* Of Python 3.MINOR; null if we do not know it. */
const struct python_layout *python_layout_find(unsigned minor);

#endif
