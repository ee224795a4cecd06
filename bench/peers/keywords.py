"""The protocol of bm25's peers, in lines of JSON.

Stdin holds the list of texts to index, and then a question a line. The peer
prints its name and how long it took to index the texts, and then each question's
hits and time.
"""

import argparse
import json
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol


@dataclass
class Settings:
    dir: Path
    stop_words: frozenset[str]
    batch: int


class Index(Protocol):
    name: str

    def fill(self, texts: list[str]) -> None:
        """Returns once the texts are on disk and can be found."""

    def count(self) -> int:
        """Returns how many texts it holds."""

    def compact(self) -> None:
        """Puts the index in the form that is fastest to search."""

    def search(self, words: list[str], hits: int) -> list[int]:
        """Returns the indexes of the best texts that hold any of the words."""


def words_of(question: str, stop_words: frozenset[str]) -> list[str]:
    """As in bm25, a word counts once, and stop words only if there is nothing else."""
    words = list(dict.fromkeys(re.findall(r"[^\W_]+", question.lower())))
    return [word for word in words if word not in stop_words] or words


def serve(new_index: Callable[[Settings], Index]) -> None:
    parser = argparse.ArgumentParser(description="Time a keyword index.")
    for name in ("--dir", "--stop-words"):
        parser.add_argument(name, type=Path, required=True)
    for name in ("--batch", "--hits", "--threads"):
        parser.add_argument(name, type=int, required=True)
    args = parser.parse_args()
    stop_words = frozenset(args.stop_words.read_text().split())
    index = new_index(Settings(args.dir, stop_words, args.batch))

    texts = json.loads(sys.stdin.buffer.readline())
    started = time.perf_counter()
    index.fill(texts)
    seconds = time.perf_counter() - started
    if index.count() != len(texts):
        sys.exit(f"{index.name} indexed {index.count()} of {len(texts)} texts")
    print(json.dumps({"name": index.name, "seconds": seconds}), flush=True)

    for number, line in enumerate(sys.stdin.buffer):
        if number == 0:
            index.compact()
        words = words_of(json.loads(line), stop_words)
        started = time.perf_counter()
        hits = index.search(words, args.hits) if words else []
        seconds = time.perf_counter() - started
        print(json.dumps({"hits": hits, "seconds": seconds}), flush=True)
