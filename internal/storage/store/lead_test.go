package store_test

import (
	"context"
	"testing"
	"time"

	"wheelhouse/internal/storage/store"
)

// With a limit that is shorter than its heartbeat, a leader looks to Postgres as if it had been paused.
func TestASilentLeaderLosesTheLead(t *testing.T) {
	d := open(t)
	silent, err := store.Open(t.Context(), d.url+"&idle_in_transaction_session_timeout=900")
	d.ok(err)
	defer silent.Close()
	patient, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for lost := false; !lost && patient.Err() == nil; {
		// On a busy machine the limit can pass before the lock is taken.
		_ = silent.Lead(patient, "relay", func(ctx context.Context) error {
			<-ctx.Done()
			lost = true
			return nil
		})
	}
	if patient.Err() != nil {
		t.Error("it still leads")
	}
}
