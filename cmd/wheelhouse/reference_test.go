//go:build unix

package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/commands"
	"wheelhouse/internal/support/manualtest"
)

func TestReferenceOfTheCommandsIsCurrent(t *testing.T) {
	var want strings.Builder
	root := cli.Tree(commands.Groups...)
	for _, group := range root.Groups() {
		fmt.Fprintf(&want, "\n## %s\n", group.ID)
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				describeCommand(&want, cmd)
			}
		}
	}
	manualtest.Reference(t, "cli.md", want.String())
}

func describeCommand(page io.Writer, cmd *cobra.Command) {
	if !cmd.IsAvailableCommand() {
		return
	}
	_, arguments, _ := strings.Cut(cmd.Use, " ")
	use := strings.TrimSpace(strings.TrimPrefix(cmd.CommandPath(), "wheelhouse ") + " " + arguments)
	switch {
	case cmd.Name() == "completion":
		fmt.Fprintf(page, "\n### `completion bash|zsh|fish|powershell`\n\n%s.\n", cmd.Short)
		return
	case cmd.HasAvailableSubCommands():
		for _, sub := range cmd.Commands() {
			describeCommand(page, sub)
		}
		return
	case cmd.Long != "":
		fmt.Fprintf(page, "\n### `%s`\n\n%s\n", use, cmd.Long)
	default:
		fmt.Fprintf(page, "\n### `%s`\n\n%s.\n", use, cmd.Short)
	}
	header := "\n| Flag | Meaning |\n| --- | --- |\n"
	cmd.LocalNonPersistentFlags().VisitAll(func(f *pflag.Flag) {
		form, usage := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + form)
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, f.DefValue) {
			usage += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(page, "%s| `%s` | %s |\n", header, strings.ReplaceAll(name, "|", `\|`), usage)
		header = ""
	})
	if cmd.Example != "" {
		fmt.Fprintf(page, "\n```sh\n%s\n```\n", strings.TrimSpace(strings.ReplaceAll(cmd.Example, "\n  ", "\n")))
	}
}
