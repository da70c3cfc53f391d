package schedules_test

import (
	"strings"
	"testing"
	"time"

	"wheelhouse/internal/domain/schedules"
)

func TestTimesAcrossChangesOfTheClocks(t *testing.T) {
	for _, c := range []struct{ name, schedule, zone, after, want string }{
		{"weekdays", "0 9 * * mon-fri", "", "2026-12-25T09:00:00Z", "12-28T09:00Z 12-29T09:00Z"},
		{"the same hour in summer", "0 9 * * *", "Europe/London", "2026-03-28T00:00:00Z", "03-28T09:00Z 03-29T09:00+01:00"},
		{"a skipped time", "30 2 * * *", "America/New_York", "2026-03-07T12:00:00Z", "03-08T03:00-04:00 03-09T02:30-04:00"},
		{"several skipped times", "*/20 2,3 * * *", "America/New_York", "2026-03-07T12:00:00Z", "03-08T03:00-04:00 03-08T03:20-04:00"},
		{"a repeated time", "30 1 * * *", "America/New_York", "2026-10-31T12:00:00Z", "11-01T01:30-04:00 11-02T01:30-05:00"},
		{"hourly as they go back", "30 * * * *", "America/New_York", "2026-11-01T05:00:00Z", "11-01T01:30-04:00 11-01T01:30-05:00 11-01T02:30-05:00"},
		{"hourly as they go forward", "30 * * * *", "America/New_York", "2026-03-08T06:00:00Z", "03-08T01:30-05:00 03-08T03:30-04:00"},
		{"a skipped midnight", "@daily", "America/Santiago", "2026-09-05T12:00:00Z", "09-06T01:00-03:00 09-07T00:00-03:00"},
		{"a change of half an hour", "15 2 * * *", "Australia/Lord_Howe", "2026-10-03T00:00:00Z", "10-04T02:30+11:00 10-05T02:15+11:00"},
		{"a skipped day", "0 12 * * *", "Pacific/Apia", "2011-12-29T23:00:00Z", "12-31T00:00+14:00 12-31T12:00+14:00"},
		{"a leap year's end", "0 12 * * *", "Europe/London", "2040-12-30T13:00:00Z", "12-31T12:00Z 01-01T12:00Z"},
		{"a leap day", "0 0 29 2 *", "Europe/Berlin", "2028-03-01T00:00:00Z", "02-29T00:00+01:00"},
		{"a pace in days", "@every 1d12h", "", "2026-01-01T00:00:00Z", "01-02T12:00Z 01-04T00:00Z"},
		{"a pace", "@every 90m", "Asia/Kolkata", "2026-01-01T00:00:00Z", "01-01T07:00+05:30 01-01T08:30+05:30"},
	} {
		zone, err := schedules.Zone(c.zone)
		if err != nil {
			t.Fatal(err)
		}
		schedule, err := schedules.Parse(c.schedule, zone)
		if err != nil {
			t.Fatal(err)
		}
		at, _ := time.Parse(time.RFC3339, c.after)
		var got []string
		for range strings.FieldsSeq(c.want) {
			at = schedule.Next(at)
			got = append(got, at.Format("01-02T15:04Z07:00"))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", c.name, got, c.want)
		}
	}
}

func TestWhatCannotRunIsRefused(t *testing.T) {
	for schedule, want := range map[string]string{
		"": "minute, hour", "* * * * * *": "5 fields", "61 * * * *": "59", "0 0 30 2 *": "no day", "TZ=UTC": "time_zone", "@every -1h": "at least 1s",
	} {
		if _, err := schedules.Parse(schedule, time.UTC); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", schedule, err, want)
		}
	}
	for _, name := range []string{"Local", "London", "../UTC"} {
		if _, err := schedules.Zone(name); err == nil {
			t.Errorf("%q is taken for a zone", name)
		}
	}
}

func FuzzSchedule(f *testing.F) {
	f.Add("30 2 * * sun", int64(1774745000))
	f.Add("@every 1h", int64(0))
	zone, _ := schedules.Zone("Australia/Lord_Howe")
	f.Fuzz(func(t *testing.T, text string, unix int64) {
		if schedule, err := schedules.Parse(text, zone); err == nil {
			after := time.Unix(unix%(1<<32), 0)
			if next := schedule.Next(after); !next.IsZero() && !next.After(after) {
				t.Errorf("%v is due after %v", next, after)
			}
		}
	})
}
