# The completions, in each shell itself.

load helpers

SCRIPTS=$STAGE/source/completions

setup() {
    harness_setup
    touch some.sct
    start sleeper sleep 600
}

# completes SHELL LINE EXPECTED: the line has one completion, and becomes the expected one.
completes() {
    terminal send-keys C-u
    terminal send-keys -l "$2"
    terminal send-keys Tab
    wait_until line_is "$3" || fail "in $1, '$2' became:" "$(terminal capture-pane -p)"
}

terminal() {
    SHELL=/bin/sh tmux -S "$PWD/socket" -f /dev/null "$@"
}

line_is() {
    [[ $(terminal capture-pane -p | grep . | tail -n 1) == "ready>${1:+ $1}" ]]
}

# in_shell NAME COMMAND: types into it, once it shows its prompt.
in_shell() {
    need tmux "$1"
    terminal new-session -d -x 120 -y 30 "$2"
    wait_until line_is ""
    completes "$1" "sctrace --wakeu" "sctrace --wakeups"
    completes "$1" "sctrace -c -t open,getdents6" "sctrace -c -t open,getdents64"
    completes "$1" "sctrace --engine=secc" "sctrace --engine=seccomp"
    completes "$1" "sctrace -c --from som" "sctrace -c --from some.sct"
    completes "$1" "sctrace --from=som" "sctrace --from=some.sct"
    completes "$1" "sctrace --engine=fast -o out sha512su" "sctrace --engine=fast -o out sha512sum"
    completes "$1" "sctrace -c sha512sum som" "sctrace -c sha512sum some.sct"
    terminal kill-server
}

@test "bash completes options, calls, values, files and the command" {
    [[ -r /usr/share/bash-completion/bash_completion ]] || skip "bash-completion is not installed"
    printf '%s\n' 'source /usr/share/bash-completion/bash_completion' \
        "source '$SCRIPTS/sctrace.bash'" 'PS1="ready> "' >startup
    in_shell bash "bash --noprofile --rcfile startup"
}

@test "zsh does" {
    printf '%s\n' "fpath=('$SCRIPTS' \$fpath)" 'autoload compinit; compinit -u -D' 'PS1="ready> "' >.zshrc
    in_shell zsh "ZDOTDIR=. zsh -d"
}

@test "fish does" {
    printf '%s\n' "source '$SCRIPTS/sctrace.fish'" 'set fish_autosuggestion_enabled 0' \
        'function fish_prompt; printf "ready> "; end' >startup
    in_shell fish "fish --no-config --init-command 'source startup'"
}

@test "the user's processes are offered with their names, in a list too" {
    wait_until grep -qx sleep "/proc/$sleeper/comm"
    assert_match "$(sctrace --complete -c -p "")" "^$sleeper"$'\t'"sleep$"
    assert_match "$(sctrace --complete "--attach=1,$sleeper")" "^--attach=1,$sleeper"$'\t'"sleep$"
}

@test "-v is followed by calls or a command, and -e by what its qualifier takes" {
    assert_equal "$(sctrace --complete -v open,getdents6)" $'words\nopen,getdents64'
    assert_equal "$(sctrace --complete -v sha512su)" "command 1"
    assert_equal "$(sctrace --complete -v ls)" "command 1"
    assert_equal "$(sctrace --complete -e trace=getdents6)" $'words\ntrace=getdents64'
    assert_equal "$(sctrace --complete -e signal=SIGWI)" $'words\nsignal=SIGWINCH'
    assert_equal "$(sctrace --complete -e status=f)" $'words\nstatus=failed'
}

@test "every value that is offered is one that its option takes" {
    local option value offered=0
    while read -r option _; do
        [[ $option == --* && $option != --attach ]] || continue
        # A sample of the long lists; their words come from the tables that the options use.
        for value in $(sctrace --complete "$option=" | sed 1d | cut -f1 | sed -n '1,8p; 0~80p'); do
            run sctrace "$value" --version
            [[ $option == --inject || $status == 0 ]] || fail "$value: $output"
            offered=$((offered + 1))
        done
    done < <(sctrace --complete --)
    ((offered > 100))
}
