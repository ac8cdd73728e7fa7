# The families that are measured in the lab. $set is the kernel's name.
include "chance";
include "programs";

def lasting($duration; $warmup): .scenario += {$duration, $warmup};
def link($from; $to; $mbit; $us): {between: [$from, $to], rate: "\($mbit)Mbit/s", delay: "\($us)us"};
def process($host; $steps): {$host, program: forever($steps)};
def using($client; $server): .client.congestion = $client | .server.congestion = $server;
def typical_gap: .metric = "marks.round.interval_ms.p50";

def on_loopback:
  .scenario.hosts.box |= {loopback_mtu} | .scenario.connections[] |= using("reno"; "reno")
  | lasting("6s"; "1.5s") | .tolerance = 0.1;

# Moves a pair of processes to the two ends of a link.
def across($wire):
  .scenario |= (.hosts = {left: {}, right: {}} | .links.wire = $wire
                | .processes.a.host = "left" | .processes.b.host = "right");
def on_link($mbit; $us):
  one_of(["cubic", "cubic", "reno"]) as $congestion
  | on_loopback | across(link("left"; "right"; $mbit; $us))
  | .scenario.connections.c |= using($congestion; $congestion);
def on_any_link: on_link(one_of([10, 100]); one_of([1000, 2500, 5000, 10000, 20000, 40000]));
def on_slow_link: on_link(5; one_of([10000, 20000, 40000]));

def exchange($reply; $pause):
  pair(null; {}; {}; forever(asking([{write: 200}]; $reply) + $pause);
       forever([{read: 200}, {write: $reply}]))
  | rounds;
def flood($congestion):
  bulk(null; {$congestion}; {congestion: "reno"}; [65536]; 65536);

def after_idle($congestion):
  one_of([[50, 6], [120, 6], [400, 7], [700, 8], [1500, 12]]) as [$idle_ms, $seconds]
  | exchange(one_of([30000, 60000, 120000, 250000]); [{sleep: "\($idle_ms)ms"}])
  | across(link("left"; "right"; 100; one_of([20000, 40000, 75000])))
  | .scenario.connections.c |= (using("reno"; $congestion) | .server.nodelay = true)
  | .scenario.hosts.right = sometimes(35; {sysctl: {"net.ipv4.tcp_slow_start_after_idle": 0}})
  | typical_gap | lasting("\($seconds)s"; "3s") | .tolerance = 0.1;

def lossy_stream($congestion):
  (if $congestion == "bbr" then [3, "20s"] else [10, "40s"] end) as [$mbit, $duration]
  | flood($congestion)
  | across(link("left"; "right"; $mbit; one_of([15000, 30000, 50000]))
           + {loss: one_of([0.01, 0.02, 0.04])})
  | lasting($duration; "5s") | .tolerance = 0.2;

def lossy_rpc($congestion):
  exchange(one_of([300, 3000, 8000]); [])
  | across(link("left"; "right"; 100; one_of([2000, 5000, 10000])) + {loss: one_of([0.02, 0.04])})
  | .scenario.connections.c |= (using($congestion; $congestion) | .[].nodelay = true)
  | lasting("30s"; "1.5s") | .tolerance = 0.2;

# Each of $senders has a link of $mbit to a switch, from which $out leads to the host `right`.
def through_switch($senders; $mbit; $out):
  .scenario |= (
    .hosts = ([$senders[], "right" | {(.): {}}] | add) | .routers = {switch: {}}
    | .links = ([$senders[] | {"in-\(.)": link(.; "switch"; $mbit; 100)}] | add) + {$out});
def bottleneck($mbit; $us; $queue): link("switch"; "right"; $mbit; $us) + {$queue};

def shallow_queue($congestion):
  flood($congestion) | across(null)
  | through_switch(["left"]; 100; bottleneck(5; one_of([20000, 40000, 80000]); one_of([3, 6, 12])))
  | lasting("15s"; "5s") | .tolerance = 0.15;

def behind_a_stream($congestion):
  exchange(200; []) | across(null)
  | through_switch(["left", "other"]; 100;
                   bottleneck(3; one_of([5000, 15000]); one_of([20, 50, 100])))
  | .scenario.connections |= (.c |= using("reno"; "reno")
                              | .bulk = ends("source"; {$congestion}; "sink"; {congestion: "reno"}))
  | .scenario.processes += {source: process("other"; [{write: 65536}]),
                            sink: process("right"; [{recv: 65536}])}
  | typical_gap | lasting("20s"; "5s") | .tolerance = 0.2;

def incast($congestion):
  [range(one_of([3, 6, 10])) | "w\(.)"] as $workers | one_of([4000, 16000, 32000]) as $reply
  | {format: 1,
     connections: ([$workers[] | {(.): (ends("a"; {nodelay: true}; .; {nodelay: true})
                                        | using("reno"; $congestion))}] | add),
     processes: ({a: process("right"; [$workers[] | {write: 64, on: .}]
                                      + [$workers[] | {read: $reply, on: .}]
                                      + round_done + [{sleep: "100ms"}])}
                 + ([$workers[] | {(.): process(.; [{read: 64}, {write: $reply}])}] | add))}
  | rounds | through_switch($workers; 20; bottleneck(20; 100; one_of([6, 12, 24])))
  | lasting("9s"; "1.5s") | .tolerance = 0.2;

def quota:
  one_of([50, 100]) as $period | one_of([4, 8, 12]) as $percent
  | exchange(200; [{sleep: "\(one_of([2, 10, 30]))ms"}]) | on_loopback
  | .scenario.hosts.box = {groups: {pod: {quota: "\($period * $percent / 100)ms",
                                          period: "\($period)ms"}}}
  | .scenario.processes.b
    = process("box"; [{read: 200}, {compute: "\(one_of([1, 3, 8]))ms"}, {write: 200}])
      + {group: "pod"}
  | .metric = one_of(["marks.round.per_s", "marks.round.interval_ms.p99"])
  | lasting("3.5s"; "0.5s") | .tolerance = 0.15;

def writes_to_sndbuf: [512, 1000, 2048, 4096, 8192, 16384, 32768, 65536, 131072];

# The programs that run on a link and on loopback alike.
def program($name; mtu):
  if $name == "rpc" then rpc(mtu)
  elif $name == "rpc_small_buffer" then rpc_small_buffer(mtu)
  elif $name == "think" then think(mtu)
  elif $name == "cork" then cork(mtu)
  elif $name == "pipeline" then pipeline(mtu)
  elif $name == "relay" then relay(mtu)
  elif $name == "small_sndbuf" then small_sndbuf(mtu; writes_to_sndbuf)
  elif $name == "small_rcvbuf" then small_rcvbuf(mtu)
  elif $name == "late_rcvbuf" then late_rcvbuf([1024, 2048, 3000, 4096, 6000, 8192, 16384])
  elif $name == "mixed_writes" then mixed_writes(several(0; 1; between(100; 500)))
  else one_segment_sndbuf end;

def draw_case($family):
  ($family | split("_")) as $words | $words[0] as $kind | ($words[1:] | join("_")) as $name
  | if $kind == "loopback" then program($name; usual_mtu) | on_loopback
    elif $kind == "link" and ($name | test("small")) then program($name; 1500) | on_slow_link
    elif $kind == "link" then program($name; 1500) | on_any_link
    elif $kind == "after" then after_idle($words[-1])
    elif $kind == "lossy" and $words[1] == "stream" then lossy_stream($words[-1])
    elif $kind == "lossy" then lossy_rpc($words[-1])
    elif $kind == "shallow" then shallow_queue($words[-1])
    elif $kind == "behind" then behind_a_stream($words[-1])
    elif $kind == "incast" then incast($words[-1])
    else quota end
  | .scenario.hosts[] += {kernel: $set, hz: 250};

def families: [
  "link_" + ("rpc", "rpc", "rpc", "think", "cork", "pipeline", "small_sndbuf", "small_rcvbuf",
             "rpc_small_buffer"),
  "loopback_" + ("rpc", "rpc", "think", "small_sndbuf", "late_rcvbuf", "mixed_writes",
                 "one_segment_sndbuf", "rpc_small_buffer", "cork", "relay"),
  (("after_idle", "lossy_stream", "shallow_queue", "behind_a_stream") as $shape
   | "\($shape)_\("reno", "cubic", "bbr")"),
  (("lossy_rpc", "incast") as $shape | "\($shape)_\("reno", "cubic")"),
  "quota", "quota"
];

in_turn(families) as [$id, $family] | {$id, $family} + draw_case($family)
