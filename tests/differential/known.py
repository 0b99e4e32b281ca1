"""Every way in which two listings may differ, each with its reason. All else must be identical.

A pattern is applied to the whole text of a task's calls, or of its signals, in which each line ends
with a newline. Tasks' ids are masked afterwards.
"""

import re
from pathlib import Path

STRING = r'"(?:\\.|[^"\\\n])*"(?:\.\.\.)?'
GO_THREAD = r"rt_sigprocmask\(SIG_SETMASK, ~\[\], .*\nclone\(.*\nrt_sigprocmask\(.*\n"
SHARED_FOLDERS = "|".join(re.escape(str(folder)) for folder in [*Path.cwd().parents, "/proc"])

# Where sctrace prints something else on purpose: the workload, strace's line, and sctrace's.
# The comparison fails if that workload does not show it, so none outlives its cause.
DECODING = [
    # A name of 15 bytes fills the kernel's field. strace marks it as cut even if it ends there.
    ("python3", 'prctl(PR_SET_NAME, "exactly-fifteen"...) = 0', 'prctl(PR_SET_NAME, "exactly-fifteen") = 0'),
]

# What strace 6.1 leaves raw, and sctrace decodes: a pattern for both forms, and what is compared.
RAW_IN_STRACE = [
    (r"^rseq\(0x\w+, 0x20, ", "rseq(AREA, 32, "),
    (r"^rseq\(\{cpu_id_start=0, cpu_id=\w+, rseq_cs=NULL, .*\}, 32, ", "rseq(AREA, 32, "),
]

# What differs between two runs of any program, under the same tracer too: a pattern and its mask.
RANDOM = [
    # Addresses, and the padding before the result, which depends on their width.
    (r"\b0x[0-9a-f]{7,}\b", "ADDRESS"),
    (r"\) += ", ") = "),
    # Ids that are not those of traced tasks.
    (r"\b(st_ino|stx_ino|d_ino|d_off)=\d+", r"\1=ID"),
    (r"^(getppid\(\) =) \d+", r"\1 ID"),
    (r"^(getsockname\(.*sin_port=htons)\(\d+\)", r"\1(ID)"),
    # Times.
    (r" /\* (\d{4}-\d\d-\d\dT[^*]*|[\d.]+ s) \*/", " /* TIME */"),
    (r"\b(st_[amc]time(?:_nsec)?|si_[us]time)=\d+(?: /\* TIME \*/)?", r"\1=TIME"),
    (r"\b(stx_.time|ru_.time)=\{[^}]*\}", r"\1=TIME"),
    (r"\{tv_sec=\d{10}, tv_(.)sec=\d+\}", r"{tv_sec=TIME, tv_\1sec=TIME}"),
    # The result is that of whichever call the signal came after.
    (r"^(rt_sigreturn\(.*\) =) .*", r"\1 EARLIER"),
    # SIGCHLD may come just after the kernel has looked for the child. The wait is then made again.
    (r"^wait4\(.* = \? ERESTARTSYS .*\n", ""),
    # Random data. glibc's mkstemp draws again when a number would bias the name.
    (rf"^getrandom\({STRING}", "getrandom(RANDOM"),
    (r"^(getrandom\(RANDOM, 8, GRND_NONBLOCK\) = 8\n)+(?=openat\(.*O_EXCL)", ""),
    # The state of the whole machine, and of folders in which other programs make files.
    (r"\b(f_bfree|f_bavail|f_ffree|uptime|freeram|sharedram|bufferram|freeswap|procs)=\d+", r"\1=STATE"),
    (r"\bloads=\[[^]]*\]", "loads=STATE"),
    (rf'^(.*"(?:{SHARED_FOLDERS})/?", .*st_nlink=)\d+(.*st_blocks=)\d+', r"\1STATE\2STATE"),
    (rf'^(.*"(?:{SHARED_FOLDERS})/?", .*st_size=)\d+', r"\1STATE"),
]

# The same, for one workload.
RANDOM_IN = {
    "git": [
        (r"(tmp_obj_|\.git/t)[A-Za-z0-9]{6}\b", r"\1RANDOM"),
        # The index holds the files' times and inodes, and ends with a checksum of them.
        (rf'^(write\(\d+, "DIRC.*\nwrite\(\d+, ){STRING}(, 20\))', r"\1CHECKSUM\2"),
        (r'"DIRC(?:\\.|[^"\\])*"', "INDEX"),
    ],
    "redis-server": [
        # The file with its pid, whose length varies.
        (r'^write\((\d+), "\d+\\n", \d+\) = \d+', r"write(\1, PID)"),
        # A line of the log begins with the pid and the time.
        (r'^write\(1, "\d+:[CM] .*', "write(1, LOG_LINE)"),
        # A timer ends the wait each second, and until it is paused the server then looks at its size.
        (r"^epoll_wait\(\d+, \[\], .* = 0\n", ""),
        (r'^openat\(AT_FDCWD, "/proc/self/stat".*\nread\(.*\nclose\(.*\n', ""),
        (r"^(epoll_wait\(.*, )\d+\)", r"\1TIME)"),
    ],
    "Go": [
        # The scheduler starts a thread whenever a call seems slow to it. The first is always there.
        (rf"({GO_THREAD})((?s:.*))", lambda found: found[1] + re.sub(GO_THREAD, "", found[2])),
    ],
}

# Workloads of which only the first task is compared.
FIRST_TASK_ONLY = {
    # The other threads are the scheduler's, and it decides their number and who starts them.
    "Go",
}
