# What the fingers of a user of strace or truss type, and what such a user then expects.

load helpers

hangs_in_the_log() {
    mkfifo never
    start tracer sctrace --engine="$engine" -T -o log cat never
    wait_until has_line log '^openat\(AT_FDCWD, "never", O_RDONLY$'
    : >never
    finish "$tracer"
    assert_match "$(<log)" '^openat\(AT_FDCWD, "never", O_RDONLY\) += 3 <[0-9.]+>$'
    refute_match "$(<log)" 'unfinished|resumed|sleeping'
}

@test "the call in which a program hangs is in the file, and ends as one line" {
    each_engine hangs_in_the_log
}

@test "it is in JSON, in a pipe, with its stack, and in each task's own file" {
    mkfifo never
    while IFS=@ read -r options pattern; do
        rm -f log*
        # shellcheck disable=SC2086 # The options are several words.
        start tracer sctrace $options -t open cat never
        wait_until sh -c 'cat log* | grep -qE "$0"' "$pattern" 2>/dev/null
        : >never
        finish "$tracer"
        assert_equal "$(cat log* | grep -cE '("never".*"ret":|"never".* = |resumed>\) += )3')" 1
    done <<'END'
--json -o log@"type":"blocked".*"never"
-o |cat>log@"never", O_RDONLY <unfinished \.\.\.>$
-k -o log@"never", O_RDONLY <unfinished \.\.\.>$
-ff -o log@"never", O_RDONLY$
--slower-than 300ms -o log@"never", O_RDONLY$
END
}

@test "a call that other lines interrupt is in strace's two parts" {
    mkfifo go
    start tracer sctrace -f -o log -t read,wait sh -c 'read -r _ <go & wait; cat <go; :'
    exec 5>go
    wait_until has_line log 'read\(0, '
    echo >&5
    wait_until has_line log 'wait4\(-1, +<unfinished'
    printf abc >&5
    wait_until has_line log '"abc"'
    exec 5>&-
    finish "$tracer"
    assert_match "$(<log)" '^[0-9]+ +<\.\.\. wait4 resumed>\[\{WIFEXITED.*\], 0, NULL\) += [0-9]+$'
    assert_equal "$(grep -c '<unfinished \.\.\.>$' log)" "$(grep -c 'resumed>' log)"
    refute_match "$(grep -vE '^[0-9]+ +(---|\+\+\+) |\) += |<unfinished \.\.\.>$' log)" .
}

receives_after_blocking() {
    start tracer sctrace --engine="$engine" --quiet=exit -o log -t recvmsg,recvmmsg python3 -Ic '
import ctypes, socket, threading, time
ours, theirs = socket.socketpair()
def send():
    for text in "recvmsg", "recvmmsg":
        while text not in open("log").read(): time.sleep(0.01)
        theirs.send(b"for " + text.encode())
threading.Thread(target=send).start()
ours.recvmsg(20)
data = ctypes.create_string_buffer(20)
vector = (ctypes.c_size_t * 2)(ctypes.addressof(data), 20)
header = (ctypes.c_size_t * 8)(0, 0, ctypes.addressof(vector), 1)
ctypes.CDLL(None).recvmmsg(ours.fileno(), header, 1, 0, None)'
    finish "$tracer"
    assert_match "$(<log)" 'recvmsg\([0-9]+, \{msg_name=.*"for recvmsg".* = 11$'
    assert_match "$(<log)" 'recvmmsg\([0-9]+, \[\{msg_hdr=.*"for recvmmsg".* = 1$'
}

@test "a call that has blocked still shows the message that it got" {
    need python3
    each_engine receives_after_blocking
}

@test "a task's own file ends with a whole line when the limit on calls is reached" {
    mkfifo never go
    start tracer sctrace -ff -o log -P never -P go -t open --syscall-limit 1 \
        sh -c 'cat never & cat go; wait'
    wait_until sh -c 'cat log.* | grep -q never' 2>/dev/null
    : >go
    wait_until sh -c 'cat log.* | grep -q "never.* <unfinished ...>$"'
    : >never
    finish "$tracer"
}

@test "a hang that was attached to stays in the file when sctrace is killed" {
    start target sleep 1000
    wait_until is_blocked "$target" sleep
    attach "$target" -o log
    wait_until has_line log '^clock_nanosleep\(.*tv_sec=1000'
    kill -KILL "$tracer"
    finish "$tracer" 137
    has_line log '^clock_nanosleep\(.*tv_sec=1000'
    wait_until is_untraced "$target"
}

@test "truss's -v takes a joined set, and strace's still joins other letters" {
    for option in -vall -vfstat,open -fvfstat; do
        run -0 sctrace "$option" -t fstat cat /dev/null
        assert_match "$output" 'st_blksize='
    done
    run -0 sctrace -vopen -t fstat cat /dev/null
    refute_match "$output" 'st_blksize='
    assert_refused 125 "'raed'" -vopen,raed true
    assert_equal "$(ls)" ""
    sctrace -vfo log -t fstat cat /dev/null
    assert_match "$(<log)" '^[0-9]+ .*st_blksize='
}

@test "a line that only truss or strace would take leads to the equivalent" {
    while IFS=@ read -r status typed equivalent; do
        # shellcheck disable=SC2086 # These are several words.
        assert_refused "$status" "would do is .sctrace $equivalent.$" $typed
    done <<'END'
125@-rall -wall -vall -o out ls@--read=all --write=all --verbose=all --output=out ls
125@-aef ls@--exec-args --exec-env -f ls
125@-fl -o out ls@-f --output=out ls
125@-xopen ls@--raw=open ls
125@-s!all ls@'--signal=!all' ls
125@-E ls -l@-T ls -l
125@-D -p 1@--thread-deltas -p 1
125@-S ls@--signal=none ls
125@-u libc:malloc,free ls@-C --funcs=libc:malloc,libc:free ls
127@-w 1,2 ls@--write=1,2 ls
127@-p 1 2@-p 1,2
127@-t sleep 1@--timestamps sleep 1
125@-tfo out ls@-fo out --timestamps ls
END
    assert_equal "$(ls)" ""
    assert_refused 127 'command not found$' -f no-such-command
    assert_refused 125 'see --help.$' -t stat --no-such-option ls
    assert_refused 125 "did you mean '--follow-forks'" --follow true
}

@test "an exact name that matches nothing leads to the calls that do its work" {
    run -0 --separate-stderr sctrace -e trace=dup bash -c 'echo >&2'
    assert_one_notice "$stderr" 'no call matched.*-t dup. adds.* dup3'
}

@test "attaching counts the running children that are left out" {
    start parent sh -c 'sleep 1000 & sleep 1000 & exec sleep 1000'
    wait_until is_blocked "$parent" sleep
    need_attach
    run -0 --separate-stderr sctrace -o log --duration 1ms -p "$parent"
    assert_one_notice "$stderr" '2 running children are left out; --descendants'
    run -0 --separate-stderr sctrace -o log --duration 1ms --descendants -p "$parent"
    refute_match "$stderr" 'left out'
}

advises_on_leak_sanitizer() {
    run --separate-stderr sctrace --engine="$engine" -o log ../checked
    assert_one_notice "$stderr" 'LeakSanitizer.*add -E '
    sctrace --engine="$engine" -o log -E "$(sed -n 's/^sctrace: .*add -E //p' <<<"$stderr")" ../checked
}

@test "the advice for LeakSanitizer works" {
    need cc
    echo 'int main(void) { return 0; }' | cc -fsanitize=leak -o checked -x c -
    each_engine advises_on_leak_sanitizer
}

@test "--no-follow is advised only where it helps" {
    need python3
    local attempt='import ctypes; ctypes.CDLL(None).ptrace(0, 0, 0, 0)'
    run -0 --separate-stderr sctrace -o log python3 -Ic "$attempt"
    assert_one_notice "$stderr" 'only one tracer$'
    run -0 --separate-stderr sctrace -o log sh -c 'python3 -Ic "$0"; :' "$attempt"
    assert_one_notice "$stderr" 'only one tracer; try --no-follow'
}

@test "ids in nested pid namespaces are matched with the lines' ids, live and from a recording" {
    need_namespaces -Urpf unshare -pf true
    local options=(-f --quiet=sleeping --decode-pids=pidns -t 'fork,exec,wait')
    sctrace "${options[@]}" -C -o log --record run.sct unshare -Urpf unshare -pf sh -c '/bin/true; :'
    sctrace "${options[@]}" --from run.sct -o replayed
    for file in log replayed; do
        child=$(sed -n 's|^\([0-9]*\) .*execve("/bin/true".*|\1|p' $file)
        shell=$(sed -n 's|^\([0-9]*\) .*execve("[^"]*/sh".* = 0$|\1|p' $file)
        assert_match "$(<$file)" "^$shell +(v?fork|clone3?)\(.* = 2 /\* $child in strace's PID NS \*/$"
        assert_match "$(<$file)" "^$shell +wait4.* = 2 /\* $child in"
        assert_match "$(<$file)" "clone.* = 2 /\* $shell in"
    done
    assert_match "$(sctrace "${options[@]}" --from run.sct --json)" "\"ret\":2,\"ret_outer\":$child,"
}

shows_states() {
    sctrace --engine="$engine" -o log --decode-fds=eventfd,signalfd -t write,close python3 -Ic '
import ctypes, os
counter = os.eventfd(5)
for _ in range(3): os.eventfd_write(counter, 1)
for mask in 0x4002, -1: os.close(ctypes.CDLL(None).signalfd(-1, (ctypes.c_long * 16)(mask), 0))'
    assert_equal "$(grep -o 'eventfd-count=0x.' log | cut -dx -f2 | xargs)" '5 6 7'
    assert_match "$(<log)" '^close\([0-9]+<signalfd:\[INT TERM\]>\)'
    assert_match "$(<log)" '^close\([0-9]+<signalfd:~\[KILL STOP\]>\)'
}

@test "--decode-fds shows the states of eventfds and signalfds" {
    need python3
    each_engine shows_states
}

@test "strace's newer keys are taken" {
    run -0 sctrace -c -S wall-max -U wall-total,avg-wall,wall-min true
    assert_match "$output" '^work +time +mean +min$'
    run -0 sctrace --quiet=exits true
    refute_match "$output" 'exited'
}

@test "-p with a command traces both, and --duration ends only the command" {
    need_attach
    start_held target "$PROGRAMS/one_wait" epoll_wait
    sctrace -f -o log --duration 300ms -p "$target" sleep 1000
    assert_match "$(<log)" '^[0-9]+ +\+\+\+ killed by SIGTERM'
    is_untraced "$target"
    start tracer sctrace -f -o log -p "$target" sh -c 'exit 3'
    wait_until has_line tracer.err "sh has exited; waiting for $target "
    release
    finish "$target"
    finish "$tracer" 3
    assert_match "$(<log)" "^$target +\+\+\+ exited with 0"
    assert_refused 125 'such process' -p "$(</proc/sys/kernel/pid_max)" touch ran
    assert_refused 125 'not both' --kill-on-exit -p $$ touch ran
    [[ ! -e ran ]]
}

@test "with -D the command has sctrace's pid and parent, and its end follows the output" {
    start command sctrace -D -c -o log sh -c 'echo $$ $PPID; cat /proc/$$/task/$$/children; exit 3'
    finish "$command" 3
    assert_match "$(<command.out)" "^$command $BASHPID$"
    assert_match "$(<log)" 'SCORE'
    run -0 sctrace -D -o log python3 -Ic 'import os
try: os.wait()
except ChildProcessError: print("no child")'
    assert_equal "$output" 'no child'
    printf '#!/no/shell\n' >script
    chmod +x script
    assert_refused 127 'interpreter' -D ./script
    assert_refused 125 'such process' -D -p "$(</proc/sys/kernel/pid_max)" true
    assert_refused 125 'parent' -D --profile true
    assert_refused 125 'seccomp' -D --engine=seccomp true
}

@test "with -D the command outlives its tracer, however that ends" {
    for way in D:TERM DD:KILL DDD:KILL; do
        start_held command sctrace "-${way%:*}" -o log "$PROGRAMS/survivor"
        tracer=$(status_field "$command" TracerPid)
        read -r _ _ _ _ group session _ <"/proc/$tracer/stat"
        assert_equal "D$( ((group != tracer)) || echo D)$( ((session != tracer)) || echo D)" "${way%:*}"
        kill "-${way#*:}" "$tracer"
        wait_until is_untraced "$command"
        release
        finish "$command"
    done
}

@test "with -D under nohup, a hang-up does not end the trace" {
    start_held command nohup sctrace -D -o log "$PROGRAMS/survivor"
    kill -HUP "$(status_field "$command" TracerPid)"
    release
    finish "$command"
    assert_match "$(<log)" 'exited with 0'
}

@test "-D is refused where the tracer would become the command's child" {
    need_namespaces -Urpf --mount-proc true
    run -125 unshare -Urpf --mount-proc sctrace -D touch ran
    assert_one_notice "$output" "first process"
    [[ ! -e ran ]]
}
