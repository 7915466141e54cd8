"""Models and their pickles hold counts, and only the occurrence index holds text."""

import copy
import os
import pathlib
import pickle
import stat

import polysem
import pytest

STORED_V1 = pathlib.Path(__file__).parents[2] / "tests/stored/v1/senses.psm.zst"


def test_a_pickle_does_not_depend_on_the_order_of_lines(lines):
    pickles = []
    for ordered_lines in (lines, lines[::-1]):
        polysem.count_texts(ordered_lines).save("m.psm")
        pickles.append(pickle.dumps(polysem.load("m.psm")))
    assert pickles[0] == pickles[1]
    assert os.fsencode(os.path.abspath("m.psi")) in pickles[0]


def test_a_pickle_without_its_index_warns(model, lines):
    model.save("m.psm")
    pickled = pickle.dumps(polysem.load("m.psm"))
    assert pickle.loads(pickled).senses("bank") == model.senses("bank")
    os.remove("m.psi")
    with pytest.warns(polysem.InputWarning, match="counts alone.*m.psi is missing"):
        senses = pickle.loads(pickled).senses("bank")
    assert senses == polysem.count_texts(lines, keep_text=0).senses("bank")


def test_an_unsaved_model_gets_a_private_temporary_index(lines):
    model = polysem.count_texts(lines)
    index = pathlib.Path(pickle.loads(pickle.dumps(model))._data.index_path)
    assert stat.S_IMODE(index.stat().st_mode) == 0o600
    assert copy.deepcopy(model) is model
    del model
    assert not index.exists()


def test_a_pickle_of_version_1_has_no_text():
    model = polysem.load(STORED_V1)
    pickled = pickle.dumps(model)
    assert b"uses.positions" not in pickled and b'"text":{' not in pickled
    assert pickle.loads(pickled).senses("bank") == model.senses("bank")


def test_a_pickle_from_release_0_1_opens_with_its_text():
    class OldPickle:
        def __reduce__(self):
            return polysem._files._unpickle, (polysem.Model, STORED_V1.read_bytes())

    model = pickle.loads(pickle.dumps(OldPickle()))
    assert model.senses("bank") == polysem.load(STORED_V1).senses("bank")
    assert model.info()["kept_tokens"] > 0


def test_pickle_of_a_saved_model_names_the_saved_index(lines):
    model = polysem.count_texts(lines)
    model.save("m.psm")
    pickled = pickle.dumps(model)
    del model
    assert pickle.loads(pickled)._data.index_path == os.path.abspath("m.psi")
