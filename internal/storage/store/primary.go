package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"wheelhouse/gen/db"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/support/lists"
)

// Reply is an idempotency record: what was answered to the request with this key.
type Reply struct{ Key, Request, Reply []byte }

// Reply returns the record with a key, or ErrNotFound.
func (t *Tx) Reply(ctx context.Context, key []byte) (Reply, error) {
	row, err := t.queries.GetReply(ctx, t.orgID, key)
	return Reply(row), translate(err)
}

// SaveReplies stores records with new keys.
func (t *Tx) SaveReplies(ctx context.Context, replies []Reply) error {
	if len(replies) == 0 {
		return nil
	}
	return translate(t.queries.InsertReplies(ctx, t.orgID,
		lists.Map(replies, func(r Reply) []byte { return r.Key }),
		lists.Map(replies, func(r Reply) []byte { return r.Request }),
		lists.Map(replies, func(r Reply) []byte { return notNull(r.Reply) })))
}

// SaveBlobs stores contents by their hashes. The events are those that hold the hashes.
func (t *Tx) SaveBlobs(ctx context.Context, blobs map[string][]byte, events []*v1.Event) error {
	if len(blobs) == 0 {
		return nil
	}
	var hashes []string
	var contents [][]byte
	var uses []int32
	known := org.BlobUses(events)
	for hash, content := range blobs {
		hashes = append(hashes, hash)
		contents = append(contents, notNull(content))
		uses = append(uses, int32(cmp.Or(known[hash], org.Elsewhere)))
	}
	return translate(t.queries.InsertBlobs(ctx, t.orgID, hashes, contents, uses))
}

// Blobs returns the contents of those hashes that are stored. Empty hashes are passed over.
func (t *Tx) Blobs(ctx context.Context, hashes ...string) (map[string][]byte, error) {
	hashes = slices.DeleteFunc(slices.Clone(hashes), func(hash string) bool { return hash == "" })
	if len(hashes) == 0 {
		return nil, nil
	}
	rows, err := t.queries.PickBlobs(ctx, hashes, t.orgID)
	blobs := make(map[string][]byte, len(rows))
	for _, row := range rows {
		blobs[row.Hash] = row.Content
	}
	return blobs, translate(err)
}

// SaveSecret stores a secret's encrypted value.
func (t *Tx) SaveSecret(ctx context.Context, name string, sealed []byte) error {
	return translate(t.queries.SaveSecret(ctx, t.orgID, name, sealed))
}

// DeleteSecret removes a secret's value.
func (t *Tx) DeleteSecret(ctx context.Context, name string) error {
	return translate(t.queries.DeleteSecret(ctx, t.orgID, name))
}

// Secret returns a secret's encrypted value, or ErrNotFound.
func (t *Tx) Secret(ctx context.Context, name string) ([]byte, error) {
	sealed, err := t.queries.GetSecret(ctx, t.orgID, name)
	return sealed, translate(err)
}

// SaveTokenHash makes a token findable by the hash of its value.
func (t *Tx) SaveTokenHash(ctx context.Context, hash []byte, token *v1.Token) error {
	return translate(t.queries.InsertTokenHash(ctx, hash, t.orgID, token.Id, int32(token.Level)))
}

// Lease gives an activation to its host for a time. It ends with the activation.
type Lease struct {
	Activation, Host string
	Fence            int64
	Length           time.Duration
	// ClaimKey may be nil. Place tells apart the leases of one claim.
	ClaimKey []byte
	Place    int
}

// SaveLeases stores new leases.
func (t *Tx) SaveLeases(ctx context.Context, leases []Lease) error {
	if len(leases) == 0 {
		return nil
	}
	p := db.InsertLeasesParams{OrgID: t.orgID}
	for _, l := range leases {
		p.Activations = append(p.Activations, l.Activation)
		p.Fences = append(p.Fences, l.Fence)
		p.Hosts = append(p.Hosts, l.Host)
		p.ClaimKeys = append(p.ClaimKeys, l.ClaimKey)
		p.ClaimPlaces = append(p.ClaimPlaces, int32(l.Place))
		p.Micros = append(p.Micros, l.Length.Microseconds())
	}
	return translate(t.queries.InsertLeases(ctx, p))
}

// RenewLease extends a lease, and reports whether it was still there. One that is overdue but has not been taken is
// renewed, since nothing can have replaced its activation.
func (t *Tx) RenewLease(ctx context.Context, activation string, fence int64, length time.Duration) (bool, error) {
	renewed, err := t.queries.RenewLease(ctx, length, t.orgID, activation, fence)
	return renewed > 0, translate(err)
}

// TakeLostLeases ends the leases of a host or, if host is empty, the expired ones. It returns their activations.
func (t *Tx) TakeLostLeases(ctx context.Context, host string) ([]string, error) {
	activations, err := t.queries.TakeLostLeases(ctx, t.orgID, host)
	slices.Sort(activations)
	return activations, translate(err)
}
