//go:build real

package codingagenttest

import (
	"path/filepath"
	"testing"

	"wheelhouse/internal/execution/llm/llmtest"
)

// Install returns the bin folder of an npm package, given as NAME@VERSION.
func Install(t *testing.T, spec string) string {
	return filepath.Join(llmtest.Cached(t, filepath.Base(spec), func(dir string) {
		llmtest.Install(t, "npm", "install", "--global", "--no-audit", "--no-fund", "--prefix", dir, spec)
	}), "bin")
}
