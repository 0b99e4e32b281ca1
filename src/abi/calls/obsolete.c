/* Calls that the kernel has dropped, or never had. */
#include "abi/row.h"

CALL(break, CLASS_MEMORY, 0, NO_ARGUMENTS);
CALL(stty, 0, 0, UNTYPED(2));
CALL(gtty, 0, 0, UNTYPED(2));
CALL(ftime, 0, 0, NO_ARGUMENTS);
CALL(prof, 0, 0, NO_ARGUMENTS);
CALL(lock, 0, 0, NO_ARGUMENTS);
CALL(mpx, 0, 0, NO_ARGUMENTS);
CALL(ulimit, 0, 0, UNTYPED(2));
CALL(profil, 0, 0, UNTYPED(4));
CALL(idle, 0, 0, NO_ARGUMENTS);
CALL(bdflush, 0, 0, UNTYPED(2));
CALL(create_module, 0, 0, UNTYPED(2));
CALL(get_kernel_syms, 0, 0, UNTYPED(1));
CALL(query_module, 0, 0, UNTYPED(5));
CALL(nfsservctl, 0, 0, UNTYPED(3));
CALL(getpmsg, CLASS_NET, 0, UNTYPED(5));
CALL(putpmsg, CLASS_NET, 0, UNTYPED(5));
CALL(afs_syscall, 0, 0, UNTYPED(5));
CALL(tuxcall, 0, 0, UNTYPED(3));
CALL(security, 0, 0, UNTYPED(3));
CALL(vserver, 0, 0, UNTYPED(5));
CALL(epoll_ctl_old, 0, 0, UNTYPED(4));
CALL(epoll_wait_old, 0, 0, UNTYPED(4));
CALL(_sysctl, 0, 0, UNTYPED(1));
CALL(lookup_dcookie, 0, 0, UNTYPED(3));
CALL(uselib, CLASS_FILE, 0, UNTYPED(1));
CALL(vm86, 0, 0, UNTYPED(5));
CALL(vm86old, 0, 0, UNTYPED(1));
CALL(sysfs, 0, 0, UNTYPED(3));
