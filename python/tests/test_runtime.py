"""Pickles, notebooks, threads, signals and forks."""

import concurrent.futures
import html.parser
import os
import pathlib
import pickle
import signal
import subprocess
import sys
import tempfile
import threading

import numpy as np
import pandas as pd
import polysem
import pytest

HUGE_CONTEXT = "polysem.Context(~numpy.eye(60, dtype=bool))"
MARKUP_LABEL = '<img/src="x"/onerror=alert(1)>'
posix = pytest.mark.skipif(os.name != "posix", reason="it needs signals and fork")


def round_trip(value):
    return pickle.loads(pickle.dumps(value))


def start_python(code, **environment):
    command = [sys.executable, "-c", f"import numpy, os, polysem\n{code}"]
    return subprocess.Popen(command, stderr=subprocess.PIPE, env={**os.environ, **environment})


def test_objects_pickle(model, stored, pond, norms, toy):
    tensor = polysem.Tensor.read(toy / "parallelepiped.tsv")
    tables = [model, polysem.load(stored), model.weigh(), model.reduce(4), tensor, pond]
    for value in [*tables, pond.concepts(), pond.lattice(min_extent=1), pond.implications()]:
        assert type(round_trip(value)) is type(value)
        assert round_trip(value).to_pandas().equals(value.to_pandas())
    senses = model.senses("bank")
    assert round_trip(model).senses("bank") == round_trip(senses) == senses
    assert round_trip(senses).word == "bank"
    fitted = polysem.fit(norms, model)
    assert model.associates("a1", fitted=round_trip(fitted)) == model.associates(
        "a1", fitted=fitted
    )
    trees = polysem.dcs.train(toy / "parallelepiped.txt", dimension=4, epochs=2)
    assert np.array_equal(round_trip(trees).vector("king"), trees.vector("king"))
    for value in [model.choose("a1", ["a2", "b2"]), polysem.study("order-effects", trials=5)]:
        assert round_trip(value) == value


def test_a_study_equals_the_commands(model, stored, norms, cli):
    norms.to_csv("norms.csv", index=False)
    report = polysem.study("usf", model, norms, measure=["cosine", "trace"])
    printed = cli(
        "study usf --data norms.csv --measure cosine --measure trace -o out --json -m", stored
    )
    assert [report.results] == printed
    report.save("saved")
    assert report.items.equals(pd.read_csv("out/items.tsv", sep="\t"))
    assert sorted(os.listdir("saved")) == sorted(os.listdir("out"))


class ParsedPage(html.parser.HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        inner = dict(attrs).get("srcdoc")
        if inner:
            page = ParsedPage(inner)
            self.tags, self.text = self.tags | page.tags, self.text + page.text

    def handle_data(self, data):
        self.text += data


def test_displays_escape_labels(lines):
    context = polysem.Context(np.eye(2), [MARKUP_LABEL, "b"], ["c", MARKUP_LABEL])
    model = polysem.count_texts(
        (line.replace("a1 ", f"{MARKUP_LABEL} ") for line in lines), tokens="whitespace"
    )
    senses = model.senses(MARKUP_LABEL)
    rankings = [
        context.concepts(),
        model.neighbours("a2", top=20),
        senses,
        round_trip(model.senses("a2")),
    ]
    drawings = [context.lattice(), model.choose("a2", [MARKUP_LABEL, "b2"])]
    for markup in [value._repr_html_() for value in rankings] + [
        value._repr_svg_() for value in drawings
    ]:
        page = ParsedPage(markup)
        assert "img" not in page.tags
        assert "<img" in page.text
    assert "svg" in ParsedPage(senses._repr_html_()).tags
    assert "table" in ParsedPage(polysem.study("order-effects", trials=5)._repr_html_()).tags


@posix
@pytest.mark.parametrize(
    "call",
    [
        f"{HUGE_CONTEXT}.count()",
        f"next({HUGE_CONTEXT}.iter_concepts(min_extent=30, max_extent=30, min_intent=31))",
        f"polysem.run('concepts', {HUGE_CONTEXT}, count=True)",
        "import itertools; polysem.count_texts(itertools.repeat('otter' + ' ' * 10_000))",
    ],
)
def test_a_long_call_shows_a_bar_and_stops_on_ctrl_c(call):
    with start_python(f"polysem.configure(progress=True)\n{call}") as child:
        try:
            assert child.stderr.read(8) in (b"\rMining ", b"\rReading")
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[1].endswith(b"KeyboardInterrupt\n")
        finally:
            child.kill()


@posix
def test_other_threads_run_during_a_call():
    # The count waits for text that only this interpreter's other thread can write.
    os.mkfifo("pipe")
    results = []
    reader = threading.Thread(target=lambda: results.append(polysem.count("pipe").words))
    reader.start()
    with open("pipe", "w") as pipe:
        pipe.write("otter eel\n" * 100_000)
    reader.join()
    assert results == [("eel", "otter")]


@posix
def test_calls_succeed_in_forked_child():
    work = "polysem.Model(99 * numpy.eye(400) + 1).senses('99'); polysem.Context([[1]]).count()"
    with start_python(f"{work}\nif os.fork():\n    exit(os.wait()[1] > 0)\n{work}") as child:
        try:
            assert child.wait(timeout=60) == 0
        finally:
            child.kill()


@posix
def test_iterator_raises_in_forked_child():
    search = f"search = {HUGE_CONTEXT}.iter_concepts()\nif os.fork():\n    os.wait()\n    exit()"
    with start_python(f"{search}\nfor _ in search: pass") as child:
        try:
            assert child.communicate(timeout=60)[1].endswith(b"cannot be used after a fork\n")
        finally:
            child.kill()


def test_calls_can_overlap_and_nest(model):
    expected = model.complete(["c1", "c2"])

    def texts():
        assert model.complete(["c1", "c2"]) == expected
        yield "otter eel"

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        vocabularies = pool.map(lambda _: polysem.count_texts(texts()).words, range(20))
    assert set(vocabularies) == {("eel", "otter")}


def test_run_deletes_its_temporary_files(pond, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert polysem.query("concepts", pond) == polysem.query("concepts", pond.to_pandas())
    assert not list(tmp_path.iterdir())


@posix
@pytest.mark.parametrize("start_method", ["fork", "spawn"])
def test_process_pool_shares_the_index_without_temporary_files(corpus, tmp_path, start_method):
    code = f"""
import functools, multiprocessing
model = polysem.count({str(corpus)!r})
with multiprocessing.get_context({start_method!r}).Pool(2) as pool:
    senses = pool.map(functools.partial(polysem.Model.senses, model), ["bank", "a1"])
    pool.map(functools.partial(polysem.Model.associates, model), ["bank", "a1"])
    counted = pool.apply(polysem.count, [{str(corpus)!r}])
assert senses[0] == model.senses("bank") == counted.senses("bank") and senses[0][0].examples
assert not os.listdir()
"""
    with start_python(code, TMPDIR=str(tmp_path)) as child:
        assert child.communicate(timeout=120)[1] == b""
    assert child.returncode == 0


@posix
def test_fork_while_another_thread_computes_a_cached_attribute():
    code = """
import threading
model = polysem.count_texts(["otter eel"])
is_inside, can_return = threading.Event(), threading.Event()

class BlockingData:
    def list_labels(self):
        is_inside.set()
        can_return.wait()
        return [(), ()]

blocked = polysem.count_texts(["heron"] * 2, contexts="documents")
blocked._data = BlockingData()
threading.Thread(target=lambda: blocked.words).start()
is_inside.wait()
if not os.fork():
    os._exit(model.words != ("eel", "otter"))
can_return.set()
exit(os.wait()[1])
"""
    with start_python(code) as child:
        try:
            assert child.wait(timeout=60) == 0
        finally:
            child.kill()


@posix
def test_interrupted_save_keeps_the_old_file():
    pathlib.Path("entries.tsv.xz").write_text("old")
    code = """
import time
matrix = polysem.Matrix(numpy.random.default_rng(1).random((2000, 2000)))
polysem.configure(progress=True)
try:
    matrix.save("entries.tsv.xz")
except KeyboardInterrupt:
    # A writer that went on in the background would keep using the CPU.
    busy_seconds = 1
    while busy_seconds > 0.05:
        start = time.process_time()
        time.sleep(0.3)
        busy_seconds = time.process_time() - start
    exit(3)
"""
    with start_python(code) as child:
        assert child.stderr.read(1) == b"\r"
        child.send_signal(signal.SIGINT)
        assert child.wait(timeout=120) == 3
    assert os.listdir() == ["entries.tsv.xz"]
    assert pathlib.Path("entries.tsv.xz").read_text() == "old"


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a limit on memory")
def test_vectors_of_raises_memory_error():
    code = """
import resource, scipy.sparse
model = polysem.Model(scipy.sparse.eye(200_000))
model.cosine("0", "1")
resource.setrlimit(resource.RLIMIT_AS, (2**36, 2**36))
model.vectors_of(model.words)"""
    with start_python(code) as child:
        assert b"MemoryError: dense rows of shape [200000, 200000]" in child.stderr.read()


def test_arrays_need_neither_pandas_nor_scipy():
    code = "polysem.Context(numpy.eye(2), [1, 2]).count()\nimport sys\n"
    with start_python(code + "exit(bool({'pandas', 'scipy'} & set(sys.modules)))") as child:
        assert child.wait() == 0


def test_the_command_imports_no_other_package():
    code = """
import sys
before = set(sys.modules)
import polysem.__main__
print(*{name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"""
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"polysem"]
    failed = subprocess.run(
        [sys.executable, "-m", "polysem", "info", "absent"], capture_output=True, check=False
    )
    assert (failed.returncode, failed.stderr[:13]) == (2, b"error: absent")
