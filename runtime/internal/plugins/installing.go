package plugins

import (
	"context"
	"math"
	"sync"

	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/setup"
)

// Installing is how far an install, a rollback or a rebuild has got with one tenant. The
// plugin answers nothing until it has folded every tenant's log.
type Installing struct {
	// Stage is "waiting" until the tenant's turn, and "folded" after it. While it is
	// "compiling" the rest is not known, and only an admin of the store is told.
	Stage       string `json:"stage" enum:"compiling,waiting,folding,folded"`
	Plugin      string `json:"plugin,omitempty"`
	Version     string `json:"version,omitempty"`
	Lag         uint64 `json:"lag"`
	DeadLetters uint64 `json:"dead_letters"`
}

// underWay is a plugin on its way to being put in force.
type underWay struct {
	// next is nil while its module is compiled.
	next *setup.Installed
	// folded has the dead letters of each tenant that has had its turn, whose projection may since have left memory.
	folded sync.Map
}

// announce shows a plugin to [Service.Installing] until end. The caller has the admin turn.
func (s *Service) announce(next *setup.Installed) (end func()) {
	s.underWay.Store(&underWay{next: next})
	return func() { s.underWay.Store(nil) }
}

func (s *Service) noteBackfilled(p *setup.Installed, tenant string, report *projection.Report) {
	if u := s.underWay.Load(); u != nil && u.next == p {
		u.folded.Store(tenant, report.DeadLetters)
	}
}

// Installing returns nil unless a plugin is on its way to a tenant. It wakes no projection.
func (s *Service) Installing(ctx context.Context, tenant string) (*Installing, error) {
	u := s.underWay.Load()
	switch {
	case u != nil && u.next == nil && access.SeesStore(ctx):
		return &Installing{Stage: "compiling"}, nil
	case u == nil || u.next == nil || !u.next.Release.Serves(tenant):
		return nil, nil
	}
	installing := &Installing{Stage: "waiting", Plugin: u.next.Name(), Version: u.next.Manifest.Version}
	if letters, folded := u.folded.Load(tenant); folded {
		installing.Stage, installing.DeadLetters = "folded", letters.(uint64)
		return installing, nil
	}
	glances, err := s.Engine.GlancesAt(ctx, tenant)
	if err != nil {
		return nil, err
	}
	for _, g := range glances {
		if g.Plugin == u.next.Plugin && g.Loaded {
			installing.Stage, installing.Lag, installing.DeadLetters = "folding", g.Lag, g.DeadLetters
			return installing, nil
		}
	}
	installing.Lag, err = s.Log.Count(ctx, tenant, 0, math.MaxUint64)
	return installing, err
}
