#include "unwind/python_layout.h"

#include "base/array.h"

/* These hold for a whole series, whose ABI is frozen. From 3.13 on, the offsets within the runtime
 * and the interpreter are not, and are those of the fields of _Py_DebugOffsets that give them. */
static const struct python_layout layouts[] = {
    {9,
     {32, 352},
     {0, 8, 0},
     {176, 0, 24},
     {0, 0},
     {24, 32, 104, 0, 0},
     {40, 104, 112, 120, 0, 0},
     {48, 72}},
    {10,
     {32, 352},
     {0, 8, 0},
     {176, 0, 24},
     {0, 0},
     {24, 32, 96, 0, 0},
     {40, 104, 112, 120, 0, 0},
     {48, 72}},
    {11,
     {40, 360},
     {0, 16, 0},
     {152, 160, 56},
     {8, 16},
     {48, 32, 56, 68, 69},
     {72, 112, 128, 136, 168, 184},
     {48, 72}},
    {12,
     {40, 0},
     {0, 72, 384},
     {136, 144, 56},
     {0, 8},
     {8, 0, 56, 0, 70},
     {68, 112, 128, 136, 176, 192},
     {40, 56}},
    {13,
     {40, 0},
     {64, 72, 112},
     {152, 160, 72},
     {0, 0},
     {8, 0, 56, 0, 70},
     {68, 112, 128, 136, 184, 200},
     {40, 56}},
    {14,
     {40, 0},
     {64, 72, 120},
     {152, 160, 72},
     {0, 0},
     {8, 0, 56, 0, 74},
     {68, 112, 128, 136, 192, 208},
     {40, 56}},
};

const struct python_layout *python_layout_find(unsigned minor)
{
    for (size_t i = 0; i < ARRAY_LENGTH(layouts); i++)
        if (layouts[i].minor == minor)
            return &layouts[i];
    return NULL;
}
