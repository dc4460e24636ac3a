# What make-deb and make-tarball share. Both take a finished build folder and a folder for the
# result, and fill $stage.
# shellcheck shell=bash disable=SC2034

if (($# != 2)); then
    echo "usage: $0 BUILD-FOLDER OUTPUT-FOLDER" >&2
    exit 2
fi
umask 022
mkdir -p "$2"
build=$(readlink -f "$1")
output=$(readlink -f "$2")
version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$build/CMakeCache.txt")
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

install_runtime() {
    cmake --install "$build" --component runtime --prefix "$1" >/dev/null
    strip --remove-section=.comment "$1/bin/stallview"
}
