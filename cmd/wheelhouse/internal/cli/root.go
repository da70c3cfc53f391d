package cli

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/internal/formats/orgfile"
	"wheelhouse/internal/support/fault"
)

// The groups of the main help, for a command's GroupID.
const (
	GroupPlatform = "Platform"
	GroupWork     = "Work"
	GroupLooking  = "Looking"
	GroupMoney    = "Money"
	GroupOrg      = "The org"
	GroupMessages = "Messages"
	GroupAccess   = "Access"
)

// Annotations of commands.
const (
	// extraFormat names a value of -o that only this command takes.
	extraFormat = "format"
	parentNoun  = "parent"
)

// Under makes an extra command of Run a verb of a noun that exists.
func Under(noun string, build func(*App) *cobra.Command) func(*App) *cobra.Command {
	return func(a *App) *cobra.Command {
		cmd := build(a)
		cmd.Annotations = map[string]string{parentNoun: noun}
		return cmd
	}
}

func (a *App) root(extra []func(*App) *cobra.Command) *cobra.Command {
	root := &cobra.Command{
		Use:   "wheelhouse",
		Short: "Run an organisation of AI agents and people",
		Long: "Wheelhouse runs an organisation of AI agents and people. Work goes to the cheapest\n" +
			"worker likely to succeed, and is done only when a check passes.",
		Example: "wheelhouse up\nwheelhouse apply -f org.yaml\n" +
			`wheelhouse task submit --pod backend --check "go test ./..." --wait "Fix the parser"` + "\nwheelhouse report",
		Version:           version(),
		Args:              unknownVerb,
		RunE:              func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		PersistentPreRunE: a.start,
		SilenceErrors:     true,
		SilenceUsage:      true,
	}
	root.SetIn(a.IO.In)
	root.SetOut(a.IO.Out)
	root.SetErr(a.IO.Err)
	root.SetHelpFunc(a.printHelp)
	root.SetFlagErrorFunc(flagError)

	flags := root.PersistentFlags()
	flags.StringVar(&a.flags.Server, "server", "", "the hub's `URL` (or WHEELHOUSE_SERVER)")
	flags.StringVar(&a.flags.Token, "token", "", "the `TOKEN` to call with (or WHEELHOUSE_TOKEN)")
	flags.StringVar(&a.flags.Org, "org", "", "the org's `NAME` (or WHEELHOUSE_ORG)")
	flags.StringVar(&a.flags.CAFile, "ca-file", "", "also trust the certificate authorities in this `FILE` (or WHEELHOUSE_CA_FILE)")
	flags.StringVarP(&a.output, "output", "o", "table", "the `FORMAT`: table or json")
	flags.DurationVar(&a.patience, "patience", 2*time.Second, "how long to keep trying a hub that is unavailable, as a `DURATION` (or WHEELHOUSE_PATIENCE)")
	flags.BoolP("help", "h", false, "show help")

	root.AddGroup(&cobra.Group{ID: GroupPlatform})
	verbs := map[string][]*cobra.Command{}
	for _, build := range extra {
		cmd := build(a)
		if noun := cmd.Annotations[parentNoun]; noun != "" {
			verbs[noun] = append(verbs[noun], cmd)
			continue
		}
		if cmd.GroupID == "" {
			cmd.GroupID = GroupPlatform
		}
		root.AddCommand(cmd)
	}
	for _, group := range a.tree() {
		if !root.ContainsGroup(group.title) {
			root.AddGroup(&cobra.Group{ID: group.title})
		}
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			cmd.AddCommand(verbs[cmd.Name()]...)
			root.AddCommand(cmd)
		}
	}
	root.SetCompletionCommandGroupID(GroupPlatform)
	root.InitDefaultCompletionCmd()
	root.SetHelpCommand(&cobra.Command{Use: "help [COMMAND]...", Short: "Show a command's help", RunE: helpFor})
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Short, completion.Args, completion.RunE = "Print a script for completion in a shell", unknownVerb, needVerb
	}
	return root
}

// start runs before every command. An error before it has finished is one of usage.
func (a *App) start(cmd *cobra.Command, _ []string) error {
	formats := strings.Fields("table json " + cmd.Annotations[extraFormat])
	if text := a.IO.Getenv("WHEELHOUSE_PATIENCE"); text != "" && !cmd.Flags().Changed("patience") {
		var err error
		if a.patience, err = orgfile.ParseDuration(text); err != nil {
			return Usagef("WHEELHOUSE_PATIENCE: %v", err)
		}
	}
	if a.output = strings.ToLower(a.output); !slices.Contains(formats, a.output) {
		return Usagef("%s", fault.Unknown("output format", a.output, formats))
	}
	var missing []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Annotations[cobra.BashCompOneRequiredFlag] != nil && !flag.Changed {
			form, _ := pflag.UnquoteUsage(flag)
			missing = append(missing, "--"+flag.Name+" "+form)
		}
	})
	if len(missing) > 0 {
		return Usagef("it needs %s", commas(missing))
	}
	if err := cmd.ValidateFlagGroups(); err != nil {
		return err
	}
	a.started = true
	return nil
}

func flagError(cmd *cobra.Command, err error) error {
	name, unknown := strings.CutPrefix(err.Error(), "unknown flag: --")
	if !unknown {
		if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok && invalid.GetFlag().DefValue == "" {
			return Usagef("--%s: %v", invalid.GetFlag().Name, invalid.Unwrap()) // A parsed flag's own words say it all.
		}
		return usageError{err}
	}
	if cmd.HasSubCommands() && cmd.Flags().NArg() > 0 {
		return unknownVerb(cmd, cmd.Flags().Args())
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	if longer := slices.DeleteFunc(slices.Clone(names), func(n string) bool { return !strings.HasPrefix(n, name+"-") }); len(longer) > 0 {
		return Usagef("there is no flag --%s; did you mean --%s?", name, strings.Join(longer, " or --"))
	}
	if guess := fault.Suggest(name, names); guess != "" {
		return Usagef("there is no flag --%s; did you mean --%s?", name, guess)
	}
	return Usagef("there is no flag --%s", name)
}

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
