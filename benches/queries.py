"""Times warm queries from Python beside the same calls from Rust, in alternating loops.

python benches/queries.py wiki.psm
"""

import argparse
import random
import shlex
import statistics
import subprocess
import time
import typing
from collections.abc import Callable
from functools import partial

import polysem
from polysem.typing import Measure

WORD_COUNT = 200
ROUND_COUNT = 3

Query = Callable[[list[str]], object]


def list_queries(model: polysem.Model) -> dict[str, Query]:
    def compare(measure: Measure, words: list[str]) -> object:
        return model.similarity(words[0], words[1], measure)

    queries: dict[str, Query] = {
        "cosine": lambda words: model.cosine(words[0], words[1]),
        "neighbours": lambda words: model.neighbours(words[0]),
        "analogy": lambda words: model.analogy(words[0], words[1], words[2]),
        "vectors_of": lambda words: model.vectors_of(words[0]),
        "choose": lambda words: model.choose(words[0], words[1:]),
        "fit_shape": lambda words: model.fit_shape("parallelogram", words),
        "recall": lambda words: model.recall(words[0]),
        "complete": lambda words: model.complete(words[:2]),
        "associates": lambda words: model.associates(words[0]),
        "subspace": lambda words: model.subspace(words[0]),
        "senses": lambda words: model.senses(words[0]),
        "tag": lambda words: model.tag(words[0], " ".join(words)),
    }
    for measure in typing.get_args(Measure):
        if measure != "metric":
            queries[f"similarity {measure}"] = partial(compare, measure)
    return queries


def time_loop(query: Query, words: list[str]) -> float:
    windows = [words[index : index + 4] for index in range(WORD_COUNT)]
    start = time.perf_counter()
    for window in windows:
        query(window)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--rust", default="cargo bench --quiet --bench queries --")
    parser.add_argument("--only", nargs="+", metavar="QUERY")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    model = polysem.Model.load(arguments.model)
    candidates = [word for word in model.words[200:] if word.isalpha()]
    words = random.Random(arguments.seed).sample(candidates, WORD_COUNT + 3)
    command = [*shlex.split(arguments.rust), arguments.model, *words]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as rust:
        assert rust.stdin and rust.stdout
        print("| Query | Rust, µs | Python, µs | Ratio |\n| --- | ---: | ---: | ---: |")
        for name, query in list_queries(model).items():
            if arguments.only and name not in arguments.only:
                continue
            rounds = []
            # The first round prepares the state, and is not counted.
            for _ in range(ROUND_COUNT + 1):
                print(name, file=rust.stdin, flush=True)
                rounds.append((float(rust.stdout.readline()), time_loop(query, words)))
            rust_time, python_time = (
                1e6 * statistics.median(seconds) / WORD_COUNT for seconds in zip(*rounds[1:])
            )
            print(
                f"| {name} | {rust_time:,.1f} | {python_time:,.1f} | {python_time / rust_time:.2f} |"
            )


if __name__ == "__main__":
    main()
