package cli

import (
	"fmt"

	"github.com/spf13/pflag"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// RateLimits describes each of an org's rate limits. In finds its field in a message.
var RateLimits = []struct {
	Name, Label, Usage string
	In                 func(*v1.RateLimits) *uint32
}{
	{"calls", "Calls", "API calls a second", func(l *v1.RateLimits) *uint32 { return &l.Calls }},
	{"mcp", "MCP", "MCP requests a second", func(l *v1.RateLimits) *uint32 { return &l.Mcp }},
	{"deliveries", "Deliveries", "webhook deliveries a second", func(l *v1.RateLimits) *uint32 { return &l.Deliveries }},
	{"tails", "Tails", "open tails", func(l *v1.RateLimits) *uint32 { return &l.Tails }},
}

// RateLimitFlags adds a flag for each limit, whose default is its present value. The format has a %s for what is counted.
func RateLimitFlags(flags *pflag.FlagSet, prefix, format string, limits *v1.RateLimits) {
	for _, limit := range RateLimits {
		flags.Uint32Var(limit.In(limits), prefix+limit.Name, *limit.In(limits), fmt.Sprintf(format, limit.Usage))
	}
}
