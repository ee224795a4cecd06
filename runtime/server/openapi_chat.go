package server

import (
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"
)

// chatMessagesSchema describes what package chat reads.
type chatMessagesSchema struct{}

func (chatMessagesSchema) Schema(r huma.Registry) *huma.Schema {
	return &huma.Schema{
		Description: "What the user said, or messages as OpenAI's and Anthropic's APIs write them.",
		OneOf: []*huma.Schema{
			{Type: huma.TypeString},
			{Type: huma.TypeArray, Items: r.Schema(reflect.TypeFor[chatMessage](), true, "")},
		},
	}
}

// chatMessage has the members that most messages do. It may have any other.
type chatMessage struct {
	Role      string    `json:"role,omitempty" doc:"user, assistant, tool, system or developer. An item such as a function call has a type instead."`
	Type      string    `json:"type,omitempty"`
	Content   any       `json:"content,omitempty" doc:"A string, or a list of parts."`
	Timestamp time.Time `json:"timestamp,omitzero" nullable:"true" doc:"When it was said. Now by default."`
}
