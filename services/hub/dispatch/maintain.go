package dispatch

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/fault"
)

// DueOrgs returns the ids of the orgs that have work of a kind that is due.
func DueOrgs(ctx context.Context, db *store.Store, kind store.Attention, now time.Time) ([]string, error) {
	due, err := db.Due(ctx, kind, now)
	ids := make([]string, len(due))
	for i, o := range due {
		ids[i] = o.OrgID
	}
	return ids, err
}

// Maintain runs a command of the hub's own in each org. It passes over orgs that are deleted or unserved, goes on
// after a failure, and returns all the failures.
func Maintain(ctx context.Context, log *eventlog.Log, orgs []string, decide func(*eventlog.Turn) error) error {
	var failures []error
	for _, id := range orgs {
		err := log.Submit(ctx, id, eventlog.Command{
			Admit:  AdmitAs(org.Caller{Service: "hub"}),
			Decide: func(turn *eventlog.Turn) (proto.Message, error) { return nil, decide(turn) },
		}, new(emptypb.Empty))
		if !errors.Is(err, eventlog.ErrNoOrg) && !IsUnserved(err) {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

// IsUnserved reports whether an error says that this hub cannot read an org's log. The event log has logged the cause.
func IsUnserved(err error) bool {
	return errors.Is(err, org.ErrUnknownEvent) || fault.KindOf(err) == fault.Corrupt
}

// AdmitAs admits a command that the hub makes itself, on behalf of a service or a transport.
func AdmitAs(by org.Caller) func(*org.State, time.Time) (org.Caller, error) {
	return func(*org.State, time.Time) (org.Caller, error) { return by, nil }
}
