/* The call sites of an address space: choosing pads, patching, and taking patches out. The tid is
 * that of any stopped task in the space. */
#ifndef SOURCE_FAST_SITE_H
#define SOURCE_FAST_SITE_H

#include "source/fast/state.h"

/* Valid until the next site is added. Null if there are too many. */
struct site *site_at(struct space *space, uint64_t address);
/* The site whose pad or trampoline holds the address, or null. */
const struct site *site_leading_through(const struct space *space, uint64_t address, pid_t tid);

/* Makes a cold site chosen or hopeless. */
void site_choose_pad(struct fast *fast, struct space *space, struct site *site, pid_t tid);
/* Null if the space has none with room in reach of the site. */
struct trampoline_page *site_find_page(const struct space *space, const struct site *site);
/* Where one could be mapped, or 0. */
uint64_t site_place_for_page(const struct site *site, pid_t tid);
/* Makes a chosen site patched or hopeless. */
void site_patch(const struct fast *fast, const struct space *space, struct site *site,
                struct trampoline_page *page, pid_t tid);

/* Restores the sites that lie in the range or have their pads there, and makes them cold. Returns
 * whether the range has any site. */
bool site_forget_range(struct space *space, struct code_range range, pid_t tid);

#endif
