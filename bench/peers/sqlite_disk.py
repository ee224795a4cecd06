"""Measures a SQLite file of events with an FTS5 index: the peer of the disk's size.

Stdin holds a JSON list of rows and then one of their texts, a line each. It
prints its name and the sizes of the file, with and without the index, as JSON.
"""

import argparse
import json
import sqlite3
import sys
from pathlib import Path

from sqlite_append import INSERT, SETUP

# With no content, the index keeps no second copy of the texts.
INDEX = "CREATE VIRTUAL TABLE texts USING fts5(text, content = '', tokenize = 'porter unicode61')"


def compact_bytes(database: sqlite3.Connection, file: Path) -> int:
    database.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
    return file.stat().st_size


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure events and FTS5 in SQLite.")
    parser.add_argument("--file", type=Path, required=True)
    parser.add_argument("--threads", type=int, required=True)
    args = parser.parse_args()
    rows, texts = (json.loads(line) for line in sys.stdin.buffer)

    database = sqlite3.connect(args.file)
    database.executescript(f"PRAGMA threads = {args.threads};{SETUP}")
    with database:
        database.executemany(INSERT, rows)
    event_bytes = compact_bytes(database, args.file)
    with database:
        database.execute(INDEX)
        insert = "INSERT INTO texts(rowid, text) VALUES (?, ?)"
        database.executemany(insert, enumerate(texts, 1))
        database.execute("INSERT INTO texts(texts) VALUES ('optimize')")
    result = {
        "name": f"SQLite {sqlite3.sqlite_version} with FTS5",
        "event_bytes": event_bytes,
        "bytes": compact_bytes(database, args.file),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
