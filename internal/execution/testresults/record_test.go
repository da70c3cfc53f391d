package testresults

import (
	"os"
	"strings"
	"testing"

	"wheelhouse/internal/execution/runtimes"
)

func TestACommandWithoutARunner(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	ran := p.run("echo hello; exit 3", Options{KeepGoing: true})
	left, err := os.ReadDir(p.site.Dir)
	if ran.code != 3 || ran.output != "hello\n" || len(ran.Runners)+len(ran.Tests)+len(left) > 0 || err != nil {
		t.Errorf("got %+v, and the working copy has %v (%v)", ran, left, err)
	}
}

func TestAMissingProgramStaysMissing(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	p.site.Setenv("PATH", p.site.Home)
	recording, err := Record(p.site, "true", Options{})
	if err != nil || strings.Contains(" "+strings.Join(recording.Env, " "), " PATH=") {
		t.Errorf("got %v, %v", recording.Env, err)
	}
}

func TestWhatARunLeavesIsUntrusted(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"elsewhere/go.1.jsonl": `{"id":"linked","status":"passed"}`})
	ran := p.run(`work=$PWD; cd "$`+folderVariable+`" && mkfifo go.pipe.jsonl && ln -s "$work/elsewhere/go.1.jsonl" go.link.jsonl &&
		cp go.link.jsonl unknown.1.jsonl &&
		printf '%s\n' junk '{"id":"a\u0000","status":"passed","file":"../x"}' '{"id":"b","status":"odd"}' >go.1.jsonl`, Options{})
	id := printable("a\x00")
	ran.expect(t, true, map[string]Status{id: Passed})
	if ran.Tests[id].File != "" || strings.Contains(id, "\x00") {
		t.Errorf("got %+v", ran.Tests[id])
	}
	for _, replace := range []string{`ln -s "$PWD/elsewhere"`, "mkfifo"} {
		p.run(`rm -r "$`+folderVariable+`" && `+replace+` "$`+folderVariable+`"`, Options{}).expect(t, true, nil)
	}
	p.run("true", Options{}).expect(t, true, nil)
}

func TestSteady(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"at a.go:1:2 <A at 0x7f0011223344> in 0.31s", "at b/a.go:30:2 <A at 0x7f0011229999> in 1.2s", true},
		{"2026-01-02 03:04:05 dial 127.0.0.1:40001", "2026-01-03 04:05:06.7 dial 127.0.0.1:40002", true},
		{"got 0x1f", "got 0x2f", false},
		{"got 1.5", "got 2.5", false},
		{"got 5s", "got 6s", false},
		{`got "a b"`, `got "ab"`, false},
	} {
		if same := steady(c.a) == steady(c.b); same != c.same {
			t.Errorf("%q and %q are the same: %t", c.a, c.b, same)
		}
	}
}

func BenchmarkRecord(b *testing.B) {
	host := &runtimes.Host{Path: os.Getenv("PATH")}
	site, err := host.NewSite(b.TempDir(), b.TempDir(), b.TempDir())
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		recording, err := Record(site, "true", Options{})
		if err != nil {
			b.Fatal(err)
		}
		recording.Read()
	}
}
