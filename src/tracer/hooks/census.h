/* Finds what in an address space lacks hooks, and where their trampolines can go. */
#ifndef TRACER_HOOKS_CENSUS_H
#define TRACER_HOOKS_CENSUS_H

#include "os/proc/maps.h"
#include "tracer/hooks/text.h"

/* Each object takes two guards, for its code and its trampolines, and the window takes one. */
enum { MOST_HOOKED = STUB_GUARDS / 2 - 1 };

/* The page after the stub. With it a later tracer finds the trampolines that a killed one left, so
 * an entry is written before its area is mapped. */
struct directory {
    uint64_t count;
    struct text_area areas[2 * MOST_HOOKED];
};

_Static_assert(sizeof(struct directory) <= WINDOW_ARMED - WINDOW_DIRECTORY, "it fits its page");

struct census {
    struct maps maps;
    bool has_window;
    struct directory directory;      /* with the new areas, and without the strays */
    struct hooked_objects objects;   /* the new ones */
    VECTOR(struct text_area) strays; /* left for other plans, or for objects that have gone */
    bool is_outdated;                /* some object that has hooks has a newer plan */
    bool needs_dispatch;
    uint64_t sigreturn;
};

enum outcome {
    OUTCOME_DONE,
    OUTCOME_PLANNING,
    OUTCOME_LARGE, /* an object would take long to plan, and the space lacks `may_plan_large` */
    OUTCOME_LATER,
    OUTCOME_REFUSED,
};

/* The caller frees it, whatever the outcome. */
enum outcome census_take(struct hooks *hooks, const struct tracee *tracee, struct census *census,
                         struct error *error);
/* Starts to plan its shared libraries, which other processes are likely to have too. */
void census_prepare(struct hooks *hooks, pid_t tid);
/* Reads the objects of a process, and returns how many of their functions the globs match. If those
 * are not too many, it plans them too. */
size_t census_count_matches(struct hooks *hooks, pid_t tid);
void census_free(struct census *census);

/* The size of the memfd mapping that the process shares with a tracer, living or dead. */
uint64_t census_shared_size(const struct maps *maps);

#endif
