#!/usr/bin/env bash
# Measures what diagnose costs on a capture of a million packets, beside tcptrace and tshark.
# shellcheck disable=SC2317 # in_turns calls the functions
# shellcheck source=tests/bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

capture=$folder/million.pcap
traced() { timed tcptrace -n -l "$capture"; }
packets_only() { timed "$stallsim" diagnose "$capture" --packets-only; }

while read -ra workload; do
    "$stallsim" run "${workload[@]}" --pcap "$capture" --pcap-snaplen 96 >/dev/null
    echo "${workload[0]}: $("$stallsim" diagnose "$capture" --packets-only | sed -n 1p)"
    in_turns traced packets_only
    check "  finding the stalls, over tcptrace ($spread)" "$ratio" '' '<= 3'
    read -r _ whole memory < <(best "$stallsim" diagnose "$capture")
    read -r _ expert _ < <(timed tshark -n -q -z expert -r "$capture" 2>/dev/null)
    check "  the whole command ($whole s), over tshark" "$(calculate "$whole / $expert")" '' '<= 0.2'
    check '  its peak memory' "$(calculate "$memory / 1024")" MiB '<= 100'
done <<'END'
bulk --set duration=8.2s
many-flows --set duration=8.2s
busy-event-loop --set clients=1000 --set work=10us --set duration=11s
END
exit $status
