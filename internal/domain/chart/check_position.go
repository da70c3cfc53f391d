package chart

import (
	"slices"
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/filter"
)

func (k *checker) position(at path, position *v1.Position) {
	refer(k, at.to("role"), "role", position.Role, k.roles)
	if position.Pod != "" {
		refer(k, at.to("pod"), "pod", position.Pod, k.pods)
	}
	if position.ReportsTo != "" {
		refer(k, at.to("reports_to"), "position", position.ReportsTo, k.positions)
	}
	filters := map[string]string{}
	for _, subscription := range position.Subscribes {
		stream := subscription.Stream
		here := at.to("subscribes", stream)
		if strings.HasPrefix(stream, "direct.") || strings.HasPrefix(stream, "transcript.") {
			k.fail(here, "%.80q belongs to one worker and takes no subscriptions; subscribe to a stream of the chart", stream)
		} else {
			refer(k, here, "stream", stream, k.streams)
		}
		if other, seen := filters[stream]; seen && other != subscription.Filter {
			k.fail(here, "the position subscribes to %.80q twice, with different filters; join them into one with ||", stream)
		}
		filters[stream] = subscription.Filter
		k.report(here.to("filter"), filter.Check(subscription.Filter))
	}
}

// cycles reports each cycle once, at its first position by name.
func (k *checker) cycles() {
	seen := make(map[string]bool, len(k.positions))
	for _, start := range k.chart.GetPositions() {
		var trail []string
		at := start.Name
		for ; at != "" && k.positions[at] != nil && !seen[at]; at = k.positions[at].ReportsTo {
			seen[at] = true
			trail = append(trail, at)
		}
		if entry := slices.Index(trail, at); entry >= 0 {
			cycle := trail[entry:]
			first := slices.Index(cycle, slices.Min(cycle))
			var names []string
			for _, name := range slices.Concat(cycle[first:], cycle[:first+1]) {
				names = append(names, path{name}.String())
			}
			k.fail(path{"positions", cycle[first], "reports_to"},
				"these positions report in a cycle: %.2000s; make one of them a root, or have it report to another",
				strings.Join(names, " -> "))
		}
	}
}
