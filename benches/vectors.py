#!/usr/bin/env python3
"""Times polysem's word vectors beside gensim, NumPy and scikit-learn, and checks that they agree.

polysem is timed as a whole process. A peer is timed on one call, with its imports done
and its input in memory. The exit code is 1 if a result differs.

Examples:
    benches/vectors.py load corpus.vec
    benches/vectors.py analogy corpus.bin questions-words.txt
    benches/vectors.py project corpus.bin --words mercury venus jupiter planet
    benches/vectors.py svd corpus.psm --rounds 5 8
"""

import argparse
import csv
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import scipy.sparse
from gensim.models import KeyedVectors
from sklearn.utils.extmath import randomized_svd

POLYSEM = Path(__file__).resolve().parent.parent / "target/release/polysem"
# A short run is repeated, and its best time is kept.
REPEATS = 5
REPEAT_SECONDS = 2.0
# The weights that `polysem vectors` reduces by default, for a corpus of medium size.
WEIGHTS = ["--weight=ppmi", "--smoothing=0.75", "--min-count=2"]

T = TypeVar("T")


def time_call(call: Callable[[], T]) -> tuple[float, T]:
    durations: list[float] = []
    while True:
        start = time.perf_counter()
        result = call()
        durations.append(time.perf_counter() - start)
        if len(durations) == REPEATS or sum(durations) > REPEAT_SECONDS:
            return min(durations), result


def run_polysem(*arguments: object) -> str:
    command = [str(POLYSEM), *map(str, arguments)]
    return subprocess.check_output(command, stderr=subprocess.DEVNULL, encoding="utf-8")


def read_vectors(path: Path) -> Any:
    return KeyedVectors.load_word2vec_format(path, binary=".bin" in path.suffixes)


def print_result(
    job: str, peer: str, peer_seconds: float, polysem_seconds: float, check: str
) -> None:
    print(
        f"| {job} | {peer} | {peer_seconds:.3f} | {polysem_seconds:.3f} | {peer_seconds / polysem_seconds:.1f} | {check} |",
        flush=True,
    )


def time_loading(path: Path, temporary_directory: Path) -> bool:
    peer_seconds, expected = time_call(partial(read_vectors, path))
    polysem_seconds, _ = time_call(
        partial(run_polysem, "neighbours", "--model", path, "--", expected.index_to_key[0])
    )
    run_polysem("vectors", path, "-o", temporary_directory / "copy.bin")
    actual = read_vectors(temporary_directory / "copy.bin")
    is_equal = actual.index_to_key == expected.index_to_key and np.array_equal(
        actual.vectors, expected.vectors
    )
    print_result(
        f"load {path.name}, {expected.vectors.shape}",
        "gensim",
        peer_seconds,
        polysem_seconds,
        "equal" if is_equal else "DIFFERENT",
    )
    return bool(is_equal)


def solve_with_numpy(vectors: Any, questions: Any) -> Any:
    """Applies the study's three methods. As in the study, each word's cosines are computed once."""
    unit = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
    words, word_indices = np.unique(questions, return_inverse=True)
    cosines = unit[words] @ unit.T
    answers = []
    shifted = (cosines + 1) / 2
    inverse = 1 / (shifted + 1e-6)
    for question, (a, b, c) in zip(questions, word_indices.reshape(-1, 3), strict=True):
        added = cosines[b] - cosines[a]
        multiplied = shifted[b] * shifted[c]
        added += cosines[c]
        multiplied *= inverse[a]
        for scores in (added, multiplied, cosines[c].copy()):
            scores[question] = -np.inf
            answers.append(scores.argmax())
    return answers


def time_analogies(path: Path, questions: Path, temporary_directory: Path) -> bool:
    space = read_vectors(path)
    peer_seconds, (_, sections) = time_call(partial(space.evaluate_word_analogies, questions))
    polysem_seconds, _ = time_call(
        partial(
            run_polysem,
            "study",
            "analogy",
            "--model",
            path,
            "--data",
            questions,
            "-o",
            temporary_directory,
        )
    )
    with (temporary_directory / "items.tsv").open(encoding="utf-8") as file:
        items = list(csv.DictReader(file, delimiter="\t"))
    correct = [
        tuple(item[key].upper() for key in "abcd")
        for item in items
        if item["3cosadd"].lower() == item["d"]
    ]
    total = sections[-1]
    is_equal = correct == total["correct"] and len(items) == len(correct) + len(total["incorrect"])
    check = f"the same {len(correct)} of {len(items)} right" if is_equal else "DIFFERENT"
    print_result(
        f"analogies, {space.vectors.shape}", "gensim", peer_seconds, polysem_seconds, check
    )
    if any(word != word.lower() for word in space.index_to_key):
        return bool(is_equal)

    question_indices = np.array(
        [[space.key_to_index[item[key]] for key in "abc"] for item in items]
    )
    peer_seconds, answers = time_call(partial(solve_with_numpy, space.vectors, question_indices))
    actual = [item[method] for item in items for method in ("3cosadd", "3cosmul", "nearest to c")]
    difference_count = sum(
        space.index_to_key[word] != answer for word, answer in zip(answers, actual, strict=True)
    )
    for item in items[::20]:
        [(word, _)] = space.most_similar_cosmul([item["b"], item["c"]], [item["a"]], topn=1)
        difference_count += word != item["3cosmul"]
    print_result(
        f"analogies, {space.vectors.shape}",
        "NumPy",
        peer_seconds,
        polysem_seconds,
        f"{difference_count} answers differ",
    )
    return bool(is_equal and difference_count == 0)


def time_projection(path: Path, words: list[str], temporary_directory: Path) -> bool:
    """Times the neighbours of `words[0]` after projecting out the span of the other words."""
    space = read_vectors(path)
    query, *context = (space.key_to_index[word] for word in words)

    def find_neighbours() -> list[str]:
        axes = np.linalg.qr(space.vectors[context].T)[0]
        residuals = space.vectors - space.vectors @ axes @ axes.T
        scores = residuals @ residuals[query] / np.maximum(np.linalg.norm(residuals, axis=1), 1e-30)
        scores[[query, *context]] = -np.inf
        best = np.argpartition(-scores, 10)[:10]
        return [space.index_to_key[word] for word in best[np.argsort(-scores[best])]]

    peer_seconds, expected = time_call(find_neighbours)
    run_polysem("vectors", path, "-o", temporary_directory / "space.psv")
    options = ["--model", temporary_directory / "space.psv", "--without", ",".join(words[1:])]
    polysem_seconds, printed = time_call(partial(run_polysem, "neighbours", words[0], *options))
    is_equal = printed.split()[1::2] == expected
    check = "the same ten" if is_equal else "DIFFERENT"
    print_result(
        f"project out {len(context)} words, {space.vectors.shape}",
        "NumPy",
        peer_seconds,
        polysem_seconds,
        check,
    )
    return is_equal


def time_svd(model: Path, rank: int, rounds: list[int], temporary_directory: Path) -> bool:
    run_polysem("convert", model, temporary_directory / "weights.npz", *WEIGHTS)
    matrix = scipy.sparse.load_npz(temporary_directory / "weights.npz").astype(np.float32)
    total = np.square(matrix.data, dtype=np.float64).sum()

    def compute_explained_proportion(left: Any) -> float:
        """Returns the proportion of the matrix's squared norm in the column span of `left`."""
        return float(np.square(matrix.T @ np.linalg.qr(left)[0], dtype=np.float64).sum() / total)

    is_accurate = True
    for count in rounds:
        # With one iteration fewer than polysem has rounds, both take the same number of products.
        peer_seconds, (left, _, _) = time_call(
            partial(randomized_svd, matrix, rank, n_iter=count - 1, random_state=0)
        )
        options = [f"--rank={rank}", f"--rounds={count}", *WEIGHTS]
        polysem_seconds, _ = time_call(
            partial(run_polysem, "vectors", model, "-o", temporary_directory / "svd.bin", *options)
        )
        expected, actual = (
            compute_explained_proportion(left),
            compute_explained_proportion(read_vectors(temporary_directory / "svd.bin").vectors),
        )
        is_accurate &= actual >= expected * (1 - 1e-4)
        job = f"SVD of {matrix.nnz} nonzeros, rank {rank}, {count} rounds"
        print_result(
            job,
            "scikit-learn",
            peer_seconds,
            polysem_seconds,
            f"explains {actual:.5f}, against {expected:.5f}",
        )
    return is_accurate


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("job", choices=["load", "analogy", "project", "svd"])
    parser.add_argument("file", type=Path, help="word2vec's text or .bin, or for svd a model")
    parser.add_argument("questions", type=Path, nargs="?", help="for analogy, a file like Google's")
    parser.add_argument("--words", nargs="+", default=["mercury", "venus", "jupiter", "planet"])
    parser.add_argument("--rank", type=int, default=300)
    parser.add_argument("--rounds", type=int, nargs="+", default=[5, 8])
    args = parser.parse_args()
    if (args.job == "analogy") != (args.questions is not None):
        parser.error("analogy needs a file of questions, and no other job takes one")
    print(
        "| Job | Peer | Peer's seconds | polysem | Ratio | Check |\n| --- | --- | ---: | ---: | ---: | --- |"
    )
    with tempfile.TemporaryDirectory() as directory:
        jobs: dict[str, Callable[[Path], bool]] = {
            "load": partial(time_loading, args.file),
            "analogy": partial(time_analogies, args.file, args.questions),
            "project": partial(time_projection, args.file, args.words),
            "svd": partial(time_svd, args.file, args.rank, args.rounds),
        }
        return 0 if jobs[args.job](Path(directory)) else 1


if __name__ == "__main__":
    sys.exit(main())
