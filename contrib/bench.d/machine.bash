# What --all-cpus costs every other process. It needs root, and bpftrace needs tracefs mounted.
# shellcheck shell=bash disable=SC2034,SC2154 # Settings are shared with contrib/bench.

sections+=(machine)

# Each contender watches the machine from before the command starts, so its own start is not timed.
time_watched() {
    rm -f watcher.log
    case $contender in
    sctrace) "$build/sctrace" --all-cpus "${sctrace_options[@]}" -o trace 2>watcher.log & ;;
    bpf-count)
        bpftrace -e 'BEGIN { printf("measuring\n"); }
            tracepoint:raw_syscalls:sys_enter { @calls[args->id] = count(); }' &>watcher.log &
        ;;
    perf) perf record -a -e 'raw_syscalls:*' -o /dev/null -- sh -c 'echo measuring; exec sleep 600' &>watcher.log & ;;
    *) echo measuring >watcher.log ;;
    esac
    await grep -q measuring watcher.log
    time_command "$@"
}

section_machine() {
    local peer='' engines=(sctrace bpf-count bpftrace perf) sctrace_options options
    local large_dd=("${dd[@]}" "count=$(scaled 1000000)")
    can_use_bpftrace || { say "the section on the whole machine needs root and bpftrace" && return; }
    table ratios "One-byte dd while the whole machine is watched"
    sctrace_options=(-c)
    row "-c" time_watched "${large_dd[@]}"
    engines=(sctrace)
    table ratios "The same under other reports"
    for options in "-c -t fsync" --latency --cache; do
        read -ra sctrace_options <<<"$options"
        row "$options" time_watched "${large_dd[@]}"
    done

    local runs=1 seconds
    table figures "Peak resident memory of --all-cpus -c beside a busy dd, in MiB"
    "${dd[@]}" &
    for seconds in 2 20; do
        row "$seconds seconds" watch_for "$seconds"
    done
    end_background
}

watch_for() {
    [[ $contender == sctrace ]] || { echo - && return; }
    /usr/bin/time -f %M -o peak "$build/sctrace" --all-cpus -c --duration "$1" -o trace
    jq '. / 1024' peak
}
