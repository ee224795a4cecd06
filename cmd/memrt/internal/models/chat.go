package models

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/memrt/memrt/runtime/provider"
	"github.com/memrt/memrt/runtime/provider/openai"
)

const (
	summariserVariable = "MEMRT_SUMMARISER"
	extractorVariable  = "MEMRT_EXTRACTOR"
	// kindSummariser makes the summariser's model and server the extractor's too.
	kindSummariser = "summariser"
)

// readSummariser returns nil unless the operator has named one.
func readSummariser() (provider.Summariser, error) {
	return readChat(summariserVariable, "openai:MODEL or none", func(o openai.Options) (provider.Summariser, error) { return openai.NewSummariser(o) })
}

// readExtractor returns nil unless the operator has named one. A summariser alone is not
// enough: it was chosen for agents' sessions, and this sends it every user's messages.
func readExtractor() (provider.Extractor, error) {
	variable := extractorVariable
	if os.Getenv(variable) == kindSummariser {
		variable = summariserVariable
		if cmp.Or(os.Getenv(variable), kindNone) == kindNone {
			return nil, fmt.Errorf("%s is %s, but %s names no model: set it to openai:MODEL", extractorVariable, kindSummariser, variable)
		}
	}
	return readChat(variable, "openai:MODEL, summariser or none", func(o openai.Options) (provider.Extractor, error) { return openai.NewExtractor(o) })
}

// readChat reads a variable that names a chat model, and those that go with it.
func readChat[Provider any](variable, choices string, connect func(openai.Options) (Provider, error)) (none Provider, _ error) {
	value := cmp.Or(os.Getenv(variable), kindNone)
	model, ok := strings.CutPrefix(value, kindOpenAI+":")
	if value == kindNone {
		return none, nil
	} else if !ok || model == "" {
		return none, fmt.Errorf("%s is %q, but must be %s", variable, value, choices)
	}
	connected, err := connect(openai.Options{
		Model: model, URL: os.Getenv(variable + "_URL"), APIKey: os.Getenv(variable + "_API_KEY"), APIKeyHeader: os.Getenv(variable + "_API_KEY_HEADER"),
	})
	if err != nil {
		return none, fmt.Errorf("check %[1]s_URL and %[1]s_API_KEY: %w", variable, err)
	}
	return connected, nil
}
