package chart

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/settings"
	"wheelhouse/internal/support/fault"
)

const (
	// maxProblems bounds the mistakes and the warnings that Check returns. Further mistakes are only counted.
	maxProblems = 500
	// maxListed bounds the mistakes that an error's text repeats.
	maxListed = 50
)

// Check finds every mistake in a chart, and returns them as the Problems of one Invalid fault. A chart without
// mistakes may have warnings: things that are allowed and unlikely to be meant.
func Check(c *v1.Chart) (warnings []*v1.Problem, err error) {
	k := &checker{chart: c, index: newIndex(c), exposed: exposedSecrets(c)}
	k.report(path{"org"}, CheckName("org", c.GetOrg()))
	k.size(c)
	k.text(path{"description"}, c.GetDescription())
	checkEach(k, nil, "role", c.GetRoles(), k.role)
	if c.GetBudget() != nil {
		k.contents(path{"budget"}, c.Budget)
		k.budget(path{"budget"}, c.Budget)
	}
	checkEach(k, nil, "model", c.GetModels(), k.model)
	checkEach(k, nil, "pod", c.GetPods(), k.pod)
	checkEach(k, nil, "position", c.GetPositions(), k.position)
	k.cycles()
	checkEach(k, nil, "worker", c.GetWorkers(), k.worker)
	checkEach(k, nil, "stream", c.GetStreams(), k.stream)
	k.settings()
	if k.count > 0 {
		return nil, &fault.Error{Kind: fault.Invalid, Message: k.summary(), Problems: k.problems}
	}
	return k.warnings, nil
}

// path is the keys that lead to something in an org file.
type path []string

func (p path) to(keys ...string) path { return slices.Concat(p, keys) }

// String quotes the keys that a terminal or a reader could mistake.
func (p path) String() string {
	keys := make([]string, len(p))
	for i, key := range p {
		keys[i] = key
		if key == "" || strings.ContainsFunc(key, func(r rune) bool { return r == '.' || r == ' ' || !unicode.IsPrint(r) }) {
			keys[i] = strconv.Quote(key)
		}
	}
	return strings.Join(keys, ".")
}

type checker struct {
	*index
	chart              *v1.Chart
	exposed            map[string]string // the secrets that are variables, each with one of its holders
	problems, warnings []*v1.Problem
	count              int // of mistakes, those past maxProblems included
}

func newProblem(at path, format string, args ...any) *v1.Problem {
	keys := make([]string, len(at))
	for i, key := range at {
		keys[i] = strings.ToValidUTF8(fmt.Sprintf("%.200s", key), "\uFFFD")
	}
	return &v1.Problem{Path: keys, Message: fmt.Sprintf(format, args...)}
}

func (k *checker) fail(at path, format string, args ...any) {
	k.count++
	if k.count <= maxProblems {
		k.problems = append(k.problems, newProblem(at, format, args...))
	}
}

func (k *checker) warn(at path, format string, args ...any) {
	if len(k.warnings) < maxProblems {
		k.warnings = append(k.warnings, newProblem(at, format, args...))
	}
}

func (k *checker) report(at path, err error) {
	if err != nil {
		k.fail(at, "%s", err)
	}
}

func (k *checker) summary() string {
	lines := make([]string, 0, maxListed)
	for _, problem := range k.problems[:min(k.count, maxListed)] {
		lines = append(lines, path(problem.Path).String()+": "+problem.Message)
	}
	if k.count == 1 {
		return lines[0]
	}
	if k.count > maxListed {
		lines = append(lines, fmt.Sprintf("and %d more", k.count-maxListed))
	}
	return fmt.Sprintf("the chart has %d mistakes:\n  %s", k.count, strings.Join(lines, "\n  "))
}

// checkEach checks what all things have in common, and then each by the rules of its kind.
func checkEach[T Thing](k *checker, under path, noun string, list []T, rules func(path, T)) {
	key := noun + "s"
	if len(list) > maxThings {
		k.fail(under.to(key), "there are %d %s, and the limit is %d; split the org", len(list), key, maxThings)
		return
	}
	seen := make(map[string]bool, len(list))
	for _, thing := range list {
		name := thing.GetName()
		at := under.to(key, name)
		k.report(at, CheckName(noun, name))
		if seen[name] {
			k.fail(at, "two %s are named %.80q; rename or remove one", key, name)
		}
		seen[name] = true
		if under == nil { // What lies under a thing was checked with it.
			k.contents(at, thing)
		}
		rules(at, thing)
	}
}

// unknown is the message for a name that refers to nothing. It is worded only when printed, since finding a
// suggestion among thousands of names is slow and mistakes past maxProblems are never printed.
type unknown[T any] struct {
	noun, name string
	choices    map[string]T
}

func (u unknown[T]) String() string {
	return fault.Unknown(u.noun, u.name, slices.Collect(maps.Keys(u.choices)))
}

func refer[T any](k *checker, at path, noun, name string, choices map[string]T) {
	if _, ok := choices[name]; !ok {
		k.fail(at, "%s", unknown[T]{noun, name, choices})
	}
}

func (k *checker) tools(at path, names []string) {
	for _, name := range names {
		if _, ok := slices.BinarySearch(tools(), name); !ok {
			k.fail(at.to(name), "%s", fault.Unknown("tool", name, tools()))
		}
	}
}

func (k *checker) role(at path, role *v1.Role) {
	k.tools(at.to("tools"), role.Tools)
	for _, stream := range role.Streams {
		if k.streams[stream] == nil {
			k.warn(at.to("streams", stream), "%s", unknown[*v1.Stream]{"stream", stream, k.streams})
		}
	}
}

func (k *checker) settings() {
	values := k.chart.GetSettings()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		at := path{"settings", name}
		spec, err := settings.Lookup(name)
		switch {
		case err != nil:
			k.report(at, err)
		case spec.Secret():
			k.fail(at, "%s is secret, and a chart is not; remove it here and set it on its own, as a setting", name)
		case name == settings.NotifyStream.Name && values[name] != "" && k.streams[values[name]] == nil:
			k.fail(at, "%s", unknown[*v1.Stream]{"stream", values[name], k.streams})
		default:
			k.report(at, spec.Check(values[name]))
		}
	}
}
