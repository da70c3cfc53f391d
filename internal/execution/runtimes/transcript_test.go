package runtimes_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/runtimes"
	"wheelhouse/internal/support/redact"
)

// record returns the entries that fill adds faster than they can be sent.
func record(t *testing.T, fill func(*runtimes.Transcript)) (all []*v1.TranscriptEntry) {
	synctest.Test(t, func(t *testing.T) {
		transcript := runtimes.NewTranscript(redact.New(), func(batch []*v1.TranscriptEntry) {
			if len(batch) > 256 {
				t.Errorf("a batch has %d entries", len(batch))
			}
			all = append(all, batch...)
		})
		fill(transcript)
		transcript.Close()
	})
	return all
}

func TestInterleavedStreamsMakeFewEntries(t *testing.T) {
	var want strings.Builder
	entries := record(t, func(transcript *runtimes.Transcript) {
		stdout, stderr := transcript.Stream(v1.TranscriptEntry_text), transcript.Stream(v1.TranscriptEntry_stderr)
		for i := range 5000 {
			fmt.Fprintln(&want, i)
			fmt.Fprintln(stdout, i)
			fmt.Fprintln(stderr, i)
		}
		stdout.End()
		stderr.End()
	})
	got := map[v1.TranscriptEntry_Kind]string{}
	for _, entry := range entries {
		got[entry.GetKind()] += entry.GetBody()
	}
	if len(entries) > 20 || got[v1.TranscriptEntry_text] != want.String() || got[v1.TranscriptEntry_stderr] != want.String() {
		t.Errorf("there are %d entries, or their text differs", len(entries))
	}
}

func TestFullTranscriptStillTakesChecks(t *testing.T) {
	entries := record(t, func(transcript *runtimes.Transcript) {
		for range 12_000 {
			transcript.Add(v1.TranscriptEntry_tool_call, "read")
		}
		transcript.Add(v1.TranscriptEntry_check, "FAIL")
	})
	n := len(entries)
	if n > 10_010 || !strings.Contains(entries[n-2].GetBody(), "left out") || entries[n-1].GetBody() != "FAIL" {
		t.Errorf("%d entries end in %v", n, entries[n-2:])
	}
}
