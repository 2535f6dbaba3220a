#!/usr/bin/env bash
# usage: tarball.sh BUILD_FOLDER NAME
# Packs an installed tree that carries every library but glibc's, and runs from any folder.
set -euo pipefail

build=$1
name=$2
staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
tree=$staging/$name
carried=$tree/lib/abscope
licences=$tree/share/doc/abscope/licences

# copy_licence LIBRARY: its folder is part of the search, since cross compilers have the same names.
copy_licence() {
    local package
    package=$(dpkg-query --search "*/$(basename "$(dirname "$1")")/$(basename "$1")" 2>/dev/null | sed -n '1s/:.*//p') || return 0
    [[ ! -f /usr/share/doc/$package/copyright ]] ||
        cp "/usr/share/doc/$package/copyright" "$licences/$package"
}

# find_carried FILE: makes it look for its libraries among those carried.
find_carried() {
    patchelf --set-rpath "\$ORIGIN/$(realpath --relative-to "$(dirname "$1")" "$carried")" "$1"
}

cmake --install "$build" --prefix "$tree" --strip >/dev/null
mkdir -p "$carried" "$licences"

# glibc must match the system's own loader.
ldd "$tree/bin/abscope" | awk '$2 == "=>" { print $1, $3 }' | while read -r soname path; do
    [[ $soname =~ ^lib(c|m|dl|rt|pthread|resolv)\.so ]] && continue
    cp "$path" "$carried/$soname"
    find_carried "$carried/$soname"
    copy_licence "$path"
done
find_carried "$tree/bin/abscope"
find_carried "$(find "$tree" -type f -name 'libabscope.so.*')"

tar --create --gzip --owner 0 --group 0 --file "$build/$name.tar.gz" --directory "$staging" "$name"
echo "packed $build/$name.tar.gz"
