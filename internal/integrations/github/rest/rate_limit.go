package rest

import (
	"bytes"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/tidwall/gjson"

	"wheelhouse/internal/support/retry"
	"wheelhouse/internal/support/retryafter"
)

const (
	maxResponse  = 64 << 20
	cachedPages  = 256
	largestPage  = 2 << 20
	longestPause = time.Hour
)

// Limited is the cause of an error while GitHub's primary or secondary rate limit holds.
type Limited struct{ Until time.Time }

func (l *Limited) Error() string {
	return "GitHub's rate limit holds until " + l.Until.UTC().Format("15:04:05 MST")
}

// rateLimitTransport keeps to GitHub's rules. It fails with a *Limited while either rate limit holds, spaces writes,
// and repeats a read with its ETag, which costs no quota if nothing has changed.
type rateLimitTransport struct {
	next  http.RoundTripper
	pace  time.Duration
	pages *lru.Cache[string, page]

	mu               sync.Mutex
	until, nextWrite time.Time
	// refusals counts refusals in a row that named no time.
	refusals int
}

type page struct {
	header http.Header
	body   []byte
}

func newRateLimitTransport(next http.RoundTripper, pace time.Duration) *rateLimitTransport {
	pages, _ := lru.New[string, page](cachedPages) // Only a size below one fails.
	return &rateLimitTransport{next: next, pace: pace, pages: pages}
}

func (t *rateLimitTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	isRead := req.Method == http.MethodGet
	// Making a token creates no content, and a worker's claim waits for it, so it is not spaced like other writes.
	wait, err := t.schedule(!isRead && !strings.HasSuffix(req.URL.Path, "/access_tokens"))
	if err != nil {
		return nil, err
	}
	select {
	case <-time.After(wait):
	case <-req.Context().Done():
		return nil, req.Context().Err()
	}
	known, isKnown := t.pages.Get(req.URL.String())
	if isRead && isKnown {
		req.Header.Set("If-None-Match", known.header.Get("ETag")) // The request is bearer's own copy.
	}
	response, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponse))
	_ = response.Body.Close()
	if err != nil {
		return nil, err
	}
	if err := t.recordLimits(response, body); err != nil {
		return nil, err
	}
	switch {
	case response.StatusCode == http.StatusNotModified && isKnown:
		response.StatusCode, body = http.StatusOK, known.body
		response.Header["Link"] = known.header["Link"]
	case isRead && response.StatusCode == http.StatusOK && response.Header.Get("ETag") != "" && len(body) <= largestPage && !mayGrow(response, body):
		t.pages.Add(req.URL.String(), page{response.Header.Clone(), body})
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// schedule returns how long a request must wait, or a *Limited while a rate limit holds.
func (t *rateLimitTransport) schedule(spaced bool) (time.Duration, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	if now.Before(t.until) {
		return 0, &Limited{t.until}
	}
	if !spaced {
		return 0, nil
	}
	wait := max(0, t.nextWrite.Sub(now))
	t.nextWrite = now.Add(wait + t.pace)
	return wait, nil
}

// recordLimits notes what a response says of the limits, and returns a *Limited if one refused the request.
func (t *rateLimitTransport) recordLimits(response *http.Response, body []byte) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	now, header := time.Now(), response.Header
	refused := response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusForbidden
	retryTime := retryafter.Parse(header, now)
	reset, noReset := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64)
	var pause time.Duration
	switch {
	case refused && !retryTime.IsZero():
		pause = retryTime.Sub(now)
	case header.Get("X-Ratelimit-Remaining") == "0" && noReset == nil:
		pause = time.Unix(reset, 0).Sub(now)
	case response.StatusCode == http.StatusTooManyRequests || refused && bytes.Contains(bytes.ToLower(body), []byte("rate limit")):
		pause = retry.Backoff{First: time.Minute, Longest: longestPause}.Pause(t.refusals)
		t.refusals++
	default:
		t.refusals = 0
		return nil
	}
	t.until = now.Add(min(max(pause, time.Second), longestPause))
	if !refused {
		return nil
	}
	return &Limited{t.until}
}

// mayGrow reports whether a response is a list's last page and full: it can gain a next page without changing its ETag.
func mayGrow(response *http.Response, body []byte) bool {
	return !strings.Contains(response.Header.Get("Link"), `rel="next"`) && gjson.GetBytes(body, "#").Int() >= pageSize
}
