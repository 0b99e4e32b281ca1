/* --html: one page that needs nothing else. It is the files of page/, joined at build time, with
 * the run as JSON inside; page/data.d.ts describes that. Its size does not grow with the run. */
#ifndef OUTPUT_PAGE_H
#define OUTPUT_PAGE_H

#include "output/listing.h"
#include "table/sheet.h"

enum { PAGE_WANTS = WANT_CALLS | WANT_ARGUMENTS | WANT_PATHS | WANT_PROCESSES };

struct page;

struct page_options {
    const struct listing_options *listing; /* how much of each argument is shown */
    size_t rows;                           /* to keep in each order; 0 for as many as fit */
    bool compares;                         /* the stream is of two runs: before and after */
};

struct page *page_create(struct page_options options);
void page_free(struct page *page);

/* Takes any event, once the model has applied it. It is `selected` if the filters pass it. */
void page_add_event(struct page *page, const struct event *event, const struct model *model,
                    const struct task *task, bool selected);
/* The sheet is to have all of its rows. */
void page_add_sheet(struct page *page, const struct sheet *sheet);

/* `filtered` says that some calls were left out. */
void page_write(const struct page *page, const struct model *model, bool filtered,
                struct buffer *out);

#endif
