# %% [markdown]
# # Entailment by DCS
# A tree denotes a set, so one sentence can be proved from another. The study scores labelled
# pairs. These were made up for the tutorial; `data=` also takes SICK with its trees.

# %%
import pathlib

import pandas as pd
import polysem

premise = "sell(SUBJ: man, COMP: drug(COMP of ban))"
print(polysem.dcs.entail(premise, "man sell drug")["verdict"])

facts = pd.DataFrame([("otter", "eat", "eel"), ("heron", "eat", "eel"), ("eel", "eat", "worm")])
print(polysem.dcs.denote("? eat eel", facts))

# %% With vectors, a word can stand for a similar one.
sentences = ["otter eat eel", "heron eat trout", "band play cello", "child play banjo"]
pathlib.Path("pond.trees").write_text("\n".join(sentences))
model = polysem.dcs.train("pond.trees", dimension=8, threads=1)
rows = [
    (sentence, hypothesis, label)
    for sentence in sentences
    for hypothesis, label in [
        (sentence, "entailment"),
        (f"no {sentence}", "contradiction"),
        (" ".join(reversed(sentence.split())), "neutral"),
    ]
]
pairs = pd.DataFrame(rows, columns=["premise", "hypothesis", "label"])
print(polysem.study("entailment", model, pairs).items.head())
