# SPDX-License-Identifier: BSD-3-Clause
"""A timed row, beside the rows of other settings and workloads that it is compared with."""

from typing import NamedTuple

from .summary import Row
from .trials import NEXT_LINUX, Setting


class Rivals(NamedTuple):
    row: Row
    # The same work where instructions were counted.
    counted: Row | None
    next_linux: Row | None
    remedies: list[Row]


def find_rivals(row: Row, rows: list[Row]) -> Rivals:
    def same_work(setting: Setting) -> Row | None:
        return next((other for other in rows if other is not row
                     and (other.workload, other.setting) == (row.workload, setting)), None)

    counted = row.setting._replace(throttled=False, slowdown=1, counted=True)
    later = row.setting._replace(linux=NEXT_LINUX)
    return Rivals(row, same_work(counted), same_work(later),
                  [other for other in rows if other.workload.remedy_for == row.workload.name
                   and other.setting in (row.setting, later)])


def timed_rivals(rows: list[Row]) -> list[Rivals]:
    """For each row that has times with auto."""
    return [find_rivals(row, rows) for row in rows if row.timed and not row.workload.remedy_for
            and any(column.startswith("auto/") for column in row.cells)]


def remedy_title(remedy: Row, row: Row) -> str:
    linux = remedy.setting.linux
    return f"`{remedy.workload.remedy}`" + (f" on {linux}" if linux != row.setting.linux else "")
