/* The fast engine's state, shared by the files of this folder. */
#ifndef SOURCE_FAST_STATE_H
#define SOURCE_FAST_STATE_H

#include "arch/patch.h"
#include "os/code/object.h"
#include "os/segment.h"
#include "os/tsc.h"
#include "source/fast/fast.h"

#define WINDOW_SIZE (UINT64_C(1) << 32)

enum { SPACE_MAX_SLABS = 7, SITE_MAX_PADS = 3 };

struct fast {
    uint64_t window;
    uint64_t next_slab;  /* as an offset in the window */
    unsigned slab_count; /* in all spaces */
    struct segment stub;
    struct stub_labels labels;
    struct stub_plans *plans;
    uint16_t plan_count;
    bool uses_tsc;
    struct tsc tsc;
    struct objects *objects; /* null until a site is first warm */
    struct buffer awake;     /* the threads whose rings may have records: struct fast_thread * */
    uint64_t drain_period;
    uint64_t next_drain;
};

enum site_state {
    SITE_COLD,
    SITE_CHOSEN, /* it has its pads, and nothing is written yet */
    SITE_PATCHED,
    SITE_UNPATCHED, /* a thread may still be on its way through the pads */
    SITE_HOPELESS,
};

/* A jump in dead padding. */
struct pad {
    uint64_t address;
    uint8_t size;
    uint8_t padding[PAD_SIZE]; /* what it replaced */
    uint8_t jump[PAD_SIZE];
};

struct site {
    uint64_t address;
    uint64_t trampoline;
    uint64_t forced_trampoline; /* if it has no pads, the one place that its jump can reach */
    /* The last holds the long jump. Short ones lead to it, if there is no room for it in reach. */
    struct pad pads[SITE_MAX_PADS];
    uint8_t pad_count;
    uint8_t state;
    uint32_t stops;
};

struct trampoline_page {
    uint64_t address;
    size_t used;
};

enum slab_state { SLAB_CREATED, SLAB_MAPPED, SLAB_READY };

/* Slots for some threads. The first slab begins with the bytes that say which files are known. */
struct slab {
    struct segment segment;
    uint64_t address;
    size_t first_slot; /* as an offset */
    unsigned slots;
    uint64_t taken; /* a bit for each slot */
    enum slab_state state;
};

/* What we have done to one address space. */
struct space {
    unsigned users;
    unsigned holds;    /* calls in progress that copy or reshape it: nothing is patched meanwhile */
    unsigned closings; /* calls in progress that stopped, and close descriptors */
    uint64_t stops;    /* at calls that could have been fast */
    struct buffer sites;
    struct buffer trampoline_pages;
    struct slab slabs[SPACE_MAX_SLABS];
    unsigned slab_count;
    bool has_stub;
    bool on_errand;
    bool changed_while_held;
    bool frozen;  /* map no more */
    bool retired; /* every call stops, for good */
    bool vacated; /* and our addresses are the program's now */
};

enum errand_kind {
    ERRAND_NONE,
    ERRAND_MAP_STUB,
    ERRAND_MAP_PAGE,
    ERRAND_MAP_SLAB,
    ERRAND_KEEP_SLAB
};

/* A call that a thread makes for us in place of its own, which it then repeats. */
struct errand {
    enum errand_kind kind;
    uint64_t address;
    struct registers registers;
};

struct fast_thread {
    struct tracee *tracee;
    struct space *space;
    struct slab *slab; /* these three are set while it has a slot */
    struct stub_thread *slot;
    uint64_t slot_address;
    uint64_t tail;
    uint64_t head;      /* as last read */
    uint64_t next_time; /* of the record at the tail, during a drain */
    uint64_t last_active;
    uint64_t discarded_at; /* the tail when the ring's pages were last given back */
    uint64_t clone_flags;  /* of the call that it is in */
    unsigned stops;        /* at patched sites, for want of a slot */
    struct errand errand;
    bool awake;
    bool dozing;
    bool banned; /* it gets no slot */
    bool holds_space;
    bool hands_over;
    bool closing;
    bool straggles; /* its space was vacated while it may have been in our code */
};

#endif
