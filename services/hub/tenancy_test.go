package hub_test

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"github.com/jackc/pgx/v5"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org/orgtest"
)

// tablesWith names the tables of the catalogue that hold a text, as text or as bytes.
func (o tenant) tablesWith(text string) (holding []string) {
	conn := must(pgx.Connect(o.ctx, o.hub.DatabaseURL))
	defer conn.Close(o.ctx)
	tables := must(conn.Query(o.ctx, "SELECT tablename FROM pg_tables WHERE schemaname = current_schema() ORDER BY 1"))
	for _, table := range must(pgx.CollectRows(tables, pgx.RowTo[string])) {
		sql := fmt.Sprintf("SELECT EXISTS (SELECT FROM %s t WHERE strpos(t::text, $1) > 0 OR strpos(t::text, $2) > 0)", table)
		if must(pgx.CollectOneRow(must(conn.Query(o.ctx, sql, text, hex.EncodeToString([]byte(text)))), pgx.RowTo[bool])) {
			holding = append(holding, table)
		}
	}
	return holding
}

// busy gives the org a secret, a running task, a transcript, a delivery and a snapshot, and returns the activation.
func (o tenant) busy() *v1.Assignment {
	o.setHookSecret()
	o.edit(func(c *v1.Chart) { orgtest.Named(c.Workers, "coder").Secrets = map[string]string{"KEY": "hook"} })
	o.keyed("the same key").dm("ann", "For "+o.name)
	o.submit("coder")
	a := o.claim()
	o.transcribe(a, "Working for "+o.name)
	must(o.Log.RebuildLog(o.ctx, &v1.RebuildLogRequest{}))
	return a
}

func TestOrgsWithTheSameNamesShareNothing(t *testing.T) {
	acme := startTenant(t)
	defer acme.rescue()
	orgs := []tenant{acme, acme.neighbour("globex")}
	runs := []*v1.Assignment{orgs[0].busy(), orgs[1].busy()}
	for i, o := range orgs {
		own, theirs := runs[i], runs[1-i]
		o.same("the assignment", []string{own.Trigger.Task.Text, own.Secrets["KEY"]}, []string{"Fix " + o.name, "hook-secret-of-" + o.name})
		o.same("direct messages", bodiesOf(o.read("direct.ann")), []string{"For " + o.name})
		o.same("the transcript", bodiesOf(o.read("transcript.coder")), []string{"Working for " + o.name})
		o.same("money held", o.status().Pods[0].ReservedNanos, orgtest.Price)

		missing := o.refused(connect.CodeNotFound, "no ")
		missing(o.Tasks.GetTask(o.ctx, &v1.GetTaskRequest{Id: theirs.Activation.Task}))
		missing(o.Tasks.CancelActivation(o.ctx, &v1.CancelActivationRequest{Id: theirs.Activation.Id}))
		missing(o.Streams.ListMessages(o.ctx, &v1.ListMessagesRequest{Source: &v1.ListMessagesRequest_Activation{Activation: theirs.Activation.Id}}))
		missing(o.Streams.GetBlob(o.ctx, &v1.GetBlobRequest{Hash: orgs[1-i].read("transcript.coder")[0].BodyBlob}))
		o.same("a result for the other org is accepted", o.finish(theirs, v1.Result_passed, func(req *v1.FinishActivationRequest) { req.Org = o.id }), false)
		forged := o.with(strings.Replace(own.Token, own.OrgId+"."+own.Activation.Id, theirs.OrgId+"."+theirs.Activation.Id, 1))
		o.refused(connect.CodeUnauthenticated, "not known")(forged.Access.GetCaller(o.ctx, &v1.GetCallerRequest{}))
	}
}

func TestNoSecretOrTokenIsStored(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	a := o.busy()
	o.set("github_webhook_secret", "a-secret-setting")
	o.deliver(hookPost{})
	repeated := o.keyed("token").as("boss").token
	o.same("a repeated token", o.keyed("token").as("boss").token, repeated)
	o.same("tables with a transcript's text", o.tablesWith("Working for acme"), []string{"blobs"})
	for _, secret := range []string{a.Secrets["KEY"], "a-secret-setting", o.token, repeated, a.Token, o.hub.OperatorToken, o.hub.ServiceToken("worker")} {
		o.same("tables with "+secret, o.tablesWith(secret), []string(nil))
	}
}

func TestADeletedOrgLeavesNothingAndFreesItsName(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	other := o.secondHub(true)
	a, open := o.busy(), other.tail(&v1.TailMessagesRequest{})
	must(other.hub.Operator.Orgs.GetOrg(o.ctx, &v1.GetOrgRequest{Org: "acme"}))
	erase := func() { must(o.hub.Operator.Orgs.DeleteOrg(o.keyed("delete").ctx, &v1.DeleteOrgRequest{Org: "acme"})) }
	erase()
	o.same("tables with its id", o.tablesWith(o.id), []string(nil))
	o.refused(connect.CodeUnauthenticated, "token")(open.next())
	o.same("the lease is held", o.renew(a, a.Activation.Sequence), false)

	heir := other.neighbour("acme")
	erase()
	o.same("the new org's messages, after a repeat of the delete", len(heir.read("direct.ann")), 0)
	for _, old := range []tenant{o, other, o.with(a.Token)} {
		o.refused(connect.CodeUnauthenticated, "token")(old.Streams.ListMessages(o.ctx, onStream("general")))
	}
}

func TestADamagedOrgHoldsUpNoOther(t *testing.T) {
	damaged := startTenant(t)
	defer damaged.rescue()
	sound := damaged.neighbour("globex")
	damaged.submit("")
	damaged.submit("")
	damaged.claim()
	conn := must(pgx.Connect(t.Context(), damaged.hub.DatabaseURL))
	defer conn.Close(t.Context())
	must(conn.Exec(t.Context(), "UPDATE orgs SET sequence = sequence + 1 WHERE name = 'acme'"))
	damaged.refused(connect.CodeDataLoss, "is missing")(damaged.Log.VerifyLog(t.Context(), &v1.VerifyLogRequest{}))

	sound.dm("boss", "one")
	sound.dm("coder", "two")
	for range 2 {
		sound.same("whose work starts", sound.claim().OrgId, sound.id)
	}
	if _, err := sound.hub.Service("worker").Worker.AbandonActivations(t.Context(), &v1.AbandonActivationsRequest{Host: "host"}); err != nil {
		t.Errorf("a restarted worker service is told: %v", err)
	}
	must(sound.hub.Operator.Orgs.DeleteOrg(t.Context(), &v1.DeleteOrgRequest{Org: "acme"}))
}
