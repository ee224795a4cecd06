package main

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
)

// addFilters adds --filter. A shell cannot say whether 5 is a number or a string, so it stands for both.
func addFilters(cmd *cobra.Command, filters *runtime.Filters) {
	cmd.Flags().Var(parsed(func(text string) error {
		key, value, _ := strings.Cut(text, "=")
		operator := "in"
		if name, found := strings.CutSuffix(key, ">"); found {
			key, operator = name, "gte"
		} else if name, found := strings.CutSuffix(key, "<"); found {
			key, operator = name, "lte"
		}
		if key == "" || value == "" || value[0] == '=' || strings.HasSuffix(key, "!") {
			return errors.New("give KEY=VALUE, KEY>=VALUE or KEY<=VALUE")
		}
		readings := []any{value}
		isNumber := json.Valid([]byte(value)) && strings.ContainsAny(value[:1], "-0123456789")
		if isNumber || value == "true" || value == "false" {
			readings = append(readings, json.RawMessage(value))
		}
		if *filters == nil {
			*filters = runtime.Filters{}
		}
		if (*filters)[key] == nil {
			(*filters)[key] = map[string]any{}
		}
		operators := (*filters)[key].(map[string]any)
		if earlier, _ := operators["in"].([]any); operator == "in" {
			operators["in"] = append(earlier, readings...)
		} else if _, err := parseDay(value, false); err == nil || isNumber {
			operators[operator] = readings[len(readings)-1]
		} else {
			return errors.New("compare with a number, a date such as 2024-05-08, or an RFC 3339 time")
		}
		return nil
	}), "filter", "only events whose metadata has `KEY=VALUE`, KEY>=VALUE or KEY<=VALUE; repeatable, and any value of one key will do")
}
