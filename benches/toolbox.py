#!/usr/bin/env python3
"""Times lattices, bases or Boolean factors beside the peers that are installed, as a Markdown table.

Peers are odis-python, caspailleur, concepts and PyBMF from PyPI, and the C library of FCA4J if
FCA4J_LIBRARY names it. polysem's time is that of a whole process on a plain file. A peer's is only
that of its call, with the context already loaded. The exit code is 1 if no peer that ran agrees
with one of polysem's counts of edges or implications.

Example:
    benches/toolbox.py lattice mushroom.dat planets.cxt
"""

import argparse
import contextlib
import ctypes
import importlib.util
import io
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

from peers import POLYSEM, REPEAT_SECONDS, REPEATS, Run, format_run, print_row

Rows = list[list[int]]
Task = Callable[[], int]
Clock = Callable[[], float]
# A peer takes the rows and the attribute count, loads the context, and returns the task to time.
Peer = Callable[[Rows, int], Task]


def prepare_fca4j(
    function: str, options: list[int], result_index: int, rows: Rows, attribute_count: int
) -> Task:
    library = ctypes.CDLL(os.environ["FCA4J_LIBRARY"])
    library.ctx_create.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.ctx_create(len(rows), attribute_count, b""))
    for index, row in enumerate(rows):
        for item in row:
            library.ctx_set(context, index, item, True)
    run = library[function]
    run.restype = ctypes.POINTER(ctypes.c_int)
    return lambda: int(run(context, *options, ctypes.byref(ctypes.c_int()))[result_index])


def to_cross_table(rows: Rows, attribute_count: int) -> list[list[bool]]:
    return [[item in row for item in range(attribute_count)] for row in map(set, rows)]


def prepare_odis_basis(rows: Rows, _: int) -> Task:
    import odis

    attributes_by_object = {
        f"g{index}": [str(item) for item in row] for index, row in enumerate(rows)
    }
    context = odis.FormalContext.from_dict(attributes_by_object)
    return lambda: len(context.canonical_basis_optimised())


def prepare_caspailleur_lattice(rows: Rows, attribute_count: int) -> Task:
    from bitarray import frozenbitarray
    from caspailleur import mine_equivalence_classes, order

    itemsets = [frozenbitarray(row) for row in to_cross_table(rows, attribute_count)]

    def task() -> int:
        intents = mine_equivalence_classes.list_intents_via_LCM(itemsets)
        return sum(lower.count() for lower in order.sort_intents_inclusion(intents))

    return task


def prepare_caspailleur_basis(rows: Rows, attribute_count: int) -> Task:
    import caspailleur

    cross_table = to_cross_table(rows, attribute_count)
    return lambda: len(
        caspailleur.mine_implications(cross_table, "Canonical", to_compute=["premise"])
    )


def prepare_concepts_lattice(rows: Rows, attribute_count: int) -> Task:
    import concepts

    names = (
        [f"g{index}" for index in range(len(rows))],
        [str(item) for item in range(attribute_count)],
    )
    cross_table = to_cross_table(rows, attribute_count)
    return lambda: sum(
        len(concept.lower_neighbors) for concept in concepts.Context(*names, cross_table).lattice
    )


def prepare_pybmf_factors(rows: Rows, attribute_count: int) -> Task:
    from PyBMF.models import GreConD
    from scipy.sparse import csr_matrix

    matrix = csr_matrix(to_cross_table(rows, attribute_count), dtype=int)

    def task() -> int:
        model = GreConD()
        quiet = {"show_logs": False, "save_model": False, "show_result": False, "display": False}
        model.fit(matrix, task="reconstruction", **quiet)
        return int(model.U.shape[1])

    return task


# Each task's options for polysem, what it counts, and its peers by module name.
TASKS: dict[str, tuple[list[str], str, dict[str, Peer]]] = {
    "lattice": (
        ["lattice", "--json"],
        "Edges",
        {
            "FCA4J": partial(prepare_fca4j, "run_latticecbo_csr_flat", [], 1),
            "caspailleur": prepare_caspailleur_lattice,
            "concepts": prepare_concepts_lattice,
        },
    ),
    "basis": (
        ["implications"],
        "Implications",
        {
            # LinCbO with the stronger of its two pruning modes.
            "FCA4J": partial(prepare_fca4j, "run_lincbo_pruning_flat", [2], 0),
            "odis": prepare_odis_basis,
            "caspailleur": prepare_caspailleur_basis,
        },
    ),
    "factors": (["concepts", "--cover"], "Factors", {"PyBMF": prepare_pybmf_factors}),
}


def is_installed(name: str) -> bool:
    return (
        "FCA4J_LIBRARY" in os.environ if name == "FCA4J" else bool(importlib.util.find_spec(name))
    )


def time_fastest_run(task: Task, clock: Clock = time.perf_counter) -> Run:
    runs: list[Run] = []
    while len(runs) < REPEATS and sum(run.seconds for run in runs) < REPEAT_SECONDS:
        start = clock()
        count = task()
        runs.append(Run(clock() - start, count))
    return min(runs, key=lambda run: run.seconds)


def run_in_child(peer: Peer, rows: Rows, clock: Clock, parent: Connection) -> None:
    with contextlib.redirect_stdout(io.StringIO()):
        task = peer(rows, 1 + max(item for row in rows for item in row))
        parent.send(None)
        parent.send(time_fastest_run(task, clock))


def time_peer(
    peer: Peer, rows: Rows, timeout: float, clock: Clock = time.perf_counter
) -> Run | None:
    """Returns the fastest run, or None if the peer fails or times out."""
    reader, writer = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.Process(target=run_in_child, args=(peer, rows, clock, writer))
    process.start()
    writer.close()
    try:
        reader.recv()
        return reader.recv() if reader.poll(timeout) else None
    except EOFError:
        return None
    finally:
        process.kill()


def run_polysem(*arguments: str) -> int:
    count = json.loads(subprocess.check_output([POLYSEM, *arguments, "--count"]))
    return int(count["edges"] if isinstance(count, dict) else count)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("contexts", nargs="+", type=Path)
    parser.add_argument("--timeout", type=float, default=20, help="timeout of a peer, in seconds")
    parser.add_argument("--only", action="append", metavar="PEER", help="run only this peer")
    arguments = parser.parse_args()
    if not Path(POLYSEM).exists():
        sys.exit("run `cargo build --release` first")
    command, count_title, all_peers = TASKS[arguments.task]
    peers = {name: all_peers[name] for name in arguments.only or all_peers if is_installed(name)}
    print_row("Context", count_title, *peers, "polysem", "1 thread", "Ratio")
    print_row("---", *["---:"] * (len(peers) + 4))

    counts_agree = True
    for file in arguments.contexts:
        text = subprocess.check_output([POLYSEM, "convert", file, "-", "--to=fimi"], text=True)
        item_indices = {
            item: index for index, item in enumerate(sorted(set(text.split()), key=int))
        }
        rows = [[item_indices[item] for item in line.split()] for line in text.splitlines()]
        with tempfile.NamedTemporaryFile("w", suffix=".dat") as fimi_file:
            print(text, end="", file=fimi_file, flush=True)
            polysem_runs = [
                time_fastest_run(partial(run_polysem, *command, fimi_file.name, *threads))
                for threads in ([], ["--threads=1"])
            ]
        peer_runs = [time_peer(peer, rows, arguments.timeout) for peer in peers.values()]
        finished = [run for run in peer_runs if run]
        count = polysem_runs[0].count
        # Greedy covers differ with how each breaks ties.
        if finished and arguments.task != "factors":
            counts_agree &= any(run.count == count for run in finished)
        best = min((run.seconds for run in finished), default=None)
        ratio = f"{best / polysem_runs[0].seconds:.1f}" if best else "-"
        durations = [format_run(run, count) for run in [*peer_runs, *polysem_runs]]
        print_row(file.name.split(".")[0], f"{count:,}", *durations, ratio)
    return 0 if counts_agree else 1


if __name__ == "__main__":
    sys.exit(main())
