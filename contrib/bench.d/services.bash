# What the reports on services cost.
# shellcheck shell=bash disable=SC2034,SC2154 # Settings are shared with contrib/bench.

sections+=(services)

# The program's own measure, which a CPU of varying speed does not disturb.
share_held() {
    time_launched "$@" >/dev/null
    cat held
}

section_services() {
    local peer='' engines=(auto) sctrace_options options connections
    cat >deep.py <<END
import sys, time
def dive(depth):
    return dive(depth - 1) if depth else sum(i * i for i in range($(scaled 30000000)))
wall, cpu = time.perf_counter(), time.process_time()
dive(int(sys.argv[1]))
wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
print(100 * (wall / cpu - 1), file=open("held", "w"))
END
    table ratios "Profiling Python, with its frames"
    sctrace_options=(--profile)
    row "--profile" time_launched /usr/bin/python3 deep.py 0
    sctrace_options=(--profile -k)
    row "--profile -k, 60 frames deep" time_launched /usr/bin/python3 deep.py 57

    table figures "The time for which it stands still, in percent of its CPU time"
    sctrace_options=(--profile)
    row "--profile" share_held /usr/bin/python3 deep.py 0
    sctrace_options=(--profile -k)
    row "--profile -k, 60 frames deep" share_held /usr/bin/python3 deep.py 57

    table ratios "Reports on redis-server, attached: time for a GET"
    for options in -c --net --stalls; do
        sctrace_options=("$options")
        row "$options" time_redis attached
    done

    local runs=1
    sctrace_options=(--net)
    table figures "Peak resident memory under --net, in MiB"
    connections=$(scaled 100000)
    row "$connections short connections, at both ends" peak_memory /usr/bin/python3 -c "if 1:
        import socket
        server = socket.socket(socket.AF_UNIX)
        server.bind(''), server.listen()
        name = server.getsockname()
        for _ in range($connections):
            with socket.socket(socket.AF_UNIX) as client:
                client.connect(name), server.accept()[0].close()"
}
