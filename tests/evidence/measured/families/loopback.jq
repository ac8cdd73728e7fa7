# The families that linux-7.3 is judged on.
include "chance";
include "programs";

def draw_case:
  one_of(["rpc", "rpc", "rpc", "rpc-small-buffer", "rpc-small-buffer", "think", "cork", "pipeline",
          "relay", "small-sndbuf", "small-rcvbuf", "late-rcvbuf", "mixed-writes",
          "one-segment-sndbuf"]) as $family
  | {id: $family}
    + if $family == "rpc" then rpc(usual_mtu)
      elif $family == "rpc-small-buffer" then rpc_small_buffer(usual_mtu)
      elif $family == "think" then think(usual_mtu)
      elif $family == "cork" then cork(usual_mtu)
      elif $family == "pipeline" then pipeline(usual_mtu)
      elif $family == "relay" then relay(usual_mtu)
      elif $family == "small-sndbuf" then
        small_sndbuf(usual_mtu; [512, 1000, 2048, 4096, 16384, 32768, 65536, 131072])
      elif $family == "small-rcvbuf" then small_rcvbuf(usual_mtu)
      elif $family == "late-rcvbuf" then late_rcvbuf([1024, 2048, 3000, 6000, 8192])
      elif $family == "mixed-writes" then mixed_writes([])
      else one_segment_sndbuf end;

range(1; $count + 1) as $number | draw_case | .id += "-\($seed).\($number)"
