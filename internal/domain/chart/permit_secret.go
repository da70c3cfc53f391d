package chart

import (
	"maps"
	"slices"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// reach is what a worker can do with a secret: read it or, with a url, only have it sent there, for one tool or for all.
// A model's key is none: any worker may call the catalogue's models, at their price, and none sees the key.
type reach struct{ secret, url, tool string }

func (r reach) covers(other reach) bool {
	return r.secret == other.secret && (r.url == "" || r.url == other.url && (r.tool == "" || r.tool == other.tool))
}

// reachOf takes a worker that may be nil.
func (x *index) reachOf(worker *v1.Worker) []reach {
	var all []reach
	for _, secrets := range []map[string]string{worker.GetSecrets(), x.podOf(worker).GetSecrets()} {
		for _, secret := range slices.Sorted(maps.Values(secrets)) {
			all = append(all, reach{secret: secret})
		}
	}
	for _, server := range ServersOf(worker) {
		if server.Secret == "" {
			continue
		}
		if len(server.Tools) == 0 {
			all = append(all, reach{server.Secret, server.Url, ""})
		}
		for _, tool := range server.Tools {
			all = append(all, reach{server.Secret, server.Url, tool})
		}
	}
	return all
}

// beyond returns the parts of want that no part of have covers.
func beyond(want, have []reach) []reach {
	return slices.DeleteFunc(slices.Clone(want), func(w reach) bool {
		return slices.ContainsFunc(have, func(h reach) bool { return h.covers(w) })
	})
}

// gains judges what each worker comes to hold, be it by its own entry or by its position's joining a pod.
func (e *edit) gains() error {
	for _, is := range e.after.Workers {
		was := e.was.workers[is.Name]
		secrets := beyond(e.is.reachOf(is), e.was.reachOf(was))
		if more := e.lacks(without(is.Grants, was.GetGrants()), secrets); more != "" {
			return e.deny("give %s %s, which it does not hold itself", is.Name, more)
		}
	}
	return nil
}

// login returns the provider whose login of the host's a worker runs with, or zero.
func (x *index) login(worker *v1.Worker) v1.Model_Provider {
	if model := x.models[AgentOf(worker).GetModel()]; model.GetLane() == v1.Model_subscription {
		return model.Provider
	}
	return 0
}

// bringsCode reports whether an agent runs commands that its entry names.
func bringsCode(worker *v1.Worker) bool {
	return worker.Startup != "" || AgentOf(worker).GetProgram() != "" ||
		slices.ContainsFunc(ServersOf(worker), func(s *v1.McpServer) bool { return s.Run != "" })
}
