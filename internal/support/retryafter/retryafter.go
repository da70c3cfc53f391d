// Package retryafter reads when an HTTP server asks to be called again.
package retryafter

import (
	"net/http"
	"strconv"
	"time"
)

// longest bounds a wait, so that no number overflows a time.Duration.
const longest = 100 * 365 * 24 * time.Hour

// Parse returns the time that a response names in Retry-After, as seconds from now or as a date. Retry-After-Ms, which
// model providers send beside it, is more exact and comes first. The time is zero if neither can be read.
func Parse(header http.Header, now time.Time) time.Time {
	if wait, ok := parseWait(header.Get("Retry-After-Ms"), time.Millisecond); ok {
		return now.Add(wait)
	}
	if wait, ok := parseWait(header.Get("Retry-After"), time.Second); ok {
		return now.Add(wait)
	}
	date, _ := http.ParseTime(header.Get("Retry-After")) // Zero if it is absent or malformed.
	return date
}

func parseWait(text string, unit time.Duration) (time.Duration, bool) {
	count, err := strconv.ParseFloat(text, 64)
	return time.Duration(min(count*float64(unit), float64(longest))), err == nil && count >= 0
}
