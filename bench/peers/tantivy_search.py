"""Times search in Tantivy: a peer of bm25."""

import sys
from importlib.metadata import version

import tantivy
from keywords import Settings, serve

# One thread with this much memory writes one segment, in the order of the texts.
WRITER_BYTES = 3_000_000_000


class Tantivy:
    name = f"Tantivy {version('tantivy')}"

    def __init__(self, settings: Settings) -> None:
        schema = tantivy.SchemaBuilder()
        schema.add_text_field("text", tokenizer_name="english", index_option="freq")
        analyzer = (
            tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
            .filter(tantivy.Filter.lowercase())
            .filter(tantivy.Filter.custom_stopword(sorted(settings.stop_words)))
            .filter(tantivy.Filter.stemmer("english"))
        )
        self.index = tantivy.Index(schema.build(), str(settings.dir))
        self.index.register_tokenizer("english", analyzer.build())
        self.searcher = self.index.searcher()

    def fill(self, texts: list[str]) -> None:
        writer = self.index.writer(WRITER_BYTES, num_threads=1)
        for text in texts:
            writer.add_document(tantivy.Document(text=text))
        writer.commit()
        writer.wait_merging_threads()
        self.index.reload()
        self.searcher = self.index.searcher()

    def count(self) -> int:
        return self.searcher.num_docs

    def compact(self) -> None:
        if self.searcher.num_segments != 1:
            sys.exit(f"Tantivy wrote {self.searcher.num_segments} segments, not one")

    def search(self, words: list[str], hits: int) -> list[int]:
        # The strict parser refuses a question that has only stop words.
        query, _ = self.index.parse_query_lenient(" ".join(words), ["text"])
        # Counting the matches would keep it from passing over any.
        result = self.searcher.search(query, hits, count=False)
        return [address.doc for _, address in result.hits]


if __name__ == "__main__":
    serve(Tantivy)
