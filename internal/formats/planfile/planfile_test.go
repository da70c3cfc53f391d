package planfile_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"google.golang.org/protobuf/testing/protocmp"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/plan"
	"wheelhouse/internal/formats/planfile"
)

var samples = map[string][]*v1.PlanItem{
	"testdata/plan.yaml": {
		{Id: "format", Description: "Format the source.", Files: []string{"*.go"}, Run: "gofmt -w .", Check: `out=$(gofmt -l .) && test -z "$out"`},
		{Id: "007", Description: "Document the café.\nKeep it short.", Priority: 2, Files: []string{"docs/"}, After: []string{"format"}, Mechanical: true},
	},
	"testdata/feature_list.json": {
		{
			Id: "F-2", Domain: "functional", Description: "Greet the café.", Priority: 100, Check: "test -f out/a",
			Run: "(\nmkdir -p out && cd out # made here\n) && ( echo hi > out/a )",
		},
		{Id: "3", Description: "Think.", Priority: 2},
	},
}

func sample(t testing.TB, name string) string {
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestReadTakesFilesAsTheyAreSaved(t *testing.T) {
	for name, want := range samples {
		text := sample(t, name)
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for _, saved := range []string{text, wide, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			got, err := planfile.Read([]byte(saved), name)
			if diff := cmp.Diff(want, got, protocmp.Transform()); err != nil || diff != "" {
				t.Errorf("%.20q: %v\n%s", saved, err, diff)
			}
		}
	}
}

func TestEachCommandOfAListHasItsOwnShellAndMustPass(t *testing.T) {
	for commands, passes := range map[string]bool{
		`["mkdir a; cd a # here", "test -d a"]`: true, `["cat > f <<E\nx\nE", "exit 0", "test -s f"]`: true, `["false", "false || true"]`: false,
	} {
		items, err := planfile.Read([]byte(`[{"id": "a", "description": "x", "run": `+commands+`}]`), "p")
		if err != nil {
			t.Fatal(err)
		}
		cmd := exec.Command("sh", "-c", items[0].Run)
		cmd.Dir = t.TempDir()
		if err := cmd.Run(); (err == nil) != passes {
			t.Errorf("%q: %v", items[0].Run, err)
		}
	}
}

func TestMistakesHaveTheirLines(t *testing.T) {
	const start = "tasks:\n  - id: a\n    description: x\n"
	for _, c := range [][3]string{
		{"", "p:1:", "`tasks:`"},
		{"tasks: []", "p:1:", "no tasks"},
		{"Just do it.", "p:1:", "`tasks:`"},
		{"id: a", "p:1:", `no key "id"`},
		{"tasks:\n  a: {}", "p:2:", "- id: NAME"},
		{start + "    chek: make", "p:4:", `did you mean "check"`},
		{start + "    status: merged", "p:4:", `"status"`},
		{start + "    priority: high", "p:4:", "whole number"},
		{start + "    mechanical: maybe", "p:4:", "neither"},
		{start + "    files: *.go", "p:4:", "quotes"},
		{start + "    files: a.go, b.go", "p:4:", "a list"},
		{start + "    files: [../x]", "p:4:", "root"},
		{start + "    check: [ -f x ]", "p:4:", "quotes"},
		{start + "    check: ! grep x f", "p:4:", "quotes"},
		{start + "    check: a\n    verification_command: b", "p:5:", "again"},
		{start + "\tcheck: make", "p:4:1:", `found character '\t'`},
		{start + "  - id: a\n    description: y", "p:4:", "two tasks"},
		{start + "  - id: b", "p:4:", "no description"},
		{start + "    after: b\n  - id: b\n    description: y\n    after: a", "p:7:", "a after b after a"},
		{`[{"id": "a", "description": "x", "passes": true}]`, "p:1:", "already passes"},
		{"\x00\x01\x02\xff\x00\x00\x00", "p: ", ""},
		{start + "    domain: caf\xe9", "p: line 4 is not UTF-8", "save the file as UTF-8"},
		{strings.Repeat("#", planfile.MaxBytes+1), "p is", "2 MiB"},
	} {
		if _, err := planfile.Read([]byte(c[0]), "p"); err == nil || !strings.HasPrefix(err.Error(), c[1]) || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%.80q: got %v, want %s and %q", c[0], err, c[1], c[2])
		}
	}
}

func FuzzRead(f *testing.F) {
	for name := range samples {
		f.Add(sample(f, name))
	}
	f.Fuzz(func(t *testing.T, text string) {
		items, err := planfile.Read([]byte(text), "p")
		if err == nil && plan.Validate(items) != nil || err != nil && !strings.HasPrefix(err.Error(), "p") {
			t.Fatalf("got %v, %v", items, err)
		}
	})
}
