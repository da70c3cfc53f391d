package org

import (
	"cmp"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// AppendTranscript adds entries to an activation's transcript. They wake nobody. Those that come after its end are
// taken until its host has finished it, and dropped after that.
func (d *Decision) AppendTranscript(id string, entries []*v1.TranscriptEntry) {
	a := d.Activations[id].GetActivation()
	if a == nil {
		return
	}
	for _, entry := range entries {
		if entry.Body != "" {
			m := transcriptEntry(a, entry.Kind.String(), entry.Body)
			m.Body, m.BodyBlob = "", d.textBlob(entry.Body)
			d.post(activationOrigin(a), m, nil)
		}
	}
}

func (d *Decision) transcribeExit(a *v1.Activation, end *v1.ActivationEnded) {
	text := end.Status.String()
	if end.Result.Detail != "" {
		text += ": " + end.Result.Detail
	}
	d.post(activationOrigin(a), transcriptEntry(a, "exit", text), nil)
}

func transcriptEntry(a *v1.Activation, kind, body string) *v1.Message {
	return &v1.Message{
		Stream: TranscriptStream(a.Worker), Thread: a.Id, From: cmp.Or(a.Worker, "platform"), FromKind: v1.Message_ai,
		Subject: kind, Body: body, BodyBytes: int64(len(body)), ContentType: "text/plain",
	}
}
