/* The threads of a snapshot, shared by the files of this folder. */
#ifndef SOURCE_SNAPSHOT_THREAD_SET_H
#define SOURCE_SNAPSHOT_THREAD_SET_H

#include "abi/call.h"
#include "base/buffer.h"
#include "base/vector.h"
#include "os/net/socket_peer.h"
#include "os/proc/holders.h"

#include <sys/types.h>

/* Who is at the other end of a descriptor. */
enum end_holder { END_OWN_PROCESS = 1 << 0, END_OTHER_PROCESS = 1 << 1 };

struct polled_file {
    int fd;
    bool reads;       /* otherwise it waits for room to write */
    unsigned holders; /* enum end_holder, once it has been followed */
};

struct polled_files VECTOR_OF(struct polled_file);

struct seen_thread {
    pid_t tid;
    pid_t pid;
    pid_t parent;
    pid_t own_tid; /* what it calls itself, in its own pid namespace */
    char state;
    uint64_t switches;
    bool in_call;
    struct event_call call;
    struct buffer chunks;
    struct event_wait wait;
    VECTOR(struct wait_party) parties;
    struct polled_files polled;
};

struct thread_set {
    VECTOR(struct seen_thread) threads; /* those of one process are together */
    struct holders holders;
    bool has_holders;
    struct tcp_table tcp;
};

/* Sets the wait and the parties of a thread that is in a call. */
void thread_set_explain(struct thread_set *set, struct seen_thread *thread);

/* For thread_set_explain. */
void thread_set_explain_futex(const struct thread_set *set, struct seen_thread *thread);
void thread_set_explain_file(struct thread_set *set, struct seen_thread *thread,
                             const struct call_row *row);
void thread_set_explain_poll(struct thread_set *set, struct seen_thread *thread,
                             const struct call_row *row);
/* Adds the parties at the other end of a pipe or socket, and returns their enum end_holder. */
unsigned thread_set_explain_end(struct thread_set *set, struct seen_thread *thread,
                                struct polled_file end);
/* The next descriptor of that file in any process, or null. `last` is null at first. */
const struct holder *thread_set_next_holder(struct thread_set *set, const struct holder *last,
                                            struct file_id file);
bool thread_set_has_party(const struct seen_thread *thread, pid_t pid);
void thread_set_add_thread(struct seen_thread *thread, pid_t tid, pid_t pid);
void thread_set_add_process(struct seen_thread *thread, pid_t pid);
bool thread_set_copy(const struct seen_thread *thread, uint64_t address, void *out, size_t size);

#endif
