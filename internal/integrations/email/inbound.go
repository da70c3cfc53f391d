package email

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/integrations/transport"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/support/fault"
)

const (
	// maxIDs is how many of a header's message ids are read, and maxReferences how many are kept.
	maxIDs        = 500
	maxReferences = 20
)

func read(_ http.Header, payload []byte) (transport.Reading, error) {
	m, err := parse(payload)
	if err != nil {
		return transport.Reading{}, err
	}
	sender := m.sender()
	ancestors := m.ids("References", "In-Reply-To")
	whole := m.draft()
	// Postmark gives a mail to several aliases as one delivery each, and all have the mail's own Message-ID.
	id := cmp.Or(whole.ExternalId, m.MessageID)
	if id != "" {
		id = sender + " " + id
	}
	return transport.Reading{ID: id, Subject: cmp.Or(sender, "nobody") + ": " + whole.Subject, Offer: func(turn *eventlog.Turn, stream *v1.Stream) (*v1.DeliveryOutcome, error) {
		if ignored := m.refusal(stream.GetEmail()); ignored != nil {
			return ignored, nil
		}
		draft := whole
		ours, err := latestOfOurs(turn, stream.Name, ancestors)
		if err != nil {
			return nil, err
		}
		if ours != nil {
			// What it quotes is in the thread already.
			draft = transport.Fit(&v1.Draft{
				To: whole.To, Subject: whole.Subject, Body: cmp.Or(strings.TrimSpace(m.StrippedTextReply), whole.Body), Attachments: whole.Attachments,
				Thread: cmp.Or(ours.Thread, ours.Id), InReplyTo: ours.Id, ExternalId: whole.ExternalId, Extra: whole.Extra,
			})
		}
		published, err := turn.Receive(stream.Name, org.Inbound{From: sender, Message: draft})
		return org.Published(published), err
	}}, nil
}

// refusal says why a stream does not take the mail, or is nil.
func (m *mail) refusal(config *v1.Email) *v1.DeliveryOutcome {
	switch sender, recipients := m.sender(), m.recipients(); {
	case !slices.Contains(recipients, lower(config.Address)):
		return org.Ignored("it is to %s, and the stream's address is %s", cmp.Or(fault.List(recipients), "nobody"), config.Address)
	case m.autoReply():
		return org.Ignored("it is an automatic reply or a bounce")
	case sender == "":
		return org.Ignored("its From is not an address")
	case sender == lower(config.Address):
		return org.Ignored("it is from the stream's own address")
	case !listed(config.Senders, sender):
		return org.Ignored("%s is not among the stream's senders", sender)
	case m.has("X-Spam-Status", "yes"):
		return org.Ignored("Postmark took it for spam")
	case !m.signed() && !config.AllowUnsigned:
		return org.Ignored("it has no valid DKIM signature of %s, so its From may be forged; allow_unsigned takes such mail", domainOf(sender))
	}
	return nil
}

// draft puts a mail in the thread of its first ancestor or, if it has none, starts one.
func (m *mail) draft() *v1.Draft {
	own, ancestors := m.ids("Message-ID"), m.ids("References", "In-Reply-To")
	draft := &v1.Draft{To: m.recipients(), Subject: cmp.Or(transport.Line(m.Subject, 2048), "(no subject)"), Body: m.text()}
	if len(own) > 0 {
		draft.ExternalId = own[0]
	}
	draft.Thread = cmp.Or(draft.ExternalId, m.MessageID)
	if len(ancestors) > 0 {
		draft.Thread = ancestors[0]
	}
	if len(ancestors) > maxReferences {
		ancestors = slices.Delete(ancestors, 1, len(ancestors)-maxReferences+1)
	}
	automatic := ""
	if m.automatic() {
		automatic = "true"
	}
	draft.Extra = transport.Fields("name", transport.Line(m.FromFull.Name, 256), "references", strings.Join(ancestors, " "), "automatic", automatic)
	for _, a := range m.Attachments {
		draft.Attachments = append(draft.Attachments, &v1.Upload{Name: cmp.Or(a.Name, "attachment"), ContentType: a.ContentType, Content: a.Content})
	}
	return transport.Fit(draft)
}

// latestOfOurs returns the stream's own message that comes last among a mail's ancestors, or nil.
func latestOfOurs(turn *eventlog.Turn, stream string, ancestors []string) (*v1.Message, error) {
	for _, id := range slices.Backward(ancestors[max(0, len(ancestors)-maxReferences):]) {
		local, _, _ := strings.Cut(id[1:], "@")
		if m, err := turn.Message(local); err != nil || m.GetStream() == stream {
			return m, err
		}
	}
	return nil, nil
}
