package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/term"
)

func helpFor(cmd *cobra.Command, args []string) error {
	target, rest, err := cmd.Root().Find(args)
	if err == nil && target.HasSubCommands() {
		err = unknownVerb(target, rest)
	}
	if err != nil {
		return err
	}
	return target.Help()
}

func (a *App) printHelp(cmd *cobra.Command, _ []string) {
	section := func(title, body string) {
		if body != "" {
			a.Out.Printf("\n%v", term.Bold(title))
			a.Out.Block("", body)
		}
	}
	a.Out.Block("", description(cmd))
	section("Usage", "  "+usageLine(cmd))
	for _, group := range append(cmd.Groups(), &cobra.Group{}) {
		var lines strings.Builder
		for _, sub := range cmd.Commands() {
			if sub.GroupID == group.ID && sub.IsAvailableCommand() {
				lines.WriteString("  " + sub.Name() + strings.Repeat(" ", sub.NamePadding()+2-len(sub.Name())) + sub.Short + "\n")
			}
		}
		if group.ID == "" {
			section("Commands", lines.String())
		} else {
			section(group.ID, lines.String())
		}
	}
	var examples strings.Builder
	for line := range strings.Lines(cmd.Example) {
		examples.WriteString("  " + strings.TrimLeft(line, " "))
	}
	section("Examples", examples.String())
	section("Flags", cmd.LocalFlags().FlagUsages())
	if cmd.HasParent() {
		a.Out.Printf("\n%v", term.Faint("Every command also takes --server, --token, --org and -o json."))
	}
}

func description(cmd *cobra.Command) string {
	if cmd.Long != "" {
		return cmd.Long
	}
	return cmd.Short + "."
}

func usageLine(cmd *cobra.Command) string {
	if cmd.HasAvailableSubCommands() {
		return cmd.CommandPath() + " COMMAND"
	}
	_, arguments, _ := strings.Cut(cmd.Use, " ")
	return strings.TrimSpace(cmd.CommandPath()+" "+arguments) + " [flags]"
}
