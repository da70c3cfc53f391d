package worker

import (
	"context"
	"errors"
	"fmt"
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/pathspec"
	"wheelhouse/internal/execution/git"
)

// maxFiles is the API's limit on Result.files.
const maxFiles = 200

// changes reports what some work changed, and returns an ending if it may not change that.
func (j *job) changes(ctx context.Context, base, commit string) ([]git.Change, error) {
	if commit == base {
		return nil, nil
	}
	changes, err := j.pod.mirror.Changes(ctx, base, commit)
	if err != nil {
		return nil, err
	}
	if len(changes) > 0 {
		j.keepPatch(ctx, base, commit)
	}
	allowed := j.task.GetPart().GetFiles()
	var protected, outside []string
	for _, change := range changes {
		if len(j.result.Files) < maxFiles {
			j.result.Files = append(j.result.Files, j.redactor.String(change.Path))
		}
		if pathspec.Match(j.assignment.GetPod().GetProtected(), change.Path) {
			protected = append(protected, change.Path)
		} else if len(allowed) > 0 && !pathspec.Match(allowed, change.Path) {
			outside = append(outside, change.Path)
		}
	}
	switch _, err = j.submodules(ctx, base, commit); {
	case len(protected) > 0:
		return nil, &ending{outcome: v1.Result_worker_failed, detail: "the work changes what the pod protects: " + some(protected)}
	case len(outside) > 0:
		return nil, &ending{outcome: v1.Result_worker_failed, detail: fmt.Sprintf("the work changes %s, and the task may change only %s", some(outside), some(allowed))}
	case errors.Is(err, git.ErrNoCommit):
		return nil, &ending{outcome: v1.Result_worker_failed, detail: err.Error()}
	}
	return changes, err
}

// some lists the first few of some names.
func some(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
