// Package deliveries moves messages between streams and the outside, through transports.
//
// Inbound, [Hooks] verifies a request and records it as a delivery before it answers. Outbound, [Outbox] holds a lease
// on each stream that has something due, so that one hub at a time sends its deliveries in order or fires its schedule.
package deliveries

import (
	"slices"

	"wheelhouse/internal/integrations/email"
	"wheelhouse/internal/integrations/transport"
	"wheelhouse/internal/integrations/webhook"
	"wheelhouse/services/hub/githubsync"
)

// Transports is the registry. A request at an org's URL goes to the first whose mark it has.
type Transports []transport.Transport

// NewTransports returns every transport. Cron needs no entry, since it reaches nothing outside.
func NewTransports(gitHub *githubsync.Sync) Transports {
	return Transports{
		githubTransport(gitHub),
		webhook.Transport,
		email.Transport,
	}
}

// first returns the first transport that matches, or the zero value.
func (all Transports) first(match func(transport.Transport) bool) transport.Transport {
	if i := slices.IndexFunc(all, match); i >= 0 {
		return all[i]
	}
	return transport.Transport{}
}

// Named returns the transport with a name, or the zero value.
func (all Transports) Named(name string) transport.Transport {
	return all.first(func(t transport.Transport) bool { return t.Name == name })
}

// MaxBytes is the size of the largest body that any transport takes.
func (all Transports) MaxBytes() int64 {
	var most int64
	for _, t := range all {
		most = max(most, t.MaxBytes, t.MaxFormBytes)
	}
	return most
}
