package email

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/integrations/transport"
)

const postmarkURL = "https://api.postmarkapp.com"

// outboundMail is what Postmark is asked to send.
type outboundMail struct {
	From, To, Subject string
	ReplyTo           string       `json:",omitempty"`
	TextBody          string       `json:",omitempty"`
	HTMLBody          string       `json:"HtmlBody,omitempty"`
	Headers           []header     `json:",omitempty"`
	Attachments       []attachment `json:",omitempty"`
}

func send(ctx context.Context, out *transport.Outgoing) (string, error) {
	config := out.Stream.GetEmail()
	to, err := addressees(config, out)
	if err != nil {
		return "", err
	}
	secret, err := out.Secret(config.Token)
	if err != nil {
		return "", err
	}
	body, err := json.Marshal(compose(config, out, to))
	if err != nil {
		return "", err
	}
	token := strings.TrimSpace(string(secret))
	answer, err := out.Post(ctx, strings.TrimSuffix(cmp.Or(config.Url, postmarkURL), "/")+"/email",
		http.Header{"Accept": {"application/json"}, "X-Postmark-Server-Token": {token}}, body, token)
	if err != nil {
		return "", err
	}
	var receipt struct {
		ErrorCode          int
		Message, MessageID string
	}
	if json.Unmarshal(answer, &receipt) != nil || receipt.ErrorCode != 0 || receipt.MessageID == "" {
		// Trying again could send it twice.
		return "", &org.SendFailure{Status: v1.Delivery_parked, Reason: fmt.Sprintf(
			"the answer is not Postmark's receipt for a mail (ErrorCode %d, %.200q); check the stream's url", receipt.ErrorCode, receipt.Message)}
	}
	return receipt.MessageID, nil
}

// addressees are the sender of the mail that is answered and the addresses that the message names or, with neither,
// the stream's own. A mail's Reply-To is passed over, since nothing vouches for it.
func addressees(config *v1.Email, out *transport.Outgoing) ([]string, error) {
	var to []string
	automatic := extra(out.Answers, "automatic") != ""
	if out.Answers != nil && !automatic && plainAddress.MatchString(out.Answers.From) {
		to = append(to, out.Answers.From)
	}
	for _, address := range out.Message.To {
		switch address = lower(address); {
		case !strings.Contains(address, "@"), slices.Contains(to, address): // A name without one is a worker's.
		case !plainAddress.MatchString(address) || !listed(slices.Concat(config.To, config.Recipients), address):
			return nil, &org.SendFailure{Status: v1.Delivery_parked, Reason: fmt.Sprintf("%q is not among the stream's recipients; add it there, then replay this", address)}
		default:
			to = append(to, address)
		}
	}
	switch {
	case len(to) > 0:
		return to, nil
	case automatic:
		return nil, &org.SendFailure{Status: v1.Delivery_dropped, Reason: "it answers mail that a program sent, and such mail gets no reply"}
	case len(config.To) == 0:
		return nil, &org.SendFailure{Status: v1.Delivery_parked, Reason: "it answers no mail and names no address; give the stream a `to`, then replay this"}
	}
	return config.To, nil
}

func extra(m *v1.Message, key string) string { return m.GetExtra().GetFields()[key].GetStringValue() }

func compose(config *v1.Email, out *transport.Outgoing, to []string) outboundMail {
	m, from := out.Message, cmp.Or(config.From, config.Address)
	// The id holds the message's, by which a reply finds its thread and a mailbox knows a second copy.
	idOf := func(message string) string { return "<" + message + "@" + domainOf(from) + ">" }
	firstLine, _, _ := strings.Cut(strings.TrimSpace(m.Body), "\n")
	l := outboundMail{
		From: from, To: strings.Join(to, ", "), ReplyTo: config.Address, Subject: cmp.Or(transport.Line(m.Subject, 900), transport.Line(firstLine, 78)),
		TextBody: cmp.Or(m.Body, m.Subject, "(no text)"), Headers: []header{{"Message-ID", idOf(m.Id)}, {"X-PM-KeepID", "true"}},
	}
	if strings.HasPrefix(m.ContentType, "text/html") {
		l.TextBody, l.HTMLBody = "", l.TextBody
	}
	submitted := "auto-generated"
	if parent := out.Answers; parent != nil {
		submitted = "auto-replied"
		if m.Subject == "" {
			l.Subject = transport.Line(parent.Subject, 900)
			if !strings.HasPrefix(lower(l.Subject), "re:") {
				l.Subject = "Re: " + l.Subject
			}
		}
		if id := messageID.FindString(parent.ExternalId); id != "" {
			references := append(messageID.FindAllString(extra(parent, "references"), maxReferences), id)
			l.Headers = append(l.Headers, header{"In-Reply-To", id}, header{"References", strings.Join(references, " ")})
		}
	} else if org.IsID(m.Thread) {
		l.Headers = append(l.Headers, header{"In-Reply-To", idOf(m.Thread)}, header{"References", idOf(m.Thread)})
	}
	if m.FromKind == v1.Message_ai {
		l.Headers = append(l.Headers, header{"Auto-Submitted", submitted}, header{"X-Auto-Response-Suppress", "OOF, AutoReply"})
	}
	for _, a := range m.Attachments {
		l.Attachments = append(l.Attachments, attachment{cmp.Or(transport.Line(a.Name, 256), "attachment"), transport.Line(a.ContentType, 256), out.Files[a.Blob]})
	}
	return l
}
