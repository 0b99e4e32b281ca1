/* The machine as a whole. */
#include "abi/row.h"

CALL(acct, CLASS_FILE, 0, UNTYPED(1));
CALL(delete_module, 0, 0, UNTYPED(2));
CALL(finit_module, CLASS_DESC, 0, UNTYPED(3));
CALL(getrandom, 0, 0, UNTYPED(3));
CALL(init_module, 0, 0, UNTYPED(3));
CALL(ioperm, 0, 0, UNTYPED(3));
CALL(iopl, 0, 0, UNTYPED(1));
CALL(kexec_file_load, CLASS_DESC, 0, UNTYPED(5));
CALL(kexec_load, 0, 0, UNTYPED(4));
CALL(oldolduname, 0, 0, UNTYPED(1));
CALL(olduname, 0, 0, UNTYPED(1));
CALL(reboot, 0, 0, UNTYPED(4));
CALL(setdomainname, 0, 0, UNTYPED(2));
CALL(sethostname, 0, 0, UNTYPED(2));
CALL(sysinfo, 0, 0, UNTYPED(1));
CALL(syslog, 0, 0, UNTYPED(3));
CALL(uname, 0, 0, UNTYPED(1));
CALL(vhangup, 0, 0, NO_ARGUMENTS);
