package view

import (
	"context"
	"strings"

	"connectrpc.com/connect/v2"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/wire/client"
)

// StepOutput returns what a step printed, from its blob. If that cannot be read it returns a note in brackets, so that the
// caller can still show the rest.
func StepOutput(ctx context.Context, hub *client.Client, org, blob string) string {
	if blob == "" {
		return ""
	}
	switch res, err := hub.Streams.GetBlob(ctx, &v1.GetBlobRequest{Org: org, Hash: blob}); {
	case err == nil:
		return strings.TrimSpace(string(res.GetContent()))
	case connect.CodeOf(err) == connect.CodeNotFound:
		return "[expired]"
	}
	return "[it could not be read: wheelhouse blob get " + blob + "]"
}
