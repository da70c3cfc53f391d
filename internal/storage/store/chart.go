package store

import (
	"context"
	"strings"

	"wheelhouse/gen/db"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/lists"
)

// NamePage asks for the first Size rows whose keys sort after After, by their bytes. A thing's key is its name.
type NamePage struct {
	After string
	Size  int32
}

// Roles lists the org's roles.
func (t *Tx) Roles(ctx context.Context, page NamePage) ([]*v1.Role, error) {
	return decodeAll[v1.Role](t.queries.ListRoles(ctx, t.orgID, page.After, page.Size))
}

// Pods lists the org's pods.
func (t *Tx) Pods(ctx context.Context, page NamePage) ([]*v1.Pod, error) {
	return decodeAll[v1.Pod](t.queries.ListPods(ctx, t.orgID, page.After, page.Size))
}

// Positions lists the org's positions.
func (t *Tx) Positions(ctx context.Context, page NamePage) ([]*v1.Position, error) {
	return decodeAll[v1.Position](t.queries.ListPositions(ctx, t.orgID, page.After, page.Size))
}

// Workers lists the org's workers.
func (t *Tx) Workers(ctx context.Context, page NamePage) ([]*v1.Worker, error) {
	return decodeAll[v1.Worker](t.queries.ListWorkers(ctx, t.orgID, page.After, page.Size))
}

// Streams lists the streams of the org's chart.
func (t *Tx) Streams(ctx context.Context, page NamePage) ([]*v1.Stream, error) {
	return decodeAll[v1.Stream](t.queries.ListStreams(ctx, t.orgID, page.After, page.Size))
}

// GrantKey is a grant's key in a NamePage.
func GrantKey(grant *v1.Grant) string { return grant.Worker + " " + grant.Tool }

// Grants lists a worker's grants or, if worker is empty, everybody's: by worker, and then by tool.
func (t *Tx) Grants(ctx context.Context, worker string, page NamePage) ([]*v1.Grant, error) {
	afterWorker, afterTool, _ := strings.Cut(page.After, " ")
	rows, err := t.queries.ListGrants(ctx, db.ListGrantsParams{
		OrgID: t.orgID, Worker: worker, AfterWorker: afterWorker, AfterTool: afterTool, PageSize: page.Size,
	})
	return lists.Map(rows, func(r db.ListGrantsRow) *v1.Grant { return &v1.Grant{Worker: r.Worker, Tool: r.Tool} }), translate(err)
}

// Members lists the positions that subscribe to a stream, each with its workers. A member's key is its position's name.
func (t *Tx) Members(ctx context.Context, stream string, page NamePage) ([]*v1.Member, error) {
	rows, err := t.queries.ListMembers(ctx, t.orgID, stream, page.After, page.Size)
	return lists.Map(rows, func(r db.ListMembersRow) *v1.Member {
		return &v1.Member{Position: r.Position, Workers: r.Workers, Filter: r.Filter}
	}), translate(err)
}
