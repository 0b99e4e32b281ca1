/* The processes that a signal has killed, with what sent it. */
#ifndef REPORT_DIAGNOSE_DEATHS_H
#define REPORT_DIAGNOSE_DEATHS_H

#include "report/common/input.h"
#include "report/common/keyed_table.h"

enum { DEATHS_RECENT = 64 };

enum sender {
    SENDER_UNKNOWN,
    SENDER_FAULT,
    SENDER_ITSELF,
    SENDER_TRACER,
    SENDER_PROCESS,
    SENDER_INNER_PROCESS, /* known by its id in the receiver's pid namespace */
};

struct signal_origin {
    int signal;
    enum sender sender;
    int32_t pid;
    uint64_t address; /* of a fault */
};

struct latest_signal {
    uint64_t process;
    struct signal_origin origin;
};

/* Zeroed, it is empty and ready. */
struct deaths {
    struct keyed_table by_name;            /* and by signal */
    struct inner_process *inner_processes; /* those that live in a pid namespace below ours */
    struct latest_signal recent[DEATHS_RECENT];
};

void deaths_free(struct deaths *deaths);
void deaths_observe(struct deaths *deaths, const struct observation *observation);
/* Crashes come first. */
void deaths_add_table(struct deaths *deaths, const struct report_options *options,
                      struct sheet *sheet);

#endif
