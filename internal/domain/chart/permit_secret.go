package chart

import (
	"maps"
	"slices"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// secretAccess is what a worker can do with a secret. Without a url it can read it. With one it can only have it sent
// there, for one tool or, if tool is empty, for all. Models' keys are not counted: any worker may call the
// catalogue's models, and none sees the key.
type secretAccess struct{ secret, url, tool string }

func (r secretAccess) covers(other secretAccess) bool {
	return r.secret == other.secret && (r.url == "" || r.url == other.url && (r.tool == "" || r.tool == other.tool))
}

// secretsOf returns a worker's access to secrets: its own, its pod's and its MCP servers'. The worker may be nil.
func (x *index) secretsOf(worker *v1.Worker) []secretAccess {
	var all []secretAccess
	for _, secrets := range []map[string]string{worker.GetSecrets(), x.podOf(worker).GetSecrets()} {
		for _, secret := range slices.Sorted(maps.Values(secrets)) {
			all = append(all, secretAccess{secret: secret})
		}
	}
	for _, server := range ServersOf(worker) {
		if server.Secret == "" {
			continue
		}
		if len(server.Tools) == 0 {
			all = append(all, secretAccess{server.Secret, server.Url, ""})
		}
		for _, tool := range server.Tools {
			all = append(all, secretAccess{server.Secret, server.Url, tool})
		}
	}
	return all
}

// notCovered returns the parts of want that no part of have covers.
func notCovered(want, have []secretAccess) []secretAccess {
	return slices.DeleteFunc(slices.Clone(want), func(w secretAccess) bool {
		return slices.ContainsFunc(have, func(h secretAccess) bool { return h.covers(w) })
	})
}

// gains denies an edit that gives any worker a grant or a secret that the editing worker lacks, whether by its own
// entry or by its position's joining a pod.
func (e *edit) gains() error {
	for _, is := range e.after.Workers {
		was := e.was.workers[is.Name]
		secrets := notCovered(e.is.secretsOf(is), e.was.secretsOf(was))
		if more := e.lacks(without(is.Grants, was.GetGrants()), secrets); more != "" {
			return e.deny("give %s %s, which it does not hold itself", is.Name, more)
		}
	}
	return nil
}

// login returns the provider whose subscription login on the host a worker uses, or zero if it uses none.
func (x *index) login(worker *v1.Worker) v1.Model_Provider {
	if model := x.models[AgentOf(worker).GetModel()]; model.GetLane() == v1.Model_subscription {
		return model.Provider
	}
	return 0
}

// runsOwnCommands reports whether an agent runs commands that its entry names.
func runsOwnCommands(worker *v1.Worker) bool {
	return worker.Startup != "" || AgentOf(worker).GetProgram() != "" ||
		slices.ContainsFunc(ServersOf(worker), func(s *v1.McpServer) bool { return s.Run != "" })
}
