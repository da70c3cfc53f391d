package routing

import (
	"hash/fnv"
	"math"
)

// mul is a product that is never fused with an addition. Go fuses x*y+z on some architectures,
// which rounds differently, so every product that may be added to goes through here. The
// standard library's Exp and Log differ between architectures too, hence exp and ln below.
func mul(a, b float64) float64 { return float64(a * b) }

// exp is accurate to about seven digits, and saturates beyond ±60.
func exp(x float64) float64 {
	x = clamp(x, -60, 60)
	k := math.Floor(mul(x, math.Log2E) + 0.5)
	r := x - mul(k, math.Ln2)
	sum := 0.0
	for _, c := range [...]float64{1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2, 1, 1} {
		sum = mul(sum, r) + c
	}
	return math.Ldexp(sum, int(k))
}

// ln is accurate to about six decimals. x must be positive.
func ln(x float64) float64 {
	fraction, k := math.Frexp(x)
	z := (fraction - 1) / (fraction + 1)
	sum := 0.0
	for _, c := range [...]float64{2. / 11, 2. / 9, 2. / 7, 2. / 5, 2. / 3, 2} {
		sum = mul(sum, mul(z, z)) + c
	}
	return mul(sum, z) + mul(float64(k), math.Ln2)
}

func sigmoid(x float64) float64 { return 1 / (1 + exp(-x)) }

func clamp(x, low, high float64) float64 { return max(low, min(x, high)) }

func hash(s string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(s))
	return mix(h.Sum64())
}

// mix is SplitMix64's finaliser: neighbouring inputs give unrelated outputs.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// draw is a number in [0, 1) that depends only on the seed and the name.
func draw(seed uint64, name string) float64 {
	return mul(float64(mix(mix(seed)^hash(name))>>11), 0x1p-53)
}
