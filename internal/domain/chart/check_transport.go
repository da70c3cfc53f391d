package chart

import (
	"net/mail"
	"strings"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/schedules"
)

// maxMailRecipients is Postmark's limit for one mail.
const maxMailRecipients = 50

func (k *checker) webhook(at path, webhook *v1.Webhook) {
	k.key(at.to("secret"), webhook.Secret)
	k.key(at.to("signing_secret"), webhook.SigningSecret)
	k.endpoint(at.to("url"), webhook.Url)
	switch {
	case webhook.Url == "" && webhook.Secret == "":
		k.fail(at, "the webhook neither takes nor sends anything; give it a secret to take deliveries, a url to send messages, or both")
	case webhook.Secret == "" && webhook.SigningSecret == "":
		k.fail(at, "what goes to the url must be signed; name a secret in signing_secret")
	case webhook.Url == "" && webhook.SigningSecret != "":
		k.warn(at.to("signing_secret"), "the webhook has no url, so there is nothing to sign; add one")
	}
}

func (k *checker) email(at path, email *v1.Email) {
	k.address(at.to("address"), email.Address)
	if email.From != "" {
		k.address(at.to("from"), email.From)
	}
	for _, to := range email.To {
		k.address(at.to("to", to), to)
	}
	if len(email.To) > maxMailRecipients {
		k.fail(at.to("to"), "a mail can have %d recipients; name a mailing list instead", maxMailRecipients)
	}
	k.correspondents(at.to("senders"), email.Senders)
	k.correspondents(at.to("recipients"), email.Recipients)
	k.key(at.to("secret"), email.Secret)
	k.key(at.to("token"), email.Token)
	k.endpoint(at.to("url"), email.Url)
	switch {
	case email.Secret == "" && email.Token == "":
		k.fail(at, "the stream neither takes nor sends mail; name a secret to take it, a token to send it, or both")
	case email.Secret != "" && len(email.Senders) == 0:
		k.fail(at, `say who may write to the stream's workers, such as senders: ["@example.com"]; "*" is anybody`)
	case email.Secret == "" && len(email.Senders) > 0:
		k.warn(at.to("senders"), "the stream has no secret, so it takes no mail; name one")
	case email.Token == "" && len(email.To)+len(email.Recipients) > 0:
		k.warn(at, "the stream has recipients and no token, so it sends no mail; name the secret that holds Postmark's server token")
	}
}

func isAddress(text string) bool {
	address, err := mail.ParseAddress(text)
	return err == nil && address.Address == text && !strings.Contains(text, "*")
}

func (k *checker) address(at path, address string) {
	if !isAddress(address) {
		k.fail(at, "give one email address with no name, such as help@example.com")
	}
}

func (k *checker) correspondents(at path, list []string) {
	for _, entry := range list {
		if entry != "*" && !isAddress(entry) && !(strings.HasPrefix(entry, "@") && isAddress("a"+entry)) {
			k.fail(at.to(entry), `give an address such as ana@example.com, a domain such as "@example.com", or "*"`)
		}
	}
}

func (k *checker) cron(at path, config *v1.Cron) {
	if _, err := schedules.Zone(config.TimeZone); err != nil {
		k.fail(at.to("time_zone"), "%v", err)
	}
	if _, err := schedules.Parse(config.Schedule, time.UTC); err != nil {
		k.fail(at.to("schedule"), "%v", err)
	}
}
