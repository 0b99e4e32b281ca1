/* Opening and reading the kernel's performance events, and why it refuses one. */
#ifndef OS_PERF_PERF_H
#define OS_PERF_PERF_H

#include "os/proc/procfs.h"

#include <linux/perf_event.h>

enum { PERF_ANY = -1 }; /* for a task or a CPU */

struct perf_reading {
    uint64_t count;
    uint64_t enabled_ns;
    uint64_t running_ns;
};

/* Returns a descriptor that perf_read can read; or -1, with errno. Task 0 is this thread. */
int perf_open(const struct perf_event_attr *attr, pid_t tid, int cpu);
bool perf_read(int fd, struct perf_reading *reading);

/* For an event that writes to a ring. Since Linux 6.0 it tells how many records it has dropped. */
int perf_open_writer(const struct perf_event_attr *attr, pid_t tid, int cpu);
uint64_t perf_read_lost(int fd);

/* Returns 0 if the event can be opened on this thread, or on a whole CPU; otherwise the errno. */
int perf_try(const struct perf_event_attr *attr, bool on_cpu);

/* An event that counts nothing, and that any user may have where perf events are allowed at all. */
struct perf_event_attr perf_dummy(void);

/* Gives the reason for that errno, as a phrase. */
void perf_explain(const struct perf_event_attr *attr, int cause, struct error *reason);
/* Likewise, for an event that perf_try has accepted. */
const char *perf_describe_failure(int cause);
/* Whether events may be opened on whole CPUs. If not, the error says what that takes. */
bool perf_allows_all_cpus(struct error *error);

/* The most samples a second that the kernel takes of one event. */
uint64_t perf_highest_frequency(void);

/* Records bear the machine's time, and our clock is that of our time namespace: add this. */
uint64_t perf_clock_offset(void);

/* The caller frees the ids. */
struct id_list perf_online_cpus(void);

/* A guest's addresses mean nothing on this side of the virtual machine. */
enum perf_mode { PERF_IN_USER, PERF_IN_KERNEL, PERF_IN_GUEST };
enum perf_mode perf_mode_of(const struct perf_event_header *sample);

/* Each thread takes a descriptor for each event, so this raises our own limit as far as it goes. */
void perf_make_room(void);

#endif
