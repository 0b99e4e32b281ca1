# --files lists each path once, under its last name.
# shellcheck disable=SC2154 # each_engine sets engine.

load helpers
load diagnosing

setup() {
    harness_setup
    need jq
}

own_files() {
    report files trace '.rows[]' | jq -r --arg here "$(pwd -P)/" \
        'select(.path | startswith($here)) | "\(.path | ltrimstr($here)) \(.access | join(","))"'
}

lists_files() {
    mkdir real && ln -s real link
    touch appended doomed moved real/seen untouched
    mkdir alias && touch real/kept again && ln -s ../real/kept alias/kept
    cp /bin/true tool
    echo text >input
    sctrace --engine="$engine" --files --json -o trace sh -c '
        cat input >copy.tmp; mv copy.tmp copy; echo >>appended; echo >>new; rm doomed; ./tool
        cat absent link/seen 2>/dev/null; rm link/seen; test -e untouched; : <>untouched
        mkdir stage; echo >stage/part; mv stage final; mv moved renamed; echo >gone; rm gone
        echo >link/part; mv link/part link/whole; cat alias/kept; rm alias/kept; mkdir alias/made
        ln untouched nowhere/link 2>/dev/null; rm again; echo >again; mv again anew'
    assert_equal "$(own_files | sed 's/,missing//; /^\(link\|nowhere\).* missing/d')" "absent missing
again deleted
alias/kept deleted
alias/made created
anew written,created
appended written
copy written,created
doomed deleted
final created
final/part written,created
gone written,created,deleted
input read
moved deleted
new written,created
real/kept read
real/seen read,deleted
real/whole written,created
renamed created
tool executed"
}

@test "what was read, written, created, deleted, executed and missed, under each engine" {
    each_engine lists_files
}

@test "what is missing or deleted stays under its name when a directory is renamed or exchanged" {
    need python3
    mkdir live left right && touch live/old left/first right/second
    sctrace --files --json -o trace python3 -I -c 'if 1:
        import ctypes, os
        os.mkdir("stage"), os.mkdir("stage/deep"), open("stage/deep/new", "w").close()
        for name in "stage/deep/absent", "live/lacking", "left/none":
            os.path.exists(name)
        os.unlink("live/old"), os.rename("stage", "live")
        open("left/first").close(), open("right/second").close()
        assert ctypes.CDLL(None).renameat2(-100, b"left", -100, b"right", 2) == 0'
    assert_equal "$(own_files)" "left created
left/none missing
left/second read,created
live created
live/deep created
live/deep/new created
live/lacking missing
live/old deleted
right created
right/first read,created
stage/deep/absent missing"
}

@test "what the run knows in a renamed directory is renamed as a single file is" {
    mkdir -p old/deep && touch old/deep/input old/deep/later old/unseen
    sctrace --files --json -o trace sh -c '
        cat old/deep/input >old/output; mv old between; mv between new; cat new/deep/later'
    assert_equal "$(own_files | sed 's/,missing//')" "new created
new/deep/input read,created
new/deep/later read,created
new/output created
old deleted
old/deep/input deleted"
}

resolves_dots() {
    mkdir -p far/deep && ln -s far/deep link && touch there
    sctrace --engine="$engine" --files --json -o trace --record run sh -c '
        for path in link/../there far/deep/../../absent nowhere/../there link/../lacking/deeper; do
            test -e $path; rm -f $path
        done
        cd far/deep; test -e ../../above; true'
    assert_equal "$(own_files)" "above missing
absent missing
far/lacking/deeper missing
far/there missing
nowhere/../there missing"
    sctrace --from run --files --json -o replayed
    assert_equal "$(report files replayed .rows)" "$(report files trace .rows)"
}

@test "a missing path goes up from where a link leads, and never names a file that is there" {
    each_engine resolves_dots
}

lists_interpreters() {
    cp /bin/true tool && ln -s tool link
    printf '#!%s/link\n' "$PWD" >inner
    printf '#! inner argument\n' >outer
    printf '#!%s/absent\n' "$(pwd -P)" >orphan
    chmod +x inner outer orphan
    sctrace --engine="$engine" --files --json -o trace --record run sh -c './outer; ./orphan 2>/dev/null; true'
    assert_equal "$(own_files)" $'absent missing\ninner executed\norphan read\nouter executed\ntool executed'
    assert_equal "$(report files trace '[.rows[] | select(.access | index("executed")).path]' | jq -r '.[]' | grep -v "^$(pwd -P)/" | sort)" \
        "$(printf '%s\n' "$(realpath "$(dirname "$(type -P sh)")")/sh" "$(realpath "$(type -P sh)")" \
            "$(realpath "$(ldd tool | awk '$1 ~ "^/" { print $1 }')")" | sort -u)"
    sctrace --from run --files --json -o replayed
    assert_equal "$(report files replayed .rows)" "$(report files trace .rows)"
}

@test "the interpreters of scripts and of ELF programs are executed too" {
    each_engine lists_interpreters
}

lists_alterations() {
    touch touched dated opened private public target && ln -s target followed && ln -s target link
    sctrace --engine="$engine" --files --json -o trace python3 -I -c 'if 1:
        import os
        os.system("touch touched new"), os.utime("dated"), os.chmod("followed", 0o600)
        os.fchmod(os.open("opened", os.O_WRONLY), 0o600), os.lchown("link", -1, -1)
        os.chmod("/proc/self/fd/%d" % os.open("private", os.O_PATH), 0o600)
        os.chmod("/dev/fd/%d" % os.open("public", os.O_PATH), 0o666)
        scratch, former = (os.open(name, os.O_RDWR | os.O_CREAT) for name in ("scratch", "reused"))
        os.unlink("scratch"), os.write(scratch, b"x"), os.pread(scratch, 1, 0)
        os.unlink("reused"), os.mkdir("reused"), os.write(former, b"x")'
    assert_equal "$(own_files)" "dated written
link written
new created
opened written
private written
public written
reused created
scratch read,written,created,deleted
target written
touched written"
}

@test "a change of times, mode or owner is a write, and so is one to a file that was unlinked" {
    need python3
    each_engine lists_alterations
}

@test "a linked O_TMPFILE was written, and a script that lacks its interpreter is not missing" {
    need python3
    printf '#!/no/such/shell\n' >script && chmod +x script && ln -s nothing dangling
    sctrace --files --json -o trace python3 -I -c 'if 1:
        import contextlib, os
        fd = os.open(".", os.O_TMPFILE | os.O_WRONLY)
        os.write(fd, b"text"), os.link(f"/proc/self/fd/{fd}", "whole", src_dir_fd=fd, follow_symlinks=True)
        os.link("whole", "second")
        for name in "script", "dangling":
            with contextlib.suppress(FileNotFoundError):
                os.execv(name, [name])'
    assert_equal "$(own_files)" $'dangling missing\nscript read\nsecond created\nwhole written,created'
}

@test "a busy process's creations are exact, and a replay gives the same" {
    need python3
    touch {0..998..2}
    sctrace --files --json -o trace --record run python3 -c 'for name in range(1000): open(str(name), "a").close()'
    assert_equal "$(own_files | grep -c '[13579] created')" 500
    refute_match "$(own_files)" '[02468] created'
    sctrace --from run --files --json -o replayed
    assert_equal "$(report files replayed .rows)" "$(report files trace .rows)"
}

@test "in text each line is the access and then the whole path, escaped" {
    name=$(printf 'x%.0s' {1..100})
    sctrace --files -o list touch "$name" $'a\nb'
    assert_equal "$(awk '$1 == "created" { print $2 }' list)" "$(pwd -P)/a\\nb"$'\n'"$(pwd -P)/$name"
}

@test "a file that is mounted under a new directory was not created" {
    need_namespaces -rm true
    mkdir inputs && echo text >inputs/file
    sctrace --files --json -o trace unshare -rm sh -c 'mkdir view; mount -n --bind inputs view; cat view/file' >/dev/null
    assert_match "$(own_files)" '^view/file read$'
}
