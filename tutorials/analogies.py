# %% [markdown]
# # Analogies and parallelograms
# An analogy can be answered well although its four words are far from a parallelogram. One study
# scores the answers, and the other the shapes. `data=` also takes Google's `questions-words.txt`.

# %%
import itertools

import pandas as pd
import polysem

model = polysem.bundled_model()
print(model.analogy("man", "woman", "king", top=3).to_pandas())
print(model.fit_shape("parallelogram", ["man", "woman", "king", "queen"])["normalized"])

# %%
pairs = [("man", "woman"), ("king", "queen"), ("boy", "girl"), ("father", "mother")]
rows = [(*one, *other) for one, other in itertools.permutations(pairs, 2)]
questions = pd.DataFrame(rows, columns=["a", "b", "c", "d"])
print(polysem.study("analogy", model, questions).results["tests"][0]["accuracy"])

# %%
report = polysem.study("parallelograms", model, questions, sizes=[2000], rank=20)
print(report.items.head())
