/* What is known of a table of descriptors, so that /proc need not be asked at every call. It
 * learns from calls and from its owner, and forgets whatever a call may have changed. Tasks that
 * share a table in the kernel share one here. */
#ifndef MODEL_DESCRIPTORS_H
#define MODEL_DESCRIPTORS_H

#include "abi/call.h"
#include "event/evidence.h"

/* Of close_range. Older headers lack it. */
enum { RANGE_UNSHARE = 1 << 1 };

struct descriptors;

struct descriptors *descriptors_create(void);
struct descriptors *descriptors_share(struct descriptors *table);
/* The table of a child that does not share its parent's. */
struct descriptors *descriptors_fork(const struct descriptors *table);
void descriptors_release(struct descriptors *table);

/* AT_FDCWD is the working directory. `exact` says that the facts came from descriptors_learn. Their
 * texts are those that were given then, and last until the table next changes. */
bool descriptors_find(const struct descriptors *table, int fd, struct file_facts *facts,
                      bool *exact);
void descriptors_learn(struct descriptors *table, int fd, const struct file_facts *facts);
/* A mark for the owner to tell how old an entry is. Learning sets it to 0. */
uint64_t descriptors_stamp(const struct descriptors *table, int fd);
void descriptors_set_stamp(struct descriptors *table, int fd, uint64_t stamp);

/* A descriptor's number is free for another thread as soon as its close has begun. */
void descriptors_begin_close(struct descriptors *table, int fd);
void descriptors_begin_close_range(struct descriptors *table, const struct event_call *call);
/* Follows a call that is over. It may give the task a table of its own. */
void descriptors_follow(struct descriptors **table, const struct event_call *call,
                        const struct call_row *row);

/* What the call alone tells of the file that it makes. */
enum file_kind descriptors_kind_made_by(enum call_id id);

#endif
