#!/usr/bin/env python3
"""Time `polysem dcs train` beside vecdcs, the trainer of Tian, Okazaki and Inui.

Both get the same trees, words and fields, and go once through all paths, of any length.
Times are CPU seconds for the whole process, so other load on the machine has little effect.
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

Node = dict[str, Any]
FIELD_COUNT = 24


def read_output(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def measure_cpu_seconds(*command: object) -> float:
    before = os.times()
    read_output(*command)
    after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


def write_for_peer(trees: list[list[Node]], directory: Path, shard_count: int) -> list[Path]:
    """Writes the trees, the words and the fields. Each of the peer's threads needs a file."""
    fields = Counter(field for tree in trees for node in tree[1:] for field in node["fields"])
    frequent_fields = {field for field, _ in fields.most_common(3 + FIELD_COUNT)}
    words, roles = Counter[str](), Counter[str]()
    texts = [""] * shard_count
    for tree_index, tree in enumerate(trees):
        lines = [str(len(tree))]
        for index, node in enumerate(tree):
            word = f"{node['word']}/{node['class']}"
            outer, inner = (
                f if f in frequent_fields else "*UNKNOWN*" for f in node["fields"] or ["ARG"] * 2
            )
            words[word] += 1
            roles.update([outer, inner])
            lines.append(f"{index}\t0\t{word}\t{inner}\t{outer}\t{node['parent'] if index else -1}")
        texts[tree_index % shard_count] += "\n".join(lines) + "\n\n"
    for name, counts in [("words", words), ("roles", roles)]:
        (directory / name).write_text("".join(f"{n}\t{key}\n" for key, n in counts.most_common()))
    files = [directory / f"trees{shard}" for shard in range(shard_count)]
    for file, text in zip(files, texts, strict=True):
        file.write_text(text)
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conllu", type=Path)
    parser.add_argument("--peer", type=Path, required=True, help="vecdcs's program `train`")
    parser.add_argument("--polysem", type=Path, default=Path("target/release/polysem"))
    parser.add_argument("--dimensions", type=int, nargs="+", default=[96, 250])
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    options = parser.parse_args()

    lines = read_output(options.polysem, "dcs", "tree", options.conllu, "--json").splitlines()
    trees = [tree for line in lines if len(tree := json.loads(line)["nodes"]) > 1]
    print("| Dimension | Threads | Paths | vecdcs, paths/CPU s | polysem, paths/CPU s | Ratio |")
    print("| ---: " * 6 + "|")
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        model = directory / "polysem.psm"
        files = write_for_peer(trees, directory, max(options.threads))
        for dimension in options.dimensions:
            for threads in options.threads:
                polysem_seconds = measure_cpu_seconds(
                    *[options.polysem, "dcs", "train", options.conllu, "-o", model],
                    *["--dimension", dimension, "--threads", threads, "--fields", FIELD_COUNT],
                    *["--epochs", 1, "--sample", 0, "--path-length", 32, "--min-word-count", 1],
                )
                peer_seconds = measure_cpu_seconds(
                    *[options.peer, directory / "words", directory / "roles", directory / "model-"],
                    *[0, 1, threads, dimension, 4, *files],
                )
                # The peer does not count its paths, but draws as many on average.
                summary = json.loads(read_output(options.polysem, "info", model, "--json"))
                paths = summary["origin"]["paths"]
                speeds = f"{paths / peer_seconds:,.0f} | {paths / polysem_seconds:,.0f} | {peer_seconds / polysem_seconds:.0f}"
                print(f"| {dimension} | {threads} | {paths:,} | {speeds} |", flush=True)


if __name__ == "__main__":
    main()
