# What the tests of the whole machine share. Each reads the final report in the file `trace`.
# shellcheck disable=SC2034,SC2154 # The tests read these variables, and start sets tracer.

AS_USER=(setpriv --reuid=65534 --regid=65534 --clear-groups)
DD=(dd if=/dev/zero status=none)
TRACEFS=/sys/kernel/tracing

need_machine() {
    ((EUID == 0)) || skip "only root may sample the kernel"
    need_perf_events
    skip_unless "this user may not measure all CPUs" "$PROGRAMS/can" count-all-cpus
    chmod a+x "$BATS_RUN_TMPDIR"
}

# In a mount namespace of its own, so that the machine stays as it is.
with_tracefs() {
    # shellcheck disable=SC2016 # The inner shell expands it.
    unshare --mount sh -c 'test -d "$0/events" || mount -t tracefs tracefs "$0" && exec "$@"' "$TRACEFS" "$@"
}

need_tracepoints() {
    with_tracefs test -d "$TRACEFS/events/syscalls" || skip "there are no tracepoints for calls"
}

has_ftrace() {
    with_tracefs head -n 1 "$TRACEFS/available_filter_functions" &>/dev/null
}

# Sets `device`. The kernel removes it when the test's descriptor closes.
make_loop_device() {
    truncate -s 64M backing
    device=$(losetup --find --show backing 2>/dev/null) || skip "no loop device can be made here"
    exec {device_fd}<"$device"
    losetup --detach "$device"
}

# watch_machine OPTIONS...: starts sctrace as `tracer`, and returns once it measures.
watch_machine() {
    start tracer sctrace --all-cpus "$@" -o trace
    wait_until has_line tracer.err 'measuring all CPUs'
}
