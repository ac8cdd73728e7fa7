#!/usr/bin/env bash
# Measures how a run's time and memory follow its connections, its duration and its HZ.
# shellcheck disable=SC2317 # in_turns calls the functions
# shellcheck source=tests/bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# The queue holds every flow's window, so that none is lost.
flows() {
    timed "$stallsim" run many-flows --set queue=1000000 --set "flows=$1" "${@:2}" --json
}

few_busy() { flows 10 --set duration=30s; }
many_busy() { flows 10000 --set duration=30s; }
in_turns few_busy many_busy
segments=$(jq -n '[inputs.engine.segments] | .[1] / .[0]' "$folder"/{first,second})
check 'Cost of a segment, 10,000 connections over 10' "$(calculate "$ratio / $segments")" '' '<= 3'

idle=(--set 'processes.writer.program=[{"write":100},{"sleep":"100s"}]')
few_idle() { flows 10000 "${idle[@]}"; }
many_idle() { flows 100000 "${idle[@]}"; }
in_turns few_idle many_idle
check 'Set-up of 100,000 connections over 10,000' "$ratio" '' '< 15'
check 'An idle connection, with its two processes' \
    "$(calculate "(${second##* } - ${first##* }) / 90000")" KiB '< 4'

# relay_of CLIENTS: one process relays for each of them, and only the first is busy.
relay_of() {
    jq -n --argjson clients "$1" '[range($clients) | tostring] as $all | {
        duration: "20s", hosts: {box: {kernel: "linux-7.3"}},
        connections: ($all | map({("c" + .): {client: {process: ("p" + .)}, server: {process: "relay"}}}) | add),
        processes: (($all | map({("p" + .): {host: "box", program: [{sleep: "100s"}]}}) | add) + {
            p0: {host: "box", program: [{repeat: "forever", do: [{write: 100}, {read: 100}]}]},
            relay: {host: "box", program: [{relay: ($all | map({("c" + .): ("c" + .)}) | add)}]}})
    }' >"$folder/relay-$1.json"
}
relay_of 200
relay_of 2000
few_relayed() { timed "$stallsim" run "$folder/relay-200.json" --json; }
many_relayed() { timed "$stallsim" run "$folder/relay-2000.json" --json; }
in_turns few_relayed many_relayed
events=$(jq -n '[inputs.engine.events] | .[1] / .[0]' "$folder"/{first,second})
check 'Cost of an event, a relay of 2,000 clients over 200' "$(calculate "$ratio / $events")" '' '< 2'

small_window() { timed "$stallsim" run "$here/lossy.json" --json; }
large_window() { timed "$stallsim" run "$here/lossy.json" --set links.wire.delay=100ms --json; }
in_turns small_window large_window
segments=$(jq -n '[inputs.engine.segments] | .[1] / .[0]' "$folder"/{first,second})
check 'Cost of a segment under loss, a window 50 times as large' "$(calculate "$ratio / $segments")" '' '< 2'

# The clients' host has CPUs enough, and the loop is the limit at either size.
served() {
    timed "$stallsim" run busy-event-loop --variant nodelay --set work=10us --set "clients=$1" \
        --set hosts.box.sysctl='{"net.core.somaxconn": 1000000}' "${@:2}" --json
}
few_served() { served 10 --set duration=20s; }
many_served() { served 10000 --set duration=20s; }
in_turns few_served many_served
segments=$(jq -n '[inputs.engine.segments] | .[1] / .[0]' "$folder"/{first,second})
check 'Cost of a segment, 10,000 clients of one loop over 10' "$(calculate "$ratio / $segments")" '' '<= 3'

asleep=(--set 'processes.user.program=[{"write":100},{"read":600},{"sleep":"100s"}]')
few_asleep() { served 10000 "${asleep[@]}"; }
many_asleep() { served 100000 "${asleep[@]}"; }
in_turns few_asleep many_asleep
check 'An idle client of a loop, with its process and its task' \
    "$(calculate "(${second##* } - ${first##* }) / 90000")" KiB '< 4'

# racks_of COUNT: each host has a router of its own below one core, and talks to the next host.
racks_of() {
    jq -n --argjson count "$1" '[range($count)] as $all |
        def each(member): $all | map(tostring | member) | add;
        def link($a; $b): {between: [$a, $b], rate: "10Gbit/s"};
        def five(steps): [{repeat: 5, do: steps}];
        def next: (tonumber + 1) % $count | tostring; {
        hosts: each({("h" + .): {kernel: "linux-6.12"}}),
        routers: (each({("r" + .): {}}) + {core: {}}),
        links: each({("in" + .): link("h" + .; "r" + .), ("up" + .): link("r" + .; "core")}),
        connections: each({("c" + .): {client: {process: ("a" + .)}, server: {process: ("b" + next)}}}),
        processes: each({("a" + .): {host: ("h" + .), program: five([{write: 100}, {read: 3000}])},
                         ("b" + .): {host: ("h" + .), program: five([{read: 100}, {write: 3000}])}})
    }' >"$folder/racks-$1.json"
}
racks_of 490
racks_of 4900
few_racks() { timed "$stallsim" run "$folder/racks-490.json" --json; }
many_racks() { timed "$stallsim" run "$folder/racks-4900.json" --json; }
in_turns few_racks many_racks
check '4,900 hosts with a router each, over 490' "$ratio" '' '<= 12'

outputs=(--trace /dev/null --events /dev/null --pcap /dev/null)
while read -r workload seconds; do
    read -r _ _ short < <(timed "$stallsim" run "$workload" "${outputs[@]}")
    read -r _ _ long < <(timed "$stallsim" run "$workload" --set "duration=${seconds}0s" "${outputs[@]}")
    check "Peak memory with trace, events and pcap, $workload" "$(calculate "$short / 1024")" MiB '< 16'
    check '  at ten times the duration, over that' "$(calculate "$long / $short")" '' '< 1.1'
done <<'END'
bulk 10
many-flows 10
ping-pong 30
END

slow_clock() { timed "$stallsim" run moskal --set duration=3600s --set hosts.box.hz=100; }
fast_clock() { timed "$stallsim" run moskal --set duration=3600s --set hosts.box.hz=1000; }
in_turns slow_clock fast_clock
check "An hour of Moskal's stall, HZ 1000 over HZ 100" "$ratio" '' '< 1.1'

# shellcheck disable=SC2016 # the inner shell expands it
read -r wall _ _ < <(best bash -c 'for _ in {1..100}; do "$0" run moskal --set duration=1ms; done' "$stallsim")
check 'A trivial run, from start to exit' "$(calculate "$wall * 10")" ms '< 10'
exit $status
