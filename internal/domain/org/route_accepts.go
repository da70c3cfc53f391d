package org

import (
	"slices"
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/domain/filter"
	"wheelhouse/internal/domain/routing"
)

// pool returns the workers among whom the router looks for the tasks of a group.
func (ix *index) pool(group taskGroup) []*v1.Worker {
	if group.position != "" {
		return ix.holders(group.position, group.assignee)
	}
	return ix.podAIs[group.pod]
}

// accepting names the workers that take a task's next attempt. A task that was given by name is taken whatever it is.
func (ix *index) accepting(group taskGroup, task *v1.Task, failures int) string {
	pool := ix.pool(group)
	if task.Part != nil {
		if takers, decided := ix.takers(task, failures); decided {
			return strings.Join(chart.Names(takers), " ")
		}
	}
	hasBuilder := slices.ContainsFunc(pool, func(w *v1.Worker) bool { return !w.Advisor && !onlyLooks(w) })
	var takers []string
	for _, worker := range pool {
		suits := !(worker.Advisor && hasBuilder) && (!onlyLooks(worker) || task.AnswerOnly || ix.state.Pods[task.Pod].GetRepo() == "")
		if task.Position != "" || suits && accepts(worker.Accepts, task) {
			takers = append(takers, worker.Name)
		}
	}
	return strings.Join(takers, " ")
}

// onlyLooks reports whether a worker runs steps, and so can report on an application but never change it.
func onlyLooks(w *v1.Worker) bool { return w.GetBrowser() != nil || w.GetDesktop() != nil }

func accepts(rule *v1.Accepts, task *v1.Task) bool {
	among := func(wanted []string, have ...string) bool {
		return len(wanted) == 0 || slices.ContainsFunc(wanted, func(w string) bool {
			return slices.ContainsFunc(have, func(h string) bool { return strings.EqualFold(w, h) })
		})
	}
	if !among(rule.GetDomains(), task.Domain) || !among(rule.GetLabels(), task.Labels...) {
		return false
	}
	if rule.GetWhen() == "" {
		return true
	}
	matched, err := filter.MatchTask(rule.When, task)
	return err == nil && matched
}

// domainOf returns a task's domain, which it works out from the text if none is given.
func (s *State) domainOf(pod, given, text string, labels []string) string {
	given = strings.ToLower(strings.TrimSpace(given))
	if given != "" {
		return given
	}
	known := s.model(pod).Domains()
	for _, worker := range s.index().podAIs[pod] {
		known = append(known, worker.Accepts.GetDomains()...)
	}
	return routing.InferDomain(cut(text, inlineBytes), labels, known)
}
