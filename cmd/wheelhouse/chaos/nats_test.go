//go:build chaos && linux

package chaos

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/wire/bus"
)

// natsConfigVariable makes the test binary a NATS node.
const natsConfigVariable = "CHAOS_NATS_CONFIG"

const natsConfig = `server_name: %s
listen: "127.0.0.1:-1"
authorization {token: %q, timeout: 30}
jetstream {store_dir: %q, max_file_store: 1GB, max_memory_store: 64MB}
cluster {name: chaos, listen: "127.0.0.1:-1", advertise: %q, no_advertise: true, routes: [%s]}
`

// serveNATS says that the node has started only once it has caught up, so that the next fault meets a whole cluster.
func serveNATS(config string) error {
	options, err := server.ProcessConfigFile(config)
	if err != nil {
		return err
	}
	options.Logtime = true
	node, err := server.NewServer(options)
	if err != nil {
		return err
	}
	node.ConfigureLogger()
	node.Start()
	if !node.ReadyForConnections(patience) {
		return errors.New("NATS did not start")
	}
	log := slog.New(slog.NewJSONHandler(os.Stderr, nil))
	log.Info("listening", "clients", node.ClientURL(), "routes", "nats://"+node.ClusterAddr().String())
	for node.Healthz(new(server.HealthzOptions)).Error != "" {
		time.Sleep(100 * time.Millisecond)
	}
	log.Info("started")
	node.WaitForShutdown()
	return errors.New("NATS has shut down")
}

// withStream connects as the services do.
func (c *cluster) withStream(use func(context.Context, jetstream.Stream) error) error {
	ctx, cancel := context.WithTimeout(c.ctx, patience/4)
	defer cancel()
	conn, err := nats.Connect(c.natsURL, nats.Token(token("nats")))
	if err != nil {
		return err
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	// A request that meets an election is never answered.
	quick, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	stream, err := js.Stream(quick, bus.StreamName)
	if err != nil {
		return fmt.Errorf("open JetStream's copy: %w", err)
	}
	return use(ctx, stream)
}

// relayed returns nil if JetStream has an org's events up to a sequence.
func (c *cluster) relayed(org string, sequence int64) error {
	return c.withStream(func(ctx context.Context, stream jetstream.Stream) error {
		ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
		defer cancel()
		last, err := stream.GetLastMsgForSubject(ctx, "wheelhouse."+org+".>")
		if err != nil {
			return fmt.Errorf("read JetStream's last event of %s: %w", org, err)
		}
		if has, _ := strconv.ParseInt(last.Header.Get(bus.HeaderSequence), 10, 64); has < sequence {
			return fmt.Errorf("JetStream has the events of %s up to %d, and the log up to %d", org, has, sequence)
		}
		return nil
	})
}

// copyOf reads JetStream's copy of an org, as far as the event with a sequence.
func (c *cluster) copyOf(org string, sequence int64) (events []*v1.Event, err error) {
	err = c.withStream(func(ctx context.Context, stream jetstream.Stream) error {
		if replicas := stream.CachedInfo().Config.Replicas; replicas != len(c.members["nats"]) {
			return fmt.Errorf("the stream has %d replicas", replicas)
		}
		consumer, err := stream.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{FilterSubjects: []string{"wheelhouse." + org + ".>"}})
		if err != nil {
			return err
		}
		messages, err := consumer.Messages()
		if err != nil {
			return err
		}
		defer messages.Stop()
		for e := new(v1.Event); e.Sequence < sequence; events = append(events, e) {
			message, err := messages.Next(jetstream.NextContext(ctx))
			if err != nil {
				return fmt.Errorf("read JetStream's copy of %s after event %d: %w", org, e.Sequence, err)
			}
			e = new(v1.Event)
			if err := proto.Unmarshal(message.Data(), e); err != nil {
				return err
			}
		}
		return nil
	})
	return events, err
}
