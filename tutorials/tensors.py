# %% [markdown]
# # From triples to words
# Counts of subject-verb-object triples form a tensor. Unfolding a tensor gives a model.

# %%
import polysem

triples = [
    (subject, verb, thing)
    for subjects, verb, things in [
        (["otter", "heron", "pike"], "catch", ["bass", "trout", "eel"]),
        (["duo", "band"], "play", ["bass", "cello", "banjo"]),
    ]
    for subject in subjects
    for thing in things
]
tensor = polysem.Tensor(triples)
print(tensor.triconcepts(min_size=(2, 1, 2)))

# %% Two components explain it, and bass is in both.
print(tensor.factor(2).factors["object"].round(2))

# %% The unfolding has a row per object and a column per subject-verb pair.
print(tensor.unfold("object").to_pandas())
