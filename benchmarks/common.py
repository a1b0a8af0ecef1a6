"""Timing, running the command line, and scoring its results."""

import csv
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any


def data_folder() -> Path:
    if len(sys.argv) < 2:
        sys.exit("give the folder that holds crops/, fields/, adiac/ and tables/")
    return Path(sys.argv[1]).resolve()


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The median."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return sorted(times)[len(times) // 2]


def peak_mb(process: int | str = "self") -> float:
    """The most memory that a running process has held. Linux only."""
    status = Path(f"/proc/{process}/status").read_text()
    return float(status.partition("VmHWM:")[2].partition("kB")[0] or 0) / 1024


def diatomgui(*arguments: object) -> tuple[float, float]:
    """Run a command from a cold start. Returns its seconds and peak megabytes."""
    began, peak = time.perf_counter(), 0.0
    with subprocess.Popen(
        [sys.executable, "-m", "diatomgui", *map(str, arguments)], stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            peak = max(peak, peak_mb(process.pid))
            time.sleep(0.01)
    if process.returncode > 1:
        sys.exit(f"diatomgui {arguments[0]} failed")
    return time.perf_counter() - began, peak


def write_index(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def identify(folder: Path, *arguments: object) -> Path:
    diatomgui("identify", *arguments, "--json", folder / "result.json")
    return folder / "result.json"


def score(data: Path, truth: str, result: Path, *shown: str) -> dict[str, Any]:
    """The figures of the scorer that comes with the data."""
    kind = "crops" if truth.endswith(".csv") else "fields"
    figures = json.loads(
        subprocess.check_output(
            [sys.executable, data.parent / "tools/score.py", kind, data / truth, result]
        )
    )
    return {
        key: value for key, value in figures.items() if key.startswith(shown) and value is not None
    }
