package foreign

import (
	"bufio"
	"bytes"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/runtime/event"
)

// Format is a kind of file. The values of the first eight are those of --format.
type Format string

// The formats that [Identify] knows.
const (
	Memrt      Format = "memrt"
	AllSource  Format = "allsource"
	MCPMemory  Format = "mcp-memory"
	Mem0       Format = "mem0"
	Markdown   Format = "markdown"
	ClaudeCode Format = "claude-code"
	Codex      Format = "codex"
	ChatGPT    Format = "chatgpt"

	ClaudeChat Format = "claude.ai"
	Zip        Format = "zip"
	Backup     Format = "backup"
	Unpacked   Format = "unpacked backup"
	Parquet    Format = "parquet"
	Events     Format = "events"
	Gzip       Format = "gzip"
	Unknown    Format = ""
)

// Advice names a format, and the command that takes it.
func (f Format) Advice() string {
	return map[Format]string{
		Memrt:      "an export of memrt's, which 'memrt import FILE' takes",
		AllSource:  "an AllSource export, which 'memrt import --format allsource FILE' takes",
		MCPMemory:  "the MCP memory server's file, which 'memrt import --format mcp-memory FILE' takes",
		Mem0:       "mem0's memories, which 'memrt import --format mem0 FILE' takes",
		Markdown:   "Markdown, which 'memrt import --format markdown FILE' takes",
		ClaudeCode: "a Claude Code transcript, which 'memrt import --format claude-code FILE' takes",
		Codex:      "a Codex transcript, which 'memrt import --format codex FILE' takes",
		ChatGPT:    "ChatGPT's export, which 'memrt import --format chatgpt FILE' takes",
		ClaudeChat: "an export of Claude's chats, which memrt does not read",
		Zip:        "a zip archive: unpack it first, or if it is ChatGPT's export, give it to 'memrt import --format chatgpt FILE'",
		Backup:     "a backup of memrt's, which 'memrt restore FILE' takes",
		Unpacked:   "a backup of memrt's that was unpacked: 'memrt restore FILE' takes it as it was, compressed with zstd",
		Parquet:    "Parquet, which memrt does not read: export JSON Lines instead",
		Events:     "new events, which 'memrt append FILE' takes",
		Gzip:       "a gzip file: unpack it first",
	}[f]
}

// Identify says what a file looks like, by its start.
func Identify(r io.Reader) Format {
	text, gzipped, err := decoded(r)
	if err != nil {
		return Unknown
	}
	format := identifyText(bufio.NewReader(io.LimitReader(text, 2*event.MaxBytes)))
	if gzipped && converters[format] == nil && format != Unknown {
		return Gzip
	}
	return format
}

func identifyText(text *bufio.Reader) Format {
	start, _ := text.Peek(text.Size()) // A shorter file has fewer.
	switch {
	case bytes.HasPrefix(start, []byte("\x28\xb5\x2f\xfd")):
		return Backup
	case bytes.HasPrefix(start, []byte("PAR1")):
		return Parquet
	case isCSV(start), bytes.HasPrefix(start, []byte(parquetNote)):
		return AllSource
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		return Zip
	case bytes.Contains(start, []byte("\n"+csvColumns[0])):
		return Unknown // It may be a table under a title.
	case bytes.HasPrefix(bytes.TrimSpace(start), []byte("#")), bytes.HasPrefix(start, []byte("<!--")), bytes.HasPrefix(start, []byte("---")):
		return Markdown
	}
	return identifyObject(firstNames(text))
}

// firstNames returns the names in the first object of a text, as far as it can be read,
// and its type as "type=VALUE".
func firstNames(text io.Reader) map[string]bool {
	names := map[string]bool{}
	decoder := jsontext.NewDecoder(text, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	token, err := decoder.ReadToken()
	if token.Kind() == '[' {
		token, err = decoder.ReadToken()
	}
	if token.Kind() != '{' {
		return nil
	}
	for err == nil && decoder.PeekKind() == '"' {
		if token, err = decoder.ReadToken(); err == nil {
			name := token.String()
			names[name] = true
			var value jsontext.Value
			value, err = decoder.ReadValue()
			if name == "type" {
				names["type="+strings.Trim(string(value), `"`)] = true
			}
		}
	}
	return names
}

func identifyObject(has map[string]bool) Format {
	switch {
	case has["memrt_backup"]:
		return Unpacked
	case has["event_type"] && has["offset"] && has["recorded_at"]:
		return Memrt
	case has["event_type"] && has["id"] && has["timestamp"] && has["version"]:
		return AllSource
	case has["event_type"] && has["id"] && has["timestamp"]:
		return Unknown // Either an event to append, or one of AllSource's that has lost its version.
	case has["event_type"]:
		return Events
	case has["entityType"], has["relationType"], has["entities"] && has["relations"]:
		return MCPMemory
	case has["type=session_meta"], has["type=response_item"], has["type=event_msg"]:
		return Codex
	case has["type"] && (has["sessionId"] || has["parentUuid"] || has["leafUuid"]), has["type=file-history-snapshot"]:
		return ClaudeCode
	case has["mapping"] && (has["current_node"] || has["create_time"] || has["title"]):
		return ChatGPT
	case has["id"] && has["memory"], has["results"], has["user"] && has["apps"]:
		return Mem0
	case has["chat_messages"]:
		return ClaudeChat
	case has["type"] && has["entity_id"], has["count"] && (has["events"] || has["data"]):
		return AllSource
	}
	return Unknown
}
