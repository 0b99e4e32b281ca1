# What the tests of services share.
# shellcheck disable=SC2034,SC2154 # The tests read SERVICES, and start sets target and tracer.

SERVICES=$SOURCE/tests/services

# both_ways CHECK OPTIONS COMMAND...: traces it into ./trace, launched and then attached. The command
# takes `held` as its last word. The options are one word, which is split.
both_ways() {
    local options
    read -ra options <<<"$2"
    echo "launched:"
    sctrace "${options[@]}" --json -o trace "${@:3}"
    "$1"
    echo "attached:"
    start_held target "${@:3}" held
    attach "$target" "${options[@]}" --json -o trace
    settle "$target"
    release
    finish "$target"
    finish "$tracer"
    "$1"
}
