# --top, by keys and screen, in a tmux of the test's own.
load helpers

in_tmux() {
    SHELL=/bin/sh tmux -u -f /dev/null -S tmux.sock "$@"
}

# Bash has job control, and without its line editor leaves the terminal's modes as it finds them.
open_terminal() {
    need tmux
    need_library NCURSESW
    in_tmux new-session -d -x 80 -y 24 'PS1="ready> " exec bash --norc --noprofile --noediting' 3>&- 4>&-
    sees '^ready>'
    enter 'stty -g >modes.before'
    wait_until test -s modes.before
}

press() {
    in_tmux send-keys "$@"
}

enter() {
    press -l "$1"
    press Enter
}

# on_screen REGEX: the screen is kept in screen.out.
on_screen() {
    in_tmux capture-pane -p >screen.out && has_line screen.out "$1"
}

off_screen() {
    ! on_screen "$1"
}

sees() {
    wait_until on_screen "$1"
}

row_matches() {
    on_screen . && sed -n "$1p" screen.out | grep -qE -- "$2"
}

# sees_at ROW REGEX
sees_at() {
    wait_until row_matches "$@"
}

is_restored() {
    [[ $(in_tmux display -p '#{alternate_on}#{cursor_flag}#{keypad_cursor_flag}') == 010 ]]
}

# Until it has, typing would go to sctrace.
shell_has_terminal() {
    local fields
    read -ra fields <"/proc/$(in_tmux display -p '#{pane_pid}')/stat"
    [[ ${fields[0]} == "${fields[7]}" ]]
}

# ends_with STATUS: the shell has the terminal again, as it was.
ends_with() {
    wait_until shell_has_terminal
    wait_until is_restored
    rm -f status
    enter 'code=$?; stty -g >modes.after; echo $code >status'
    wait_until test -s status
    assert_equal "$(<status)" "$1"
    cmp modes.before modes.after
}

# The command writes 500 single bytes, says so, and waits for `release`.
launch() {
    hold
    cat >program <<'END'
#!/bin/sh
echo $$ >pid
dd if=/dev/zero of=written bs=1 count=500 status=none
printf '\033[2J\033[1;31mred alert\033[0m\n' >&2
read -r _ <release
echo last words
exit 7
END
    chmod +x program
    enter "sctrace --top --interval 0.1 $* ./program"
    sees 'Output\*'
    press / w r i t e Enter
    sees '^ write .* 502 '
    press Escape
    sees_at 24 '^ q detach'
}

# A release is lost if the program has not opened the pipe yet, so it is repeated.
released_and() {
    release
    "$@"
}

@test "tabs, sorting, filtering, help and resizing" {
    open_terminal
    launch
    sees_at 1 '^ program +0:[0-9]+ +1 process, 1 thread .*engine$'
    sees_at 2 'calls/s .*errors/s .*CPU'
    sees_at 3 '^ 1 Calls +2 Files +3 Threads +4 Wake-ups +5 Locks +6 Output'
    sees_at 4 '^ call +trend +calls/s +calls +errors +time'
    sees_at 24 '^ q detach .* 1-[0-9]+ of [0-9]+$'
    refute_match "$(<screen.out)" 'red alert'
    press '<'
    sees_at 5 '^ [a-c][a-z_]+ '
    press r
    sees_at 5 '^ write '
    press End
    sees_at 24 ' ([2-9]|[1-9][0-9])-([0-9]+) of \2$'
    press 2 / W R I T T Enter
    sees_at 24 '^ /WRITT .* 1-1 of 1$'
    sees_at 5 ' 500 .*writes .*/written$'
    press Escape
    sees '/dev/zero'
    press Tab
    sees '^ +[0-9]+ +dd .* read'
    press 5
    sees 'No thread waited for a lock'
    press 6
    sees_at 4 '^ red alert$'
    press '?'
    sees 'reverse the order'
    press x 1
    in_tmux resize-window -x 132 -y 40
    sees_at 40 '^ q detach'
    sees_at 4 ' p50 +p99 +max'
    for size in 1 7; do
        in_tmux resize-window -x "$size" -y "$size"
        wait_until off_screen 'Calls'
    done
    in_tmux resize-window -x 50 -y 10
    sees_at 10 '^ q detach'
    sees_at 5 '^ [a-z]'
    wait_until released_and on_screen 'exited with 7'
    press q
    ends_with 7
    sees '^red alert$'
    sees '^last words$'
}

@test "a paused view stands still while the program runs on" {
    open_terminal
    launch
    press Space
    sees_at 1 'paused'
    wait_until released_and has_ended "$(<pid)"
    press 3
    sees_at 4 'tid +thread'
    sees_at 1 'paused +1 process'
    press Space
    sees_at 1 'exited with 7; rates are means'
    press q
    ends_with 7
}

@test "q leaves a launched command running, with its output, its input and its status" {
    open_terminal
    enter "sctrace --top --interval 0.1 --engine=ptrace sh -c 'test -t 1 && echo early; read -r x; echo got \$x; grep Tracer /proc/self/status; exit 3'"
    sees 'Output\*'
    press q
    sees '^sctrace: detached; sh runs on'
    sees '^early$'
    enter this
    sees '^got this$'
    sees '^TracerPid:\s+0$'
    ends_with 3
}

@test "q detaches from a process, and the reports that were chosen follow" {
    need_attach
    open_terminal
    start_held target "$PROGRAMS/one_wait" poll
    enter "sctrace --top --states -p $target"
    sees '6 States +7 Output'
    press q
    sees ' of one_wait \(wall time'
    ends_with 0
    is_untraced "$target"
    release
    finish "$target"
}

@test "a recording plays to its totals, and any other report is a tab" {
    open_terminal
    sctrace --record run.sct dd if=/dev/zero of=written bs=1 count=3000 status=none
    enter 'sctrace --top --from run.sct --latency --procs --failures --findings --score -o reports'
    sees_at 1 '^ dd .*ended; rates are means'
    sees '^ write .* 3000 '
    press 6
    for text in '^ write: 3000 calls' ' dd if=/dev/zero' '^ error ' 'tiny-writes' '^ SCORE: '; do
        sees "$text"
        press Right
    done
    press q
    ends_with 0
}

@test "Ctrl-Z gives the terminal back, fg takes it again, and Ctrl-C ends the command" {
    open_terminal
    launch
    press C-z
    sees 'Stopped'
    sees '^red alert$'
    ends_with 148
    enter fg
    sees_at 24 '^ q detach'
    press 3
    sees_at 4 'tid +thread'
    press C-c
    wait_until has_ended "$(<pid)"
    ends_with 130
}

@test "the terminal is restored and the output is kept, whichever process is killed and however" {
    ulimit -c 0
    open_terminal
    for blow in viewer:TERM:143 viewer:KILL:137 viewer:ABRT:134 tracer:KILL:125; do
        IFS=: read -r victim signal code <<<"$blow"
        enter clear
        launch --engine=ptrace
        tracer=$(status_field "$(<pid)" PPid)
        viewer=$(status_field "$(status_field "$tracer" PPid)" PPid)
        kill -"$signal" "${!victim}"
        wait_until has_ended "$viewer"
        sees 'red alert'
        ends_with "$code"
        [[ $signal != TERM ]] || continue
        wait_until released_and has_ended "$(<pid)"
        sees 'last words'
    done
}

@test "a stopped viewer holds up neither the tracer nor the command's output" {
    open_terminal
    hold
    # The shell between keeps bash from taking the terminal back.
    enter "sh -c 'sctrace --top --interval 1ms sh -c \"echo \\\$\\\$ >pid; read x <release; seq 100000; : >done\"; exit'"
    sees_at 24 '^ q detach'
    wait_until test -s pid
    proxy=$(status_field "$(status_field "$(<pid)" PPid)" PPid)
    viewer=$(status_field "$proxy" PPid)
    kill -STOP "$viewer"
    wait_until released_and test -e "done"
    # The viewer passes SIGCONT on. That would discard the SIGSTOP that a leak check at exit awaits.
    wait_until has_ended "$proxy"
    kill -CONT "$viewer"
    sees_at 1 'exited with 0'
    press 6
    sees_at 23 '^ 100000$'
    in_tmux pipe-pane 'cat >written'
    press q
    ends_with 0
    wait_until has_line written '^100000'
    # The first line follows the codes that close the view.
    tr -d '\r' <written | grep -axE '[0-9]+' | tail -n 99999 | cmp - <(seq 2 100000)
}

@test "output that finds no room closes the view, and is neither held up nor lost" {
    open_terminal
    hold
    enter "prlimit --fsize=10000 sctrace --top sh -c 'read -r _ <release; seq 30000; : >said; exit 3'"
    sees_at 24 '^ q detach'
    in_tmux pipe-pane 'cat >written'
    wait_until released_and test -e said
    ends_with 3
    wait_until has_line written 'modes.after'
    has_line written 'sctrace: the view has closed: .* no room'
    # The notices may come in the middle of a line.
    tr -d '\r' <written | sed -z 's/sctrace: [^\n]*\n//g' | grep -axE '[0-9]+' | tail -n 29999 |
        cmp - <(seq 2 30000)
}

@test "a descriptor that leads to another terminal is left alone" {
    open_terminal
    other=$(in_tmux new-window -d -P -F '#{pane_tty}' 'exec cat')
    enter "sctrace --top sh -c 'tty >name' <$other"
    sees_at 1 'exited with 0'
    assert_equal "$(<name)" "$other"
    press q
    ends_with 0
}

@test "without a terminal it points to --interval, and a failure to start leaves the screen alone" {
    assert_refused 125 '--top needs a terminal.*--interval' --top true
    open_terminal
    enter 'TERM=dumb sctrace --top true; sctrace --top no-such-command'
    sees "cannot draw on a terminal of the type 'dumb'; use --interval"
    sees 'command not found'
    ends_with 127
}
