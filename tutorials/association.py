# %% [markdown]
# # Asymmetric association
# The association from *trout* to *fish* is stronger than the reverse. The study tests which
# measures predict that asymmetry. These strengths were made up for the tutorial, so its figures say
# nothing about people; give the directory of the USF norms as `data=` for that.

# %%
import pandas as pd
import polysem

model = polysem.bundled_model()
print(model.similarities([("trout", "fish")], ["cosine", "conditional", "trace"]))

# %%
kinds = {
    "fish": "trout salmon perch cod herring carp",
    "metal": "iron copper zinc tin nickel silver",
    "bird": "heron duck owl hawk sparrow gull",
    "tree": "oak pine elm birch maple willow",
}
rows = []
for kind, words in kinds.items():
    for rank, word in enumerate(words.split(), 1):
        rows += [(word, kind, 0.3 + rank / 20), (kind, word, 0.3 / rank)]
norms = pd.DataFrame(rows, columns=["cue", "target", "strength"])

report = polysem.study("usf", model, norms, measure=["cosine", "conditional", "trace"])
print(report.items.head())

# %% The measure `association` can be fitted to norms.
fitted = polysem.fit(norms, model)
print(model.associates("trout", fitted=fitted, top=5).to_pandas())
