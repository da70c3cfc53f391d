package client_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"wheelhouse/internal/wire/client"
)

func TestRequestsMoveToAHubThatAnswers(t *testing.T) {
	hub := func(status int) *url.URL {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			w.WriteHeader(status)
			_, _ = w.Write(body)
		}))
		t.Cleanup(server.Close)
		return &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}
	}
	// Nothing can listen on port 0.
	down, well := &url.URL{Scheme: "http", Host: "127.0.0.1:0"}, hub(http.StatusOK)
	post := func(carrier *http.Client) int {
		// Like a stream's, this body cannot be read again, nor once it is closed.
		body, sender := io.Pipe()
		go func() {
			_, err := io.Copy(sender, strings.NewReader("hello"))
			sender.CloseWithError(err)
		}()
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, down.String(), body)
		reply, err := carrier.Do(request)
		if err != nil {
			return 0
		}
		defer reply.Body.Close()
		if echo, _ := io.ReadAll(reply.Body); string(echo) != "hello" {
			t.Errorf("the hub got %q", echo)
		}
		return reply.StatusCode
	}
	unavailable := hub(http.StatusServiceUnavailable)
	for range 20 { // The first hub is chosen at random.
		if status := post(client.HTTP(nil, down, down, well)); status != http.StatusOK {
			t.Fatalf("past hubs that are down, got %d", status)
		}
		carrier := client.HTTP(nil, unavailable, well)
		post(carrier)
		if first, second := post(carrier), post(carrier); first != http.StatusOK || second != http.StatusOK {
			t.Fatalf("after a hub that is unavailable, got %d and %d", first, second)
		}
	}
	if status := post(client.HTTP(nil, down, down)); status != 0 {
		t.Errorf("with no hub, got %d", status)
	}
}
