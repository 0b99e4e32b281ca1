#include "config.h"

#include "arch/instruction.h"

#ifdef HAVE_ZYDIS
#include <Zydis/Zydis.h>

const bool instruction_has_decoder = true;

/* The other encodings that decode as nops are reserved, and may mean something by now. */
static bool is_true_nop(const ZydisDecodedInstruction *decoded)
{
    return decoded->opcode == (decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT ? 0x90 : 0x1f);
}

static enum instruction_kind kind_of(const ZydisDecodedInstruction *decoded)
{
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_NOP:
        return is_true_nop(decoded) ? INSTRUCTION_NOP : INSTRUCTION_OTHER;
    case ZYDIS_MNEMONIC_INT3:
        return INSTRUCTION_BREAKPOINT;
    case ZYDIS_MNEMONIC_SYSCALL:
        return INSTRUCTION_SYSTEM_CALL;
    case ZYDIS_MNEMONIC_CALL:
        return INSTRUCTION_CALL;
    case ZYDIS_MNEMONIC_JMP:
        return INSTRUCTION_JUMP;
    case ZYDIS_MNEMONIC_RET:
        return INSTRUCTION_RETURN;
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
        return INSTRUCTION_FAULT;
    default:
        return INSTRUCTION_OTHER;
    }
}

static void find_distances(const ZydisDecodedInstruction *decoded, uint64_t next,
                           struct instruction *instruction)
{
    enum { MOD_REGISTER = 3, RM_SIB = 4, RM_RELATIVE = 5, BASE_STACK = 4 };
    const ZydisDecodedInstructionRaw *raw = &decoded->raw;

    if (raw->imm[0].is_relative) {
        instruction->target = next + raw->imm[0].value.u;
        instruction->distance_offset = raw->imm[0].offset;
    }
    instruction->modrm_offset = raw->modrm.offset;
    if (!raw->modrm.offset)
        return;
    instruction->uses_stack_base = raw->modrm.rm == RM_SIB && !raw->rex.B &&
                                   (raw->modrm.mod == MOD_REGISTER || raw->sib.base == BASE_STACK);
    if (raw->modrm.mod == 0 && raw->modrm.rm == RM_RELATIVE && raw->disp.size) {
        instruction->operand = next + (uint64_t)raw->disp.value;
        instruction->distance_offset = raw->disp.offset;
        instruction->has_short_addresses = decoded->address_width != 64;
    }
}

bool instruction_decode(const uint8_t *bytes, size_t size, uint64_t address,
                        struct instruction *instruction)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, size, &decoded)))
        return false;
    *instruction = (struct instruction){.kind = kind_of(&decoded), .size = decoded.length};
    find_distances(&decoded, address + decoded.length, instruction);
    return true;
}

#else

const bool instruction_has_decoder = false;

bool instruction_decode(const uint8_t *bytes, size_t size, uint64_t address,
                        struct instruction *instruction)
{
    (void)bytes, (void)size, (void)address, (void)instruction;
    return false;
}

#endif
