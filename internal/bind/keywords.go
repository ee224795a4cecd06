package bind

import (
	"fmt"
	"slices"
	"strings"
)

// keywords are those of abi.Schema, and annotations that constrain nothing.
var keywords = []string{
	"type", "description", "format", "contentEncoding", "enum", "minimum", "maximum",
	"items", "minItems", "maxItems", "properties", "required", "additionalProperties",
	"title", "default", "examples", "deprecated", "$schema", "$comment",
}

// checkKeywords refuses a manifest whose schemas use a keyword that binding
// would ignore, since the plugin would then be handed what it had ruled out.
func checkKeywords(manifest []byte) error {
	for _, list := range []string{"reads", "queries", "tables"} {
		for declaration := range items(Member(manifest, list)) {
			for _, name := range []string{"schema", "arguments", "result", "row"} {
				if err := checkSchemaKeywords(Member(declaration, name), 0); err != nil {
					owner := StringMember(declaration, "event_type") + StringMember(declaration, "name")
					return fmt.Errorf("the manifest's schema for %.200q %w", owner, err)
				}
			}
		}
	}
	return nil
}

func checkSchemaKeywords(schema []byte, depth int) error {
	if depth > maxSchemaDepth {
		return fmt.Errorf("is nested deeper than the limit of %d", maxSchemaDepth)
	}
	for name, value := range members(schema) {
		var inner [][]byte
		switch keyword := string(name); {
		case keyword == "$ref":
			return fmt.Errorf("has the $ref %.200s, and the host follows no reference: write the schema out in its place", value)
		case keyword == "items" || keyword == "additionalProperties":
			if !is(value, '{') {
				return fmt.Errorf("has an %s that is not a schema object: leave it out, or give one", keyword)
			}
			inner = append(inner, value)
		case keyword == "properties":
			for _, property := range members(value) {
				inner = append(inner, property)
			}
		case !slices.Contains(keywords, keyword) && !strings.HasPrefix(keyword, "x-"):
			return fmt.Errorf("uses %.80q, which the host cannot bind: read that field as raw JSON, with a schema of {}", keyword)
		}
		for _, s := range inner {
			if err := checkSchemaKeywords(s, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}
