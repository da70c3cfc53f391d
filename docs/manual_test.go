package docs

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/formats/orgfile"
	"wheelhouse/internal/formats/planfile"
	"wheelhouse/internal/support/manualtest"
)

var (
	link        = regexp.MustCompile(`\]\(([^):]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)`)
	punctuation = regexp.MustCompile(`[^\pL\pN_ -]`)
)

// resolves reports whether a path from the top of the repository exists, with the heading that follows any #.
func resolves(t *testing.T, target string) bool {
	file, anchor, _ := strings.Cut(target, "#")
	if _, err := os.Stat("../" + file); err != nil || anchor == "" {
		return err == nil
	}
	return slices.ContainsFunc(heading.FindAllStringSubmatch(manualtest.Read(t, file).Prose(), -1), func(found []string) bool {
		return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-") == anchor
	})
}

func TestEveryLinkResolvesAndTheContentsHaveEveryPage(t *testing.T) {
	pages, listed := manualtest.Pages(t), []string{"docs/README.md"}
	for _, page := range pages {
		for _, found := range link.FindAllStringSubmatch(page.Prose(), -1) {
			target := path.Join(path.Dir(page.Path), found[1])
			if strings.HasPrefix(found[1], "#") {
				target = page.Path + found[1]
			}
			if !resolves(t, target) {
				t.Errorf("%s links to %s, which does not exist", page.Path, found[1])
			}
			if page.Path == "docs/README.md" {
				listed = append(listed, target)
			}
		}
	}
	for _, page := range pages[1:] {
		if !slices.Contains(listed, page.Path) {
			t.Errorf("docs/README.md does not list %s", page.Path)
		}
	}
}

func TestThePathsAndTargetsThatPagesNameExist(t *testing.T) {
	paths := regexp.MustCompile(`(?m)(?:^|go test[^\n]* \./)((?:cmd|services|internal|proto|gen|migrations)/[\w/.-]*\w)(?:$|[ /])`)
	targets := regexp.MustCompile(`(?m)^make ([a-z-]+)`)
	makefile := manualtest.Read(t, "Makefile").Text
	for _, page := range manualtest.Pages(t) {
		code := strings.Join(append(page.Spans(), page.Blocks("sh")...), "\n")
		for _, found := range paths.FindAllStringSubmatch(code, -1) {
			if !resolves(t, found[1]) {
				t.Errorf("%s names %s, which does not exist", page.Path, found[1])
			}
		}
		for _, found := range targets.FindAllStringSubmatch(code, -1) {
			if !strings.Contains(makefile, "\n"+found[1]+":") {
				t.Errorf("%s names `%s`, which the Makefile lacks", page.Path, found[0])
			}
		}
	}
}

func TestThePagesThatTheCodeNamesExist(t *testing.T) {
	named := regexp.MustCompile(`docs/[a-z/-]+\.md(#[a-z-]+)?`)
	// These are about files in a user's repository.
	examples := []string{"internal/domain/chart/check_pod.go", "internal/domain/pathspec/pathspec_test.go"}
	sources := []string{"", ".go", ".proto", ".sql", ".ts", ".tsx", ".yaml", ".conf"}
	err := fs.WalkDir(os.DirFS(".."), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case slices.Contains([]string{".git", "bin", "gen", "node_modules", "testdata"}, entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case !entry.Type().IsRegular() || !slices.Contains(sources, path.Ext(name)) || slices.Contains(examples, name):
			return nil
		}
		for _, target := range named.FindAllString(manualtest.Read(t, name).Text, -1) {
			if !resolves(t, target) {
				t.Errorf("%s names %s, which does not exist", name, target)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// A block that names its org must be a whole org file. Any other need only have the right form.
func TestOrgFilesAndPlansAreAccepted(t *testing.T) {
	whole := 0
	for _, page := range manualtest.Pages(t) {
		for _, text := range page.Blocks("yaml") {
			var err error
			switch first, _, _ := strings.Cut(text, ":"); first {
			case "groups": // Prometheus's rules.
			case "tasks":
				_, err = planfile.Read([]byte(text), "plan.yaml")
			default:
				var file *orgfile.File
				if file, err = orgfile.Read(strings.NewReader(text), "org.yaml", "/srv"); err == nil && file.Chart.Org != "" {
					whole++
					_, err = chart.Check(chart.Merge(chart.Starter(file.Chart.Org, file.Chart), file.Chart, false))
				}
			}
			if err != nil {
				t.Errorf("%s: %v\n%s", page.Path, err, text)
			}
		}
	}
	if whole == 0 {
		t.Error("found no whole org file")
	}
}
