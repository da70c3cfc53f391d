package orgtest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"pgregory.net/rapid"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
)

// Step is one command with the seed of its arguments, which it takes from whatever state it meets.
type Step struct {
	Command string
	Seed    uint64
}

// Steps generates at least n steps, and about twice that on average.
func Steps(n int) *rapid.Generator[[]Step] {
	var weighted []string
	for _, name := range Commands() {
		weighted = append(weighted, slices.Repeat([]string{name}, commands[name].weight)...)
	}
	// rapid favours both ends of a list, so no command may keep to one of them.
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(weighted), func(i, j int) { weighted[i], weighted[j] = weighted[j], weighted[i] })
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Step {
		return Step{rapid.SampledFrom(weighted).Draw(t, "command"), rapid.Uint64().Draw(t, "seed")}
	}), n, 4*n)
}

// Commands names the commands that steps are made of.
func Commands() []string { return slices.Sorted(maps.Keys(commands)) }

// GoString keeps the report of a failing sequence short.
func (s Step) GoString() string { return fmt.Sprintf("%s/%d", s.Command, s.Seed) }

// Delay is how much time passes before the step.
func (s Step) Delay() time.Duration {
	delays := append(make([]time.Duration, 40), time.Second, time.Second, 3*time.Second, time.Minute, time.Hour, 25*time.Hour, 31*24*time.Hour)
	return delays[rand.New(rand.NewPCG(s.Seed, 1)).IntN(len(delays))]
}

// Admit says who gives the command: the operator or, for some commands, perhaps a running activation.
func (s Step) Admit(state *org.State, now time.Time) (org.Caller, error) {
	random := rand.New(rand.NewPCG(s.Seed, 2))
	if a := state.Running(oneOf(random, state.Activations)); commands[s.Command].byWorkers && a.GetWorker() != "" {
		return state.Identify(org.Caller{Activation: a.Id}, now)
	}
	return org.Caller{Level: v1.Access_operator}, nil
}

// Run gives the command. It may well be refused.
func (s Step) Run(d *org.Decision, mail org.Mail) error {
	return commands[s.Command].run(turn{d, mail, rand.New(rand.NewPCG(s.Seed, 3))})
}

// turn is what a command works with.
type turn struct {
	*org.Decision
	mail org.Mail
	dice *rand.Rand
}

func (t turn) oneIn(n int) bool { return t.dice.IntN(n) == 0 }

func pick[T any](t turn, choices ...T) T { return choices[t.dice.IntN(len(choices))] }

// oneOf returns one of a map's keys, or a name that nothing has.
func oneOf[V any](dice *rand.Rand, m map[string]V) string {
	if len(m) == 0 {
		return "nothing"
	}
	return slices.Sorted(maps.Keys(m))[dice.IntN(len(m))]
}

// Few names are used, so that they come back after a delete.
func (t turn) worker() string     { return pick(t, "ann", "boss", "coder", "dora", "eve") }
func (t turn) position() string   { return pick(t, "chief", "lead", "dev", "dev", "spare") }
func (t turn) pod() string        { return pick(t, "backend", "backend", "web") }
func (t turn) stream() string     { return pick(t, "general", "general", "general", "news") }
func (t turn) task() string       { return oneOf(t.dice, t.Tasks) }
func (t turn) activation() string { return oneOf(t.dice, t.Activations) }
