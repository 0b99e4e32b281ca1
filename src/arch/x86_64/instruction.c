#include "config.h"

#include "arch/instruction.h"

#ifdef HAVE_ZYDIS
#include <Zydis/Zydis.h>
#include <string.h>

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

/* What an instruction's head, the bytes before its displacement and immediates, tells of it. */
struct form {
    uint32_t head;
    unsigned head_size : 4;
    unsigned size : 4;
    unsigned kind : 4;
    unsigned modrm_offset : 4;
    unsigned distance_offset : 4;
    unsigned distance_size : 3; /* 0 if it has no distance */
    bool is_branch : 1;
    bool uses_stack_base : 1;
    bool has_short_addresses : 1;
};

_Static_assert(sizeof(struct form) == sizeof(uint64_t), "a form is loaded and stored whole");

/* A few thousand heads make nearly all code, and Zydis takes ten times as long as a look here. Any
 * thread may plan, so each entry is one atomic word. */
enum { FORM_BITS = 13 };
static uint64_t known_forms[1 << FORM_BITS];

static uint64_t *place_of(uint32_t head, unsigned head_size)
{
    return &known_forms[(head + head_size) * 0x9e3779b1U >> (32 - FORM_BITS)];
}

/* No head begins with another, so at most one matches. */
static bool recall_form(const uint8_t *bytes, size_t size, struct form *form)
{
    uint32_t head = 0;

    for (unsigned length = 1; length <= sizeof head && length <= size; length++) {
        head = head << 8 | bytes[length - 1];
        uint64_t word = __atomic_load_n(place_of(head, length), __ATOMIC_RELAXED);

        memcpy(form, &word, sizeof word);
        if (form->head == head && form->head_size == length)
            return true;
    }
    return false;
}

static void remember_form(const uint8_t *bytes, struct form form)
{
    uint64_t word;

    for (unsigned i = 0; i < form.head_size; i++)
        form.head = form.head << 8 | bytes[i];
    memcpy(&word, &form, sizeof word);
    __atomic_store_n(place_of(form.head, form.head_size), word, __ATOMIC_RELAXED);
}

static struct form form_of(const ZydisDecodedInstruction *decoded)
{
    enum { MOD_REGISTER = 3, RM_SIB = 4, RM_RELATIVE = 5, BASE_STACK = 4 };
    const ZydisDecodedInstructionRaw *raw = &decoded->raw;
    bool has_operand =
        raw->modrm.offset && raw->modrm.mod == 0 && raw->modrm.rm == RM_RELATIVE && raw->disp.size;
    bool is_branch = raw->imm[0].is_relative;
    unsigned head_size = raw->disp.size     ? raw->disp.offset
                         : raw->imm[0].size ? raw->imm[0].offset
                                            : decoded->length;
    unsigned distance_bits = has_operand ? raw->disp.size : is_branch ? raw->imm[0].size : 0;

    return (struct form){
        .head_size = head_size & 15,
        .size = decoded->length & 15U,
        .kind = kind_of(decoded) & 15,
        .modrm_offset = raw->modrm.offset & 15U,
        .distance_offset = (distance_bits ? head_size : 0) & 15,
        .distance_size = distance_bits / 8 & 7,
        .is_branch = is_branch,
        .uses_stack_base = raw->modrm.offset && raw->modrm.rm == RM_SIB && !raw->rex.B &&
                           (raw->modrm.mod == MOD_REGISTER || raw->sib.base == BASE_STACK),
        .has_short_addresses = has_operand && decoded->address_width != 64,
    };
}

static bool decode_form(const uint8_t *bytes, size_t size, struct form *form)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, size, &decoded)))
        return false;
    *form = form_of(&decoded);
    /* 3DNow! has its opcode after the displacement. */
    if (form->head_size <= sizeof form->head &&
        decoded.encoding != ZYDIS_INSTRUCTION_ENCODING_3DNOW)
        remember_form(bytes, *form);
    return true;
}

static uint64_t read_distance(const uint8_t *bytes, unsigned size)
{
    uint64_t sign = UINT64_C(1) << (8 * size - 1);
    uint64_t value = 0;

    while (size--)
        value = value << 8 | bytes[size];
    return (value ^ sign) - sign;
}

bool instruction_decode(const uint8_t *bytes, size_t size, uint64_t address,
                        struct instruction *instruction)
{
    struct form form;

    if ((!recall_form(bytes, size, &form) && !decode_form(bytes, size, &form)) || form.size > size)
        return false;
    uint64_t named =
        form.distance_size
            ? address + form.size + read_distance(bytes + form.distance_offset, form.distance_size)
            : 0;

    *instruction = (struct instruction){.kind = form.kind,
                                        .size = form.size,
                                        .target = form.is_branch ? named : 0,
                                        .operand = form.is_branch ? 0 : named,
                                        .has_operand = form.distance_size && !form.is_branch,
                                        .distance_offset = form.distance_offset,
                                        .modrm_offset = form.modrm_offset,
                                        .uses_stack_base = form.uses_stack_base,
                                        .has_short_addresses = form.has_short_addresses};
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
