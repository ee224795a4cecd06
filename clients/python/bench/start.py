"""Prints the seconds from the import to a first answer by meaning. bench/clients.go runs it.

start.py DIRECTORY
"""

import sys
import time


def main() -> None:
    start = time.perf_counter()
    from memrt import Memory

    with Memory(sys.argv[1]) as m:
        m.add([{"role": "user", "content": "I am allergic to shellfish"}], user_id="ana")
        for _ in range(5):  # On a slow machine, the first compile outlasts one search's wait.
            hits = m.search("what can't I eat?", user_id="ana")
            if not hits.partial:
                break
        print(time.perf_counter() - start)
    assert not hits.partial and hits[0].text == "I am allergic to shellfish", hits


main()
