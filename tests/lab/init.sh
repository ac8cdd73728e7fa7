#!/bin/busybox sh
# shellcheck shell=dash
# The guest's first process. It takes the runs that lab.sh listed, and reports on the second
# serial port: each line of output with its stream in front, and then the exit status.
/bin/busybox --install -s /bin
export PATH=/bin LANG=C.UTF-8
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mount -t cgroup2 cgroup2 /sys/fs/cgroup
exec </dev/null >/dev/console 2>&1 3>/dev/ttyS1
stty raw 115200 <&3
echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
for module in /lab/*.ko; do insmod "$module"; done

run_live() {
    stallsim live "$@" >/lab/out 2>/lab/err 3>&-
    local status=$?
    awk -v status=$status '{ print substr(FILENAME, 6) ":" $0 } END { print "end:" status }' \
        /lab/err /lab/out >&3
    # The kernel takes the run's namespaces down in the background.
    sleep 1
}

# shellcheck source=/dev/null
. /lab/runs
# Closing the port waits until it has sent everything.
exec 3>&-
reboot -f
