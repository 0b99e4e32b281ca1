/* Calls that the kernel has dropped or hardly keeps, and numbers that never had a call. */
#include "abi/row.h"

static const struct constant module_queries[] = {
    NAMED(1, QM_MODULES), NAMED(2, QM_DEPS), NAMED(3, QM_REFS),
    NAMED(4, QM_SYMBOLS), NAMED(5, QM_INFO), END("QM_???"),
};
static const struct constant virtual_8086_functions[] = {
    NAMED(0, VM86_PLUS_INSTALL_CHECK), NAMED(1, VM86_ENTER),    NAMED(2, VM86_ENTER_NO_BYPASS),
    NAMED(3, VM86_REQUEST_IRQ),        NAMED(4, VM86_FREE_IRQ), NAMED(5, VM86_GET_IRQ_BITS),
    NAMED(6, VM86_GET_AND_RESET_IRQ),  END("VM86_???"),
};
/* These have no names. */
static const struct constant file_system_queries[] = {
    COMMAND(1, index_of_name, STRING(fsname)),
    COMMAND(2, name_of_index, UINT(fs_index), OUT(buf, &type_string)),
    COMMAND(3, count, NO_ARGUMENTS),
    END(NULL),
};

static const struct type sysctl_request = {STRUCT(ADDRESS(name), INT(nlen), ADDRESS(oldval),
                                                  ADDRESS(oldlenp), ADDRESS(newval), SIZE(newlen))};

CALL(idle, 0, 0, NO_ARGUMENTS);
CALL(bdflush, 0, 0, INT(func), RAW(data));
CALL(create_module, 0, 0, STRING(name), SIZE(size), RESULT(&type_raw));
CALL(get_kernel_syms, 0, 0, ADDRESS(table));
CALL(query_module, 0, 0, STRING(name), ENUM(which, module_queries), ADDRESS(buf), SIZE(bufsize),
     OUT(needed, &type_size));
CALL(nfsservctl, 0, 0, INT(cmd), ADDRESS(argp), ADDRESS(resp));
CALL(_sysctl, 0, 0, IN(args, &sysctl_request));
CALL(lookup_dcookie, 0, 0, U64(cookie),
     VALUE(buffer, POINTER(OUT, &type_bytes, LEN_RESULT(2)), ONLY(WIDE)),
     VALUE(buffer, POINTER(OUT, &type_bytes, LEN_RESULT(3)), ONLY(I386)), SIZE(len));
CALL(uselib, CLASS_FILE, 0, PATH(library));
CALL(vm86, 0, 0, VALUE(fn, ENUM_OF(WORD, virtual_8086_functions)), RAW(arg));
CALL(vm86old, 0, 0, ADDRESS(info));
CALL(sysfs, 0, 0, INT(option), SWITCH(0, file_system_queries), RAW(arg1), RAW(arg2));

/* The registers that the program may have meant as arguments. */
#define TWO RAW(arg0), RAW(arg1)
#define THREE TWO, RAW(arg2)
#define FOUR THREE, RAW(arg3)
#define FIVE FOUR, RAW(arg4)

CALL(break, CLASS_MEMORY, RESERVED_ONLY, NO_ARGUMENTS);
CALL(stty, 0, RESERVED_ONLY, TWO);
CALL(gtty, 0, RESERVED_ONLY, TWO);
CALL(ftime, 0, RESERVED_ONLY, NO_ARGUMENTS);
CALL(prof, 0, RESERVED_ONLY, NO_ARGUMENTS);
CALL(lock, 0, RESERVED_ONLY, NO_ARGUMENTS);
CALL(mpx, 0, RESERVED_ONLY, NO_ARGUMENTS);
CALL(ulimit, 0, RESERVED_ONLY, TWO);
CALL(profil, 0, RESERVED_ONLY, FOUR);
CALL(getpmsg, CLASS_NET, RESERVED_ONLY, FIVE);
CALL(putpmsg, CLASS_NET, RESERVED_ONLY, FIVE);
CALL(afs_syscall, 0, RESERVED_ONLY, FIVE);
CALL(tuxcall, 0, RESERVED_ONLY, THREE);
CALL(security, 0, RESERVED_ONLY, THREE);
CALL(vserver, 0, RESERVED_ONLY, FIVE);
CALL(epoll_ctl_old, 0, RESERVED_ONLY, FOUR);
CALL(epoll_wait_old, 0, RESERVED_ONLY, FOUR);
