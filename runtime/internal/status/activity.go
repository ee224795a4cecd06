package status

import (
	"context"
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime/internal/background"
)

// Activity lists the long work under way, for a progress display to poll.
func (s *Service) Activity(ctx context.Context) ([]background.Work, error) {
	glances, err := s.Engine.Glances(ctx)
	if err != nil {
		return nil, err
	}
	all := s.Background.List()
	if s.Vectors.Worker != nil {
		if done, left := s.Vectors.Totals(); left > 0 {
			all = append(all, background.Work{Label: "embedding", Done: done, Total: done + left})
		}
	}
	for _, g := range glances {
		w := background.Work{Label: g.Plugin.Name() + ": folding events", Done: g.Done, Total: g.Total}
		if g.Compiling {
			w = background.Work{Label: g.Plugin.Name() + ": compiling"}
		} else if g.Total == 0 {
			continue
		}
		if i := slices.IndexFunc(all, func(other background.Work) bool { return other.Label == w.Label }); i >= 0 {
			all[i].Done, all[i].Total = all[i].Done+w.Done, all[i].Total+w.Total
		} else {
			all = append(all, w)
		}
	}
	slices.SortFunc(all, func(a, b background.Work) int { return strings.Compare(a.Label, b.Label) })
	return all, nil
}
