package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"wheelhouse/internal/support/fault"
)

// help describes a verb.
type help struct {
	// use is the name and the arguments, from which their number is checked: "add WORKER TOOL...", "list [WORKER]".
	use   string
	short string
	// long follows short in the verb's own help.
	long string
	// example has one command a line.
	example string
	aliases []string
}

type runFunc func(ctx context.Context, args []string) error

// verb returns a command that calls the hub. Its run may use a.hub and a.org.
func (a *App) verb(h help, run runFunc) *cobra.Command {
	return offline(h, func(ctx context.Context, args []string) error {
		if _, _, err := a.Connect(ctx); err != nil {
			return err
		}
		return run(ctx, args)
	})
}

// offline returns a command that needs no hub.
func offline(h help, run runFunc) *cobra.Command {
	cmd := &cobra.Command{
		Use: h.use, Short: h.short, Example: h.example, Aliases: h.aliases, Args: checkArgs,
		RunE: func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args) },
	}
	if h.long != "" {
		cmd.Long = h.short + ".\n\n" + h.long
	}
	if cmd.Name() == "list" {
		cmd.Aliases = append(cmd.Aliases, "ls")
	}
	return cmd
}

func checkArgs(cmd *cobra.Command, args []string) error {
	wanted := strings.Fields(cmd.Use)[1:]
	switch {
	case len(args) < len(wanted) && !strings.HasPrefix(wanted[len(args)], "["):
		return Usagef("%s is missing", strings.TrimSuffix(wanted[len(args)], "..."))
	case len(args) <= len(wanted) || strings.Contains(cmd.Use, "..."):
		return nil
	case slices.Contains(wanted, "TEXT"):
		return Usagef("there are too many arguments; put quotes around TEXT")
	}
	// The extra argument is not repeated: it may be a secret.
	return Usagef("there are too many arguments: it takes %d and was given %d", len(wanted), len(args))
}

// noun returns a command that only holds verbs.
func noun(name, short string, verbs ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: unknownVerb, RunE: needVerb}
	cmd.AddCommand(verbs...)
	return cmd
}

func needVerb(cmd *cobra.Command, _ []string) error {
	return Usagef("`%s` needs a command: %s", cmd.CommandPath(), commas(verbNames(cmd)))
}

func unknownVerb(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	names := verbNames(cmd)
	// People seldom mistype the first letter, and "tsak" is as near to "ask" as to "task".
	alike := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasPrefix(args[0], name[:1]) })
	if guess := cmp.Or(fault.Suggest(args[0], alike), fault.Suggest(args[0], names)); guess != "" {
		return Usagef("there is no command %q; did you mean `%s %s`?", args[0], cmd.CommandPath(), guess)
	}
	return Usagef("%s", fault.Unknown("command", args[0], names))
}

func verbNames(cmd *cobra.Command) []string {
	var names []string
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	return names
}

func usageLine(cmd *cobra.Command) string {
	if cmd.HasAvailableSubCommands() {
		return cmd.CommandPath() + " COMMAND"
	}
	_, arguments, _ := strings.Cut(cmd.Use, " ")
	return strings.TrimSpace(cmd.CommandPath()+" "+arguments) + " [flags]"
}

// optional returns an argument that may have been left out.
func optional(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}
