# SPDX-License-Identifier: BSD-3-Clause
# The project's targets. One that a report has no trials for is left out.
include "summary";

def ratio($a; $b): if $a and $b and $b > 0 then $a / $b else empty end;
def named(names): .[] | select(.workload | IN(names));

# Each takes a list of {where, value}, and shows its worst entry and all that miss.
def verdict($target; misses; worst):
  select(. != []) | map(select(.value | misses)) as $missed |
  {
    $target,
    met: ($missed == []),
    found: (if $missed == [] then [worst] else $missed end |
      map("\(.value | rounded(3)) (\(.where))") | join(", "))
  };
def at_most($limit; $what): verdict("\($what), at most \($limit)"; . > $limit; max_by(.value));
def at_least($limit; $what): verdict("\($what), at least \($limit)"; . < $limit; min_by(.value));

# For each LRU that a row has run in $mode, f gets {row, amp, stock}.
def each_lru($mode; f):
  lrus as $lru | select(.cells["\($mode)/\($lru)"]) |
  {
    where: "\(.workload), \($lru)",
    value: ({row: ., amp: .cells["\($mode)/\($lru)"], stock: .cells["stock/\($lru)"]} | f)
  };

def better_stock: [read("stock/\(lrus)") | values] | min;
def gain: ratio(.row | better_stock; .amp.read_mib);
def of_stock: ratio(.amp.read_mib; .stock.read_mib);
def of_floor: ratio(.amp.read_mib; .amp.floor_mib);

def gap_closed($lru):
  better_stock as $stock | read("auto/\($lru)") as $auto | read("sim-opt") as $opt |
  select($stock and $auto and $opt) | [1, ratio($stock - $auto; $stock - $opt)] |
  select(length == 2) | min;

def policy_targets:
  ([named("rg", "cscope") | each_lru("policy"; gain)] |
    at_least(2.3; "Policy: the better stock's reads over AMP's, rg and cscope")),
  ([named("sqlite") | each_lru("policy"; gain)] |
    at_least(1.6; "Policy: the better stock's reads over AMP's, SQLite")),
  ([named("warm-start", "new-loop") | each_lru("policy"; of_stock)] |
    at_most(1.1; "Policy: reads over stock's, after dead pages")),
  ([named("warm-start", "new-loop") | each_lru("policy"; .amp.loop_contexts)] |
    at_least(1; "Policy: contexts cached MRU in those trials")),
  ([.[] | each_lru("policy"; of_stock)] | at_most(tolerance; "Policy: reads over stock's, anywhere"));

def auto_targets:
  ([named("rg", "cat", "cscope", "mapped") | each_lru("auto"; of_floor)] |
    at_most(1.15; "Auto: reads over the floor, plain loops")),
  ([named("sqlite", "shuffled", "rocksdb-scan") | each_lru("auto"; of_floor)] |
    at_most(1.35; "Auto: reads over the floor, SQLite, shuffled and RocksDB readseq")),
  ([named("log-writer") | each_lru("auto"; of_stock)] |
    at_most(0.25; "Auto: reads over stock's, log writer")),
  ([.[] | each_lru("auto"; of_stock)] | at_most(tolerance; "Auto: reads over stock's, anywhere")),
  ([.[] | each_lru("auto"; ratio(.amp.requests; .stock.requests))] |
    at_most(1.1; "Auto: requests over stock's, anywhere")),
  ([.[] | each_lru("auto"; .amp.kept_percent | values)] |
    at_least(95; "Auto: percent of the hot set kept")),
  ([lrus as $lru | map(select(.goal != "") | gap_closed($lru)) | select(. != []) |
    {where: "\(length) workloads, \($lru)", value: mean}] |
    at_least(0.8; "Auto: mean share closed of the gap from the better stock to OPT")),
  ([.[] | select(.goal == "loop") |
    each_lru("auto"; ratio(.row | read("sim-auto"); .amp.read_mib) - 1 | fabs)] |
    at_most(0.1; "Auto: the simulator's error, loops")),
  ([named("rg") | select(.setting.throttled) | each_lru("auto"; ratio(.stock.seconds; .amp.seconds))] |
    at_least(2; "Auto: speed-up of rg on the slow disk"));

def targets:
  [.rows | group_by(.setting)[] | {setting: .[0].setting} + (policy_targets, auto_targets)];
