# %% [markdown]
# # Word senses
# A word's senses are groups of its concepts. The study compares them with labelled sentences.
# These few were made up for the tutorial; `data=` also takes TWSI or CoarseWSD-20.

# %%
import pandas as pd
import polysem

model = polysem.bundled_model()  # or polysem.count("corpus/")
senses = model.senses("bass")
for sense in senses:
    print(f"{sense.share:.0%}", sense.contexts[:5])

# %%
gold = pd.DataFrame(
    [
        ("bass", "fish", "a freshwater bass with lean flesh"),
        ("bass", "fish", "striped bass and other fish"),
        ("bass", "music", "a bass voice lower than the baritone"),
        ("bass", "music", "singing bass in the lowest octave"),
        ("mercury", "planet", "mercury is the planet nearest the sun"),
        ("mercury", "planet", "the orbit of mercury and venus"),
        ("mercury", "metal", "mercury in a glass tube measures pressure"),
        ("mercury", "metal", "an alloy of mercury with another metal"),
    ],
    columns=["word", "sense", "sentence"],
)
print(model.tag("bass", gold.sentence[gold.word == "bass"]))

report = polysem.study("senses", model, gold)
print(report.items)
