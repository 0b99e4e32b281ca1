# The checker of the layer rule, which `make check` runs on the source.

load helpers

# includes FILE HEADER: checks a tree whose one file includes that header.
includes() {
    rm -rf include src
    mkdir -p include src "${1%/*}"
    echo "#include \"$2\"" >"$1"
    "$SOURCE/contrib/layers" .
}

@test "a folder may include itself, lower layers and the contracts" {
    includes src/model/a.c model/b.h
    includes src/model/a.c base/b.h
    includes src/arch/x86_64/a.c abi/b.h
    includes src/base/a.c sctrace/event.h
}

@test "higher layers and other folders of the same layer are refused" {
    run -1 includes src/base/a.c cli/b.h
    assert_match "$output" '^src/base/a.c:1: base may not include cli'
    run -1 includes src/report/a.c output/b.h
    run -1 includes include/sctrace/a.h base/b.h
}

@test "only the folders that look at processes may include os" {
    includes src/source/snapshot/a.c os/proc/b.h
    run -1 includes src/report/a.c os/b.h
    run -1 includes src/cli/a.c os/b.h
}

@test "a relative path or a folder on no layer does not get round the rule" {
    run -1 includes src/base/a.c ../cli/b.h
    run -1 includes src/extra/a.c base/b.h
}

@test "the tracer's core includes no feature, and no feature includes another" {
    includes src/tracer/hooks/a.c tracer/core/b.h
    run -1 includes src/tracer/core/a.c tracer/hooks/b.h
    run -1 includes src/tracer/hooks/a.c tracer/sampling/b.h
}

@test "subfolders may include each other, but not in a cycle" {
    includes src/report/io/a.c report/common/b.h
    mkdir src/report/common
    echo '#include "report/io/a.h"' >src/report/common/b.h
    run -1 "$SOURCE/contrib/layers" .
    assert_match "$output" 'cycle: report/(io report/common|common report/io)'
}
