/* The address space. */
#include "abi/row.h"

CALL(brk, CLASS_MEMORY, 0, UNTYPED(1));
CALL(mmap, CLASS_DESC | CLASS_MEMORY, 0, UNTYPED(6));
CALL(mmap2, CLASS_DESC | CLASS_MEMORY, 0, UNTYPED(6));
CALL(munmap, CLASS_MEMORY, 0, UNTYPED(2));
CALL(mremap, CLASS_MEMORY, 0, UNTYPED(5));
CALL(mprotect, CLASS_MEMORY, 0, UNTYPED(3));
CALL(msync, CLASS_MEMORY, 0, UNTYPED(3));
CALL(mincore, CLASS_MEMORY, 0, UNTYPED(3));
CALL(madvise, CLASS_MEMORY, 0, UNTYPED(3));
CALL(mlock, CLASS_MEMORY, 0, UNTYPED(2));
CALL(mlock2, CLASS_MEMORY, 0, UNTYPED(3));
CALL(mlockall, CLASS_MEMORY, 0, UNTYPED(1));
CALL(munlock, CLASS_MEMORY, 0, UNTYPED(2));
CALL(munlockall, CLASS_MEMORY, 0, NO_ARGUMENTS);
CALL(remap_file_pages, CLASS_MEMORY, 0, UNTYPED(5));
CALL(pkey_alloc, 0, 0, UNTYPED(2));
CALL(pkey_free, 0, 0, UNTYPED(1));
CALL(pkey_mprotect, CLASS_MEMORY, 0, UNTYPED(4));
CALL(mseal, CLASS_MEMORY, 0, UNTYPED(3));
CALL(map_shadow_stack, CLASS_MEMORY, 0, UNTYPED(3));
CALL(membarrier, 0, 0, UNTYPED(3));
CALL(userfaultfd, CLASS_DESC, RETURNS_FD, UNTYPED(1));
CALL(process_vm_readv, 0, 0, UNTYPED(6));
CALL(process_vm_writev, 0, 0, UNTYPED(6));
CALL(process_madvise, CLASS_DESC, 0, UNTYPED(5));
CALL(process_mrelease, CLASS_DESC, 0, UNTYPED(2));
