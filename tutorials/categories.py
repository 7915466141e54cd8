# %% [markdown]
# # Completing a category
# Shared contexts identify more members of a category. The study samples two seeds per category.
# These lists were made up for the tutorial; `data=` also takes Battig and Montague's.

# %%
import pandas as pd
import polysem

model = polysem.bundled_model()
print(model.complete(["bass", "trout"], top=5).to_pandas())

# %%
kinds = {
    "fish": "trout salmon perch cod herring mackerel carp",
    "metal": "iron copper zinc tin nickel silver gold",
    "planet": "venus mars jupiter saturn uranus neptune",
    "colour": "red green blue yellow purple brown",
}
rows = [(kind, word) for kind, words in kinds.items() for word in words.split()]
report = polysem.study("categories", model, pd.DataFrame(rows, columns=["category", "word"]))
print(report.items)
