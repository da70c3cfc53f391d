package webhook

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/proto"
)

func TestTheSpecificationsVector(t *testing.T) {
	hook, err := signer([]byte("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw\n"))
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := hook.Sign("msg_p5jXN8AQM9LWM0D4loKWxJek", time.Unix(1614265330, 0), []byte(`{"test": 2432232314}`)); got != "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=" {
		t.Errorf("the signature is %s", got)
	}
	for _, secret := range []string{"whsec_", "not base64!"} {
		if err := verify([]byte(secret), http.Header{}, nil); err == nil || !strings.Contains(err.Error(), "openssl rand") {
			t.Errorf("the secret %q gives %v", secret, err)
		}
	}
}

var payloads = []struct {
	payload, from, subject, body string
	attached                     int
}{
	{`{"text": "Deploy failed", "subject": "CI", "from": "jenkins"}`, "jenkins", "CI", "Deploy failed", 0},
	{`{"body": "Deploy failed", "build": 7}`, "webhook", "", "Deploy failed", 1},
	{`{"type": "invoice.paid", "data": {"id": 1}}`, "webhook", "invoice.paid", `{"type": "invoice.paid", "data": {"id": 1}}`, 0},
	{`{"type": "message.published", "data": {"id": "msg_1", "from": "ann", "body": "Hi"}}`, "ann", "", "Hi", 1},
	{`{"body": {"nested": true}}`, "webhook", "", `{"body": {"nested": true}}`, 0},
	{"plain text", "webhook", "", "plain text", 0},
	{"null", "webhook", "", "null", 0},
	{"", "webhook", "A webhook with no body", "", 0},
	{"\xff\x00", "webhook", "", "The payload is not text. Its 2 bytes are attached.", 1},
}

func TestAnyPayloadBecomesAMessageAndLosesNothing(t *testing.T) {
	for _, c := range payloads {
		if a := parse("id", "", []byte(c.payload)); a.from != c.from || a.draft.Subject != c.subject || a.draft.Body != c.body || len(a.draft.Attachments) != c.attached {
			t.Errorf("%q is from %s: %v", c.payload, a.from, a.draft)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range payloads {
		f.Add("id", "application/json", []byte(c.payload))
	}
	f.Fuzz(func(t *testing.T, id, contentType string, payload []byte) {
		draft := parse(id, contentType, payload).draft
		if _, err := proto.Marshal(draft); err != nil || protovalidate.Validate(draft) != nil || draft.Body == "" && draft.Subject == "" {
			t.Errorf("it cannot be published: %v", draft)
		}
	})
}
