# What --funcs, --locks=hold and the heap of --leaks cost.
# shellcheck shell=bash disable=SC2034,SC2154 # Settings are shared with contrib/bench.

sections+=(funcs)

# time_rounds launched|attached WAY ROUNDS: the nanoseconds for one round of tests/programs/heavy.
# A release from before the hooks stops at each call, and gets fewer rounds.
time_rounds() {
    local heavy=$build/tests/programs/heavy rounds
    rounds=$(scaled "$([[ $contender == beside ]] && echo 20000 || echo "$3")")
    applies "$1" || { echo - && return; }
    if [[ $1 == launched ]]; then
        "${tracer[@]}" "$heavy" "$2" "$rounds" >reported
    else
        rm -f release reported && mkfifo release
        "$heavy" "$2" "$rounds" held >reported &
        target=$!
        await grep -q ready reported && attach_to_target && sleep 0.3 && echo >release && wait
        rm release
    fi
    [[ $contender != auto || $2 != tiny ]] || [[ $(jq .calls trace) == "$rounds" ]] ||
        { say "not $rounds calls" && return 1; }
    tail -n 1 reported | jq ". / $rounds"
}

section_funcs() {
    local peer=uftrace engines=(auto ${beside:+beside}) uftrace_options=(--no-libcall -P tiny) sctrace_options way
    table figures "Nanoseconds for a call of a tiny function (--funcs; uftrace record -P)"
    sctrace_options=(--json --funcs tiny)
    for way in launched attached; do
        row "$way" time_rounds "$way" tiny 10000000
    done
    engines=(auto)
    table figures "The same, with times and with callers"
    sctrace_options=(--json --funcs tiny -T)
    row "-T" time_rounds launched tiny 10000000
    sctrace_options=(--json --funcs tiny -k)
    row "-k" time_rounds launched tiny 10000000

    peer='' engines=(auto ${beside:+beside}) sctrace_options=(--locks=hold)
    table figures "Nanoseconds for a lock and unlock of an uncontended mutex (--locks=hold)"
    for way in launched attached; do
        row "$way" time_rounds "$way" locks 3000000
    done

    engines=(auto) sctrace_options=(--leaks)
    cat >work.sql <<END
create table t as with recursive n(i) as (select 1 union all select i + 1 from n where i < $(scaled 500000))
    select i, hex(randomblob(12)) a, i % 1000 b from n;
create index by_a on t(a);
select count(*) from (select b, max(a), avg(i) from t group by b);
END
    cat >work.py <<END
import ast, glob
for path in sorted(glob.glob("/usr/lib/python3*/*.py"))[:$(scaled 120)]:
    compile(ast.parse(open(path).read()), path, "exec")
END
    table ratios "Following the heap (--leaks)"
    for way in launched attached; do
        row "sqlite3 fills, indexes and groups a table, $way" "time_$way" sqlite3 :memory: ".read work.sql"
        row "python3 parses and compiles modules, $way" "time_$way" /usr/bin/python3 work.py
    done
}
