#!/usr/bin/env python3
"""Times polysem beside the other miners that are installed, and prints a Markdown table.

Peers are AdaMBE (`MBE_ALL` on PATH), LCM 3 (`fim_closed` on PATH) and pyfim (`pip install pyfim`).
Every time is that of a whole process on a plain file. The exit code is 1 if no peer that ran
agrees with one of polysem's counts.

Example:
    benches/peers.py mushroom.dat chess.dat.zst:600 words.dat:10:10
"""

import argparse
import importlib.util
import math
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
POLYSEM = str(ROOT / "target/release/polysem")
# A short run is repeated, and its best time is kept.
REPEATS = 5
REPEAT_SECONDS = 1.5

PYFIM = """
import fim, sys
rows = [line.split() for line in open(sys.argv[1])]
spectrum = fim.eclat(rows, target="c", supp=-int(sys.argv[2]), zmin=int(sys.argv[3]), algo="o", report="#")
print(int(sum(spectrum.values())))
"""


@dataclass(frozen=True)
class Job:
    name: str
    path: Path
    min_extent: int
    min_intent: int


@dataclass(frozen=True)
class Miner:
    name: str
    # The command for a job, or None if the miner cannot do it.
    command: Callable[[Job], list[str] | None]
    count: Callable[[Job, str], int] = lambda _, output: int(output)
    environment: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Run:
    seconds: float
    count: int


def create_polysem_miner(name: str, *options: str) -> Miner:
    def command(job: Job) -> list[str]:
        sizes = [f"--min-extent={job.min_extent}", f"--min-intent={job.min_intent}"]
        return [POLYSEM, "concepts", str(job.path), "--count", *sizes, *options]

    return Miner(name, command)


def find_installed_peers() -> Iterator[Miner]:
    if shutil.which("MBE_ALL"):
        # It undercounts when it is given minimum sizes.
        yield Miner(
            "AdaMBE",
            lambda job: (
                ["MBE_ALL", "-s", "7", "-i", str(job.path)]
                if job.min_extent == job.min_intent == 1
                else None
            ),
            lambda _, output: int(output.split(",")[4]),
        )
    if shutil.which("fim_closed"):
        # It prints a total and a count for each size, and is far slower unless glibc keeps memory.
        tuning = ("TRIM_THRESHOLD", 2**31), ("MMAP_THRESHOLD", 2**31), ("TOP_PAD", 2**28)
        yield Miner(
            "LCM 3",
            lambda job: ["fim_closed", str(job.path), str(job.min_extent)],
            lambda job, output: sum(map(int, output.split()[1 + job.min_intent :])),
            {f"MALLOC_{name}_": str(size) for name, size in tuning},
        )
    if importlib.util.find_spec("fim"):
        python = [sys.executable, "-c", PYFIM]
        yield Miner(
            "pyfim", lambda job: [*python, str(job.path), str(job.min_extent), str(job.min_intent)]
        )


def time_miner(miner: Miner, job: Job, timeout: float | None) -> Run | None:
    """Returns the fastest run, or None if the miner does not support `job`, fails or times out."""
    command = miner.command(job)
    if command is None:
        return None
    durations: list[float] = []
    while len(durations) < REPEATS and sum(durations) < REPEAT_SECONDS:
        start = time.perf_counter()
        try:
            output = subprocess.check_output(
                command, text=True, timeout=timeout, env=os.environ | miner.environment
            )
        except subprocess.SubprocessError:
            return None
        durations.append(time.perf_counter() - start)
    return Run(min(durations), miner.count(job, output))


def generate_jobs(specification: str, variants: bool, directory: Path) -> Iterator[Job]:
    """Yields the job FILE[:MIN_EXTENT[:MIN_INTENT]], or its variants, as uncompressed files."""
    file, *sizes = specification.split(":")
    min_extent, min_intent = (int(size) for size in [*sizes, "1", "1"][:2])
    name = Path(file).name.split(".")[0]
    text = subprocess.check_output([POLYSEM, "convert", file, "-", "--to=fimi"], text=True)
    rows = [line.split() for line in text.splitlines()]

    def write_job(name: str, rows: list[list[str]], min_extent: int, min_intent: int) -> Job:
        path = directory / "context.dat"
        path.write_text("".join(" ".join(row) + "\n" for row in rows if row))
        return Job(name, path, min_extent, min_intent)

    if not variants:
        yield write_job(name, rows, min_extent, min_intent)
        return
    columns = defaultdict(list)
    for index, row in enumerate(rows):
        for item in row:
            columns[item].append(str(index))
    yield write_job(f"{name}, transposed", list(columns.values()), min_intent, min_extent)
    sampled_rows = random.Random(1).sample(rows, len(rows) // 2)
    yield write_job(f"{name}, half the rows", sampled_rows, math.ceil(min_extent / 2), min_intent)


def print_row(*values: object) -> None:
    print("| " + " | ".join(map(str, values)) + " |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("contexts", nargs="+", metavar="FILE[:MIN_EXTENT[:MIN_INTENT]]")
    parser.add_argument("--variants", action="store_true", help="transpose and halve each context")
    parser.add_argument("--timeout", type=float, default=20, help="timeout of a peer, in seconds")
    arguments = parser.parse_args()
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)

    peers = list(find_installed_peers())
    polysem_miners = [
        create_polysem_miner("polysem", "--threads=1"),
        create_polysem_miner("AVX2", "--threads=1", "--simd=avx2"),
        create_polysem_miner("2 threads", "--threads=2"),
    ]
    header = [
        "Context",
        "Sizes",
        "Concepts",
        *(miner.name for miner in peers + polysem_miners),
        "Ratio",
    ]
    print_row(*header)
    print_row("---", *["---:"] * (len(header) - 1))

    ratios: list[list[float]] = []
    counts_agree = True
    with tempfile.TemporaryDirectory() as directory:
        for specification in arguments.contexts:
            for job in generate_jobs(specification, arguments.variants, Path(directory)):
                polysem_runs = [
                    run for miner in polysem_miners if (run := time_miner(miner, job, None))
                ]
                if (
                    len(polysem_runs) < len(polysem_miners)
                    or len({run.count for run in polysem_runs}) > 1
                ):
                    sys.exit(
                        f"polysem failed on {job.name}, or disagrees with itself: {polysem_runs}"
                    )
                count = polysem_runs[0].count
                peer_runs = [time_miner(peer, job, arguments.timeout) for peer in peers]
                finished = [run for run in peer_runs if run]
                counts_agree &= not finished or any(run.count == count for run in finished)

                ratio = "-"
                if finished:
                    best = min(run.seconds for run in finished)
                    ratios.append([best / run.seconds for run in polysem_runs])
                    ratio = f"{ratios[-1][0]:.1f}"
                durations = [format_run(run, count) for run in [*peer_runs, *polysem_runs]]
                sizes = f"{job.min_extent} × {job.min_intent}"
                print_row(job.name, sizes, f"{count:,}", *durations, ratio)

    means = [f"{math.prod(column) ** (1 / len(ratios)):.1f}" for column in zip(*ratios)]
    if means:
        print_row("Mean ratio", "", "", *[""] * len(peers), *means, "")
    return 0 if counts_agree else 1


def format_run(run: Run | None, count: int) -> str:
    """Returns the seconds of `run`, with its difference from `count` if there is one."""
    if run is None:
        return "-"
    return f"{run.seconds:.3f}" + (f" ({run.count - count:+})" if run.count != count else "")


if __name__ == "__main__":
    sys.exit(main())
