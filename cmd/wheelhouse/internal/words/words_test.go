package words

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
)

func TestAllThatIsSaidHasATranslation(t *testing.T) {
	said := regexp.MustCompile(`(?:\.Word|[sS]ay(?:\(\))?\.Sprintf)\(("(?:[^"\\]|\\.)*")`)
	found := 0
	for _, file := range sourceFiles(t) {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range said.FindAllSubmatch(source, -1) {
			found++
			if text, _ := strconv.Unquote(string(match[1])); chinese[text] == "" {
				t.Errorf("%s: there is no Chinese for %q", file, text)
			}
		}
	}
	if found == 0 {
		t.Error("no text was found, so the pattern is out of date")
	}
}

func TestTranslationsTakeTheSameArguments(t *testing.T) {
	verbs := func(format string) (letters []string) {
		for _, match := range regexp.MustCompile(`%(?:\[\d\])?(\w)`).FindAllStringSubmatch(format, -1) {
			letters = append(letters, match[1])
		}
		return letters
	}
	for english, translated := range chinese {
		if !slices.Equal(verbs(english), verbs(translated)) {
			t.Errorf("%q does not take the arguments of %q", translated, english)
		}
	}
}

func TestParse(t *testing.T) {
	for name, want := range map[string]Language{"zh_CN.UTF-8": Chinese, "ZH-tw": Chinese, "中文": Chinese, "en_GB": English, "English": English} {
		if got, known := Parse(name); got != want || !known {
			t.Errorf("Parse(%q) = %s, %t", name, got, known)
		}
	}
	if got, known := Parse("C.UTF-8"); got != English || known {
		t.Errorf("an unknown language gave %s, %t", got, known)
	}
}

// sourceFiles returns every Go file of the program's packages.
func sourceFiles(t *testing.T) (files []string) {
	t.Helper()
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".go" {
			files = append(files, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
