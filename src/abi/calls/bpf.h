/* The bpf call. */
#ifndef ABI_CALLS_BPF_H
#define ABI_CALLS_BPF_H

#include "abi/type.h"

extern const struct constant bpf_map_types[];
extern const struct constant bpf_program_types[];
extern const struct constant bpf_attach_types[];
extern const struct constant bpf_map_flags[];
extern const struct constant bpf_program_flags[];
extern const struct constant bpf_attach_flags[];
extern const struct constant bpf_element_flags[];
extern const struct constant bpf_registers[];
/* The names for the parts of an instruction's code, which depend on its class. */
const struct constant *bpf_code_parts(uint8_t code);

type_show show_bpf_section; /* a structure of one structure, which may be cut short */
type_show show_bpf_code;
type_show show_bpf_registers;
type_show show_kernel_version;

#endif
