package models

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/memrt/memrt/runtime/provider"
	"github.com/memrt/memrt/runtime/provider/openai"
)

// readSummariser returns nil unless the operator has named one.
func readSummariser() (provider.Summariser, error) {
	const variable = "MEMRT_SUMMARISER"
	value := cmp.Or(os.Getenv(variable), kindNone)
	model, ok := strings.CutPrefix(value, kindOpenAI+":")
	if value == kindNone {
		return nil, nil
	} else if !ok || model == "" {
		return nil, fmt.Errorf("%s is %q, but must be openai:MODEL or none", variable, value)
	}
	summariser, err := openai.NewSummariser(openai.Options{
		Model: model, URL: os.Getenv(variable + "_URL"), APIKey: os.Getenv(variable + "_API_KEY"), APIKeyHeader: os.Getenv(variable + "_API_KEY_HEADER"),
	})
	if err != nil {
		return nil, fmt.Errorf("check %[1]s_URL and %[1]s_API_KEY: %w", variable, err)
	}
	return summariser, nil
}
