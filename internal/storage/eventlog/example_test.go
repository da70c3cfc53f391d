package eventlog_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"time"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/postgres"
	"wheelhouse/internal/storage/store"
)

// A command that is submitted twice under one key takes effect once, and both callers get the same reply.
func ExampleLog_Submit() {
	ctx := context.Background()
	logger := slog.New(slog.DiscardHandler)

	dir, err := os.MkdirTemp("", "wheelhouse-example-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	server, err := postgres.Start(ctx, postgres.Config{Dir: dir, Logger: logger, Disposable: true})
	if err != nil {
		panic(err)
	}
	defer func() { _ = server.Stop() }()
	database, err := store.Open(ctx, server.URL())
	if err != nil {
		panic(err)
	}
	defer database.Close()

	log := eventlog.New(eventlog.Config{Store: database, Logger: logger, Committed: func(eventlog.Commit) {}})
	defer log.Close()

	asOperator := func(*org.State, time.Time) (org.Caller, error) {
		return org.Caller{Level: v1.Access_operator}, nil
	}
	create := eventlog.Command{
		Admit: asOperator,
		Decide: func(turn *eventlog.Turn) (proto.Message, error) {
			_, err := turn.Create(&v1.Chart{Org: "acme", Streams: []*v1.Stream{{Name: "general"}}})
			return turn.Org, err
		},
	}
	acme := new(v1.Org)
	if err := log.Create(ctx, "acme", create, acme); err != nil {
		panic(err)
	}

	publish := eventlog.Command{
		Admit:   asOperator,
		Key:     []byte("deploy-42"),
		Request: []byte("a hash of the request"),
		Decide: func(turn *eventlog.Turn) (proto.Message, error) {
			return turn.Publish("general", &v1.Draft{Body: "Deployed."})
		},
	}
	for range 2 {
		message := new(v1.Message)
		if err := log.Submit(ctx, acme.Id, publish, message); err != nil {
			panic(err)
		}
		fmt.Printf("%q is event %d\n", message.Body, message.Sequence)
	}

	head, err := log.Verify(ctx, acme.Id)
	if err != nil {
		panic(err)
	}
	fmt.Println("the log has", head.Sequence, "events")
	// Output:
	// "Deployed." is event 6
	// "Deployed." is event 6
	// the log has 6 events
}
