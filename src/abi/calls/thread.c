/* What x86 keeps for a thread: its segments, its features, and its personality. */
#include "abi/calls/thread.h"

#include "abi/calls/forms.h"
#include "abi/row.h"

#define SEGMENT_BITS                                                                  \
    FIELD(0x1, 0, seg_32bit), FIELD(0x6, 0, contents), FIELD(0x8, 0, read_exec_only), \
        FIELD(0x10, 0, limit_in_pages), FIELD(0x20, 0, seg_not_present), FIELD(0x40, 0, useable)

static const struct constant segment_bits[] = {
    SEGMENT_BITS,
    FIELD(0x80, 0, lm),
    END(NULL),
};
static const struct constant segment_bits_i386[] = {
    SEGMENT_BITS,
    END(NULL),
};
static const struct constant features[] = {
    NAMED(0, XFEATURE_FP),         NAMED(1, XFEATURE_SSE),         NAMED(2, XFEATURE_YMM),
    NAMED(3, XFEATURE_BNDREGS),    NAMED(4, XFEATURE_BNDCSR),      NAMED(5, XFEATURE_OPMASK),
    NAMED(6, XFEATURE_ZMM_Hi256),  NAMED(7, XFEATURE_Hi16_ZMM),    NAMED(9, XFEATURE_PKRU),
    NAMED(17, XFEATURE_XTILE_CFG), NAMED(18, XFEATURE_XTILE_DATA), NAMED(19, XFEATURE_APX),
    END("XFEATURE_???"),
};
static const struct constant feature_masks[] = {
    NAMED(0x3, XFEATURE_MASK_FPSSE),
    NAMED(0x1, XFEATURE_MASK_FP),
    NAMED(0x2, XFEATURE_MASK_SSE),
    NAMED(0x4, XFEATURE_MASK_YMM),
    NAMED(0x8, XFEATURE_MASK_BNDREGS),
    NAMED(0x10, XFEATURE_MASK_BNDCSR),
    NAMED(0xe0, XFEATURE_MASK_AVX512),
    NAMED(0x200, XFEATURE_MASK_PKRU),
    NAMED(0x60000, XFEATURE_MASK_XTILE),
    NAMED(0x20000, XFEATURE_MASK_XTILE_CFG),
    NAMED(0x40000, XFEATURE_MASK_XTILE_DATA),
    NAMED(0x80000, XFEATURE_MASK_APX),
    END("XFEATURE_MASK_???"),
};
static const struct constant shadow_stack_features[] = {
    NAMED(0x1, ARCH_SHSTK_SHSTK),
    NAMED(0x2, ARCH_SHSTK_WRSS),
    END("ARCH_SHSTK_???"),
};
static const struct constant personalities[] = {
    FIELD(0xff, 0, PER_LINUX),
    FIELD(0xff, 0x6, PER_BSD),
    FIELD(0xff, 0x8, PER_LINUX32),
    FIELD(0xff, 0xc, PER_RISCOS),
    FIELD(0xff, 0xf, PER_OSF4),
    FIELD(0xff, 0x10, PER_HPUX),
    NAMED(0x20000, UNAME26),
    NAMED(0x40000, ADDR_NO_RANDOMIZE),
    NAMED(0x80000, FDPIC_FUNCPTRS),
    NAMED(0x100000, MMAP_PAGE_ZERO),
    NAMED(0x200000, ADDR_COMPAT_LAYOUT),
    NAMED(0x400000, READ_IMPLIES_EXEC),
    NAMED(0x800000, ADDR_LIMIT_32BIT),
    NAMED(0x1000000, SHORT_INODE),
    NAMED(0x2000000, WHOLE_SECONDS),
    NAMED(0x4000000, STICKY_TIMEOUTS),
    NAMED(0x8000000, ADDR_LIMIT_3GB),
    END("PER_???"),
};

static const struct type column = {.format = FORMAT_MASK, .size = 4};
const struct type type_user_desc = {
    STRUCT(ID(entry_number), VALUE(base_addr, &column), VALUE(limit, &column),
           VALUE(bits, BIT_FIELDS(4, segment_bits), ONLY(WIDE)),
           VALUE(bits, BIT_FIELDS(4, segment_bits_i386), ONLY(I386)))};

#define FEATURES OUT(features, FLAGS_OF(8, feature_masks))
#define FEATURE VALUE(feature, ENUM_OF(WORD, features))
#define SHADOW_STACK VALUE(features, FLAGS_OF(WORD, shadow_stack_features))

static const struct constant options[] = {
    NAMED(0x1001, ARCH_SET_GS),
    NAMED(0x1002, ARCH_SET_FS),
    COMMAND(0x1003, ARCH_GET_FS, OUT(addr, &type_address)),
    COMMAND(0x1004, ARCH_GET_GS, OUT(addr, &type_address)),
    COMMAND(0x1011, ARCH_GET_CPUID, NO_ARGUMENTS),
    COMMAND(0x1012, ARCH_SET_CPUID, RAW(enabled)),
    COMMAND(0x1021, ARCH_GET_XCOMP_SUPP, FEATURES),
    COMMAND(0x1022, ARCH_GET_XCOMP_PERM, FEATURES),
    COMMAND(0x1023, ARCH_REQ_XCOMP_PERM, FEATURE),
    COMMAND(0x1024, ARCH_GET_XCOMP_GUEST_PERM, FEATURES),
    COMMAND(0x1025, ARCH_REQ_XCOMP_GUEST_PERM, FEATURE),
    NAMED(0x2001, ARCH_MAP_VDSO_X32),
    NAMED(0x2002, ARCH_MAP_VDSO_32),
    NAMED(0x2003, ARCH_MAP_VDSO_64),
    COMMAND(0x4001, ARCH_GET_UNTAG_MASK, OUT(mask, &type_raw)),
    COMMAND(0x4002, ARCH_ENABLE_TAGGED_ADDR, SIZE(bits)),
    COMMAND(0x4003, ARCH_GET_MAX_TAG_BITS, OUT(bits, &type_size)),
    COMMAND(0x4004, ARCH_FORCE_TAGGED_SVA, NO_ARGUMENTS),
    COMMAND(0x5001, ARCH_SHSTK_ENABLE, SHADOW_STACK),
    COMMAND(0x5002, ARCH_SHSTK_DISABLE, SHADOW_STACK),
    COMMAND(0x5003, ARCH_SHSTK_LOCK, SHADOW_STACK),
    COMMAND(0x5004, ARCH_SHSTK_UNLOCK, SHADOW_STACK),
    COMMAND(0x5005, ARCH_SHSTK_STATUS, OUT(features, FLAGS_OF(WORD, shadow_stack_features))),
    END("ARCH_???"),
};

/* These have no names. Reading gives the processor's descriptors, not struct user_desc. */
#define READS_TABLE OUT(ptr, &type_hex_bytes, LEN_RESULT(2)), SIZE(bytecount)
#define WRITES_ENTRY IN(ptr, &type_user_desc, LEN(2)), SIZE(bytecount)

static const struct constant table_functions[] = {
    COMMAND(0, read, READS_TABLE),
    COMMAND(1, old_write, WRITES_ENTRY),
    COMMAND(2, read_default, READS_TABLE),
    COMMAND(0x11, write, WRITES_ENTRY),
    END(NULL),
};

CALL(arch_prctl, 0, 0, ENUM(code, options), SWITCH(0, options), RAW(addr));
CALL(personality, 0, 0, HEX(persona, IF_EQUAL(0, UINT32_MAX, UINT32_MAX)),
     FLAGS(persona, personalities, AT(0), IF_DIFFERENT(0, UINT32_MAX, UINT32_MAX)),
     RESULT(&type_raw), NOTE(previous, FLAGS_OF(4, personalities)));
CALL(get_thread_area, 0, 0, OUT(u_info, &type_user_desc));
CALL(set_thread_area, 0, 0, IN(u_info, &type_user_desc),
     NOTE(entry_number, IRREGULAR(show_segment_entry)));
CALL(modify_ldt, 0, 0, RESULT(&type_int), INT(func), SWITCH(0, table_functions), ADDRESS(ptr),
     SIZE(bytecount));
