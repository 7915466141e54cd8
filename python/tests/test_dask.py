import doctest
import os
import pathlib
import shutil

import pytest

distributed = pytest.importorskip("distributed")

import polysem.dask


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        distributed.LocalCluster(
            host="127.0.0.1", scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}, **settings
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def shards(lines, tmp_path_factory):
    """Files whose most frequent words differ, and an empty one."""
    directory = tmp_path_factory.mktemp("shards")
    ordered = sorted(lines)
    for index in range(20):
        shard_lines = ordered[150 * index : 150 * (index + 1)] + ["hot dog"] * 3
        (directory / f"{index:02}.txt").write_text("\n".join(shard_lines))
    (directory / "07-empty.txt").touch()
    return directory


def assert_models_equal(actual, expected):
    assert actual.to_pandas().equals(expected.to_pandas())
    assert actual.frequencies.equals(expected.frequencies)
    assert actual.inventory() == expected.inventory()


@pytest.mark.parametrize(
    "options",
    [
        {"vocab": 70, "min_count": 9, "stop_words": ["a0"], "include": ["c39"], "window": 3},
        {"phrases": ["a1 a2", "b1-b2"], "vocab": 70},
        {"phrases": "auto"},
        {"contexts": "documents", "min_word_count": 200},
    ],
)
def test_count_equals_local_count(client, shards, options):
    expected = polysem.count(shards, **options)
    for shard_count in (None, 1, 100):
        assert_models_equal(polysem.dask.count(shards, shards=shard_count, **options), expected)


def test_concepts_equal_local_concepts(client, noise):
    expected = noise.concepts(min_extent=2)
    assert sorted(polysem.dask.concepts(noise, min_extent=2)) == sorted(expected)
    assert polysem.dask.count_concepts(noise, parts=5, min_extent=2) == len(expected)
    with pytest.raises(ValueError, match="`top` cannot be applied in parts"):
        polysem.dask.concepts(noise, top=3)
    with pytest.raises(KeyError, match="unknown object"):
        polysem.dask.concepts(noise, object="otter")


def test_inventory_equals_local_inventory(client, model, stored):
    expected = model.inventory(detail=2)
    assert list(polysem.dask.inventory(model, detail=2).items()) == list(expected.items())
    assert polysem.dask.inventory(stored, ["bank"], parts=3, detail=2) == {"bank": expected["bank"]}


@pytest.mark.parametrize(
    "task",
    ["count_frequencies", "count", "merge", "_mine_concepts_in_part", "_find_senses_in_part"],
)
def test_results_are_equal_after_worker_failure(client, shards, noise, model, task):
    marker_path = str(pathlib.Path("killed").absolute())

    class Killer(distributed.WorkerPlugin):
        """Kills one worker when it finishes such a task, before the result is fetched."""

        def transition(self, key, start, finish, **_):
            if start == "executing" and str(key).startswith(f"{task}-"):
                try:
                    os.mkdir(marker_path)
                except FileExistsError:
                    return
                os._exit(9)

    client.wait_for_workers(2)
    client.register_plugin(Killer(), name="killer")
    if task == "_mine_concepts_in_part":
        assert sorted(polysem.dask.concepts(noise)) == sorted(noise.concepts())
    elif task == "_find_senses_in_part":
        assert polysem.dask.inventory(model) == model.inventory()
    else:
        assert_models_equal(
            polysem.dask.count(shards, shards=20, vocab=70), polysem.count(shards, vocab=70)
        )
    assert os.path.exists(marker_path)


def test_a_file_that_appears_during_a_count_is_not_read(client, shards, tmp_path):
    corpus = tmp_path / "corpus"
    shutil.copytree(shards, corpus)
    expected = polysem.count(corpus)

    class FileWriter(distributed.WorkerPlugin):
        def transition(self, key, start, finish, **_):
            if finish == "executing":
                (corpus / "00-late.txt").write_text("late arrival " * 5000)

    client.register_plugin(FileWriter(), name="file-writer")
    try:
        assert_models_equal(polysem.dask.count(corpus, shards=5), expected)
    finally:
        client.unregister_worker_plugin("file-writer")
    assert (corpus / "00-late.txt").exists()


def test_inventory_of_a_path_sends_no_model(client, stored):
    with distributed.get_task_stream() as stream:
        polysem.dask.inventory(stored, ["bank"], parts=4)
    # The only other tasks hold the path and the request.
    names = {task["key"].split("-")[0] for task in stream.data}
    assert names - {"str", "tuple"} == {"_find_senses_in_part"}


def test_docstring_examples_run(client, example_files):
    flags = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    outcome = doctest.testmod(polysem.dask, extraglobs={"polysem": polysem}, optionflags=flags)
    assert outcome.attempted and not outcome.failed
