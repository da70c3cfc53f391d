package rest

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"wheelhouse/internal/integrations/github/githubtest"
	"wheelhouse/internal/support/netguard"
)

type answers func(*http.Request) *http.Response

func (a answers) RoundTrip(r *http.Request) (*http.Response, error) { return a(r), nil }

func try(transport *rateLimitTransport, method string) error {
	req, _ := http.NewRequest(method, "/never-sent", nil) //nolint:noctx // The transport is a function.
	response, err := transport.RoundTrip(req)
	if err == nil {
		err = response.Body.Close()
	}
	return err
}

func TestRateLimitsAreWaitedOut(t *testing.T) {
	for name, c := range map[string]struct {
		status int
		header func() http.Header
		waits  []time.Duration
	}{
		"retry-after": {403, func() http.Header { return http.Header{"Retry-After": {"7"}} }, []time.Duration{7 * time.Second}},
		"primary": {403, func() http.Header {
			return http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {strconv.FormatInt(time.Now().Unix()+900, 10)}}
		}, []time.Duration{15 * time.Minute}},
		"secondary, with no time": {429, func() http.Header { return nil }, []time.Duration{time.Minute, 2 * time.Minute, 4 * time.Minute}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				sent := 0
				transport := newRateLimitTransport(answers(func(*http.Request) *http.Response {
					sent++
					return &http.Response{StatusCode: c.status, Header: c.header(), Body: http.NoBody}
				}), 0)
				for i, want := range c.waits {
					if limited, ok := errors.AsType[*Limited](try(transport, http.MethodGet)); !ok || time.Until(limited.Until) != want {
						t.Fatalf("got %v, want a wait of %s", limited, want)
					}
					<-time.After(want - time.Second)
					if err := try(transport, http.MethodPost); err == nil || sent != i+1 {
						t.Fatalf("a request went out within the wait: %v", err)
					}
					<-time.After(time.Second)
				}
			})
		})
	}
}

func TestOnlyWritesAreSpaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		transport := newRateLimitTransport(answers(func(*http.Request) *http.Response {
			return &http.Response{StatusCode: http.StatusForbidden, Body: http.NoBody}
		}), time.Second)
		start := time.Now()
		for _, method := range []string{"POST", "GET", "GET", "PATCH", "POST", "GET"} {
			if err := try(transport, method); err != nil {
				t.Fatalf("a plain refusal was taken for a limit: %v", err)
			}
		}
		if took := time.Since(start); took != 2*time.Second {
			t.Errorf("three writes took %s", took)
		}
	})
}

func TestAPIAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"": "https://api.github.com/", "https://github.com": "https://api.github.com/", "https://acme.ghe.com": "https://api.acme.ghe.com/",
		"https://git.example.com/": "https://git.example.com/api/v3/", "https://git.example.com/api/v3": "https://git.example.com/api/v3/", "git.example.com": "",
	} {
		if got, _ := apiURL(address); got != want {
			t.Errorf("%q gives %q, want %q", address, got, want)
		}
	}
}

func TestListsArePagedAndCached(t *testing.T) {
	gh := githubtest.Start(t, nil)
	issue := gh.Open("sam", "Title", "")
	cfg := Config{URL: gh.URL, Repo: "acme/app", Credential: githubtest.Token}
	guarded, _ := New(cfg)
	if _, err := guarded.Issue(t.Context(), issue); !errors.As(err, new(*netguard.Refusal)) {
		t.Errorf("a private address that is not allowed gave %v", err)
	}
	cfg.Allowed = []string{strings.TrimPrefix(gh.URL, "http://")}
	client, _ := New(cfg)
	defer client.Close()
	said := 0
	for _, want := range []int{100, 101, 101} {
		for ; said < want; said++ {
			gh.Say("sam", issue, "Hello")
		}
		if comments, err := client.Comments(t.Context(), issue, time.Time{}); err != nil || len(comments) != want {
			t.Fatalf("got %d comments and %v, want %d", len(comments), err, want)
		}
	}
	if free := gh.Calls("304"); free != 2 {
		t.Errorf("%d pages came from the cache, want the last two", free)
	}
}
