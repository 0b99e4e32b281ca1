#include "abi/names.h"

#include "base/array.h"

#define ERROR(number, name, description) [number] = {#name, description},

static const struct {
    const char *name;
    const char *description;
} errors[] = {
#include "abi/errors.def"
    /* The kernel's own. A tracer sees the first four, and drivers let the others slip out. */
    [512] = {"ERESTARTSYS", "To be restarted if SA_RESTART is set"},
    [513] = {"ERESTARTNOINTR", "To be restarted"},
    [514] = {"ERESTARTNOHAND", "To be restarted if no handler"},
    [516] = {"ERESTART_RESTARTBLOCK", "Interrupted by signal"},
    [515] = {"ENOIOCTLCMD", "Unknown error 515"},
    [517] = {"EPROBE_DEFER", "Unknown error 517"},
    [518] = {"EOPENSTALE", "Unknown error 518"},
    [521] = {"EBADHANDLE", "Unknown error 521"},
    [522] = {"ENOTSYNC", "Unknown error 522"},
    [523] = {"EBADCOOKIE", "Unknown error 523"},
    [524] = {"ENOTSUPP", "Unknown error 524"},
    [525] = {"ETOOSMALL", "Unknown error 525"},
    [526] = {"ESERVERFAULT", "Unknown error 526"},
    [527] = {"EBADTYPE", "Unknown error 527"},
    [528] = {"EJUKEBOX", "Unknown error 528"},
    [529] = {"EIOCBQUEUED", "Unknown error 529"},
    [530] = {"ERECALLCONFLICT", "Unknown error 530"},
};

static const char *const signals[] = {
    NULL,       "SIGHUP",   "SIGINT",    "SIGQUIT",  "SIGILL",   "SIGTRAP",   "SIGABRT",
    "SIGBUS",   "SIGFPE",   "SIGKILL",   "SIGUSR1",  "SIGSEGV",  "SIGUSR2",   "SIGPIPE",
    "SIGALRM",  "SIGTERM",  "SIGSTKFLT", "SIGCHLD",  "SIGCONT",  "SIGSTOP",   "SIGTSTP",
    "SIGTTIN",  "SIGTTOU",  "SIGURG",    "SIGXCPU",  "SIGXFSZ",  "SIGVTALRM", "SIGPROF",
    "SIGWINCH", "SIGIO",    "SIGPWR",    "SIGSYS",   "SIGRTMIN", "SIGRT_1",   "SIGRT_2",
    "SIGRT_3",  "SIGRT_4",  "SIGRT_5",   "SIGRT_6",  "SIGRT_7",  "SIGRT_8",   "SIGRT_9",
    "SIGRT_10", "SIGRT_11", "SIGRT_12",  "SIGRT_13", "SIGRT_14", "SIGRT_15",  "SIGRT_16",
    "SIGRT_17", "SIGRT_18", "SIGRT_19",  "SIGRT_20", "SIGRT_21", "SIGRT_22",  "SIGRT_23",
    "SIGRT_24", "SIGRT_25", "SIGRT_26",  "SIGRT_27", "SIGRT_28", "SIGRT_29",  "SIGRT_30",
    "SIGRT_31", "SIGRT_32",
};

const char *errno_name(int number)
{
    return (size_t)number < ARRAY_LENGTH(errors) ? errors[number].name : NULL;
}

const char *errno_description(int number)
{
    return (size_t)number < ARRAY_LENGTH(errors) ? errors[number].description : NULL;
}

const char *signal_name(int number)
{
    return (size_t)number < ARRAY_LENGTH(signals) ? signals[number] : NULL;
}
