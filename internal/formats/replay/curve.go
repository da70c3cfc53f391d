package replay

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
	"unicode"

	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/support/phrase"
)

// The plot's edges, in pixels.
const left, right, top, bottom = 70.0, 730.0, 70.0, 420.0

const (
	routerColour = "#0969da"
	policyColour = "#bc4c00"
	oracleColour = "#1a7f37"
	modelColour  = "#6e7781"
)

type mark struct {
	usd, rate     float64
	label, colour string
}

// A plot has cost on a logarithmic axis, since prices span powers of ten.
type plot struct {
	strings.Builder
	lowCost, highCost, lowRate, highRate float64
	// taken are the boxes that a label must not cover: left, top, right, bottom.
	taken [][4]float64
}

// SVG draws solve rate against cost: the router's curve, the report's policies and each model alone.
// It leaves out whatever is unpriced.
func SVG(report *Report, curve []Result) ([]byte, error) {
	var marks, line []mark
	add := func(to *[]mark, usd *float64, rate float64, label, colour string) {
		if usd != nil {
			*to = append(*to, mark{*usd, rate, label, colour})
		}
	}
	add(&marks, report.Router.CostUSD, report.Router.SolveRate, "router", routerColour)
	if r := report.CheapThenBest; r != nil {
		add(&marks, r.CostUSD, r.SolveRate, "cheap-then-best", policyColour)
	}
	add(&marks, report.Oracle.CostUSD, report.Oracle.SolveRate, "oracle", oracleColour)
	models := slices.Clone(report.Models)
	slices.SortStableFunc(models, func(a, b Model) int { return b.solved - a.solved })
	for _, m := range models {
		add(&marks, m.CostUSD, m.SolveRate, m.Name, modelColour)
	}
	for _, r := range curve {
		add(&line, r.CostUSD, r.SolveRate, "", routerColour)
	}
	if len(line) == 0 {
		return nil, fault.New(fault.Invalid, "the router's cost is unknown, so there is no curve; choose models whose outcomes all have a cost")
	}
	p := newPlot(slices.Concat(marks, line))
	p.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="760" height="480" viewBox="0 0 760 480" font-family="sans-serif" font-size="12" role="img">`)
	p.printf(`<title>Solve rate against cost</title><rect width="760" height="480" fill="#fff"/>`)
	p.printf(`<text x="%g" y="28" font-size="17" font-weight="bold">Solve rate against cost, %d tasks</text>`, left, report.Tasks)
	p.printf(`<text x="%g" y="48" fill="%s">The line is the router at a range of targets. Grey points are single models.</text>`, left, modelColour)
	p.axes()
	var points []string
	for _, m := range line {
		points = append(points, fmt.Sprintf("%.1f,%.1f", p.x(m.usd), p.y(m.rate)))
		p.dot(m, 2.5)
	}
	p.printf(`<polyline points="%s" fill="none" stroke="%s" stroke-width="2"/>`, strings.Join(points, " "), routerColour)
	for _, m := range marks {
		p.dot(m, 4.5)
	}
	for _, m := range marks {
		if isBest := m.colour == modelColour && m.label == models[0].Name; !p.label(m) && isBest {
			m.label = "best model"
			p.label(m)
		}
	}
	p.printf(`</svg>`)
	return []byte(p.String()), nil
}

func newPlot(marks []mark) *plot {
	p := &plot{lowCost: math.Inf(1), lowRate: 1}
	for _, m := range marks {
		if m.usd > 0 {
			p.lowCost, p.highCost = min(p.lowCost, m.usd), max(p.highCost, m.usd)
		}
		p.lowRate, p.highRate = min(p.lowRate, m.rate), max(p.highRate, m.rate)
	}
	if p.highCost == 0 {
		p.lowCost, p.highCost = 0.01, 1
	}
	p.lowCost, p.highCost = p.lowCost/1.7, p.highCost*1.7
	p.lowRate = max(math.Floor(p.lowRate*10-0.1), 0) / 10
	p.highRate = min(math.Ceil(p.highRate*10+0.1), 10) / 10
	return p
}

func (p *plot) printf(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// x puts what is free on the left edge.
func (p *plot) x(usd float64) float64 {
	return left + (right-left)*math.Log(max(usd, p.lowCost)/p.lowCost)/math.Log(p.highCost/p.lowCost)
}

func (p *plot) y(rate float64) float64 {
	return bottom - (bottom-top)*(rate-p.lowRate)/(p.highRate-p.lowRate)
}

func (p *plot) axes() {
	for percent := math.Round(100 * p.lowRate); percent <= math.Round(100*p.highRate); percent += 10 {
		y := p.y(percent / 100)
		p.printf(`<path d="M%g %.1fH%g" stroke="#e4e7eb"/><text x="%g" y="%.1f" text-anchor="end">%s</text>`,
			left, y, right, left-8, y+4, phrase.Percent(percent/100))
	}
	steps := []float64{1, 2, 5}
	if p.highCost/p.lowCost > 1000 {
		steps = steps[:1]
	}
	for power := int(math.Floor(math.Log10(p.lowCost))); math.Pow10(power) <= p.highCost; power++ {
		for _, step := range steps {
			if usd := step * math.Pow10(power); usd >= p.lowCost && usd <= p.highCost {
				p.printf(`<path d="M%.1f %gV%g" stroke="#e4e7eb"/><text x="%.1f" y="%g" text-anchor="middle">$%.*f</text>`,
					p.x(usd), top, bottom, p.x(usd), bottom+18, max(-power, 0), usd)
			}
		}
	}
	p.printf(`<text x="%g" y="%g" text-anchor="middle">Mean cost of a task (logarithmic)</text>`, (left+right)/2, bottom+42)
	p.printf(`<text transform="translate(20 %g) rotate(-90)" text-anchor="middle">Solved</text>`, (top+bottom)/2)
}

func (p *plot) dot(m mark, radius float64) {
	x, y := p.x(m.usd), p.y(m.rate)
	p.taken = append(p.taken, [4]float64{x - radius, y - radius, x + radius, y + radius})
	p.printf(`<circle cx="%.1f" cy="%.1f" r="%g" fill="%s"><title>%s</title></circle>`, x, y, radius, m.colour,
		xmlText(strings.TrimSpace(fmt.Sprintf("%s %s, $%.3g", m.label, phrase.Percent(m.rate), m.usd))))
}

// label names a mark on the first side that is free. If none is, only its tooltip does.
func (p *plot) label(m mark) (placed bool) {
	const height, gap = 12, 7
	x := p.x(m.usd)
	y := p.y(m.rate)
	width := 6.8 * float64(len([]rune(m.label)))
	sides := [][2]float64{{gap, -height / 2}, {-gap - width, -height / 2}, {-width / 2, -gap - height}, {-width / 2, gap}}
	if m.colour == routerColour {
		sides = slices.Insert(sides, 0, [2]float64{-gap - width, -gap - height}) // clear of the rising line
	}
	for _, side := range sides {
		box := [4]float64{x + side[0], y + side[1], x + side[0] + width, y + side[1] + height}
		if box[0] < left || box[2] > right+25 || slices.ContainsFunc(p.taken, func(t [4]float64) bool {
			return box[0] < t[2] && t[0] < box[2] && box[1] < t[3] && t[1] < box[3]
		}) {
			continue
		}
		p.taken = append(p.taken, box)
		anchor, at := "middle", x
		if side[0] > 0 {
			anchor, at = "start", box[0]
		} else if box[2] < x {
			anchor, at = "end", box[2]
		}
		p.printf(`<text x="%.1f" y="%.1f" text-anchor="%s" fill="%s">%s</text>`, at, box[3]-2, anchor, m.colour, xmlText(m.label))
		return true
	}
	return false
}

func xmlText(text string) string {
	return html.EscapeString(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text))
}
