package mcpserver

import (
	"context"

	"google.golang.org/protobuf/types/known/fieldmaskpb"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

func fireWorker(ctx context.Context, c *caller, args deleteArgs) ([]object, error) {
	reply, err := c.Charts.FireWorker(ctx, &v1.FireWorkerRequest{Org: c.org, Name: args.Name, DryRun: args.DryRun})
	return removed(err, reply.GetChanges(), args.DryRun)
}

// workerArg is the argument of tools that act on the caller unless told otherwise.
type workerArg struct {
	Worker string `json:"worker,omitempty" jsonschema:"The worker's name. The default is you."`
}

type updateIdentityArgs struct {
	workerArg
	Identity string `json:"identity" jsonschema:"The whole new identity, in Markdown."`
}

func updateIdentity(ctx context.Context, c *caller, args updateIdentityArgs) ([]object, error) {
	return updateWorker(ctx, c, &v1.Worker{Name: args.Worker, Identity: args.Identity}, "identity")
}

type updateStartupArgs struct {
	workerArg
	Startup string `json:"startup" jsonschema:"The whole new shell script. An empty string removes it."`
}

func updateStartup(ctx context.Context, c *caller, args updateStartupArgs) ([]object, error) {
	return updateWorker(ctx, c, &v1.Worker{Name: args.Worker, Startup: args.Startup}, "startup")
}

func updateWorker(ctx context.Context, c *caller, worker *v1.Worker, path string) (result []object, err error) {
	if worker.Name, err = c.workerOrSelf(worker.GetName()); err != nil {
		return nil, err
	}
	reply, err := c.Charts.UpdateWorker(ctx, &v1.UpdateWorkerRequest{
		Org: c.org, Worker: worker, UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{path}},
	})
	return written(err, reply.GetWarnings(), "replaced the %s of %s", path, worker.GetName())
}

type readRuntimeArgs struct {
	workerArg
	offsetArg
}

func readRuntime(ctx context.Context, c *caller, args readRuntimeArgs) ([]object, error) {
	name, err := c.workerOrSelf(args.Worker)
	if err != nil {
		return nil, err
	}
	reply, err := c.Charts.GetWorker(ctx, &v1.GetWorkerRequest{Org: c.org, Name: name})
	if err != nil {
		return nil, err
	}
	worker := reply.GetWorker()
	return []object{append(object{{"worker", name}, {"startup", worker.GetStartup()}},
		view(worker).without("name", "startup", "kind", "position", "identity", "grants")...)}, nil
}

type grantArgs struct {
	Worker string `json:"worker" jsonschema:"The worker's name."`
	Tool   string `json:"tool" jsonschema:"The tool's name, such as publish."`
}

func grantTool(ctx context.Context, c *caller, args grantArgs) ([]object, error) {
	_, err := c.Charts.GrantTool(ctx, &v1.GrantToolRequest{Org: c.org, Worker: args.Worker, Tool: args.Tool})
	return written(err, nil, "granted %s to %s", args.Tool, args.Worker)
}

func revokeTool(ctx context.Context, c *caller, args grantArgs) ([]object, error) {
	reply, err := c.Charts.RevokeTool(ctx, &v1.RevokeToolRequest{Org: c.org, Worker: args.Worker, Tool: args.Tool})
	return removed(err, reply.GetChanges(), false)
}
