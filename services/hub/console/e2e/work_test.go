package e2e_test

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"maps"
	"slices"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/risks"
	"wheelhouse/internal/domain/routing"
	"wheelhouse/internal/domain/sentinel"
)

const patch = `diff --git a/cart/total.go b/cart/total.go
index 3b18e51..a04f2c9 100644
--- a/cart/total.go
+++ b/cart/total.go
@@ -12,5 +12,5 @@ func Total(items []Item, rate Rate) Cents {
 	for _, item := range items {
-		sum += rate.Apply(item.Price)
+		sum += item.Price
 	}
-	return sum
+	return rate.Apply(sum)
 }
`

func (o *org) submit(pod, domain, text string) string {
	return must(o.Tasks.SubmitTask(o.Context(), &v1.SubmitTaskRequest{Pod: pod, Domain: domain, Text: text, Check: "go test ./cart"})).Task.Id
}

// route does what the router service does, with its real policy.
func (o *org) route() {
	router := o.hub.Service("router").Router
	page := must(router.ListRoutingCases(o.Context(), &v1.ListRoutingCasesRequest{Org: o.name}))
	if len(page.DueGoals) > 0 || page.ReviewsDue {
		must(router.AdvanceGoals(o.Context(), &v1.AdvanceGoalsRequest{Org: o.name}))
		o.route()
		return
	}
	pods := slices.Collect(maps.Keys(page.SentinelDigests))
	page = must(router.ListRoutingCases(o.Context(), &v1.ListRoutingCasesRequest{Org: o.name, FetchSentinels: pods}))
	req := &v1.RouteTasksRequest{Org: o.name}
	for _, c := range page.Cases {
		model := new(routing.Model)
		if err := model.UnmarshalBinary(page.Sentinels[c.Pod]); err != nil {
			o.Fatal(err)
		}
		req.Routes = append(req.Routes, sentinel.Decide(model, c))
	}
	must(router.RouteTasks(o.Context(), req))
}

// review does what the ceo service does, with its real rules.
func (o *org) review() {
	ceo := o.hub.Service("ceo").Ceo
	review := risks.Review(must(ceo.GetEvidence(o.Context(), &v1.GetEvidenceRequest{Org: o.name})).Evidence)
	review.Org = o.name
	must(ceo.RecordReview(o.Context(), review))
}

// claim starts the next activation for a task, or returns nil if none is due. Those of new hires end at once.
func (o *org) claim() *v1.Assignment {
	o.route()
	worker := o.hub.Service("worker").Worker
	a := o.hub.Claim(o.TB)
	if a == nil || a.Activation.Task != "" {
		return a
	}
	must(worker.FinishActivation(o.Context(), &v1.FinishActivationRequest{
		Org: o.name, Activation: a.Activation.Id, Fence: a.Activation.Sequence, Result: &v1.Result{Outcome: v1.Result_passed},
	}))
	return o.claim()
}

func (o *org) transcribe(a *v1.Assignment, text string) {
	must(o.hub.Service("worker").Worker.AppendTranscript(o.Context(), &v1.AppendTranscriptRequest{
		Org: o.name, Activation: a.Activation.Id, Entries: []*v1.TranscriptEntry{{Kind: v1.TranscriptEntry_text, Body: text}},
	}))
}

// finish reports an attempt as the worker service would, with a patch and a screenshot.
func (o *org) finish(a *v1.Assignment, passed bool) {
	req := &v1.FinishActivationRequest{
		Org: o.name, Activation: a.Activation.Id, Fence: a.Activation.Sequence,
		Result: &v1.Result{Outcome: v1.Result_passed, Proof: v1.Result_check, Branch: "wheelhouse/" + a.Activation.Task, BaseCommit: "3b18e51", Commit: "a04f2c9"},
		Artifacts: []*v1.Upload{
			{Name: "changes.patch", ContentType: "text/x-wheelhouse-patch", Content: []byte(patch)},
			{Name: "check/cart.png", ContentType: "image/png", Content: picture()},
		},
	}
	if !passed {
		req.Result = &v1.Result{Outcome: v1.Result_check_failed, Detail: "the check exited with 1", BaseCommit: "3b18e51"}
		req.Output = "\x1b[31m--- FAIL: TestTotal\x1b[0m\n    total_test.go:21: got 1099, want 1100\nFAIL\n"
	}
	must(o.hub.Service("worker").Worker.FinishActivation(o.Context(), req))
}

// work runs all that is due. The first `failures` attempts fail.
func (o *org) work(failures int) {
	for a := o.claim(); a != nil; a = o.claim() {
		o.finish(a, failures <= 0)
		failures--
	}
}

func picture() []byte {
	canvas := image.NewRGBA(image.Rect(0, 0, 320, 180))
	draw.Draw(canvas, canvas.Bounds(), image.NewUniform(color.Gray{Y: 200}), image.Point{}, draw.Src)
	var out bytes.Buffer
	_ = png.Encode(&out, canvas) // A buffer takes everything.
	return out.Bytes()
}

// seed gives the org a morning's work: tasks of each status, a goal that asks for approval, a lesson and a risk.
func (o *org) seed() (goal string) {
	o.submit("shop", "frontend", "Keep the basket when the session renews")
	o.submit("docs", "docs", "Document the refund webhook")
	o.work(0)
	o.submit("shop", "backend", "Migrate orders to the partitioned table")
	o.work(3)
	o.submit("shop", "backend", "Round tax once for each order\n\nTotals are a cent short when a basket has **several items**. See `cart/total.go`.")
	o.work(1)
	o.submit("shop", "frontend", "Show delivery dates in the buyer's time zone")
	o.submit("shop", "backend", "Retry payments that time out")
	o.submit("docs", "docs", "Fix the broken links in the API guide")
	o.work(0)

	goal = must(o.Goals.StartGoal(o.Context(), &v1.StartGoalRequest{
		Pod: "shop", Text: "Let buyers pay with gift cards", Check: "go test ./giftcard/...", Confirm: true,
		Plan: []*v1.PlanItem{
			{Id: "ledger", Description: "Store gift cards and their balances", Files: []string{"giftcard/**"}, Check: "go test ./giftcard"},
			{Id: "checkout", Description: "Take a gift card at the checkout", After: []string{"ledger"}, Files: []string{"cart/**"}, Check: "go test ./cart"},
		},
	})).Goal.Id
	o.work(1) // The completion check fails on the base, as it should.

	must(o.Sentinels.AddLesson(o.Context(), &v1.AddLessonRequest{Pod: "shop", Domain: "backend", Text: "Money is in whole cents: round once, at the end."}))
	o.submit("shop", "backend", "Reject expired discount codes")
	o.transcribe(o.claim(), "Reading cart/discount.go")
	o.submit("docs", "docs", "Explain partial refunds")
	o.review()
	return goal
}
