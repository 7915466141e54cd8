#!/usr/bin/env python3
"""Times each step of a count in shards, and checks Dask against one machine while workers are killed.

The directory holds a corpus as eight or more files of about the same size. Times are CPU seconds.

Example:
    benches/cluster.py shards/ mushroom.dat
"""

import argparse
import os
import signal
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

import polysem.dask
from distributed import Client, LocalCluster
from peers import print_row
from polysem import Context, Model, _native

T = TypeVar("T")


def time_call(call: Callable[[], T]) -> tuple[T, str]:
    start = time.process_time()
    result = call()
    return result, f"{time.process_time() - start:.2f}"


def print_step_times(files: list[Path]) -> None:
    print_row("Tokens", "Nonzeros", "MB", "One machine", "Frequencies", "Shard", "Merging two")
    print_row(*["---:"] * 7)
    for divisor in (8, 4, 2, 1):
        paths = [(str(file), False) for file in files[: len(files) // divisor]]
        corpus = _native.Corpus(paths, {"keep_text": 0})
        full_model, count_seconds = time_call(corpus.count)
        frequencies, frequency_seconds = time_call(corpus.count_frequencies)
        shard_bytes, shard_seconds = time_call(
            partial(count_shard, corpus, corpus.select_vocabulary(frequencies))
        )
        _, merge_seconds = time_call(partial(merge_shards, [shard_bytes] * 2))
        summary = Model._wrap(full_model).info()
        sizes = summary["origin"]["tokens_read"], summary["nonzeros"], len(shard_bytes) // 10**6
        print_row(
            *(f"{size:,}" for size in sizes),
            count_seconds,
            frequency_seconds,
            shard_seconds,
            merge_seconds,
        )


def count_shard(corpus: _native.Corpus, vocabulary: list[str]) -> bytes:
    return _native.serialize_dataset(corpus.count_shard(vocabulary), ".psm")


def merge_shards(shards: list[bytes]) -> bytes:
    models = [_native.load_model_bytes(shard_bytes, None) for shard_bytes in shards]
    return _native.serialize_dataset(_native.merge_models(models, {}), ".psm")


def run_with_worker_failure(client: Client, call: Callable[[], T]) -> T:
    """Kills a worker once it holds a result and is running another task."""
    client.wait_for_workers(2)
    address, pid = client.run(os.getpid).popitem()

    def is_midway(dask_worker: object) -> bool:
        state = vars(dask_worker)["state"]
        return bool(
            state.executing
            and any(task.run_spec and task.state == "memory" for task in state.tasks.values())
        )

    with ThreadPoolExecutor() as pool:
        result = pool.submit(call)
        while not client.run(is_midway, workers=[address])[address]:
            if result.done():
                raise SystemExit("the job ended before a worker could be killed")
            time.sleep(0.02)
        os.kill(pid, signal.SIGKILL)
        return result.result()


def check_dask_results(files: list[Path], context: Context) -> None:
    full_model = polysem.count(files)
    words = full_model.words[::30]
    loopback = {"dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", scheduler_kwargs=loopback
        ) as cluster,
        Client(cluster) as client,
    ):
        model = run_with_worker_failure(
            client, partial(polysem.dask.count, files, shards=len(files))
        )
        difference_count = (model.to_scipy() - full_model.to_scipy()).count_nonzero()
        print_row("counts", model.words == full_model.words and not difference_count)
        senses = run_with_worker_failure(client, partial(polysem.dask.inventory, model, words))
        print_row("senses", senses == full_model.inventory(words))
        concepts = run_with_worker_failure(
            client, partial(polysem.dask.concepts, context, parts=64)
        )
        print_row(
            "concepts", sorted(map(hash, concepts)) == sorted(map(hash, context.iter_concepts()))
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("context", type=Path)
    arguments = parser.parse_args()
    files = sorted(arguments.directory.iterdir())
    print_step_times(files)
    check_dask_results(files, Context.load(arguments.context))


if __name__ == "__main__":
    main()
