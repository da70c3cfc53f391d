package report

import (
	"fmt"
	"math"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/ledger"
	"wheelhouse/internal/support/money"
)

// The plot's edges, in a view of 420 by 190.
const plotLeft, plotRight, plotTop, plotBottom = 44.0, 416.0, 12.0, 164.0

// chart is a bar chart, laid out for SVG.
type chart struct {
	Title, Summary string
	Legend         []string
	Bars           []bar
	Levels, Dates  []label
}

type bar struct {
	X, Y, Width, Height float64
	Class, Tip          string
}

type label struct {
	At           float64
	Text, Anchor string
}

// layer is one series of a stacked chart.
type layer struct {
	class string
	value func(*v1.ReportSlice) int64
}

// charts draws outcomes and spend over time. A period in which nothing happened has none.
func charts(r *v1.GetReportResponse) (all []chart) {
	t, length := r.GetTotal(), r.SliceLength.AsDuration()
	each := map[time.Duration]string{time.Minute: "minute", time.Hour: "hour", 6 * time.Hour: "6 hours", day: "day", 7 * day: "week"}[length]
	switch {
	case each != "":
	case length < time.Hour:
		each = fmt.Sprintf("%d minutes", length/time.Minute)
	default:
		each = fmt.Sprintf("%d weeks", length/(7*day))
	}
	if t.GetDone()+t.GetUnverified()+t.GetFailed() > 0 {
		c := draw(r, Count, layer{"done", (*v1.ReportSlice).GetDone}, layer{"unverified", (*v1.ReportSlice).GetUnverified}, layer{"failed", (*v1.ReportSlice).GetFailed})
		c.Title, c.Legend = "Tasks each "+each, []string{"done", "unverified", "failed"}
		c.Summary = fmt.Sprintf("%d done, %d unverified and %d failed in all", t.Done, t.Unverified, t.Failed)
		all = append(all, c)
	}
	if t.GetCostNanos() > 0 {
		c := draw(r, axisDollars, layer{"spend", (*v1.ReportSlice).GetCostNanos})
		c.Title, c.Summary = "Spend each "+each, ledger.Cost(t.CostNanos, t.UnpricedRuns > 0, false)+" in all"
		if t.UnpricedRuns > 0 {
			c.Legend = []string{"unpriced"}
		}
		all = append(all, c)
	}
	return all
}

func axisDollars(nanos int64) string {
	if nanos%money.Dollar == 0 {
		return "$" + Count(nanos/money.Dollar)
	}
	return money.Format(nanos)
}

func draw(r *v1.GetReportResponse, format func(int64) string, layers ...layer) (c chart) {
	var most int64
	for _, slice := range r.Slices {
		var sum int64
		for _, l := range layers {
			sum += l.value(slice)
		}
		most = max(most, sum)
	}
	step := roundStep(most)
	top := max((most+step-1)/step, 1) * step
	y := func(value int64) float64 { return tenth(plotBottom - (plotBottom-plotTop)*float64(value)/float64(top)) }
	for level := int64(0); level <= top; level += step {
		c.Levels = append(c.Levels, label{At: y(level), Text: format(level)})
	}

	slot := (plotRight - plotLeft) / float64(len(r.Slices))
	width, every := tenth(min(0.72*slot, 40)), (len(r.Slices)+4)/5
	for i, slice := range r.Slices {
		middle, date := plotLeft+slot*(float64(i)+0.5), dateText(slice.StartTime.AsTime(), r.SliceLength.AsDuration(), len(r.Slices))
		var sum int64
		for _, l := range layers {
			value := l.value(slice)
			sum += value
			if value > 0 {
				c.Bars = append(c.Bars, bar{tenth(middle - width/2), y(sum), width, max(tenth(y(sum-value)-y(sum)), 0.6), l.class, fmt.Sprintf("%s: %s %s", date, format(value), l.class)})
			}
			// A slice with unpriced runs is marked, so that a low bar is not read as a cheap time.
			if l.class == "spend" && slice.UnpricedRuns > 0 {
				c.Bars = append(c.Bars, bar{tenth(middle - 2), y(sum) - 8, 4, 4, "unpriced", date + ": " + plural(slice.UnpricedRuns, "unpriced run")})
			}
		}
		if i%every == 0 {
			anchor := "middle"
			if middle > plotRight-24 {
				middle, anchor = plotRight, "end"
			}
			c.Dates = append(c.Dates, label{tenth(middle), date, anchor})
		}
	}
	return c
}

// roundStep is the least of 1, 2, 5, 10, 20 and so on of which four reach a value.
func roundStep(most int64) int64 {
	for power := int64(1); ; power *= 10 {
		for _, step := range []int64{power, 2 * power, 5 * power} {
			if step >= (most+3)/4 {
				return step
			}
		}
	}
}

func tenth(x float64) float64 { return math.Round(10*x) / 10 }

func dateText(t time.Time, length time.Duration, slices int) string {
	switch {
	case length > 7*day:
		return t.Format("Jan 2006")
	case length >= day:
		return t.Format("2 Jan")
	case length*time.Duration(slices) > day+length:
		return t.Format("2 Jan 15:04")
	}
	return t.Format("15:04")
}
