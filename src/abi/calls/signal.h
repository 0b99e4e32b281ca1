/* Signal sets and siginfo. */
#ifndef ABI_CALLS_SIGNAL_H
#define ABI_CALLS_SIGNAL_H

#include "abi/type.h"

extern const struct type type_sigset;
extern const struct type type_siginfo;

/* The parts of a siginfo after its signal, errno and code. */
extern const struct type type_siginfo_sender;
extern const struct type type_siginfo_queued;
extern const struct type type_siginfo_timer;
extern const struct type type_siginfo_child;
extern const struct type type_siginfo_fault;
extern const struct type type_siginfo_poll;
extern const struct type type_siginfo_filter;

extern const struct constant audit_architectures[];
extern const struct constant siginfo_general_codes[];
/* The positive codes of a signal, or null if it has none of its own. */
const struct constant *siginfo_codes(int signal);

type_show show_sigset;
type_show show_sigset_word;
type_show show_signal_handler;
type_show show_signal_frame;
type_show show_resumed_call;
type_show show_siginfo;

#endif
