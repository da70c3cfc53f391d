package worker

import (
	"context"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/redact"
)

// The console knows the patch by its type, which no file that a worker leaves is given, and a cut one by its last line.
const (
	patchType = "text/x-wheelhouse-patch"
	patchCut  = "\n\\ The rest of this patch is left out.\n"
	maxPatch  = 512 << 10
)

// keepPatch adds what some work changed to the report's artifacts, whether or not it goes on to pass.
func (j *job) keepPatch(ctx context.Context, base, commit string) {
	patch, err := j.show(ctx, base, commit, redact.NewBuffer(maxPatch+1, 0))
	if err != nil {
		j.transcript.Notef("The patch is not kept: %v", err)
		return
	}
	if len(patch) > maxPatch {
		patch, _ = redact.Cut(patch, maxPatch)
		patch += patchCut
	}
	j.report.Artifacts = append(j.report.Artifacts, &v1.Upload{Name: "changes.patch", ContentType: patchType, Content: []byte(patch)})
}
