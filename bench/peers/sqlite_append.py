"""Times durable inserts into SQLite: the peer of batched appends.

Each line of stdin is a turn: a JSON list of rows. It prints its name once it is
ready, and then each turn's time and the table's size, all as lines of JSON.
"""

import argparse
import json
import sqlite3
import sys
import time

# On macOS a sync reaches the disk only with fullfsync, as the log's does.
SETUP = """
PRAGMA page_size = 16384;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
PRAGMA fullfsync = ON;
PRAGMA cache_size = -262144;
CREATE TABLE events (
    position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, event_type TEXT,
    entity_id TEXT, recorded_at INTEGER, payload TEXT, metadata TEXT
);
"""
INSERT = "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?)"


def main() -> None:
    parser = argparse.ArgumentParser(description="Time durable inserts into SQLite.")
    parser.add_argument("--file", required=True)
    for name in ("--batch", "--threads"):
        parser.add_argument(name, type=int, required=True)
    args = parser.parse_args()

    database = sqlite3.connect(args.file)
    database.executescript(f"PRAGMA threads = {args.threads};{SETUP}")
    print(json.dumps(f"SQLite {sqlite3.sqlite_version}"), flush=True)

    for line in sys.stdin.buffer:
        rows = [tuple(row) for row in json.loads(line)]
        batches = [rows[i : i + args.batch] for i in range(0, len(rows), args.batch)]
        started = time.perf_counter()
        for batch in batches:
            with database:
                database.executemany(INSERT, batch)
        seconds = time.perf_counter() - started
        (stored,) = database.execute("SELECT count(*) FROM events").fetchone()
        print(json.dumps({"seconds": seconds, "stored": stored}), flush=True)


if __name__ == "__main__":
    main()
