package shell

import (
	"context"
	"errors"
	"slices"
	"strings"

	"wheelhouse/cmd/wheelhouse/internal/screen"
	"wheelhouse/cmd/wheelhouse/internal/words"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/formats/orgfile"
	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/support/phrase"
)

// command is a slash command. Every name works in either language.
type command struct {
	// names are the English one, the Chinese one and any others.
	names         []string
	form, meaning string
	// arguments are offered for completion.
	arguments []string
	run       func(sh *shell, ctx context.Context, argument string) error
}

func (sh *shell) commands() []command {
	say := sh.say()
	onOff := []string{"on", "off"}
	names := strings.Fields
	return []command{
		{names("run 运行 执行"), say.Word("[TEXT]"), say.Word("Start a goal, or run the current one on"), nil, (*shell).run},
		{names("plan 计划 规划"), say.Word("[TEXT]"), say.Word("Only plan a goal, or show the current plan"), nil, (*shell).plan},
		{names("status 状态"), "", say.Word("Show the settings and the current goal"), nil, (*shell).status},
		{names("tasks 任务"), "", say.Word("Show the current goal's tasks"), nil, (*shell).tasks},
		{names("cancel 取消"), "", say.Word("End the current goal"), nil, (*shell).cancel},
		{names("check 检查"), say.Word("[CMD]"), say.Word("Give the next goal its completion check"), nil, (*shell).check},
		{names("mode 模式 route"), say.Word("[ROUTE]"), say.Word("Choose the route: auto, solo, dispatch, lite or full"), routes(), (*shell).mode},
		{names("model 模型"), say.Word("[SEAT] [NAME]"), say.Word("List the models, or give a seat to one"), sh.seatChoices(), (*shell).model},
		{names("agents 智能体 代理 workers"), "[N]", say.Word("List the workers, or run N tasks at once"), nil, (*shell).agents},
		{names("auto 自动"), "[on|off]", say.Word("Go ahead without asking to approve plans"), onOff, (*shell).auto},
		{names("verbose 详细"), "[on|off]", say.Word("Show every step, and the router's reasons"), onOff, (*shell).verbose},
		{names("policy 策略"), "", say.Word("Show the pod's gate, approvals and budgets"), nil, (*shell).policy},
		{names("language 语言 lang"), "[en|zh]", say.Word("Switch between English and Chinese"), []string{"en", "zh"}, (*shell).language},
		{names("clear 清屏 清空"), "", say.Word("Clear the screen"), nil, (*shell).clear},
		{names("help 帮助 ?"), "", say.Word("List the commands"), nil, (*shell).help},
		{names("quit 退出 exit q"), "", say.Word("Leave; goals go on"), nil, func(*shell, context.Context, string) error { return errQuit }},
	}
}

func routes() []string {
	return append([]string{"auto"}, orgfile.Choices(v1.Goal_route_unspecified.Descriptor())...)
}

func (sh *shell) seatChoices() (choices []string) {
	holders := append(chart.Names(sh.Chart.GetModels()), chart.Names(sh.Workers())...)
	for _, seat := range []string{"", "advisor ", "builder ", "escalation ", "mechanical "} {
		for _, holder := range append(holders, "auto") {
			choices = append(choices, seat+holder)
		}
	}
	return choices
}

// name is a command's in the shell's language.
func (sh *shell) name(c command) string {
	if sh.say() == words.Chinese {
		return c.names[1]
	}
	return c.names[0]
}

// find also takes the beginning of a name, if only one command's begins so. To end a goal, the whole name is needed.
func (sh *shell) find(name string) (command, error) {
	var matches []command
	var all []string
	for _, c := range sh.commands() {
		if slices.Contains(c.names, name) || name == "" && c.names[0] == "help" {
			return c, nil
		}
		all = append(all, c.names...)
		if c.nameWithPrefix(name) != "" {
			matches = append(matches, c)
		}
	}
	if len(matches) == 1 && matches[0].names[0] != "cancel" {
		return matches[0], nil
	}
	if guess := fault.Suggest(name, all); guess != "" {
		return command{}, errors.New(sh.say().Sprintf("there is no command /%s; did you mean /%s?", name, guess))
	}
	return command{}, errors.New(sh.say().Sprintf("there is no command /%s; /help lists them", name))
}

// nameWithPrefix returns the first of a command's names that begins with the text.
func (c command) nameWithPrefix(text string) string {
	if at := slices.IndexFunc(c.names, func(name string) bool { return strings.HasPrefix(name, text) }); at >= 0 {
		return c.names[at]
	}
	return ""
}

func (sh *shell) complete(line string) (offered []screen.Completion) {
	name, argument, isCommand := split(line)
	if !isCommand {
		return nil
	}
	named := strings.ContainsAny(line, " \u3000")
	for _, c := range sh.commands() {
		switch whole := c.nameWithPrefix(name); {
		case named && slices.Contains(c.names, name):
			for _, choice := range c.arguments {
				if strings.HasPrefix(choice, argument) && choice != argument {
					offered = append(offered, screen.Completion{Line: "/" + name + " " + choice})
				}
			}
		case !named && whole != "":
			if name == "" {
				whole = sh.name(c)
			}
			offered = append(offered, screen.Completion{Line: "/" + whole + phrase.If(c.form != "", " "), Meaning: c.meaning})
		}
	}
	return offered
}

func (sh *shell) help(context.Context, string) error {
	var pairs []string
	for _, c := range sh.commands() {
		english := phrase.If(sh.say() == words.Chinese, "/"+c.names[0])
		pairs = append(pairs, phrase.Join(" ", "/"+sh.name(c), english, c.form), c.meaning)
	}
	sh.fields(pairs...)
	sh.App.Out.Blank()
	sh.printLine(sh.say().Word("Any other text starts a goal. Tab completes, ↑ recalls, and Ctrl-C detaches."))
	return nil
}

func (sh *shell) clear(context.Context, string) error {
	sh.Screen.Clear()
	sh.header()
	return nil
}
