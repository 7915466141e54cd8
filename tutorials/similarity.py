# %% [markdown]
# # Rated similarity
# The study ranks pairs by cosine, and compares that with ratings. These were made up for the
# tutorial; `data=` also takes SimLex-999, WordSim-353 or MEN.

# %%
import pandas as pd
import polysem

model = polysem.bundled_model()  # or polysem.Vectors.load("glove.txt")
ratings = pd.DataFrame(
    [
        ("trout", "salmon", 9),
        ("violin", "cello", 8),
        ("river", "lake", 7),
        ("oak", "flower", 4),
        ("iron", "bread", 1),
        ("violin", "trout", 0),
    ],
    columns=["word1", "word2", "score"],
)
report = polysem.study("similarity", model, ratings)
print(report.results["tests"][0]["spearman"])
print(report.items)
