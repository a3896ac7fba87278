# SPDX-License-Identifier: BSD-3-Clause
"""Reads trials.jsonl."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import pydantic

# A workload may add numbers of its own; the end of the name gives the unit.
UNITS = ("_kib", "_requests", "_percent", "_us", "_per_second")
OTHER_NUMBERS = ("requests", "elapsed_ms", "loop_contexts", "instructions")
# The settings that a report does not mention.
USUAL_TARGET = {"linux": "6.12", "arch": "x86_64", "readahead": None,
                "slowdown": 1, "counted": False, "machine": ""}
NEXT_LINUX = "7.3"


class BadTrials(Exception):
    """Says where the file is wrong, and how."""


class Setting(NamedTuple):
    """What trials must share to be compared."""

    cpus: int
    fs: str
    pressure: str
    scale: int
    throttled: bool
    # Divides the throttled disk's speed.
    slowdown: int
    # The other flavours of kernel all name a context by its full stack.
    core: bool
    module: bool
    linux: str
    arch: str
    readahead: int | None
    # The guest's clock counted instructions.
    counted: bool
    # Empty for a guest.
    machine: str


class Trial(pydantic.BaseModel):
    workload: str
    mode: Literal["stock", "policy", "auto", "observe", "sim-opt", "sim-auto", "sim-best"]
    lru: Literal["classic", "mglru"] | None = None
    scale: int
    fs: str
    pressure: Literal["cgroup", "parent", "global"]
    cpus: int
    throttled: bool
    slowdown: pydantic.PositiveInt = 1
    kernel: Literal["default", "plain", "debug", "core", "fs", "stock"] = "default"
    linux: str = "6.12"
    arch: str = "x86_64"
    readahead: int | None = None
    accelerator: str | None = None
    commit: str | None = None
    machine: str = ""
    read_kib: float
    numbers: dict[str, pydantic.FiniteFloat]

    @property
    def setting(self) -> Setting:
        return Setting(self.cpus, self.fs, self.pressure, self.scale, self.throttled,
                       self.slowdown, self.kernel == "core", self.kernel == "stock", self.linux,
                       self.arch, self.readahead, "instructions" in self.numbers, self.machine)

    @property
    def column(self) -> str:
        return f"{self.mode}/{self.lru}" if self.lru else self.mode


def parse_trial(line: str) -> Trial:
    fields = json.loads(line)
    if not isinstance(fields, dict) or fields.get("version") != 1:
        raise ValueError("not a trial of version 1")
    numbers = {key: value for key, value in fields.items()
               if value is not None and (key.endswith(UNITS) or key in OTHER_NUMBERS)}
    return Trial.parse_obj(fields | {"numbers": numbers})


def read_trials(path: Path) -> Iterator[Trial]:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeError) as error:
        raise BadTrials(f"{path}: {error}") from error
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            yield parse_trial(line)
        except json.JSONDecodeError as error:
            raise BadTrials(f"{path}:{number}: not one JSON object: {error.msg}") from error
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            raise BadTrials(f"{path}:{number}: {first['loc'][-1]}: {first['msg']}") from error
        except ValueError as error:
            raise BadTrials(f"{path}:{number}: {error}") from error


def read_runs(folders: list[Path]) -> Iterator[Trial]:
    for file in sorted({(folder / "trials.jsonl").resolve() for folder in folders}):
        yield from read_trials(file)
