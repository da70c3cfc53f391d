package routing

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

const (
	maxLabels    = 8
	maxWords     = 12
	maxNameBytes = 100
	// scannedBytes is how much of a text is searched for words. Its opening says what it is about.
	scannedBytes = 2000
)

// Task is all that the router knows of a task. It is small enough for an event, and holds
// none of the text. Make one with [Features].
type Task struct {
	Domain string
	Labels []string
	// Size is the text's length in bytes.
	Size uint32
	// Words are hashes of the text's first distinct words.
	Words []uint32
}

// Features reduces a task to what the router learns from. Case and the order of labels do not
// matter, and an empty domain is [GeneralDomain].
func Features(domain string, labels []string, text string) Task {
	task := Task{Domain: domainName(domain), Size: uint32(min(len(text), 1<<30))}
	for _, label := range labels {
		label = normalName(label)
		if label != "" {
			task.Labels = append(task.Labels, label)
		}
	}
	slices.Sort(task.Labels)
	task.Labels = first(slices.Compact(task.Labels), maxLabels)
	for _, word := range words(text) {
		h := uint32(hash(word) % wordSlots)
		if len(word) > 3 && len(task.Words) < maxWords && !slices.Contains(task.Words, h) {
			task.Words = append(task.Words, h)
		}
	}
	return task
}

// topics names what statistics are kept for: the domain, then each label.
func (t Task) topics() []string {
	names := []string{domainName(t.Domain)}
	for _, label := range first(t.Labels, maxLabels) {
		names = append(names, labelMark+normalName(label))
	}
	return names
}

// labelMark keeps a label apart from a domain of the same name. No normal name starts with it.
const labelMark = " "

func domainName(domain string) string { return cmp.Or(normalName(domain), GeneralDomain) }

// normalName returns at most maxNameBytes of valid UTF-8, in lower case and without space at either end.
func normalName(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	return strings.TrimSpace(strings.ToValidUTF8(name[:min(len(name), maxNameBytes)], ""))
}

// words splits the opening of a text into lower-case words without their commonest endings.
func words(text string) []string {
	all := strings.FieldsFunc(strings.ToLower(text[:min(len(text), scannedBytes)]), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	for i, word := range all {
		for _, ending := range [...]string{"ing", "ed", "es", "s", "e"} {
			if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) >= 3 {
				all[i] = stem
				break
			}
		}
	}
	return all
}

func first[T any](all []T, n int) []T { return all[:min(len(all), n)] }
