# SPDX-License-Identifier: BSD-3-Clause
# The report's charts as SVG. Each shows the setting that has most of its rows.
include "summary";

def colours: {stock: "#8c8c8c", mglru: "#c4c4c4", auto: "#0072b2", policy: "#e69f00", opt: "#111111"};
def lru_title: {classic: "Classic LRU", mglru: "MGLRU"}[.];

def element($name; $attributes; $content):
  ($attributes | to_entries | map(.value |= if type == "number" then rounded(1) else . end) |
    map(" \(.key)=\"\(.value)\"") | add) as $list |
  if $content then "<\($name)\($list)>\($content | @html)</\($name)>" else "<\($name)\($list)/>" end;
def text($x; $y; $anchor; $words): element("text"; {$x, $y, "text-anchor": $anchor}; $words);
def heading($x; $y; $words): element("text"; {$x, $y, "font-weight": "bold"}; $words);
def line($x1; $y1; $x2; $y2; $stroke; $width):
  element("line"; {$x1, $y1, $x2, $y2, $stroke, "stroke-width": $width}; null);
def bar($x; $y; $width; $fill): element("rect"; {$x, y: ($y - 6), $width, height: 12, $fill}; null);
def dot($x; $y; $fill): element("circle"; {cx: $x, cy: $y, r: 3.5, $fill, stroke: "white"}; null);
def tick($x; $y): line($x; $y - 8; $x; $y + 8; colours.opt; 2);

def picture($width; $height; content):
  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"\($width)\" height=\"\($height)\"" +
    " font-family=\"sans-serif\" font-size=\"12\">",
  element("rect"; {$width, $height, fill: "white"}; null), content, "</svg>";

def main_rows(f): .rows | map(select(f)) | group_by(.setting) | max_by(length) | values;

# Bars stop at 125% of stock; the figure beside them does not.
def reads_panel($lru; $left; $top):
  def x: $left + 240 * ([., 1.25] | min);
  ($top + 20 * length - 8) as $bottom |
  heading($left; $top - 18; $lru | lru_title),
  ((0, 0.25, 0.5, 0.75, 1) |
    line(x; $top - 10; x; $bottom; if . == 1 then colours.stock else "#e4e4e4" end; 1),
    text(x; $bottom + 15; "middle"; "\(. * 100)%")),
  (to_entries[] | ($top + 20 * .key) as $y | .value | (read("stock/\($lru)") | values) as $stock |
    (read("auto/\($lru)") | values / $stock |
      bar($left; $y; x - $left; colours.auto), text($left + 340; $y + 4; "end"; "\(. * 100 | round)%")),
    (read("sim-opt") | values / $stock | tick(x; $y)),
    (read("policy/\($lru)") | values / $stock | dot(x; $y; colours.policy)));

def reads_chart:
  def compared: lrus as $lru | read("stock/\($lru)") and (read("auto/\($lru)") or read("policy/\($lru)"));
  main_rows(.group != "sweep" and any(compared; .)) |
  picture(900; 20 * length + 120;
    heading(16; 24; "Disk reads with AMP, as a share of the same kernel's without (less is better)"),
    bar(16; 44; 24; colours.auto), text(46; 48; "start"; "auto"),
    dot(110; 44; colours.policy), text(120; 48; "start"; "traced policy"),
    tick(230; 44), text(240; 48; "start"; "OPT, simulated"),
    (to_entries[] | text(130; 100 + 20 * .key; "end"; .value.workload)),
    reads_panel("classic"; 140; 96), reads_panel("mglru"; 530; 96));

def sweep_chart:
  main_rows(.group == "sweep") | (map(.cells[].read_mib) | max) as $most |
  def x: 70 + 4.6 * (.workload | ltrimstr("sweep-") | tonumber - 15);
  def y: 300 - 250 * . / $most;
  def series($cell; $colour; $width; $dashes; $name; $slot):
    map(select(read($cell))) | select(. != []) |
    {fill: "none", stroke: $colour, "stroke-width": $width, "stroke-dasharray": $dashes} as $pen |
    element("polyline"; {points: map("\(x | round),\(read($cell) | y | round)") | join(" ")} + $pen; null),
    element("path"; {d: "M540 \(60 + 20 * $slot)h28"} + $pen; null),
    text(576; 64 + 20 * $slot; "start"; $name);
  picture(720; 350;
    heading(16; 24; "MiB read by 10 passes over one file"),
    ((range(5) * $most / 4) | line(70; y; 520; y; "#e4e4e4"; 1), text(62; y + 4; "end"; "\(round)")),
    (.[] | text(x; 318; "middle"; "\(.workload | ltrimstr("sweep-"))%")),
    text(295; 338; "middle"; "Memory limit, as a share of the file"),
    series("stock/mglru"; colours.mglru; 6; "none"; "MGLRU"; 1),
    series("stock/classic"; colours.stock; 2; "none"; "Classic LRU"; 0),
    series("policy/classic"; colours.policy; 6; "none"; "Traced policy"; 2),
    series("auto/classic"; colours.auto; 3; "none"; "auto, classic"; 3),
    series("auto/mglru"; "#56b4e9"; 3; "8 8"; "auto, MGLRU"; 4),
    series("sim-opt"; colours.opt; 1; "3 3"; "OPT, simulated"; 5));
