# sctrace may be killed at any moment, and its tracee goes on as if it had never been traced.

load helpers

setup() {
    harness_setup
    need_x86
    need_attach
}

# survives STEPS ARGUMENT...: for tests/programs/killer.c, which must have tried that many steps.
survives() {
    local steps
    steps=$("$PROGRAMS/killer" "${@:2}")
    ((steps > $1)) || fail "only $steps steps"
}

survives_each_instruction() {
    ! is_sanitized || skip "the tracer is dead for nearly all of it, so the plain build's run will do"
    survives 400 instructions "$@"
}

survives_each_request() {
    need cc
    ! is_sanitized || skip "a sanitizer must be the first library to be loaded"
    cc -shared -fPIC -o counter.so "$SOURCE/tests/programs/step_counter.c"
    survives 200 requests "$@" "$PWD/counter.so"
}

@test "at each request and write of hooking and leaving" { survives_each_request quiet plain; }
@test "at each of them with a signal pending, and the net" { survives_each_request signalled generated; }
@test "at each of them with hooks in a function" { survives_each_request signalled functions; }

@test "with the thread at each instruction of its hooks" { survives_each_instruction quiet plain; }
@test "at each instruction with a signal pending, and the net" { survives_each_instruction signalled generated; }
@test "at each instruction with hooks in a function too" { survives_each_instruction signalled functions; }
