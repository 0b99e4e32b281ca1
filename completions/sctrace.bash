# Completion for bash. sctrace itself says what fits; this needs the bash-completion package.

_sctrace() {
    # shellcheck disable=SC2034 # _init_completion sets them all.
    local cur prev words cword kind number answer
    _init_completion -n '=:' || return
    mapfile -t answer < <("${words[0]/#\~/$HOME}" --complete "${words[@]:1:cword-1}" "$cur" 2>/dev/null)
    read -r kind number <<<"${answer[0]-}"

    case $kind in
    command)
        # Bash has split the line at each = and : too.
        local index=0 joined=0
        for ((index = 1; index < COMP_CWORD && joined < number; index++)); do
            [[ ${COMP_WORDS[index]} == [=:] || ${COMP_WORDS[index + 1]} == [=:] ]] || ((++joined))
        done
        _command_offset "$index"
        ;;
    files)
        cur=${cur:number}
        _filedir
        ;;
    words)
        # Bash replaces only what follows the last = or :.
        local before=${cur%"${cur##*[=:]}"}
        answer=("${answer[@]:1}")
        answer=("${answer[@]%%$'\t'*}")
        COMPREPLY=("${answer[@]#"$before"}")
        ;;
    esac
} && complete -F _sctrace sctrace
