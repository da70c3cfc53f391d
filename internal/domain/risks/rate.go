package risks

import (
	"math"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

const (
	// byChance is the most that the odds of a rise may be, were nothing changed. It is small because a pod's rates are
	// judged again after every task, on two windows.
	byChance = 1e-5
	// leastBefore is how many earlier tasks it takes to know what is usual, and leastWindow how many to judge on.
	leastBefore, leastWindow = 20, 10
	// sureness is how many standard errors a share must lie above a threshold.
	sureness = 3
)

type outcomes []*v1.Evidence_Outcome

// where returns those that match.
func (all outcomes) where(match func(*v1.Evidence_Outcome) bool) (some outcomes) {
	for _, outcome := range all {
		if match(outcome) {
			some = append(some, outcome)
		}
	}
	return some
}

func (all outcomes) latest(n int) outcomes { return all[max(0, len(all)-n):] }

func (all outcomes) sequences() (sequences []int64) {
	for _, outcome := range all {
		sequences = append(sequences, outcome.GetMark().GetSequence())
	}
	return sequences
}

// recentOutcomes returns those of a pod's outcomes that match, or none if the last of them is not recent.
func (r *review) recentOutcomes(pod *v1.Evidence_Pod, match func(*v1.Evidence_Outcome) bool) outcomes {
	all := outcomes(pod.GetRecord().GetOutcomes()).where(match)
	if len(all) == 0 || !r.isRecent(all[len(all)-1].GetMark()) {
		return nil
	}
	return all
}

// rise is a share of bad outcomes that has gone up.
type rise struct {
	bad    outcomes
	of     int
	before float64
}

func (x *rise) share() float64 { return float64(len(x.bad)) / float64(x.of) }

// findRise compares a window of the latest outcomes, and a third of it, with those before. A rise that is present is
// measured against what was usual when it began, so that lasting trouble does not become the norm. It is over when
// neither window is half as far above that.
func findRise(all outcomes, isBad func(*v1.Evidence_Outcome) bool, window int, least float64, present *v1.Risk_Condition) *rise {
	for _, n := range []int{window, max(window/3, leastWindow)} {
		earlier := len(all) - n
		if earlier < leastBefore {
			continue
		}
		x := &rise{bad: all.latest(n).where(isBad), of: n}
		if present != nil {
			x.before = present.GetBaseline()
			if x.share() >= x.before+least/2 {
				return x
			}
			continue
		}
		badEarlier := len(all[:earlier].where(isBad))
		x.before = float64(badEarlier) / float64(earlier)
		if x.share() >= x.before+least && fisher(len(x.bad), n, badEarlier, earlier) <= byChance {
			return x
		}
	}
	return nil
}

// fisher returns the chance that a of n would be bad, or more, if they were no different from m of which b were.
// It is Fisher's exact test, one-sided.
func fisher(a, n, b, m int) (p float64) {
	for k := a; k <= min(n, a+b); k++ {
		p += math.Exp(logChoose(n, k) + logChoose(m, a+b-k) - logChoose(n+m, a+b))
	}
	return p
}

func logChoose(n, k int) float64 {
	logFactorial := func(n int) float64 {
		value, _ := math.Lgamma(float64(n + 1))
		return value
	}
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}

// surelyAbove reports whether k of n is too many to be chance, were the true share no more than the given one.
func surelyAbove(k, n int, share float64) bool {
	return float64(k) > float64(n)*share+sureness*math.Sqrt(float64(n)*share*(1-share))
}
