# %% [markdown]
# # Order effects
# Projecting onto one subspace and then another depends on which comes first. The study simulates
# that for random subspaces of each size, and needs no data.

# %%
import polysem

report = polysem.study("order-effects", trials=200, seed=1)
print(report.items.describe())

# %% A word's own subspace is an array, with a row for each dimension.
model = polysem.bundled_model()
print(model.subspace("trout").shape, model.subspace("fish").shape)
print(model.similarity("trout", "fish", "sequential"))
