package hub_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/storage/postgres"
	"wheelhouse/internal/wire/bus"
	"wheelhouse/internal/wire/client"
	"wheelhouse/services/hub"
)

// This runs a hub on a Postgres of its own, and calls it with the Go client.
func Example() {
	ctx := context.Background()
	logger := slog.New(slog.DiscardHandler)

	dir, err := os.MkdirTemp("", "wheelhouse-example-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	database, err := postgres.Start(ctx, postgres.Config{Dir: filepath.Join(dir, "postgres"), Logger: logger, Disposable: true})
	if err != nil {
		panic(err)
	}
	defer func() { _ = database.Stop() }()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}

	newToken := func() string { return rand.Text() + rand.Text() }
	operatorToken := newToken()
	natsToken := newToken()
	secretsKey := make([]byte, 32)
	rand.Read(secretsKey)
	server, err := hub.New(ctx, hub.Config{
		DatabaseURL:   database.URL(),
		SecretsKey:    secretsKey,
		OperatorToken: operatorToken,
		ServiceTokens: map[string]string{"router": newToken(), "worker": newToken(), "ceo": newToken()},
		Listener:      listener,
		NATS:          hub.NATSConfig{Dir: filepath.Join(dir, "nats"), Token: natsToken, Login: bus.Login{Token: natsToken}},
		Logger:        logger,
	})
	if err != nil {
		panic(err)
	}
	running, stop := context.WithCancel(ctx)
	stopped := make(chan error)
	go func() { stopped <- server.Run(running) }()
	defer func() {
		stop()
		if err := <-stopped; err != nil {
			panic(err)
		}
	}()

	operator := client.New(client.Config{Server: "http://" + listener.Addr().String(), Token: operatorToken, Patience: time.Minute})
	_, err = operator.Orgs.Apply(ctx, &v1.ApplyRequest{Chart: &v1.Chart{Org: "acme", Streams: []*v1.Stream{{Name: "general"}}}})
	if err != nil {
		panic(err)
	}

	// Calls under one idempotency key take effect once.
	once := client.WithKey(ctx, "deploy-42")
	for range 2 {
		_, err := operator.Streams.Publish(once, &v1.PublishRequest{Stream: "general", Message: &v1.Draft{Body: "Deployed."}})
		if err != nil {
			panic(err)
		}
	}
	page, err := operator.Streams.ListMessages(ctx, &v1.ListMessagesRequest{Source: &v1.ListMessagesRequest_Stream{Stream: "general"}})
	if err != nil {
		panic(err)
	}
	for _, message := range page.Messages {
		fmt.Println(message.From+":", message.Body)
	}
	// Output: operator: Deployed.
}
