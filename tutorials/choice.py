# %% [markdown]
# # Choosing in a context
# The options of a question are a context, and the target can be projected onto their span. The
# study draws four-choice items from norms. These were made up for the tutorial.

# %%
import itertools

import pandas as pd
import polysem

model = polysem.bundled_model()
choice = model.choose("gull", ["sea", "pond", "waterfall", "field"])
print(choice["choice"])
print(pd.DataFrame(choice["options"]))

# %% Projecting one sense out of a word leaves the other.
print(model.neighbours("mercury", without=["venus", "planet"], top=5).to_pandas())

# %%
groups = [
    "trout salmon perch cod herring",
    "iron copper zinc tin nickel",
    "oak pine elm birch maple",
    "violin cello flute oboe harp",
]
rows = [
    (cue, target, 1 + rank)
    for group in groups
    for rank, (cue, target) in enumerate(itertools.permutations(group.split(), 2))
]
report = polysem.study("choice", model, pd.DataFrame(rows, columns=["cue", "target", "count"]))
print(report.items.head())
