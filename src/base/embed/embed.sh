#!/bin/sh
# Writes the C table of embedded.h, and a depfile by which Ninja notices new and changed files.
# Usage: embed.sh ROOT OUTPUT DEPFILE FOLDER:PATTERN...
set -eu
export LC_ALL=C
root=$1 output=$2 depfile=$3
shift 3

list_files() {
    for rule; do
        if [ -d "$root/${rule%%:*}" ]; then
            (cd "$root" && find "${rule%%:*}" -type f -name "${rule#*:}" ! -name '.*')
        fi
    done | sort -u
}

# A folder's time changes when a file is added to it. A missing one is watched through the root.
list_folders() {
    for rule; do
        if [ -d "$root/${rule%%:*}" ]; then
            find "$root/${rule%%:*}" -type d
        else
            printf '%s\n' "$root"
        fi
    done
}

write_table() {
    echo '#include "base/embed/embedded.h"'
    echo '#define ENTRY(path, text) {path, text, sizeof(text) - 1}'
    echo 'const EmbeddedFile embedded_files[] = {'
    list_files "$@" | while IFS= read -r path; do
        printf 'ENTRY("%s", ""\n' "$path"
        od -An -v -tx1 "$root/$path" | sed 's/ *$//; s/  */\\x/g; s/.*/"&"/'
        echo '),'
    done
    echo '{NULL, NULL, 0}};'
}

{
    printf '%s:' "$output"
    {
        list_folders "$@"
        list_files "$@" | while IFS= read -r path; do printf '%s\n' "$root/$path"; done
    } | sed 's/[ #]/\\&/g; s/\$/$$/g; s/^/ /' | tr -d '\n'
    echo
} >"$depfile"

write_table "$@" >"$output.new"
if cmp -s "$output.new" "$output"; then
    rm "$output.new"
else
    mv "$output.new" "$output"
fi
