/* Lets the code that patches a tracee link on a host where HOST_PATCHES_CODE is false. It refuses
 * to start there, so it reaches none of these functions. */
#include "arch/host.h"
#include "arch/instruction.h"
#include "arch/step.h"

#include <stdlib.h>

const char *const step_obstacle = "breakpoints exist only for x86-64, and this is " HOST_NAME;
const bool instruction_has_decoder = false;

static void unreached(void)
{
    abort();
}

#define UNREACHED(name) \
    void unreached_##name(void) __asm__(#name) __attribute__((alias("unreached")))

UNREACHED(instruction_decode);
UNREACHED(step_displace);
UNREACHED(step_emulate);
UNREACHED(step_encode_slot);
UNREACHED(step_leave_slot);
UNREACHED(step_suits);
UNREACHED(step_jump);
UNREACHED(step_stack_check_size);
UNREACHED(step_function_argument);
UNREACHED(step_function_result);
UNREACHED(step_stack_after_return);
UNREACHED(step_ends_with_call);
UNREACHED(step_find_calls_numbered);
UNREACHED(step_foresee_call);
