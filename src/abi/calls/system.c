/* The machine as a whole. */
#include "abi/row.h"

static const struct constant random_flags[] = {
    NAMED(0x1, GRND_NONBLOCK),
    NAMED(0x2, GRND_RANDOM),
    NAMED(0x4, GRND_INSECURE),
    END("GRND_???"),
};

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
CALL(getrandom, 0, 0, OUT(buf, &type_hex_bytes, LEN_RESULT(1)), SIZE(buflen),
     FLAGS(flags, random_flags));
CALL(acct, CLASS_FILE, 0, PATH(path));

CALL(delete_module, 0, 0, UNTYPED(2));
CALL(finit_module, CLASS_DESC, 0, UNTYPED(3));
CALL(init_module, 0, 0, UNTYPED(3));
CALL(ioperm, 0, 0, UNTYPED(3));
CALL(iopl, 0, 0, UNTYPED(1));
CALL(kexec_file_load, CLASS_DESC, 0, UNTYPED(5));
CALL(kexec_load, 0, 0, UNTYPED(4));
CALL(reboot, 0, 0, UNTYPED(4));
CALL(syslog, 0, 0, UNTYPED(3));
CALL(vhangup, 0, 0, NO_ARGUMENTS);
