#!/bin/sh
# Puts this copy of Treebank Workbench in the user's applications menu.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
menu="${XDG_DATA_HOME:-$HOME/.local/share}/applications"
mkdir -p "$menu"
{
    grep -v -e '^Exec=' -e '^Icon=' "$here/treebank-workbench.desktop"
    printf 'Exec="%s/workbench" %%f\nIcon=%s/treebank-workbench.png\n' "$here" "$here"
} > "$menu/treebank-workbench.desktop"
echo "Treebank Workbench is now in the applications menu."
