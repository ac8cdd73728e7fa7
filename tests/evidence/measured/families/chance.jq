# Random choices. Each reads the next of the numbers that `draw` feeds to jq.

def below($n): input / 2147483647 * $n | floor;
def between($low; $high): $low + below($high - $low + 1);
def one_of($values): below($values | length) as $i | $values[$i];
def chance($percent): below(100) < $percent;
def sometimes($percent; $option): if chance($percent) then $option else {} end;
def several($low; $high; value): [range(between($low; $high)) | value];

# [id, family] for each of $count cases. The families that match $pattern take turns.
def in_turn($families):
  ($families | map(select(test($pattern)))) as $chosen
  | if $chosen == [] then "draw: no family matches \($pattern)\n" | halt_error(2) else . end
  | range($count) | $chosen[. % ($chosen | length)] as $family
  | ["\($family)-\($seed).\(. + 1)", $family];
