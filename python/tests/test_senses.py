"""Induction, comparison, concordances, encoders, and queries of many words."""

import pickle
import threading

import numpy as np
import pandas as pd
import polars as pl
import polysem
import pytest


@pytest.fixture(scope="module")
def sentences(lines):
    texts = [line for line in lines if "bank" in line][:80]
    return pd.DataFrame({"word": "bank", "sentence": texts, "topic": [text[0] for text in texts]})


def encode_topic_vectors(occurrences):
    return np.array([[one.before.count(topic) for topic in "abc"] for one in occurrences])


def encode_shifted_vectors(occurrences):
    """Like contextual vectors, these all have high cosines."""
    return encode_topic_vectors(occurrences) + 10


def encode_topic_features(occurrences):
    return [{one.text[0]: 1.0} for one in occurrences]


def encode_topic_lists(occurrences):
    return pd.Series([frozenset(one.text[0]) for one in occurrences])


def test_induce_equals_the_command(model, stored, sentences, cli):
    sentences[["word", "sentence"]].to_csv("in.tsv", sep="\t", index=False)
    printed = cli("induce in.tsv --senses 2 -o out.tsv --json -m", stored)
    expected = pd.read_csv("out.tsv", sep="\t")
    for table in [sentences, pl.from_pandas(sentences), "in.tsv"]:
        induced = polysem.induce(table, model, senses=2)
        assert list(induced.words.values()) == printed
        assert induced.labels.tolist() == expected.sense.tolist()
        assert induced.scores.tolist() == expected.score.tolist()
    output = polysem.induce(
        sentences.rename(columns={"topic": "sense"}), model, senses=2
    ).to_pandas()
    assert output.groupby("input_sense").sense.nunique().tolist() == [1, 1]


def test_induce_reads_positions_and_groups(model, sentences):
    table = pd.DataFrame(
        {
            "word": "go",
            "sentence": ["a1 went a2", "b1 go b2", "b3 b4"],
            "position": [(3, 7), None, None],
        }
    )
    with pytest.warns(polysem.InputWarning, match="1 of 3 sentences lack their word.*row 2"):
        assert polysem.induce(table, model).to_pandas().form.tolist()[:2] == ["went", "go"]
    grouped = polysem.induce(sentences.rename(columns={"topic": "group"}), model, senses=2)
    assert grouped.words["bank"]["change"] == pytest.approx(1)
    with pytest.raises(ValueError, match="must have a column 'word'"):
        polysem.induce(["a1 bank"], model)


@pytest.mark.parametrize(
    "encoder",
    [encode_topic_vectors, encode_shifted_vectors, encode_topic_features, encode_topic_lists],
)
def test_callable_encoder_finds_the_topics(model, sentences, encoder):
    for labels in [
        polysem.induce(sentences, encoder=encoder).labels,
        model.tag("bank", sentences.sentence, encoder=encoder),
    ]:
        assert len(set(zip(sentences.topic, labels))) == len(set(labels)) == 2
    senses = model.senses("bank", encoder=encoder)
    assert len(senses) == 2 and "<iframe" in senses._repr_html_()
    assert model.senses(["bank", "a1"], encoder=encoder)["bank"] == senses


def test_encoder_runs_on_the_calling_thread_and_may_call_polysem(model):
    threads = set()

    def encode(occurrences):
        threads.add(threading.current_thread())
        model.complete(["c1", "c2"])
        return encode_topic_vectors(occurrences)

    model.inventory(["bank", "a1", "b1"], encoder=encode)
    assert threads == {threading.current_thread()}


@pytest.mark.parametrize(
    ("encoder", "error", "message"),
    [
        (lambda occurrences: 1 / 0, ZeroDivisionError, None),
        (lambda occurrences: None, TypeError, "a row for each"),
        (lambda occurrences: np.ones((3, 2)), ValueError, "rows, one for each"),
        (lambda occurrences: np.full((len(occurrences), 2), np.nan), ValueError, "nan"),
    ],
)
def test_encoder_errors_reach_the_caller(model, encoder, error, message):
    with pytest.raises(error, match=message):
        model.inventory(["bank", "a1", "b1"], encoder=encoder)


def test_compare_equals_the_command(model, stored, lines, cli):
    polysem.count_texts([line for line in lines if line[0] != "b"]).save("other.psm")
    (printed,) = cli("compare bank --against other.psm --json -m", stored)
    comparison = polysem.compare("bank", stored, "other.psm")
    assert comparison == printed and comparison.change > 0.2
    table = polysem.compare(["Bank", "a1"], model, "other.psm").to_pandas()
    assert table.groupby("query").share_against.sum().tolist() == pytest.approx([1, 1])


def test_concordance_equals_the_command(stored, cli):
    cli("senses bank --forms b39 --concordance out.tsv -m", stored)
    expected = pd.read_csv("out.tsv", sep="\t")
    model = polysem.load(stored)
    columns = ["form", "line", "sense", "score"]
    assert model.concordance("bank", forms="b39")[columns].equals(expected[columns])
    assert set(model.concordance(["bank", "a1"]).word) == {"bank", "a1"}


def test_many_words_equal_single_words(model):
    words = ["Bank", "a1"]
    for query in [model.senses, model.neighbours, model.associates]:
        results = query(pd.Series(words))
        assert results == {word: query(word) for word in words}
        assert set(results.to_pandas()["query"]) == set(words)
    assert np.array_equal(model.subspace(words)["a1"], model.subspace("a1"))
    assert model.cosine(words, "b1").tolist() == [model.cosine(word, "b1") for word in words]
    assert model.analogy("a2", "b2", words) == [model.analogy("a2", "b2", word) for word in words]
    walks = model.recall(words, length=3)
    assert walks[walks.cue == "a1"].word.tolist() == model.recall("a1", length=3).word.tolist()
    texts = ["b1 bank b2", "a2 a1 a3", "a1 bank a2"]
    targets = ["bank", "a1", "bank"]
    assert model.tag(targets, texts).tolist() == [
        model.tag(*pair)[0] for pair in zip(targets, texts)
    ]


def test_prepared_state_depends_on_the_keywords(model, corpus, norms, lines):
    fitted = polysem.fit(norms, model)
    queries = [
        lambda model: model.associates("a1"),
        lambda model: model.associates("a1", fitted=fitted),
        lambda model: model.similarity("a1", "bank", "association", fitted=fitted),
        lambda model: model.similarity("a1", "bank", "trace", without="b1"),
        lambda model: model.similarity("a1", "bank", "trace", basis="senses"),
        lambda model: model.recall("a1", without="a2").word.tolist(),
        lambda model: model.recall("a1", without="a2", rank=5).word.tolist(),
        lambda model: model.tag("bank", lines[:99], senses=3).tolist(),
        lambda model: model.tag("bank", lines[:99], senses=3, min_score=0.9).tolist(),
        lambda model: model.tag("bank", lines[:99], senses=1).tolist(),
    ]
    expected = [query(polysem.count(corpus)) for query in queries]
    assert [query(model) for query in queries * 2] == expected * 2


def test_results_have_short_reprs_and_displays(model, sentences, noise):
    results = [
        model.senses("bank"),
        model.inventory(),
        model.neighbours("bank", top=100),
        model.choose("a1", model.words[2:40]),
        model.info(),
        noise.implications(),
        polysem.compare("bank", model, model),
        polysem.induce(sentences, model),
        polysem.Tensor([("a", "b", "c")]).factor(1),
    ]
    for result in results:
        assert len(repr(result)) < 1000
        assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
        assert len(result.to_pandas()) > 0
        assert (result._repr_html_() or result._repr_svg_()).lstrip().startswith("<")
