# The families of servers: many clients, and one listener.
include "chance";
include "programs";

def crowd($copies; $listener; $user; $server): {
  format: 1,
  hosts: {box: {kernel: "linux-7.3", cpus: 2}},
  connections: {c: ends("user"; {}; "server"; if $listener == {} then {} else {$listener} end)},
  processes: {user: {host: "box", $copies, program: $user},
              server: {host: "box", background: true, program: $server}}
};
def timed($steps): [{start: "request"}] + $steps + [{mark: "request"}];
def pause($ms): if $ms > 0 then [{sleep: "\($ms)ms"}] else [] end;
def rate: "marks.request.per_s";
def median: "marks.request.latency_ms.p50";

# Clients that think for $think_ms between requests, and a loop that does $work before its writes.
def event_loop($copies; $listener; $think_ms; $work; $reply):
  between(20; 400) as $request
  | {scenario: (crowd($copies; sometimes(40; {nodelay: true}) + $listener;
                      forever(timed([{write: $request}, {read: ($reply | add)}]) + pause($think_ms));
                      [{serve: "c", do: forever([{read: $request}] + $work + ($reply | writes))}])
                + {duration: "3s", warmup: "1s"})};
def header_and_body: [between(5; 200), between(50; 900)];

def serve_split_reply:
  event_loop(one_of([4, 10, 20]); {}; 0; [{compute: "\(one_of([100, 300]))us"}]; header_and_body)
  | del(.scenario.connections.c.server.listener) | .metric = rate;

def serve_busy:
  event_loop(one_of([20, 30]); {}; 0; [{compute: "\(one_of([3000, 5000]))us"}]; header_and_body)
  | .metric = one_of([rate, rate, median]);

def serve_waiting:
  event_loop(one_of([4, 10, 20]); {}; one_of([0, 10, 100]); pause(one_of([15, 30])); header_and_body)
  | .metric = one_of([rate, median]);

def serve_small_sndbuf:
  event_loop(one_of([2, 6]); {sndbuf: one_of([2048, 4096, 16384])}; 20; [];
             [one_of([100000, 262144, 500000])])
  | .metric = median;

def backlog:
  one_of([2, 4, 8]) as $backlog
  | {metric: "marks.request.latency_ms.max",
     scenario: (crowd(between($backlog + 1; 2 * $backlog + 1); {$backlog};
                      timed([{connect: true}, {write: 100}, {read: 200}]);
                      pause(one_of([100, 300, 1500]))
                      + forever([{accept: true}, {read: 100}] + pause(one_of([5, 20]))
                                + [{write: 200}, {close: true}]))
                + {duration: "6s"})};

in_turn(["serve_split_reply", "serve_busy", "serve_waiting", "serve_small_sndbuf", "backlog"])
  as [$id, $family]
| {$id, $family, tolerance: 0.15}
  + if $family == "serve_split_reply" then serve_split_reply
    elif $family == "serve_busy" then serve_busy
    elif $family == "serve_waiting" then serve_waiting
    elif $family == "serve_small_sndbuf" then serve_small_sndbuf
    else backlog end
