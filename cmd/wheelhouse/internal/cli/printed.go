package cli

import (
	"context"
	"strings"

	"connectrpc.com/connect/v2"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/wire/client"
)

// Printed returns the output of a step from its blob, or a word on why it cannot: the rest is worth showing without.
func Printed(ctx context.Context, hub *client.Client, org, blob string) string {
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
