package org

import (
	"cmp"
	"fmt"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// MessageWaits says who has yet to take up a message, and what each waits for.
func (s *State) MessageWaits(p *v1.MessagePublished, now time.Time) []string {
	var waits []string
	for _, to := range p.Recipients {
		occupants := s.index().occupants[to.Position]
		if len(occupants) == 0 && s.Positions[to.Position] != nil && s.hasUnread(to.Position) {
			waits = append(waits, fmt.Sprintf("position %s is vacant; hire a worker into it", to.Position))
		}
		for _, worker := range occupants {
			workerState := s.WorkerStates[worker.Name]
			if workerState.Read >= p.Message.Sequence || !s.isFor(worker, MailboxEntry{Position: to.Position, Worker: to.Worker, Sequence: p.Message.Sequence}) {
				continue
			}
			switch {
			case isPerson(worker):
				waits = append(waits, worker.Name+" has not read it; it is in `wheelhouse inbox`")
			case s.Activations[workerState.Activation].GetThrough() >= p.Message.Sequence:
				waits = append(waits, fmt.Sprintf("%s is working on it, in %s", worker.Name, workerState.Activation))
			case workerState.Activation != "":
				waits = append(waits, fmt.Sprintf("%s is busy with %s, and gets it afterwards", worker.Name, workerState.Activation))
			default:
				waits = append(waits, worker.Name+" has not started on it: "+cmp.Or(s.mailWait(worker, now), s.startWait(s.podOf(worker))).reason)
			}
		}
	}
	if chain := p.Message.Chain; s.isCapped(chain) {
		waits = append(waits, fmt.Sprintf("its chain was stopped because %s; run `wheelhouse chain resume %d`", s.Chains[chain.Root].Capped.Reason, chain.Root))
	}
	return waits
}
