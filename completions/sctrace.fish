# Completion for fish. sctrace itself says what fits.

function __sctrace_complete
    set -l words (commandline --tokenize --cut-at-cursor --current-process)
    set -l current (commandline --current-token --cut-at-cursor)
    set -l answer (command $words[1] --complete $words[2..] "$current" 2>/dev/null)
    set -l verdict (string split ' ' -- $answer[1])

    switch "$verdict[1]"
        case command
            set -l rest (string escape -- $words[(math $verdict[2] + 2)..]) "$current"
            complete --do-complete "$rest"
        case files
            set -l before (string sub --length $verdict[2] -- "$current")
            set -l name (string sub --start (math $verdict[2] + 1) -- "$current")
            printf '%s\n' "$before"(__fish_complete_path "$name")
        case words
            printf '%s\n' $answer[2..]
    end
end

complete --command sctrace --no-files --arguments '(__sctrace_complete)'
