package wire

import (
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/plugins"
	"github.com/memrt/memrt/runtime/internal/sources"
)

// ReplyBody takes a pointer to a reply, and returns what stands for it in JSON.
// That is always an object, which can gain members. So a new operation replies
// with a struct, and those that reply with a list have it wrapped here.
func ReplyBody(reply any) any {
	type (
		activity struct {
			Work *[]background.Work `json:"work"`
		}
		pluginList struct {
			Plugins *[]plugins.Plugin `json:"plugins"`
		}
		schemaList struct {
			Schemas *[]plugins.Schema `json:"schemas"`
		}
		sourceList struct {
			Sources *[]sources.SourceStatus `json:"sources"`
		}
		tokenList struct {
			Tokens *[]access.Token `json:"tokens"`
		}
	)
	switch list := reply.(type) {
	case *[]background.Work:
		return &activity{list}
	case *[]plugins.Plugin:
		return &pluginList{list}
	case *[]plugins.Schema:
		return &schemaList{list}
	case *[]sources.SourceStatus:
		return &sourceList{list}
	case *[]access.Token:
		return &tokenList{list}
	}
	return reply
}
