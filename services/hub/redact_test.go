package hub_test

import (
	"bytes"
	"testing"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org/orgtest"
)

func TestAWorkerCannotPutItsSecretsInTheLog(t *testing.T) {
	const secret = "s3cr3t-of-the-vendor"
	o := startTenant(t)
	must(o.Access.SetSecret(t.Context(), &v1.SetSecretRequest{Org: "acme", Name: "vendor", Value: secret}))
	o.edit(func(c *v1.Chart) { orgtest.Named(c.Workers, "coder").Secrets = map[string]string{"TOKEN": "vendor"} })
	o.submit("coder")
	token := o.claim().Token

	// The second hub did not start the activation, and has to work out its secrets.
	for _, worker := range []tenant{o.with(token), o.secondHub(true).with(token)} {
		picture := []byte{0xff, 0, 1}
		must(worker.Streams.Publish(t.Context(), &v1.PublishRequest{Stream: "general", Message: &v1.Draft{
			Subject: secret, Body: "it is " + secret + " and " + token, Attachments: []*v1.Upload{{Content: []byte(secret)}, {Content: picture}},
		}}))
		must(worker.Streams.Ask(t.Context(), &v1.AskRequest{Text: secret, Options: []string{secret}}))
		must(worker.Tasks.SubmitTask(t.Context(), &v1.SubmitTaskRequest{Text: secret}))

		messages := o.read("general")
		attachments := messages[len(messages)-1].Attachments
		blob := func(i int) []byte {
			return must(o.Streams.GetBlob(t.Context(), &v1.GetBlobRequest{Org: "acme", Hash: attachments[i].Blob})).Content
		}
		o.same("whether the attachment has the secret", bytes.Contains(blob(0), []byte(secret)), false)
		o.same("the binary attachment", blob(1), picture)
	}
	log := must(proto.Marshal(must(o.Log.ListEvents(t.Context(), &v1.ListEventsRequest{Org: "acme", PageSize: 1000}))))
	o.same("whether the log has the secret or the token", bytes.Contains(log, []byte(secret)) || bytes.Contains(log, []byte(token)), false)
}
