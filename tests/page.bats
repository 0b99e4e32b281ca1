# --html, in headless Chromium. browser.py fails if the page writes to the console or fetches anything.
load helpers

# browse PAGE STEP...: the value of each expression is then in `lines`.
browse() {
    need chromium python3
    run --separate-stderr python3 "$SOURCE/tests/browser.py" "$@"
    [[ $stderr != "Chromium ended:"*"No usable sandbox"* ]] || skip "Chromium has no sandbox here"
    ((status == 0)) || fail "$stderr"
}

data_of() {
    sed -n 's|^<script type="application/json" id="data">\(.*\)</script>$|\1|p' "$1"
}

texts() {
    echo "\$\$('$1').map(found => found.textContent)"
}

@test "markup in paths, arguments, thread names and symbols stays text" {
    sctrace -k --html page.html "$PROGRAMS/markup" '</script><h1>' '<!--'
    browse page.html "$(texts 'h1, img, svg, b b')" '$$("script").length' "$(texts '#io td.path')" \
        "$(texts '#procs td.path')" "$(texts '.frame')" "$(texts '#failures td.path')" \
        "$(texts '.finding')" '@hover canvas 0.05 0.8' "$(texts '.tooltip code')"
    assert_equal "${lines[0]}" '["markup"]'
    assert_equal "${lines[1]}" 6
    assert_match "${lines[2]}" '/</script><img src=x onerror=alert\(2\)>\\\\n\\\\377"'
    assert_equal "${lines[3]}" '["markup </script><h1> <!--"]'
    assert_match "${lines[4]}" '"</script><img src=x onerror=alert\(1\)>"'
    assert_match "${lines[5]}" '<svg onload=alert\(3\)>'
    assert_match "${lines[6]}" 'tiny-writes.*<img src=x'
    assert_match "${lines[7]}" 'Thread [0-9]+ \(<b>&amp;\\\\377\)'
}

@test "tables sort and filter, the timeline and the flame graph zoom, and the theme switches" {
    need jq
    sctrace -k --html page.html -c --json -o summary "$PROGRAMS/markup"
    local names='#summary .table:first-of-type tr:not(.total) td:first-child'
    local calls='#summary>.table>table>thead>tr>th:nth-child(2)>button'
    local range='$(".timeline .range").textContent' background='getComputedStyle(document.body).backgroundColor'
    browse page.html "$(texts 'nav a')" '$$(".tile b")[1].textContent.replace(",", "")' \
        "@click $calls" '$("#summary tbody td:nth-child(2)").textContent > "2"' \
        "@click $calls" '$("#summary tbody td:nth-child(2)").textContent' \
        '@type #summary>header>input mkdir' "$(texts "$names")" \
        "$range" '@drag canvas 0.4 0.5 0.6' "$range" '@click .timeline>.toolbar>button:last-child' "$range" \
        '@type .flame>.toolbar>input ONERROR' '$(".flame .range").textContent' \
        '@click .frame.match' '[$$(".frame.caller").length > 1, $(".frame.match").style.width]' \
        '@scheme dark' "$background" '@click nav>button' "$background" \
        '$$(".histogram b").map(name => name.textContent).includes("write")' \
        '@size 400 800' 'document.documentElement.scrollWidth'
    assert_equal "${lines[0]}" \
        '["Findings","Timeline","Flame graph","Calls","Files","Latency","Wake-ups","Processes","Failures","Score"]'
    assert_equal "${lines[1]}" "\"$(jq 'select(.type == "summary").calls' summary)\""
    assert_equal "${lines[*]:2:2}" 'true "1"'
    assert_match "${lines[4]}" '^\["mkdir(at)?"\]$'
    [[ ${lines[5]} != "${lines[6]}" ]]
    assert_equal "${lines[7]}" "${lines[5]}"
    assert_match "${lines[8]}" '^"Matched: 2,000 calls, 9[0-9.]+%"$'
    assert_equal "${lines[*]:9}" '[true,"100%"] "rgb(15, 19, 25)" "rgb(245, 246, 248)" true 400'
}

@test "an attached process that makes no call has a page, with the other reports that were chosen" {
    need jq
    start_held target "$PROGRAMS/one_wait" poll
    attach "$target" --html page.html --states --locks
    settle "$target"
    detach
    release
    finish "$target"
    # Load decides what share of the trace the call is, so its middle is worked out.
    local middle width='$("canvas").clientWidth'
    middle=$(data_of page.html | jq '(.timeline.lanes[0].stretches[-1] | .[0] + .[1] / 2) / .elapsed')
    browse page.html "$(texts 'h2')" "@hover canvas (190+$middle*($width-198))/$width 0.7" \
        "$(texts '.tooltip code')"
    assert_match "${lines[0]}" '"States".*"Locks"'
    refute_match "${lines[0]}" 'Flame'
    assert_match "${lines[1]}" 'poll'
}

@test "a recording gives the page of the live run" {
    sctrace -k --record run.sct --html live.html "$PROGRAMS/markup"
    run -0 sctrace -k --from run.sct --html replayed.html
    assert_equal "$output" ""
    cmp live.html replayed.html
}

@test "a long run is merged on the timeline, and no call is lost" {
    need jq
    sctrace --html page.html dd if=/dev/zero of=/dev/null bs=1 count=30000 status=none
    assert_equal "$(data_of page.html | jq -c '[.timeline.lanes[].stretches[][3]] as $counts
        | [.timeline.grain > 0, ($counts | length <= 16000), ($counts | add) ==
            (.sheets[0].items[] | select(.key == "calls").cell[1])]')" '[true,true,true]'
}

@test "a filtered page says so, and has no score" {
    need jq
    sctrace -t write --html page.html "$PROGRAMS/markup"
    assert_equal "$(data_of page.html | jq -c '[.filtered, any(.sheets[]; .type == "score"),
        ([.timeline.lanes[].stretches[][3]] | add)]')" '[true,false,2001]'
}

@test "the page of a run's last part says so above its figures" {
    sctrace --record run.sct --keep-last 10k "$PROGRAMS/markup"
    sctrace --from run.sct --html page.html
    browse page.html "$(texts 'main>header>p')"
    assert_match "$output" 'Only a part of the run'
}

@test "a profile is a section and a flame graph of whole stacks" {
    need jq
    sctrace --profile -o profile --html page.html bash -c 'for ((i = 0; i < 200000; i++)); do :; done'
    assert_equal "$(data_of page.html | jq -c '[any(.sheets[]; .type == "profile"), [.flames[].measure],
        (.flames[0].nodes | .[0][1], (map(.[0]) | unique | length > 4))]')" '[true,["cpu"],"all",true]'
}

@test "a function's callers stay under it when a profile is sorted" {
    sctrace -k --profile -o profile --html page.html "$PROGRAMS/spender" shares 200
    local table='#profile>.table:has(.detail)'
    local names="\$\$('$table tbody tr').map(row => row.cells[2].textContent)"
    browse page.html "$names" "@click $table>table>thead>tr>th:nth-child(2)>button" "$names"
    [[ ${lines[0]} != "${lines[1]}" ]]
    for order in "${lines[@]}"; do
        assert_match "$order" '"sixty","[0-9.]+% from work"'
    done
}
