/* What a report is given: its options, and each event. */
#ifndef REPORT_COMMON_INPUT_H
#define REPORT_COMMON_INPUT_H

#include "abi/call.h"
#include "base/diagnostic.h"
#include "model/model.h"

enum report_kind {
#define REPORT(kind, descriptor) REPORT_##kind,
#include "report/common/list.def"
#undef REPORT
    REPORT_COUNT
};

enum grouping { GROUP_NONE, GROUP_THREAD, GROUP_PROCESS, GROUP_COMMAND };

enum formula { FORMULA_DEFAULT, FORMULA_TUNED };

/* -k and -kk. A report that has WANT_STACKS gets stacks for its own calls even without them. */
enum stack_level { STACKS_NONE, STACKS_SYMBOLS, STACKS_LINES };

/* Of --folded. */
enum weight { WEIGHT_UNCHOSEN, WEIGHT_CALLS, WEIGHT_TIME, WEIGHT_BYTES, WEIGHT_SAMPLES };

enum { ROWS_ALL = INT32_MAX };

struct report_options {
    bool chosen[REPORT_COUNT];
    enum grouping grouping;
    enum formula formula;
    enum stack_level stacks;
    enum weight weight;
    const char *sort;    /* -S, or null */
    const char *columns; /* -U, or null */
    size_t rows;         /* 0 if --rows is not given */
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
    uint64_t stall_ns;                    /* or 0, for the default */
    bool times;                           /* -T */
    unsigned leak_kinds;                  /* a bit for each enum holding_kind; 0 for all */
    bool leaves_out_heap;                 /* of all the kinds */
    const struct function_set *functions; /* narrows those of a recording; or null */
    const char *object_glob;              /* these two narrow a profile, and may be null */
    const char *symbol_glob;
    const struct buffer *counter_names; /* each ended by a NUL */
    bool wall;                          /* the profile takes in time off the CPU */
    bool of_machine;                    /* the stream is, or will be, a START_MACHINE one */
    bool has_kernel_functions;          /* likewise */
    bool at_intervals;
    bool on_page;
    bool json;
    bool color;
    bool terminal;
    bool as_text; /* the sheet is to be printed for people, and is not for a view */
};

/* Whether to leave noise out. A view can sort and filter, so it gets every row. */
static inline bool report_folds(const struct report_options *options)
{
    return options->as_text && options->rows != ROWS_ALL;
}

/* An event that the model has applied. */
struct observation {
    const struct event *event;
    const struct model *model;
    const struct task *task;      /* null if its kind has none */
    const struct call_row *row;   /* of a known call; otherwise null */
    bool selected;                /* false only for a call or a signal that the filters leave out */
    const struct stack *stack;    /* of a call, a function's entry or a sample; or null */
    const struct frame *function; /* of EVENT_FUNCTION and EVENT_PROBE; otherwise null */
};

#endif
