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
    if (decoded.raw.imm[0].is_relative)
        instruction->target = address + decoded.length + decoded.raw.imm[0].value.u;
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
