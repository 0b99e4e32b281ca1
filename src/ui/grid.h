/* A tab's rows, laid out to the width of the screen. */
#ifndef UI_GRID_H
#define UI_GRID_H

#include "ui/screen.h"
#include "ui/tab.h"

/* The headings at `top`, and below them up to `rows` rows from where the tab is scrolled to. */
void grid_draw(struct tab *tab, const struct screen *screen, size_t top, size_t rows);

#endif
