# shellcheck shell=sh
# For scripts that run from the repository's root: installs the programs that are missing.

PATH=$PATH:$PWD/target/tools/bin

# from_debian PROGRAM PACKAGE...
from_debian() {
    command -v "$1" >/dev/null && return
    shift
    as_root='env'
    [ "$(id -u)" = 0 ] || as_root=sudo
    $as_root apt-get update -qq
    $as_root DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@"
}

# from_conda_forge PROGRAM
from_conda_forge() {
    command -v "$1" >/dev/null && return
    if ! command -v micromamba >/dev/null; then
        echo "Install $1, or micromamba so that this script can." >&2
        exit 1
    fi
    action=create
    [ ! -d target/tools ] || action=install
    micromamba "$action" --yes --quiet --prefix "$PWD/target/tools" --channel conda-forge "$1"
}
