package store

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"wheelhouse/gen/db"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/domain/org"
)

// OrgsWithChartBehind lists the orgs whose Head.ChartSequence is behind their log, the shortest log first.
func (s *Store) OrgsWithChartBehind(ctx context.Context) ([]string, error) {
	ids, err := s.queries.ListOrgsWithChartBehind(ctx)
	return ids, translate(err)
}

// ReplaceChart makes the chart's tables hold exactly these rows. The head must be locked.
func (t *Tx) ReplaceChart(ctx context.Context, whole org.ChartRows) error {
	if err := t.queries.ClearChart(ctx, t.orgID); err != nil {
		return translate(err)
	}
	return t.Project(ctx, &org.Rows{Chart: whole})
}

func (t *Tx) projectRoles(ctx context.Context, rows *org.Rows) error {
	if len(rows.Chart.Roles) == 0 {
		return nil
	}
	p := db.SaveRolesParams{OrgID: t.orgID}
	for name, role := range rows.Chart.Roles {
		if role == nil {
			p.Gone = append(p.Gone, name)
			continue
		}
		p.Names = append(p.Names, name)
		p.Descriptions = append(p.Descriptions, role.Description)
		p.Tools = append(p.Tools, jsonArray(role.Tools))
		p.Streams = append(p.Streams, jsonArray(role.Streams))
		p.Docs = append(p.Docs, encode(role))
	}
	return t.queries.SaveRoles(ctx, p)
}

func (t *Tx) projectPods(ctx context.Context, rows *org.Rows) error {
	if len(rows.Chart.Pods) == 0 {
		return nil
	}
	p := db.SavePodsParams{OrgID: t.orgID}
	for name, row := range rows.Chart.Pods {
		if row == nil {
			p.Gone = append(p.Gone, name)
			continue
		}
		nanos, tokens, period := budgetColumns(row.Pod.Budget)
		p.Names = append(p.Names, name)
		p.Repos = append(p.Repos, row.Pod.Repo)
		p.Bases = append(p.Bases, row.Pod.Base)
		p.Gates = append(p.Gates, row.Pod.Gate)
		p.Paused = append(p.Paused, row.Paused)
		p.Nanos = append(p.Nanos, nanos)
		p.Tokens = append(p.Tokens, tokens)
		p.Periods = append(p.Periods, period)
		p.Docs = append(p.Docs, encode(row.Pod))
	}
	return t.queries.SavePods(ctx, p)
}

func (t *Tx) projectPositions(ctx context.Context, rows *org.Rows) error {
	if len(rows.Chart.Positions) == 0 {
		return nil
	}
	p := db.SavePositionsParams{OrgID: t.orgID}
	for name, position := range rows.Chart.Positions {
		if position == nil {
			p.Gone = append(p.Gone, name)
			continue
		}
		p.Names = append(p.Names, name)
		p.Roles = append(p.Roles, position.Role)
		p.Pods = append(p.Pods, position.Pod)
		p.ReportsTo = append(p.ReportsTo, position.ReportsTo)
		p.Docs = append(p.Docs, encode(position))
	}
	return t.queries.SavePositions(ctx, p)
}

func (t *Tx) projectSubscriptions(ctx context.Context, rows *org.Rows) error {
	if len(rows.Chart.Positions) == 0 {
		return nil
	}
	p := db.SaveSubscriptionsParams{OrgID: t.orgID, Changed: slices.Collect(maps.Keys(rows.Chart.Positions))}
	for name, position := range rows.Chart.Positions {
		for _, subscription := range position.GetSubscribes() {
			p.Positions = append(p.Positions, name)
			p.Streams = append(p.Streams, subscription.Stream)
			p.Filters = append(p.Filters, subscription.Filter)
		}
	}
	return t.queries.SaveSubscriptions(ctx, p)
}

func (t *Tx) projectWorkers(ctx context.Context, rows *org.Rows) error {
	if len(rows.Chart.Workers) == 0 {
		return nil
	}
	p := db.SaveWorkersParams{OrgID: t.orgID}
	for name, row := range rows.Chart.Workers {
		if row == nil {
			p.Gone = append(p.Gone, name)
			continue
		}
		worker := row.Worker
		nanos, tokens, period := budgetColumns(worker.Budget)
		p.Names = append(p.Names, name)
		p.Kinds = append(p.Kinds, worker.Kind.String())
		p.Positions = append(p.Positions, worker.Position)
		p.Runtimes = append(p.Runtimes, runtimeOf(worker))
		p.Models = append(p.Models, chart.AgentOf(worker).GetModel())
		p.Advisors = append(p.Advisors, worker.Advisor)
		p.Paused = append(p.Paused, row.Paused)
		p.Nanos = append(p.Nanos, nanos)
		p.Tokens = append(p.Tokens, tokens)
		p.Periods = append(p.Periods, period)
		p.Docs = append(p.Docs, encode(worker))
	}
	return t.queries.SaveWorkers(ctx, p)
}

func (t *Tx) projectGrants(ctx context.Context, rows *org.Rows) error {
	if len(rows.Chart.Workers) == 0 {
		return nil
	}
	var workers, tools []string
	for name, row := range rows.Chart.Workers {
		if row == nil {
			continue
		}
		for _, tool := range row.Worker.Grants {
			workers = append(workers, name)
			tools = append(tools, tool)
		}
	}
	return t.queries.SaveGrants(ctx, t.orgID, workers, tools, slices.Collect(maps.Keys(rows.Chart.Workers)))
}

func (t *Tx) projectStreams(ctx context.Context, rows *org.Rows) error {
	if len(rows.Chart.Streams) == 0 {
		return nil
	}
	p := db.SaveStreamsParams{OrgID: t.orgID}
	for name, stream := range rows.Chart.Streams {
		if stream == nil {
			p.Gone = append(p.Gone, name)
			continue
		}
		p.Names = append(p.Names, name)
		p.Descriptions = append(p.Descriptions, stream.Description)
		p.Transports = append(p.Transports, cmp.Or(org.LinkOf(stream).Transport, "local"))
		p.Docs = append(p.Docs, encode(stream))
	}
	return t.queries.SaveStreams(ctx, p)
}

// jsonArray is how a list travels as one element of an array, since Postgres has no arrays of lists of unequal length.
func jsonArray(list []string) []byte {
	encoded, _ := json.Marshal(append([]string{}, list...)) // Strings always encode.
	return encoded
}

// budgetColumns describes a budget, which may be nil. A limit that is not set is -1, which the queries store as NULL.
func budgetColumns(budget *v1.Budget) (nanos, tokens int64, period string) {
	if budget == nil {
		return -1, -1, ""
	}
	none := new(int64(-1))
	return *cmp.Or(budget.LimitNanos, none), *cmp.Or(budget.Tokens, none), budget.Per.String()
}

// runtimeOf names a worker's runtime as the org file does. It is empty for a person.
func runtimeOf(worker *v1.Worker) string {
	message := worker.ProtoReflect()
	if field := message.WhichOneof(message.Descriptor().Oneofs().ByName("runtime")); field != nil {
		return string(field.Name())
	}
	return ""
}
