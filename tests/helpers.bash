# What the shell tests share; each begins with `load helpers`. A test starts in an empty folder with
# sctrace on the PATH. If it fails, the ends of its *.out and *.err files are shown.
# shellcheck disable=SC2034 # The tests read these variables.

bats_require_minimum_version 1.5.0

if [[ -z ${SUPERVISOR-} ]]; then
    echo "Run this file with tests/run." >&2
    exit 1
fi

PROGRAMS=$STAGE/built/programs
CASES=$STAGE/built/cases
SOURCE=$STAGE/source # holds contrib, tests, docs, man and README.md
ENGINES=(ptrace seccomp)
[[ $HOSTTYPE != x86_64 ]] || ENGINES+=(fast)
# Seconds for one condition, and for one test. They only end a hang: a crowded machine takes ten
# times as long as an idle one.
WAIT_LIMIT=$((60 * PATIENCE))
TIME_LIMIT=$((300 * PATIENCE))

# The calls behind some C functions, and the numbers of some calls.
if [[ $HOSTTYPE == x86_64 ]]; then
    EPOLL_WAIT=epoll_wait POLL=poll PAUSE=pause MKDIR=mkdir
    declare -gA NUMBER_OF=([write]=1 [execve]=59 [mkdir]=83 [exit_group]=231 [epoll_wait]=232)
else
    EPOLL_WAIT=epoll_pwait POLL=ppoll PAUSE=ppoll MKDIR=mkdirat
    declare -gA NUMBER_OF=([write]=64 [execve]=221 [mkdir]=34 [exit_group]=94 [epoll_wait]=22)
fi

load harness/lifecycle

# Assertions

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

# assert_equal GOT WANTED
assert_equal() {
    [[ $1 == "$2" ]] || fail "got:    $1" "wanted: $2"
}

# assert_match TEXT REGEX: some line of the text matches the extended expression.
assert_match() {
    grep -aqE -- "$2" <<<"$1" || fail "no line matches: $2" "in: $1"
}

refute_match() {
    ! grep -aE -- "$2" <<<"$1" || fail "no line should match: $2"
}

# assert_refused STATUS REGEX ARGS...: sctrace gives that status, and one line that matches.
# shellcheck disable=SC2154 # run sets stderr.
assert_refused() {
    run "-$1" --separate-stderr sctrace "${@:3}"
    assert_match "$stderr" "^sctrace: .*($2)"
    [[ $stderr != *$'\n'* ]] || fail "more than one line: $stderr"
    assert_equal "$output" ""
}

# assert_one_notice TEXT REGEX: exactly one of sctrace's notices matches.
assert_one_notice() {
    [[ $(grep -acE "^sctrace: .*($2)" <<<"$1") == 1 ]] || fail "not one notice matches: $2" "in: $1"
}

# Reasons to skip. Each asks the machine or the build and never sctrace, whose failure would then pass
# for a lack of the machine's. tests/allowed-skips has those that contrib/check accepts.

# skip_unless REASON PROBE...: skips if the probe ends with 77. Any other failure of it is the test's.
skip_unless() {
    local answer=0
    "${@:2}" >/dev/null || answer=$?
    ((answer != 77)) || skip "$1"
    ((answer == 0)) || fail "the probe ended with $answer: ${*:2}"
}

need() {
    local tool
    for tool; do
        command -v "$tool" >/dev/null || skip "$tool is not installed"
    done
}

need_x86() {
    [[ $HOSTTYPE == x86_64 ]] || skip "it is for x86-64 only"
}

need_i386() {
    skip_unless "this kernel runs no 32-bit x86 calls" "$PROGRAMS/can" call-i386
}

# need_library NAME: configure found it, and defined HAVE_NAME.
need_library() {
    [[ -f $STAGE/built/config.h ]] || fail "the build has no config.h" || return
    [[ $(<"$STAGE/built/config.h") == *"#define HAVE_$1 1"* ]] || skip "this build lacks $1"
}

need_function_hooks() {
    need_x86
    need_library ZYDIS
}

# need_namespaces UNSHARE-ARGUMENT...
need_namespaces() {
    unshare "$@" || skip "such namespaces are not allowed here"
}

need_attach() {
    local scope=/proc/sys/kernel/yama/ptrace_scope
    [[ ! -r $scope || $(<$scope) == 0 ]] || skip "Yama forbids attaching (ptrace_scope is not 0)"
}

is_sanitized() {
    grep -q __asan_default_options "$STAGE/bin/sctrace"
}

# Conditions

# wait_until COMMAND...: asks until the condition holds.
wait_until() {
    local deadline=$((SECONDS + WAIT_LIMIT))
    until "$@"; do
        ((SECONDS < deadline)) || fail "never became true: $*" || return
        sleep 0.01
    done
}

# has_line FILE REGEX
has_line() {
    grep -asqE -- "$2" "$1"
}

# status_field ID KEY: a value from /proc/ID/status.
status_field() {
    sed -n "s/^$2:\s*//p" "/proc/$1/status"
}

first_allowed_cpu() {
    status_field $$ Cpus_allowed_list | sed 's/[,-].*//'
}

# in_state ID LETTERS: the task's state is one of these (R, S, D, T, t, Z).
in_state() {
    has_line "/proc/$1/status" "^State:\s[$2]"
}

has_ended() {
    [[ ! -e /proc/$1 ]] || { in_state "$1" Z && has_line "/proc/$1/status" '^Threads:\s1$'; }
}

# is_traced PID: every live thread has a tracer.
is_traced() {
    local untraced
    while read -r untraced; do
        has_line "$untraced" '^State:\sZ' || return
    done < <(grep -sL '^TracerPid:\s[1-9]' /proc/"$1"/task/*/status)
    [[ -e /proc/$1 ]]
}

is_untraced() {
    [[ -e /proc/$1 ]] && ! grep -sq '^TracerPid:\s[1-9]' /proc/"$1"/task/*/status
}

reads_of() {
    sed -n 's/^syscr: //p' "/proc/$1/io"
}

# has_read PID COUNT: it has made at least so many reads.
has_read() {
    (($(reads_of "$1") >= $2))
}

# is_blocked PID PROGRAM: the process has become that program, and sleeps in a call.
is_blocked() {
    has_line "/proc/$1/comm" "^${2:0:15}$" && in_state "$1" S
}

# Background processes

# start NAME COMMAND...: runs it in the background with its output in NAME.out and NAME.err, and
# puts its id in the variable NAME. Unlike a plain background job it does not ignore SIGINT.
start() {
    # The job opens them late, and until then an earlier job's lines would pass for its own.
    : >"$1.out" 2>"$1.err"
    env --default-signal "${@:2}" >"$1.out" 2>"$1.err" 3>&- 4>&- &
    printf -v "$1" %s $!
}

# finish PID [STATUS]: waits for a process from `start`, which must end with that status, or 0.
finish() {
    local ended_with=0
    wait_until has_ended "$1"
    wait "$1" || ended_with=$?
    [[ $ended_with == "${2-0}" ]] || fail "process $1 ended with $ended_with, not ${2-0}"
}

# Programs that include release.h wait from `hold` until `release`.
hold() {
    rm -f release
    mkfifo release
}

release() {
    echo 1<>release
}

# start_held NAME COMMAND...: starts it, and returns once a program in it has said "ready".
start_held() {
    hold
    start "$@"
    wait_until has_line "$1.out" '^ready$'
}

# is_asleep PID: every live thread is blocked in a call.
is_asleep() {
    [[ -e /proc/$1 ]] && ! grep -sq '^State:\s[^SZ]' /proc/"$1"/task/*/status
}

# settle PID: waits until the process is traced and back in its calls, so none can be missed.
settle() {
    wait_until is_traced "$1"
    wait_until in_state "$(sed -n 's/^TracerPid:\s\([1-9]\)/\1/p' /proc/"$1"/task/*/status | tail -n 1)" S
    wait_until is_asleep "$1"
}

# attach PID OPTIONS...: starts sctrace as `tracer`, and returns once it traces the process.
attach() {
    need_attach
    start tracer sctrace "${@:2}" -p "$1"
    wait_until is_traced "$1"
}

# detach [SIGNAL]: interrupts the tracer from `attach`, which must exit with 0.
# shellcheck disable=SC2154 # start sets tracer.
detach() {
    kill -"${1-INT}" "$tracer"
    finish "$tracer"
}

# each_engine FUNCTION: calls it once for each engine, in a new folder, with `engine` set.
each_engine() {
    for engine in "${ENGINES[@]}"; do
        echo "with --engine=$engine:"
        mkdir "$engine"
        cd "$engine" || return
        "$@"
        cd ..
    done
}

# Servers

# A loopback TCP port that is free now. A Unix socket in the test's folder cannot be raced for.
free_port() {
    python3 -c 'import socket
with socket.create_server(("127.0.0.1", 0)) as server: print(server.getsockname()[1])'
}

# Starts redis-server as `redis`, on ./redis.sock alone.
start_redis() {
    need redis-server redis-cli
    start redis redis-server --port 0 --unixsocket redis.sock --save '' --appendonly no
    wait_until redis-cli -s redis.sock ping &>/dev/null
}

# Reports

# assert_calls FILE NAME=COUNT...: the final JSON summary has those counts.
assert_calls() {
    local pair
    for pair in "${@:2}"; do
        assert_equal "${pair%=*}=$(summary_of "$1" "${pair%=*}")" "$pair" || return
    done
}

# summary_of FILE NAME [KEY]: a figure (calls, by default) from the final JSON summary; 0 if the
# call has no row.
summary_of() {
    jq -e --arg name "$2" --arg key "${3-calls}" 'select(.type == "summary" and .final)
        | [.rows[] | select(.name == $name)[$key]] | add // 0' "$1"
}

# has_hooks PID: the fast engine's hooks are in, and were armed.
has_hooks() {
    has_line "/proc/$1/maps" 'memfd:sctrace'
}
