/* The walk over a call's row. With no emitter it only asks the evidence for what it would show.
 *
 * Nothing that it reads is trusted: any pointer or length gives an address or a marked cut, in
 * bounded time and memory. */
#ifndef DECODE_WALK_H
#define DECODE_WALK_H

#include "abi/arguments.h"
#include "abi/layout.h"
#include "decode/decode.h"
#include "decode/emit.h"

struct walk {
    const struct event_call *call;
    const struct call_row *row; /* null for an unknown call */
    struct evidence *evidence;
    const struct decode_depth *depth;
    struct emitter *out; /* null while capturing */
    const char *resumed; /* the call that restart_syscall takes up again, if that is known */
    enum abi abi;
    enum phase phase; /* of the memory being walked */
    uint64_t registers[CALL_MAX_ARGS];
    struct arguments arguments;
    uint64_t transfer; /* how many of the bytes that the call moved are yet to be placed */
    uint64_t bytes_left;
    uint64_t search_left;
    /* Where each of the first arguments ends in the emitter's output. */
    size_t argument_ends[CALL_MAX_ARGS];
    unsigned argument_count;
    unsigned settled_count; /* of those, how many come before any that the call's exit changes */
    bool awaits_exit;
};

/* What a show function gets. */
struct value {
    const struct type *type;
    uint64_t number;      /* a scalar, or the address of what a pointer led to */
    const uint8_t *bytes; /* of anything but a scalar */
    size_t size;
    bool cut; /* the blob is longer than its type allows */
};

void walk_start(struct walk *walk, const struct event_call *call, const struct call_row *row,
                struct evidence *evidence, const struct decode_depth *depth, struct emitter *out);
void walk_arguments(struct walk *walk);
/* After the arguments: a result that is not an error, and its note. */
void walk_result(struct walk *walk);

/* For depth->raw. */
void walk_raw_arguments(struct walk *walk);
/* The registers from `first` up to `end`, in hexadecimal. */
void walk_registers(struct walk *walk, size_t first, size_t end);

/* The rest is for show functions. */

/* An integer or pointer. Its siblings are the record's members, or with none the arguments. */
void walk_scalar(struct walk *walk, const struct type *type, uint64_t number,
                 const struct record *siblings);
/* A value of any type that lies in these bytes, which outlive further questions. */
void walk_bytes(struct walk *walk, const struct type *type, const uint8_t *bytes, size_t size);
/* Sets the phase in which a target is to be read. Returns false if there is none. */
bool walk_enter(struct walk *walk, enum direction direction);
/* For an argument whose form depends on the answer. A blocked call's line ends before it. */
bool walk_call_succeeded(struct walk *walk);
/* What lies at the address in the current phase. The length counts elements or else bytes. */
#define WALK_NATURAL_LENGTH (UINT64_MAX - 1)
void walk_target(struct walk *walk, const struct type *type, uint64_t address, uint64_t length);
void walk_pointer(struct walk *walk, const struct type *type, uint64_t address,
                  const struct record *siblings);

/* One member with its key, whatever its options say; nothing if the record lacks it. */
void walk_member(struct walk *walk, const struct record *record, const char *name);
/* The members that are due, without the group around them. */
void walk_members(struct walk *walk, const struct record *record);
/* Whether its options and its test let a member show, at least with -v. */
bool walk_member_is_due(struct walk *walk, const struct record *record, int position);
/* What a structure that grows has after its members, unless that is all zeros. */
void walk_tail(struct walk *walk, const struct record *record);

void walk_integer(struct walk *walk, const struct type *type, uint64_t number);
void walk_enum(struct walk *walk, const struct constant *table, uint64_t number);
void walk_flags(struct walk *walk, const struct constant *table, uint64_t number);
/* Emits the names into a group that is already open, and returns the bits that have none. */
uint64_t walk_flag_names(struct walk *walk, const struct constant *table, uint64_t number);

/* Memory in the current phase. While capturing, the bytes last only until the next question,
 * unless they are kept in `copy`. A recording keeps only those that are then emitted as a string,
 * or read through the functions of this file: the rest are zeros in a replay. */
struct fetched walk_fetch(struct walk *walk, uint64_t address, size_t size, struct buffer *copy);
/* These two work in a shallow walk too. */
struct fetched walk_fetch_data(struct walk *walk, uint64_t address, size_t size);
struct fetched walk_fetch_string(struct walk *walk, uint64_t address, size_t limit);
bool walk_fetch_number(struct walk *walk, enum phase phase, uint64_t address, size_t size,
                       uint64_t *number);
bool walk_fetch_record(struct walk *walk, struct record *record, const struct type *type,
                       uint64_t address, struct buffer *copy);

/* Counts these towards the bound on the bytes of one call. */
void walk_charge(struct walk *walk, uint64_t bytes);

static inline void walk_mark(struct walk *walk, const void *bytes, size_t size, enum byte_mark mark)
{
    evidence_mark(walk->evidence, bytes, size, mark);
}

/* layout_load, record_number_at and record_number, for bytes that have been fetched. */
static inline uint64_t walk_load(struct walk *walk, const uint8_t *bytes, size_t size)
{
    walk_mark(walk, bytes, size, MARK_READ);
    return layout_load(bytes, size);
}
uint64_t walk_number_at(struct walk *walk, const struct record *record, int position);
uint64_t walk_number(struct walk *walk, const struct record *record, const char *name);

/* The most elements that an array shows. */
uint64_t walk_element_limit(const struct walk *walk);
/* Ends an array at an element that could not be fetched. */
void walk_cut_short(struct walk *walk, enum fetch_status status, uint64_t address);

/* Whether the capturing pass must visit values that hold no pointers. */
static inline bool walk_visits_all(const struct walk *walk)
{
    return walk->out || walk->depth->paths;
}

#endif
