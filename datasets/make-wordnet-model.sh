#!/usr/bin/env bash
# Remakes wordnet.psm.zst, the model that is compiled into polysem.
# Needs Debian's wordnet-base and zstd. Usage: datasets/make-wordnet-model.sh [OUTPUT]
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
wordnet=${WORDNET_DIR:-/usr/share/wordnet}
output=${1:-$here/wordnet.psm.zst}
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# One line for each synset: its lemmas, then its gloss. Lines that start with a space are the
# licence. The fourth field is the number of lemmas in hexadecimal, and each lemma has two fields.
awk '!/^ / {
    digits = "0123456789abcdef"
    lemmas = 16 * (index(digits, substr($4, 1, 1)) - 1) + index(digits, substr($4, 2, 1)) - 1
    line = ""
    for (i = 0; i < lemmas; i++) line = line $(5 + 2 * i) " "
    gsub(/\([a-z]+\)/, "", line)
    gsub(/_/, " ", line)
    print line substr($0, index($0, "|") + 2)
}' "$wordnet"/data.{noun,verb,adj,adv} > "$work/wordnet-3.0.txt"

cargo run --quiet --release --manifest-path "$here/../Cargo.toml" -- \
    count "$work/wordnet-3.0.txt" --vocab 20000 --window 10 --min-count 2 --keep-text 0 \
    --output "$work/wordnet.psm"
zstd --quiet --force -19 "$work/wordnet.psm" -o "$output"
