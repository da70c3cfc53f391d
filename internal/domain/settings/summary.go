package settings

import (
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"wheelhouse/internal/support/duration"
)

// The settings of scheduled summaries.
var (
	SummarySchedule = Text{register(Spec{
		Name: "summary_schedule", Type: "text", check: func(value string) error { _, err := NextSummary(value, time.Unix(0, 0)); return err },
		Description: "When to publish a summary on the notification stream, in cron's five fields and in UTC. Empty means never.",
	})}
	SummaryWriter = text("summary_writer", "",
		"The AI worker that adds a narrative to scheduled summaries. Empty means none.")
)

// NextSummary returns a schedule's first time after another. For an empty schedule it is zero.
func NextSummary(schedule string, after time.Time) (time.Time, error) {
	schedule = strings.TrimSpace(schedule)
	if schedule == "" {
		return time.Time{}, nil
	}
	// The library knows only Go's durations, so it is given the pace in that form. It takes one of under a second
	// for a second.
	zone, pace, isPace := strings.Cut(schedule, "@every ")
	if isPace {
		length, err := duration.Parse(pace)
		if err != nil {
			return time.Time{}, err
		}
		schedule = zone + "@every " + length.String()
	}
	zoned := schedule + " " // The parser looks for a space after a zone.
	if !strings.HasPrefix(schedule, "CRON_TZ=") {
		zoned = "CRON_TZ=UTC " + schedule
	}
	parsed, err := cron.ParseStandard(zoned)
	if err != nil {
		return time.Time{}, fmt.Errorf(`%w; write "0 7 * * *" for 07:00 UTC each day, or "CRON_TZ=Europe/London 0 9 * * MON"`, err)
	}
	next := parsed.Next(after)
	if next.IsZero() {
		return next, fmt.Errorf("%q never comes; check its day and month", schedule)
	}
	return next.UTC(), nil
}
