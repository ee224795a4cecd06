package main

// benchmark makes one or more rows of a table.
type benchmark struct {
	name string
	on   corpora
	run  func(*run)
}

// corpora says which of a run's corpora a benchmark takes. With only one, every
// benchmark takes it.
type corpora int

const (
	smallest corpora = 1 << iota
	between
	largest
	each = smallest | between | largest
)

var benchmarks = []benchmark{
	{"append", smallest, benchAppend},
	{"append-batches", each, benchAppendBatches},
	{"metering", smallest, benchMetering},
	{"rebuild", smallest, benchRebuild},
	{"searchable", each, benchSearchable},
	{"search", each, benchSearch},
	{"keyword-recall", smallest, benchKeywordRecall},
	{"hybrid", each, benchHybrid},
	{"restart", each, benchRestart},
	{"growth", largest, benchGrowth},
	{"growth-shapes", smallest, benchShapes},
	{"memory", largest, benchMemory},
	{"restart-recall", largest, benchRestartRecall},
	{"as-of", each, benchAsOf},
	{"table-as-of", each, benchTableAsOf},
	{"table-large", largest, benchLargeTable},
	{"backfill", largest, benchBackfill},
	{"daemon", smallest, benchDaemon},
	{"forget", smallest, benchForget},
	{"forget-oldest", smallest, benchForgetOldest},
	{"tenants", smallest, benchTenants},
	{"users", smallest, benchUsers},
	{"verdict", smallest, benchVerdict},
	{"embed", smallest, benchEmbed},
	{"vector", smallest, vectorSearch{count: 100_000, faster: 3, leastRecall: 0.99}.bench},
	{"vector-million", largest, vectorSearch{count: 1_000_000, faster: 10, leastRecall: 0.95}.bench},
	{"vector-hnsw", smallest, benchHNSW},
	{"vector-real", smallest, benchHNSWReal},
	{"disk", smallest, benchDisk},
	{"hook", smallest, benchHook},
	{"client-call", smallest, benchClientCall},
	{"client-start", smallest, benchClientStart},
	{"kafka-append", smallest, onKafka(benchKafkaAppend)},
	{"kafka-rebuild", smallest, onKafka(benchKafkaRebuild)},
	{"kafka-avro", largest, onKafka(benchKafkaAvro)},
	{"kafka-totals", largest, onKafka(benchKafkaTotals)},
	{"kafka-merge", largest, onKafka(benchKafkaMerge)},
	{"kafka-sink", largest, onKafka(benchSink)},
	{"takeover", smallest, onKafka(benchTakeover)},
}

// place returns what the corpus at an index is, among so many in rising size.
func place(index, count int) corpora {
	switch {
	case count == 1:
		return each
	case index == 0:
		return smallest
	case index == count-1:
		return largest
	}
	return between
}
