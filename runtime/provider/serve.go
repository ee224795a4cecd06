package provider

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/memrt/memrt/runtime/provider/internal/wire"
)

// Set is what one provider offers. Any field may be nil. Name the fields in a
// literal, since more kinds of model will join them.
type Set struct {
	Embedder Embedder
	Reranker Reranker
	// Progress is passed on to the host.
	Progress *Progress
}

// Serve answers the host that started this process, and exits the process when
// that host closes it or dies. It returns only if it cannot serve.
//
// It takes over stdin. Nothing may be written to stdout before it is called,
// and from then on both stdout and stderr go to the host's log.
func Serve(set Set) error {
	if set.Embedder == nil && set.Reranker == nil {
		return errors.New("the provider has neither an embedder nor a reranker")
	}
	if os.Getenv(wire.Handshake.MagicCookieKey) != wire.Handshake.MagicCookieValue {
		return errors.New("this is a provider, which memrt starts itself: name it in MEMRT_EMBEDDER or MEMRT_RERANKER")
	}
	go exitWithHost(os.Stdin)
	stderr := os.Stderr
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: wire.Handshake,
		Plugins: plugin.PluginSet{"provider": &services{set: set, connected: sync.OnceFunc(func() {
			// go-plugin has rerouted both through gRPC, which loses the last
			// words of a process that exits.
			os.Stdout, os.Stderr = stderr, stderr
		})}},
		Logger: hclog.New(&hclog.LoggerOptions{Level: hclog.Error, Output: stderr, DisableTime: true}),
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options, grpc.MaxRecvMsgSize(wire.MaxMessageBytes))...)
		},
	})
	return errors.New("the provider could not listen for its host")
}

// exitWithHost reads a pipe whose other end only the host holds, and so which
// the kernel closes however the host ends.
func exitWithHost(lifeline io.Reader) {
	_, _ = io.Copy(io.Discard, lifeline) // An error ends the pipe too.
	os.Exit(0)
}

// services puts a Set behind the services of provider.proto.
type services struct {
	plugin.NetRPCUnsupportedPlugin
	wire.UnimplementedProviderServer
	wire.UnimplementedEmbedderServer
	wire.UnimplementedRerankerServer

	set       Set
	connected func()
}

func (s *services) GRPCServer(_ *plugin.GRPCBroker, server *grpc.Server) error {
	wire.RegisterProviderServer(server, s)
	if s.set.Embedder != nil {
		wire.RegisterEmbedderServer(server, s)
	}
	if s.set.Reranker != nil {
		wire.RegisterRerankerServer(server, s)
	}
	return nil
}

func (*services) GRPCClient(context.Context, *plugin.GRPCBroker, *grpc.ClientConn) (any, error) {
	return nil, errors.ErrUnsupported
}

func (s *services) Describe(ctx context.Context, _ *wire.DescribeRequest) (*wire.DescribeResponse, error) {
	s.connected()
	response := &wire.DescribeResponse{Reranker: s.set.Reranker != nil}
	_, response.CountsTokens = s.set.Embedder.(TokenCounter)
	if s.set.Embedder != nil {
		model, err := s.set.Embedder.Model(ctx)
		if err != nil {
			return nil, err
		}
		response.Embedder = &wire.Model{Name: model.Name, Dimensions: int32(model.Dimensions), MaxTokens: int32(model.MaxTokens)}
	}
	return response, nil
}

func (s *services) Watch(_ *wire.WatchRequest, stream grpc.ServerStreamingServer[wire.Progress]) error {
	if s.set.Progress == nil {
		return nil
	}
	return s.set.Progress.forward(stream.Context(), stream.Send)
}

func (s *services) Embed(ctx context.Context, request *wire.EmbedRequest) (*wire.EmbedResponse, error) {
	vectors, err := s.set.Embedder.Embed(ctx, Purpose(request.GetPurpose()), request.GetTexts())
	if err != nil {
		return nil, err
	}
	response := &wire.EmbedResponse{Vectors: make([]*wire.Vector, len(vectors))}
	for i, vector := range vectors {
		response.Vectors[i] = &wire.Vector{Values: vector}
	}
	return response, nil
}

func (s *services) CountTokens(ctx context.Context, request *wire.CountTokensRequest) (*wire.CountTokensResponse, error) {
	response := new(wire.CountTokensResponse)
	counter, ok := s.set.Embedder.(TokenCounter)
	if !ok {
		return response, nil
	}
	counts, err := counter.CountTokens(ctx, request.GetTexts())
	if errors.Is(err, errors.ErrUnsupported) {
		return response, nil
	}
	for _, count := range counts {
		response.Counts = append(response.Counts, int32(count))
	}
	return response, err
}

func (s *services) Rerank(ctx context.Context, request *wire.RerankRequest) (*wire.RerankResponse, error) {
	scores, err := s.set.Reranker.Rerank(ctx, request.GetQuestion(), request.GetTexts())
	if err != nil {
		return nil, err
	}
	return &wire.RerankResponse{Scores: scores}, nil
}
