"""Small synthetic files under the names that the manual's examples use."""

import gzip
import itertools
import pathlib
import random
import shutil

import polysem

TOY = pathlib.Path(__file__).parents[2] / "datasets" / "toy"

TOPICS = {
    topic: words.split()
    for topic, words in {
        "water": "river bass trout crane pond sea lake eel otter heron newt perch",
        "music": "bass tie cello voice band song play choir organ tune flute drum",
        "sky": "mercury venus jupiter planet mars moon orbit sun comet star ring saturn",
        "metal": "mercury zinc crane beam iron tin copper lead steel alloy ore gold",
        "places": "japan china tokyo paris france java rome italy spain madrid korea seoul",
        "food": "apple java pear plum bread tea milk rice bean corn nut fig",
        "year": "spring summer autumn winter cold warm hot rain snow wind frost mist",
        "house": "school blackboard factory store office tie desk chair door roof apple lamp",
    }.items()
}
NOUNS = ["otter", "eel", "man", "dog", "country", "drug", "election", "boy", "child", "onion"]
VERBS = ["eat", "play", "ban", "sell", "bite", "win", "cut", "slice", "young"]
JAPANESE = ["鴎", "水田", "池", "滝", "海", "雨", "眠る", "きらきら"]

CLAUSE = """\
# text = {0} {1} {2}
1\t{0}\t{0}\tNOUN\t_\t_\t2\tnsubj\t_\t_
2\t{1}\t{1}\tVERB\t_\t_\t0\troot\t_\t_
3\t{2}\t{2}\tNOUN\t_\t_\t2\tobj\t_\t_
"""


def write_lines(names, lines):
    """Writes the same lines to each file. A line that is not a string is a sequence of fields."""
    for name in names.split():
        path = pathlib.Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        join = ("," if path.suffix == ".csv" else "\t").join
        text = "".join(
            (line if isinstance(line, str) else join(map(str, line))) + "\n" for line in lines
        )
        path.write_bytes((gzip.compress if path.suffix == ".gz" else bytes)(text.encode()))


def copy_file(source, names):
    for name in names.split():
        shutil.copy(source, name)


def write_texts(rng):
    lines = [" ".join(rng.choices(words, k=10)) for words in [*TOPICS.values()] * 150]
    write_lines(
        "corpus.txt wiki.txt sample.txt books/a.txt corpus/a.txt part1/a.txt part2/a.txt", lines
    )
    # Compression is detected from the contents, so the file can be plain text.
    copy_file("corpus.txt", "corpus.txt.zst")
    forms = zip(["go", "goes", "went", "come", "comes", "came"], ["we", "she", "once"] * 2)
    write_lines(
        "sentences.txt",
        [f"{subject} {verb} {'out' if verb[0] != 'c' else 'in'}" for verb, subject in forms],
    )
    write_lines("phrases.txt", ["river bass", "apple java"])
    write_lines("animals.txt", ["dog", *TOPICS["water"]])
    sounds = sorted({"".join(rng.choices("ポきらさわもん", k=2)) * 2 for _ in range(60)})
    write_lines("sounds.txt onomatopoeia.txt", sounds)
    vectors = [(word, *(rng.random() for _ in range(8))) for word in {*JAPANESE, *sounds}]
    write_lines("japanese.vec", [" ".join(map(str, row)) for row in sorted(vectors)])


def write_japanese():
    words = [
        ("手", "名詞", "手"),
        ("手紙", "名詞", "手紙"),
        ("を", "助詞", "を"),
        ("。", "記号", "。"),
    ]
    words += [("出し", "動詞", "出す"), ("た", "助動詞", "た")]
    rows = [(form, 0, 0, 1, tag, *"*****", lemma, "*", "*") for form, tag, lemma in words]
    write_lines("ipadic/words.csv", rows)
    write_lines("ipadic/matrix.def", ["1 1", "0 0 0"])
    write_lines("ipadic/char.def", ["DEFAULT 0 0 1", "SPACE 0 1 0", "0x0020 SPACE"])
    write_lines("ipadic/unk.def", ["DEFAULT,0,0,9,名詞,*", "SPACE,0,0,9,記号,*"])
    write_lines("japanese.txt", ["手を出した。", "手紙を出した。"] * 60)


def write_trees(rng):
    triples = [(rng.choice(NOUNS), rng.choice(VERBS), rng.choice(NOUNS)) for _ in range(300)]
    clauses = [CLAUSE.format(*triple) for triple in triples]
    write_lines("triples.tsv facts.tsv", triples)
    write_lines("parsed.conllu book.conllu corpus.conllu wiki/a.conllu held-out.conllu", clauses)
    write_lines("sick.conllu sick/trees.conllu", clauses)
    write_lines("sentence.conllu premise.conllu", clauses[:1])
    pairs = list(itertools.pairwise(map(" ".join, triples[:20])))
    rated = [(*pair, rng.randrange(7)) for pair in pairs]
    write_lines("data/phrases/a.tsv phrases/a.tsv", [("phrase1", "phrase2", "rating"), *rated])
    judged = [(*pair, rng.choice(["neutral", "entailment"])) for pair in pairs]
    write_lines(
        "data/entailment/a.tsv sick/pairs.tsv", [("premise", "hypothesis", "label"), *judged]
    )


def write_contexts(rng):
    baskets = [" ".join(map(str, rng.sample(range(7), 5))) for _ in range(4000)]
    write_lines("baskets.dat mushroom.dat big.dat", baskets)
    pond = (TOY / "pond.csv").read_text().splitlines()
    write_lines("pond.csv table.csv", pond)
    write_lines(
        "zoo.csv animals.csv", ["animal,swims,legs,size", "otter,1,4,large", "heron,0,2,medium"]
    )
    planets = polysem.Context.from_pairs(
        [("Mars", "Moon"), ("Saturn", "Moon"), ("Saturn", "Large")]
    )
    planets.save("planets.cxt")
    copy_file("planets.cxt", "pond.cxt music.cxt animals.cxt")
    entries = [(noun, verb, rng.randint(1, 5)) for noun in NOUNS for verb in VERBS]
    write_lines("counts.csv ratings.tsv", [("row", "column", "value"), *entries])


def write_gold_data(rng):
    pairs = [pair for words in TOPICS.values() for pair in itertools.permutations(words, 2)]
    scored = [(*pair, rng.randint(1, 9)) for pair in dict.fromkeys(pairs)]
    write_lines("usf/norms.tsv", [("cue", "target", "count"), *scored])
    write_lines("ratings/a.tsv pairs.csv", scored[::20])
    members = [(topic, word) for topic, words in TOPICS.items() for word in words]
    write_lines("data/categories/a.csv battig.csv", [("category", "word"), *members])
    occurrences = [
        ("bass", topic, f"bass {word}") for topic in ("water", "music") for word in TOPICS[topic]
    ]
    write_lines("data/senses/a.tsv labelled.tsv", [("word", "sense", "sentence"), *occurrences])
    write_lines(
        "sentences.tsv",
        [
            ("word", "sentence"),
            *((word, text) for word, _, text in occurrences if text != "bass bass"),
        ],
    )
    capitals = ["paris france", "tokyo japan", "rome italy", "madrid spain", "seoul korea"]
    write_lines(
        "questions-words.txt analogies.txt",
        [" ".join(pair) for pair in itertools.permutations(capitals, 2)],
    )


def write_files():
    """Writes all files to the working directory."""
    for write_group in write_texts, write_trees, write_contexts, write_gold_data:
        write_group(random.Random(1))
    write_japanese()
    model = polysem.count("corpus.txt")
    model.save("corpus.psm")
    model.save("counts.mtx.gz")
    for name in ["wiki.psm", "old.psm", "new.psm"]:
        model.save(name)
    vectors = model.reduce(20)
    for name in ["wiki.psv", "corpus.psv", "glove.txt", "glove.txt.gz", "GoogleNews.bin.gz"]:
        vectors.save(name)
    polysem.fit("usf", model).save("usf.psf")
    polysem.Tensor.read("triples.tsv").save("triples.pst")
    polysem.dcs.train("corpus.conllu", threads=1).save("trees.psm")
    polysem.count("corpus.conllu").reduce(5).save("skipgram.bin")
