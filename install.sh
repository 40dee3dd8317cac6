#!/bin/sh
# Installs the workbench into .venv, with the extras that are named: sh install.sh test,lint
# It takes a Python of 3.11 or later from this computer, or else has uv fetch one.
set -eu
cd "$(dirname "$0")"

target=".${1:+[$1]}"
log=install.log
scratch=$(mktemp -d)
unfinished=
: >"$log"
trap 'rm -rf "$scratch" ${unfinished:+.venv}' EXIT
trap 'exit 130' INT TERM HUP

has() { command -v "$1" >/dev/null; }
logged() { "$@" >>"$log" 2>&1; }
said() { grep -Eq "$1" "$log"; }
is_recent() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }

fail() {
    if said 'No space left|Disk quota'; then
        cause="The disk is full. Free 2 GB and try again."
    elif said 'Retrying|Connection|timed out|Failed to (fetch|download)|dns error|^curl: [(]|^wget: unable'; then
        cause="A download failed. Check the internet connection and try again."
    elif said 'No matching distribution|ResolutionImpossible'; then
        cause="A library that it needs has no version for this computer."
    else
        cause=$1
    fi
    echo "The workbench was not installed. $cause The details are in $log." >&2
    exit 1
}

# On Debian and Ubuntu: whichever of Qt's libraries and the fonts are missing.
add_system_packages() {
    packages="libegl1 libgl1 libx11-6 libdbus-1-3 libfontconfig1 libfreetype6 libglib2.0-0
        libxkbcommon0 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-image0
        libxcb-keysyms1 libxcb-render-util0 libxcb-shape0 libxcb-xkb1
        fonts-noto-core fonts-noto-color-emoji"
    python3 -c "import ensurepip" 2>/dev/null || packages="$packages python3-venv"
    only_missing="--no-install-recommends --no-upgrade"
    if ! plan=$(apt-get install -s $only_missing $packages 2>/dev/null) ||
        echo "$plan" | grep -q '^Inst'; then
        echo "Adding the window's system libraries and fonts. This may ask for your password."
        sudo=$([ "$(id -u)" = 0 ] || echo sudo)
        $sudo apt-get update -qq || true
        $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $only_missing $packages
    fi
}

make_with_own_python() {
    for python in python3 python3.13 python3.12 python3.11; do
        is_recent $python && logged $python -m venv --clear .venv && return
    done
    return 1
}

# A uv that is fetched here lasts only as long as this script. The Python that it fetches stays.
make_with_uv() {
    echo "This computer has no Python that suits the workbench, so uv is fetching one."
    : >"$log"
    PATH="$PATH:$HOME/.local/bin:$scratch/bin"
    has uv || logged python3 -m pip install --only-binary uv --target "$scratch" uv || true
    if ! has uv; then
        installer=https://astral.sh/uv/install.sh
        { logged curl -fsSL -o "$scratch/get" $installer ||
            logged wget -nv -O "$scratch/get" $installer; } &&
            logged env UV_UNMANAGED_INSTALL="$scratch/bin" sh "$scratch/get" || true
    fi
    rm -rf .venv
    # Every library has a build for these versions, on Intel Macs too.
    has uv && logged uv venv --seed --no-project --python '>=3.11,<3.14' .venv ||
        fail "Install Python 3.13 from python.org and try again."
}

add_libraries() {
    echo "Installing the libraries. The first time, this takes a few minutes."
    : >"$log"
    logged .venv/bin/pip install --prefer-binary --only-binary numba,llvmlite --editable "$target"
}

if has apt-get; then
    add_system_packages || echo "They could not be added. If the window needs one, it will say so."
fi
# An environment that has been moved still has a Python, but its pip no longer starts.
if ! is_recent .venv/bin/python || ! logged .venv/bin/pip --version; then
    unfinished=yes
    rm -rf .venv
    make_with_own_python || make_with_uv
fi
if ! add_libraries; then
    # The libraries may not have caught up with the newest Python.
    [ "$unfinished" ] && ! said Retrying && said 'No matching distribution' &&
        .venv/bin/python -c 'import sys; sys.exit(sys.version_info < (3, 14))' &&
        make_with_uv && add_libraries || fail "One of its libraries could not be installed."
fi
unfinished=
rm "$log"
echo "The workbench is installed. Start it with .venv/bin/workbench"
