import json
import os
import pathlib
import random
import shutil
import subprocess
import sys

import example_data
import numpy as np
import pandas as pd
import polysem
import pytest

TOY = pathlib.Path(__file__).parents[2] / "datasets" / "toy"


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def cli():
    """Runs the command in another process, and returns stdout, parsed if `--json` is given."""

    def run(line, *extra_arguments):
        command = [sys.executable, "-m", "polysem", *line.split(), *map(str, extra_arguments)]
        process = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        assert process.returncode == 0, process.stderr
        return (
            [json.loads(record) for record in process.stdout.splitlines()]
            if "--json" in line
            else process.stdout
        )

    return run


@pytest.fixture(scope="session")
def toy():
    return TOY


@pytest.fixture(scope="session")
def real_data():
    if "POLYSEM_DATA" not in os.environ:
        pytest.skip("POLYSEM_DATA is not set")
    return pathlib.Path(os.environ["POLYSEM_DATA"])


@pytest.fixture
def pond():
    crosses = {"swims": [1, 0, 1], "flies": [0, 1, 0], "lays eggs": [0, 1, 1]}
    return polysem.Context(pd.DataFrame(crosses, index=["otter", "heron", "newt"]))


@pytest.fixture(scope="session")
def noise():
    """A context with some thousands of concepts."""
    return polysem.Context(np.random.default_rng(1).random((120, 30)) < 0.3)


@pytest.fixture(scope="session")
def lines():
    """Three topics with rare and common words. `bank` is used in two of them."""
    rng = random.Random(1)

    def generate_line(topic):
        words = [f"{topic}{int(40 * rng.random() ** 2)}" for _ in range(9)]
        words[4] = "bank" if topic != "c" and rng.random() < 0.3 else words[4]
        return " ".join(words)

    return [generate_line(rng.choice("abc")) for _ in range(3000)]


@pytest.fixture(scope="session")
def corpus(lines, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "corpus.txt"
    path.write_text("\n".join(lines))
    return path


@pytest.fixture(scope="session")
def model(corpus):
    return polysem.count(corpus)


@pytest.fixture(scope="session")
def stored(corpus, cli):
    """The same model, as the command writes it."""
    cli("count", corpus, "-o", corpus.with_suffix(".psm"))
    return corpus.with_suffix(".psm")


@pytest.fixture(scope="session")
def norms():
    rows = [
        (f"{topic}{cue}", f"{topic}{(cue + step) % 40}", 1 + (cue + step) % 40 % 5)
        for topic in "abc"
        for cue in range(40)
        for step in (-2, -1, 1, 2)
    ]
    return pd.DataFrame(rows, columns=["cue", "target", "count"])


@pytest.fixture(scope="session")
def example_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("examples")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(directory)
        example_data.write_files()
    return directory


@pytest.fixture
def example_files(example_directory, tmp_path):
    """Copies the files that examples name into the working directory."""
    shutil.copytree(example_directory, tmp_path, dirs_exist_ok=True)
