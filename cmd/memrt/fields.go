package main

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/spf13/pflag"
)

// flagOfField has the fields of requests whose flags go by another name.
var flagOfField = map[string]string{"session_id": "session", "types": "type", "filters": "filter", "memory_event_ids": "memory"}

// inFlags rewrites a sentence of the runtime's for the terminal. The runtime puts a
// request's field in backticks, and that becomes the command's flag for it, if there is one.
func inFlags(flags *pflag.FlagSet, sentence string) string {
	// What is in double quotes is the user's text, and is matched only to be passed over.
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|`+"`[a-z_]+`").ReplaceAllStringFunc(sentence, func(found string) string {
		field := strings.Trim(found, "`")
		if flag := flags.Lookup(cmp.Or(flagOfField[field], strings.ReplaceAll(field, "_", "-"))); flag != nil {
			return "--" + flag.Name
		}
		return found
	})
}
