package worker

import (
	"cmp"
	"context"
	"errors"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/git"
)

// Any host may take the next step of work on a remote repository, so a commit that is on none of its branches is put where the
// others find it: under a ref of the remote's or, if the remote will not take it, in the hub.

const (
	// searches is how often a goal's commit is looked for before it counts as lost. Another host may have it.
	searches = 5
	// maxPack is the limit of FinishActivationRequest.pack.
	maxPack = 8 << 20
)

// obtain brings one of a goal's commits into the mirror. If it is lost, the job ends with the given outcome.
func (j *job) obtain(ctx context.Context, commit string, ifLost v1.Result_Outcome) error {
	err := j.find(ctx, commit)
	if errors.Is(err, git.ErrNoCommit) && j.task.GetInterruptions() >= searches-1 {
		return &ending{outcome: ifLost, detail: "a commit is lost: " + err.Error()}
	}
	return err
}

// find brings a commit into the mirror, from the repository or from the assignment's pack.
func (j *job) find(ctx context.Context, commit string) error {
	origin, err := j.origin(ctx)
	if err != nil {
		return err
	}
	part, packed := j.task.GetPart(), j.assignment.GetPacked()
	branch := cmp.Or(part.GetBaseBranch(), j.task.GetFix().GetBranch(), j.assignment.GetPod().GetBase())
	if commit != packed.GetCommit() || len(j.assignment.GetPack()) == 0 || j.pod.mirror.Kept(ctx, commit) {
		return j.pod.mirror.Obtain(ctx, origin, part.GetGoal(), branch, commit)
	}
	if err := j.pod.mirror.Obtain(ctx, origin, part.GetGoal(), branch, packed.GetBaseCommit()); err != nil {
		return err
	}
	return j.pod.mirror.Unpack(ctx, j.assignment.GetPack(), commit)
}

// share lets other hosts review and merge a build.
func (j *job) share(ctx context.Context, base, commit string) {
	origin, err := j.origin(ctx)
	if err == nil {
		err = j.pod.mirror.Share(ctx, origin, j.task.GetPart().GetGoal(), commit)
	}
	if err != nil {
		j.transcript.Notef("The repository did not take %.12s: %v", commit, err)
		j.pack(ctx, base, commit)
	}
}

// pack sends a commit to the hub with the report.
func (j *job) pack(ctx context.Context, base, commit string) {
	var err error
	if j.report.Pack, err = j.pod.mirror.Pack(ctx, base, commit, maxPack); err != nil {
		j.transcript.Notef("Only this host has %.12s: %v", commit, err)
	}
}

func (j *job) unshare(ctx context.Context) {
	origin, err := j.origin(ctx)
	if err == nil {
		err = j.pod.mirror.Unshare(ctx, origin, j.task.GetPart().GetGoal())
	}
	if err != nil {
		j.transcript.Notef("The goal's refs are left in the repository: %v", err)
	}
}
