# Signals and job control reach a launched command as they would untraced.

load helpers

# start_job COMMAND...: as the foreground job of a terminal. `job` is its id and its group's.
start_job() {
    rm -f keys
    mkfifo keys
    start_held shell "$PROGRAMS/terminal" "$@"
    job=$(children_of "$shell")
}

press() {
    printf %b "$1" >keys
}

# finish_job LINE...: what the shell has seen of the job, once that has ended.
finish_job() {
    finish "$shell"
    assert_equal "$(<job.out)" "$(printf '%s\n' "$@")"
}

passes_signals_on() {
    start_held tracer sctrace --engine="$engine" -c -o trace "$PROGRAMS/catcher"
    for signal in HUP INT QUIT TERM USR1 USR2; do
        kill -"$signal" "$tracer"
        wait_until has_line tracer.out "$signal"
    done
    release
    finish "$tracer"
    assert_equal "$(xargs <tracer.out)" "ready HUP INT QUIT TERM USR1 USR2"
}
@test "a signal sent to sctrace alone is passed on to the command" {
    each_engine passes_signals_on
}

# The last signal goes the long way, through sctrace, so no copy can still be behind it.
delivers_once() {
    start_job sctrace --engine="$engine" "${report--c}" -o trace "$PROGRAMS/catcher"
    press '\003'
    wait_until has_line shell.out INT
    press '\034'
    wait_until has_line shell.out QUIT
    kill -USR1 -- "-$job"
    wait_until has_line shell.out USR1
    kill -TERM "$job"
    wait_until has_line shell.out TERM
    release
    finish_job "exited with 0"
    assert_equal "$(xargs <shell.out)" "ready INT QUIT USR1 TERM"
}
@test "a signal from the terminal or to the whole group reaches the command once" {
    each_engine delivers_once
}

@test "so it does under --profile, if the command is traced" {
    engine=ptrace report=--profile delivers_once
}

prints_on_interrupt() {
    start_job sctrace --engine="$engine" -c "$PROGRAMS/survivor"
    press '\003'
    finish_job "killed by INT"
    assert_match "$(<shell.err)" '^SCORE: [0-9]+$'
}
@test "Ctrl-C ends the command, and the report is printed" { each_engine prints_on_interrupt; }

suspends_through_handler() {
    start_job sctrace --engine="$engine" -c -o trace "$PROGRAMS/catcher"
    press '\032'
    wait_until has_line job.out stopped
    assert_equal "$(xargs <shell.out)" "ready TSTP"
    kill -CONT -- "-$job"
    wait_until has_line shell.out resumed
    release
    finish_job "stopped by TSTP" "exited with 0"
}
@test "Ctrl-Z reaches the command's handler, and then stops the job" {
    each_engine suspends_through_handler
}

tells_of_the_stop_first() {
    start_job sctrace --engine="$engine" -t none "$PROGRAMS/survivor"
    press '\032'
    wait_until has_line job.out stopped
    has_line shell.err '^--- stopped by SIGTSTP'
    kill -CONT -- "-$job"
    release
    finish_job "stopped by TSTP" "exited with 0"
}
@test "the listing tells of a stop before the shell does" { each_engine tells_of_the_stop_first; }

has_stopped_times() {
    (($(grep -c stopped job.out) == $1))
}
suspends_and_resumes() {
    start_job sctrace --engine="$engine" -c -o trace "$PROGRAMS/survivor"
    for round in 1 2 3; do
        press '\032'
        wait_until has_stopped_times "$round"
        in_state "$(<survivor)" Tt
        kill -CONT -- "-$job"
        wait_until in_state "$(<survivor)" S
    done
    release
    finish_job "stopped by TSTP" "stopped by TSTP" "stopped by TSTP" "exited with 0"
}
@test "a job can be suspended and resumed again and again" { each_engine suspends_and_resumes; }

runs_on_when_ignoring() {
    start_job sctrace --engine="$engine" -o trace env --ignore-signal=TSTP,INT "$PROGRAMS/survivor"
    press '\032'
    wait_until has_line trace '^--- SIGTSTP'
    press '\003'
    wait_until has_line trace '^--- SIGINT'
    release
    finish_job "exited with 0"
}
@test "Ctrl-Z and Ctrl-C do nothing to a command that ignores them" {
    each_engine runs_on_when_ignoring
}

mirrors_a_stop() {
    start_job sctrace --engine="$engine" -c -o trace "$PROGRAMS/survivor"
    kill -STOP "$(<survivor)"
    wait_until has_line job.out stopped
    release
    in_state "$(<survivor)" Tt
    kill -CONT "$(<survivor)"
    finish_job "stopped by STOP" "exited with 0"
}
@test "the job stops and goes on when the command alone is stopped and continued" {
    each_engine mirrors_a_stop
}

@test "the command can read the terminal" {
    start_job sctrace -o trace sh -c 'echo ready; read -r word; echo "got $word"'
    press 'hello\n'
    finish_job "exited with 0"
    assert_match "$(<shell.out)" '^got hello$'
}

@test "a signal is shown with its sender" {
    start_held tracer sctrace -o trace "$PROGRAMS/survivor"
    kill -TERM "$(<survivor)"
    finish "$tracer" 143
    assert_match "$(<trace)" "^--- SIGTERM \{si_signo=SIGTERM, si_code=SI_USER, si_pid=$$, "
}

shows_the_time_left() {
    start tracer sctrace --engine="$engine" -t sleep sleep 600
    wait_until has_line tracer.err 'sleeping'
    kill -TERM "$tracer"
    finish "$tracer" 143
    assert_match "$(<tracer.err)" '\{tv_sec=5[0-9]{2}, tv_nsec=[0-9]+\}\) = \? ERESTART_RESTARTBLOCK'
}
@test "a sleep that a fatal signal cuts short shows the time left" {
    each_engine shows_the_time_left
}
