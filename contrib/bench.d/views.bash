# What --html, --perfetto and --top cost, and how the page grows.
# shellcheck shell=bash disable=SC2034,SC2154 # Settings are shared with contrib/bench.

sections+=(views)

# page_row LABEL COMMAND...: the time to open is from navigation to the first frame after loading.
page_row() {
    local calls opening
    command time -f %M -o kibibytes "$build/sctrace" --html page.html "${@:2}"
    for _ in 1 2 3; do
        # shellcheck disable=SC2016 # It is JavaScript.
        python3 "$top/tests/browser.py" page.html 'performance.now()' '$$(".tile b")[1].textContent'
    done >opened
    calls=$(jq -rs '.[1]' opened)
    opening=$(jq numbers opened | median)
    awk -v size="$(wc -c <page.html)" -v row="$1 | $calls" -v opening="$opening" \
        '{ printf "| %s | %.2f | %.1f | %.0f |\n", row, size / 1e6, $1 / 1024, opening }' kibibytes
}

# `script` gives the view a terminal, and --duration makes it close when the command ends.
time_on_terminal() {
    local words=("${tracer[@]}" "$@")
    TERM=xterm time_command script -qec "${words[*]@Q}" /dev/null
}

section_views() {
    local peer='' engines=(auto) sctrace_options options
    printf '\n### %s\n\n%s\n%s\n' "The page (--html)" \
        "| Workload | Calls | Page, MB | Peak memory, MiB | Opens in, ms |" "|---|---:|---:|---:|---:|"
    page_row "one-byte dd" "${dd[@]}" "count=$(scaled 50000)"
    page_row "one-byte dd" "${dd[@]}" "count=$(scaled 5000000)"
    page_row "many paths" "$build/tests/programs/mover" many "$(scaled 20000)"
    table ratios "Views beside counting (-c), on one-byte dd"
    for options in -c "--top --duration 100" "--html page.html" "--perfetto /dev/null"; do
        read -ra sctrace_options <<<"$options"
        row "${options%% *}" time_on_terminal "${dd[@]}" "count=$(scaled 100000)"
    done
}
