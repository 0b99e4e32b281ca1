/* An interpreter for the classic BPF of seccomp filters. The program is untrusted. */
#ifndef OS_SECCOMP_CBPF_H
#define OS_SECCOMP_CBPF_H

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What the filter returns for a call made from any address. False if that cannot be told, because
 * the program is malformed or reads the instruction pointer. */
bool cbpf_run(const struct sock_filter *program, size_t length, const struct seccomp_data *call,
              uint32_t *verdict);

#endif
