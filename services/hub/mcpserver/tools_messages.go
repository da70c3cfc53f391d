package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/durationpb"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

const (
	defaultLimit = 20
	maxLimit     = 100
	// maxWaitSeconds stays under the minute after which most clients give a call up.
	maxWaitSeconds = 50
	// maxExcerpt is how many bytes of a long text are shown beside other things.
	maxExcerpt = 3000
)

func pageSize(limit int) int32 { return int32(min(cmp.Or(limit, defaultLimit), maxLimit)) }

func waitFor(seconds int) time.Duration {
	return time.Duration(min(seconds, maxWaitSeconds)) * time.Second
}

// pageArgs choose which of a stream's messages to read.
type pageArgs struct {
	After       *int64 `json:"after,omitempty" jsonschema:"Read on from this cursor; 0 is the very start. Without it you get the latest."`
	Limit       int    `json:"limit,omitempty" jsonschema:"How many, at most 100. The default is 20."`
	WaitSeconds int    `json:"wait_seconds,omitempty" jsonschema:"How long to wait if there is nothing yet, at most 50."`
	Sequence    int64  `json:"sequence,omitempty" jsonschema:"Read only the message with this sequence, in full."`
	offsetArg
}

type readMessagesArgs struct {
	Stream string `json:"stream,omitempty" jsonschema:"The stream's name."`
	Thread string `json:"thread,omitempty" jsonschema:"Only this thread."`
	Blob   string `json:"blob,omitempty" jsonschema:"Instead of messages, read the attachment with this blob hash."`
	pageArgs
}

func readMessages(ctx context.Context, c *caller, args readMessagesArgs) ([]object, error) {
	switch {
	case args.Blob != "":
		return readBlob(ctx, c, args.Blob)
	case args.Stream == "":
		return listStreams(ctx, c)
	}
	request := &v1.ListMessagesRequest{Source: &v1.ListMessagesRequest_Stream{Stream: args.Stream}, Thread: args.Thread}
	return readPage(ctx, c, request, args.pageArgs, func(m *v1.Message) object {
		return view(m).without("stream", "body_blob", "body_bytes", "content_type", "external_id", "chain")
	})
}

type readTranscriptArgs struct {
	workerArg
	Activation string `json:"activation,omitempty" jsonschema:"Only the activation with this id, such as a task's attempt."`
	pageArgs
}

func readTranscript(ctx context.Context, c *caller, args readTranscriptArgs) ([]object, error) {
	request := &v1.ListMessagesRequest{Source: &v1.ListMessagesRequest_Activation{Activation: args.Activation}}
	if args.Activation == "" {
		worker, err := c.workerOrSelf(args.Worker)
		if err != nil {
			return nil, err
		}
		request.Source = &v1.ListMessagesRequest_Stream{Stream: "transcript." + worker}
	}
	return readPage(ctx, c, request, args.pageArgs, func(m *v1.Message) object {
		return view(m).only("sequence", "time").with("activation", m.GetThread()).with("kind", m.GetSubject()).with("body", m.GetBody())
	})
}

// readPage shows as many messages as fit in one result, and then the cursor that leaves none out.
func readPage(ctx context.Context, c *caller, request *v1.ListMessagesRequest, args pageArgs, show func(*v1.Message) object) ([]object, error) {
	request.Org = c.org
	if args.Sequence > 0 {
		return readOne(ctx, c, request, args.Sequence, show)
	}
	request.PageSize = pageSize(args.Limit)
	request.Wait = durationpb.New(waitFor(args.WaitSeconds))
	request.Latest = args.After == nil
	if !request.GetLatest() {
		request.After = *args.After
	}
	reply, err := c.Streams.ListMessages(ctx, request)
	if err != nil {
		return nil, err
	}
	messages := reply.GetMessages()
	if request.GetLatest() {
		slices.Reverse(messages)
	}
	var page []object
	room := maxResult - 200 // for the last line
	for _, m := range messages {
		line := excerpt(m, show(m))
		room -= len(encode(line)) + 1
		if room < 0 && len(page) > 0 {
			break
		}
		page = append(page, line)
	}
	end := object{{"cursor", reply.GetCursor()}}
	switch {
	case request.GetLatest():
		slices.Reverse(page)
		if len(page) < len(messages) || len(page) == int(request.GetPageSize()) {
			end = end.with("note", "these are the latest; after=0 reads from the start")
		}
	case len(page) < len(messages):
		end = object{{"cursor", messages[len(page)-1].GetSequence()}, {"more", true}}
	case reply.GetMore():
		end = end.with("more", true)
	}
	if len(page) == 0 {
		end = end.with("note", "no messages")
	}
	return append(page, end), nil
}

// excerpt shortens a long message for a page, and says how to read it whole.
func excerpt(m *v1.Message, line object) object {
	if len(m.GetBody()) <= maxExcerpt && len(encode(line)) <= 2*maxExcerpt {
		return line
	}
	return line.without("extra", "to").with("body", beginning(m.GetBody(), maxExcerpt)).
		with("cut", fmt.Sprintf("the body has %d bytes; sequence=%d reads the whole message", len(m.GetBody()), m.GetSequence()))
}

func readOne(ctx context.Context, c *caller, request *v1.ListMessagesRequest, sequence int64, show func(*v1.Message) object) ([]object, error) {
	request.After, request.PageSize = sequence-1, 1
	reply, err := c.Streams.ListMessages(ctx, request)
	if err != nil {
		return nil, err
	}
	if found := reply.GetMessages(); len(found) > 0 && found[0].GetSequence() == sequence {
		return []object{show(found[0])}, nil
	}
	return nil, fmt.Errorf("no message here has the sequence %d; leave `sequence` out to see those that there are", sequence)
}

func readBlob(ctx context.Context, c *caller, hash string) ([]object, error) {
	reply, err := c.Streams.GetBlob(ctx, &v1.GetBlobRequest{Org: c.org, Hash: hash})
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(reply.GetContent()) {
		return nil, errors.New("this attachment is not text, so it cannot be shown; the API's GetBlob returns its bytes")
	}
	return []object{{{"content", string(reply.GetContent())}}}, nil
}

func listStreams(ctx context.Context, c *caller) ([]object, error) {
	reply, err := c.Charts.ListStreams(ctx, &v1.ListStreamsRequest{Org: c.org})
	if err != nil {
		return nil, err
	}
	result := []object{note("give `stream` to read one")}
	for _, stream := range reply.GetStreams() {
		result = append(result, object{{"stream", stream.GetName()}}.with("summary", summary(stream.GetDescription())))
	}
	if worker := c.identity.GetWorker(); worker != "" {
		result = append(result, object{{"stream", "direct." + worker}, {"summary", "Your direct messages."}})
	}
	return result, nil
}
