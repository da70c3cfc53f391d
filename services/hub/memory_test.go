package hub_test

import (
	"testing"

	"wheelhouse/internal/execution/agent"
)

func TestAMemoryIsSwappedOnlyIfItHasNotChanged(t *testing.T) {
	o := startShop(t, scriptFile)
	defer o.rescue()
	o.submit("")
	memory := agent.Memory{Hub: o.hub.Service("worker"), Assignment: o.claim()}
	swap := func(old, content string) bool { return must(memory.Swap(o.ctx, "notes", []byte(old), []byte(content))) }
	o.same("the swaps", []bool{swap("", "first"), swap("", "stale"), swap("first", "second"), swap("first", "stale")}, []bool{true, false, true, false})
	o.same("the memory", string(must(memory.Get(o.ctx, "notes"))), "second")
}
