"""Converts raw text to CoNLL-U with a spaCy pipeline.

Usage: python text_to_conllu.py [PIPELINE] < book.txt > book.conllu

Paragraphs are separated by blank lines, and may be hard-wrapped.
"""

import io
import sys
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

import spacy
from spacy.tokens import Span

# spaCy rejects a text of over a million characters, and needs gigabytes well before that.
MAX_LINES_PER_CHUNK = 200


def split_paragraphs(lines: Iterable[str]) -> Iterator[str]:
    for is_blank, run in groupby(lines, str.isspace):
        if not is_blank:
            while chunk := list(islice(run, MAX_LINES_PER_CHUNK)):
                yield " ".join(word for line in chunk for word in line.split())


def format_rows(sentence: Span) -> Iterator[str]:
    ids = {token: str(token_id) for token_id, token in enumerate(sentence, start=1)}
    for token, token_id in ids.items():
        head = "0" if token == sentence.root else ids[token.head]
        fields = [token_id, token.text, token.lemma_, token.pos_, token.tag_, str(token.morph)]
        yield "\t".join(field or "_" for field in [*fields, head, token.dep_, "", ""])


if __name__ == "__main__":
    sys.stdin = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig")
    sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8")
    pipeline = spacy.load(sys.argv[1] if sys.argv[1:] else "en_core_web_sm", disable=["ner"])
    for paragraph in pipeline.pipe(split_paragraphs(sys.stdin), batch_size=16):
        print("# newpar")
        for sentence in paragraph.sents:
            print(f"# text = {sentence.text}", *format_rows(sentence), sep="\n", end="\n\n")
