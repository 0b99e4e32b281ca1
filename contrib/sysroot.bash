# Unpacks Debian's arm64 packages into folders of their own, from this machine's apt sources. It
# needs no root, and leaves the machine's own packages and lists alone. Needs setup.bash.
# shellcheck disable=SC2154 # setup.bash sets top.

arm64=${ARM64_FOLDER:-$top/_build-aarch64}

arm64_apt() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 \
        -o Dir::State="$arm64/apt" -o Dir::State::status="$arm64/apt/status" \
        -o Dir::Cache="$arm64/apt" -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)" "$@"
}

arm64_update() {
    mkdir -p "$arm64"/apt/{lists,archives}/partial && touch "$arm64/apt/status" || return
    # One broken source fails the update, though the others may have all that we need.
    arm64_apt update </dev/null >&2 || true
}

# A link such as libz.so -> /lib/... would lead out of the folder.
make_links_relative() {
    local link
    find "$1" -type l -lname '/*' | while read -r link; do
        ln -sfnr "$1$(readlink "$link")" "$link"
    done
}

# arm64_unpack FOLDER PACKAGE...: those and what they depend on. Only once for one list.
arm64_unpack() {
    local folder=$1 archives=$1.debs archive directory
    shift
    [[ ! -f $folder.list || $(<"$folder.list") != "$*" ]] || return 0
    say "unpacking arm64 packages into $folder"
    arm64_update && rm -rf "$folder" && mkdir -p "$archives/partial" || return
    for directory in bin lib sbin; do
        mkdir -p "$folder/usr/$directory" && ln -s "usr/$directory" "$folder/$directory"
    done
    arm64_apt -o Dir::Cache::archives="$archives" install --download-only \
        --no-install-recommends "$@" </dev/null >&2 || {
        say "this machine's apt sources did not give the arm64 packages"
        return "$NO_DOWNLOAD"
    }
    for archive in "$archives"/*.deb; do
        dpkg-deb --fsys-tarfile "$archive" | tar -C "$folder" -x --keep-directory-symlink \
            --exclude=./usr/share/{doc,info,locale,man} || return
    done
    rm -rf "$archives"
    make_links_relative "$folder" && echo "$*" >"$folder.list"
}
