package bus

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

func TestCredentialsAreAlwaysRequired(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	config := f.config()
	config.ServiceToken = ""
	server, err := StartServer(config)
	f.ok(err)
	defer server.Stop()
	for name, option := range map[string]nats.Option{
		"none":        nats.Name("anonymous"),
		"wrong token": nats.Token("wrong"),
		"user only":   nats.UserInfo("service", ""),
		"unknown org": nats.Token("admin-" + acme),
	} {
		conn, err := nats.Connect(server.URL(), option, nats.Timeout(patience))
		if conn.Close(); !errors.Is(err, nats.ErrAuthorization) {
			t.Errorf("%s: got %v, want a refusal", name, err)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	t.Parallel()
	f := newFixture(t).start()
	start := func(listen string) error {
		config := f.config()
		config.Listen = listen
		_, err := StartServer(config)
		return err
	}
	dial := func(url, token string) error {
		_, err := Dial(url, Login{Token: token}, f.logger())
		return err
	}
	for want, err := range map[string]error{
		"--nats-listen":           start(f.listen),
		"HOST:PORT":               start("4222"),
		"check the service token": dial(f.server.URL(), "wrong"),
		"malformed":               dial("nats://me:hunter2@127.0.0.1:port", ""),
		"empty":                   dial("", ""),
	} {
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want an error with %q and no password", err, want)
		}
	}
}

// readable counts the messages that a new consumer gets, or is 0 if there is no stream.
func readable(ctx context.Context, js jetstream.JetStream) (n int) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	consumer, err := js.CreateConsumer(ctx, StreamName, jetstream.ConsumerConfig{AckPolicy: jetstream.AckNonePolicy, HeadersOnly: true})
	if err != nil {
		return 0
	}
	batch, err := consumer.FetchNoWait(100)
	if err != nil {
		return 0
	}
	for range batch.Messages() {
		n++
	}
	return n
}

func TestStartRebuildsFromDamagedFiles(t *testing.T) {
	t.Parallel()
	rewrite := func(pattern string, change func([]byte) []byte) func(string) error {
		return func(dir string) error {
			outcome := errors.New("no file matches " + pattern)
			err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
				if matches, _ := filepath.Match(pattern, filepath.Base(path)); err != nil || entry.IsDir() || !matches {
					return err
				}
				outcome = nil
				data, err := os.ReadFile(path)
				return errors.Join(err, os.WriteFile(path, change(data), 0o600))
			})
			return errors.Join(err, outcome)
		}
	}
	garbage := func(data []byte) []byte { return bytes.Repeat([]byte("?"), len(data)) }
	for name, damage := range map[string]func(dir string) error{
		"all garbage":      rewrite("*", garbage),
		"all empty":        rewrite("*", func([]byte) []byte { return nil }),
		"garbage settings": rewrite("meta.inf", garbage),
		"garbage messages": rewrite("*.blk", garbage),
		"torn messages":    rewrite("*.blk", func(data []byte) []byte { return data[:len(data)/2] }),
		"deleted":          os.RemoveAll,
		"file for folder":  func(dir string) error { return errors.Join(os.RemoveAll(dir), os.WriteFile(dir, nil, 0o600)) },
	} {
		for _, ending := range []string{"stopped", "killed"} {
			t.Run(name+"/"+ending, func(t *testing.T) {
				t.Parallel()
				f := newFixture(t)
				f.sweeps = 20 * time.Millisecond
				f.log.add(acme, "task.submitted", 20)
				f.start().expectCopy(f.conn.js, acme)
				f.expectCopy(f.tenant(acme).js, acme)
				if ending == "killed" {
					// The files of a running server are what kill -9 leaves.
					image := t.TempDir()
					f.ok(os.CopyFS(image, os.DirFS(f.dir)))
					f.dir = image
				}
				f.stop()
				f.ok(damage(filepath.Join(f.dir, "jetstream")))
				f.listen = ""
				f.start().commit(acme, "task.done", 1)
				f.expectCopy(f.conn.js, acme)
				f.expectCopy(f.tenant(acme).js, acme)
			})
		}
	}
}

// The server checks only the last file at start-up, and finds damage in an older one when a consumer reads it.
func TestDamageInAnOldFileIsRepaired(t *testing.T) {
	t.Parallel()
	const events = 40
	f := newFixture(t)
	f.sweeps = 20 * time.Millisecond
	f.log.add(acme, "task.submitted", events)
	for i := range events {
		f.log.orgs[acme][i].Data = make([]byte, 256<<10)
	}
	f.start().awaitStored(events)
	f.stop()
	files, err := filepath.Glob(filepath.Join(f.dir, "jetstream", servicesAccount, "streams", StreamName, "msgs", "*.blk"))
	if err != nil || len(files) < 2 {
		t.Fatalf("want several files, got %q, %v", files, err)
	}
	data, err := os.ReadFile(files[0])
	f.ok(err)
	f.ok(os.WriteFile(files[0], bytes.Repeat([]byte("?"), len(data)), 0o600))
	f.start().until("a consumer reads every event", func() bool { return readable(t.Context(), f.conn.js) == events })
}
