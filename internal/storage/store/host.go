package store

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"wheelhouse/gen/db"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/lists"
)

// hostMemory is how long a silent host stays on the list.
const hostMemory = 7 * 24 * time.Hour

// SaveHost records that a worker host has just been heard from, and forgets those that are long gone.
func (t *Tx) SaveHost(ctx context.Context, id string, slots int32) error {
	if err := t.queries.ForgetHosts(ctx, t.orgID, hostMemory); err != nil {
		return translate(err)
	}
	return translate(t.queries.SaveHost(ctx, t.orgID, id, slots))
}

// Hosts lists the worker hosts. Those not heard from within patience are silent.
func (t *Tx) Hosts(ctx context.Context, patience time.Duration) ([]*v1.Host, error) {
	rows, err := t.queries.ListHosts(ctx, patience, t.orgID)
	return lists.Map(rows, func(r db.ListHostsRow) *v1.Host {
		return &v1.Host{Id: r.ID, Slots: r.Slots, HeardTime: timestamppb.New(r.HeardTime), Silent: r.Silent}
	}), translate(err)
}
