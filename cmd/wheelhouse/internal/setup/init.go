package setup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/structpb"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/execution/launcher"
	"wheelhouse/internal/support/phrase"
)

// Init returns `wheelhouse init`.
func Init(a *cli.App) *cobra.Command {
	var force, yes, dryRun bool
	var objective string
	cmd := &cobra.Command{
		Use: "init [FOLDER]", Short: "Write an org file that fits this repository and this machine",
		Long: "Write " + FileName + ", an org file that fits this repository and this machine.\n\n" +
			"It looks for Ollama's models, Claude Code, Codex and API keys, and says what it left out.\n" +
			"If a hub is running, it offers to apply the file. --org names the org.",
		Example: "wheelhouse init\nwheelhouse init --dry-run\nwheelhouse init timer --objective \"A pomodoro timer for the terminal, in Go\"",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var d *Draft
			var err error
			switch dir := append(args, ".")[0]; {
			case !cmd.Flags().Changed("objective"):
				d, err = Survey(cmd.Context(), a.IO.Getenv, dir)
			case strings.TrimSpace(objective) == "":
				err = cli.Usagef("--objective is empty; say what the project is for")
			default:
				d, err = Conceive(cmd.Context(), a.IO.Getenv, dir, objective)
			}
			if err != nil {
				return err
			}
			d.Org = cmp.Or(cmd.Flag("org").Value.String(), a.IO.Getenv("WHEELHOUSE_ORG"), d.Org)
			if err := chart.CheckName("org", d.Org); err != nil {
				return cli.Usagef("%v", err)
			}
			if dryRun {
				text, err := d.Text()
				a.Show(summary(map[string]string{"text": string(text)}, nil), func() { a.Out.Raw(text) })
				return err
			}
			if d.Objective != "" {
				if err := d.Found(cmd.Context(), a.IO.Getenv); err != nil {
					return fmt.Errorf("cannot create the repository in %s: %w", d.Root, err)
				}
			} else if err := d.Save(force); errors.Is(err, fs.ErrExist) {
				return fmt.Errorf("%s exists, and was left as it is; --dry-run shows a new one, and --force writes that in its place", d.Path())
			} else if err != nil {
				return fmt.Errorf("cannot write the org file: %w", err)
			}
			if !a.JSON() {
				Describe(a.Out, d)
			}
			enrolment, err := Enrol(cmd.Context(), a, d, Terms{Yes: yes, Ask: a.Terminal(), Sandbox: launcher.Available()})
			if err == nil {
				showNext(a, d, enrolment)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&objective, "objective", "", "create a repository in an empty folder, for a project that this `TEXT` describes")
	cmd.Flags().BoolVar(&force, "force", false, "replace an existing "+FileName)
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "apply the file without asking; this never stores a key, gives consent or trusts the org")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the file, and change nothing")
	return cmd
}

// Describe tells a person what a saved draft holds and what it leaves out.
func Describe(out *term.Printer, d *Draft) {
	gate := d.Gate
	if d.Objective != "" {
		gate = GateScript + ", once the first goal has written it"
		out.Printf("%v a repository in %s", term.Good("Created"), d.Root)
	}
	out.Printf("%v %s", term.Good("Wrote"), d.Path())
	out.Blank()
	var builders []string
	var advisor string
	for _, model := range d.Models {
		advisor = fmt.Sprintf("%s (%s)", model.Name, model.Lane)
		builders = append(builders, advisor)
	}
	out.Fields("  Project", strings.Join(d.Kinds, ", "), "  Set-up", d.Setup, "  Gate", gate,
		"  Builders", strings.Join(builders, ", "), "  Advisor", advisor, "  Budget", fmt.Sprintf("$%d and %dM tokens a day", d.DailyUSD, d.DailyMillions))
	out.Blank()
	for _, note := range d.Notes {
		out.Printf("%v %s", term.Warn("note:"), note)
	}
	if len(d.Notes) > 0 {
		out.Blank()
	}
}

func showNext(a *cli.App, d *Draft, e Enrolment) {
	next := append(e.Left, "wheelhouse doctor"+e.OrgFlag)
	if len(d.Models) > 0 {
		// On this machine, `do` sees to all that is left.
		if server, _ := a.Named(); e.NoHub && server == "" && runtime.GOOS != "windows" {
			next = nil
		}
		if here, _ := os.Getwd(); d.Objective != "" && here != d.Root {
			next = append(next, "cd "+term.Quote(d.Root))
		}
		next = append(next, "wheelhouse do"+phrase.If(d.Objective == "", " 'What to change'"))
	}
	result := summary(map[string]string{"file": d.Path(), "org": d.Org}, map[string][]string{"notes": d.Notes, "next": next})
	result.Fields["applied"] = structpb.NewBoolValue(e.Applied)
	a.Show(result, func() {
		a.Out.Printf("\n%v", term.Bold("Next"))
		a.Out.Block("  ", strings.Join(next, "\n"))
	})
}

// summary is a result for `-o json`, where the API has no message for it.
func summary(texts map[string]string, lists map[string][]string) *structpb.Struct {
	value := func(text string) *structpb.Value { return structpb.NewStringValue(strings.ToValidUTF8(text, "\ufffd")) }
	fields := map[string]*structpb.Value{}
	for name, text := range texts {
		fields[name] = value(text)
	}
	for name, texts := range lists {
		list := &structpb.ListValue{}
		for _, text := range texts {
			list.Values = append(list.Values, value(text))
		}
		fields[name] = structpb.NewListValue(list)
	}
	return &structpb.Struct{Fields: fields}
}
