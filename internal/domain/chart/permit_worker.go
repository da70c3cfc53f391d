package chart

import (
	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

func (e *edit) workers() error {
	for _, name := range keysOfBoth(e.was.workers, e.is.workers) {
		if was, is := e.was.workers[name], e.is.workers[name]; !equal(was, is) {
			if err := e.worker(name, was, is); err != nil {
				return err
			}
		}
	}
	return nil
}

// worker judges a hire (was is nil), a firing (is is nil) or a change.
func (e *edit) worker(name string, was, is *v1.Worker) error {
	if isPerson(was) != isPerson(is) {
		return e.deny("hire or fire a person, such as %s", name)
	}
	if e.becomesReviewer(is) {
		return e.deny("make %s an advisor of its own pod, %s, who would review its work", name, e.pod.Name)
	}
	if was != nil {
		if onlyGainedGrants(was, is) {
			return nil
		}
		if why := e.whyProtected(was); why != "" {
			return e.deny("change or fire %s: %s", name, why)
		}
		if onlyIdentityOrGrantsChanged(was, is) {
			return nil
		}
	}
	return e.run(name, was, is)
}

// reviews reports whether a worker of one chart, which may be nil, is an advisor to whom the editing worker's pod gives work to review.
func (e *edit) reviews(x *index, worker *v1.Worker) bool {
	return worker.GetAdvisor() && e.pod != nil && e.pod.Review != v1.Pod_never && x.podOf(worker).GetName() == e.pod.Name
}

func (e *edit) becomesReviewer(worker *v1.Worker) bool {
	return e.reviews(e.is, worker) && !e.reviews(e.was, e.was.workers[worker.Name])
}

// run judges an edit that decides what code runs, where, or at what price.
func (e *edit) run(name string, was, is *v1.Worker) error {
	from, to := e.was.podOf(was).GetName(), e.is.podOf(is).GetName()
	switch {
	case was != nil && e.outside(from), is != nil && e.outside(to):
		return e.deny("hire, fire, move or set up %s outside its own pod, %s", name, e.pod.Name)
	case is == nil:
		return nil
	case was != nil && was.Position != is.Position && (name == e.by.Name || from != "" && from != to):
		return e.deny("move %s to position %s", name, is.Position)
	case e.is.login(is) != 0 && e.is.login(is) != e.was.login(e.by) && runsOwnCommands(is):
		return e.deny("give %s a start-up script, a program or a server's command, which would run with the host's login", name)
	}
	if err := e.spending(was, is); err != nil {
		return err
	}
	// Whoever holds a position gets its messages and its work.
	if is.Position != was.GetPosition() && is.Position != e.by.Position {
		if why := e.whyPositionProtected(is.Position); why != "" {
			return e.deny("put %s in position %s: there %s", name, is.Position, why)
		}
	}
	return nil
}

// onlyGainedGrants reports whether a worker lost no grant and is otherwise as it was.
func onlyGainedGrants(was, is *v1.Worker) bool {
	return is != nil && was.Identity == is.Identity && len(without(was.Grants, is.Grants)) == 0 && onlyIdentityOrGrantsChanged(was, is)
}

// onlyIdentityOrGrantsChanged reports whether a worker runs as it did. A change to any other field, also one that is
// added later, counts as a change to how it runs.
func onlyIdentityOrGrantsChanged(was, is *v1.Worker) bool {
	if is == nil {
		return false
	}
	is = proto.CloneOf(is)
	is.Identity, is.Grants = was.Identity, was.Grants
	return equal(was, is)
}
