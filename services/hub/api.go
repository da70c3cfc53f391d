package hub

import (
	"context"
	"errors"
	"strings"
	"time"

	"buf.build/go/protovalidate"
	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connectproto"
	"connectrpc.com/grpcreflect/v2"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	api "wheelhouse/gen/wheelhouse/v1/wheelhousev1connect"
	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/support/ratelimit"
	"wheelhouse/internal/support/telemetry"
	"wheelhouse/internal/wire/client"
)

func (h *Hub) newAPI() *connect.Server {
	server := connect.NewServer(h.intercept)
	api.RegisterOrgServiceHandler(server, orgService{h})
	api.RegisterChartServiceHandler(server, chartService{h})
	api.RegisterStreamServiceHandler(server, streamService{h})
	api.RegisterDeliveryServiceHandler(server, deliveryService{h})
	api.RegisterTaskServiceHandler(server, taskService{h})
	api.RegisterAccessServiceHandler(server, accessService{h})
	api.RegisterLogServiceHandler(server, logService{h})
	api.RegisterReportServiceHandler(server, reportService{h})
	api.RegisterHistoryServiceHandler(server, historyService{h})
	api.RegisterRouterServiceHandler(server, routerService{h})
	api.RegisterCeoServiceHandler(server, ceoService{h})
	api.RegisterRiskServiceHandler(server, riskService{h})
	api.RegisterWorkerServiceHandler(server, workerService{h})
	api.RegisterSpendServiceHandler(server, spendService{h})
	api.RegisterGitHubServiceHandler(server, githubService{h})
	api.RegisterHostServiceHandler(server, hostService{h})
	api.RegisterSentinelServiceHandler(server, sentinelService{h})
	api.RegisterGoalServiceHandler(server, goalService{h})
	api.RegisterLedgerServiceHandler(server, ledgerService{h})
	api.RegisterWorkspaceServiceHandler(server, workspaceService{h})
	grpcreflect.Register(server)
	return server
}

// call is an authenticated request.
type call struct {
	credential
	procedure string
	rule      *v1.Access
	// key is the Idempotency-Key header, if any.
	key    string
	limits *ratelimit.Orgs
	// counted is set if it was taken from its org's rate.
	counted bool
}

type callContext struct{}

func callOf(ctx context.Context) *call {
	c, _ := ctx.Value(callContext{}).(*call)
	return c
}

// intercept stands before every method, unary or streaming, over HTTP or in process.
func (h *Hub) intercept(next connect.ServerFunc) connect.ServerFunc {
	return func(ctx context.Context, spec connect.Spec, stream connect.ServerStream) (err error) {
		start := time.Now()
		var c *call
		defer func() {
			if cause := recover(); cause != nil {
				err = telemetry.Panicked(cause)
			}
			h.settle(ctx, c, err)
			err = h.publicError(spec.Procedure, err)
			h.metrics.observe(ctx, spec.Procedure, err, time.Since(start))
		}()
		if c, err = h.open(ctx, spec.Procedure); err != nil {
			return err
		}
		return next(context.WithValue(ctx, callContext{}, c), spec, checkedStream{stream, h, c, func(request proto.Message) error { return h.check(ctx, c, request) }})
	}
}

// open refuses what it can before the request is read. A person's token is checked for revocation later, when the
// call reaches its org's state, which spares each write a second visit to it.
func (h *Hub) open(ctx context.Context, procedure string) (*call, error) {
	info, _ := connect.CallInfoForServerContext(ctx)
	cred, err := h.authenticate(ctx, bearer(info.RequestHeader().Get("Authorization")))
	if err != nil {
		return nil, err
	}
	c := &call{credential: cred, procedure: procedure, rule: accessRules()[procedure], key: info.RequestHeader().Get(client.KeyHeader), limits: h.limits}
	if err := h.count(ctx, c); err != nil {
		return c, err
	}
	if cred.Service != "" && !cred.IsHost() {
		h.serviceCalls.Store(cred.Service, time.Now())
	}
	isReflection := strings.HasPrefix(procedure, "/grpc.reflection.")
	if !isReflection && !cred.Limited() && permit(c.rule, cred.Caller) == nil {
		return c, nil
	}
	by, err := h.identify(ctx, cred)
	if err != nil || isReflection {
		return c, err
	}
	return c, permit(c.rule, by)
}

// orgRequest is a request about one org.
type orgRequest interface {
	proto.Message
	GetOrg() string
}

// checkedStream validates each request as it is read, and finds room for a large reply.
type checkedStream struct {
	connect.ServerStream
	hub   *Hub
	call  *call
	check func(proto.Message) error
}

func (s checkedStream) Receive(request any) error {
	if err := s.ServerStream.Receive(request); err != nil {
		return err
	}
	message, _ := request.(proto.Message)
	return s.check(message)
}

func (s checkedStream) Send(reply any) error {
	message, _ := reply.(proto.Message)
	return s.hub.sendRead(s.call, message, s.ServerStream.Send)
}

// listedBytes is the size below which all of a request's mistakes are reported.
const listedBytes = 4 << 10

func (h *Hub) check(ctx context.Context, c *call, request proto.Message) error {
	if r, ok := request.(orgRequest); ok {
		if err := c.reaches(r.GetOrg()); err != nil {
			return err
		}
	}
	if err := h.admitHost(ctx, c, request); err != nil {
		return err
	}
	if err := h.redactRequest(ctx, c, request); err != nil {
		return err
	}
	// Listing every mistake of a request could take seconds, so that is done only for a small one.
	err := protovalidate.Validate(request, protovalidate.WithFailFast())
	if err != nil && proto.Size(request) < listedBytes {
		err = protovalidate.Validate(request)
	}
	if invalid, ok := errors.AsType[*protovalidate.ValidationError](err); ok {
		var causes []string
		for _, violation := range invalid.Violations {
			causes = append(causes, strings.TrimPrefix(protovalidate.FieldPathString(violation.Proto.GetField())+": "+violation.Proto.GetMessage(), ": "))
		}
		return fault.New(fault.Invalid, "%s", strings.Join(causes, "; "))
	}
	return err
}

var codes = map[fault.Kind]connect.Code{
	fault.Invalid:         connect.CodeInvalidArgument,
	fault.NotFound:        connect.CodeNotFound,
	fault.Exists:          connect.CodeAlreadyExists,
	fault.Refused:         connect.CodeFailedPrecondition,
	fault.Stale:           connect.CodeAborted,
	fault.Unauthenticated: connect.CodeUnauthenticated,
	fault.Denied:          connect.CodePermissionDenied,
	fault.TooLarge:        connect.CodeResourceExhausted,
	fault.TooMany:         connect.CodeResourceExhausted,
	fault.Unavailable:     connect.CodeUnavailable,
	fault.Corrupt:         connect.CodeDataLoss,
}

func withDetail(public *connect.Error, message proto.Message) *connect.Error {
	if detail, err := connectproto.NewErrorDetail(message); err == nil {
		return public.WithDetail(detail)
	}
	return public
}

// publicError is the one place where errors become RPC codes. What is not meant for the caller is logged instead.
func (h *Hub) publicError(procedure string, err error) error {
	if err == nil {
		return nil
	}
	if f, ok := errors.AsType[*fault.Error](err); ok {
		public := connect.NewError(codes[f.Kind], f.Message)
		for _, problem := range f.Problems {
			public = withDetail(public, problem)
		}
		if f.RetryAfter > 0 {
			public = withDetail(public, &errdetails.RetryInfo{RetryDelay: durationpb.New(f.RetryAfter)})
		}
		return public
	}
	if public, ok := errors.AsType[*connect.Error](err); ok {
		return public
	}
	switch {
	case errors.Is(err, context.Canceled):
		return connect.NewError(connect.CodeCanceled, "the call was cancelled")
	case errors.Is(err, context.DeadlineExceeded):
		return connect.NewError(connect.CodeDeadlineExceeded, "the call ran out of time")
	}
	h.logger.Error("a call failed", "procedure", procedure, "error", err)
	return connect.NewError(connect.CodeInternal, "the hub failed; its log has the cause")
}
