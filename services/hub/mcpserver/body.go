package mcpserver

import (
	"bytes"
	"io"
	"net/http"

	"github.com/tidwall/gjson"

	"wheelhouse/internal/support/fault"
	"wheelhouse/services/hub/intake"
)

// maxBatch bounds the JSON-RPC batches of older protocol versions, each of which counts as one request.
const maxBatch = 20

// readBody takes in a POST's body for the SDK, or else answers the request.
func readBody(w http.ResponseWriter, r *http.Request) bool {
	text, err := intake.Read(r, maxRequestBytes)
	if err == nil {
		err = intake.CheckJSON(r.Context(), text)
	}
	if err == nil && bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) && gjson.GetBytes(text, "#").Int() > maxBatch {
		err = fault.New(fault.TooLarge, "the batch is over the limit of %d messages; send them one by one", maxBatch)
	}
	switch {
	case err == nil:
		r.Body = io.NopCloser(bytes.NewReader(text))
	case fault.RetryAfter(err) > 0:
		tooMany(w, err, fault.RetryAfter(err))
	case fault.KindOf(err) == fault.TooLarge:
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
	default:
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
	return err == nil
}
