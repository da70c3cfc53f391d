package hub_test

import (
	"sync/atomic"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/types/known/durationpb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/services/hub"
)

// The clock stands still, years from the real time, so a part that read another would see everything as due or nothing.
func TestTheHubObeysItsClock(t *testing.T) {
	var seconds atomic.Int64
	seconds.Store(time.Date(2040, time.March, 1, 12, 0, 0, 0, time.UTC).Unix())
	now := func() time.Time { return time.Unix(seconds.Load(), 0) }
	advance := func(by time.Duration) { seconds.Add(int64(by.Seconds())) }
	o := startTenant(t, func(c *hub.Config) { c.Now = now })
	defer o.rescue()

	o.same("the time of the org's first event", o.status().Org.CreateTime.AsTime(), now())
	o.submit("coder")
	o.finish(o.claim(), v1.Result_interrupted)
	o.nothingDue()
	advance(time.Minute)
	o.same("the start of the attempt after the back-off", o.handle().Activation.StartTime.AsTime(), now())

	hourly := o.with(must(o.Access.CreateToken(o.ctx, &v1.CreateTokenRequest{Lifetime: durationpb.New(time.Hour)})).Value)
	advance(time.Hour - time.Second)
	hourly.status()
	advance(time.Second)
	o.refused(connect.CodeUnauthenticated, "expired")(hourly.Orgs.GetStatus(o.ctx, &v1.GetStatusRequest{}))
	o.refused(connect.CodeUnauthenticated, "expired")(hourly.Access.GetCaller(o.ctx, &v1.GetCallerRequest{}))

	o.link("tick", &v1.Stream{Transport: &v1.Stream_Cron{Cron: &v1.Cron{Schedule: "@daily", Text: "Tick."}}})
	advance(24 * time.Hour)
	request := onStream("tick")
	request.Wait = durationpb.New(time.Minute)
	fired := must(o.Streams.ListMessages(o.ctx, request)).Messages
	o.same("the schedule's messages", bodiesOf(fired), []string{"Tick."})
	o.same("the time at which it fired", fired[0].Time.AsTime(), now())
}
