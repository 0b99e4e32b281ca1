/* Types are data: they say what an argument is, how much memory lies behind it, and when.
 *
 * What to capture follows from the data alone, except for TYPE_IRREGULAR. Sizes and offsets come
 * from abi/layout.h, never from the host's structures. abi/row.h has the notation. */
#ifndef ABI_TYPE_H
#define ABI_TYPE_H

#include "sctrace/event.h"

#include <stdbool.h>
#include <stddef.h>

enum type_kind {
    TYPE_INTEGER,
    TYPE_STRUCT,
    TYPE_ARRAY,     /* of `target` */
    TYPE_BYTES,     /* data, cut at the string limit */
    TYPE_STRING,    /* ends at a NUL; cut at `count` if it has one, else at the string limit */
    TYPE_BLOB,      /* at most `count` bytes, whatever the string limit, that `show` takes apart */
    TYPE_POINTER,   /* to `length` bytes or elements of `target` */
    TYPE_IRREGULAR, /* a word. Only its `show` knows what to read, so that runs when capturing too
                     */
    /* These steer a list of arguments. */
    TYPE_SWITCH,         /* goes on with the members of the constant that the test's value picks */
    TYPE_UNTYPED,        /* `count` raw arguments */
    TYPE_ARGUMENT_BLOCK, /* the address of `count` words, which are the real arguments */
    /* These lie in netlink messages: see calls/netlink.h. */
    TYPE_ATTRIBUTES,
    TYPE_SEQUENCE,
    TYPE_CHOICE,
};

enum format {
    FORMAT_UNSIGNED,
    FORMAT_SIGNED,
    FORMAT_HEX,
    FORMAT_OCTAL,
    FORMAT_ADDRESS,   /* hexadecimal or NULL */
    FORMAT_MASK,      /* hexadecimal, eight columns wide */
    FORMAT_WIDE_MASK, /* likewise, sixteen */
    FORMAT_KIBI,      /* as a multiple of 1024, if it is one */
    /* The rest are for types only: the walker turns them into the above. */
    FORMAT_ENUM,
    FORMAT_FLAGS,
    FORMAT_FD,
    FORMAT_DIRFD,
    FORMAT_OPTIONAL_FD, /* where 0 means none */
    FORMAT_PID,
    FORMAT_ID, /* of a user or group: unsigned, but for -1 */
    FORMAT_SIGNAL,
};

enum text_style {
    TEXT_HEX = 1 << 0,          /* every byte as \xNN */
    TEXT_NO_FINAL_NUL = 1 << 1, /* a NUL in the last place is left out */
    TEXT_ABSTRACT = 1 << 2,     /* the name of an abstract socket */
    TEXT_CUT = 1 << 3,          /* there was more */
};

/* When the memory behind a pointer means something. */
enum direction {
    DIRECTION_IN,
    DIRECTION_OUT,             /* after success */
    DIRECTION_OUT_POSITIVE,    /* after a result above 0 */
    DIRECTION_OUT_INTERRUPTED, /* after a signal */
    DIRECTION_ANSWERED,        /* after success; else as it was passed */
    DIRECTION_IN_OUT,          /* before, and after success; shown again if it changed */
    DIRECTION_ADVANCED,        /* likewise, with each state in brackets of its own */
    DIRECTION_REVISED,         /* likewise, but the later state is left to the result's note */
    DIRECTION_INHERITED,       /* whenever the structure that holds the pointer does */
};

/* A sibling is another argument, by register, or another member of the structure, by position. */
enum length_source {
    LENGTH_NATURAL, /* the target's own size or count */
    LENGTH_SIBLING,
    LENGTH_INT,      /* a sibling that is an int; none if it is negative */
    LENGTH_BITS,     /* such a sibling counts bits, which fill whole words */
    LENGTH_RESULT,   /* but no more than the sibling, which is the room that there was */
    LENGTH_POINTED,  /* the sibling points to an int: the smaller of before and after */
    LENGTH_TRANSFER, /* the sibling, as far as the bytes that the call moved reach */
    LENGTH_ARGUMENT, /* an int among the arguments, though the pointer is in a structure */
};

struct length {
    uint8_t source;
    uint8_t sibling;
};

struct walk;
struct value;

/* Presents a value in a way that data cannot describe. These are declared beside their types and
 * written under decode/show/. Unless the type is irregular, one reads only what the row captures.
 */
typedef void type_show(struct walk *walk, const struct value *value);

struct type {
    uint8_t kind;
    uint8_t format;
    uint8_t size;        /* of an integer; 0 for a word */
    uint8_t narrow_size; /* in a 32-bit ABI, if it differs */
    uint8_t alignment;   /* if not the natural one; 1 packs a structure */
    uint8_t direction;
    uint8_t style; /* enum text_style */
    bool is_union;
    bool grows; /* the kernel refuses bytes after the members that it knows, unless they are 0 */
    struct length length;
    uint32_t count; /* of the elements or bytes, where no pointer gives a length */
    const struct type *target;
    const struct member *members;
    const struct constant *constants;
    const char *const *order; /* the names of the members to show, if not in the order of memory */
    type_show *show;
};

/* A note's test may look at the result as well as at the arguments. */
enum { SIBLING_RESULT = CALL_MAX_ARGS };

/* Holds if the sibling's bits under the mask equal the value, or differ if it is negated. */
struct test {
    uint64_t mask;
    uint32_t value;
    uint8_t sibling;
    bool negated;
};

enum member_role {
    ROLE_VALUE,
    ROLE_HIDDEN, /* takes its room, and is not shown */
    ROLE_RESULT, /* the type of a successful result */
    ROLE_NOTE,   /* explains that result, in parentheses */
};

/* Sets of ABIs. */
enum {
    ABIS_X86_64 = 1 << ABI_X86_64,
    ABIS_I386 = 1 << ABI_I386,
    ABIS_AARCH64 = 1 << ABI_AARCH64,
    ABIS_X86 = ABIS_X86_64 | ABIS_I386,
    ABIS_WIDE = ABIS_X86_64 | ABIS_AARCH64,
};

/* An argument of a call, or a member of a structure. A list ends with one that has no type. */
struct member {
    const char *name;
    const struct type *type;
    struct test test; /* whether it is shown */
    uint8_t role;
    uint8_t abis;    /* a bit for each ABI that has it; 0 for all */
    uint8_t slot;    /* its register plus one, if that is not simply the next */
    bool verbose;    /* shown only with -v */
    bool labeled;    /* an argument whose name the text shows too */
    bool flattened;  /* a structure whose members are shown as its parent's */
    bool sparse;     /* in a structure: shown only if it is not 0, or if it has a test that holds */
    bool folded;     /* a pointer in a structure that is followed only with -v */
    bool high_first; /* a register pair in the unusual order */
    bool answer;     /* filled in by the kernel: see calls/exchange.h */
};

/* A table ends with an entry that has no name. Flags are shown in the order of their table. */
struct constant {
    const char *name;
    uint64_t value;
    uint64_t mask; /* among flags, the field that this is one value of; 0 for plain bits */
    uint8_t abis;  /* among flags, a bit for each ABI that has it; 0 for all */
    union {
        const struct member *members; /* the arguments that follow a command */
        const struct type *type;      /* what a netlink message or attribute holds */
        const char *unknown;          /* in the last entry: the comment for a value with no name */
    };
};

/* The entry for the value, or else the table's last. */
static inline const struct constant *constant_find(const struct constant *table, uint64_t value)
{
    while (table->name && table->value != value)
        table++;
    return table;
}

static inline bool test_holds(const struct test *test, uint64_t sibling)
{
    return ((sibling & test->mask) == test->value) != test->negated;
}

static inline bool member_is_in_abi(const struct member *member, enum abi abi)
{
    return !member->abis || member->abis & 1U << abi;
}

#endif
