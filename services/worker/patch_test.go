package worker

import (
	"strings"
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/evidence"
)

// The console knows a cut patch by this line.
const patchCut = "\n\\ The rest of this patch is left out.\n"

func TestAFailedAttemptKeepsABoundedPatch(t *testing.T) {
	t.Parallel()
	f := setup(t, project)
	got := f.run(f.assign("echo $WHEELHOUSE_TOKEN > a.txt; seq 200000 > z.txt", addsUp, "")).is(v1.Result_check_failed, v1.Result_none, "")
	if len(got.GetArtifacts()) != 1 || got.GetArtifacts()[0].GetContentType() != evidence.PatchType {
		t.Fatalf("there are %d artifacts, and the patch should be the only one", len(got.GetArtifacts()))
	}
	patch := string(got.GetArtifacts()[0].GetContent())
	if !strings.Contains(patch, "\ndiff --git a/a.txt b/a.txt\n") || !strings.Contains(patch, "\n+[redacted]\n") ||
		!strings.HasSuffix(patch, patchCut) || len(patch) > 512<<10+len(patchCut) {
		t.Errorf("the patch has %d bytes:\n%.400s", len(patch), patch)
	}
}
