package wire

import "github.com/memrt/memrt/runtime"

// ReplyBody takes a pointer to a reply, and returns what stands for it in JSON.
// That is always an object, which can gain members. So a new operation replies
// with a struct, and those that reply with a list have it wrapped here.
func ReplyBody(reply any) any {
	type (
		activity struct {
			Work *[]runtime.Work `json:"work"`
		}
		pluginList struct {
			Plugins *[]runtime.Plugin `json:"plugins"`
		}
		schemaList struct {
			Schemas *[]runtime.Schema `json:"schemas"`
		}
		sourceList struct {
			Sources *[]runtime.SourceStatus `json:"sources"`
		}
		tokenList struct {
			Tokens *[]runtime.Token `json:"tokens"`
		}
	)
	switch list := reply.(type) {
	case *[]runtime.Work:
		return &activity{list}
	case *[]runtime.Plugin:
		return &pluginList{list}
	case *[]runtime.Schema:
		return &schemaList{list}
	case *[]runtime.SourceStatus:
		return &sourceList{list}
	case *[]runtime.Token:
		return &tokenList{list}
	}
	return reply
}
