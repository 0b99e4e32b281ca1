"""For gdb: prints a line for each frame at the first getppid, as stacks.bats makes them too."""
import gdb

gdb.execute("handle SIGSEGV nostop noprint pass", to_string=True)
gdb.execute("set backtrace past-main on")
gdb.execute("catch syscall getppid", to_string=True)
gdb.execute("run", to_string=True)
frame = gdb.newest_frame()
while frame:
    place = frame.find_sal()
    if frame.type() != gdb.TAILCALL_FRAME:
        own = place.symtab and not gdb.solib_name(frame.pc())
        name = f" {frame.name().split('(')[0]}:{place.line}" if own else ""
        print(f"frame {frame.pc() % 4096}{name}")
    frame = frame.older()
