"""Times FAISS's HNSW index at a given recall: a peer of the vector plugin.

Stdin holds little-endian float32 vectors: those to index, the questions to tune
by, and then questions to time. Once it is tuned it prints its name, the time to
build, its efSearch and each question's exact hits. Then it prints each timed
question's hits and time, all as lines of JSON.
"""

import argparse
import bisect
import json
import time

import faiss
from faiss_search import answer_questions, read_vectors

# FAISS's usual links for each node. Its default efConstruction of 40 builds a
# graph that needs a far longer search to reach a high recall.
LINKS = 32
EF_CONSTRUCTION = 100
MOST_EF_SEARCH = 4096


def main() -> None:
    parser = argparse.ArgumentParser(description="Time HNSW in FAISS.")
    for name in ("--count", "--questions", "--dimensions", "--hits", "--threads"):
        parser.add_argument(name, type=int, required=True)
    parser.add_argument("--recall", type=float, required=True)
    args = parser.parse_args()

    faiss.omp_set_num_threads(args.threads)
    vectors = read_vectors(args.count, args.dimensions)
    questions = read_vectors(args.questions, args.dimensions)
    if len(questions) != args.questions:
        parser.error("stdin ended before the last question")
    _, exact = faiss.knn(questions, vectors, args.hits, faiss.METRIC_INNER_PRODUCT)

    index = faiss.IndexHNSWFlat(args.dimensions, LINKS, faiss.METRIC_INNER_PRODUCT)
    index.hnsw.efConstruction = EF_CONSTRUCTION
    started = time.perf_counter()
    index.add(vectors)
    seconds = time.perf_counter() - started

    def recall(ef_search: int) -> float:
        index.hnsw.efSearch = ef_search
        _, hits = index.search(questions, args.hits)
        return float((hits[:, :, None] == exact[:, None, :]).sum() / exact.size)

    efforts = range(MOST_EF_SEARCH)
    least = bisect.bisect_left(efforts, args.recall, lo=args.hits, key=recall)
    index.hnsw.efSearch = least
    ready = {
        "name": f"FAISS {faiss.__version__}, HNSW",
        "seconds": seconds,
        "ef_search": least,
        "exact": exact.tolist(),
    }
    print(json.dumps(ready), flush=True)
    answer_questions(index, args.hits)


if __name__ == "__main__":
    main()
