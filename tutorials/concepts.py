# %% [markdown]
# # Formal concepts
# A concept is some objects together with all that they share. Concepts form a lattice, and its
# gaps are implications.

# %%
import pandas as pd
import polysem

animals = pd.DataFrame(
    {"swims": [1, 0, 1, 1], "flies": [0, 1, 0, 1], "lays eggs": [0, 1, 1, 1], "fur": [1, 0, 0, 0]},
    index=["otter", "heron", "newt", "duck"],
)
pond = polysem.Context(animals)
print(pond.concepts().to_pandas())
print(pond.implications(min_support=1).to_pandas())

# %% In a notebook, a lattice is displayed as a diagram.
lattice = pond.lattice()
lattice.save("pond.html")

# %% Words are objects too, and their contexts are attributes. There are too many concepts to list.
words = polysem.Context(polysem.bundled_model())
for extent, intent in words.concepts(object="bass", min_extent=4, min_intent=4, top=3):
    print(extent[:6], intent[:6])
