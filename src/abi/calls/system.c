/* The machine as a whole. */
#include "abi/calls/forms.h"
#include "abi/row.h"

static const struct constant random_flags[] = {
    NAMED(0x1, GRND_NONBLOCK),
    NAMED(0x2, GRND_RANDOM),
    NAMED(0x4, GRND_INSECURE),
    END("GRND_???"),
};

static const struct constant module_flags[] = {
    NAMED(0x1, MODULE_INIT_IGNORE_MODVERSIONS),
    NAMED(0x2, MODULE_INIT_IGNORE_VERMAGIC),
    NAMED(0x4, MODULE_INIT_COMPRESSED_FILE),
    END("MODULE_INIT_???"),
};
static const struct constant removal_flags[] = {
    NAMED(0x800, O_NONBLOCK),
    NAMED(0x200, O_TRUNC),
    END("O_???"),
};
static const struct constant kexec_flags[] = {
    FIELD(0xffff0000, 0, KEXEC_ARCH_DEFAULT),
    FIELD(0xffff0000, 0x30000, KEXEC_ARCH_386),
    FIELD(0xffff0000, 0x3e0000, KEXEC_ARCH_X86_64),
    NAMED(0x1, KEXEC_ON_CRASH),
    NAMED(0x2, KEXEC_PRESERVE_CONTEXT),
    NAMED(0x4, KEXEC_UPDATE_ELFCOREHDR),
    NAMED(0x8, KEXEC_CRASH_HOTPLUG_SUPPORT),
    END("KEXEC_???"),
};
static const struct constant kexec_file_flags[] = {
    NAMED(0x1, KEXEC_FILE_UNLOAD),
    NAMED(0x2, KEXEC_FILE_ON_CRASH),
    NAMED(0x4, KEXEC_FILE_NO_INITRAMFS),
    NAMED(0x8, KEXEC_FILE_DEBUG),
    NAMED(0x10, KEXEC_FILE_NO_CMA),
    NAMED(0x20, KEXEC_FILE_FORCE_DTB),
    END("KEXEC_FILE_???"),
};
static const struct constant reboot_magic[] = {
    NAMED(0xfee1dead, LINUX_REBOOT_MAGIC1),  NAMED(0x28121969, LINUX_REBOOT_MAGIC2),
    NAMED(0x5121996, LINUX_REBOOT_MAGIC2A),  NAMED(0x16041998, LINUX_REBOOT_MAGIC2B),
    NAMED(0x20112000, LINUX_REBOOT_MAGIC2C), END("LINUX_REBOOT_MAGIC_???"),
};
static const struct constant reboot_commands[] = {
    NAMED(0x1234567, LINUX_REBOOT_CMD_RESTART),
    NAMED(0xcdef0123, LINUX_REBOOT_CMD_HALT),
    NAMED(0x89abcdef, LINUX_REBOOT_CMD_CAD_ON),
    NAMED(0, LINUX_REBOOT_CMD_CAD_OFF),
    NAMED(0x4321fedc, LINUX_REBOOT_CMD_POWER_OFF),
    NAMED(0xa1b2c3d4, LINUX_REBOOT_CMD_RESTART2),
    NAMED(0xd000fce2, LINUX_REBOOT_CMD_SW_SUSPEND),
    NAMED(0x45584543, LINUX_REBOOT_CMD_KEXEC),
    END("LINUX_REBOOT_CMD_???"),
};
static const struct constant log_levels[] = {
    NAMED(0, LOGLEVEL_EMERG), NAMED(1, LOGLEVEL_ALERT),   NAMED(2, LOGLEVEL_CRIT),
    NAMED(3, LOGLEVEL_ERR),   NAMED(4, LOGLEVEL_WARNING), NAMED(5, LOGLEVEL_NOTICE),
    NAMED(6, LOGLEVEL_INFO),  NAMED(7, LOGLEVEL_DEBUG),   END(NULL),
};

#define RESTART_WITH_COMMAND 0xa1b2c3d4
#define LOG_TEXT OUT_BYTES(bufp, LEN_RESULT(2)), INT(len)

static const struct constant log_actions[] = {
    COMMAND(0, SYSLOG_ACTION_CLOSE, NO_ARGUMENTS),
    COMMAND(1, SYSLOG_ACTION_OPEN, NO_ARGUMENTS),
    COMMAND(2, SYSLOG_ACTION_READ, LOG_TEXT),
    COMMAND(3, SYSLOG_ACTION_READ_ALL, LOG_TEXT),
    COMMAND(4, SYSLOG_ACTION_READ_CLEAR, LOG_TEXT),
    COMMAND(5, SYSLOG_ACTION_CLEAR, NO_ARGUMENTS),
    COMMAND(6, SYSLOG_ACTION_CONSOLE_OFF, NO_ARGUMENTS),
    COMMAND(7, SYSLOG_ACTION_CONSOLE_ON, NO_ARGUMENTS),
    COMMAND(8, SYSLOG_ACTION_CONSOLE_LEVEL, ADDRESS(bufp), VALUE(level, ANNOTATED(4, log_levels))),
    COMMAND(9, SYSLOG_ACTION_SIZE_UNREAD, NO_ARGUMENTS),
    COMMAND(10, SYSLOG_ACTION_SIZE_BUFFER, NO_ARGUMENTS),
    END("SYSLOG_ACTION_???"),
};

static const struct type kexec_segment = {
    STRUCT(ADDRESS(buf), SIZE(bufsz), ADDRESS(mem), SIZE(memsz))};

#define UTSNAME(size)                                                               \
    VALUE(sysname, CHARS(size)), VALUE(nodename, CHARS(size)),                      \
        VALUE(release, CHARS(size), VERBOSE), VALUE(version, CHARS(size), VERBOSE), \
        VALUE(machine, CHARS(size), VERBOSE)

static const struct type utsname = {STRUCT(UTSNAME(65), VALUE(domainname, CHARS(65), VERBOSE))};
static const struct type old_utsname = {STRUCT(UTSNAME(65))};
static const struct type oldest_utsname = {STRUCT(UTSNAME(9))};
static const struct type sysinfo = {
    STRUCT(SIZE(uptime), VALUE(loads, ARRAY_OF(&type_size, 3)), SIZE(totalram), SIZE(freeram),
           SIZE(sharedram), SIZE(bufferram), SIZE(totalswap), SIZE(freeswap), U16(procs),
           SIZE(totalhigh), SIZE(freehigh), UINT(mem_unit))};

CALL(uname, 0, 0, OUT(buf, &utsname));
CALL(olduname, 0, 0, OUT(buf, &old_utsname));
CALL(oldolduname, 0, 0, OUT(buf, &oldest_utsname));
CALL(sethostname, 0, 0, IN_BYTES(name, LEN_INT(1)), UINT(len));
CALL(setdomainname, 0, 0, IN_BYTES(name, LEN_INT(1)), UINT(len));
CALL(sysinfo, 0, 0, OUT(info, &sysinfo));
CALL_WITH(getrandom, 0, 0,
          (MOVES(BUFFER, NO_ARGUMENT, NO_ARGUMENT, 1, NO_ARGUMENT), FINISHED_BY(getrandom)),
          OUT(buf, &type_hex_bytes, LEN_RESULT(1)), SIZE(buflen), FLAGS(flags, random_flags));
CALL(acct, CLASS_FILE, 0, PATH(path));

CALL(vhangup, 0, 0, NO_ARGUMENTS);

CALL(init_module, 0, 0, ADDRESS(module_image), SIZE(len), STRING(param_values));
CALL(finit_module, CLASS_DESC, 0, FD(fd), STRING(param_values), FLAGS(flags, module_flags));
CALL(delete_module, 0, 0, STRING(name), FLAGS(flags, removal_flags));
CALL(ioperm, 0, 0, RAW(from), RAW(num), INT(turn_on));
CALL(iopl, 0, 0, INT(level));
CALL(kexec_load, 0, 0, ADDRESS(entry), SIZE(nr_segments),
     IN(segments, ARRAY_OF(&kexec_segment, 0), LEN(1)), VALUE(flags, FLAGS_OF(WORD, kexec_flags)));
CALL(kexec_file_load, CLASS_DESC, 0, FD(kernel_fd), FD(initrd_fd), SIZE(cmdline_len),
     IN_BYTES(cmdline, LEN(2)), VALUE(flags, FLAGS_OF(WORD, kexec_file_flags)));
CALL(reboot, 0, 0, ENUM(magic, reboot_magic), ENUM(magic2, reboot_magic),
     ENUM(cmd, reboot_commands), STRING(arg, IF_EQUAL(2, UINT32_MAX, RESTART_WITH_COMMAND)));
CALL(syslog, 0, 0, VALUE(type, ANNOTATED(4, log_actions)), SWITCH(0, log_actions), ADDRESS(bufp),
     INT(len));
