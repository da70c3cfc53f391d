package hub_test

import (
	"testing"

	"connectrpc.com/connect/v2"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/wire/client"
)

const localRepo = "/srv/shop"

// machine plays a worker host, which finds the same at every path.
type machine struct {
	tenant
	calls *client.Client
	name  string
	found *v1.Finding
}

func (o tenant) machine(name string, found *v1.Finding) machine {
	return machine{o, o.hub.Service("worker"), name, found}
}

func (m machine) report() {
	must(m.calls.Worker.ReportHost(m.ctx, &v1.ReportHostRequest{Host: m.name}))
}

func (m machine) take() *v1.Assignment {
	m.route()
	request := &v1.ClaimActivationsRequest{Host: m.name}
	reply := must(m.calls.Worker.ClaimActivations(m.ctx, request))
	if len(reply.Assignments) == 0 && len(reply.Paths) > 0 {
		request.Findings = map[string]*v1.Finding{reply.Paths[0]: m.found}
		reply = must(m.calls.Worker.ClaimActivations(m.ctx, request))
	}
	return append(reply.Assignments, nil)[0]
}

func (m machine) getsNothing() {
	m.Helper()
	m.same("what "+m.name+" gets", m.take().GetActivation().GetId(), "")
}

func (m machine) does(task string) {
	m.Helper()
	a := m.take()
	m.same("the task that "+m.name+" gets", a.GetActivation().GetTask(), task)
	m.finish(a, v1.Result_passed)
}

func TestALocalPathPinsItsPod(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	o.set("concurrency", "1")
	must(o.hub.Operator.Hosts.SetAllowance(o.ctx, &v1.SetAllowanceRequest{Allowance: &v1.Allowance{Paths: []string{localRepo}}}))
	o.edit(func(c *v1.Chart) {
		c.Pods[0].Repo = localRepo
		c.Pods = append(c.Pods, &v1.Pod{Name: "free"})
		c.Positions = append(c.Positions, &v1.Position{Name: "free", Role: c.Roles[0].Name, Pod: "free"})
		c.Workers = append(c.Workers, &v1.Worker{Name: "roamer", Position: "free", Runtime: &v1.Worker_Shell{Shell: &v1.Shell{Run: "true"}}})
	})
	bare, clone := o.machine("bare", &v1.Finding{Problem: "no such folder"}), o.machine("clone", &v1.Finding{Fingerprint: "other"})
	home, reborn := o.machine("home", &v1.Finding{Fingerprint: "same"}), o.machine("reborn", &v1.Finding{Fingerprint: "same"})

	first := o.submit("coder")
	bare.getsNothing()
	o.says(o.task(first).Reason, "on bare: no such folder")
	home.does(first)

	second := o.submit("coder")
	clone.getsNothing()
	o.says(o.task(second).Reason, "waiting for worker host home")
	bare.does(o.submit("roamer"))
	reborn.report()
	reborn.does(second) // The hub has never heard from home.

	third := o.submit("coder")
	home.getsNothing()
	move := func(host string) (any, error) {
		return o.Hosts.PinPod(o.ctx, &v1.PinPodRequest{Pod: "backend", Host: host})
	}
	o.refused(connect.CodeNotFound, "reborn")(move("clone"))
	bare.report()
	must(move("bare"))
	bare.getsNothing()
	reborn.getsNothing()
	clone.report()
	must(move("clone"))
	clone.does(third)
	hosts := must(o.Hosts.ListHosts(o.ctx, &v1.ListHostsRequest{})).Hosts
	o.same("the pins", hosts[1].Pins, []*v1.Pin{{Pod: "backend", Path: localRepo, Host: "clone", Found: true, Fingerprint: "other"}})
}

func TestADedicatedHostHasOnlyItsOwnWork(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	other, token := o.neighbour("other"), must(o.Access.CreateToken(o.ctx, &v1.CreateTokenRequest{Host: true}))
	shared, own := o.machine("twin", new(v1.Finding)), machine{o, o.hub.Client(token.Value), "twin", new(v1.Finding)}

	foreign := other.submit("coder")
	own.getsNothing()
	theirs := shared.take()
	o.same("the shared host's task", theirs.Activation.Task, foreign)
	o.submit("coder")
	ours := shared.take()
	must(own.calls.Worker.AbandonActivations(o.ctx, &v1.AbandonActivationsRequest{Host: "twin"}))
	for _, a := range []*v1.Assignment{ours, theirs} {
		o.refused(connect.CodePermissionDenied, "token")(own.calls.Worker.RenewLease(o.ctx, &v1.RenewLeaseRequest{Org: a.OrgId, Activation: a.Activation.Id}))
		o.same("the shared host's result counts", o.finish(a, v1.Result_passed), true)
	}

	o.edit(func(c *v1.Chart) {
		c.Settings, c.Pods[0].Repo = map[string]string{"worker_hosts": "dedicated"}, localRepo
	})
	task := o.submit("coder")
	shared.getsNothing()
	o.says(o.task(task).Reason, "dedicated hosts")
	o.same("the allowance on its own host", own.take().GetAllowance(), &v1.Allowance{Paths: []string{localRepo}})

	must(o.Access.RevokeToken(o.ctx, &v1.RevokeTokenRequest{Id: token.Token.Id}))
	o.same("the task", o.task(task).Status, v1.Task_queued)
	o.refused(connect.CodeUnauthenticated, "revoked")(own.calls.Worker.ClaimActivations(o.ctx, &v1.ClaimActivationsRequest{Host: "twin"}))
	o.set("worker_hosts", "any")
	shared.getsNothing()
	o.says(o.task(task).Reason, "only the operator can allow")
}
