# A frame has the right name or none.
# shellcheck disable=SC2154 # start sets target and tracer.

load helpers
load stacks

setup() {
    harness_setup
    need jq gcc objcopy strip
}

@test "a stripped function has no name, not that of its neighbour" {
    build_library library.so inner -s -fno-toplevel-reorder
    take "$CALLERS" loads ./library.so
    assert_equal "$(names_in /library)" "? enter"
    sctrace -k -t getppid -o trace "$CALLERS" loads ./library.so
    assert_match "$(<trace)" '^ > .*/library\.so\(\+0x([0-9a-f]+)\) \[0x\1\]$'
    strip -o stripped "$CALLERS"
    take ./stripped sorts
    assert_equal "$(names_in stripped)" "? ? ? ? ? ? ?"
}

reloads() {
    take --engine="$engine" "$CALLERS" loads ../one.so ../two.so ../one.so
    assert_equal "$(names_in '/(one|two)' | xargs)" "first enter other enter first enter"
}

@test "a library that takes the place of another has its own names" {
    build_library one.so first
    build_library two.so other
    each_engine reloads
}

@test "a program that is written over between runs has its new names" {
    build_library library.so first
    build_library two.so other
    take sh -c "$CALLERS loads ./library.so; cat two.so >library.so; $CALLERS loads ./library.so"
    assert_equal "$(names_in /library | xargs)" "first enter other enter"
}

@test "files that are replaced while they run never lend their names" {
    cp "$CALLERS" program
    build_library library.so first
    build_library two.so other
    HOLD=1 start_held target ./program loads ./library.so
    cp two.so 'library.so (deleted)'
    cp two.so new
    mv new program
    mv two.so library.so
    attach "$target" -k -t getppid --json -o trace
    settle "$target"
    release
    finish "$target"
    finish "$tracer"
    assert_equal "$(names_in '/program|/library')" "innermost waits ? enter loads far_from_main main _start"
}

# split LIBRARY DEBUG-FILE
split() {
    objcopy --only-keep-debug "$1" "$2"
    objcopy --strip-all --add-gnu-debuglink="$2" "$1"
}

@test "a debug link is followed only to the file that it was made for" {
    local id
    for id in sha1 none; do
        build_library library.so first -Wl,--build-id=$id
        build_library two.so other -Wl,--build-id=$id
        split library.so library.debug
        take -k "$CALLERS" loads ./library.so
        assert_equal "$(names_in /library)" "first enter"
        assert_match "$(jq -r '.stack[]?.file' trace)" 'library\.c$'
        split two.so library.debug
        take "$CALLERS" loads ./library.so
        assert_equal "$(names_in /library)" "? enter"
        rm library.debug
    done
    mkfifo library.debug
    take "$CALLERS" loads ./library.so
    assert_equal "$(names_in /library)" "? enter"
}

@test "objects and debug files are found under the program's own root" {
    need_namespaces -rm true
    [[ -d /usr/lib/debug ]] || skip "there is no /usr/lib/debug to mount over"
    mkdir -p inside outside debug/.build-id/ab
    build_library inside/library.so first -Wl,--build-id=0xabcdef0123456789
    build_library outside/library.so other
    objcopy --only-keep-debug inside/library.so debug/.build-id/ab/cdef0123456789.debug
    strip inside/library.so
    take unshare -rm sh -c "mount --bind inside outside && mount --bind debug /usr/lib/debug &&
        exec $CALLERS loads outside/library.so"
    assert_equal "$(names_in /library | grep .)" "first enter"
}

@test "Rust's names are demangled, old and new" {
    build_library old.so _ZN5store4Disk5flush17h0123456789abcdefE
    build_library new.so _RNvNtCs1234_5store4disk5flush
    take "$CALLERS" loads ./old.so ./new.so
    assert_equal "$(names_in '/(old|new)\.so' | xargs)" "store::Disk::flush enter store::disk::flush enter"
}

@test "truncated and corrupt libraries cost only their own frames" {
    need python3
    build_library library.so inner -ffile-prefix-map="$STAGE"=. -fdebug-prefix-map="$PWD"=.
    python3 "$SOURCE/tests/stacks/damage.py" library.so 200
    # libelf leaks the sections of some damaged files.
    ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 take -k "$CALLERS" loads ./damaged*.so
    assert_equal "$(names_in callers | grep -c '^innermost')" 200
}

@test "a compressed symbol table is read" {
    need python3
    build_library library.so inner
    python3 "$SOURCE/tests/stacks/compress.py" library.so
    take "$CALLERS" loads ./library.so
    assert_equal "$(names_in /library)" "inner enter"
}

@test "a function that the linker discarded lends its lines to no other" {
    local version
    {
        echo 'volatile int sum; void discarded(void) {'
        seq -f 'sum += %g;' 1000
        echo '}'
    } >discarded.c
    { echo 'int getppid(void); int main(void) {' && seq -f 'getppid(); /* %g */' 20 && echo '}'; } >kept.c
    cat kept.c discarded.c >both.c
    for version in 4 5; do
        gcc -gdwarf-$version -ffunction-sections -Wl,--gc-sections -o apart discarded.c kept.c
        take -k ./apart
        assert_equal "$(lines_of_main | xargs)" "$(seq 2 21 | xargs)"
        gcc -gdwarf-$version -ffunction-sections -Wl,--gc-sections -o together both.c
        take -k ./together
        assert_equal "$(lines_of_main | awk '$1 == "null" || $1 == NR + 1' | wc -l)" 20
    done
}

lines_of_main() {
    jq '.stack[]? | select(.symbol == "main").line' trace
}
