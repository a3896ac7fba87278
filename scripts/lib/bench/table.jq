# SPDX-License-Identifier: BSD-3-Clause
# The report as text. The tables are Markdown too.
include "summary";

def columns:
  ["stock/classic", "LRU"], ["stock/mglru", "MGLRU"],
  ["policy/classic", "Policy"], ["policy/mglru", "Policy MG"],
  ["auto/classic", "Auto"], ["auto/mglru", "Auto MG"],
  ["sim-auto", "Sim auto"], ["sim-opt", "OPT"];

def figure: if . == null then "-" elif . < 99.5 then rounded(1) | tostring else round | tostring end;

# Takes rows of text, the first being the heading. Columns without a figure are left out.
def table:
  def padding($width): " " * ($width - length) // "";
  transpose | map(select(any(.[1:][]; . != "-"))) | to_entries |
  map((.value | map(length) | max) as $width | (.key == 0) as $left |
    .value | map(if $left then . + padding($width) else padding($width) + . end) |
    .[:1] + ["-" * ($width - 1) + if $left then "-" else ":" end] + .[1:]) |
  transpose[] | "| \(join(" | ")) |";

def with_spread:
  (.read_mib | figure) +
  if .runs > 1 then " (\(.least_mib | figure)-\(.most_mib | figure), n=\(.runs))" else "" end;

def reads_table:
  [["Workload", "Limit", "Cache", (columns | .[1]), "Floor"]] +
  map([.workload, (.limit_mib, average_of(.cache_mib) | figure),
    (.cells[columns | .[0]] | with_spread), (average_of(.floor_mib) | figure)]) | table;

def section($title; f):
  map(select(any(.cells[]; f))) | select(. != []) | "", $title, "",
  ([["Workload", (columns | .[1])]] + map([.workload, (.cells[columns | .[0]] | f | figure)]) | table);

def setting_title:
  [.fs, if .scale > 1 then "sizes divided by \(.scale)" else "full size" end,
    (select(.pressure != "cgroup") | "\(.pressure) pressure"), (select(.cpus > 1) | "\(.cpus) CPUs"),
    (select(.throttled) | "disk of 25 MB/s and 1,000 requests a second")] | join(", ");

def setting_report:
  "", "MiB read from disk (\(.[0].setting | setting_title))", "", reads_table,
  section("Read requests"; .requests),
  section("Percent of the hot set kept"; .kept_percent),
  (select(.[0].setting.throttled) |
    section("Seconds elapsed\(if any(.[]; .emulated) then " (emulated CPU)" else "" end)"; .seconds));

def targets_report:
  select(. != []) | "", (.[] | "\(if .met then "met   " else "MISSED" end)  \(.target): \(.found)");

def report:
  .targets as $targets |
  if .rows == [] then "No trials."
  else
    .rows | group_by(.setting)[] | .[0].setting as $setting |
    setting_report, ($targets | map(select(.setting == $setting)) | targets_report)
  end;
