# %% [markdown]
# # Phrases by DCS
# DCS gives each word a vector and each role a matrix, so word order matters. The study compares
# triples with their swaps. Train on CoNLL-U for real results; these trees are in DCS notation.

# %%
import pathlib

import pandas as pd
import polysem

triples = pd.DataFrame(
    [(who, "catch", what) for who in ["otter", "heron", "pike"] for what in ["eel", "trout"]]
    + [(who, "play", what) for who in ["duo", "band", "child"] for what in ["cello", "banjo"]],
    columns=["subject", "verb", "object"],
)
pathlib.Path("pond.trees").write_text("\n".join(map(" ".join, triples.to_numpy())))
model = polysem.dcs.train("pond.trees", dimension=12, threads=1)
print(model.answers("otter catch ?", top=3).to_pandas())
print(model.score([("otter", "catch", "eel"), ("eel", "catch", "otter")]))

# %% These triples were trained on. For a real test, hold some out.
print(polysem.study("phrases", model, triples).items.head())
