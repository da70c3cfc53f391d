//go:build unix

package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/commands"

	"wheelhouse/internal/support/manualtest"
)

func TestTheQuickStartRuns(t *testing.T) {
	t.Parallel()
	readme := manualtest.Read(t, "README.md")
	m := newMachine(t)
	m.env = append(m.env, "PATH="+filepath.Dir(binary)+":"+m.must("", "sh", "-c", `printf %s "$PATH"`))
	m.repository(map[string]string{"README": "A project.\n"})
	m.write("app/org.yaml", only(t, readme.Blocks("yaml")))

	// The first command keeps running, in a terminal of its own.
	scripts := slices.DeleteFunc(readme.Blocks("sh"), func(script string) bool { return !strings.HasPrefix(script, "wheelhouse up ") })
	_, script, _ := strings.Cut(only(t, scripts), "\n")
	m.upOnSharedPostgres()
	contains(t, m.must("cd app\n"+script, "sh", "-e"), "junior", "senior", "$0.011")
	branch := m.git("branch", "--list", "--format=%(refname)", "wheelhouse/*")
	equal(t, "the result", m.git("show", branch+":greeting.txt"), "hello")
}

func TestTheManualsCommandsParse(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]string{
		"wheelhouse task sumbit Fix":            "sumbit",
		"echo $(wheelhouse token create --nil)": "--nil",
		"wheelhouse publish general":            "TEXT",
		"wheelhouse apply":                      "file",
	} {
		contains(t, fmt.Sprint(checkScript(t, script)), want)
	}
	root := cli.Tree(commands.Groups...)
	for _, page := range manualtest.Pages(t) {
		for _, script := range page.Blocks("sh") {
			if err := checkScript(t, script); err != nil {
				t.Errorf("%s: %v", page.Path, err)
			}
		}
		for _, span := range page.Spans() {
			if err := checkMention(root, span); err != nil {
				t.Errorf("%s: `%s`: %v", page.Path, span, err)
			}
		}
	}
}

// checkScript parses each call of wheelhouse in a shell script as the program would, and runs nothing.
func checkScript(t *testing.T, script string) error {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return fmt.Errorf("%w in:\n%s", err, script)
	}
	var mistakes []error
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() == "wheelhouse" {
			var args []string
			for _, word := range call.Args[1:] {
				args = append(args, strings.Trim(script[word.Pos().Offset():word.End().Offset()], `'"`))
			}
			if err := checkCall(cli.Tree(commands.Groups...), args); err != nil {
				mistakes = append(mistakes, fmt.Errorf("%q: %w", args, err))
			}
		}
	}
	return errors.Join(mistakes...)
}

func checkCall(root *cobra.Command, args []string) error {
	cmd, rest, err := root.Find(args)
	if err == nil {
		err = cmd.ParseFlags(rest)
	}
	if err != nil {
		return err
	}
	return errors.Join(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}

var (
	verb     = regexp.MustCompile(`^[a-z][a-z-]*$`)
	longFlag = regexp.MustCompile(` --([a-z-]+)`)
)

// checkMention checks the verbs and flags of a command that prose quotes, perhaps only in part.
func checkMention(root *cobra.Command, span string) error {
	line, named := strings.CutPrefix(span, "wheelhouse ")
	cmd, rest, _ := root.Find(strings.Fields(line)) // What it cannot find is left in rest.
	if cmd == root && !named {
		return nil
	}
	if cmd.HasSubCommands() && len(rest) > 0 && verb.MatchString(rest[0]) {
		return fmt.Errorf("%s has no command %s", cmd.CommandPath(), rest[0])
	}
	for _, found := range longFlag.FindAllStringSubmatch(line, -1) {
		if cmd.Flag(found[1]) == nil {
			return fmt.Errorf("%s has no flag --%s", cmd.CommandPath(), found[1])
		}
	}
	return nil
}
