# --perfetto
load helpers

setup_file() {
    need jq
}

# events FILE FILTER: applies the filter to the array of events.
events() {
    jq -c ".traceEvents | $2" "$1"
}

# What the Trace Event Format asks of each phase. Slices of one thread may nest, but not overlap.
assert_well_formed() {
    assert_equal "$(events "$1" 'map(select((
        (.name | type == "string") and ([.pid, .tid, .ts] | all(type == "number")) and (
            (.ph == "X" and .dur >= 0 and (.args | type == "object")) or
            (.ph == "i" and (.s | IN("t", "p", "g"))) or
            (.ph == "C" and (.args | length > 0 and all(type == "number"))) or
            (.ph == "M" and (.name | IN("process_name", "thread_name")) and
                (.args.name | type == "string")))) | not))')" '[]'
    assert_equal "$(events "$1" 'map(select(.ph == "X") | {tid, from: (.ts * 1000 | round),
            to: ((.ts + .dur) * 1000 | round)}) | group_by(.tid) | map(sort_by(.from, -.to) | . as $all
        | range(1; length) | [$all[. - 1], $all[.]] | select(.[0].to > .[1].from and .[0].to < .[1].to))')" '[]'
    assert_equal "$(events "$1" '(map(select(.ph == "X").tid) | unique) -
        map(select(.name == "thread_name").tid)')" '[]'
}

has_a_slice_for_each_call() {
    sctrace --engine="$engine" --perfetto trace.json -c --json -o summary "$PROGRAMS/markup"
    assert_well_formed trace.json
    assert_equal "$(events trace.json 'map(select(.ph == "X")) | length')" \
        "$(jq 'select(.type == "summary").calls' summary)"
}

@test "there is a well-formed slice for each call, under every engine" {
    each_engine has_a_slice_for_each_call
}

@test "slices have their arguments and results, threads their names, and signals are instants" {
    run -0 sctrace --perfetto trace.json "$PROGRAMS/markup"
    assert_equal "$output" ""
    assert_equal "$(events trace.json 'map(select(.args.path == "<svg onload=alert(3)>")
        | [.name, .cat, .args.flags, .args.ret, .args.errno])')" '[["openat","file",["O_RDONLY"],-1,"ENOENT"]]'
    assert_equal "$(events trace.json 'map(select(.name == "process_name").args.name) | last')" '"markup"'
    assert_equal "$(events trace.json 'map(select(.name == "thread_name" and .tid != .pid).args.name_hex)
        | last')" '"3c623e26616d703bff"'
    assert_equal "$(events trace.json 'map(select(.cat == "signal") | [.ph, .name])')" '[["i","SIGUSR1"]]'
}

@test "the area under a counter is the total" {
    sctrace --perfetto trace.json "$PROGRAMS/markup"
    area='map(select(.ph == "C" and .name == $name)) | . as $all
        | [range(1; length) | ($all[.].ts - $all[. - 1].ts) * $all[. - 1].args["per second"]] | add / 1e6'
    assert_equal "$(events trace.json '"bytes out" as $name | '"$area")" 2021
    assert_equal "$(events trace.json '"calls" as $name | '"$area")" \
        "$(events trace.json 'map(select(.ph == "X")) | length')"
}

@test "an exec from a thread overlaps no slice of the leader" {
    sctrace --perfetto trace.json "$CASES/exec_from_thread"
    assert_well_formed trace.json
}

@test "each call of a function is a slice around its system calls, whether it returns or not" {
    need_function_hooks
    sctrace --funcs 'timed_*' -T -k --json -o funcs --perfetto trace.json --record run.sct \
        "$PROGRAMS/timed" >/dev/null
    assert_well_formed trace.json
    assert_equal "$(events trace.json 'map(select(.cat == "function" and .ph == "X").name) | group_by(.)
        | map([.[0], length])')" "$(jq -c '[.rows[] | [.symbol, .calls]] | sort' funcs)"
    assert_equal "$(events trace.json 'map(select(.name == "timed_nap").dur * 1000 | round) | add')" \
        "$(jq '.rows[] | select(.symbol == "timed_nap").total_ns' funcs)"
    assert_equal "$(events trace.json 'map(select(.name == "timed_outer" or .name == "timed_exit").args
        | [.object, has("ret"), .unfinished, .stack[1]])')" '[["timed",true,null,"main"],["timed",false,true,"main"]]'
    sctrace --from run.sct --funcs timed_nap --perfetto narrow.json >funcs
    assert_equal "$(events narrow.json 'map(select(.cat == "function").name) | [length, unique]')" '[5,["timed_nap"]]'
    sctrace --funcs execve,write -o funcs --perfetto exec.json sh -c 'echo; exec /bin/true' >/dev/null
    assert_well_formed exec.json
    assert_equal "$(events exec.json 'map(select(.cat == "function") | [.ph, .args.ret])')" '[["X",1],["X",null]]'
}

@test "a function whose returns were not recorded is an instant" {
    need_function_hooks
    sctrace --funcs timed_nap -o funcs --record run.sct "$PROGRAMS/timed" >/dev/null
    sctrace --from run.sct --funcs '*' -o funcs --perfetto trace.json
    assert_equal "$(events trace.json 'map(select(.cat == "function") | .ph) | add')" '"iiiii"'
}

@test "samples are instants with their stacks, and add up to the profile" {
    sctrace --profile -k --json -o profile --perfetto trace.json "$PROGRAMS/spender" shares 200
    assert_well_formed trace.json
    assert_equal "$(events trace.json 'map(select(.cat == "sample").args) | [(map(.samples) | add), (map(.time_ns) | add)]')" \
        "$(jq -c '[.samples, .time_ns]' profile)"
    assert_equal "$(events trace.json 'any(.name == "sixty" and .args.stack[:2] == ["sixty", "work"])')" true
}

@test "a recording gives what the live run gave, and filters apply" {
    sctrace --record run.sct --perfetto live.json sh -c 'echo x | cat >/dev/null'
    sctrace --from run.sct --perfetto replayed.json
    cmp live.json replayed.json
    sctrace --from run.sct -t write --perfetto writes.json
    assert_equal "$(events writes.json 'map(select(.ph == "X") | [.name, .args.ret])')" '[["write",2],["write",2]]'
}

@test "detaching leaves a whole document" {
    start_held target "$PROGRAMS/one_wait" poll
    attach "$target" --perfetto trace.json
    settle "$target"
    detach
    assert_well_formed trace.json
    assert_equal "$(events trace.json 'map(select(.ph == "X").args.released)')" '[true]'
    release
    finish "$target"
}

@test "a file that cannot be written, or that another option names, is refused and nothing is lost" {
    sctrace --record run.sct true
    cp run.sct kept.sct
    for option in --perfetto --html; do
        assert_refused 125 "cannot write 'missing/out'" "$option" missing/out true
        assert_refused 125 "$option would overwrite 'run.sct'" --from run.sct "$option" run.sct
        assert_refused 125 "$option would overwrite 'run.sct'" --record run.sct "$option" run.sct true
        assert_refused 127 "command not found" "$option" run.sct no-such-command
        assert_refused 125 "cannot write '/dev/full'" "$option" /dev/full true
    done
    assert_refused 125 "would overwrite 'both'" --html both --perfetto both true
    cmp run.sct kept.sct
    [[ ! -e both ]]
}
