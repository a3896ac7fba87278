# SPDX-License-Identifier: BSD-3-Clause
"""The project's targets. One that a report has no trials for is left out."""

import statistics
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from .summary import LRUS, Row, rounded

# How much more than stock still counts as no harm.
BYTES_TOLERANCE = 1.03
REQUESTS_TOLERANCE = 1.05
MIXES_TOLERANCE = 1.1
TIME_TOLERANCE = 1.03
INSTRUCTIONS_TOLERANCE = 1.05
# A run that only reads writes a few journal blocks, and their ratio means nothing.
JOURNAL_MIB = 1
# A claimed saving may be off by this share of the real one, or else of stock's I/O.
CLAIM_TOLERANCE = 0.2
CLAIM_FLOOR = 0.03
# An idle hot set beside a first scan, which AMP cannot tell from old files beside new work.
FIRST_SCANS = ("hot-set", "hot-set-alone", "hot-set-once", "parent-hot", "machine-hot")


class Verdict(NamedTuple):
    target: str
    met: bool
    found: str


class Finding(NamedTuple):
    value: float
    where: str


class Comparison(NamedTuple):
    """A row's trials with AMP, beside those without it under the same LRU."""

    row: Row
    mode: str
    lru: str

    def amp(self, key: str = "read_mib") -> float | None:
        return self.row.mean(f"{self.mode}/{self.lru}", key)

    def stock(self, key: str = "read_mib") -> float | None:
        return self.row.mean(f"stock/{self.lru}", key)

    def stocks(self, key: str) -> list[float]:
        return [mean for lru in LRUS if (mean := self.row.mean(f"stock/{lru}", key)) is not None]

    def better_stock(self, key: str = "read_mib") -> float | None:
        return min(self.stocks(key), default=None)


Measure = Callable[[Comparison], float | None]


def ratio(dividend: float | None, divisor: float | None) -> float | None:
    return dividend / divisor if dividend is not None and divisor else None


def gain(pair: Comparison) -> float | None:
    return ratio(pair.better_stock(), pair.amp())


def of_stock(pair: Comparison) -> float | None:
    return ratio(pair.amp(), pair.stock())


def of_floor(pair: Comparison) -> float | None:
    return ratio(pair.amp(), pair.amp("floor_mib"))


def excess_writes(tolerance: float, pair: Comparison) -> float | None:
    amp, stock = pair.amp("written_mib"), pair.stock("written_mib")
    return None if amp is None or stock is None else max(0, amp - stock * tolerance)


def claim_error(key: str, claim_key: str, pair: Comparison) -> float | None:
    """In tolerances. What observe predicts is compared with what auto saves."""
    claim, stock, auto = pair.amp(claim_key), pair.stock(key), pair._replace(mode="auto").amp(key)
    if claim is None or stock is None or auto is None:
        return None
    saving = stock - auto
    tolerance = max(CLAIM_TOLERANCE * abs(saving), CLAIM_FLOOR * stock)
    if key != "requests":
        tolerance = max(tolerance, CLAIM_FLOOR * (pair.stock() or 0), JOURNAL_MIB)
    return ratio(abs(claim - saving), tolerance)


def kept(pair: Comparison) -> float | None:
    return None if pair.row.workload.name in FIRST_SCANS else pair.amp("kept_percent")


def speed_up(pair: Comparison) -> float | None:
    return ratio(pair.stock("seconds"), pair.amp("seconds"))


def speed_up_on_either(pair: Comparison) -> float | None:
    return ratio(pair.better_stock("seconds"), pair.amp("seconds"))


def share_of_stock(key: str, pair: Comparison) -> float | None:
    return ratio(pair.amp(key), pair.stock(key))


def throughput_of_either(pair: Comparison) -> float | None:
    key = "operations_per_second"
    return ratio(pair.amp(key), max(pair.stocks(key), default=None))


def p99_of_either(pair: Comparison) -> float | None:
    return ratio(pair.amp("p99_ms"), pair.better_stock("p99_ms"))


def misses_of_best_online(rows: list[Row]) -> list[Finding]:
    return [Finding(share, row.workload.name) for row in rows
            if (share := ratio(row.mean("sim-auto"), row.mean("sim-best"))) is not None]


def simulator_error(pair: Comparison) -> float | None:
    share = ratio(pair.row.mean("sim-auto"), pair.amp())
    return None if share is None else abs(share - 1)


def gap_closed(pair: Comparison) -> float | None:
    stock, amp, best = pair.better_stock(), pair.amp(), pair.row.mean("sim-opt")
    if stock is None or amp is None or best is None or stock <= best:
        return None
    return min(1, (stock - amp) / (stock - best))


def find(rows: list[Row], mode: str, measure: Measure) -> list[Finding]:
    return [Finding(value, f"{row.workload.name}, {lru}") for row in rows for lru in LRUS
            if (value := measure(Comparison(row, mode, lru))) is not None]


def mean_gaps(rows: list[Row]) -> Iterator[Finding]:
    for lru in LRUS:
        gaps = [gap for row in rows if row.workload.goal
                and (gap := gap_closed(Comparison(row, "auto", lru))) is not None]
        if gaps:
            yield Finding(statistics.fmean(gaps), f"{len(gaps)} workloads, {lru}")


def judge(target: str, findings: list[Finding],
          excess: Callable[[Finding], float]) -> Iterator[Verdict]:
    """Shows every finding that misses, or else the one that comes nearest."""
    if findings:
        misses = [finding for finding in findings if excess(finding) > 0]
        shown = misses or [max(findings, key=excess)]
        yield Verdict(target, not misses,
                      ", ".join(f"{rounded(value, 3)} ({where})" for value, where in shown))


def at_most(limit: float, what: str, findings: list[Finding]) -> Iterator[Verdict]:
    return judge(f"{what}, at most {limit}", findings, lambda finding: finding.value - limit)


def at_least(limit: float, what: str, findings: list[Finding]) -> Iterator[Verdict]:
    return judge(f"{what}, at least {limit}", findings, lambda finding: limit - finding.value)


def named(rows: list[Row], *names: str) -> list[Row]:
    return [row for row in rows if row.workload.name in names]


def harm_limits(rows: list[Row], mode: str, where: str, in_bytes: float,
                in_requests: float) -> Iterator[Verdict]:
    title = mode.capitalize()
    yield from at_most(in_bytes, f"{title}: reads over stock's, {where}",
                       find(rows, mode, of_stock))
    yield from at_most(in_requests, f"{title}: requests over stock's, {where}",
                       find(rows, mode, partial(share_of_stock, "requests")))
    yield from at_most(JOURNAL_MIB,
                       f"{title}: MiB written beyond {in_bytes} times stock's, {where}",
                       find(rows, mode, partial(excess_writes, in_bytes)))


def no_harm_targets(rows: list[Row], mode: str) -> Iterator[Verdict]:
    mixes = [row for row in rows if row.workload.group == "mixes"]
    others = [row for row in rows if row.workload.group != "mixes"]
    yield from harm_limits(others, mode, "anywhere", BYTES_TOLERANCE, REQUESTS_TOLERANCE)
    yield from harm_limits(mixes, mode, "seeded mixes", MIXES_TOLERANCE, MIXES_TOLERANCE)
    yield from at_most(1.1, f"{mode.capitalize()}: requests over stock's, lookups beside a loop",
                       find(rows, mode, partial(share_of_stock, "lookup_requests")))


def policy_targets(rows: list[Row]) -> Iterator[Verdict]:
    after_dead_pages = named(rows, "warm-start", "new-loop")
    yield from at_least(2.3, "Policy: the better stock's reads over AMP's, rg and cscope",
                        find(named(rows, "rg", "cscope"), "policy", gain))
    yield from at_least(1.6, "Policy: the better stock's reads over AMP's, SQLite",
                        find(named(rows, "sqlite"), "policy", gain))
    yield from at_most(1.1, "Policy: reads over stock's, after dead pages",
                       find(after_dead_pages, "policy", of_stock))
    yield from at_least(1, "Policy: contexts cached MRU in those trials",
                        find(after_dead_pages, "policy", lambda pair: pair.amp("loop_contexts")))
    yield from no_harm_targets(rows, "policy")


def auto_targets(rows: list[Row]) -> Iterator[Verdict]:
    one_cgroup = [row for row in rows if row.workload.group != "cgroups"]
    loops = [row for row in rows if row.workload.goal == "loop"]
    throttled = [row for row in rows if row.setting.throttled]
    yield from at_most(1.15, "Auto: reads over the floor, plain loops",
                       find(named(rows, "rg", "cat", "cscope", "mapped"), "auto", of_floor))
    yield from at_most(1.35, "Auto: reads over the floor, SQLite, shuffled and RocksDB readseq",
                       find(named(rows, "sqlite", "shuffled", "rocksdb-scan"), "auto", of_floor))
    yield from at_most(1.2, "Auto: reads over the floor, a large mapping",
                       find(named(rows, "mapped-large"), "auto", of_floor))
    yield from at_most(0.25, "Auto: reads over stock's, log writer",
                       find(named(rows, "log-writer"), "auto", of_stock))
    yield from no_harm_targets(rows, "auto")
    yield from at_least(95, "Auto: percent of the hot set kept", find(one_cgroup, "auto", kept))
    yield from at_least(0.9, "Auto: mean share closed of the gap from the better stock to OPT",
                        list(mean_gaps(rows)))
    yield from at_most(0.1, "Auto: the simulator's error, loops",
                       find(loops, "auto", simulator_error))
    yield from at_least(2, "Auto: speed-up of rg on the slow disk",
                        find(named(throttled, "rg"), "auto", speed_up))


def cgroup_targets(rows: list[Row]) -> Iterator[Verdict]:
    across = [row for row in rows if row.workload.group == "cgroups"]
    yield from at_most(1.1, "Auto: reads over the floor, across cgroups",
                       find(across, "auto", of_floor))
    yield from at_least(95, "Auto: percent of the hot set kept, across cgroups",
                        find(across, "auto", kept))
    yield from at_most(0.2, "Auto: the database's reads during the backup over stock's",
                       find(named(rows, "services"), "auto",
                            partial(share_of_stock, "victim_read_mib")))


def readahead_targets(rows: list[Row]) -> Iterator[Verdict]:
    def both_windows(*names: str) -> list[Row]:
        return named(rows, *names, *(f"{name}-4m" for name in names))

    yield from at_most(0.1, "Auto: reads over stock's, mapped lookups",
                       find(both_windows("lookups"), "auto", of_stock))
    yield from at_most(0.6, "Auto: reads over stock's, records",
                       find(both_windows("records"), "auto", of_stock))
    yield from at_most(1.25, "Auto: reads over the floor, shuffled and populated mappings",
                       find(both_windows("rows", "numpy", "model"), "auto", of_floor))
    yield from at_most(1, "Auto: requests over stock's, lookups, records and those mappings",
                       find(both_windows("lookups", "records", "rows", "numpy", "model"), "auto",
                            partial(share_of_stock, "requests")))


def time_targets(rows: list[Row]) -> Iterator[Verdict]:
    timed = [row for row in rows if row.timed]
    leveldb = ("ycsb-b", "ycsb-c", "ycsb-shuffled", "get-scan")
    time_of_stock = partial(share_of_stock, "seconds")
    yield from at_least(2.4, "Auto: speed-up of the file search on the better stock",
                        find(named(timed, "search"), "auto", speed_up_on_either))
    yield from at_most(1.02, "Auto: simulated misses over the best online policy's, LevelDB",
                       misses_of_best_online(named(rows, *leveldb)))
    yield from at_least(1, "Auto: throughput over the better stock's, LevelDB",
                        find(named(timed, *leveldb), "auto", throughput_of_either))
    yield from at_most(1, "Auto: p99 over the better stock's, LevelDB",
                       find(named(timed, *leveldb), "auto", p99_of_either))
    yield from at_most(1, "Auto: seconds over stock's, large programs near their limit",
                       find(named(timed, "tight-compiler", "jvm"), "auto", time_of_stock))
    yield from at_most(TIME_TOLERANCE, "Auto: seconds over stock's, anywhere",
                       find(timed, "auto", time_of_stock))
    yield from at_most(INSTRUCTIONS_TOLERANCE, "Auto: instructions over stock's, anywhere",
                       find(rows, "auto", partial(share_of_stock, "million_instructions")))


def claim_targets(rows: list[Row]) -> Iterator[Verdict]:
    for mode in ("auto", "observe"):
        for what, key, claim_key in (("reads", "read_mib", "saved_read_mib"),
                                     ("requests", "requests", "saved_requests"),
                                     ("writes", "written_mib", "saved_written_mib")):
            yield from at_most(1, f"{mode.capitalize()}: error in the {what} saved, in tolerances",
                               find(rows, mode, partial(claim_error, key, claim_key)))


def verdicts(rows: list[Row]) -> list[Verdict]:
    """For the rows of one setting."""
    return [*policy_targets(rows), *auto_targets(rows), *cgroup_targets(rows),
            *readahead_targets(rows), *time_targets(rows), *claim_targets(rows)]
