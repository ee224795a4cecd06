package projection

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

// givenTo returns the texts that plugins give, as far as a projection's state depends on them.
// A plugin that is not installed yet gets its own too.
func (e *Engine) givenTo(plugin *Plugin, tenant string) bind.Texts {
	var given bind.Texts
	if e.Texts != nil {
		given = e.Texts(tenant)
	}
	given = given.With(plugin.Binder)
	if plugin.Match(event.TypeEmbeddingDerived) == nil {
		maps.DeleteFunc(given, func(eventType string, _ bind.TextRule) bool {
			read := plugin.Match(eventType)
			return read == nil || !read.NeedsText
		})
	}
	return given
}

// TextsDigest is equal for texts that give every event the same text, and empty for none.
func TextsDigest(given bind.Texts) string {
	if len(given) == 0 {
		return ""
	}
	rules := map[string]string{}
	for eventType, rule := range given {
		rules[eventType] = RuleDigest(rule)
	}
	return digest(fmt.Sprintf("%q", rules))
}

// RuleDigest is what an embedding records of the rule that made its text. It is empty for no rule.
func RuleDigest(rule bind.TextRule) string {
	if rule.Fields == nil {
		return ""
	}
	return digest(fmt.Sprintf("%q", rule.Fields))
}

// HeedTexts ends the projections that were folding with other texts than are
// given now. Their next users fold again.
func (e *Engine) HeedTexts() {
	e.end(func(p *projection) bool { return TextsDigest(p.given) != TextsDigest(e.givenTo(p.plugin, p.tenant)) })
}

// embedsOtherText reports whether an event is the embedding of a text that its source does not have
// under these rules. No plugin is given one, so the source counts as missing and is embedded again.
func (f *fold) embedsOtherText(ctx context.Context, e *event.Event) (bool, error) {
	if e.Type != event.TypeEmbeddingDerived {
		return false, nil
	}
	rule := bind.StringMember(e.Metadata, event.TextRule)
	if len(f.given) == 0 {
		return rule != "", nil
	}
	offset, _ := strconv.ParseUint(string(bind.Member(e.Payload, "source_offset")), 10, 64) // Zero is no event's.
	source, err := f.engine.Log.ByOffset(ctx, f.tenant, offset)
	if errors.Is(err, log.ErrNotFound) {
		return false, nil
	}
	return rule != RuleDigest(f.given[source.Type]), err
}
