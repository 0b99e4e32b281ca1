/* --html: one page that needs nothing else. It is the files of page/, joined at build time, with
 * the run as JSON inside; page/data.d.ts describes that. Its size does not grow with the run. */
#ifndef OUTPUT_PAGE_H
#define OUTPUT_PAGE_H

#include "output/listing.h"
#include "table/sheet.h"

enum { PAGE_WANTS = WANT_CALLS | WANT_ARGUMENTS | WANT_PATHS };

struct page;

/* The options say how much of each argument is shown. */
struct page *page_create(const struct listing_options *options);
void page_free(struct page *page);

/* Takes any event that the filters pass, once the model has applied it. */
void page_add_event(struct page *page, const struct event *event, const struct model *model,
                    const struct task *task);
void page_add_sheet(struct page *page, const struct sheet *sheet);

/* `filtered` says that some calls were left out. */
void page_write(const struct page *page, const struct model *model, bool filtered,
                struct buffer *out);

#endif
