#!/bin/sh
# Installs the workbench into .venv, with the extras that are named: sh install.sh test,lint
# On Debian and Ubuntu it first adds whichever of Qt's libraries and the fonts are missing.
set -eu
cd "$(dirname "$0")"

if command -v apt-get >/dev/null; then
    packages="libegl1 libgl1 libx11-6 libdbus-1-3 libfontconfig1 libfreetype6 libglib2.0-0
        libxkbcommon0 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-image0
        libxcb-keysyms1 libxcb-render-util0 libxcb-shape0 libxcb-xkb1
        fonts-noto-core fonts-noto-color-emoji"
    python3 -c "import ensurepip" 2>/dev/null || packages="$packages python3-venv"
    only_missing="--no-install-recommends --no-upgrade"
    if ! plan=$(apt-get install -s $only_missing $packages 2>/dev/null) ||
        echo "$plan" | grep -q '^Inst'; then
        sudo=$([ "$(id -u)" = 0 ] || echo sudo)
        $sudo apt-get update -qq
        $sudo env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq $only_missing $packages
    fi
fi

[ -x .venv/bin/pip ] || python3 -m venv .venv
.venv/bin/pip install --quiet --editable ".${1:+[$1]}"
