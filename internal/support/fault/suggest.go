package fault

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	maxChoices = 40
	maxQuoted  = 80
)

// Suggest returns the choice that word is most likely a misspelling of, or "".
func Suggest(word string, choices []string) string {
	if len(word) > maxQuoted {
		return ""
	}
	word = strings.ToLower(word)
	best, least := "", 2*min(3, len(word)/3+1)+1
	for _, choice := range slices.Sorted(slices.Values(choices)) {
		if cost := editDistance(word, strings.ToLower(choice)); cost < least {
			best, least = choice, cost
		}
	}
	return best
}

// editDistance measures how far a word is from a choice. An edit counts two, and a swap of neighbours, the commonest slip, one.
func editDistance(word, choice string) int {
	cost := 2 * levenshtein.ComputeDistance(word, choice)
	for i := 1; i < min(len(word), len(choice)); i++ {
		if word[i-1] != word[i] && word[i-1] == choice[i] && word[i] == choice[i-1] {
			swapped := word[:i-1] + choice[i-1:i+1] + word[i+1:]
			cost = min(cost, 1+2*levenshtein.ComputeDistance(swapped, choice))
		}
	}
	return cost
}

// Unknown says that there is no such noun, guesses what was meant and lists the choices.
func Unknown(noun, name string, choices []string) string {
	text := fmt.Sprintf("there is no %s %.*q", noun, maxQuoted, name)
	if name == "" {
		text = "no " + noun + " was named"
	}
	if len(choices) == 0 {
		return text + "; there are none to choose from"
	}
	if guess := Suggest(name, choices); guess != "" && name != "" {
		return fmt.Sprintf("%s; did you mean %q? (choices: %s)", text, guess, List(choices))
	}
	return text + "; choose from " + List(choices)
}

// List joins names in order, and counts those past the first few dozen.
func List(names []string) string {
	sorted := slices.Sorted(slices.Values(names))
	if len(sorted) <= maxChoices {
		return strings.Join(sorted, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(sorted[:maxChoices], ", "), len(sorted)-maxChoices)
}
