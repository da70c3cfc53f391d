package routing

import (
	"slices"
	"strings"
)

// GeneralDomain is the domain of a task that suggests no other.
const GeneralDomain = "general"

// kinds are the domains that most software teams have. Each has its names, the usual one
// first, and other words that point to it.
var kinds = []struct{ names, cues []string }{
	{[]string{"docs", "documentation"}, words("readme changelog typo docstring tutorial manual guide document spelling wording")},
	{[]string{"tests", "testing", "qa"}, words("coverage flaky fixture pytest jest assertion e2e")},
	{[]string{"format", "formatting", "lint", "style"}, words("reformat linter gofmt prettier eslint whitespace indentation")},
	{[]string{"security"}, words("vulnerability cve xss csrf injection exploit")},
	{[]string{"performance", "perf"}, words("slow faster latency speed optimise optimize benchmark")},
	{[]string{"dependencies", "deps"}, words("dependency bump upgrade lockfile outdated")},
	{[]string{"frontend", "ui", "web"}, words("css html react button layout tsx modal responsive")},
	{[]string{"database", "db", "sql"}, words("migration schema postgres mysql sqlite query")},
	{[]string{"infra", "infrastructure", "devops", "ops", "ci"}, words("docker dockerfile kubernetes terraform deploy deployment pipeline helm")},
	{[]string{"backend", "api"}, words("endpoint server handler grpc middleware")},
	{[]string{"refactor", "cleanup"}, words("rename simplify restructure deduplicate")},
	{[]string{"bug", "bugfix"}, words("crash panic exception traceback regression broken segfault error fail wrong incorrect")},
	{[]string{"feature", "enhancement"}, words("implement")},
}

// InferDomain gives a domain to a task that names none. Known are the domains that the pod's
// workers accept and that its model has seen. A label that is a known domain wins. Next comes the
// known domain that the labels and text best fit, then a common kind of work such as "docs"
// or "bug", then [GeneralDomain].
func InferDomain(text string, labels, known []string) string {
	known = slices.Sorted(slices.Values(known))
	for _, domain := range known {
		if slices.ContainsFunc(labels, func(label string) bool { return normalName(label) == domainName(domain) }) {
			return domain
		}
	}
	// A word counts for more in the title than in the body, and for most in a label.
	weights := map[string]int{}
	title, body, _ := strings.Cut(strings.TrimSpace(text), "\n")
	for i, part := range []string{body, title, strings.Join(labels, " ")} {
		for _, word := range words(part) {
			weights[word] = 1 + 2*i
		}
	}
	best, bestScore := GeneralDomain, 0
	consider := func(domain string, factor int) {
		if score := factor * fit(domain, weights); score > bestScore {
			best, bestScore = domain, score
		}
	}
	for _, domain := range known {
		if domainName(domain) != GeneralDomain {
			consider(domain, 4)
		}
	}
	for _, kind := range kinds {
		consider(kind.names[0], 1)
	}
	return best
}

// fit scores a domain by its own name, and by the words of the kind that it names.
func fit(domain string, weights map[string]int) (score int) {
	// In "owner/name", the last part is what a text would mention.
	if own := words(domain[strings.LastIndex(domain, "/")+1:]); len(own) > 0 {
		least := weights[own[0]]
		for _, word := range own {
			least = min(least, weights[word])
		}
		score = 2 * least
	}
	normal := normalName(domain)
	for _, kind := range kinds {
		if slices.Contains(kind.names, normal) {
			named := 0
			for _, word := range words(strings.Join(kind.names, " ")) {
				named = max(named, 2*weights[word])
			}
			score = max(score, named)
			for _, cue := range kind.cues {
				score += weights[cue]
			}
		}
	}
	return score
}
