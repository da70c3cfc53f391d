// Package model is the model runtime: Wheelhouse's own tool loop over any model in the org's catalogue. The loop and the
// key stay in the worker service, and each of its tools acts through the sandbox.
package model

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/agent"
	"wheelhouse/internal/execution/llm"
	"wheelhouse/internal/execution/runtimes"
	"wheelhouse/internal/support/netguard"
)

// Runtime runs an agent.
type Runtime struct{}

// Run lets the model call tools until it replies without one. That reply is its answer.
func (Runtime) Run(ctx context.Context, s *runtimes.Session) (runtimes.Report, error) {
	return withClient(ctx, s, llm.Config{Model: s.Assignment.GetModel()}, func(client *llm.Client, tools *toolbox) (runtimes.Report, error) {
		l := newLoop(s, client, tools)
		answer, err := l.run(ctx)
		return runtimes.Report{Answer: answer, Output: l.history.redacted(tools.redactor).digest(8 << 10)}, err
	})
}

// Probe starts the worker's servers and asks its model for a word.
func (Runtime) Probe(ctx context.Context, s *runtimes.Session) (runtimes.Report, error) {
	model := proto.CloneOf(s.Assignment.GetModel())
	if model != nil {
		model.MaxOutputTokens = min(model.MaxOutputTokens, 32)
	}
	return withClient(ctx, s, llm.Config{Model: model, Tries: 1}, func(client *llm.Client, tools *toolbox) (runtimes.Report, error) {
		start := time.Now()
		_, err := client.Complete(ctx, llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "Reply with the word ready."}}})
		if err != nil {
			return runtimes.Report{}, err
		}
		took := time.Since(start).Round(10 * time.Millisecond)
		return runtimes.Report{Answer: fmt.Sprintf("%s answered in %s, and has %d tools", model.GetName(), took, len(tools.declared))}, nil
	})
}

// withClient gives work a client and the worker's tools, and puts its error in the runtimes' terms.
func withClient(
	ctx context.Context, s *runtimes.Session, config llm.Config, work func(*llm.Client, *toolbox) (runtimes.Report, error),
) (runtimes.Report, error) {
	assignment, secret := s.Assignment, config.Model.GetSecret()
	meter := agent.NewMeter(s.Hub, assignment)
	config.Key, config.Effort = strings.TrimSpace(assignment.GetKeys()[secret]), assignment.GetWorker().GetModel().GetEffort()
	config.HTTP = netguard.Client(assignment.GetAllowance().GetEndpoints())
	config.Meter = meter
	config.Notef = s.Transcript.Notef
	defer config.HTTP.CloseIdleConnections()
	if secret != "" && config.Key == "" {
		return runtimes.Report{}, &runtimes.Unavailable{
			Detail: fmt.Sprintf("%s has no key: run `wheelhouse secret set %s`", config.Model.GetName(), secret),
		}
	}
	client, err := llm.New(config)
	if err != nil {
		return runtimes.Report{}, &runtimes.Unavailable{Detail: err.Error()}
	}
	tools := newToolbox(s)
	defer tools.close()
	if err := tools.connect(ctx); err != nil {
		return runtimes.Report{}, err
	}

	report, err := work(client, tools)
	report.Settlements = meter.Unsent()
	if refusal, ok := errors.AsType[*agent.Refusal](err); ok {
		err = &runtimes.OverBudget{Detail: refusal.Detail}
	} else if failure, ok := errors.AsType[*llm.Error](err); ok {
		err = &runtimes.Unavailable{Detail: failure.Detail, Reset: failure.Reset}
	}
	return report, err
}

// window returns how many tokens a request may have, leaving room for the reply.
func window(model *v1.Model) int64 {
	return max(model.GetContextTokens()-model.GetMaxOutputTokens(), model.GetContextTokens()/4)
}
