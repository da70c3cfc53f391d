// Package lists has what the standard library lacks for slices.
package lists

// Map converts each item. The result is never nil, which SQL would take for NULL.
func Map[From, To any](from []From, convert func(From) To) []To {
	to := make([]To, len(from))
	for i, item := range from {
		to[i] = convert(item)
	}
	return to
}
