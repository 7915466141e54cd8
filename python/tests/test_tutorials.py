import doctest
import pathlib
import runpy

import pytest

ROOT = pathlib.Path(__file__).parents[2]
TUTORIALS = sorted((ROOT / "tutorials").glob("*.py"))


@pytest.mark.parametrize("script", TUTORIALS, ids=lambda script: script.stem)
def test_a_tutorial_runs(script, capsys):
    runpy.run_path(str(script), run_name="__main__")
    assert capsys.readouterr().out


def test_every_study_has_a_tutorial(cli):
    listing = cli("study --help").split("Commands:\n")[1].split("\n\n")[0].splitlines()
    names = {line.split()[0] for line in listing if not line.startswith("   ")} - {"help"}
    text = "".join(script.read_text(encoding="utf-8") for script in TUTORIALS)
    assert {name for name in names if f'study("{name}"' not in text} == set()


def test_python_manual_examples_run(example_files):
    manual = str(ROOT / "docs" / "python.md")
    flags = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    outcome = doctest.testfile(manual, False, optionflags=flags, encoding="utf-8")
    assert outcome.attempted and not outcome.failed
