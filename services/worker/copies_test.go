package worker

import (
	"path/filepath"
	"strings"
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/services/worker/host"
)

// survey prints all that a command can learn of its working copy.
const survey = `find . -path ./.git -prune -o -exec ls -ldn {} + | awk '{ print $1, $9, $11 }'; find . -path ./.git -prune -o -type f -exec cksum {} + | sort
git status --short --ignored; git log --all --format=%s; git config --local --list; ls .git; git fsck --unreachable --no-progress 2>&1`

func TestAUsedCopyIsTheSameAsANewOne(t *testing.T) {
	t.Parallel()
	files := map[string]string{".gitignore": "*.o\n", "keep/same": "same\n", "a/b/c": "c\n", "a/d": "d\n"}
	f := setup(t, files)
	if !host.CanReuseCopies(f.dir) {
		t.Skip("working copies are not used again on this file system")
	}
	// look runs a script in the pod's copy for checks, and returns what it printed.
	look := func(script string) string {
		a := f.assign("", "", "")
		a.Activation.Cause, a.Worker, a.Trigger.Task, a.ProbeCheck = v1.Activation_probe, nil, nil, "("+script+"); exit 1"
		return f.run(a).is(v1.Result_check_failed, v1.Result_none, "").GetOutput()
	}
	const identify = "ls -i keep/same; date -r keep/same +%s.%N"
	fresh, first := look(survey), look(identify)
	for _, meddling := range []string{
		"cp -p a/d $TMPDIR/d; echo x > a/d; touch -r $TMPDIR/d a/d",
		"echo x > a/d; git update-index --assume-unchanged a/d; touch x.o; mkdir a/empty; git init -q a/b",
		"rm -r a/b; ln -s ../keep a/b; chmod +x a/d",
		"mv a $TMPDIR/a; mkdir -p z/z; chmod 0 z/z z",
		"chmod 500 a/b",
		"git config core.fsmonitor 'touch hooked'; mkdir .git/hooks; echo secret > s; git add s; git commit -qm Planted; git tag planted",
		"chmod u+w .git/objects/pack/*; echo >> $(ls .git/objects/pack/*.pack)",
		"rm -rf .git; ln -s keep .git",
	} {
		look(meddling)
		if got := look(survey); got != fresh {
			t.Errorf("after %s, the copy is\n%s\nwant\n%s", meddling, got, fresh)
		}
	}
	if got := look(identify); got != first {
		t.Errorf("an untouched file was checked out again: %s, and then %s", first, got)
	}

	if look("chmod 0 ."); look(survey) != fresh {
		t.Error("a copy that was locked is not as new")
	}
	for _, work := range []string{"rm -r a; ln -s keep a", "rm a/d; mkdir a/d; touch a/d/e", "echo '* eol=crlf' > .gitattributes"} {
		f.run(f.assign(work, "", "true")).is(v1.Result_passed, v1.Result_none, "")
		if got := look(survey); got != fresh {
			t.Errorf("after checking %s, the copy is\n%s\nwant\n%s", work, got, fresh)
		}
	}
	f.host.Folders.DropIdle(0)
	if left, _ := filepath.Glob(filepath.Join(f.dir, "orgs/*/*/*/copies/*")); len(left) > 0 || !strings.Contains(fresh, "./a/b/c") {
		t.Errorf("left behind: %v, having seen\n%s", left, fresh)
	}
}
