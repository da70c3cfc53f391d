// Package schedules works out when a schedule is due. It does no I/O and reads no clock.
//
// When the clocks change, a schedule that names its hours keeps to the wall clock: a time that is skipped is due as the
// clocks go forward, and one that comes twice is due the first time only. One that runs in every hour keeps its pace.
package schedules

import (
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // A hub's image may have no zone files.

	robfig "github.com/robfig/cron/v3"

	"wheelhouse/internal/support/duration"
)

const everyHour = 1<<24 - 1

// Schedule is a schedule in a time zone.
type Schedule struct {
	times robfig.Schedule
	zone  *time.Location
}

// Zone reads a time zone's name. Empty means UTC.
func Zone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		return nil, fmt.Errorf("%.80q is not a time zone; give an IANA name, such as Europe/London or America/New_York", name)
	}
	return zone, nil
}

// Parse reads a schedule. The error is fit to show.
func Parse(schedule string, zone *time.Location) (*Schedule, error) {
	const forms = `give minute, hour, day, month and weekday, such as "0 9 * * mon-fri", or "@daily" or "@every 15m"`
	schedule = strings.TrimSpace(schedule)
	if strings.Contains(schedule, "TZ=") {
		return nil, errors.New("a schedule holds no time zone; put that in time_zone")
	}
	pace, isPace := strings.CutPrefix(schedule, "@every ")
	if isPace {
		length, err := duration.Parse(pace)
		// The library would take any shorter one for a second.
		if err != nil || length < time.Second {
			return nil, fmt.Errorf("@every needs a length of time of at least 1s, such as 15m or 1d12h, and has %.40q", pace)
		}
		return &Schedule{robfig.Every(length), zone}, nil
	}
	times, err := robfig.ParseStandard(schedule)
	if err != nil {
		return nil, fmt.Errorf("the schedule cannot be read (%w); %s", err, forms)
	}
	if times.Next(time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return nil, fmt.Errorf("no day of any year matches the schedule; %s", forms)
	}
	return &Schedule{times, zone}, nil
}

// Next returns the first due time after a moment, in the schedule's zone. Zero means none in the next five years.
func (s *Schedule) Next(after time.Time) time.Time {
	fields, ok := s.times.(*robfig.SpecSchedule)
	if !ok {
		return s.times.Next(after).In(s.zone)
	}
	namesHours := fields.Hour&everyHour != everyHour
	// The library is asked only about one stretch of constant offset at a time, since it skips and repeats across a change.
	for stretch := after.In(s.zone); ; {
		start, end := stretch.ZoneBounds()
		if !end.IsZero() && !end.After(stretch) {
			end = stretch.Add(time.Hour) // Bounds that come from a zone's rule stop short of a leap year's last day.
		}
		offset := offsetAt(stretch)
		next := fields.Next(after.In(time.FixedZone("", int(offset.Seconds()))))
		switch {
		case next.IsZero():
			return next
		case !end.IsZero() && !next.Before(end):
			if namesHours && next.Before(end.Add(offsetAt(end)-offset)) {
				return end
			}
			stretch, after = end, end.Add(-time.Second)
		case namesHours && !start.IsZero() && next.Before(start.Add(offsetAt(start.Add(-time.Second))-offset)):
			after = next
		default:
			return next.In(s.zone)
		}
	}
}

func offsetAt(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}
