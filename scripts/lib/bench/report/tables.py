# SPDX-License-Identifier: BSD-3-Clause
"""What the report's tables hold, whatever the format."""

from collections.abc import Iterator
from typing import NamedTuple

from .rivals import remedy_title, timed_rivals
from .summary import LRUS, Row, Sample, rounded
from .targets import ratio
from .trials import USUAL_TARGET, Setting

NOTHING = "-"
COLUMNS = {
    "stock/classic": "LRU", "stock/mglru": "MGLRU",
    "policy/classic": "Policy", "policy/mglru": "Policy MG",
    "auto/classic": "Auto", "auto/mglru": "Auto MG",
    "observe/classic": "Observe", "observe/mglru": "Observe MG",
    "sim-auto": "Sim auto", "sim-best": "Sim best online", "sim-opt": "OPT",
}
TITLES = {
    "requests": "Read requests",
    "written_mib": "MiB written",
    "write_requests": "Write requests",
    "saved_read_mib": "MiB of reads saved, by AMP's status",
    "saved_requests": "Read requests saved, by AMP's status",
    "saved_written_mib": "MiB of writes saved, by AMP's status",
    "kept_percent": "Percent of the hot set kept",
    "unfinished_percent": "Given up, so that the other figures are lower bounds (100 for yes)",
    "million_instructions": "Millions of instructions, of all tasks",
}
TIME_TITLES = {
    "seconds": "Seconds elapsed",
    "operations_per_second": "Operations a second",
    "p99_ms": "Milliseconds within which 99% of operations end",
    "busy_percent": "Percent of the time that a CPU was busy",
}
UNIT_TITLES = {"mib": "MiB", "requests": "Requests", "percent": "Percent"}
WITHOUT_A_TABLE = ("read_mib", "cache_mib", "floor_mib", "swapped_in_mib", *TIME_TITLES)


class Table(NamedTuple):
    title: str
    # The headings come first.
    lines: list[list[str]]


def make_table(title: str, headings: list[str], body: list[list[str]]) -> Table:
    """Leaves out the columns that have no figure."""
    columns = [column for column in zip(headings, *body) if set(column[1:]) != {NOTHING}]
    return Table(title, [list(line) for line in zip(*columns)])


def markdown_table(lines: list[list[str]]) -> str:
    """Unpadded, since descriptions would make every line as long as the longest."""
    headings, *body = ("| " + " | ".join(field.replace("|", r"\|") for field in fields) + " |"
                       for fields in lines)
    return "\n".join([headings, "|---|" + "--:|" * (len(lines[0]) - 1), *body])


def figure(value: float | None) -> str:
    return NOTHING if value is None else str(rounded(value, 1 if value < 99.5 else 0))


def with_interval(sample: Sample | None) -> str:
    if sample is None:
        return NOTHING
    if sample.margin is None:
        return figure(sample.mean)
    return f"{figure(sample.mean)} ±{figure(sample.margin)}"


def with_runs(sample: Sample | None) -> str:
    runs = len(sample.values) if sample else 0
    return with_interval(sample) + (f" (n={runs})" if runs > 1 else "")


def setting_title(setting: Setting) -> str:
    return ", ".join(words for words, applies in (
        (setting.fs, True),
        (f"sizes divided by {setting.scale}" if setting.scale > 1 else "full size", True),
        (f"{setting.pressure} pressure", setting.pressure != "cgroup"),
        (f"{setting.cpus} CPUs", setting.cpus > 1),
        (f"disk of {25 / setting.slowdown:.3g} MB/s and "
         f"{1000 // setting.slowdown:,} requests a second", setting.throttled),
        ("instructions counted", setting.counted),
        (setting.machine, bool(setting.machine)),
        ("core kernel", setting.core),
        ("the module" if setting.machine else "Debian's kernel with the module", setting.module),
        (f"Linux {setting.linux}", setting.linux != USUAL_TARGET["linux"] and not setting.machine),
        (setting.arch, setting.arch != USUAL_TARGET["arch"]),
        (f"read_ahead_kb {setting.readahead}", setting.readahead is not None),
    ) if applies)


def reads_table(rows: list[Row]) -> Table:
    return make_table(
        f"MiB read from disk ({setting_title(rows[0].setting)})",
        ["Workload", "Limit", "Cache", *COLUMNS.values(), "Floor"],
        [[row.workload.name, figure(row.limit_mib), figure(row.guest_mean("cache_mib")),
          *(with_runs(row.sample(column, "read_mib")) for column in COLUMNS),
          figure(row.guest_mean("floor_mib"))] for row in rows])


def time_titles(rows: list[Row]) -> dict[str, str]:
    note = " (emulated CPU)" if any(row.emulated for row in rows) else ""
    return {key: title + note for key, title in TIME_TITLES.items()}


def further_titles(rows: list[Row]) -> dict[str, str]:
    """By key: the numbers of every trial, then those that workloads add."""
    titles = dict(TITLES)
    for key in sorted({key for row in rows for cell in row.cells.values() for key in cell}):
        name, _, unit = key.rpartition("_")
        if unit in UNIT_TITLES and key not in WITHOUT_A_TABLE:
            titles.setdefault(key, f"{UNIT_TITLES[unit]}: {name.replace('_', ' ')}")
    return titles | time_titles(rows) if rows[0].timed else titles


def setting_tables(rows: list[Row]) -> Iterator[Table]:
    yield reads_table(rows)
    for key, title in further_titles(rows).items():
        body = [[row.workload.name, *(with_interval(row.sample(column, key)) for column in COLUMNS)]
                for row in rows if any(key in cell for cell in row.cells.values())]
        if body:
            yield make_table(title, ["Workload", *COLUMNS.values()], body)


def naming_line(full: Row, cheap: Row, lru: str) -> list[str]:
    column = f"auto/{lru}"
    share = ratio(cheap.mean(column), full.mean(column))

    def both(key: str) -> list[str]:
        return [with_interval(row.sample(column, key)) for row in (full, cheap)]

    return [f"{full.workload.name}, {lru}", with_interval(full.sample(f"stock/{lru}", "read_mib")),
            *both("read_mib"), NOTHING if share is None else f"{share:.2f}",
            *both("requests"), *both("written_mib")]


def naming_tables(settings: dict[Setting, list[Row]]) -> Iterator[Table]:
    """auto on the default kernel against auto on the core kernel, where both have run."""
    for setting, rows in settings.items():
        if setting.core:
            continue
        cheap = {row.workload: row for row in settings.get(setting._replace(core=True), [])}
        body = [naming_line(row, cheap[row.workload], lru)
                for row in rows if row.workload in cheap for lru in LRUS
                if f"auto/{lru}" in row.cells.keys() & cheap[row.workload].cells.keys()]
        if body:
            yield make_table(
                f"Full stacks against the cheap name, under auto ({setting_title(setting)})",
                ["Workload", "Stock MiB", "Full MiB", "Cheap MiB", "Cheap over full",
                 "Full requests", "Cheap requests", "Full written", "Cheap written"], body)


def lower_bound(row: Row, column: str, key: str) -> str:
    text = with_interval(row.sample(column, key))
    return f">{text}" if text != NOTHING and row.mean(column, "unfinished_percent") else text


def rival_tables(rows: list[Row]) -> Iterator[Table]:
    """auto against all that a user could do instead."""
    entries: dict[Setting, list[tuple[str, str, Row, str]]] = {}
    for row, _, next_linux, remedies in timed_rivals(rows):
        others = [(remedy_title(remedy, row), remedy) for remedy in remedies]
        if next_linux:
            others.insert(0, (f"stock {next_linux.setting.linux}", next_linux))
        if others:
            name = row.workload.name
            entries.setdefault(row.setting, []).extend([
                (name, "stock", row, "stock"), (name, "auto", row, "auto"),
                *((name, title, other, "stock") for title, other in others)])
    numbers = {"seconds": "Seconds", "operations_per_second": "Operations/s", "p99_ms": "p99 ms",
               "read_mib": "MiB"}
    for setting, members in entries.items():
        yield make_table(
            f"Against the next Linux and today's remedies ({setting_title(setting)})",
            ["Workload", "Under",
             *(title + (" MG" if lru == "mglru" else "") for title in numbers.values()
               for lru in LRUS)],
            [[name, title, *(lower_bound(row, f"{mode}/{lru}", key)
                             for key in numbers for lru in LRUS)]
             for name, title, row, mode in members])
