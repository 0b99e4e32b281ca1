# What the scripts in contrib share: installing packages, and building. All of it speaks on stderr.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=$(nproc)

# The status of a script that could not download what it needs. contrib/check counts that as skipped.
# shellcheck disable=SC2034 # The scripts use it.
NO_DOWNLOAD=77

say() {
    echo "contrib/${0##*/}: $*" >&2
}

# missing_packages SET...: those of contrib/packages that are not installed.
missing_packages() {
    local wanted
    wanted=$(awk -v sets=" $* " 'NF && index(sets, " " $1 " ") { for (i = 2; i <= NF; i++) print $i }' \
        "$top/contrib/packages" | sort -u)
    # shellcheck disable=SC2086 # Each package is a word.
    comm -23 - <<<"$wanted" <(dpkg-query -W -f '${db:Status-Status} ${Package}\n' $wanted 2>/dev/null |
        sed -n 's/^installed //p' | sort -u)
}

# install_packages SET...: where there is no apt, configure says what is missing instead.
install_packages() {
    local missing as_root=()
    command -v apt-get >/dev/null || return 0
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]} > 0)) || return 0

    if ((EUID != 0)); then
        as_root=(sudo)
        if ! command -v sudo >/dev/null || ! { sudo -n true 2>/dev/null || sudo -v; }; then
            say "some packages are missing. As root, run:"
            echo "    apt-get install ${missing[*]}" >&2
            return 1
        fi
    fi
    say "installing ${missing[*]}"
    # One broken source fails the update, though the others may have all that we need.
    "${as_root[@]}" apt-get -qq update </dev/null >&2 || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 \
        install --no-install-recommends "${missing[@]}" </dev/null >&2
}

# quietly COMMAND...: shows its output only if it fails.
quietly() {
    local said
    said=$("$@" </dev/null 2>&1) || {
        local status=$?
        echo "$said" >&2
        return "$status"
    }
}

# configure_in DIR [OPTION...]: only once, because from then on make keeps the build up to date.
configure_in() {
    local directory=$1
    shift
    if [[ -f $top/config.status ]]; then
        say "the source tree is configured in place; run 'make distclean' in $top first"
        return 1
    fi
    if [[ ! -f $top/configure || ! -f $top/Makefile.in ]]; then
        quietly autoreconf -i "$top" || return
    fi
    [[ ! -f $directory/Makefile ]] || return 0
    say "building in $directory"
    mkdir -p "$directory" && (cd "$directory" && quietly "$top/configure" "$@")
}

# build_sctrace TARGET: makes it in $build, which is the source tree itself if that is configured.
build_sctrace() {
    build=$top
    if [[ ! -f $top/config.status ]]; then
        build=$top/_build
        configure_in "$build" || return
    fi
    quietly make -s -j"$jobs" -C "$build" "$1"
}

# configure_sanitized DIR: the one build for the sanitizers' pass and for the fuzzers. The programs
# to trace come from gcc, as in the plain pass.
configure_sanitized() {
    configure_in "$1" --enable-sanitizers --enable-werror CC=clang TRACEE_CC=gcc \
        CFLAGS='-O1 -gline-tables-only'
}
