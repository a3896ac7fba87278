# SPDX-License-Identifier: BSD-3-Clause
"""The report's charts. Each shows the setting that has most of its rows."""

from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from .summary import LRUS, Row, by_setting
from .targets import ratio

AUTO, POLICY, STOCK, OPT = "#0072b2", "#e69f00", "#8c8c8c", "#111111"
LRU_TITLES = {"classic": "Classic LRU", "mglru": "MGLRU"}
# Bars stop at this share of stock; the figure beside them does not.
LONGEST_BAR = 1.25
# Column, label, colour, width and style. Wide lines come first, since others lie on them.
SWEEP_LINES = (
    ("stock/mglru", "MGLRU", "#c4c4c4", 5, "-"),
    ("stock/classic", "Classic LRU", STOCK, 1.5, "-"),
    ("policy/classic", "Traced policy", POLICY, 5, "-"),
    ("auto/classic", "auto, classic", AUTO, 2.5, "-"),
    ("auto/mglru", "auto, MGLRU", "#56b4e9", 2.5, "--"),
    ("sim-opt", "OPT, simulated", OPT, 1, ":"),
)
OWN_CHARTS = ("sweep", "mixes")
MIX_PANELS = {"read_mib": "MiB read", "requests": "Read requests", "written_mib": "MiB written"}
# Words stay text, and the same trials give the same file.
STYLE = {"svg.fonttype": "none", "svg.hashsalt": "amp", "text.parse_math": False,
         "font.size": 9, "axes.spines.top": False, "axes.spines.right": False}


def main_rows(rows: list[Row]) -> list[Row]:
    return max(by_setting(rows).values(), key=len) if rows else []


def shares(rows: list[Row], column: str, lru: str) -> dict[int, float]:
    """Of stock's reads, by the row's place."""
    return {place: share for place, row in enumerate(rows)
            if (share := ratio(row.mean(column), row.mean(f"stock/{lru}"))) is not None}


def lengths(values: dict[int, float]) -> list[float]:
    return [min(value, LONGEST_BAR) for value in values.values()]


def draw_panel(axes: Axes, rows: list[Row], lru: str) -> None:
    auto = shares(rows, f"auto/{lru}", lru)
    axes.barh(list(auto), lengths(auto), height=0.6, color=AUTO, label="auto" if auto else None)
    for place, share in auto.items():
        row = rows[place]
        margin = ratio(row.cells[f"auto/{lru}"]["read_mib"].margin, row.mean(f"stock/{lru}"))
        if margin:
            axes.errorbar(share, place, xerr=margin, color=STOCK, linewidth=1, capsize=2)
        axes.text(LONGEST_BAR + 0.15, place, f"{share:.0%}", ha="right", va="center")
    for column, marker, colour, size, label in (
            (f"policy/{lru}", "o", POLICY, 5, "traced policy"),
            ("sim-opt", "|", OPT, 11, "OPT, simulated")):
        if points := shares(rows, column, lru):
            axes.plot(lengths(points), list(points), marker, color=colour, markersize=size,
                      label=label)
    axes.axvline(1, color=STOCK, linewidth=1)
    axes.set(title=LRU_TITLES[lru], xlim=(0, LONGEST_BAR + 0.01), xticks=(0, 0.25, 0.5, 0.75, 1),
             yticks=range(len(rows)), yticklabels=[row.workload.name for row in rows],
             ylim=(len(rows) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def reads_chart(all_rows: list[Row]) -> Figure | None:
    rows = main_rows([row for row in all_rows if row.workload.group not in OWN_CHARTS and any(
        shares([row], f"{mode}/{lru}", lru) for mode in ("auto", "policy") for lru in LRUS)])
    if not rows:
        return None
    figure = Figure(figsize=(9, 0.2 * len(rows) + 1.2), layout="constrained")
    figure.suptitle("Disk reads with AMP, as a share of the same kernel's without (less is better)")
    legend = {}
    for axes, lru in zip(figure.subplots(1, len(LRUS), sharey=True), LRUS):
        draw_panel(axes, rows, lru)
        legend.update({label: mark for mark, label in zip(*axes.get_legend_handles_labels())})
    figure.legend(legend.values(), legend.keys(), loc="upper center", bbox_to_anchor=(0.5, 0),
                  ncol=len(legend), frameon=False)
    return figure


def sweep_chart(all_rows: list[Row]) -> Figure | None:
    rows = main_rows([row for row in all_rows if row.workload.group == "sweep"])
    if not rows:
        return None
    figure = Figure(figsize=(7.2, 3.5), layout="constrained")
    axes = figure.subplots()
    for column, label, colour, width, style in SWEEP_LINES:
        if points := {int(row.workload.name.removeprefix("sweep-")): row.mean(column)
                      for row in rows if column in row.cells}:
            axes.plot(points.keys(), points.values(), style, color=colour, linewidth=width,
                      label=label)
    axes.set(title="MiB read by 10 passes over one file", ylim=(0, None),
             xlabel="Memory limit, as a share of the file")
    axes.xaxis.set_major_formatter(PercentFormatter(decimals=0))
    axes.grid(axis="y", color="#e4e4e4")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def draw_mixes(axes: Axes, rows: list[Row], key: str) -> None:
    largest = 1.0
    for lru, marker, colour in zip(LRUS, "ox", (AUTO, POLICY)):
        pairs = [(stock, auto) for row in rows
                 if (stock := row.mean(f"stock/{lru}", key)) is not None
                 and (auto := row.mean(f"auto/{lru}", key)) is not None]
        if pairs:
            axes.plot(*zip(*pairs), marker, color=colour, markersize=3, label=LRU_TITLES[lru])
            largest = max(largest, *(max(pair) for pair in pairs))
    axes.plot((0, largest), (0, largest), color=STOCK, linewidth=1, zorder=1)
    axes.set(title=MIX_PANELS[key], xlabel="Stock", ylabel="auto", aspect="equal")


def mixes_chart(all_rows: list[Row]) -> Figure | None:
    """Against stock, not as a share of it, since stock often writes nothing."""
    rows = main_rows([row for row in all_rows if row.workload.group == "mixes"
                      and any(shares([row], f"auto/{lru}", lru) for lru in LRUS)])
    if not rows:
        return None
    figure = Figure(figsize=(9, 3.3), layout="constrained")
    figure.suptitle(f"{len(rows)} seeded mixes (below the line, auto does better than stock)")
    for axes, key in zip(figure.subplots(1, len(MIX_PANELS)), MIX_PANELS):
        draw_mixes(axes, rows, key)
    figure.axes[0].legend(frameon=False)
    return figure


def write_charts(rows: list[Row], folder: Path) -> None:
    with matplotlib.rc_context(STYLE):
        for name, draw in (("reads.svg", reads_chart), ("sweep.svg", sweep_chart),
                           ("mixes.svg", mixes_chart)):
            if figure := draw(rows):
                figure.savefig(folder / name, bbox_inches="tight",
                               metadata={"Date": None, "Creator": None})
            else:
                (folder / name).unlink(missing_ok=True)
