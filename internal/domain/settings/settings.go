// Package settings is the typed registry of an org's settings. An org's values are a map from name to text, which
// holds only those that have been set and never a secret one.
package settings

import (
	_ "embed"
	"slices"
	"strings"

	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/support/money"
)

//go:embed worker_policy.md
var defaultWorkerPolicy string

// DedicatedHosts is the value of WorkerHosts that keeps an org's work off the shared hosts.
const DedicatedHosts = "dedicated"

// The registry. Declaring a setting here is all that it takes to add one.
var (
	WorkerPolicy = text("worker_policy", defaultWorkerPolicy,
		"The rules of conduct that every AI worker reads, in Markdown.")
	ChainMaxDepth = number("chain_max_depth", 64, 1, 100_000,
		"How many activations may follow one from another before their chain is capped.")
	ChainMaxActivations = number("chain_max_activations", 500, 1, 1_000_000,
		"How many activations one chain may have in all.")
	ChainMaxSpend = usd("chain_max_spend", 100*money.Dollar,
		"How many dollars one chain may spend.")
	Concurrency = number("concurrency", 8, 1, 10_000,
		"How many of the org's activations may run at once.")
	WorkerHosts = choice("worker_hosts", []string{"any", DedicatedHosts},
		"Which worker hosts may run the org's work: any, or only those that are dedicated to it.")
	BatchBytes = number("batch_bytes", 256<<10, 1<<10, 16<<20,
		"How many bytes of messages one activation is handed. The rest wait for the next.")
	DeliveryAttempts = number("delivery_attempts", 36, 1, 10_000,
		"How often an outbound delivery is tried before it is parked. The default takes about a day.")
	GitHubWebhookSecret = secret("github_webhook_secret",
		"Signs GitHub's deliveries to streams that name no secret of their own.")
)

var registry []Spec

func register(spec Spec) Spec {
	registry = append(registry, spec)
	return spec
}

// All returns every setting, sorted by name.
func All() []Spec {
	return slices.SortedFunc(slices.Values(registry), func(a, b Spec) int { return strings.Compare(a.Name, b.Name) })
}

// Lookup returns a setting, or a NotFound fault that lists the choices.
func Lookup(name string) (Spec, error) {
	var names []string
	for _, spec := range registry {
		if spec.Name == name {
			return spec, nil
		}
		names = append(names, spec.Name)
	}
	return Spec{}, fault.Missing("setting", name, names)
}
