#!/usr/bin/env bash
# remedies.sh TOOL: runs each line that explain tells that tool's users to type, on a loopback
# connection of its own. Exits with 77 if the tool is missing. Choosing BBR would load a module
# into this machine's kernel, so those lines are given Reno.
set -euo pipefail
remedies=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../../src/explain/cure/remedies.json
tool=$1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

need() {
    command -v "$1" >/dev/null || exit 77
}

# each BEFORE AFTER: every line of the tool, between those two.
each() {
    jq -er --arg tool "$tool" --arg before "$1" --arg after "$2" \
        '.. | .how? | objects | .[$tool] // empty | gsub("{value}"; "32")
        | sub("\"bbr\", 3"; "\"reno\", 4") | sub("\"bbr\""; "\"reno\"") | $before + . + $after' "$remedies"
}

try_c() {
    need cc
    cat >try.c <<END
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>
int main(void) {
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM, 0), fd = socket(AF_INET, SOCK_STREAM, 0), count = 2;
    struct iovec parts[] = {{"a", 1}, {"b", 1}};
    if (bind(listener, (void *)&address, sizeof(address)) || listen(listener, 1) ||
        getsockname(listener, (void *)&address, &(socklen_t){sizeof(address)}) ||
        connect(fd, (void *)&address, sizeof(address)) || write(accept(listener, 0, 0), "x", 1) != 1)
        return 1;
$(each '{ ' ' } if (errno) { printf("line %d: %m\n", __LINE__); return 1; }')
}
END
    cc -Werror -o try try.c && ./try
}

try_python() {
    need python3
    python3 - <<END
import socket
listener = socket.create_server(("127.0.0.1", 0))
sock = socket.create_connection(listener.getsockname())
peer, _ = listener.accept()
peer.send(b"x")
parts = [b"a", b"b"]
$(each '' '')
END
}

try_node() {
    need node
    node - <<END
const net = require('net');
const listener = net.createServer().listen(0, '127.0.0.1', () => {
    const socket = net.connect(listener.address().port, '127.0.0.1', () => {
        const [server, port, parts] = [net.createServer(), 0, ['a', 'b']];
$(each '' '')
        process.exit(0);
    });
});
END
}

try_go() {
    need go
    cat >try.go <<END
package main
import ("bufio"; "net"; "syscall")
func main() {
    listener, _ := net.Listen("tcp", "127.0.0.1:0")
    conn, _ := net.DialTCP("tcp", nil, listener.Addr().(*net.TCPAddr))
    parts := [][]byte{[]byte("a"), []byte("b")}
$(each '{ ' ' }' | sed 's/reader := .*)/&; _ = reader/')
}
END
    GOCACHE=$folder/cache go run try.go
}

try_java() {
    need javac
    cat >Try.java <<END
import java.io.*;
import java.net.*;
class Try { public static void main(String[] words) throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    Socket socket = new Socket(loopback, new ServerSocket(0, 1, loopback).getLocalPort());
    byte[][] parts = {{1}, {2}};
    int port = 0;
$(each '{ ' ' }')
} }
END
    java Try.java
}

# With the crate socket2 from Debian's librust-socket2-dev.
try_rust() {
    need cargo
    compgen -G '/usr/share/cargo/registry/socket2-*' >/dev/null || exit 77
    printf '%s\n' '[package]' 'name = "trial"' 'version = "0.0.0"' 'edition = "2021"' '[[bin]]' \
        'name = "trial"' 'path = "try.rs"' '[dependencies]' \
        'socket2 = { version = "*", features = ["all"] }' >Cargo.toml
    cat >try.rs <<END
use std::io::Write;
fn main() -> std::io::Result<()> {
    let bound = std::net::TcpListener::bind("127.0.0.1:0")?;
    let mut stream = std::net::TcpStream::connect(bound.local_addr()?)?;
    let listener = socket2::SockRef::from(&bound);
    let parts = [vec![1u8], vec![2]];
$(each '{ ' ' }')
    Ok(())
}
END
    CARGO_HOME=$folder/cargo RUSTFLAGS=-Awarnings cargo run --quiet --offline \
        --config 'source.crates-io.replace-with="debian"' \
        --config 'source.debian.directory="/usr/share/cargo/registry"'
}

# Checking a configuration binds its ports, so it has a network of its own.
try_nginx() {
    need nginx
    unshare -rn true || exit 77
    # It would take over the machine's own folders for temporary files.
    local paths
    paths=$(printf "%s_temp_path $folder; " client_body proxy fastcgi uwsgi scgi)
    each "pid $folder/pid; user root; events {} http { access_log off; $paths server { " ' } }' | while read -r line; do
        echo "$line" >nginx.conf
        unshare -rn nginx -q -t -e stderr -c "$folder/nginx.conf"
    done
}

# Some sysctls belong to the whole machine, so they are only read.
try_shell() {
    need ip
    unshare -rn true || exit 77
    each '' '' | sed -n 's/^sysctl -w \([^=]*\)=.*/\1/p' | tr . / | while read -r name; do
        [[ -e /proc/sys/$name || $name == net/core/?mem_max ]] || exit 1
    done
    each '' '' | grep '^ip route' >routes
    unshare -rn bash -ec 'ip link set lo up; ip route add default dev lo; source routes'
}

"try_$tool"
