package routing

// A belief is a normal distribution over one weight of a linear model. It is kept relative to
// its prior, so the zero value knows nothing.
type belief struct {
	shift     float32 // the mean, less the prior's
	precision float32 // one over the variance, less the prior's
}

// A prior describes a kind of weight before any evidence.
type prior struct {
	mean, variance float64
	// memory caps the precision gained, so that old evidence gives way to new.
	memory float64
}

// A term is one weight and the value that it multiplies. A nil belief stands for the prior.
type term struct {
	belief *belief
	prior  *prior
	x      float64
}

func (t term) moments() (mean, variance float64) {
	if t.belief == nil {
		return t.prior.mean, t.prior.variance
	}
	return t.prior.mean + float64(t.belief.shift), 1 / (1/t.prior.variance + float64(t.belief.precision))
}

// total returns the mean and variance of a sum of terms.
func total(terms []term) (mean, variance float64) {
	for _, t := range terms {
		m, v := t.moments()
		mean += mul(m, t.x)
		variance += mul(v, mul(t.x, t.x))
	}
	return mean, variance
}

// learn takes one step of a Kalman filter with independent weights, given the slope and
// curvature of an observation's log-likelihood in the sum. The less certain a weight, the more it moves.
func learn(terms []term, slope, curvature float64) {
	_, variance := total(terms)
	step := slope / (1 + mul(curvature, variance))
	for _, t := range terms {
		_, v := t.moments()
		xx := mul(t.x, t.x)
		gained := mul(curvature, xx) / (1 + mul(curvature, variance-mul(v, xx)))
		t.belief.shift = float32(clamp(float64(t.belief.shift)+mul(mul(v, t.x), step), -maxShift, maxShift))
		t.belief.precision = float32(min(float64(t.belief.precision)+gained, t.prior.memory))
	}
}

// maxShift keeps a weight within reach of new evidence after a very long run of one outcome.
const maxShift = 6
