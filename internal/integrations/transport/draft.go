package transport

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/protobuf/types/known/structpb"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// These are the limits of a draft that is published through the API.
const (
	maxBodyBytes   = 4 << 20
	maxAttachments = 32
	maxAddressees  = 100
)

// Fields makes an object, such as a message's extra, of those pairs of a key and a value that have a value.
func Fields(pairs ...string) *structpb.Struct {
	object := &structpb.Struct{Fields: map[string]*structpb.Value{}}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			object.Fields[pair[0]] = structpb.NewStringValue(strings.ToValidUTF8(pair[1], "\uFFFD"))
		}
	}
	return object
}

// Line makes outside text one line of valid UTF-8, of at most limit bytes.
func Line(text string, limit int) string {
	text = strings.Join(strings.FieldsFunc(text[:min(len(text), 4*limit)], func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}

// Fit brings a draft that was made of outside text within a draft's limits, and says in its body what that left out.
func Fit(d *v1.Draft) *v1.Draft {
	d.Subject = Line(d.Subject, 2048)
	d.Thread = Line(d.Thread, 512)
	d.ExternalId = Line(d.ExternalId, 512)
	d.ContentType = Line(d.ContentType, 256)
	d.To = d.To[:min(len(d.To), maxAddressees)]
	for i, to := range d.To {
		d.To[i] = Line(to, 320)
	}
	const room = maxBodyBytes - 256
	d.Body = strings.ToValidUTF8(d.Body, "\uFFFD")
	if len(d.Body) > room {
		d.Attachments = slices.Insert(d.Attachments, 0, &v1.Upload{Name: "body.txt", ContentType: "text/plain", Content: []byte(d.Body)})
		d.Body = strings.ToValidUTF8(d.Body[:64<<10], "") + "\n\n[The whole text is attached as body.txt.]"
	}
	if more := len(d.Attachments) - maxAttachments; more > 0 {
		d.Attachments = d.Attachments[:maxAttachments]
		d.Body += fmt.Sprintf("\n\n[A message holds %d attachments. The other %d are in the delivery's payload.]", maxAttachments, more)
	}
	for _, upload := range d.Attachments {
		upload.Name, upload.ContentType = Line(upload.Name, 256), Line(upload.ContentType, 256)
	}
	return d
}
