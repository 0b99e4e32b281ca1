# --html, in headless Chromium and Firefox. browser.py fails if the page writes to the console or
# fetches anything.
load helpers

BROWSERS=(firefox chromium)

# As orphans from before the first test, they outlive each one.
setup_file() {
    if is_sanitized || ! command -v python3 >/dev/null; then return; fi
    for browser in "${BROWSERS[@]}"; do
        (
            python3 "$SOURCE/tests/browser.py" --serve "$BATS_FILE_TMPDIR/$browser" &>/dev/null 3>&- 4>&- &
            echo $! >"$BATS_FILE_TMPDIR/$browser.pid"
        )
    done
}

teardown_file() {
    for file in "$BATS_FILE_TMPDIR"/*.pid; do
        [[ ! -e $file ]] || kill_tree "$(<"$file")"
    done
}

each_browser() {
    ! is_sanitized || skip "the browsers have the same page in the plain run"
    need chromium firefox-esr python3
    for browser in "${BROWSERS[@]}"; do
        echo "in $browser:"
        "$@"
    done
}

# browse PAGE STEP...: the value of each expression is then in `lines`.
browse() {
    run --separate-stderr python3 "$SOURCE/tests/browser.py" --in "$BATS_FILE_TMPDIR/$browser" "$@"
    [[ $stderr != "the browser ended:"*"No usable sandbox"* ]] || skip "Chromium has no sandbox here"
    ((status == 0)) || fail "$stderr"
}

data_of() {
    sed -n 's|^<script type="application/json" id="data">\(.*\)</script>$|\1|p' "$1"
}

texts() {
    echo "\$\$('$1').map(found => found.textContent)"
}

# The command, its ending, and each lead that is on the screen as the page opens, with its section.
FIRST_SCREEN='$$("h1, .ending, .lead").filter(found => found.getBoundingClientRect().bottom < innerHeight)
    .map(found => [...found.hash ? [$(found.hash + " h2"), ...found.children] : [found]]
        .map(part => part.textContent).join("|"))'
CANVAS_WIDTH='document.querySelector(`canvas`).clientWidth'
RANGE='$(".timeline .range").textContent'
PICKED=$(texts '.timeline .readout>*')

names_the_causes() {
    browse crash.html "$FIRST_SCREEN" '@click .lead' "$PICKED" '@open direct.html' "$FIRST_SCREEN" \
        '@open lock.html' "$FIRST_SCREEN" '@open named.html' "$FIRST_SCREEN" \
        '@open build.html' "$FIRST_SCREEN" '@open broken.html' "$FIRST_SCREEN" \
        '@size 390 700' '@open build.html' "$FIRST_SCREEN" \
        '@open killed.html' '$("section:not(#first)").id' "$(texts '#findings td')" \
        '@open direct.html' '$("section:not(#first)").id'
    assert_match "${lines[0]}" "^\[\"sh -c '[^']*' /[^ ]*/crasher\",\"Exited with 139 after [0-9]"
    assert_match "${lines[0]}" 's","Timeline\|Killed\|crasher\|Killed by SIGSEGV \(Segmentation fault\).*\|In read_setting ← main .*\|It crashed on the address 0x0\. '
    assert_match "${lines[1]}" '^\["crasher","Traced for '
    assert_match "${lines[2]}" '^\["/[^ ]*/crasher","Killed by SIGSEGV .*Trace with -k'
    assert_match "${lines[3]}" '"Locks\|Lock\|mutex 0x[0-9a-f]+\|12 waits for it took [^|]*\|Trace with --locks'
    assert_match "${lines[4]}" '"Locks\|Lock\|mutex hot_lock\|12 waits [^|]*\|Chiefly in [a-z_]+, until rebuild_index releases it"'
    for line in "${lines[5]}" "${lines[7]}"; do
        assert_match "$line" '^\["make -s -j2","Exited with 0 .*"Processes\|Child\|sleep 1\|It held the run up for [^|]*\|Started by sh -c .*slow.o'
    done
    assert_match "${lines[6]}" '"Exited with 2 [^"]*","Timeline\|Failed\|cat missing\|Exited with 1: '
    # A death that has no card of its own brings the findings up.
    assert_equal "${lines[8]} ${lines[10]}" '"findings" "timeline"'
    assert_match "${lines[9]}" '^\["SIGKILL","1","[0-9]+","[^"]*","sh","Its sender cannot be seen'
}

@test "the first screen names the cause of a crashed run, a lock-bound run, a slow build and a broken one" {
    need make
    ulimit -c 0
    run -139 sctrace -k --html crash.html sh -c '"$0"; exit' "$PROGRAMS/crasher"
    run -139 sctrace --html direct.html "$PROGRAMS/crasher"
    sctrace --html killed.html sh -c 'sh -c "kill -KILL \$\$"; exit 0'
    sctrace --html lock.html "$PROGRAMS/contend" hot
    sctrace --locks -o locks --html named.html "$PROGRAMS/contend" hot
    printf '%s\n' '.PHONY: all' 'all: a.o slow.o b.o' '%.o: ; touch $@' 'slow.o: ; sleep 1 && touch $@' \
        'broken: ; yes | head -n 1; cat missing; exit' >Makefile
    sctrace --html build.html make -s -j2
    run -2 sctrace --html broken.html make -s broken
    each_browser names_the_causes
}

# lead PAGE KIND FILTER
lead() {
    data_of "$1" | jq -c --arg kind "$2" ".leads[] | select(.kind == \$kind) | $3"
}

@test "the child that is named has held up its pipeline, and short steps count together" {
    need jq
    sctrace --procs --json -o procs --html page.html sh -c 'sleep 1 | cat'
    # On a crowded machine, cat may end so much later that it is the critical path by itself.
    assert_equal "$(lead page.html child .program)" \
        "$(jq '[.rows[1:][] | select(.longest_chain)][0].argv[0]' procs)"
    sctrace --html page.html sh -c 'yes | sleep 1'
    assert_equal "$(lead page.html child .program)" '"sleep"'
    sctrace --rows 1 --html page.html sh -c 'for i in 1 2 3 4; do sleep 0.2; done; timeout 0.3 tail -f /dev/null; exit 0'
    assert_equal "$(lead page.html child '[.program, .count, .together >= 8e8]')" '["sleep",4,true]'
}

keeps_markup_as_text() {
    browse page.html "$(texts 'h1, img, svg, b b')" '$$("script").length' "$(texts '#io td.path')" \
        "$(texts '#procs td.path')" "$(texts '.frame')" "$(texts '#failures td.path')" \
        "$(texts '.finding')" '@hover canvas 0.05 0.8' "$(texts '.tooltip>*')"
    assert_match "${lines[0]}" "^\[\"/[^ ]*/markup '</script><h1>' '<!--'\"\]$"
    assert_equal "${lines[1]}" 8
    assert_match "${lines[2]}" '/</script><img src=x onerror=alert\(2\)>\\\\n\\\\377"'
    assert_equal "${lines[3]}" '["markup </script><h1> <!--"]'
    assert_match "${lines[4]}" '"</script><img src=x onerror=alert\(1\)>"'
    assert_match "${lines[5]}" '<svg onload=alert\(3\)>'
    assert_match "${lines[6]}" 'tiny-writes.*<img src=x'
    assert_match "${lines[7]}" "^\[\"markup '</script><h1>'.*Thread [0-9]+ \(<b>&amp;\\\\\\\\377\)"
}

@test "markup in paths, arguments, thread names and symbols stays text" {
    sctrace -k --html page.html "$PROGRAMS/markup" '</script><h1>' '<!--'
    each_browser keeps_markup_as_text
}

answers_the_mouse() {
    local names='#summary .table:first-of-type tr:not(.total) td:first-child'
    local calls='#summary>.table>table>thead>tr>th:nth-child(2)>button'
    local background='getComputedStyle(document.body).backgroundColor' darken='@click nav>button'
    [[ $browser != chromium ]] || darken='@scheme dark'
    browse page.html "$(texts 'nav a')" '$$(".tile b")[1].textContent.replace(",", "")' \
        "@click $calls" '$("#summary tbody td:nth-child(2)").textContent > "2"' \
        "@click $calls" '$("#summary tbody td:nth-child(2)").textContent' \
        '@type #summary>header>input mkdir' "$(texts "$names")" \
        "$RANGE" '@drag canvas 0.4 0.5 0.6' "$RANGE" '@click .timeline>.toolbar>button:last-child' \
        '@drag canvas 0.02 0.2 0.6' '@drag canvas 0.1 0.6 0.6' "$RANGE" \
        '@type .flame>.toolbar>input ONERROR' '$(".flame .range").textContent' \
        '@click .frame.match' '[$$(".frame.caller").length > 1, $(".frame.match").style.width]' \
        "$darken" "$background" '@type .flame>.toolbar>input "markup "' \
        'getComputedStyle($(".frame.caller.match")).color' '@click nav>button' "$background" \
        '$$(".histogram b").map(name => name.textContent).includes("write")'
    assert_equal "${lines[0]}" \
        '["Findings","Timeline","Flame graph","Calls","Files","Latency","Wake-ups","Processes","Failures",'"$locks"'"Score"]'
    assert_equal "${lines[1]}" "\"$(jq 'select(.type == "summary").calls' summary)\""
    assert_equal "${lines[*]:2:2}" 'true "1"'
    assert_match "${lines[4]}" '^\["mkdir(at)?"\]$'
    [[ ${lines[5]} != "${lines[6]}" ]]
    assert_equal "${lines[7]}" "${lines[5]}"
    assert_match "${lines[8]}" '^"Matched: 2,000 calls, 9[0-9.]+%"$'
    assert_equal "${lines[*]:9}" '[true,"100%"] "rgb(15, 19, 25)" "rgb(27, 34, 48)" "rgb(245, 246, 248)" true'
}

@test "tables sort and filter, the timeline and the flame graph zoom, and the theme switches" {
    need jq
    sctrace -k --html page.html -c --json -o summary --record run.sct "$PROGRAMS/markup"
    # The section is there only if the join had to wait.
    locks=$(sctrace --from run.sct --locks --json | jq -r 'select(.rows + .idle != []) | "\"Locks\","')
    each_browser answers_the_mouse
}

sorts_all_files() {
    local reads='#io>.table:nth-of-type(1)'
    local top="\$('$reads td.path').textContent" note="\$('$reads .note').textContent"
    local column="@click $reads>table>thead>tr>th:nth-child"
    browse page.html "$column(4)>button" "$top" "$column(2)>button" "$column(2)>button" "$top" \
        "$column(6)>button" "$column(6)>button" "$top" "$note" '@type #io>header>input nowhere' "$note"
    assert_equal "${lines[0]}" "$(jq '.rows | max_by(.read_ns).path' io)"
    assert_equal "${lines[1]}" "\"$PWD/fifo\""
    assert_equal "${lines[2]}" "$(jq '.rows | map(select(.read_ns > 0).path) | max' io)"
    assert_match "${lines[3]}" '^"This page has the first [0-9,]+ of 1,0[0-9]{2} rows in each order'
    assert_match "${lines[4]}" '^"No row matches. The filter sees only [0-9,]+ of 1,0[0-9]{2} rows'
}

@test "a list that is too long for the page sorts rightly by every column, and says what a filter misses" {
    need jq
    head -c 10000 /dev/zero | split -b 10 -a 3 - "part.$(printf %0200d 0)"
    mkfifo fifo
    start writer sh -c 'exec >fifo; sleep 0.3; echo'
    sctrace --record run.sct --io --json -o io --html page.html cat part.* fifo >/dev/null
    finish "$writer"
    assert_equal "$(lead page.html file '.rows[0].time[1]')" "$(jq '[.rows[] | .read_ns, .write_ns] | max' io)"
    kept='.sheets[] | select(.type == "io").items[] | select(.rows).sections[0] | [.kept, .count > 1000]'
    sctrace --from run.sct --rows 2 --html few.html
    assert_equal "$(data_of few.html | jq -c "$kept")" '[2,true]'
    sctrace --from run.sct --rows all --html all.html
    assert_equal "$(data_of all.html | jq -c "$kept | .[0] |= . > 1000")" '[true,true]'
    each_browser sorts_all_files
}

finds_processes() {
    local commands indents='$$("#procs td.path").filter(cell => parseFloat(getComputedStyle(cell).paddingLeft) > 10).length'
    commands=$(texts '#procs td.path')
    browse page.html "@click '#procs .more button'" "$indents" '@click #procs>.table>table>thead>tr>th:nth-child(3)>button' "$indents" \
        "@type #procs>header>input ' $(<pid) '" "$commands" \
        '@type #procs>header>input ФАЙЛ' "@click '#procs td a'" "$PICKED" '[$("#timeline").getBoundingClientRect().top < 100, $("canvas:focus") !== null]' \
        '@type #procs>header>input "SLEEP  0.2 "' "$commands" \
        '@type #procs>header>input nothing' "$(texts '#procs .more')" \
        '@type .timeline>.toolbar>input "0.2 "' "$(texts .found)" '@press Tab Tab Tab Tab Tab ArrowDown ArrowDown' "$PICKED" \
        '@type .timeline>.toolbar>input nothing' "$(texts .found)" \
        '@type .timeline>.toolbar>input " "' '@click .timeline>.toolbar>button' \
        '@press Tab Tab Tab Tab ArrowDown ArrowDown' "$PICKED"
    assert_equal "${lines[*]:0:2}" '18 0'
    assert_match "${lines[2]}" '"cat файл"'
    assert_match "${lines[3]}" "^\[\"cat файл\",\"Traced for [0-9.]+m?s, .*of process $(<pid)\"\]"
    assert_equal "${lines[4]}" '[true,true]'
    assert_match "${lines[5]}" '"sleep 0.2"'
    assert_equal "${lines[*]:6:2}" '["No row matches."] ["1 of 19 lanes."]'
    assert_match "${lines[8]}" '^\["sleep 0.2",'
    assert_equal "${lines[9]}" '["No lane matches."]'
    assert_match "${lines[10]}" "of process $(data_of page.html | jq '.timeline.lanes | sort_by(.start - .end)[1].pid')\""
}

@test "processes are found by pid, lead to their lanes, and are searched and ordered there" {
    need jq
    touch файл
    echo 'for i in $(seq 15); do /bin/true; done; cat файл & echo $! >pid; wait; sleep 0.2; exit' >script
    sctrace --html page.html sh script
    each_browser finds_processes
}

@test "the timeline's lines have names in other scripts as they are, and other bytes in octal" {
    need jq
    run sctrace -t openat --html page.html cat файл 日本 '\321\204' $'\xd1' $'\u202e'
    assert_equal "$(data_of page.html | jq -r '.timeline.lanes[0].stretches[][7]' | cut -d'"' -f2 | grep -v ^/ | paste -s)" \
        $'файл\t日本\t\\\\321\\\\204\t\\321\t\\342\\200\\256'
}

needs_no_mouse() {
    local frame width=$CANVAS_WIDTH is_whole
    frame=$(texts '.flame .readout code')
    is_whole='$$("td.name").every(cell => cell.getBoundingClientRect().right <= innerWidth)'
    browse page.html '$("canvas").focus()' '@press Home ArrowRight ArrowLeft' "$PICKED" \
        "$RANGE" '@press Enter' "$RANGE" '@press Escape End' "$RANGE" "$PICKED" \
        '$(".flames").focus()' '@press ArrowDown ArrowDown ArrowUp Enter' "$frame" "$(texts .caller)" \
        "@press $(printf 'ArrowDown %.0s' {1..40}) Enter" '$(".flames").scrollTop > 0' \
        '@click .flame>.toolbar>button:last-child' '[$(".flames").scrollTop, $$(".caller").length]' \
        '@size 390 800' "[document.documentElement.scrollWidth, $is_whole, $width > 340]" \
        "@tap canvas $middle*($width-8)/$width 0.75" "$PICKED" \
        '@tap .frame:last-child 0.5 0.5' "$frame" '$$(".caller").length > 30'
    assert_match "${lines[1]}" '^\["execve\(.*"Took '
    [[ ${lines[2]} != "${lines[3]}" ]]
    assert_equal "${lines[4]}" "${lines[2]}"
    assert_match "${lines[5]}" '^\["exit_group\(0\)'
    assert_equal "${lines[*]:7:5}" '["bash"] ["all"] true [0,0] [390,true,true]'
    assert_match "${lines[12]}" '^\["pselect6\('
    assert_equal "${lines[*]:13}" '["write"] true'
}

@test "the keyboard and a finger read calls and zoom the flame graph, on a narrow screen too" {
    need jq
    mkfifo never
    # Most of its calls have a deep stack.
    sctrace -k --html page.html bash -c 'dive() {
            if (($1)); then dive $(($1 - 1)); else for i in {1..200}; do echo; done; fi; }
        dive 8; read -rt 0.3 <>never || true' >/dev/null
    middle=$(data_of page.html | jq '(.timeline.lanes[0].stretches[] | select(.[7] | startswith("pselect6"))
        | .[0] + .[1] / 2) / .elapsed')
    each_browser needs_no_mouse
}

shows_what_got_worse() {
    local names
    names=$(texts '#compare-1 td.name')
    browse page.html "$FIRST_SCREEN" "$(texts 'nav a')" "$(texts '#compare-1 tr.worse td')" \
        '@click #compare-1>.table>table>thead>tr>th:nth-child(5)>button' "$names" \
        '@type .flame>.toolbar>input write' '$(".flame .range").textContent' "$(texts .frame.grown)" \
        '@open better.html' "$(texts '.lead b')" "$(texts .frame.shrunk)" '@open slower.html' "$FIRST_SCREEN"
    assert_match "${lines[0]}" '^\["dd if=data .*bs=100000 [^"]*","before a: Exited with 0 [^"]*","after b: Exited with 0 '
    assert_match "${lines[0]}" "\"Calls by file\|Calls by file\|$PWD/data\|From 1[0-9] to 6,00[0-9] \(x[0-9]+\)"
    assert_match "${lines[1]}" '^\["What got worse","Flame graph","Calls by name","Calls by file",.*"The score"\]$'
    assert_match "${lines[2]}" '"write","6","6,000","\+5,994","x1000","worse"'
    assert_match "${lines[3]}" '^\["write","read"'
    assert_equal "${lines[4]}" '"Matched: 6 calls before, 6,000 calls after"'
    assert_match "${lines[5]}" '"dd, copy".*write"'
    refute_match "${lines[6]}" 'Calls by'
    assert_match "${lines[7]}" '"copy, dd"'
    assert_match "${lines[8]}" '"CPU time[^"]*From [0-9.]+s to [0-9.]+s\.Record both with --profile -k'
}

@test "a comparison is a page of what got worse, with a flame graph of the difference" {
    head -c 600000 /dev/zero >data
    ln -s "$(command -v dd)" copy
    sctrace -k --record a dd if=data of=/dev/null bs=100000 status=none
    sctrace -k --record b ./copy if=data of=/dev/null bs=100 status=none
    sctrace --compare a b --html page.html >printed
    assert_equal "$(<printed)" "$(sctrace --compare a b)"
    sctrace --compare b a --html better.html >printed
    sctrace --record c "$PROGRAMS/spender" shares 300 >printed
    sctrace --compare a c --html slower.html >printed
    each_browser shows_what_got_worse
}

shows_other_reports() {
    local table='#profile>.table:has(.detail)' width=$CANVAS_WIDTH label
    local names="\$\$('$table tbody tr').map(row => row.cells[2].textContent)"
    label="Math.round(0.3*$width)"
    browse attached.html "$(texts 'h2')" "@hover canvas ($label+$middle*($width-$label-8))/$width 0.7" \
        "$(texts '.tooltip code')" "$(texts .ending)" '@open part.html' "$(texts 'main>header>p')" \
        '@open profile.html' "$FIRST_SCREEN" \
        "$names" "@click $table>table>thead>tr>th:nth-child(2)>button" "$names"
    assert_match "${lines[0]}" '"States".*"Locks"'
    refute_match "${lines[0]}" 'Flame'
    assert_match "${lines[1]}" 'poll'
    assert_equal "${lines[2]}" "[\"Process $target: Still running when the trace ended\"]"
    assert_match "${lines[3]}" 'Only a part of the run'
    assert_match "${lines[4]}" '"Profile\|Function\|[^|]+\|It has [0-9.]+% of the profile'
    [[ ${lines[5]} != "${lines[6]}" ]]
    for order in "${lines[@]:5}"; do
        assert_match "$order" '"sixty","[0-9.]+% from work"'
    done
}

@test "pages of an attached process, of a run's last part, and of a profile whose callers stay in place" {
    need jq
    sctrace --record run.sct --keep-last 10k "$PROGRAMS/markup"
    sctrace --from run.sct --html part.html
    sctrace -k --profile -o profile --html profile.html "$PROGRAMS/spender" shares 200
    start_held target "$PROGRAMS/one_wait" poll
    attach "$target" --html attached.html --states --locks
    settle "$target"
    detach
    release
    finish "$target"
    # Load decides what share of the trace the call is, so its middle is worked out.
    middle=$(data_of attached.html | jq '(.timeline.lanes[0].stretches[-1] | .[0] + .[1] / 2) / .elapsed')
    each_browser shows_other_reports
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

@test "a profile is a section and a flame graph of whole stacks" {
    need jq
    sctrace --profile -o profile --html page.html bash -c 'for ((i = 0; i < 200000; i++)); do :; done'
    assert_equal "$(data_of page.html | jq -c '[any(.sheets[]; .type == "profile"), [.flames[].measure],
        (.flames[0].nodes | .[0][1], (map(.[0]) | unique | length > 4))]')" '[true,["cpu"],"all",true]'
}
