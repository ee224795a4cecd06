"""Times exact search in FAISS's flat index: the vector plugin's peer.

Stdin holds little-endian float32 vectors: first those to index, then questions.
It prints its name once it is ready, and then each question's hits and time,
all as lines of JSON.
"""

import argparse
import json
import sys
import time

import faiss
import numpy as np
from numpy.typing import NDArray


def read_vectors(count: int, dimensions: int) -> NDArray[np.float32]:
    """Returns fewer than count only at the end of the input."""
    data = sys.stdin.buffer.read(4 * count * dimensions)
    return np.frombuffer(data, dtype="<f4").reshape(-1, dimensions)


def answer_questions(index: faiss.Index, count: int) -> None:
    while len(question := read_vectors(1, index.d)):
        started = time.perf_counter()
        _, hits = index.search(question, count)
        seconds = time.perf_counter() - started
        print(json.dumps({"hits": hits[0].tolist(), "seconds": seconds}), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time exact search in FAISS.")
    for name in ("--count", "--dimensions", "--hits", "--threads"):
        parser.add_argument(name, type=int, required=True)
    args = parser.parse_args()

    faiss.omp_set_num_threads(args.threads)
    index = faiss.IndexFlatIP(args.dimensions)
    index.add(read_vectors(args.count, args.dimensions))
    if index.ntotal != args.count:
        parser.error(f"stdin held {index.ntotal} of {args.count} vectors")
    print(json.dumps(f"FAISS {faiss.__version__}, flat"), flush=True)
    answer_questions(index, args.hits)


if __name__ == "__main__":
    main()
