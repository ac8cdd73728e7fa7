#!/usr/bin/env bash
# Runs a command beside a one-node Slurm of its own. The daemons live in new network and process
# namespaces, so they can reach no other Slurm and end with the command.
# Exit status: the command's, or 77 with the reason if Slurm cannot be had here.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

skip() {
    echo "$1" >&2
    exit 77
}

write_configuration() {
    cat <<END
ClusterName=test
SlurmctldHost=node(127.0.0.1)
SlurmUser=root
SlurmdUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
PlugStackConfig=$1/plugstack.conf
StateSaveLocation=$1/state
SlurmdSpoolDir=$1/spool
SlurmctldPidFile=$1/slurmctld.pid
SlurmdPidFile=$1/slurmd.pid
SlurmctldLogFile=$1/slurmctld.log
SlurmdLogFile=$1/slurmd.log
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MaxArraySize=5
NodeName=node NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=node Default=YES State=UP
END
}

run_inside() {
    local folder=$1 deadline=$((SECONDS + 120))
    hostname node
    ip link set lo up
    # getaddrinfo finds nothing for Slurm while 127.0.0.1 is the only address.
    ip address add 127.0.0.2/8 dev lo
    unset "${!SLURM_@}" "${!SBATCH_@}"
    export SLURM_CONF=$folder/slurm.conf
    mkdir "$folder/state" "$folder/spool"
    write_configuration "$folder" >"$SLURM_CONF"
    slurmctld -D >"$folder/slurmctld.out" 2>&1 &
    slurmd -D -N node >"$folder/slurmd.out" 2>&1 &
    until [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; do
        if ((SECONDS > deadline)); then
            tail -n 20 "$folder"/*.out >&2
            exit 1
        fi
        sleep 0.2
    done
    timeout 600 "${@:2}"
}

if [[ $1 == --inside ]]; then
    run_inside "${@:2}"
    exit
fi

for program in slurmctld slurmd sbatch sinfo ip unshare; do
    command -v $program >/dev/null || skip "$program is not installed"
done
namespaces=(unshare --net --uts --pid --fork --kill-child --mount-proc)
# In a user namespace the daemons would fail to drop their groups.
(($(id -u) == 0)) || skip "Slurm's daemons need root"
"${namespaces[@]}" true 2>/dev/null || skip 'namespaces are not allowed here'

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
"${namespaces[@]}" bash "$0" --inside "$folder" "$@"
