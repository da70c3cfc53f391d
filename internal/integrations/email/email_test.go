package email

import (
	"slices"
	"strings"
	"testing"

	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/integrations/transport"
)

const sample = `{"MessageID": "p1", "FromFull": {"Email": "Kim@client.example", "Name": "Kim"}, "OriginalRecipient": "help@acme.example",
	"Subject": "Hello\r\nBcc: x", "HtmlBody": "<style>p {}</style><p>One &amp;\ntwo</p><a href=\"https://client.example/x\">three</a>",
	"Headers": [{"Name": "X-Spam-Tests", "Value": "DKIM_VALID,\tDKIM_VALID_AU"}, {"Name": "References", "Value": "<a@x>\r\n <b@x>"}, {"Name": "Message-Id", "Value": "<c@x>"}],
	"Attachments": [{"Name": "a", "Content": "aGk=", "ContentType": "text/plain"}]}`

func TestWhoMayWriteToAStream(t *testing.T) {
	from := func(address string) func(*mail, *v1.Email) {
		return func(m *mail, _ *v1.Email) { m.FromFull.Email = address }
	}
	with := func(name, value string) func(*mail, *v1.Email) {
		return func(m *mail, _ *v1.Email) { m.Headers = append(m.Headers, header{name, value}) }
	}
	for i, c := range []struct {
		change func(*mail, *v1.Email)
		why    string
	}{
		{from("Kim@CLIENT.example"), ""},
		{from("kim@else.example"), ""},
		{from("other@else.example"), "not among"},
		{from("kim@notclient.example"), "not among"},
		{from("kim@client.example.else.example"), "not among"},
		{from("\u212aim@else.example"), "not among"},
		{from(`"a@else.example, b"@client.example`), "not an address"},
		{from("MAILER-DAEMON@client.example"), "bounce"},
		{with("X-Spam-Tests", "DKIM_VALID,SPF_PASS"), "DKIM"},
		{with("X-Spam-Status", "Yes"), "spam"},
		{with("auto-submitted", "Auto-Replied; x=y"), "automatic reply"},
		{with("Auto-Submitted", "no"), ""},
		{with("X-Autoreply", "yes"), "automatic reply"},
		{with("Return-Path", "<>"), "bounce"},
		{func(m *mail, _ *v1.Email) { m.Headers = nil }, "DKIM"},
		{func(m *mail, c *v1.Email) { m.Headers, c.AllowUnsigned = nil, true }, ""},
		{func(_ *mail, c *v1.Email) { c.Address = "sales@acme.example" }, "it is to help@acme.example"},
		{func(m *mail, c *v1.Email) { m.FromFull.Email, c.Senders = c.Address, []string{"*"} }, "own address"},
	} {
		m, err := parse([]byte(sample))
		if err != nil {
			t.Fatal(err)
		}
		config := &v1.Email{Address: "Help@acme.example", Senders: []string{"@client.example", "kim@else.example"}}
		c.change(m, config)
		if got := m.refusal(config).GetReason(); !strings.Contains(got, c.why) || (got == "") != (c.why == "") {
			t.Errorf("case %d gives %q, want %q", i, got, c.why)
		}
	}
}

func TestMailInHTMLReadsAsText(t *testing.T) {
	m, err := parse([]byte(sample))
	if err != nil {
		t.Fatal(err)
	}
	d := m.draft()
	if got, want := []string{d.Subject, d.Body, d.Thread, d.ExternalId}, []string{"Hello Bcc: x", "One & two\n<https://client.example/x> three", "<a@x>", "<c@x>"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// FuzzMail reads a mail and answers it.
func FuzzMail(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, payload []byte) {
		m, err := parse(payload)
		if err != nil {
			return
		}
		d := m.draft()
		if _, err := proto.Marshal(d); err != nil || protovalidate.Validate(d) != nil {
			t.Fatalf("it cannot be published: %v", d)
		}
		config := &v1.Email{Address: "help@acme.example", To: []string{"boss@acme.example"}}
		out := &transport.Outgoing{Message: &v1.Message{Id: "msg_1"}, Answers: &v1.Message{From: m.sender(), Subject: d.Subject, ExternalId: d.ExternalId, Extra: d.Extra}}
		to, _ := addressees(config, out)
		l := compose(config, out, to)
		for _, h := range append(l.Headers, header{"Subject", l.Subject}, header{"To", l.To}) {
			if strings.ContainsAny(h.Value, "\r\n\x00") || h.Name == "To" && strings.Contains(h.Value, ",") {
				t.Errorf("the header %s is %q", h.Name, h.Value)
			}
		}
	})
}
