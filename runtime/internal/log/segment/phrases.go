package segment

// phrases is part of the format, so its texts are written out here and never
// taken from a constant that could change. Any change needs a new version.
// The first 16 take a byte in a record, and the rest take two.
var phrases = [...]string{
	phraseOfID: "",
	"memrt.embedding.derived",
	"memrt:embedding:",
	`{"format":1,"source_id":"`,
	`","source_offset":`,
	`,"model":"sentence-transformers/all-MiniLM-L6-v2"`,
	`,"chunk":0,"chunks":1,"start":0`,
	`,"vector":"`,
	`","fine":"`,
	`"}`,
	"agent.message.recorded",
	"agent.memory.observed",
	"agent.tool.observed",
	"prime.node.created",
	"prime.node.updated",
	"prime.edge.created",

	`,"model":"sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"`,
	`,"model":"`,
	`,"chunk":`,
	`,"chunks":`,
	`,"start":`,
	"agent.decision.recorded",
	"agent.session.marked",
	"agent.run.started",
	"agent.run.completed",
	"agent.run.failed",
	"prime.vector.stored",
}

// phraseOfID stands for the event's id, in the field of its entity.
const phraseOfID = 0

// phrasesByStart has the numbers of the phrases that begin with each byte, in order.
var phrasesByStart = func() (table [256][]uint8) {
	for number, phrase := range phrases {
		if phrase != "" {
			table[phrase[0]] = append(table[phrase[0]], uint8(number))
		}
	}
	return table
}()

// phraseAt returns the first phrase that text begins with.
func phraseAt(text []byte) (number int, found bool) {
	for _, number := range phrasesByStart[text[0]] {
		if phrase := phrases[number]; len(text) >= len(phrase) && string(text[:len(phrase)]) == phrase {
			return int(number), true
		}
	}
	return 0, false
}
