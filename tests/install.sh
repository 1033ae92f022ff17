# provide PACKAGE PROGRAM...
#
# Prints the path of the first PROGRAM on PATH. If there is none, installs PACKAGE: from conda-forge
# into target/, which needs no root, or else from the system's packages.
provide() {
    package=$1
    shift
    prefix=$PWD/target/tools/$package
    first_of() {
        for program in "$@"; do
            PATH=$PATH:$prefix/bin command -v "$program" && return
        done
        return 1
    }
    first_of "$@" && return

    echo "Installing $package" >&2
    for conda in micromamba mamba conda; do
        if command -v "$conda" >/dev/null; then
            "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$package" >&2 || continue
            first_of "$@" && return
        fi
    done

    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    if command -v apt-get >/dev/null; then
        $sudo apt-get update -qq >&2 && $sudo apt-get install -y -qq "$1" >&2
    elif command -v dnf >/dev/null; then
        $sudo dnf install -y "${package%-server}" >&2
    elif command -v brew >/dev/null; then
        brew install "${package%-server}" >&2
    fi
    first_of "$@" || { echo "Install $1 and put it on PATH." >&2; return 1; }
}
