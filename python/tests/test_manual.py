"""Runs the shell and Python examples of the README, the manual and `--help`.

Input files are synthetic. An example that uses none of them must print the documented output.
"""

import doctest
import os
import pathlib
import re
import shlex
import subprocess
import sys

import pytest

ROOT = pathlib.Path(__file__).parents[2]
BLOCK = re.compile(r"```(sh|console|python)\n(.*?)```(?:\n\n```text\n(.*?)```)?", re.DOTALL)
LOCAL_CLUSTER = "processes=False, dashboard_address=None"
POLYSEM = f'polysem() {{ "{sys.executable}" -m polysem "$@"; }}'


def extract_examples(text):
    """Yields each command with its documented output, which may be empty."""
    for kind, block, printed in BLOCK.findall(text.replace("\\\n", "")):
        if kind == "python":
            local = block.replace('"tcp://scheduler:8786"', LOCAL_CLUSTER).replace("/shared/", "")
            yield shlex.join([sys.executable, "-c", local]), ""
            continue
        if kind == "console":
            yield from (
                step.split("\n", 1) for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]
            )
            continue
        lines = block.replace("cargo run --release --", "polysem").splitlines()
        commands = [line for line in lines if re.search(r"(^|[|(] ?)polysem ", line)]
        yield from ((line, printed if line is commands[-1] else "") for line in commands)


def list_help_texts(cli, command=""):
    text = cli(f"{command} --help")
    yield command, text
    listing = text.partition("Commands:\n")[2].split("\n\n")[0]
    for name in set(re.findall(r"^  (\w\S*)", listing, re.MULTILINE)) - {"help"}:
        yield from list_help_texts(cli, f"{command} {name}")


@pytest.fixture
def run_example(example_files, example_directory, tmp_path):
    (tmp_path / "datasets").symlink_to(ROOT / "datasets")
    (tmp_path / ".config/fish/completions").mkdir(parents=True)
    synthetic_names = {path.name for path in example_directory.iterdir()}
    environment = {**os.environ, "HOME": str(tmp_path), "SLURM_ARRAY_TASK_ID": "1"}

    def run(command, expected_output=""):
        if command.startswith("cat "):
            pathlib.Path(command.split()[1]).write_text(expected_output, encoding="utf-8")
        script = ["bash", "-eo", "pipefail", "-c", f"{POLYSEM}\n{command}"]
        process = subprocess.run(
            script, capture_output=True, encoding="utf-8", env=environment, check=False
        )
        assert process.returncode == 0, f"{command}\n{process.stderr}"
        if expected_output and synthetic_names.isdisjoint(command.split()):
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert doctest.OutputChecker().check_output(expected_output, process.stdout, flags), (
                process.stdout
            )

    return run


PAGES = {
    page.stem: examples
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if (examples := list(extract_examples(page.read_text(encoding="utf-8"))))
}


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_of_a_page_run(page, run_example):
    for command, expected_output in PAGES[page]:
        run_example(command, expected_output)


def test_every_command_has_examples_that_run(cli, run_example, monkeypatch):
    # An example that is wrapped to the terminal would not work when it is pasted.
    monkeypatch.setenv("COLUMNS", "80")
    for command, text in list_help_texts(cli):
        examples = re.split(r"Examples?:\n", text)[1:]
        assert examples, f"polysem {command} --help has no example"
        run_example(examples[0])
