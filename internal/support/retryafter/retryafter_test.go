package retryafter

import (
	"net/http"
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	now := time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		seconds, milliseconds string
		want                  time.Time
	}{
		{"120", "", now.Add(2 * time.Minute)},
		{"0", "", now},
		{"1.5", "", now.Add(1500 * time.Millisecond)},
		{"1", "20", now.Add(20 * time.Millisecond)},
		{"1", "soon", now.Add(time.Second)},
		{"Tue, 01 Jan 2030 01:00:00 GMT", "", now.Add(time.Hour)},
		{"99999999999999999999", "", now.Add(longest)},
		{"", "", time.Time{}},
		{"-5", "", time.Time{}},
		{"NaN", "", time.Time{}},
		{"soon", "", time.Time{}},
	} {
		header := http.Header{"Retry-After": {c.seconds}, "Retry-After-Ms": {c.milliseconds}}
		if got := Parse(header, now); !got.Equal(c.want) {
			t.Errorf("%v gives %s, want %s", header, got, c.want)
		}
	}
}
