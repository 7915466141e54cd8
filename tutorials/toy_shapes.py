# %% [markdown]
# # Shapes in a toy corpus
# When sentences vary in two independent ways, the words' counts form an exact parallelogram.

# %%
import polysem

sentences = [
    f"{who} {does}"
    for who, habits in {
        "king": ["wears tie", "rules palace"],
        "queen": ["wears dress", "rules palace"],
        "man": ["wears tie", "rents house"],
        "woman": ["wears dress", "rents house"],
    }.items()
    for does in habits
]
words = ["king", "queen", "man", "woman"]
counts = polysem.count_texts(sentences).to_pandas().loc[words]
print(polysem.fit_shape("parallelogram", counts)["distance"])

# %% One more sentence breaks it.
counts = polysem.count_texts([*sentences, "king wears tie"]).to_pandas().loc[words]
print(polysem.fit_shape("parallelogram", counts)["distance"])

# %% The study does this for the four toy corpora of Maeda's thesis, and draws them.
report = polysem.study("toy")
report.save("toy")
print(list(report.files))
