package owner

import (
	"context"

	"github.com/memrt/memrt/runtime"
)

type archive interface {
	runtime.Exporter
	Import(ctx context.Context, request runtime.ImportRequest) (runtime.Appended, error)
	CheckAppend(ctx context.Context, request runtime.CheckAppendRequest) (runtime.Appended, error)
}

func (s *shared) Tenants(ctx context.Context) (runtime.Tenants, error) {
	return ask(ctx, s, Memory.Tenants)
}

func (s *shared) Export(ctx context.Context, request runtime.ExportRequest) (runtime.ExportPage, error) {
	return call(ctx, s, repeatable, Memory.Export, request)
}

func (s *shared) ExportSetup(ctx context.Context, request runtime.ExportRequest) (runtime.ExportPage, error) {
	return call(ctx, s, repeatable, Memory.ExportSetup, request)
}

func (s *shared) Import(ctx context.Context, request runtime.ImportRequest) (runtime.Appended, error) {
	return call(ctx, s, repeatable, Memory.Import, request)
}

func (s *shared) CheckAppend(ctx context.Context, request runtime.CheckAppendRequest) (runtime.Appended, error) {
	return call(ctx, s, repeatable, Memory.CheckAppend, request)
}
