package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"

	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/money"
	"wheelhouse/internal/support/phrase"
)

const pollWait = 25 * time.Second

func (a *App) events() *cobra.Command {
	req := &v1.ListEventsRequest{PageSize: pageSize}
	var follow bool
	cmd := a.verb(help{
		use: "events", short: "Print the org's log, oldest first",
		example: "wheelhouse events --topic task --follow\nwheelhouse events --after 120 -o json",
	}, func(ctx context.Context, _ []string) error {
		req.Org = a.org()
		if !follow {
			return a.printEvents(ctx, req, false, func() {})
		}
		return untilInterrupted(ctx, a.follow(ctx, false, func(heard func()) error { return a.printEvents(ctx, req, true, heard) }))
	})
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on as events come, also over a restart of the hub")
	cmd.Flags().StringVar(&req.Topic, "topic", "", "only this `TOPIC`, such as task or task.ended")
	cmd.Flags().Int64Var(&req.After, "after", 0, "only events after this `SEQ`")
	return cmd
}

// printEvents moves the request's cursor as it goes.
func (a *App) printEvents(ctx context.Context, req *v1.ListEventsRequest, follow bool, heard func()) error {
	for req.Wait = nil; a.Out.Err() == nil; {
		res, err := a.hub.Log.ListEvents(ctx, req)
		if err != nil {
			return err
		}
		heard()
		for _, event := range res.GetEvents() {
			a.Show(event, func() { a.printEvent(event) })
		}
		if req.After = res.GetCursor(); follow {
			req.Wait = durationpb.New(pollWait)
		} else if !res.GetMore() {
			break
		}
	}
	return nil
}

func (a *App) printEvent(event *v1.Event) {
	topic, about := "unknown", ""
	m := event.ProtoReflect()
	if payload := m.WhichOneof(m.Descriptor().Oneofs().ByName("payload")); payload != nil {
		topic, about = strings.Replace(string(payload.Name()), "_", ".", 1), gist(m.Get(payload).Message())
	}
	a.Out.Printf("%5d  %v  %v  %v  %s", event.GetSequence(), term.Faint(when(event.GetTime())),
		term.Accent(fmt.Sprintf("%-19s", topic)), term.Faint(fmt.Sprintf("%-16s", event.GetActor())), about)
}

// telling are the fields that say most of an event in one line, whatever its type.
var telling = []protoreflect.Name{
	"id", "name", "stream", "from", "worker", "pod", "task", "activation", "root", "status", "outcome", "level",
	"reserved_nanos", "charged_nanos", "title", "subject", "body", "reason",
}

// gist picks the telling fields of a payload and of the messages directly in it.
func gist(payload protoreflect.Message) string {
	parts := []protoreflect.Message{payload}
	for i := range payload.Descriptor().Fields().Len() {
		if field := payload.Descriptor().Fields().Get(i); field.Message() != nil && field.Cardinality() != protoreflect.Repeated {
			parts = append(parts, payload.Get(field).Message())
		}
	}
	var words []string
	for _, name := range telling {
		for _, part := range parts {
			if field := part.Descriptor().Fields().ByName(name); field != nil && field.Message() == nil && !field.IsList() && part.Has(field) {
				words = append(words, fieldText(field, part.Get(field)))
				break
			}
		}
	}
	return strings.Join(words, " ")
}

func fieldText(field protoreflect.FieldDescriptor, value protoreflect.Value) string {
	name, isMoney := strings.CutSuffix(string(field.Name()), "_nanos")
	text := excerpt(value.String())
	switch {
	case name == "id" || name == "name":
		return text
	case isMoney:
		text = money.Format(value.Int())
	case field.Enum() != nil && field.Enum().Values().ByNumber(value.Enum()) != nil:
		text = string(field.Enum().Values().ByNumber(value.Enum()).Name())
	case strings.Contains(text, " "):
		text = `"` + text + `"`
	}
	return name + "=" + text
}

func (a *App) log() *cobra.Command {
	verify := a.verb(help{
		use: "verify", short: "Check every event's sequence and hash",
		long: "Keep the last hash elsewhere: it shows later that history was not rewritten.",
	}, func(ctx context.Context, _ []string) error {
		res, err := a.hub.Log.VerifyLog(ctx, &v1.VerifyLogRequest{Org: a.org()})
		if err == nil {
			a.confirm(res, "%v The log is whole: %s, ending in hash %s.", term.Good("✓"), phrase.Count(res.GetEvents(), "event"), res.GetHeadHash())
		}
		return err
	})
	rebuild := a.verb(help{
		use: "rebuild", short: "Make the projections and the snapshot again from the events", long: "The org's writes wait meanwhile.",
	}, func(ctx context.Context, _ []string) error {
		res, err := a.hub.Log.RebuildLog(ctx, &v1.RebuildLogRequest{Org: a.org()})
		if err == nil {
			a.confirm(res, "Rebuilt from %s.", phrase.Count(res.GetEvents(), "event"))
		}
		return err
	})
	return noun("log", "Verify the log, or rebuild from it", verify, rebuild)
}
