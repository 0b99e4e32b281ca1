# What the tests of stacks share.
# shellcheck shell=bash disable=SC2034 # The tests read CALLERS.

CALLERS=$PROGRAMS/callers

# take ARGS...: traces getppid with -k into the file `trace`, as JSON.
take() {
    sctrace -k -t getppid -e signal=none --json -o trace "$@"
}

# names_in REGEX: for each stack in `trace`, the symbols of the objects that match; ? for none.
names_in() {
    jq -r --arg object "$1" 'select(.stack) | [.stack[] | select(.object // "" | test($object))
        | .symbol // "?"] + [select(.stack_broken) | "BROKEN"] | join(" ")' trace
}

# build_callers NAME FLAG...
build_callers() {
    need gcc
    "${COMPILER-gcc}" -O2 -w -pthread -D_GNU_SOURCE -I"$SOURCE/tests" -o "$1" "${@:2}" \
        "$SOURCE/tests/programs/callers.c" -ldl 2>build.err
}

# build_library FILE NAME FLAG...
build_library() {
    need gcc
    gcc -O2 -g -shared -fPIC -o "$1" -DNAME="$2" "${@:3}" "$SOURCE/tests/stacks/library.c"
}
