package netguard_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"wheelhouse/internal/support/netguard"
)

func TestPublic(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "1.1.1.1 100.63.255.255 100.128.0.0 172.32.0.1 2606:4700::1111 ::ffff:1.1.1.1 64:ff9b::101:101",
		false: "0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.9.9.9 169.254.0.1 172.16.0.1 192.0.0.8 192.168.1.1 198.18.0.1 " +
			"224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:127.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2001::1 " +
			"2002:a00:1:: 2002:a00:1::%eth0 fc00::1 fd00::1 fe80::1%eth0 fec0::1 ff02::1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if netguard.Public(netip.MustParseAddr(address)) != want {
				t.Errorf("Public(%s) is not %t", address, want)
			}
		}
	}
	if netguard.Public(netip.Addr{}) {
		t.Error("the zero address is public")
	}
}

func TestClientReachesLoopbackOnlyWhenAllowed(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.Redirect(w, r, "/next", http.StatusFound)
	}))
	defer server.Close()
	endpoint := server.Listener.Addr().String()

	for _, allowed := range [][]string{nil, {"127.0.0.1"}, {"127.0.0.1:1"}} {
		_, err := netguard.Client(allowed).Get(server.URL)
		if refusal, ok := errors.AsType[*netguard.Refusal](err); !ok || refusal.Endpoint != endpoint || requests.Load() != 0 {
			t.Fatalf("allowing %v: got %v after %d requests", allowed, err, requests.Load())
		}
	}
	response, err := netguard.Client([]string{endpoint}).Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusFound || requests.Load() != 1 {
		t.Errorf("got %s after %d requests, want the redirect itself", response.Status, requests.Load())
	}
}
