// Package expert is the mcp runtime, whose worker is one tool of an outside MCP server. Its [Server] also gives the model
// runtime the tools of such servers.
package expert

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/runtimes"
	"wheelhouse/internal/support/redact"
)

// Runtime calls the worker's tool once, with the task's or the messages' text. The result is its answer.
type Runtime struct{}

// Run spends the worker's fixed cost once the tool has been called, unless the server turns out to be unavailable.
func (Runtime) Run(ctx context.Context, s *runtimes.Session) (runtimes.Report, error) {
	activation := s.Assignment.GetActivation()
	report := runtimes.Report{Settlements: runtimes.Unspent(activation)}
	if s.Assignment.GetTrigger().GetCause() == v1.Activation_hire {
		s.Transcript.Notef("A hire brings no text, so the tool is not called")
		return report, nil
	}
	server, tool, arguments, err := prepare(ctx, s)
	if err != nil {
		return report, err
	}
	defer server.Close()

	shown, _ := json.Marshal(arguments) // Each is a string or valid JSON.
	s.Transcript.Add(v1.TranscriptEntry_tool_call, tool.Name+" "+string(shown))
	text, failed, err := server.Call(ctx, tool.Name, arguments)
	if err == nil || ctx.Err() != nil {
		for i, reservation := range activation.GetReservations() {
			report.Settlements[i].SpentNanos = reservation.GetReservedNanos()
		}
	}
	if err != nil {
		return report, err
	}
	s.Transcript.Add(v1.TranscriptEntry_text, text)
	report.Output = text
	if failed {
		excerpt, _ := redact.Cut(oneLine(redact.ForAssignment(s.Assignment).String(text)), 200)
		return report, runtimes.Failf("the tool %s failed: %s", tool.Name, excerpt)
	}
	report.Answer = text
	return report, nil
}

// Probe finds whether the server answers and has a tool that fits the worker's arguments. It does not call the tool.
func (Runtime) Probe(ctx context.Context, s *runtimes.Session) (runtimes.Report, error) {
	report := runtimes.Report{Settlements: runtimes.Unspent(s.Assignment.GetActivation())}
	server, tool, _, err := prepare(ctx, s)
	if err == nil {
		server.Close()
		report.Answer = fmt.Sprintf("the MCP server answers, and has the tool %s", tool.Name)
	}
	return report, err
}

func prepare(ctx context.Context, s *runtimes.Session) (*Server, *mcp.Tool, map[string]any, error) {
	expert := s.Assignment.GetWorker().GetMcp()
	server, err := Connect(ctx, s, &v1.McpServer{Run: expert.GetRun(), Url: expert.GetUrl(), Secret: expert.GetSecret()})
	if err != nil {
		return nil, nil, nil, err
	}
	var arguments map[string]any
	tool, err := server.Tool(expert.GetTool())
	if err == nil {
		arguments, err = argumentsFor(tool, expert, s.Text)
	}
	if err != nil {
		server.Close()
		return nil, nil, nil, err
	}
	return server, tool, arguments, nil
}
