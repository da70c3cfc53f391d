package routing

import (
	"cmp"
	"slices"
)

const (
	// planDepth is how many attempts a plan looks ahead.
	planDepth = 3
	// planWidth is how many options a plan chooses among.
	planWidth = 10
)

// A planner searches sequences of attempts for the greatest expected worth less cost.
type planner struct {
	worth float64
	// hardening is the change in log-odds for each unit of surprise.
	hardening float64
	// mayStop says whether a plan may leave attempts unused.
	mayStop bool
}

type step struct {
	option *option
	odds   odds
}

// plan returns the first attempt of the best sequence of at most depth, and the sequence's value.
func (s *situation) plan(options []*option, worth float64, depth int, mayStop bool) (*option, float64) {
	hardening, _ := term{&s.m.shared[passFailures], &failuresPrior, 1}.moments()
	p := planner{worth: worth, hardening: min(hardening, 0), mayStop: mayStop}
	return p.search(shortlist(options), min(depth, planDepth), 0)
}

func (p *planner) search(steps []step, depth int, surprise float64) (best *option, value float64) {
	for i, s := range steps {
		if !p.mayStop && i > 0 && len(steps)-i < depth {
			break // Too few steps are left to use every attempt.
		}
		o := s.odds
		o.mean += mul(p.hardening, surprise)
		chance, rest := o.confidence(), 0.0
		if depth > 1 {
			_, rest = p.search(steps[i+1:], depth-1, surprise+chance)
		}
		if p.mayStop {
			rest = max(rest, 0)
		}
		if v := mul(chance, p.worth) - s.option.cost + mul(1-chance, rest); best == nil || v > value {
			best, value = s.option, v
		}
	}
	return best, value
}

// shortlist keeps the planWidth options that the fewest cheaper ones outdo. They come in order of
// price, and go in order of cost for each pass: the cheapest order in which to try any of them.
func shortlist(options []*option) []step {
	type entry struct {
		index, outdone int
		chance, gain   float64
	}
	entries := make([]entry, len(options))
	leader := 0.0
	for i, o := range options {
		e := entry{index: i, chance: o.shifted(optimism).confidence()}
		for _, cheaper := range entries[:i] {
			if cheaper.chance >= e.chance {
				e.outdone++
			}
		}
		e.gain, leader = e.chance-leader, max(leader, e.chance)
		entries[i] = e
	}
	// The cheapest and the most confident always stay.
	entries[0].gain = 2
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.chance == leader }); i > 0 {
		entries[i].gain = 1
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.outdone, b.outdone), cmp.Compare(b.gain, a.gain))
	})
	entries = first(entries, planWidth)
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(options[a.index].cost/a.chance, options[b.index].cost/b.chance), a.index-b.index)
	})
	steps := make([]step, len(entries))
	for i, e := range entries {
		steps[i] = step{option: options[e.index], odds: options[e.index].shifted(optimism)}
	}
	return steps
}
