package broker_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/kafka"
)

// answer has a fake answer every request of a kind.
func answer(b *brokertest.Broker, key kmsg.Key, reply func(kmsg.Request) (kmsg.Response, error)) {
	b.Fake.ControlKey(key.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		b.Fake.KeepControl()
		response, err := reply(request)
		return response, err, true
	})
}

func TestASessionIsRenewedBeforeARequest(t *testing.T) {
	b := brokertest.StartFake(t)
	direct := b.Create(t, 1, nil)
	var sent sync.Map
	answer(b, kmsg.SASLHandshake, func(r kmsg.Request) (kmsg.Response, error) { return r.ResponseKind(), nil })
	answer(b, kmsg.SASLAuthenticate, func(r kmsg.Request) (kmsg.Response, error) {
		message, response := string(r.(*kmsg.SASLAuthenticateRequest).SASLAuthBytes), r.ResponseKind().(*kmsg.SASLAuthenticateResponse)
		sent.Store(message, true)
		response.SessionLifetimeMillis = 1
		if strings.Contains(message, "stale") {
			response.SASLAuthBytes = []byte(`{"status":"invalid_token"}`)
		}
		return response, nil
	})
	var token atomic.Value
	client, err := broker.New(broker.Config{Address: direct.Address(), Security: kafka.Security{Mechanism: kafka.OAuthBearer, OAuth: kafka.OAuth{
		Token:      func(context.Context) (kafka.Secret, error) { return kafka.NewSecret(token.Load().(string)), nil },
		Extensions: map[string]string{"pool": "p1"},
	}}})
	check(t, err)
	defer client.Close()
	produce := func() error {
		_, err := client.Produce(t.Context(), 0, []broker.Record{{Value: []byte("v")}})
		return err
	}
	for _, next := range []string{"first", "second"} {
		token.Store(next)
		brokertest.Eventually(t, func() error {
			check(t, produce())
			if _, ok := sent.Load("n,,\x01auth=Bearer " + next + "\x01pool=p1\x01\x01"); !ok {
				return fmt.Errorf("the %s token was never sent", next)
			}
			return nil
		})
	}
	token.Store("stale")
	brokertest.Eventually(t, func() error {
		err := produce()
		if err == nil {
			return errors.New("a session outlived its end")
		}
		if errors.Is(err, broker.ErrUnknownOutcome) || broker.Retriable(err) || !strings.Contains(err.Error(), "invalid_token") {
			t.Fatalf("with a refused token: %v", err)
		}
		return nil
	})
	token.Store("third")
	check(t, produce())
}

func TestOnlyAnOldBrokerIsCalledOld(t *testing.T) {
	for _, newest := range []int16{9, 12} {
		b := brokertest.StartFake(t)
		address := b.Create(t, 1, nil).Address()
		b.Fake.ControlKey(kmsg.Metadata.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
			b.Fake.KeepControl()
			return nil, errors.New("hang up"), r.GetVersion() >= 10
		})
		answer(b, kmsg.ApiVersions, func(r kmsg.Request) (kmsg.Response, error) {
			response := r.ResponseKind().(*kmsg.ApiVersionsResponse)
			response.ApiKeys = []kmsg.ApiVersionsResponseApiKey{{ApiKey: kmsg.Metadata.Int16(), MaxVersion: newest}}
			return response, nil
		})
		client := brokertest.Client(t, address)
		if _, err := client.Identify(t.Context()); err == nil || strings.Contains(err.Error(), "2.8") != (newest < 10) {
			t.Errorf("with Metadata up to version %d: %v", newest, err)
		}
	}

	b := brokertest.Start(t)
	proxy := b.Proxy(t)
	client := brokertest.Client(t, proxy.Route(b.Create(t, 1, nil).Address()))
	_, err := client.Identify(t.Context())
	check(t, err)
	proxy.SetDown(true)
	if _, err := client.Identify(t.Context()); err == nil || strings.Contains(err.Error(), "2.8") {
		t.Errorf("with the broker down: %v", err)
	}
}

func TestAClientOutlivesTheOnlyBrokerThatItWasGiven(t *testing.T) {
	b := brokertest.StartFake(t, kfake.NumBrokers(2))
	client := b.Create(t, 1, nil)
	check(t, b.Fake.RemoveNode(0))
	brokertest.Eventually(t, func() error {
		_, err := client.Identify(t.Context())
		return err
	})
}
