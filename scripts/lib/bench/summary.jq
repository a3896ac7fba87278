# SPDX-License-Identifier: BSD-3-Clause
# Turns trials into rows: one for each workload and setting, with a cell for each mode and LRU.

def lrus: "classic", "mglru";
def mean: add / length;
def rounded($places): pow(10; $places) as $unit | (. * $unit | round) / $unit;

# How much more than stock still counts as no harm.
def tolerance: 1.03;

def cell:
  def average(f): map(f | values) | if length > 0 then mean | rounded(2) else null end;
  def mib: values / 1024;
  {
    runs: length,
    read_mib: average(.read_kib | mib),
    least_mib: (map(.read_kib | mib) | min | rounded(2)),
    most_mib: (map(.read_kib | mib) | max | rounded(2)),
    requests: average(.requests),
    seconds: average(.elapsed_ms | values / 1000),
    cache_mib: average(.cache_kib | mib),
    floor_mib: average(.floor_kib | mib),
    swapped_in_mib: average(.swapped_in_kib | mib),
    kept_percent: average(.kept_percent),
    loop_contexts: average(.loop_contexts)
  } | with_entries(select(.value != null));

def setting: {scale, fs, pressure, cpus, throttled};

def row:
  {
    setting: (.[0] | setting),
    emulated: any(.[]; .accelerator == "tcg"),
    limit_mib: (map(.limit_kib | values / 1024) | first),
    cells: (group_by([.mode, .lru]) |
      map({key: (.[0] | [.mode, .lru | values] | join("/")), value: cell}) | from_entries)
  };

# $catalogue has a line for each workload: name, group, goal, limit and description.
def summary($catalogue):
  if any(.[]; .version != 1) then error("a trial is not of version 1") else . end |
  . as $trials |
  {
    version: 1,
    rows: [
      $catalogue | split("\n")[] | select(. != "") | split("\t") as [$workload, $group, $goal, $_, $about] |
      $trials | map(select(.workload == $workload)) | group_by(setting)[] |
      {$workload, $group, $goal, $about} + row
    ]
  };

def read($cell): .cells[$cell].read_mib;

# Over a row's cells from the guest.
def average_of(f): [.cells[] | select(.requests) | f | values] | if . == [] then null else mean end;

# The trials, as WORKLOAD:MODE:LRU, that bring each seeming loss of a row up to $runs runs.
def further_trials($runs):
  lrus as $lru |
  [("policy", "auto") as $mode |
    select(read("\($mode)/\($lru)") > (read("stock/\($lru)") // infinite) * tolerance) | $mode] as $losers |
  select($losers != []) | range($runs) as $round | ("stock", $losers[]) as $mode |
  select(.cells["\($mode)/\($lru)"].runs <= $round) | "\(.workload):\($mode):\($lru)";
