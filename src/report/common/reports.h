/* The reports of one run: they take events, and are printed at intervals and at the end. */
#ifndef REPORT_COMMON_REPORTS_H
#define REPORT_COMMON_REPORTS_H

#include "abi/call.h"
#include "base/diagnostic.h"
#include "base/writer.h"
#include "model/model.h"

/* In the order of printing. */
enum report_kind {
    REPORT_SUMMARY,
    REPORT_IO,
    REPORT_CACHE,
    REPORT_LATENCY,
    REPORT_STATES,
    REPORT_WAKEUPS,
    REPORT_PROCS,
    REPORT_FAILURES,
    REPORT_FINDINGS,
    REPORT_LOCKS,
    REPORT_FUNCS,
    REPORT_PROFILE,
    REPORT_COUNTERS,
    REPORT_THREADS,
    REPORT_STUCK,
    REPORT_FOLDED,
    REPORT_RUNS,
    REPORT_COMPARE,
    REPORT_SCORE,
    REPORT_BUDGET,
    REPORT_COUNT
};

enum grouping { GROUP_NONE, GROUP_THREAD, GROUP_PROCESS, GROUP_COMMAND };

enum formula { FORMULA_DEFAULT, FORMULA_TUNED };

/* -k and -kk. A report that has WANT_STACKS gets stacks for its own calls even without them. */
enum stack_level { STACKS_NONE, STACKS_SYMBOLS, STACKS_LINES };

/* Of --folded. */
enum weight { WEIGHT_UNCHOSEN, WEIGHT_CALLS, WEIGHT_TIME, WEIGHT_BYTES, WEIGHT_SAMPLES };

struct report_options {
    bool chosen[REPORT_COUNT];
    enum grouping grouping;
    enum formula formula;
    enum stack_level stacks;
    enum weight weight;
    const char *sort;    /* -S, or null */
    const char *columns; /* -U, or null */
    size_t rows;         /* 0 for all */
    const char *const *recordings;
    size_t recording_count;
    const struct budget *budgets;
    size_t budget_count;
    double fail_over_percent;
    bool fails_over;
    bool has_every_call; /* of a replay: none was left out, then or now */
    bool calls_chosen;   /* by -t or -e trace= */
    bool calls_sifted;   /* by their files, results or times */
    bool lock_holds;
    const struct function_set *functions; /* narrows those of a recording; or null */
    const char *object_glob;              /* these two narrow a profile, and may be null */
    const char *symbol_glob;
    const struct buffer *counter_names; /* each ended by a NUL */
    bool wall;                          /* the profile takes in time off the CPU */
    bool at_intervals;
    bool json;
    bool color;
    bool terminal;
};

/* An event that the model has applied. */
struct observation {
    const struct event *event;
    const struct model *model;
    const struct task *task;      /* null if its kind has none */
    const struct call_row *row;   /* of a known call; otherwise null */
    bool selected;                /* false only for a call or a signal that the filters leave out */
    const struct stack *stack;    /* of a call or a sample; or null */
    const struct frame *function; /* of EVENT_FUNCTION and EVENT_PROBE; otherwise null */
};

struct judgement;
struct reports;
struct selection;
struct sheet;

/* Adds the calls that a report of this kind needs, before any -t narrows them. */
void reports_add_calls(const struct report_options *options, enum report_kind kind,
                       struct selection *calls);
/* enum want */
uint32_t reports_wants_of(const struct report_options *options, enum report_kind kind);
/* Its type in JSON. */
const char *reports_name(enum report_kind kind);

/* Null if an option is wrong, such as an unknown key to sort by. */
struct reports *reports_create(const struct report_options *options, struct error *error);
void reports_free(struct reports *reports);

/* enum want */
uint32_t reports_wants(const struct reports *reports);
void reports_observe(struct reports *reports, const struct observation *observation);
/* Has each report fill a sheet, which lasts only for the visit. */
void reports_visit(struct reports *reports, const struct model *model, bool final,
                   void (*visit)(void *context, const struct sheet *sheet), void *context);
void reports_print(struct reports *reports, const struct model *model, bool final,
                   struct writer *out);
/* After the final printing: adds a sentence and a NUL for each limit that was exceeded. */
void reports_judge(struct reports *reports, const struct model *model, struct judgement *judgement);
/* Appends the file of a report that has one in place of a sheet. */
void reports_write(struct reports *reports, enum report_kind kind, struct buffer *out);

/* The first option that is given and that no chosen report would heed; or null. */
/* Stacks and filters count only if the reports `are_alone`, with no listing or recording. */
const char *reports_find_idle_option(const struct report_options *options, bool are_alone);

#endif
