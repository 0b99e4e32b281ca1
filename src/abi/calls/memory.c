/* The address space. */
#include "abi/calls/memory.h"

#include "abi/calls/forms.h"
#include "abi/calls/transfer.h"
#include "abi/row.h"

enum { REMAP_TO_FIXED_PLACE = 0x3, REMAP_WITH_HINT = 0x5 };

#define HUGE_PAGES(order)                                                                     \
    {                                                                                         \
        .name = #order "<<MAP_HUGE_SHIFT", .value = UINT64_C(order) << 26, .mask = 0xfc000000 \
    }

static const struct constant protections[] = {
    NAMED(0, PROT_NONE),
    NAMED(0x1, PROT_READ),
    NAMED(0x2, PROT_WRITE),
    NAMED(0x4, PROT_EXEC),
    NAMED(0x8, PROT_SEM),
    NAMED_IN(AARCH64, 0x10, PROT_BTI),
    NAMED_IN(AARCH64, 0x20, PROT_MTE),
    NAMED(0x1000000, PROT_GROWSDOWN),
    NAMED(0x2000000, PROT_GROWSUP),
    END("PROT_???"),
};
static const struct constant map_flags[] = {
    FIELD(0xf, 0, MAP_FILE),
    FIELD(0xf, 0x1, MAP_SHARED),
    FIELD(0xf, 0x2, MAP_PRIVATE),
    FIELD(0xf, 0x3, MAP_SHARED_VALIDATE),
    FIELD(0xf, 0x8, MAP_DROPPABLE),
    NAMED(0x10, MAP_FIXED),
    NAMED(0x20, MAP_ANONYMOUS),
    NAMED_IN(X86, 0x40, MAP_32BIT),
    NAMED_IN(X86, 0x80, MAP_ABOVE4G),
    NAMED(0x4000, MAP_NORESERVE),
    NAMED(0x8000, MAP_POPULATE),
    NAMED(0x10000, MAP_NONBLOCK),
    NAMED(0x100, MAP_GROWSDOWN),
    NAMED(0x800, MAP_DENYWRITE),
    NAMED(0x1000, MAP_EXECUTABLE),
    NAMED(0x2000, MAP_LOCKED),
    NAMED(0x20000, MAP_STACK),
    NAMED(0x40000, MAP_HUGETLB),
    NAMED(0x80000, MAP_SYNC),
    NAMED(0x100000, MAP_FIXED_NOREPLACE),
    HUGE_PAGES(21),
    HUGE_PAGES(30),
    END("MAP_???"),
};
static const struct constant remap_flags[] = {
    NAMED(0x1, MREMAP_MAYMOVE),
    NAMED(0x2, MREMAP_FIXED),
    NAMED(0x4, MREMAP_DONTUNMAP),
    END("MREMAP_???"),
};
static const struct constant sync_flags[] = {
    NAMED(0x1, MS_ASYNC),
    NAMED(0x2, MS_INVALIDATE),
    NAMED(0x4, MS_SYNC),
    END("MS_???"),
};
static const struct constant advice[] = {
    NAMED(0, MADV_NORMAL),          NAMED(1, MADV_RANDOM),
    NAMED(2, MADV_SEQUENTIAL),      NAMED(3, MADV_WILLNEED),
    NAMED(4, MADV_DONTNEED),        NAMED(8, MADV_FREE),
    NAMED(9, MADV_REMOVE),          NAMED(10, MADV_DONTFORK),
    NAMED(11, MADV_DOFORK),         NAMED(100, MADV_HWPOISON),
    NAMED(101, MADV_SOFT_OFFLINE),  NAMED(12, MADV_MERGEABLE),
    NAMED(13, MADV_UNMERGEABLE),    NAMED(14, MADV_HUGEPAGE),
    NAMED(15, MADV_NOHUGEPAGE),     NAMED(16, MADV_DONTDUMP),
    NAMED(17, MADV_DODUMP),         NAMED(18, MADV_WIPEONFORK),
    NAMED(19, MADV_KEEPONFORK),     NAMED(20, MADV_COLD),
    NAMED(21, MADV_PAGEOUT),        NAMED(22, MADV_POPULATE_READ),
    NAMED(23, MADV_POPULATE_WRITE), NAMED(24, MADV_DONTNEED_LOCKED),
    NAMED(25, MADV_COLLAPSE),       NAMED(102, MADV_GUARD_INSTALL),
    NAMED(103, MADV_GUARD_REMOVE),  END("MADV_???"),
};
static const struct constant lock_flags[] = {
    NAMED(0x1, MLOCK_ONFAULT),
    END("MLOCK_???"),
};
static const struct constant lock_all_flags[] = {
    NAMED(0x1, MCL_CURRENT),
    NAMED(0x2, MCL_FUTURE),
    NAMED(0x4, MCL_ONFAULT),
    END("MCL_???"),
};
static const struct constant key_rights[] = {
    NAMED(0x1, PKEY_DISABLE_ACCESS),
    NAMED(0x2, PKEY_DISABLE_WRITE),
    END("PKEY_???"),
};
static const struct constant barrier_commands[] = {
    NAMED(0, MEMBARRIER_CMD_QUERY),
    NAMED(0x1, MEMBARRIER_CMD_GLOBAL),
    NAMED(0x2, MEMBARRIER_CMD_GLOBAL_EXPEDITED),
    NAMED(0x4, MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED),
    NAMED(0x8, MEMBARRIER_CMD_PRIVATE_EXPEDITED),
    NAMED(0x10, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED),
    NAMED(0x20, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE),
    NAMED(0x40, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE),
    NAMED(0x80, MEMBARRIER_CMD_PRIVATE_EXPEDITED_RSEQ),
    NAMED(0x100, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_RSEQ),
    NAMED(0x200, MEMBARRIER_CMD_GET_REGISTRATIONS),
    END("MEMBARRIER_CMD_???"),
};
static const struct constant barrier_flags[] = {
    NAMED(0x1, MEMBARRIER_CMD_FLAG_CPU),
    END("MEMBARRIER_CMD_FLAG_???"),
};
static const struct constant barrier_queries[] = {
    COMMAND(0, MEMBARRIER_CMD_QUERY, RESULT(&type_raw),
            NOTE(commands, FLAGS_OF(4, barrier_commands), IF_RESULT)),
    END(NULL),
};

static const struct constant shadow_stack_flags[] = {
    NAMED(0x1, SHADOW_STACK_SET_TOKEN),
    END("SHADOW_STACK_???"),
};
static const struct constant fault_flags[] = {
    NAMED(0x1, UFFD_USER_MODE_ONLY),
    NAMED(0x800, O_NONBLOCK),
    NAMED(0x80000, O_CLOEXEC),
    END("UFFD_???"),
};

#define REMOTE IN(remote_iov, &type_unfilled_iovecs, LEN(4)), SIZE(riovcnt), SIZE(flags)
#define RANGE ADDRESS(addr), SIZE(length)
#define PROTECTION VALUE(prot, FLAGS_OF(WORD, protections))
#define MAPPING \
    RANGE, PROTECTION, VALUE(flags, FLAGS_OF(WORD, map_flags)), FD(fd), RESULT(&type_raw)

CALL(brk, CLASS_MEMORY, 0, ADDRESS(addr), RESULT(&type_raw));
CALL(mmap, CLASS_DESC | CLASS_MEMORY, 0, ARGUMENT_BLOCK(6, ONLY(I386)), MAPPING, RAW(offset));
CALL(mmap2, CLASS_DESC | CLASS_MEMORY, 0, MAPPING, VALUE(offset, SHOWN_BY(WORD, show_page_offset)));
CALL(munmap, CLASS_MEMORY, 0, RANGE);
CALL(mlock, CLASS_MEMORY, 0, RANGE);
CALL(munlock, CLASS_MEMORY, 0, RANGE);
CALL(mremap, CLASS_MEMORY, 0, ADDRESS(old_address), SIZE(old_size), SIZE(new_size),
     VALUE(flags, FLAGS_OF(WORD, remap_flags)),
     ADDRESS(new_address, IF_EQUAL(3, REMAP_TO_FIXED_PLACE, REMAP_TO_FIXED_PLACE)),
     ADDRESS(new_address, AT(4),
             IF_EQUAL(3, REMAP_TO_FIXED_PLACE | REMAP_WITH_HINT, REMAP_WITH_HINT)),
     RESULT(&type_raw));
CALL(mprotect, CLASS_MEMORY, 0, RANGE, PROTECTION);
CALL(pkey_mprotect, CLASS_MEMORY, 0, RANGE, PROTECTION, INT(pkey));
CALL(pkey_alloc, 0, 0, RAW(flags), VALUE(access_rights, FLAGS_OF(WORD, key_rights)));
CALL(pkey_free, 0, 0, INT(pkey));
CALL(mseal, CLASS_MEMORY, 0, RANGE, RAW(flags));
CALL(msync, CLASS_MEMORY | CLASS_SYNC, 0, RANGE, FLAGS(flags, sync_flags));
CALL(madvise, CLASS_MEMORY, 0, RANGE, ENUM(advice, advice));
CALL(mlock2, CLASS_MEMORY, 0, RANGE, FLAGS(flags, lock_flags));
CALL(mlockall, CLASS_MEMORY, 0, FLAGS(flags, lock_all_flags));
CALL(membarrier, 0, 0, ENUM(cmd, barrier_commands), FLAGS(flags, barrier_flags),
     SWITCH(0, barrier_queries), INT(cpu_id, IF_SET(1, 0x1)));

CALL(munlockall, CLASS_MEMORY, 0, NO_ARGUMENTS);
CALL(mincore, CLASS_MEMORY, 0, RANGE,
     VALUE(vec, MEASURED(OUT, ARRAY_OF(SHOWN_BY(1, show_residence), 0), 1, show_per_page)));
CALL(remap_file_pages, CLASS_MEMORY, 0, RANGE, PROTECTION, SIZE(pgoff), FLAGS(flags, map_flags));
CALL(map_shadow_stack, CLASS_MEMORY, 0, RANGE, FLAGS(flags, shadow_stack_flags), RESULT(&type_raw));
CALL(userfaultfd, CLASS_DESC, RETURNS_FD, FLAGS(flags, fault_flags));

CALL(process_vm_readv, 0, 0, PID(pid), OUT(local_iov, &type_iovecs, LEN(2)), UINT(liovcnt), REMOTE);
CALL(process_vm_writev, 0, 0, PID(pid), IN(local_iov, &type_iovecs, LEN(2)), UINT(liovcnt), REMOTE);
CALL(process_madvise, CLASS_DESC, 0, FD(pidfd), IN(iovec, &type_unfilled_iovecs, LEN(2)),
     UINT(vlen), ENUM(advice, advice), HEX(flags));
CALL(process_mrelease, CLASS_DESC, 0, FD(pidfd), HEX(flags));
