package hub_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/types/known/durationpb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org/orgtest"
)

// tail is an open TailMessages call.
type tail struct {
	receive func() (*v1.TailMessagesResponse, error)
	// bodies are those received so far, and cursor is where to resume.
	bodies []string
	cursor int64
}

func (o tenant) tail(req *v1.TailMessagesRequest) *tail {
	if req.Source == nil {
		req.Source = &v1.TailMessagesRequest_Stream{Stream: "general"}
	}
	stream := must(o.Streams.TailMessages(o.ctx, req))
	o.Cleanup(func() { _ = stream.Close() })
	opened := &tail{receive: stream.Receive}
	must(opened.next())
	return opened
}

func (t *tail) next() ([]string, error) {
	reply, err := t.receive()
	if err == nil {
		t.bodies, t.cursor = append(t.bodies, bodiesOf(reply.Messages)...), reply.Cursor
	}
	return t.bodies, err
}

func (t *tail) until(count int) []string {
	for len(t.bodies) < count {
		must(t.next())
	}
	return t.bodies
}

func TestReadersOnTwoHubsSeeNoGapOrRepeat(t *testing.T) {
	const writers, each = 4, 30
	o := startTenant(t)
	defer o.rescue()
	hubs := []tenant{o, o.secondHub(true)}
	start := o.publish("before").Sequence
	first := hubs[1].tail(&v1.TailMessagesRequest{})
	var running sync.WaitGroup
	var polled []string
	running.Go(func() {
		defer o.rescue()
		req := onStream("general")
		req.After, req.PageSize, req.Wait = start, 7, durationpb.New(time.Minute)
		for i := 0; len(polled) < writers*each; i++ {
			page := must(hubs[i%2].Streams.ListMessages(o.ctx, req))
			if len(page.Messages) == 0 {
				t.Error("a long poll came back early and empty")
			}
			polled, req.After = append(polled, bodiesOf(page.Messages)...), page.Cursor
		}
	})
	for w := range writers {
		running.Go(func() {
			defer o.rescue()
			for i := range each {
				hubs[w%2].publish(fmt.Sprint(w, "-", i))
			}
		})
	}
	head := first.until(10)
	tailed := append(head, o.tail(&v1.TailMessagesRequest{After: &first.cursor}).until(writers*each-len(head))...)
	running.Wait()

	var paged []string
	req := onStream("general")
	req.After, req.PageSize = start, 40
	for more := true; more; {
		page := must(o.Streams.ListMessages(o.ctx, req))
		paged, req.After, more = append(paged, bodiesOf(page.Messages)...), page.Cursor, page.More
	}
	o.same("distinct messages", len(slices.Compact(slices.Sorted(slices.Values(paged)))), writers*each)
	o.same("what was tailed", tailed, paged)
	o.same("what was polled", polled, paged)
	req.Wait = durationpb.New(time.Millisecond)
	o.same("a poll that runs out", must(o.Streams.ListMessages(o.ctx, req)), &v1.ListMessagesResponse{Cursor: req.After})
	req.After, req.Latest, req.PageSize = 0, true, 3
	o.same("the latest page", bodiesOf(must(o.Streams.ListMessages(o.ctx, req)).Messages), paged[len(paged)-3:])
	var backwards []string
	req.After, req.PageSize = start, 40
	for earlier := true; earlier; {
		page := must(o.Streams.ListMessages(o.ctx, req))
		backwards, req.Before, earlier = append(bodiesOf(page.Messages), backwards...), page.Messages[0].Sequence, page.Earlier
	}
	o.same("what was paged backwards", backwards, paged)
}

func TestASlowReaderHoldsUpNoWriter(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	slow := o.tail(&v1.TailMessagesRequest{})
	// Random text survives compression, so this is more than the sockets between hub and reader hold.
	noise := make([]byte, 1<<20)
	for i, x := 0, uint32(1); i < len(noise); i++ {
		x = x*1664525 + 1013904223
		noise[i] = byte(x >> 25)
	}
	sent := append(slices.Repeat([]string{string(noise)}, 16), "last")
	o.publish(sent...)
	if !slices.Equal(slow.until(len(sent)), sent) {
		t.Error("the slow reader missed something")
	}
}

func TestAMessageKeepsAllItsParts(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	root, body := o.publish("root"), "nul\x00\x1b[2J"+strings.Repeat("é", 10_000)
	publish := func(draft *v1.Draft) (any, error) {
		return o.Streams.Publish(o.ctx, &v1.PublishRequest{Stream: "general", Message: draft})
	}
	must(publish(&v1.Draft{Subject: "\x00", Body: body, InReplyTo: root.Id, Attachments: []*v1.Upload{{Name: "a", Content: []byte{0xff, 0}}}}))
	must(publish(&v1.Draft{Body: "aside", Thread: "'\x00"}))
	req := onStream("general")
	req.Thread = root.Id
	thread := must(o.Streams.ListMessages(o.ctx, req)).Messages
	o.same("the thread", bodiesOf(thread), []string{body})
	o.same("the attachment", must(o.Streams.GetBlob(o.ctx, &v1.GetBlobRequest{Hash: thread[0].Attachments[0].Blob})).Content, []byte{0xff, 0})

	o.refused(connect.CodeNotFound, "no message")(publish(&v1.Draft{Body: "x", InReplyTo: "msg_000000" + root.Id[10:]}))
	o.refused(connect.CodeInvalidArgument, "4194304")(publish(&v1.Draft{Body: strings.Repeat("x", 4<<20+1)}))
	o.refused(connect.CodeInvalidArgument, "NUL")(o.Tasks.GetTask(o.ctx, &v1.GetTaskRequest{Id: "\x00"}))

	must(o.Charts.DeleteStream(o.ctx, &v1.DeleteStreamRequest{Name: "general"}))
	must(o.Charts.CreateStream(o.ctx, &v1.CreateStreamRequest{Stream: &v1.Stream{Name: "general"}}))
	o.same("messages in a new stream of the same name", len(o.read("general")), 0)
}

func TestATranscriptIsLiveAndForManagers(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	o.edit(func(c *v1.Chart) {
		blind := orgtest.Shell("blind", "lead")
		blind.Grants = []string{"read_messages"}
		c.Workers = append(c.Workers, blind, orgtest.Shell("mate", "dev"))
	})
	o.submit("coder")
	a, boss := o.claim(), o.as("boss")
	live := boss.tail(&v1.TailMessagesRequest{Source: &v1.TailMessagesRequest_Activation{Activation: a.Activation.Id}})
	o.transcribe(a, "thinking")
	live.until(1)
	o.finish(a, v1.Result_passed)
	want := []string{"thinking", "succeeded"}
	o.same("the tail", live.until(2), want)
	if _, err := live.next(); !errors.Is(err, io.EOF) {
		t.Errorf("the tail ended with %v", err)
	}

	byID := &v1.ListMessagesRequest{Source: &v1.ListMessagesRequest_Activation{Activation: a.Activation.Id}}
	for _, req := range []*v1.ListMessagesRequest{onStream("transcript.coder"), byID} {
		o.same("its own log", bodiesOf(must(o.as("coder").Streams.ListMessages(o.ctx, req)).Messages), want)
		o.refused(connect.CodePermissionDenied, "below it")(o.as("mate").Streams.ListMessages(o.ctx, req))
		o.refused(connect.CodePermissionDenied, "read_transcript")(o.as("blind").Streams.ListMessages(o.ctx, req))
	}
	o.refused(connect.CodePermissionDenied, "below it")(o.as("coder").Streams.ListMessages(o.ctx, onStream("transcript.boss")))
	must(o.Charts.FireWorker(o.ctx, &v1.FireWorkerRequest{Name: "coder"}))
	o.refused(connect.CodeNotFound, "coder")(boss.Streams.ListMessages(o.ctx, onStream("transcript.coder")))
	o.same("the log after firing", bodiesOf(must(boss.Streams.ListMessages(o.ctx, byID)).Messages), want)
}

func TestLosingAccessEndsTailsAndNATSConnections(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	other := o.secondHub(true)
	// hold opens both kinds of connection, and returns a check that waits for them to be ended.
	hold := func(via tenant, token, why string) func() {
		open, closed := via.with(token).tail(&v1.TailMessagesRequest{}), make(chan struct{})
		conn := must(nats.Connect(via.hub.NATSURL, nats.Token(token), nats.NoReconnect(), nats.Timeout(time.Minute),
			nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}), nats.ClosedHandler(func(*nats.Conn) { close(closed) })))
		t.Cleanup(conn.Close)
		return func() {
			o.refused(connect.CodeUnauthenticated, why)(open.next())
			select {
			case <-closed:
			case <-o.ctx.Done():
				t.Errorf("NATS stays open for a token that is %s", why)
			}
		}
	}
	brief := must(o.Access.CreateToken(o.ctx, &v1.CreateTokenRequest{Lifetime: durationpb.New(4 * time.Second)}))
	ended := []func(){hold(o, brief.Value, "expired")}
	doomed := must(o.Access.CreateToken(o.ctx, &v1.CreateTokenRequest{}))
	ended = append(ended, hold(o, doomed.Value, "revoked"), hold(other, doomed.Value, "revoked"))
	granted := o.as("coder").tail(&v1.TailMessagesRequest{})

	must(o.Access.RevokeToken(o.ctx, &v1.RevokeTokenRequest{Id: doomed.Token.Id}))
	must(o.Charts.RevokeTool(o.ctx, &v1.RevokeToolRequest{Worker: "coder", Tool: "read_messages"}))
	o.refused(connect.CodePermissionDenied, "read_messages")(granted.next())
	for _, check := range ended {
		check()
	}
}
