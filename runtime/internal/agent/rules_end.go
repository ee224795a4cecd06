package agent

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/log"
)

// withdrawRules follows a correction or retraction. A prompt takes its rules
// along, and a rule the earlier ones that were said in the same words.
func (s *Service) withdrawRules(ctx context.Context, tenant string, ending *event.Event) error {
	if ending.Stamp.Route == event.RouteHook || !captured.InRules(ending) && !strings.HasPrefix(ending.EntityID, captured.Entity("")) {
		return nil
	}
	id, ends := log.Supersedes(ending)
	if !ends {
		return nil
	}
	ended, err := s.Log.ByID(ctx, tenant, id)
	if err != nil {
		return err
	}
	rules, err := s.rulesThatEndWith(ctx, &ended)
	if err != nil || len(rules) == 0 {
		return err
	}
	b := s.newBatch(tenant)
	for _, rule := range rules {
		n := captured.SessionOf(tenant, &rule)
		b.add(captured.Metadata{Project: n.Project, SessionID: n.ID}.Event(
			rule.ID+"#withdrawn", event.TypeMemoryRetracted, rule.EntityID, time.Time{}, event.MemoryRetracted{Key: event.TextKey, Supersedes: rule.ID}))
	}
	_, err = b.commit(ctx)
	return err
}

func (s *Service) rulesThatEndWith(ctx context.Context, ended *event.Event) (rules []event.Event, _ error) {
	step, _ := captured.StepOf(ended)
	stated, isRule := captured.RuleOf(ended)
	if ended.Stamp.Route != event.RouteHook || !isRule && len(step.Rules) == 0 {
		return nil, nil
	}
	for _, project := range slices.Compact([]string{captured.SessionOf("", ended).Project, ""}) {
		for e, err := range s.Log.Read(ctx, ended.TenantID, log.Filter{EntityID: captured.RulesEntity(project), Types: []string{captured.TypeRule}}) {
			if err != nil {
				return nil, err
			}
			other, _ := captured.RuleOf(&e)
			isCopy := isRule && e.EntityID == ended.EntityID && other.About == stated.About && captured.Wording(&e) == captured.Wording(ended)
			if e.Offset < ended.Offset && captured.IsRule(&e) && (isCopy || slices.Contains(step.Rules, e.ID)) {
				rules = append(rules, e)
			}
		}
	}
	return rules, nil
}
