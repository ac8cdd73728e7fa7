# Socket programs on one host's loopback. `mtu` is a filter that gives the loopback's MTU.
include "chance";

def forever($steps): [{repeat: "forever", do: $steps}];
def writes: map({write: .});
def on($connection): map(. + {on: $connection});
def round_done: [{mark: "round"}];
def mss: [. - 52, 65484] | min;
def usual_mtu: one_of([1500, 9000, 16436, 65536]);

def scenario($mtu; $connections; $programs): {
  format: 1,
  hosts: {box: {kernel: "linux-7.3", hz: 250, cpus: 2, loopback_mtu: $mtu}},
  connections: $connections,
  processes: ($programs | map_values({host: "box", program: .}))
};
def ends($client; $client_options; $server; $server_options):
  {client: ({process: $client} + $client_options), server: ({process: $server} + $server_options)};
def pair($mtu; $client; $server; $a; $b):
  scenario($mtu; {c: ends("a"; $client; "b"; $server)}; {a: $a, b: $b});
def rounds: {metric: "marks.round.per_s", scenario: .};
def stream: {metric: "connections.c.client_to_server.mbit_per_s", scenario: .};
def bulk($mtu; $client; $server; $sizes; $read):
  pair($mtu; $client; $server; forever($sizes | writes); forever([{recv: $read}])) | stream;
def asking($sends; $reply): $sends + [{read: $reply}] + round_done;

# Tiny, short, exactly a segment, a little over one or two segments, or anything.
def message_size($mss):
  below(6) as $kind
  | if $kind == 0 then between(1; 64)
    elif $kind == 1 then between(65; 1200)
    elif $kind == 2 then $mss
    elif $kind == 3 then $mss + between(1; 200)
    elif $kind == 4 then 2 * $mss + between(1; 200)
    else one_of([1200, 9000]) as $most | between(100; $most) end;

# Up to three writes, of which a later one may repeat the first.
def message($mss):
  [range(one_of([1, 2, 2, 3])) | message_size($mss)]
  | if length > 1 and chance(15) then .[-1] = .[0] else . end;

def rpc(mtu):
  mtu as $mtu | message($mtu | mss) as $request | message($mtu | mss) as $reply
  | def quickack($percent): if chance($percent) then [{set: {quickack: true}}] else [] end;
  pair($mtu; sometimes(20; {nodelay: true});
       sometimes(20; {nodelay: true}) + sometimes(12; {quickack: true});
       forever(asking(($request | writes) + quickack(18); $reply | add));
       forever(quickack(15) + [{read: ($request | add)}] + ($reply | writes)))
  | rounds;

def rpc_small_buffer(mtu):
  one_of([3000, 6000, 10000, 20000, 50000, 100000]) as $size
  | pair(mtu; {sndbuf: one_of([1024, 4096, 8192, 16384])} + sometimes(30; {nodelay: true});
         {}; forever(asking([{write: $size}]; 16));
         forever([{read: $size} + one_of([{}, {waitall: true}, {poll: true}]), {write: 16}]))
  | rounds;

def think(mtu):
  [between(20; 300), between(50; 1200)] as $request | between(50; 1200) as $reply
  | {sleep: "\(one_of([5, 15, 25, 60, 100, 250]))ms"} as $sleep
  | one_of(["between", "after", "server"]) as $when
  | def pause($place): if $when == $place then [$sleep] else [] end;
  pair(mtu; {}; {};
       forever(asking([{write: $request[0]}] + pause("between") + [{write: $request[1]}]; $reply)
               + pause("after"));
       forever([{read: ($request | add)}] + pause("server") + [{write: $reply}]))
  | rounds;

def cork(mtu):
  mtu as $mtu | ($mtu | mss) as $mss
  | several(1; 3; if chance(45) then between(20; 1200) else message_size($mss) end) as $sizes
  | ($sizes | writes) as $plain | ($plain | map(. + {more: true})) as $more
  | one_of([
      [{set: {cork: true}}] + $plain + [{set: {cork: false}}],
      [{set: {cork: true}}] + $plain,
      $more[:-1] + $plain[-1:],
      $more
    ]) as $sends
  | pair($mtu; {}; {}; forever(asking($sends; 32)); forever([{read: ($sizes | add)}, {write: 32}]))
  | rounds;

def pipeline(mtu):
  one_of([2, 3, 8, 32]) as $depth | between(10; 400) as $request | between(10; 900) as $reply
  | (if chance(50) then [$depth * $request] else [range($depth) | $request] end) as $sizes
  | pair(mtu; sometimes(30; {nodelay: true}); sometimes(40; {nodelay: true});
         forever(asking($sizes | writes; $depth * $reply));
         forever([{read: $request}, {write: $reply}]))
  | rounds;

def relay(mtu):
  def sizes: several(1; 2; between(5; 600));
  def nodelay: sometimes(30; {nodelay: true});
  sizes as $request | sizes as $forwarded | sizes as $reply
  | scenario(mtu;
      {c: ends("a"; nodelay; "p"; nodelay), d: ends("p"; nodelay; "b"; nodelay)};
      {a: forever(asking($request | writes; $reply | add)),
       p: forever(([{read: ($request | add)}] | on("c"))
                  + (($forwarded | writes) + [{read: ($reply | add)}] | on("d"))
                  + ($reply | writes | on("c"))),
       b: forever([{read: ($forwarded | add)}] + ($reply | writes))})
  | rounds;

def small_sndbuf(mtu; $writes):
  bulk(mtu;
       {sndbuf: one_of([1024, 2048, 4096, 8192, 16384, 32768])} + sometimes(30; {nodelay: true});
       {}; [one_of($writes)];
       one_of([4096, 65536, 131072]));

def small_rcvbuf(mtu):
  bulk(mtu; sometimes(50; {sndbuf: one_of([2048, 8192, 32768])});
       {rcvbuf: one_of([1024, 2048, 4096, 8192, 16384, 32768])};
       [one_of([1000, 4096, 16384, 65536, 131072])]; one_of([1024, 8192, 65536]));

def late_rcvbuf($sizes):
  pair(one_of([16436, 32768, 65536]); {}; {};
       [{sleep: "10ms"}] + forever([{write: one_of([4096, 16384, 65536, 262144])}]);
       [{set: {rcvbuf: one_of($sizes)}}]
       + forever([{recv: one_of([8192, 65536])}]))
  | stream;

def mixed_writes(ending):
  def size: one_of([4608, 5000, 6000, 8000, 12000]);
  size as $later
  | bulk(one_of([16436, 65536]); {sndbuf: one_of([1024, 2048, 4096])}; {};
         [size] + several(1; 2; $later) + ending; 65536);

def one_segment_sndbuf:
  one_of([9000, 16436, 32768, 65536]) as $mtu | ($mtu | mss) as $mss
  | bulk($mtu; {sndbuf: ($mtu * one_of([0.1, 0.25, 0.45, 0.55, 1]) | floor)}; {};
         [$mss + one_of([-100, 0, 53, 1000, $mtu])]; 131072);
