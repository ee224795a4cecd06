"""Times SQLite's FTS5: a peer of bm25, for indexing and for search."""

import sqlite3

from keywords import Settings, serve


class FTS5:
    name = f"SQLite {sqlite3.sqlite_version} FTS5"

    def __init__(self, settings: Settings) -> None:
        self.batch = settings.batch
        self.db = sqlite3.connect(settings.dir / "texts.db")
        self.db.executescript("""
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = FULL;
            PRAGMA fullfsync = ON;
            PRAGMA cache_size = -1048576;
            CREATE VIRTUAL TABLE texts USING fts5(text, tokenize = 'porter unicode61');
        """)

    def fill(self, texts: list[str]) -> None:
        for first in range(0, len(texts), self.batch):
            with self.db:
                rows = enumerate(texts[first : first + self.batch], first)
                self.db.executemany("INSERT INTO texts(rowid, text) VALUES (?, ?)", rows)

    def count(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM texts").fetchone()[0])

    def compact(self) -> None:
        with self.db:
            self.db.execute("INSERT INTO texts(texts) VALUES ('optimize')")
        self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def search(self, words: list[str], hits: int) -> list[int]:
        match = " OR ".join(f'"{word}"' for word in words)
        query = "SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY bm25(texts) LIMIT ?"
        return [rowid for (rowid,) in self.db.execute(query, (match, hits))]


if __name__ == "__main__":
    serve(FTS5)
