#!/usr/bin/env python3
"""Times learning phrases beside gensim's `Phrases`, and prints a Markdown table.

polysem's time is what `--phrases auto` adds to a count: two passes that read and tokenize the text,
and merging the phrases. gensim's is one pass over lines that are already tokenized, without the
time to read and split them, and without merging.

Example:
    benches/phrases.py enwiki.txt
"""

import argparse
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from peers import POLYSEM, print_row

REPEAT_COUNT = 3
WORD_PATTERN = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")


def time_count(command: list[str]) -> float:
    """Returns the seconds of the fastest run of `command`."""
    durations = []
    for _ in range(REPEAT_COUNT):
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        durations.append(time.perf_counter() - start)
    return min(durations)


def read_sentences(path: Path) -> Iterator[list[str]]:
    with path.open(encoding="utf-8") as lines:
        yield from map(str.split, lines)


def time_gensim(corpus: Path, token_file: Path) -> float:
    """Returns the seconds that gensim takes to learn the phrases of `corpus`."""
    from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases

    with corpus.open(encoding="utf-8") as lines, token_file.open("w", encoding="utf-8") as output:
        for line in lines:
            print(" ".join(WORD_PATTERN.findall(line.lower())), file=output)
    start = time.perf_counter()
    for _ in read_sentences(token_file):
        pass
    reading_seconds = time.perf_counter() - start
    start = time.perf_counter()
    sentences = read_sentences(token_file)
    Phrases(
        sentences, threshold=0.4, scoring="npmi", connector_words=ENGLISH_CONNECTOR_WORDS
    ).freeze()
    return time.perf_counter() - start - reading_seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="uncompressed text")
    parser.add_argument("--polysem", default=POLYSEM, help="path of the binary")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        command = [arguments.polysem, "count", str(arguments.corpus), "--keep-text=0"]
        command += ["-o", f"{directory}/model.psm"]
        plain_seconds = time_count(command)
        phrase_seconds = time_count([*command, "--phrases=auto"])
        gensim_seconds = time_gensim(arguments.corpus, Path(directory, "tokens.txt"))
    learning_seconds = phrase_seconds - plain_seconds
    print_row("Task", "Seconds", "gensim's time over this")
    print_row("---", "---:", "---:")
    print_row("gensim's `Phrases`", f"{gensim_seconds:.1f}", "")
    print_row("`polysem count`", f"{plain_seconds:.1f}", "")
    for task, seconds in [
        ("with `--phrases auto`", phrase_seconds),
        ("the difference", learning_seconds),
    ]:
        print_row(task, f"{seconds:.1f}", f"{gensim_seconds / seconds:.1f}")


if __name__ == "__main__":
    main()
