package eventlog_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"google.golang.org/protobuf/testing/protocmp"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/domain/org/orgtest"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
)

// listing is all that the chart's tables can list.
type listing struct {
	Chart   *v1.Chart
	Grants  []*v1.Grant
	Members []*v1.Member
}

// listed works out from a chart what its tables should list.
func listed(c *v1.Chart) listing {
	l := listing{Chart: &v1.Chart{Roles: c.Roles, Pods: c.Pods, Positions: c.Positions, Workers: c.Workers, Streams: c.Streams}}
	occupants := map[string][]string{}
	for _, worker := range c.Workers {
		occupants[worker.Position] = append(occupants[worker.Position], worker.Name)
		for _, tool := range worker.Grants {
			l.Grants = append(l.Grants, &v1.Grant{Worker: worker.Name, Tool: tool})
		}
	}
	for _, stream := range c.Streams {
		for _, position := range c.Positions {
			if subscription := chart.SubscriptionTo(position, stream.Name); subscription != nil {
				l.Members = append(l.Members, &v1.Member{Position: position.Name, Workers: occupants[position.Name], Filter: subscription.Filter})
			}
		}
	}
	return l
}

// inPages reads a whole list, two rows at a time.
func inPages[T any](f fixture, key func(T) string, list func(context.Context, store.NamePage) ([]T, error)) (all []T) {
	for page := (store.NamePage{Size: 2}); ; page.After = key(all[len(all)-1]) {
		rows, err := list(f.ctx, page)
		f.ok(err)
		if len(rows) == 0 {
			return all
		}
		all = append(all, rows...)
	}
}

// storedChart reads the chart's tables without going through a log.
func (f fixture) storedChart(id string) (l listing) {
	f.ok(f.store.In(f.ctx, id, func(tx *store.Tx) error {
		l.Chart = &v1.Chart{
			Roles:     inPages(f, (*v1.Role).GetName, tx.Roles),
			Pods:      inPages(f, (*v1.Pod).GetName, tx.Pods),
			Positions: inPages(f, (*v1.Position).GetName, tx.Positions),
			Workers:   inPages(f, (*v1.Worker).GetName, tx.Workers),
			Streams:   inPages(f, (*v1.Stream).GetName, tx.Streams),
		}
		l.Grants = inPages(f, store.GrantKey, func(ctx context.Context, page store.NamePage) ([]*v1.Grant, error) {
			return tx.Grants(ctx, "", page)
		})
		for _, stream := range l.Chart.Streams {
			l.Members = append(l.Members, inPages(f, (*v1.Member).GetPosition, func(ctx context.Context, page store.NamePage) ([]*v1.Member, error) {
				return tx.Members(ctx, stream.Name, page)
			})...)
		}
		return nil
	}))
	return l
}

// unfillChart leaves an org as the migration that adds the chart's tables does.
func (f fixture) unfillChart(id string) {
	for _, table := range chartTables {
		f.exec("DELETE FROM "+table+" WHERE org_id = $1", id)
	}
	f.exec("UPDATE orgs SET chart_sequence = 0 WHERE org_id = $1", id)
}

func (f fixture) column(sql string, args ...any) []string {
	f.Helper()
	rows, _ := f.owner.Query(f.ctx, sql, args...)
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	f.ok(err)
	return values
}

func (f fixture) same(what string, got, want any) {
	f.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		f.Errorf("%s (-want +got)\n%s", what, diff)
	}
}

func edit(change func(*v1.Chart)) eventlog.Command {
	return command(func(turn *eventlog.Turn) (string, error) {
		c := turn.Chart()
		change(c)
		_, err := turn.SetChart(c)
		return "", err
	})
}

func hire(name string, grants ...string) eventlog.Command {
	return edit(func(c *v1.Chart) {
		worker := orgtest.Shell(name, "dev")
		worker.Grants = grants
		c.Workers = append(slices.DeleteFunc(c.Workers, func(w *v1.Worker) bool { return w.Name == name }), worker)
	})
}

func TestTheChartsColumnsSayWhatTheChartDoes(t *testing.T) {
	t.Parallel()
	f := setup(t)
	log := f.open()
	id := f.create(log)
	f.ok(f.submit(log, id, edit(func(c *v1.Chart) {
		c.Roles = append(c.Roles, &v1.Role{Name: "scribe", Description: `Writes "潮".`, Tools: []string{"publish", "read_chart"}})
		c.Pods = append(c.Pods, &v1.Pod{Name: "frozen", Budget: &v1.Budget{LimitNanos: new(int64(0)), Per: v1.Budget_month}})
		c.Streams = append(c.Streams, &v1.Stream{Name: "clock", Transport: &v1.Stream_Cron{Cron: &v1.Cron{Schedule: "@daily"}}})
		orgtest.HireAgent(c, orgtest.Shell("eve", "dev"))
	})).err)
	f.ok(f.submit(log, id, command(func(turn *eventlog.Turn) (string, error) {
		return "", errors.Join(turn.SetPaused(&v1.Scope{Pod: "frozen"}, true), turn.SetPaused(&v1.Scope{Worker: "eve"}, true))
	})).err)
	model := f.state(log, id).Workers["eve"].GetModel().GetModel()
	for query, want := range map[string]string{
		"SELECT format('%s %s %s', description, tools, streams) FROM roles WHERE name = 'scribe'":                      `Writes "潮". {publish,read_chart} {}`,
		"SELECT (paused, budget_nanos, budget_tokens, budget_period)::text FROM pods WHERE name = 'frozen'":            "(t,0,,month)",
		"SELECT (kind, position, runtime, model, advisor, paused, budget_nanos)::text FROM workers WHERE name = 'eve'": "(ai,dev,model," + model + ",f,t,)",
		"SELECT transport FROM streams WHERE name = 'clock'":                                                           "cron",
	} {
		f.same(query, f.column(query), []string{want})
	}
}

func TestAWriteTouchesOnlyTheRowsThatItChanges(t *testing.T) {
	t.Parallel()
	f := setup(t)
	log, other := f.open(), f.open()
	id := f.create(log)
	f.ok(f.submit(log, id, hire("eve", "publish")).err)
	versions := func() (all []string) {
		for _, table := range chartTables {
			all = append(all, f.column(fmt.Sprintf("SELECT '%s ' || xmin || ctid FROM %[1]s", table))...)
		}
		return all
	}
	before := versions()
	f.ok(f.submit(other, id, publish("hello")).err)
	f.ok(f.submit(other, id, hire("eve", "publish", "read_chart")).err)
	f.ok(f.submit(log, id, publish("hello")).err)
	var written []string
	for _, version := range versions() {
		if !slices.Contains(before, version) {
			written = append(written, strings.Fields(version)[0])
		}
	}
	f.same("the rows that a new grant wrote", written, []string{"workers", "grants"})
}

// During a rolling upgrade, a hub that predates the tables appends events and leaves the tables and chart_sequence alone.
func TestWhatAnEarlierHubWritesReachesTheChartsTables(t *testing.T) {
	t.Parallel()
	f := setup(t)
	for name, next := range map[string]func(*eventlog.Log, string){
		"by a view":       func(log *eventlog.Log, id string) { f.state(log, id) },
		"by a write":      func(log *eventlog.Log, id string) { f.ok(f.submit(log, id, publish("hello")).err) },
		"by FillCharts":   func(log *eventlog.Log, _ string) { f.ok(log.FillCharts(f.ctx)) },
		"from a snapshot": func(_ *eventlog.Log, id string) { f.state(f.open(), id) },
	} {
		f.each(name, func(f fixture) {
			log, earlier := f.open(), f.open(func(c *eventlog.Config) { c.SnapshotEvery = 1 })
			id := f.create(log)
			reached := f.state(log, id).Sequence
			f.ok(f.submit(earlier, id, hire("eve", "publish")).err)
			want := listed(f.state(earlier, id).Chart())
			f.exec("UPDATE workers SET name = 'fired' WHERE org_id = $1 AND name = 'eve'", id)
			f.exec("DELETE FROM grants WHERE org_id = $1 AND worker = 'eve'", id)
			f.exec("UPDATE orgs SET chart_sequence = $2 WHERE org_id = $1", id, reached)

			next(log, id)
			f.same("the tables", f.storedChart(id), want)
			f.same("the orgs that are behind", f.column("SELECT org_id FROM orgs WHERE chart_sequence <> sequence"), []string{})
		})
	}
}

func TestADamagedOrgDoesNotKeepAnothersChartEmpty(t *testing.T) {
	t.Parallel()
	f := setup(t)
	log := f.open()
	damaged, whole := f.create(log), f.create(log)
	f.ok(f.submit(log, whole, hire("eve")).err)
	want := f.storedChart(whole)
	f.unfillChart(damaged)
	f.unfillChart(whole)
	f.exec("DELETE FROM events WHERE org_id = $1 AND sequence = 2", damaged)
	f.ok(f.open().FillCharts(f.ctx))
	f.same("the tables", f.storedChart(whole), want)
}

// The page's first block of SQL makes a reader, its last removes it, and those between are queries for it to run.
func TestTheManualsSQLGivesOneOrgToReadOnly(t *testing.T) {
	t.Parallel()
	f := setup(t)
	log := f.open()
	id, other := f.create(log), f.create(log)
	f.ok(f.submit(log, id, hire("eve", "publish")).err)
	f.exec("UPDATE orgs SET name = 'acme' WHERE org_id = $1", id)
	page, err := os.ReadFile("../../../docs/reference/sql.md")
	f.ok(err)
	var blocks []string
	for _, match := range regexp.MustCompile("(?s)```sql\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		blocks = append(blocks, match[1])
	}
	f.exec(blocks[0])
	config := f.owner.Config()
	config.User, config.Password = "acme_reader", "choose-a-password"
	reader, err := pgx.ConnectConfig(f.ctx, config)
	f.ok(err)
	asReader := fixture{t, f.ctx, f.store, reader}

	for _, query := range blocks[1 : len(blocks)-1] {
		asReader.exec(query)
	}
	asReader.exec("SET wheelhouse.org = '" + other + "'")
	for _, table := range append([]string{"orgs"}, chartTables...) {
		f.same("the orgs in "+table, asReader.column("SELECT DISTINCT org_id FROM "+table), []string{id})
	}
	for _, sql := range []string{"DELETE FROM grants", "SELECT * FROM secrets", "SELECT * FROM events", "SELECT * FROM org_heads()", "SET ROLE wheelhouse_app"} {
		_, err := reader.Exec(f.ctx, sql)
		if failure, ok := errors.AsType[*pgconn.PgError](err); !ok || failure.Code != "42501" {
			t.Errorf("%s gave %v, want permission denied", sql, err)
		}
	}
	f.ok(reader.Close(f.ctx))
	f.exec(blocks[len(blocks)-1])

	for _, table := range chartTables {
		_, section, _ := strings.Cut(string(page), "### `"+table+"`")
		section, _, _ = strings.Cut(section, "\n#")
		for _, column := range f.column("SELECT attname::text FROM pg_attribute WHERE attrelid = $1::text::regclass AND attnum > 0 AND attname NOT IN ('org_id', 'doc')", table) {
			if !strings.Contains(section, "`"+column+"`") {
				t.Errorf("the page does not describe %s.%s", table, column)
			}
		}
	}
}
