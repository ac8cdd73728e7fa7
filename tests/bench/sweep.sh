#!/usr/bin/env bash
# Measures a sweep's speed on one and two threads, and its memory at two sizes.
# shellcheck source=tests/bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

measure() {
    timed "$stallsim" sweep moskal "$@"
}

# Every run is a point of its own, so that each pays for building its scenario.
for ((round = 0; round < rounds; round++)); do
    for jobs in 1 2; do
        measure --vary header=1..100 --vary body=1..100 --jobs $jobs --out "$folder/$jobs.csv" \
            >>"$folder/times-$jobs"
    done
done
cmp "$folder/1.csv" "$folder/2.csv"
read -r wall_1 cpu_1 _ < <(sort -n "$folder/times-1")
read -r wall_2 cpu_2 _ < <(sort -n "$folder/times-2")
echo "10,000 runs of moskal (10 s each), best of $rounds"
echo "  one thread:  $wall_1 s, $cpu_1 s of CPU"
echo "  two threads: $wall_2 s, $cpu_2 s of CPU"
check 'Time on two threads' "$wall_2" s '< 5'
check 'Speed on two threads over one' "$(calculate "$wall_1 / $wall_2")" '' '>= 1.7'
if awk "BEGIN {exit !($cpu_1 < 0.9 * $wall_1)}"; then
    echo '  One thread got under 90% of a core: the machine is busy, and wall times mean little.'
fi

# Short runs, since only their number matters here.
short=(--set duration=1ms --jobs 2 --out /dev/null)
read -r _ _ few < <(measure --vary body=1..10000 "${short[@]}")
read -r _ _ many < <(measure --vary body=1..1000000 "${short[@]}")
echo "Peak memory: $few KiB for 10,000 points, $many KiB for 1,000,000"
check 'Memory for 1,000,000 points over 10,000' "$(calculate "$many / $few")" '' '< 1.1'
exit $status
