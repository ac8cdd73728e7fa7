#!/usr/bin/env bash
# Measures what explain costs, and how that follows the length of a program.
# shellcheck disable=SC2317 # in_turns calls the functions
# shellcheck source=tests/bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

sed -n '/^...json$/,/^}$/p' "$here/../../README.md" | tail -n +2 >"$folder/rpc.json"
in_full() { timed "$stallsim" explain "$folder/rpc.json" --full; }
settled() { timed "$stallsim" explain "$folder/rpc.json"; }
in_turns in_full settled
read -r _ cpu _ <<<"$second"
check "CPU time to explain the README's scenario" "$cpu" s '< 1.2'
check '  over that of --full' "$ratio" '' '< 0.2'

# written_out COUNT: that scenario's exchange, COUNT times over and with no loop.
written_out() {
    jq --argjson count "$1" '.duration = "1h"
        | .processes.app.program |= [range($count) as $_ | .[0].do[]]' \
        "$folder/rpc.json" >"$folder/long-$1.json"
}
written_out 1000
written_out 10000
short() { timed "$stallsim" explain "$folder/long-1000.json"; }
long() { timed "$stallsim" explain "$folder/long-10000.json"; }
in_turns short long
check 'A program of 10,000 exchanges over one of 1,000' "$ratio" '' '<= 12'
exit $status
