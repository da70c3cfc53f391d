package cli

import (
	"context"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	api "wheelhouse/gen/wheelhouse/v1/wheelhousev1connect"
	"wheelhouse/internal/formats/orgfile"
)

// named is an entry of the chart: a role, a pod, a position, a worker or a stream.
type named interface {
	proto.Message
	GetName() string
}

// fields are the values of a request, by the names of its protobuf fields.
type fields map[protoreflect.Name]any

// method is one of ChartService's. Their requests and replies have the same fields for every kind of entry.
type method func(ctx context.Context, a *App, values fields) (protoreflect.Message, error)

func methodOf[Req, Res proto.Message](call func(api.ChartServiceClient, context.Context, Req) (Res, error)) method {
	return func(ctx context.Context, a *App, values fields) (protoreflect.Message, error) {
		req := blank[Req]()
		m := req.ProtoReflect()
		values["org"] = a.org()
		for name, value := range values {
			if message, ok := value.(proto.Message); ok {
				value = message.ProtoReflect()
			}
			m.Set(m.Descriptor().Fields().ByName(name), protoreflect.ValueOf(value))
		}
		res, err := call(a.hub.Charts, ctx, req)
		return res.ProtoReflect(), err
	}
}

func blank[M proto.Message]() M {
	var none M
	return none.ProtoReflect().New().Interface().(M)
}

// messagesIn returns the messages of type M that are directly in a reply.
func messagesIn[M proto.Message](reply protoreflect.Message) []M {
	var found []M
	add := func(value protoreflect.Value) {
		if message, ok := value.Message().Interface().(M); ok {
			found = append(found, message)
		}
	}
	for field, value := range reply.Range {
		switch {
		case field.Message() == nil:
		case field.IsList():
			for i := range value.List().Len() {
				add(value.List().Get(i))
			}
		default:
			add(value)
		}
	}
	return found
}

// entries makes the five verbs of one kind of entry.
type entries[M named] struct {
	kind                              string
	create, get, list, update, remove method
	listing                           listing[M]
	// creating and removing are the help of those verbs, and created says that the first is done.
	creating, removing help
	created            string
}

func (e entries[M]) verbs(a *App) []*cobra.Command {
	return []*cobra.Command{e.listVerb(a), e.showVerb(a), e.createVerb(a), e.updateVerb(a), e.removeVerb(a)}
}

func (e entries[M]) listVerb(a *App) *cobra.Command {
	return a.verb(help{use: "list", short: "List the " + e.kind + "s"}, func(ctx context.Context, _ []string) error {
		res, err := e.list(ctx, a, fields{})
		if err == nil {
			e.listing.print(a, messagesIn[M](res))
		}
		return err
	})
}

func (e entries[M]) showVerb(a *App) *cobra.Command {
	h := help{use: "show NAME", short: "Show a " + e.kind + " as an org file has it", aliases: []string{"get"}}
	return a.verb(h, func(ctx context.Context, args []string) error {
		res, err := e.get(ctx, a, fields{"name": args[0]})
		for _, entry := range messagesIn[M](res) {
			a.Show(entry, func() { a.Out.Block("", orgfile.WriteEntry(entry)) })
		}
		return err
	})
}

func (e entries[M]) createVerb(a *App) *cobra.Command {
	var given *keyFlags
	cmd := a.verb(e.creating, func(ctx context.Context, args []string) error {
		entry := e.called(args[0])
		if err := given.fill(entry); err != nil {
			return err
		}
		return e.write(ctx, a, e.create, fields{protoreflect.Name(e.kind): entry}, e.created)
	})
	given = addKeyFlags(cmd, e.kind, blank[M]())
	return cmd
}

func (e entries[M]) updateVerb(a *App) *cobra.Command {
	var given *keyFlags
	cmd := a.verb(help{
		use: "update NAME", short: "Change a " + e.kind,
		long: "Only what a flag names changes. A list is replaced whole, and an empty value clears a key.",
	}, func(ctx context.Context, args []string) error {
		entry := e.called(args[0])
		mask, err := given.changes(entry)
		if err != nil {
			return err
		}
		return e.write(ctx, a, e.update, fields{protoreflect.Name(e.kind): entry, "update_mask": mask}, "Updated")
	})
	given = addKeyFlags(cmd, e.kind, blank[M]())
	given.addUnset(cmd)
	return cmd
}

func (e entries[M]) removeVerb(a *App) *cobra.Command {
	var dryRun bool
	return dryRunFlag(a.verb(e.removing, func(ctx context.Context, args []string) error {
		res, err := e.remove(ctx, a, fields{"name": args[0], "dry_run": dryRun})
		if err == nil {
			a.printChanges(messagesIn[*v1.Change](res), dryRun)
		}
		return err
	}), &dryRun)
}

func (e entries[M]) called(name string) M {
	entry := blank[M]()
	m := entry.ProtoReflect()
	m.Set(m.Descriptor().Fields().ByName("name"), protoreflect.ValueOfString(name))
	return entry
}

func (e entries[M]) write(ctx context.Context, a *App, call method, values fields, done string) error {
	res, err := call(ctx, a, values)
	for _, entry := range messagesIn[M](res) {
		a.confirm(entry, "%s %s %v.", done, e.kind, term.Bold(entry.GetName()))
	}
	for _, warning := range messagesIn[*v1.Problem](res) {
		a.warn(warning.GetMessage())
	}
	return err
}
