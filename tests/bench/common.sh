# What the benchmarks share. Each takes the program's path as its argument, needs GNU time, and
# exits with status 1 if a target is missed. ROUNDS sets how often a run is repeated.
# shellcheck shell=bash disable=SC2034 # the scripts that read this file use its variables
set -euo pipefail
export LC_ALL=C
here=$(dirname "${BASH_SOURCE[0]}")
stallsim=${1:-$here/../../build/stallsim}
rounds=${ROUNDS:-7}
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
status=0

# timed COMMAND...: prints wall seconds, CPU seconds and the peak memory in KiB. The command's
# output is left in $folder/out. bash's own `time` has the finer clock.
timed() {
    local TIMEFORMAT='%3R %3U %3S'
    { time command time -f %M -o "$folder/memory" "$@" >"$folder/out" 2>&3; } 3>&2 2>"$folder/time"
    awk '{printf "%s %s ", $1, $2 + $3}' "$folder/time"
    cat "$folder/memory"
}

# best COMMAND...: the same for the round that took the least CPU time.
best() {
    local round
    for ((round = 0; round < rounds; round++)); do
        timed "$@"
    done | sort -k2,2g | sed -n 1p
}

# in_turns FIRST SECOND: runs the two commands by turns, so that a machine whose speed drifts slows
# both alike. Sets `first` and `second` to what `best` would print, `ratio` to the median over the
# rounds of the second's CPU time over the first's, and `spread` to its range. The commands are
# functions that call `timed`; their outputs are left in $folder/first and $folder/second.
in_turns() {
    local round ratios
    for ((round = 0; round < rounds; round++)); do
        "$1" >&4
        mv "$folder/out" "$folder/first"
        "$2" >&5
        mv "$folder/out" "$folder/second"
    done 4>"$folder/first-times" 5>"$folder/second-times"
    first=$(sort -k2,2g "$folder/first-times" | sed -n 1p)
    second=$(sort -k2,2g "$folder/second-times" | sed -n 1p)
    mapfile -t ratios < <(paste "$folder"/{first,second}-times | awk '{print $5 / $2}' | sort -g)
    ratio=${ratios[(rounds - 1) / 2]}
    spread=$(printf '%.1f to %.1f' "${ratios[0]}" "${ratios[-1]}")
}

# check TITLE VALUE UNIT COMPARISON
check() {
    local verdict=ok
    awk "BEGIN {exit !($2 $4)}" || verdict=MISSED status=1
    printf '%-58s %8.2f %-3s target %-7s %s\n' "$1" "$2" "$3" "$4" $verdict
}

calculate() {
    awk "BEGIN {print $1}"
}
