package lessons

import (
	"maps"
)

// A claim is what a lesson says, without its wording.
type claim struct {
	terms map[string]bool
	// qualifiers are the words, such as "not" and "before", that give the terms their sense, each with
	// the term that follows it.
	qualifiers map[[2]string]bool
}

func (v vocabulary) claim(text string) claim {
	c := claim{terms: map[string]bool{}, qualifiers: map[[2]string]bool{}}
	qualifier := ""
	for _, word := range split(text) {
		if t := qualifierWords[word]; t != "" {
			qualifier += t
		} else if term := v.term(word); term != "" {
			c.terms[term] = true
			if qualifier != "" {
				c.qualifiers[[2]string{qualifier, term}], qualifier = true, ""
			}
		}
	}
	if qualifier != "" {
		c.qualifiers[[2]string{qualifier}] = true
	}
	return c
}

// covers reports whether c says all that other does, and little more. Two lessons that each
// have a term of their own stay apart, however alike: it may be the one that matters.
func (c claim) covers(other claim) bool {
	for term := range other.terms {
		if !c.terms[term] {
			return false
		}
	}
	return len(other.terms) > 0 && 3*len(other.terms) >= 2*len(c.terms) && maps.Equal(c.qualifiers, other.qualifiers)
}
