package claims

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/redact"
	"wheelhouse/services/hub/auth"
)

// addresses are the fields that name things. They are looked up and never stored as given, and a secret such as
// "staging" must not keep a worker from a stream of that name.
var addresses = []protoreflect.Name{"org", "stream", "pod", "worker", "position", "role", "tool", "id", "activation", "goal", "in_reply_to", "hash"}

// RedactRequest takes an activation's secrets out of what it sends, since the log keeps that for ever.
func (as *Assignments) RedactRequest(ctx context.Context, c *auth.Call, request proto.Message) error {
	if c.Activation == "" {
		return nil
	}
	redactor, known := as.redactors.Get(c.Activation)
	if !known {
		// Another hub started it. Its stored secrets can be read again, though a hook's fresh ones cannot.
		var assignment *v1.Assignment
		if err := as.cfg.Log.View(ctx, c.Org.OrgID, func(s *org.State) error {
			assignment = s.Assignment(c.Activation, as.cfg.Now())
			return nil
		}); err != nil || assignment == nil {
			return err
		}
		assignment.Token = as.cfg.Auth.ActivationToken(c.Org.OrgID, c.Activation)
		if err := as.cfg.Store.In(ctx, c.Org.OrgID, func(tx *store.Tx) error { return as.cfg.Secrets.AddTo(ctx, tx, assignment) }); err != nil {
			return err
		}
		redactor = redact.ForAssignment(assignment)
		as.redactors.Add(c.Activation, redactor)
	}
	scrub(redactor, request.ProtoReflect())
	return nil
}

// scrub rewrites only the values that hold a secret, so that binary attachments pass unchanged.
func scrub(redactor *redact.Redactor, m protoreflect.Message) {
	clean := func(v protoreflect.Value) protoreflect.Value {
		holdsSecret := func(content []byte) bool {
			finder := redactor.Finder()
			_, _ = finder.Write(content) // It never fails.
			return finder.Found()
		}
		switch content := v.Interface().(type) {
		case protoreflect.Message:
			scrub(redactor, content)
		case string:
			if holdsSecret([]byte(content)) {
				return protoreflect.ValueOfString(redactor.String(content))
			}
		case []byte:
			if holdsSecret(content) {
				return protoreflect.ValueOfBytes([]byte(redactor.String(string(content))))
			}
		}
		return v
	}
	for field, value := range m.Range {
		switch {
		case field.Kind() == protoreflect.StringKind && slices.Contains(addresses, field.Name()):
		case field.IsList():
			for i := range value.List().Len() {
				value.List().Set(i, clean(value.List().Get(i)))
			}
		case field.IsMap():
			for key, item := range value.Map().Range {
				value.Map().Set(key, clean(item))
			}
		default:
			m.Set(field, clean(value))
		}
	}
}
