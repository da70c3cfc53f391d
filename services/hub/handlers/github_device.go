package handlers

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/support/location"
	"wheelhouse/internal/support/netguard"
)

const (
	// deviceCodeLife is how long GitHub keeps a code.
	deviceCodeLife    = 15 * time.Minute
	deviceRequestTime = 30 * time.Second
)

// deviceFlow calls step with the OAuth app of a flow. The hub makes these calls because GitHub lets no web page make them.
func (h GitHubService) deviceFlow(ctx context.Context, ref string, flow *v1.DeviceFlow, step func(context.Context, *oauth2.Config) error) error {
	o, err := h.readOrg(ctx, ref)
	if err != nil {
		return err
	}
	if flow.GetClientId() == "" {
		return fault.New(fault.Refused, "give the client id of an OAuth app that has the device flow enabled")
	}
	address := strings.TrimRight(cmp.Or(flow.Url, "https://github.com"), "/")
	if _, endpoint := location.Endpoint(address); o.isOperator {
		o.allowed = append(o.allowed, endpoint)
	}
	client := netguard.Client(o.allowed)
	client.Timeout = deviceRequestTime
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	defer client.CloseIdleConnections()
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, oauth2.HTTPClient, client), deviceCodeLife)
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		ended <- step(ctx, &oauth2.Config{ClientID: flow.ClientId, Scopes: []string{"repo"}, Endpoint: oauth2.Endpoint{
			DeviceAuthURL: address + "/login/device/code", TokenURL: address + "/login/oauth/access_token", AuthStyle: oauth2.AuthStyleInParams,
		}})
	}()
	select {
	case err := <-ended:
		return err
	case <-h.Draining.Done():
		return fault.New(fault.Unavailable, "the hub is shutting down; try again")
	}
}

// deviceFault keeps the body of an answer, which may be a whole page, out of the error.
func deviceFault(err error, remedy string) error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return fault.New(fault.Refused, "GitHub answered %.200q; %s", cmp.Or(refusal.ErrorDescription, refusal.ErrorCode, refusal.Response.Status), remedy)
	}
	return githubFault(err)
}

// StartDeviceFlow is for an admin. It returns Refused without a client id, or if GitHub cannot be reached or gives no
// code.
func (h GitHubService) StartDeviceFlow(ctx context.Context, req *v1.StartDeviceFlowRequest) (*v1.StartDeviceFlowResponse, error) {
	const remedy = "check the client id, and that its app has the device flow enabled"
	reply := &v1.StartDeviceFlowResponse{Flow: &v1.DeviceFlow{Url: req.Url, ClientId: req.ClientId}}
	if err := h.deviceFlow(ctx, req.Org, reply.Flow, func(ctx context.Context, app *oauth2.Config) error {
		device, err := app.DeviceAuth(ctx)
		if err != nil {
			return deviceFault(err, remedy)
		} else if device.UserCode == "" {
			return fault.New(fault.Refused, "GitHub gave no code; %s", remedy)
		}
		reply.Flow.DeviceCode = device.DeviceCode
		reply.Flow.Interval = durationpb.New(time.Duration(device.Interval) * time.Second)
		reply.UserCode = device.UserCode
		reply.VerificationUrl = device.VerificationURI
		return nil
	}); err != nil {
		return nil, err
	}
	return reply, nil
}

// FinishDeviceFlow is for an admin. It returns Refused if GitHub refuses or the code is not entered in time, and
// Unavailable if the hub stops meanwhile.
func (h GitHubService) FinishDeviceFlow(ctx context.Context, req *v1.FinishDeviceFlowRequest) (*v1.FinishDeviceFlowResponse, error) {
	reply := new(v1.FinishDeviceFlowResponse)
	if err := h.deviceFlow(ctx, req.Org, req.Flow, func(ctx context.Context, app *oauth2.Config) error {
		interval := min(max(req.Flow.Interval.GetSeconds(), 0), int64(deviceCodeLife.Seconds()))
		token, err := app.DeviceAccessToken(ctx, &oauth2.DeviceAuthResponse{DeviceCode: req.Flow.DeviceCode, Interval: interval})
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return fault.New(fault.Refused, "the code was not entered in time; sign in again")
		} else if err != nil {
			return deviceFault(err, "sign in again")
		}
		reply.Token = token.AccessToken
		if !token.Expiry.IsZero() {
			reply.ExpireTime = timestamppb.New(token.Expiry)
		}
		return nil
	}); err != nil {
		return nil, err
	}
	return reply, nil
}
