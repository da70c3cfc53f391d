package worker

import (
	"context"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/telemetry"
)

// runWatched is run with a span, and with a panic reported as a crash. The hub parks work that keeps crashing.
func (j *job) runWatched(ctx context.Context) (report *v1.FinishActivationRequest) {
	org, activation := j.assignment.GetOrgId(), j.assignment.GetActivation()
	j.span = telemetry.Activation(org, activation.GetTask(), activation.GetId()).Child("work")
	defer j.span.End()
	telemetry.BusySlots.Add(1)
	defer telemetry.BusySlots.Add(-1)

	err := telemetry.Guard(func() error { report = j.run(ctx); return nil })
	if err == nil {
		return report
	}
	j.span.Fail("panic")
	j.host.config.Logger.Error("an activation crashed", "org", org, "activation", activation.GetId(), "error", j.redactor.String(err.Error()))
	// Its working copies may be in any state, so none is kept for another job.
	for _, slot := range j.slots {
		j.remains = append(j.remains, j.host.folders.discard(slot.dir))
	}
	// What it spent is unknown. With no settlements, all that it still holds is charged.
	return &v1.FinishActivationRequest{
		Org: org, Activation: activation.GetId(), Fence: activation.GetSequence(),
		Result: &v1.Result{Outcome: v1.Result_crashed, Detail: "the worker service failed on it; the service's log has the cause"},
	}
}

// survive, deferred, keeps a panic before or after a job from ending the process. A lease that is left expires.
func (s *Service) survive(assignment *v1.Assignment) {
	if cause := recover(); cause != nil {
		s.Logger.Error("an activation crashed", "org", assignment.GetOrgId(), "activation", assignment.GetActivation().GetId(), "error", telemetry.Panicked(cause))
	}
}
