#!/usr/bin/env bash
# Runs `stallsim live` on one of Debian's kernels, in an emulated machine whose time is virtual.
# docs/lab.md gives the method.
set -euo pipefail

usage() {
    cat >&2 <<'END'
Usage: lab.sh STALLSIM VERSION SCENARIO... [OPTION]...
VERSION is 6.1 or 6.12. The options are those of `stallsim live`, and apply to each scenario.
With LAB_SHIFT=N an instruction takes 2^N ns (default 0).
END
    exit 2
}

fail() {
    echo "lab: $*" >&2
    exit 1
}

shift_by=${LAB_SHIFT:-0}
[[ $# -ge 3 && $2 =~ ^[0-9]+\.[0-9]+$ && $3 != -?* && $shift_by =~ ^[0-9]$ ]] || usage
stallsim=$(realpath "$(command -v "$1")")
version=$2
shift 2
scenarios=()
while (($#)) && [[ $1 != -?* ]]; do
    scenarios+=("$1")
    shift
done
options=("$@")

here=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
kernel=${LAB_CACHE:-$here/../../build-lab}/$version
modules=(veth sch_netem sch_tbf tcp_bbr) # fq_codel and CUBIC are built in
PATH=$PATH:/usr/sbin:/sbin

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/root

# Keeps the image and the modules of the newest package of this version.
fetch_kernel() {
    local package module patterns=()
    package=$(apt-cache pkgnames "linux-image-$version." |
        grep -E '^linux-image-[0-9.]+(-[0-9]+|\+deb[0-9]+)-amd64$' | sort -V | tail -n 1) ||
        fail "apt knows no package of Linux $version for amd64; Debian 12 has 6.1 and 6.12"
    echo "lab: downloading $package" >&2
    for module in "${modules[@]}"; do patterns+=("*/$module.ko*"); done
    mkdir -p "$work/package" "$work/kernel" "$(dirname "$kernel")"
    (cd "$work/package" && apt-get download -qq -o "APT::Sandbox::User=$(id -un)" "$package" >&2)
    dpkg-deb --fsys-tarfile "$work"/package/*.deb |
        tar --extract --directory "$work/kernel" --transform 's|.*/||' \
            --wildcards './boot/vmlinuz-*' "${patterns[@]}"
    find "$work/kernel" -name '*.xz' -exec unxz {} +
    mv "$work"/kernel/vmlinuz-* "$work/kernel/vmlinuz"
    mv --no-target-directory "$work/kernel" "$kernel"
}

# Copies a program to the guest's /bin, with the libraries that it loads.
add_program() {
    local library
    cp "$1" "$root/bin/$2"
    for library in $(ldd "$1" 2>/dev/null | grep -o '/[^ ]*' || true); do
        cp --dereference --parents --no-clobber "$library" "$root"
    done
}

# Copies a file to the same path in the guest, and so each file that one of its strings names:
# a scenario's models and sysctl files, and the models that those extend.
add_input() {
    local path name
    path=$(realpath --canonicalize-missing --no-symlinks -- "$1" 2>/dev/null) || return 0
    [[ -f $path && ! -e $root$path ]] || return 0
    cp --dereference --parents "$path" "$root"
    while IFS= read -r name; do
        add_named_input "${path%/*}" "$name"
    done < <(grep -a -o '"[^"]*"' "$path" | tr -d '"\0' | sort -u)
}

# add_named_input FOLDER NAME
add_named_input() {
    local path=$2
    [[ $path == /* ]] || path=$1/$path
    [[ ! -f $path ]] || add_input "$path"
}

# Prints its arguments as words for the guest's shell.
quoted() {
    local word
    for word in "$@"; do printf " '%s'" "${word//\'/\'\\\'\'}"; done
}

build_guest() {
    local scenario option
    mkdir -p "$root"/{bin,dev,proc,sys,lab} "$root$PWD"
    add_program "$(command -v busybox)" busybox
    add_program "$(command -v ip)" ip
    add_program "$(command -v tc)" tc
    add_program "$stallsim" stallsim
    cp "$kernel"/*.ko "$root/lab"
    cp "$here/init.sh" "$root/init"
    echo "cd$(quoted "$PWD")" >"$root/lab/runs"
    for scenario in "${scenarios[@]}"; do
        if [[ $scenario == - ]]; then
            scenario=$work/standard-input.json
            cat >"$scenario"
        fi
        add_input "$scenario"
        for option in "${options[@]}"; do
            add_named_input "$(dirname -- "$scenario")" "${option##*=}"
        done
        echo "run_live$(quoted "$scenario" "${options[@]}")" >>"$root/lab/runs"
    done
    (cd "$root" && find . | cpio --quiet --create --format newc --owner 0:0) >"$work/initrd"
}

# `norandmaps` lets QEMU use its translation of a program again. `live` may write the sysctls that
# no namespace has only on a kernel that was booted with `stallsim.lab`.
boot() {
    local words=(console=ttyS0 quiet panic=-1 mitigations=off tsc=reliable init_on_alloc=0
        cryptomgr.notests norandmaps stallsim.lab)
    qemu-system-x86_64 -accel tcg -icount "shift=$shift_by,sleep=off" -rtc clock=vm -m 1024 \
        -nodefaults -nic none -display none -no-reboot \
        -serial "file:$work/console" -serial stdio \
        -kernel "$kernel/vmlinuz" -initrd "$work/initrd" -append "${words[*]}" </dev/null
}

# Sorts the lines of init.sh back into the two streams, and returns the highest exit status.
report() {
    local line ended=0 worst=0
    while IFS= read -r line; do
        case $line in
        out:*) printf '%s\n' "${line#out:}" ;;
        err:*) printf '%s\n' "${line#err:}" >&2 ;;
        end:*)
            ((${line#end:} <= worst)) || worst=${line#end:}
            # A script can then match results to scenarios by their order.
            [[ $line == end:0 || " ${options[*]} " != *' --json '* ]] || echo null
            ended=$((ended + 1))
            [[ $ended == "${#scenarios[@]}" || " ${options[*]} " == *' --json '* ]] || echo
            ;;
        esac
    done
    ((ended < ${#scenarios[@]})) || return "$worst"
    tail -n 20 "$work/console" >&2
    fail "the guest stopped after $ended of ${#scenarios[@]} scenarios"
}

[[ $(uname -m) == x86_64 ]] || fail "the guest runs this machine's programs, so it needs x86-64"
[[ -d $kernel ]] || fetch_kernel
build_guest
boot | report
