/* The event stream: the one contract between sources and everything that reads them.
 *
 * An event is flat, pointer-free and length-prefixed, and has the same bytes in memory and in a
 * recording: little-endian, 8-byte aligned, padding zeroed. So no number or field here may ever
 * change. Kinds and flags are added, and readers skip those that they do not know.
 *
 * A stream is EVENT_START, any other events, then EVENT_END. EVENT_TASK comes before all other
 * events of its task. Times count nanoseconds from the start of the trace.
 *
 * Merging recordings renumbers tasks and definitions, and --keep-last drops old events. So a new
 * kind of event or chunk needs a line in the tables of src/event/references.c if it defines an id,
 * names one (a stack, a frame, a counter, a task other than its own), must be kept to the end, or
 * gives amounts "since the last such event". */
#ifndef SCTRACE_EVENT_H
#define SCTRACE_EVENT_H

#include <stdint.h>

enum {
    EVENT_ALIGNMENT = 8,
    EVENT_MAX_SIZE = 64 << 20,
    EVENT_NAME_SIZE = 16, /* the kernel's limit for a thread's name, with its NUL */
    EVENT_TITLE_SIZE = 64,
    EVENT_SIGINFO_SIZE = 128,
    CALL_MAX_ARGS = 6,
};

/* The convention of one call. A 64-bit process may use several. */
enum abi { ABI_X86_64 = 0, ABI_I386 = 1, ABI_AARCH64 = 2, ABI_COUNT };

enum engine {
    ENGINE_AUTO = 0,
    ENGINE_PTRACE = 1,
    ENGINE_SECCOMP = 2,
    ENGINE_FAST = 3,
    ENGINE_SNAPSHOT = 4,
    ENGINE_PERF = 5,  /* nothing is traced: all comes from perf events and /proc */
    ENGINE_MIXED = 9, /* of recordings that were merged */
};

/* What consumers need of a source. The union of all wants is all that a source gathers. */
enum want {
    WANT_CALLS = 1 << 0,         /* the selected calls */
    WANT_ALL_CALLS = 1 << 1,     /* every call, whatever the selection */
    WANT_ARGUMENTS = 1 << 2,     /* the memory behind the selected calls' arguments */
    WANT_TRAFFIC = 1 << 3,       /* what it takes to count bytes and expired waits */
    WANT_FILE_KINDS = 1 << 4,    /* exact kinds of files, and whether a socket's peer is local */
    WANT_PATHS = 1 << 5,         /* the path behind each descriptor of the selected calls */
    WANT_ENDPOINTS = 1 << 6,     /* the addresses of those that are sockets */
    WANT_BLOCKED_CALLS = 1 << 7, /* EVENT_BLOCKED */
    WANT_SCHEDULE = 1 << 8,      /* EVENT_SCHEDULE and EVENT_PENDING */
    WANT_DISK = 1 << 9,          /* CHUNK_DISK */
    WANT_STACKS = 1 << 10,       /* the stack of each selected call, sample or lock operation */
    WANT_LINES = 1 << 11,        /* the source line of each frame */
    WANT_PROCESSES = 1 << 12,    /* EVENT_COMMAND and EVENT_CPU_TIME */
    WANT_DIRECTORIES = 1 << 13,  /* where each relative path of the selected calls starts */
    WANT_CAUSES = 1 << 14,       /* CHUNK_CAUSE */
    WANT_TITLES = 1 << 15,       /* EVENT_TITLE */
    WANT_WAITS = 1 << 16,        /* EVENT_WAIT */
    WANT_FUNCTIONS = 1 << 17,    /* EVENT_PROBE, and EVENT_FUNCTION for entries */
    WANT_RETURNS = 1 << 18,      /* the other EVENT_FUNCTIONs */
    WANT_LOCK_HOLDS = 1 << 19,   /* EVENT_HOLD */
    WANT_SAMPLES = 1 << 20,      /* EVENT_SAMPLE, whose stack has one frame without WANT_STACKS */
    WANT_OFF_CPU = 1 << 21,      /* samples of threads that are not running, too */
    WANT_COUNTERS = 1 << 22,     /* EVENT_COUNTER and EVENT_READING */
    WANT_REQUESTS = 1 << 23,     /* EVENT_REQUEST */
    WANT_PAGES = 1 << 24,        /* EVENT_PAGES */
    WANT_LOCKS = 1 << 25,        /* CHUNK_LOCK, and the memory that tells what kind a lock is */
    WANT_CALLERS = 1 << 26,      /* the stack of each function's entry */
    WANT_HEAP = 1 << 27,         /* EVENT_BLOCK */
    WANT_PEERS = 1 << 28,        /* what model/peers.h asks for */
    WANT_STALLS = 1 << 29,       /* EVENT_STALL */
    WANT_CREATIONS = 1 << 30,    /* CALL_CREATES, and resolved paths: see model/opening.h */
};

enum event_kind {
    EVENT_START = 1,   /* struct event_start */
    EVENT_END = 2,     /* struct event */
    EVENT_CLOCK = 3,   /* struct event: only time has passed */
    EVENT_TASK = 4,    /* struct event_task: a task is now traced */
    EVENT_NAME = 5,    /* struct event_name */
    EVENT_EXEC = 6,    /* struct event_exec: precedes the event of the call that did it */
    EVENT_EXIT = 7,    /* struct event_exit: the last event of its task */
    EVENT_CALL = 8,    /* struct event_call, when the call is over */
    EVENT_BLOCKED = 9, /* struct event_call: a preview of a call that has not returned for 250 ms */
    EVENT_SIGNAL = 10, /* struct event_signal */
    EVENT_STOP = 11,   /* struct event_stop */
    EVENT_CPU = 12,    /* struct event_cpu */
    EVENT_GAP = 13,    /* struct event_gap */
    EVENT_SCHEDULE = 14, /* struct event_schedule */
    EVENT_PENDING = 15,  /* struct event_call: the call in progress at the next EVENT_SCHEDULE */
    EVENT_FRAME = 16,    /* struct event_frame */
    EVENT_STACK = 17,    /* struct event_stack */
    EVENT_COMMAND = 18,  /* struct event_command: after an exec, and for a process attached to */
    EVENT_CPU_TIME = 19, /* struct event_cpu_time */
    EVENT_WAIT = 22,     /* struct event_wait */
    EVENT_FUNCTION = 23, /* struct event_function */
    EVENT_PROBE = 24,    /* struct event_probe */
    EVENT_HOLD = 25,     /* struct event_hold */
    EVENT_SAMPLER = 28,  /* struct event_sampler: precedes the first EVENT_SAMPLE */
    EVENT_SAMPLE = 29,   /* struct event_sample */
    EVENT_LOSS = 30,     /* struct event_loss */
    EVENT_COUNTER = 31,  /* struct event_counter */
    EVENT_READING = 32,  /* struct event_reading */

    EVENT_FAMILY_CPU = 33, /* struct event_cpu, of all processes together; it has no task */
    EVENT_OVERHEAD = 34,   /* struct event_cpu: what tracing cost, and EVENT_CPU leaves out */
    EVENT_OPERATION = 35,  /* struct event_call: see enum interface */
    EVENT_MEMORY = 36,     /* struct event_memory */
    EVENT_BLOCK = 37,      /* struct event_block */
    EVENT_STALL = 38,      /* struct event_stall */
    EVENT_TITLE = 39,      /* struct event_title */
    EVENT_REQUEST = 40,    /* struct event_request */
    EVENT_PAGES = 41,      /* struct event_pages */
};

struct event {
    uint32_t size; /* of the whole event: a multiple of EVENT_ALIGNMENT */
    uint16_t kind;
    uint16_t flags;   /* by kind */
    uint64_t task;    /* a serial number from 1, since thread ids are reused; 0 for none */
    uint64_t time_ns; /* when it was over: a call began duration_ns earlier */
};

enum start_flag {
    START_ATTACHED = 1 << 0, /* to running processes; otherwise a command was launched */
    /* Memory holds zeros where the listing shows nothing, at the depth that this event tells of. */
    START_TRIMMED = 1 << 1,
    START_MACHINE = 1 << 2,          /* it is of every process, and its calls have no chunks */
    START_KERNEL_FUNCTIONS = 1 << 3, /* some of its functions are the kernel's, and only tallied */
};

struct event_start {
    struct event head;
    uint64_t epoch_ns;     /* the real time at which time_ns is 0 */
    uint32_t engine;       /* enum engine */
    uint32_t wants;        /* enum want: what the stream holds */
    uint32_t string_limit; /* bytes captured of each buffer */
    uint32_t ticks_per_second;
    /* Text to the end of the event: KEY=VALUE items, each ended by a NUL. See event/start.h. */
    char properties[];
};

enum task_flag {
    TASK_PREEXISTING = 1 << 0, /* launched or attached to, not born under the trace */
};

struct event_task {
    struct event head;
    uint64_t process; /* the serial of the first task that was seen in its process */
    uint64_t creator; /* the task that made it, or 0 */
    int32_t tid;
    int32_t pid;
    int32_t parent_pid;
    uint32_t reserved;
    char name[EVENT_NAME_SIZE];
    /* A struct inner_id may follow for each pid namespace below the tracer's, outermost first. */
};

struct inner_id {
    uint32_t namespace; /* its inode */
    int32_t tid;
};

struct event_name {
    struct event head;
    char name[EVENT_NAME_SIZE];
};

/* What the task's process has written over its command line, as PostgreSQL's and nginx's do. */
struct event_title {
    struct event head;
    char text[EVENT_TITLE_SIZE];
};

/* A thread that execs takes the id of its process. The former leader's exit comes first. */
struct event_exec {
    struct event head;
    char name[EVENT_NAME_SIZE];
};

enum exit_flag {
    EXIT_RELEASED = 1 << 0,   /* it lives on untraced; status is 0 */
    EXIT_SUPERSEDED = 1 << 1, /* a leader replaced by another thread's exec; status is its tid */
};

struct event_exit {
    struct event head;
    int32_t status; /* as from wait */
    uint32_t reserved;
};

enum call_flag {
    CALL_UNFINISHED = 1 << 0,  /* no result: the call never returns, or its task ended in it */
    CALL_RELEASED = 1 << 1,    /* unfinished because tracing ended */
    CALL_AT_ATTACH = 1 << 2,   /* in progress at attach, and timed from then */
    CALL_INTERRUPTED = 1 << 3, /* the result is a restart code, but the program got EINTR */
    CALL_INJECTED = 1 << 4,    /* the result is ours, and the kernel did nothing */
    CALL_DELAYED = 1 << 5,     /* we held it up, at its entry or at its exit */
    CALL_FAST = 1 << 6,        /* timed in the tracee, so no stop is part of its time */
    CALL_CREATES = 1 << 7,     /* an open with O_CREAT, of a file that was not there at its entry */
    CALL_POKED = 1 << 8,       /* we wrote over memory that its arguments point to */
};

struct event_call {
    struct event head;
    uint64_t duration_ns;
    int32_t number;
    uint16_t abi;
    uint16_t subcall;             /* of i386's socketcall and ipc, once unpacked; otherwise 0 */
    uint64_t args[CALL_MAX_ARGS]; /* zero-extended in a 32-bit ABI; a subcall's are its own */
    int64_t result;               /* an error is -errno in every ABI; the rest as args */
    uint64_t instruction;         /* the address after the calling instruction */
    uint64_t stack;
    /* Chunks follow, to the end of the event. */
};

struct event_signal {
    struct event head;
    int32_t number;
    uint32_t reserved;
    uint8_t info[EVENT_SIGINFO_SIZE]; /* the kernel's siginfo, in its 64-bit layout */
    uint64_t instruction;             /* where the task was; 0 if that is not known */
    /* A struct chunk_stack may follow. */
};

/* The task joined a job-control stop. */
struct event_stop {
    struct event head;
    int32_t signal;
    uint32_t reserved;
};

/* What the task's whole process used since its last such event, or since attaching. */
struct event_cpu {
    struct event head;
    uint64_t user_ticks;
    uint64_t kernel_ticks;
};

/* How the thread's wall time was spent since its last such event, or since its EVENT_TASK. */
struct event_schedule {
    struct event head;
    uint64_t running_ns;
    uint64_t queued_ns; /* ready to run, and waiting for a CPU */
    uint64_t held_ns;   /* stopped by the tracer */
    uint64_t asleep_ns;
};

/* The same, to the nanosecond, with user and kernel time together. */
/* A process's peak resident memory, if that is more than any other's so far. */
struct event_memory {
    struct event head;
    uint64_t peak_bytes;
};

struct event_cpu_time {
    struct event head;
    uint64_t used_ns;
};

enum command_flag {
    COMMAND_CUT = 1 << 0, /* the line is longer than what is here */
};

/* The command line of the task's process. */
struct event_command {
    struct event head;
    uint32_t size;
    uint32_t reserved;
    char words[]; /* each ended by a NUL, unless the program has written over them */
};

enum frame_flag {
    FRAME_WRAPPER = 1 << 0, /* in a C or language runtime, which acts for the code that called it */
    FRAME_SIGNAL = 1 << 1,  /* where a signal handler returns to */
    FRAME_KERNEL = 1 << 2,
    FRAME_INLINED = 1 << 3, /* into the next frame, whose offset it has; only with WANT_LINES */
    FRAME_BOUNDED = 1 << 4, /* it has no symbol, but symbol_offset is from its function's start */
    FRAME_GUESSED = 1 << 5, /* no unwind table leads to it, or to a frame on the way */
    FRAME_INTERPRETED = 1 << 6, /* its object is its source, and its offsets count lines */
    FRAME_GIL = 1 << 7,         /* a word in an interpreter's global lock */
    FRAME_QUEUE = 1 << 8,       /* in a runtime's queue, where to wait is to await work */
};

/* Defines a place in code or data, before the first event that names it. It has no task. */
struct event_frame {
    struct event head;
    uint32_t id;            /* from 1, in the order of the events */
    uint32_t line;          /* 0 if that is not known */
    uint64_t offset;        /* its address as the object was linked; without an object, in memory */
    uint64_t symbol_offset; /* from the start of the symbol */
    uint16_t object_size;
    uint16_t symbol_size;
    uint16_t source_size;
    uint16_t reserved;
    /* The object's path, the demangled symbol and the source file. Any may be empty. No NULs. */
    char text[];
};

enum stack_flag {
    STACK_CUT = 1 << 0,    /* at the limit of frames */
    STACK_BROKEN = 1 << 1, /* the next frame could not be found */
};

/* Defines a stack, likewise. */
struct event_stack {
    struct event head;
    uint32_t id; /* from 1, in the order of the events */
    uint32_t depth;
    uint32_t frames[]; /* innermost first */
};

enum gap {
    GAP_IO_URING = 1,          /* the operations of some ring are not seen */
    GAP_OUTER_FILTER = 2,      /* an inherited seccomp filter hides the calls that it refuses */
    GAP_UNREADABLE_MEMORY = 3, /* a process is not dumpable */
    GAP_UNTRACED_CHILD = 4,    /* made with CLONE_UNTRACED */
    GAP_DAMAGED_RING = 5,      /* the program wrote over the fast engine's records */
    GAP_MISSED_FUNCTIONS =
        6, /* some process or library lacks hooks that its functions should have */
    GAP_EARLIER_EVENTS = 11,  /* --keep-last has dropped the start of the run */
    GAP_LATER_EVENTS = 12,    /* it was written on request, and the run went on */
    GAP_FOREIGN_PROGRAM = 13, /* a 32-bit Arm program, whose calls have only numbers */
    GAP_MISSED_CALL = 14,     /* it was made past the fast engine's hooks */
    GAP_LOST_OPERATIONS = 15, /* the results of some are not known, or not whose they are */
    GAP_MAPPED_FILE = 16,     /* its bytes move with no call */
    GAP_MAPPED_WRITES = 17,   /* and the program may write them */
    GAP_LOST_RECORDS = 18,    /* of the whole machine; LOSS_RECORDS tells how many */
    GAP_OTHER_NAMESPACE = 19, /* calls were made outside our pid namespace */
    GAP_COUNT
};

/* The source knows that it misses something. Each kind is sent once. */
struct event_gap {
    struct event head;
    uint32_t gap;
    uint32_t reserved;
};

enum wait_kind {
    WAIT_OTHER = 0,
    WAIT_FUTEX = 1,
    WAIT_MUTEX = 2,
    WAIT_RWLOCK = 3,
    WAIT_JOIN = 4,
    WAIT_CHILD = 5,
    WAIT_PIPE_WRITER = 6, /* for somebody to write */
    WAIT_PIPE_READER = 7,
    WAIT_FILE_LOCK = 8,
    WAIT_SOCKET_WRITER = 9,
    WAIT_SOCKET_READER = 10,
    WAIT_ACCEPT = 11,
    WAIT_DESCRIPTORS = 12, /* for any of them; its call has their files, or the first few */
    WAIT_COUNT
};

enum wait_flag {
    WAIT_TIMED = 1 << 0,
    WAIT_STEADY = 1 << 1, /* the thread did not run at all while the snapshot was taken */
    WAIT_OWNER_GONE = 1 << 2,
    WAIT_STOPPED_FOR_STACK = 1 << 3,
    WAIT_LEFT_ASLEEP = 1 << 4,    /* not stopped for its stack, as that could have ended the wait */
    WAIT_HAS_OTHER_ENDS = 1 << 5, /* somebody who is not among the parties could end it too */
    WAIT_HAS_UNKNOWN_ENDS = 1 << 6, /* some of its descriptors lead to none of the parties */
    WAIT_OPEN_TO_SIBLINGS = 1 << 7, /* any thread of its process could end it too */
};

struct wait_party {
    int32_t tid;
    int32_t pid;
    char name[EVENT_NAME_SIZE];
};

/* What a thread of a snapshot waits for. If it is in a call, an EVENT_BLOCKED precedes this. */
struct event_wait {
    struct event head;
    uint64_t object; /* a lock's address, a file's inode, or how many descriptors */
    uint16_t kind;
    uint8_t state; /* the letter in /proc */
    uint8_t reserved;
    uint32_t stack; /* or 0 */
    /* To the end of the event, a struct wait_party for each thread that could end the wait. */
};

enum { FUNCTION_ARGUMENTS = 3 };

/* An event with none of the first three is an entry. */
enum function_flag {
    FUNCTION_RETURNED = 1 << 0,
    FUNCTION_UNWOUND = 1 << 1, /* it was left unseen, at some time before this */
    FUNCTION_UNDONE = 1 << 2,  /* only in format 1: the last entry is void, and will come again */
    FUNCTION_NESTS = 1 << 3,   /* an entry whose return is awaited */
    FUNCTION_TALLY = 1 << 4,   /* as many entries as values[0] says; recorded only of the kernel */
};

/* An entry may be followed by a struct chunk_stack. */
struct event_function {
    struct event head;
    uint32_t frame;
    uint32_t depth; /* how many awaited functions the task is in, besides this one */
    uint64_t duration_ns;
    uint64_t values[FUNCTION_ARGUMENTS]; /* an entry's first registers; a return's result */
};

enum probe_state {
    PROBE_WATCHED = 0,
    PROBE_UNSAFE = 1,  /* its first bytes cannot take a jump */
    PROBE_NO_ROOM = 2, /* it could be, if the process had memory for that */
    PROBE_OVER_LIMIT = 3,
    PROBE_STATES
};

/* What has become of a function that was asked for, in some process. It has no task. */
struct event_probe {
    struct event head;
    uint32_t frame;
    uint32_t state;
};

enum hold_kind { HOLD_MUTEX = 0, HOLD_RWLOCK = 1, HOLD_SEMAPHORE = 2, HOLD_KINDS };

/* An event with neither of the first two is an acquisition. */
enum hold_flag {
    HOLD_RELEASED = 1 << 0,
    HOLD_FAILED = 1 << 1,    /* it was tried for, or the wait ended without it */
    HOLD_CONTENDED = 1 << 2, /* the thread went to the kernel to wait for it */
    HOLD_RESUMED = 1 << 3,   /* at the end of a wait for a condition */
    HOLD_FAST = 1 << 4,      /* it was seen without a ptrace-stop */
};

struct event_hold {
    struct event head;
    uint64_t address;
    uint32_t frame; /* of the lock; 0 if it is in no object. A release has no frame and no stack */
    uint32_t stack;
    uint16_t kind;
    uint16_t reserved[3];
};

/* An allocator has given a block of the heap, taken one back, done both, or failed. */
struct event_block {
    struct event head;
    uint64_t address; /* or 0 */
    uint64_t size;    /* that was asked for */
    uint64_t former;  /* or 0 */
    uint64_t duration_ns;
    uint32_t stack; /* or 0 */
    uint32_t reserved;
};

/* Where an event loop's thread was, when it had been away from its wait for some time. */
struct event_stall {
    struct event head;
    uint32_t stack;
    uint32_t reserved;
};

enum sampler { SAMPLER_AUTO = 0, SAMPLER_PERF = 1, SAMPLER_PTRACE = 2 };

enum sampler_flag {
    SAMPLER_TIMED = 1 << 0,     /* weights are nanoseconds; otherwise occurrences of the event */
    SAMPLER_USER_ONLY = 1 << 1, /* what happens in the kernel is not sampled */
    SAMPLER_ALL_CPUS = 1 << 2,
};

/* How the samples are taken. It has no task. */
struct event_sampler {
    struct event head;
    uint32_t sampler;
    uint32_t frequency; /* samples a second; or 0, if there is one in each period */
    uint64_t period;
    char text[]; /* the event's name, then why perf events are not used; each ended by a NUL */
};

enum sample_flag {
    SAMPLE_KERNEL = 1 << 0,  /* running in the kernel; the stack may hold only the user's frames */
    SAMPLE_OFF_CPU = 1 << 1, /* asleep, stopped or waiting for a CPU */
    SAMPLE_IN_CALL = 1 << 2, /* number and abi name the call that it was in */
    SAMPLE_QUEUED = 1 << 3,  /* off the CPU only because it was waiting for one */
};

/* Where a task was. Its share of a profile is its weight over the sum of all weights. */
struct event_sample {
    struct event head;
    uint64_t weight; /* what it stands for, in the unit of the EVENT_SAMPLER */
    uint32_t stack;  /* 0 if the place is not known, as for the kernel's time without privilege */
    uint32_t count;  /* of the samples that it stands for; 0 if its weight was not sampled */
    int32_t number;
    uint16_t abi;
    uint16_t reserved;
};

enum loss {
    LOSS_RECORDS = 1,   /* the kernel dropped this many, since a ring was full */
    LOSS_THROTTLED = 2, /* it paused the sampling this many times */
    LOSS_THREADS = 3,   /* this many could not be measured */
    LOSS_FUNCTIONS = 4, /* ftrace dropped this many calls of kernel functions */
    LOSS_DOWNLOADS = 5, /* for this many nanoseconds, fetching debug files kept it from looking */
    LOSS_COUNT
};

/* What sampling or counting has missed since the last such event. It has no task. */
struct event_loss {
    struct event head;
    uint32_t loss;
    uint32_t reserved;
    uint64_t count;
};

enum counter_flag {
    COUNTER_TIMED = 1 << 0,       /* it counts nanoseconds */
    COUNTER_USER_ONLY = 1 << 1,   /* for lack of privilege, the kernel's share is left out */
    COUNTER_FROM_PROC = 1 << 2,   /* not a perf event, but the kernel's accounts of each thread */
    COUNTER_UNAVAILABLE = 1 << 3, /* it has no readings */
};

/* Defines a counter. It has no task. */
struct event_counter {
    struct event head;
    uint32_t id; /* from 0, in the order of the events */
    uint32_t reserved;
    char text[]; /* its name, then why it is unavailable; each ended by a NUL */
};

/* What a counter has gained since its last reading of the same thread or CPU. One that has neither
 * is of all that is measured. The count is not scaled. */
struct event_reading {
    struct event head;
    uint32_t counter;
    int32_t cpu; /* or -1 */
    uint64_t count;
    uint64_t enabled_ns;
    uint64_t running_ns; /* less than enabled_ns if it took turns with others on the hardware */
};

enum disk_operation {
    DISK_READ = 0,
    DISK_WRITE = 1,
    DISK_FLUSH = 2,
    DISK_DISCARD = 3,
    DISK_OTHER = 4,
    DISK_OPERATIONS
};

enum { EVENT_DEVICE_SIZE = 32 };

/* A block device has completed a request. The task is the one that queued it, or else issued it. */
struct event_request {
    struct event head;
    uint64_t duration_ns; /* since it was issued to the driver */
    uint64_t queued_ns;   /* before that */
    uint32_t bytes;
    uint16_t operation;
    uint16_t error; /* an errno, or 0 */
    char device[EVENT_DEVICE_SIZE];
};

enum pages_flag {
    PAGES_FROM_FTRACE =
        1 << 0, /* reads were counted by a function's calls, and mappings not at all */
};

/* What the machine's page cache has done since the last such event. It has no task. */
struct event_pages {
    struct event head;
    uint64_t hit_bytes;
    uint64_t missed_bytes;
    uint64_t disk_bytes; /* with what was read ahead */
    uint64_t dirtied_bytes;
    uint64_t cached_bytes; /* its size now */
};

/* Chunks make a call self-contained: the memory and the files that it referred to. */

enum phase { PHASE_ENTRY = 0, PHASE_EXIT = 1 };

enum chunk_kind {
    CHUNK_MEMORY = 1,
    CHUNK_FILE = 2,
    CHUNK_DISK = 3,
    CHUNK_STACK = 4,
    CHUNK_CAUSE = 5,
    CHUNK_LOCK = 7,
};

struct chunk {
    uint32_t size; /* without the padding that aligns the next chunk */
    uint8_t kind;
    uint8_t phase;
    uint16_t flags; /* by kind */
};

enum memory_flag {
    MEMORY_FAULTED = 1 << 0,  /* the byte after the last one here was asked for and is unreadable */
    MEMORY_HAS_GAPS = 1 << 1, /* trimming has replaced some bytes that nothing had read */
};

struct chunk_memory {
    struct chunk head;
    uint64_t address;
    uint8_t bytes[];
};

/* What a call on a file made its thread fetch from storage, and dirty in the page cache. */
struct chunk_disk {
    struct chunk head;
    uint64_t read_bytes;
    uint64_t dirtied_bytes;
};

/* Where the call was made. */
struct chunk_stack {
    struct chunk head;
    uint32_t stack;
    uint32_t reserved;
};

enum lock_flag {
    LOCK_SLEPT = 1 << 0, /* the call for a file lock had to wait */
};

/* Of a call that may wait for a lock. */
struct chunk_lock {
    struct chunk head;
    uint32_t frame; /* of the futex word; 0 if it is in no object */
    uint32_t reserved;
};

enum file_kind {
    FILE_UNKNOWN = 0,
    FILE_NOT_SOCKET = 1, /* nothing more was asked */
    FILE_SOCKET = 2,
    FILE_REGULAR = 3,
    FILE_DIRECTORY = 4,
    FILE_PIPE = 5,
    FILE_CHARACTER_DEVICE = 6,
    FILE_BLOCK_DEVICE = 7,
    FILE_TIMER = 8,
    FILE_SIGNALS = 9, /* a signalfd */
    FILE_OTHER = 10,
};

/* An EVENT_OPERATION has this as its `subcall`, an opcode as its `number`, and its file's chunk. */
enum interface {
    INTERFACE_AIO = 1,     /* a request of io_submit, when it is seen to have completed */
    INTERFACE_URING = 2,   /* likewise, a completion of io_uring */
    INTERFACE_MAPPING = 3, /* the result is how many bytes of a mapped file were touched */
    INTERFACE_DISK = 4,    /* beside a ring that is not followed: bytes read (0) or written (1) */
};

/* Its arguments. The high half of the flags holds those of an io_uring's entry. */
enum operation_argument {
    OPERATION_FD,
    OPERATION_ADDRESS,
    OPERATION_LENGTH,
    OPERATION_OFFSET,
    OPERATION_FLAGS,
    OPERATION_USER_DATA,
};

enum file_flag {
    FILE_INTERNET = 1 << 0,     /* an IPv4, IPv6 or packet socket */
    FILE_CONNECTED = 1 << 1,    /* its peer is known */
    FILE_LOOPBACK = 1 << 2,     /* its peer, or its own address, is a loopback address */
    FILE_DELETED = 1 << 3,      /* path is where it was */
    FILE_FAMILY_ASKED = 1 << 4, /* a socket without FILE_NETLINK is known not to be one */
    FILE_NETLINK = 1 << 5,      /* its protocol is in the top bits of the flags */
    FILE_NO_DEVICE = 1 << 6,    /* a regular file of tmpfs, proc, an overlay or the like */
    FILE_READ_ONLY = 1 << 10,   /* asked only for vmsplice, whose direction it decides */
};

enum { FILE_NETLINK_PROTOCOL_SHIFT = 11 };

/* What a descriptor was in that phase of the call. AT_FDCWD stands for the working directory. */
struct chunk_file {
    struct chunk head;
    int32_t fd;
    uint16_t kind;
    uint16_t path_size;
    uint64_t inode;
    uint32_t device_major; /* of a device file */
    uint32_t device_minor;
    /* The path as /proc shows it; then, to the end of the chunk, a socket's endpoints, as in
     * "TCP:[127.0.0.1:80->127.0.0.1:4000]". Either may be empty, and neither has a NUL. */
    char text[];
};

/* The comments tell what the culprit is, and what the detail is if there is one. */
enum cause {
    CAUSE_UNKNOWN = 0,
    CAUSE_NO_FILE = 1,       /* the last component; a similar name beside it */
    CAUSE_NO_DIRECTORY = 2,  /* an earlier one; likewise */
    CAUSE_DANGLING_LINK = 3, /* the link; its text */
    CAUSE_NOT_DIRECTORY = 4,
    CAUSE_LINK_LOOP = 5,
    CAUSE_NO_INTERPRETER = 6, /* the program; what follows its #! */
    CAUSE_NO_SEARCH = 7,      /* this and the next three come with mode, owner and user */
    CAUSE_NO_READ = 8,
    CAUSE_NO_WRITE = 9,
    CAUSE_NO_EXECUTE = 10,
};

/* Why a call on a path failed, as the file system showed soon afterwards. Only the first failure
 * of one call on one path with one error has it. */
struct chunk_cause {
    struct chunk head;
    uint16_t cause;
    uint16_t culprit_size;
    uint32_t mode;
    uint32_t owner;
    uint32_t user; /* who was refused */
    char text[];   /* the culprit's path; then, to the end of the chunk, the detail. No NULs. */
};

#endif
