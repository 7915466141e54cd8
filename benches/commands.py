#!/usr/bin/env python3
"""Times every command, and the same job from Rust and from Python, at three sizes of input.

The inputs are a corpus with a paragraph on each line, a CoNLL-U file and the data directory of the
tests. The smaller sizes are systematic samples. Through each interface, a job starts from files.

Example:
    benches/commands.py corpus.txt trees.conllu "$POLYSEM_DATA" --only senses,count
"""

import argparse
import json
import math
import os
import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import polysem
from peers import POLYSEM, REPEAT_SECONDS, REPEATS, ROOT, print_row
from polysem import Context, Model, Tensor, Vectors, dcs

STRIDES = {"tiny": 1000, "tenth": 10, "large": 1}
Call = Callable[[], object]


def list_jobs(words: list[str], tree: str) -> dict[str, tuple[str, Call | None]]:
    """Returns each job's arguments and Python call. `calls.rs` has the Rust call of each name."""
    a, b, c, _ = words
    two, three, four = (" ".join(words[:count]) for count in (2, 3, 4))
    load_model = partial(Model.load, "m.psm")
    load_tensor = partial(Tensor.load, "t.pst")
    load_context = partial(Context.load, "c.dat")
    load_vectors = partial(Vectors.load, "v.psv")
    load_dcs_model = partial(dcs.DcsModel.load, "d.psm")

    def read_lines(name: str) -> list[str]:
        return Path(name).read_text(encoding="utf-8").splitlines()

    def build_study_job(directory: str, model: str = "m.psm") -> tuple[str, None]:
        return f"-m {model} --data data/{directory} -o report", None

    return {
        "count": ("corpus.txt -o out.psm", lambda: polysem.count("corpus.txt").save("out.psm")),
        "merge": (
            "m.psm m2.psm -o out.psm",
            lambda: polysem.merge(["m.psm", "m2.psm"]).save("out.psm"),
        ),
        "info": ("m.psm", lambda: load_model().info()),
        "words": ("-m m.psm", lambda: load_model().frequencies),
        "convert": ("m.psm out.mtx", lambda: load_model().save("out.mtx")),
        "tensor": ("t.tsv -o out.pst", lambda: Tensor.read("t.tsv").save("out.pst")),
        "unfold": ("t.pst -o out.psm", lambda: load_tensor().unfold().save("out.psm")),
        "factor": ("t.pst --rank 10", lambda: load_tensor().factor(10)),
        "triconcepts": ("t.pst --min-size 2,2,2", lambda: load_tensor().triconcepts([2, 2, 2])),
        "concepts --count": ("c.dat", lambda: load_context().count()),
        "concepts": ("c.dat", lambda: load_context().concepts()),
        "lattice": ("c.dat --count", lambda: load_context().lattice()),
        "implications": (
            "c.dat --min-support 10",
            lambda: load_context().implications(min_support=10),
        ),
        "senses": (f"{a} -m m.psm", lambda: load_model().senses(a)),
        "tag": (f"{a} corpus.txt -m m.psm", lambda: load_model().tag(a, read_lines("corpus.txt"))),
        "complete": (f"{two} -m m.psm", lambda: load_model().complete([a, b])),
        "similarity": (f"{two} -m m.psm", lambda: load_model().similarities([(a, b)])),
        "associates": (f"{a} -m m.psm", lambda: load_model().associates(a)),
        "fit": ("data/usf -m m.psm -o out.psf", lambda: polysem.fit("data/usf", load_model())),
        "fit --measure metric": (
            "data/usf -m v.psv -o out.psf",
            lambda: polysem.fit("data/usf", load_vectors(), measure="metric"),
        ),
        "vectors": ("m.psm -o out.psv", lambda: load_model().reduce().save("out.psv")),
        "neighbours": (f"{a} -m v.psv", lambda: load_vectors().neighbours(a)),
        "analogy": (f"{three} -m v.psv", lambda: load_vectors().analogy(a, b, c)),
        "shape": (
            f"parallelogram {four} -m v.psv",
            lambda: load_vectors().fit_shape("parallelogram", words),
        ),
        "shape --find": (f"{two} -m v.psv", lambda: load_vectors().find_pairs(a, b)),
        "choose": (f"{four} -m v.psv", lambda: load_vectors().choose(a, words[1:])),
        "recall": (f"{a} -m v.psv", lambda: load_vectors().recall(a)),
        "coin": ("list.txt", lambda: polysem.coin("list.txt")),
        "dcs tree": ("d.conllu --json", lambda: dcs.trees("d.conllu")),
        "dcs denote": (f"'{tree}' d.conllu", lambda: dcs.denote(tree, "d.conllu")),
        "dcs train": ("d.conllu -o out.psm", lambda: dcs.train("d.conllu").save("out.psm")),
        "dcs answers": (f"'{tree}' -m d.psm", lambda: load_dcs_model().answers(tree)),
        "dcs similarity": (
            f"'{tree}' '{tree}' -m d.psm",
            lambda: load_dcs_model().similarity(tree, tree),
        ),
        "dcs neighbours": (f"'{tree}' -m d.psm", lambda: load_dcs_model().neighbours(tree)),
        "dcs score": (
            "t.tsv -m d.psm",
            lambda: load_dcs_model().score(map(str.split, read_lines("t.tsv"))),
        ),
        "dcs entail": (
            f"'{tree}' '{tree}' -m d.psm",
            lambda: dcs.entail(tree, tree, load_dcs_model()),
        ),
        "study senses": build_study_job("senses/coarse.tsv.zst"),
        "study categories": build_study_job("categories"),
        "study usf": build_study_job("usf"),
        "study choice": build_study_job("usf", "v.psv"),
        "study analogy": build_study_job("analogy", "v.psv"),
        "study similarity": build_study_job("similarity", "v.psv"),
        "study parallelograms": build_study_job("analogy/questions-words.txt"),
        "study phrases": build_study_job("phrases", "d.psm"),
    }


def write_inputs(corpus: Path, trees: Path, data: Path, stride: int) -> tuple[list[str], str]:
    """Writes the jobs' files to the working directory. Returns the query words and tree."""

    def write_lines(name: str, lines: list[str], separator: str = "\n") -> None:
        Path(name).write_text(separator.join(lines) + separator, encoding="utf-8")

    Path("data").symlink_to(data)
    lines = corpus.read_text(encoding="utf-8").split("\n")[::stride]
    write_lines("corpus.txt", lines)
    write_lines("corpus2.txt", lines)
    write_lines("d.conllu", trees.read_text(encoding="utf-8").split("\n\n")[::stride], "\n\n")
    long_words = (re.findall(r"[a-z]{4,}", line)[:3] for line in lines)
    write_lines("t.tsv", ["\t".join(triple) for triple in long_words if len(triple) == 3])
    for line in [
        "count corpus.txt -o m.psm",
        "count corpus2.txt -o m2.psm",
        "convert m.psm c.dat --row-top 12",
        "vectors m.psm -o v.psv",
        "tensor t.tsv -o t.pst",
        "dcs train d.conllu -o d.psm",
    ]:
        subprocess.run([POLYSEM, *line.split()], check=True, capture_output=True)
    words = [word for word in Model.load("m.psm").words if word.isalpha() and len(word) > 4]
    write_lines("list.txt", words[: max(50, 2000 // stride)])
    head, *dependents = (word[:-2] for word in dcs.DcsModel.load("d.psm").words if "/n" in word)
    return words[100:104], f"{head}(of: {dependents[0]})"


def measure_min_seconds(call: Call) -> float:
    durations: list[float] = []
    while len(durations) < REPEATS and sum(durations) < REPEAT_SECONDS:
        start = time.perf_counter()
        call()
        durations.append(time.perf_counter() - start)
    return min(durations)


def time_command(line: str) -> tuple[float, float]:
    """Returns seconds and peak megabytes, or NaN if the input is too small for the command."""
    memory_file = Path("peak").absolute()
    command = ["time", "-f", "%M", "-o", str(memory_file), POLYSEM, *shlex.split(line)]
    null_device = subprocess.DEVNULL
    try:
        seconds = measure_min_seconds(
            lambda: subprocess.run(command, check=True, stdout=null_device, stderr=null_device)
        )
    except subprocess.CalledProcessError:
        return math.nan, math.nan
    return seconds, int(memory_file.read_text()) / 1000


def time_rust(names: list[str], words: list[str], tree: str) -> dict[str, float]:
    request = json.dumps({"directory": os.getcwd(), "jobs": names, "words": words, "tree": tree})
    command = ["cargo", "bench", "--quiet", "--workspace", "--bench", "calls"]
    environment = {**os.environ, "POLYSEM_CALLS": request}
    return dict(json.loads(subprocess.check_output(command, cwd=ROOT, env=environment)))


def format_number(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "corpus", "trees", "data":
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    parser.add_argument("--only", type=lambda names: names.split(","))
    arguments = parser.parse_args()
    polysem.configure(progress=False)

    rows: dict[str, dict[str, float]] = {}
    for size, stride in STRIDES.items():
        with tempfile.TemporaryDirectory() as directory:
            os.chdir(directory)
            words, tree = write_inputs(arguments.corpus, arguments.trees, arguments.data, stride)
            calls = []
            for name, (line, call) in list_jobs(words, tree).items():
                if arguments.only and name not in arguments.only:
                    continue
                seconds, megabytes = time_command(f"{name} {line}")
                row = rows.setdefault(name, {})
                row |= {size: 1000 * seconds, f"{size} MB": megabytes}
                if call and size != "tenth" and not math.isnan(seconds):
                    row[f"Python {size}"] = 1000 * measure_min_seconds(call)
                    calls.append(name)
            for name, seconds in time_rust(calls, words, tree).items():
                rows[name][f"Rust {size}"] = 1000 * seconds

    columns = [*STRIDES, "tenth MB", "large MB"]
    columns += [f"{caller} {size}" for caller in ("Rust", "Python") for size in ("tiny", "large")]
    print_row("Command", *columns)
    print_row("---", *["---:"] * len(columns))
    for name, row in rows.items():
        print_row(
            f"`{name}`",
            *(format_number(row[column]) if column in row else "" for column in columns),
        )


if __name__ == "__main__":
    main()
