/* The reports of one run: they take events, and are printed at intervals and at the end. */
#ifndef REPORT_REPORTS_H
#define REPORT_REPORTS_H

#include "base/writer.h"
#include "report/common/report.h"

struct reports;

const struct report *reports_descriptor(enum report_kind kind);

/* Adds the calls that a report of this kind needs, before any -t narrows them. */
void reports_add_calls(const struct report_options *options, enum report_kind kind,
                       struct selection *calls);
/* enum want */
uint32_t reports_wants_of(const struct report_options *options, enum report_kind kind);
/* The options that the chosen reports heed, as enum shaping. */
unsigned reports_take(const struct report_options *options);

/* Null if an option is wrong, such as an unknown key to sort by. */
struct reports *reports_create(const struct report_options *options, struct error *error);
void reports_free(struct reports *reports);

/* enum want */
uint32_t reports_wants(const struct reports *reports);
void reports_observe(struct reports *reports, const struct observation *observation);
/* From now on, sheets are for the page, which chooses among all of a list's rows. What a report
 * folds stays folded, unless `unfolds`. */
void reports_turn_to_page(struct reports *reports, bool unfolds);
/* Has each report fill a sheet, which lasts only for the visit. */
void reports_visit(struct reports *reports, const struct model *model, bool final,
                   void (*visit)(void *context, const struct sheet *sheet), void *context);
void reports_print(struct reports *reports, const struct model *model, bool final,
                   struct writer *out);
/* After the final printing: adds a sentence and a NUL for each limit that was exceeded. */
void reports_judge(struct reports *reports, const struct model *model, struct judgement *judgement);
/* Appends the file of a report that has one in place of a sheet. */
void reports_write(struct reports *reports, enum report_kind kind, struct buffer *out);

#endif
