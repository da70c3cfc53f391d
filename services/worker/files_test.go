package worker

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/evidence"
)

func TestArtifacts(t *testing.T) {
	t.Parallel()
	f := setup(t, project)
	got := f.run(f.assign(
		fix+`; cd $WHEELHOUSE_ARTIFACTS; printf '\211PNG\0' > shot.png; echo $WHEELHOUSE_TOKEN > log.txt
		ln -s $WHEELHOUSE_TEXT_FILE link; mkfifo pipe; truncate -s 17M huge`,
		`sh add.sh 2 3 > $WHEELHOUSE_ARTIFACTS/sum.txt; `+addsUp, "",
	)).is(v1.Result_passed, v1.Result_check, "")
	kept := map[string]string{}
	for _, upload := range got.GetArtifacts() {
		kind, _, _ := strings.Cut(upload.GetContentType(), ";")
		if kind != evidence.PatchType {
			kept[upload.GetName()] = kind + " " + string(upload.GetContent())
		}
	}
	want := map[string]string{"shot.png": "image/png \x89PNG\x00", "log.txt": "text/plain [redacted]\n", "check/sum.txt": "text/plain 5\n"}
	if diff := cmp.Diff(want, kept); diff != "" || !strings.Contains(got.transcript, "huge, link, pipe") {
		t.Errorf("%s\n%s", diff, got.transcript)
	}
}

func TestNotesOutlastAnActivation(t *testing.T) {
	t.Parallel()
	f := setup(t, project)
	say := func(run string) string {
		a := f.assign("cd $WHEELHOUSE_NOTES; "+run, "", "")
		a.Pod.Repo = ""
		return f.run(a).GetAnswer()
	}
	say("mkdir a; echo $WHEELHOUSE_TOKEN > a/b; echo 1 > gone; echo small > grows; touch empty; ln -s $WHEELHOUSE_TEXT_FILE link; exit 1")
	say("rm gone; echo more >> a/b; truncate -s 9M grows")
	if got := say("ls; cat a/b grows"); got != "a\nempty\ngrows\n[redacted]\nmore\nsmall\n" {
		t.Errorf("the notes are %q", got)
	}
}
