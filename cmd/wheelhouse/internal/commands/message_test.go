package commands_test

import (
	"fmt"
	"strings"
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

func TestAMessageComesBackWholeAndDisarmed(t *testing.T) {
	u, _ := operator(t)
	const body, binary = "first\n\x1b]0;owned\asecond\n", "\x00\xff\x1b[2J"
	publish := []string{
		"publish", "news", "-", "--subject", "Hi", "--thread", "t", "--attach", u.file("a.bin", binary),
		"--extra", `{"n": 1}`, "--idempotency-key", "once",
	}
	u.piping(body).ok(publish...)
	u.piping(body).ok(publish...)

	got := decode[v1.Message](u.ok("stream", "read", "news", "-o", "json"))
	if len(got) != 1 || got[0].GetBody() != body || got[0].GetSubject() != "Hi" || got[0].GetExtra().AsMap()["n"] != 1.0 {
		t.Fatalf("got %v", got)
	}
	u.ok("stream", "read", "news").has("Hi first", "second Attached: a.bin").lacks("\x1b")
	u.ok("stream", "read", "news", "--before", fmt.Sprint(got[0].GetSequence())).is("")
	u.ok("blob", "get", got[0].GetAttachments()[0].GetBlob()).is(binary)
}

func TestListsPrintEveryPage(t *testing.T) {
	u, hub := operator(t)
	const total = 1003
	errs := make(chan error, 2*total)
	slots := make(chan struct{}, 64)
	for i := range total {
		slots <- struct{}{}
		go func() {
			defer func() { <-slots }()
			_, err := hub.Operator.Streams.Publish(t.Context(), &v1.PublishRequest{Stream: "news", Message: &v1.Draft{Body: fmt.Sprint(i)}})
			errs <- err
			_, err = hub.Operator.Tasks.SubmitTask(t.Context(), &v1.SubmitTaskRequest{Text: fmt.Sprint(i)})
			errs <- err
		}()
	}
	for range 2 * total {
		check(t, <-errs)
	}
	for line, want := range map[string]int{
		"stream read news": total, "stream read news -n 3": 3, "task list": total, "task list -n 1001": 1001,
		"events --topic task.submitted": total,
	} {
		r := u.start(append(strings.Fields(line), "-o", "json")...)
		if code, got := <-r.code, strings.Count(r.out.String(), "\n"); code != 0 || got != want {
			t.Errorf("%s: exit code %d and %d lines, want %d; %s", line, code, got, want, r.err)
		}
	}
}

func TestTailsResumeWithNoGapOrRepeat(t *testing.T) {
	u, hub := operator(t)
	wire := newWire(t, hub.URL)
	u.ok("publish", "news", "word-0")
	tail := u.start("stream", "tail", "news", "--server", wire.URL)
	events := u.start("events", "--follow", "--topic", "message", "--server", wire.URL, "--patience", "0")
	tail.err.await("Waiting for messages")
	u.ok("publish", "news", "word-1")
	both := []*run{tail, events}
	for _, r := range both {
		r.out.await("word-1")
	}
	wire.set(true)
	for _, r := range both {
		r.err.await("Lost the hub")
	}
	u.ok("publish", "news", "word-2")
	wire.set(false)
	u.ok("publish", "news", "word-3")
	for i, r := range both {
		r.out.await("word-3")
		r.interrupt()
		r.exits(0).out.has("word-1", "word-2", "word-3")
		if got := strings.Count(r.out.String(), "word-"); got != 3+i {
			t.Errorf("%v printed %d messages, want %d", r.args, got, 3+i)
		}
	}
}

func TestATailEndsWhenItsTokenIsRevoked(t *testing.T) {
	u, _ := operator(t)
	token := decode[v1.CreateTokenResponse](u.ok("token", "create", "--level", "viewer", "-o", "json"))[0]
	tail := u.start("stream", "tail", "news", "--token", token.GetValue())
	tail.err.await("Waiting for messages")
	u.ok("token", "revoke", token.GetToken().GetId())
	tail.exits(1).err.has("token")
}

func TestQuestionsAndMessagesWaitInTheInbox(t *testing.T) {
	u, _ := operator(t)
	id := decode[v1.Question](u.ok("ask", "Ship it?", "--to", "owner", "--option", "yes, now", "-o", "json"))[0].GetId()
	u.ok("dm", "owner", "psst")
	u.ok("inbox", "--mark-read").has("asks owner", "Ship it?", "• yes, now", "wheelhouse answer "+id, "Unread by owner", "psst")
	u.ok("answer", id, "yes")
	u.ok("inbox", "owner").is("")
}
