# The listing as JSON Lines.
load helpers

HERE=$SOURCE/tests/differential

bytes_come_back() {
    sctrace --engine="$engine" --json -s 300 -o listing -- python3 -B "$HERE/awkward_bytes.py"
    python3 "$HERE/awkward_bytes.py" listing
}

@test "quotes, newlines, escape sequences and invalid UTF-8 come back exactly" {
    need python3
    each_engine bytes_come_back
}

@test "every line is one object, and no object has a key twice" {
    need python3
    sctrace --quiet=sleeping --json -v -yy -o listing -- "$PROGRAMS/variety"
    run -0 python3 -c 'import json
def without_repeats(pairs):
    assert len(dict(pairs)) == len(pairs), pairs
    return dict(pairs)
print(*{json.loads(line, object_pairs_hook=without_repeats)["type"] for line in open("listing")}, sep="\n")'
    assert_equal "$(sort <<<"$output" | xargs)" 'call exit signal'
}
