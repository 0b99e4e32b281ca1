/* Lets the engines that patch code link on a host where HOST_PATCHES_CODE is false. They refuse to
 * start there, so nothing here is reached but the two questions. */
#include "arch/host.h"
#include "arch/instruction.h"
#include "arch/padding.h"
#include "arch/patch.h"
#include "arch/step.h"
#include "stub/image.h"

#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter) */

const bool instruction_has_decoder = false;
const char *const step_obstacle = "that works only on x86-64, not on " HOST_NAME;
const uint8_t patch_call_instruction[SITE_SIZE];
const uint8_t stub_image[sizeof(struct stub_labels)];
const uint32_t stub_image_size;

bool patch_is_supported(void)
{
    return false;
}

#define UNREACHED(declaration) \
    declaration                \
    {                          \
        abort();               \
    }

/* clang-format off */
UNREACHED(bool instruction_decode(const uint8_t *bytes, size_t size, uint64_t address, struct instruction *instruction))
UNREACHED(bool padding_find(const struct code *code, const struct code_range *functions, size_t count, uint64_t site, struct buffer *runs))
UNREACHED(uint32_t patch_window_key(uint64_t window))
UNREACHED(void patch_encode_jump(uint8_t *out, size_t size, uint64_t address, uint64_t target))
UNREACHED(uint64_t patch_overlapping_target(uint64_t site, const uint8_t bytes[PAD_SIZE]))
UNREACHED(void patch_encode_trampoline(uint8_t out[TRAMPOLINE_SIZE], uint64_t trampoline, uint64_t site, uint64_t stub_entry))
UNREACHED(uint64_t patch_thread_slot(const struct registers *registers))
UNREACHED(void patch_set_thread_slot(struct registers *registers, uint64_t slot))
UNREACHED(void patch_move_before_call(struct registers *registers, uint64_t site))
UNREACHED(void patch_move_after_call(struct registers *registers, uint64_t site))
UNREACHED(void patch_replace_call(struct registers *registers, int32_t number, const uint64_t args[CALL_MAX_ARGS]))
UNREACHED(void patch_repeat_call(struct registers *registers))
UNREACHED(enum stub_place patch_leave_stub(struct registers *registers, uint64_t offset, const struct stub_labels *labels, const struct stub_frame *frame))
UNREACHED(bool step_displace(const struct code *code, struct displaced *displaced))
UNREACHED(bool step_emulate(const struct displaced *displaced, struct registers *registers, struct step_store *store))
UNREACHED(bool step_encode_slot(const struct displaced *displaced, uint64_t slot, uint8_t out[STEP_SLOT_SIZE]))
UNREACHED(bool step_leave_slot(const struct displaced *displaced, uint64_t slot, struct registers *registers))
UNREACHED(bool step_suits(const struct registers *registers))
UNREACHED(void step_jump(struct registers *registers, uint64_t address))
UNREACHED(size_t step_stack_check_size(const struct code *code))
UNREACHED(uint64_t step_function_argument(const struct registers *registers, unsigned index))
UNREACHED(uint64_t step_function_result(const struct registers *registers))
UNREACHED(uint64_t step_stack_after_return(uint64_t stack_at_entry))
UNREACHED(bool step_ends_with_call(const uint8_t bytes[STEP_LONGEST_CALL]))
UNREACHED(uint64_t step_find_system_call(const struct code *code))
UNREACHED(void step_find_calls_numbered(const struct code *function, const int32_t *numbers, size_t count, struct buffer *sites))
UNREACHED(void step_foresee_call(const struct displaced *displaced, const struct registers *registers, struct event_call *call))
UNREACHED(void step_prepare_call(struct registers *registers, uint64_t instruction, int32_t number, const uint64_t args[CALL_MAX_ARGS]))
/* clang-format on */
/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */
