package risks

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/settings"
)

func dayNumber(n float64) *timestamppb.Timestamp {
	return &timestamppb.Timestamp{Seconds: int64(n * 86400)}
}

func (x example) read(t *testing.T) *v1.Evidence {
	t.Helper()
	text := regexp.MustCompile(`@[\d.]+`).ReplaceAllStringFunc("time @100 "+x.evidence, func(day string) string {
		n, _ := strconv.ParseFloat(day[1:], 64)
		return fmt.Sprintf("{seconds: %d}", dayNumber(n).Seconds)
	})
	evidence := new(v1.Evidence)
	if err := prototext.Unmarshal([]byte(text), evidence); err != nil {
		t.Fatal(err)
	}
	if x.history != "" {
		evidence.Pods[0].Record = recordOf(x.history)
	}
	return evidence
}

func TestEveryRule(t *testing.T) {
	if review := Review(&v1.Evidence{}); len(review.Findings) > 0 || review.NextTime != nil {
		t.Errorf("an empty org has risks, or needs another review: %v", review)
	}
	for _, rule := range registry {
		t.Run(rule.name, func(t *testing.T) {
			example := examples[rule.name]
			evidence := example.read(t)
			review := Review(evidence)
			if !proto.Equal(evidence, example.read(t)) || !proto.Equal(review, Review(evidence)) {
				t.Error("the rule changed the evidence, or found something else in it the second time")
			}
			if len(review.Findings) != 1 || review.Findings[0].Rule != rule.name || review.Findings[0].Subject != example.subject {
				t.Fatalf("found %v, want only %s", review.Findings, example.subject)
			}
			checkFinding(t, review.Findings[0], example.facts)
			if name, value, ok := strings.Cut(example.harmless, "="); ok {
				lenient := example.read(t)
				if lenient.Settings = map[string]string{name: value}; len(Review(lenient).Findings) > 0 {
					t.Errorf("it ignores %s", example.harmless)
				}
			}
			if evidence.Present = review.Findings; len(Review(evidence).Findings) != 1 {
				t.Error("it lets go of what it has just found")
			}
			checkNextTimes(t, evidence)
		})
	}
}

func checkFinding(t *testing.T, finding *v1.Risk, facts []string) {
	t.Helper()
	if finding.Title == "" || finding.Detail == "" || finding.Likelihood == 0 || finding.Impact == 0 || max(finding.Likelihood, finding.Impact) > v1.Risk_high {
		t.Errorf("incomplete finding: %v", finding)
	}
	if len(finding.Evidence) == 0 || slices.Min(finding.Evidence) <= 0 {
		t.Errorf("the evidence %v is not a list of events", finding.Evidence)
	}
	if !strings.Contains(finding.Action, "`wheelhouse ") || !strings.Contains(finding.Action, finding.Subject) {
		t.Errorf("the action %q names no command for %s", finding.Action, finding.Subject)
	}
	for _, fact := range facts {
		if text := finding.Title + "\n" + finding.Detail; !strings.Contains(text, fact) {
			t.Errorf("%q does not mention %q", text, fact)
		}
	}
}

// checkNextTimes follows the reviews that time alone calls for. Nothing may change between them, and they must end.
func checkNextTimes(t *testing.T, evidence *v1.Evidence) {
	t.Helper()
	for range 10 {
		review, until := Review(evidence), evidence.Time.AsTime().AddDate(9, 0, 0)
		if review.NextTime != nil {
			until = review.NextTime.AsTime()
		}
		evidence.Time = timestamppb.New(until.Add(-time.Nanosecond))
		if later := Review(evidence); !slices.EqualFunc(later.Findings, review.Findings, func(a, b *v1.Risk) bool { return proto.Equal(a, b) }) {
			t.Errorf("%v became %v before the next review was due", review.Findings, later.Findings)
		}
		if evidence.Time = review.NextTime; review.NextTime == nil {
			return
		}
	}
	t.Error("an idle org is reviewed for ever")
}

func TestABudgetsPace(t *testing.T) {
	for _, c := range []struct {
		used, lastCharge float64
		present          bool
		want             v1.Risk_Level
	}{
		{0.5, 99, false, v1.Risk_medium}, {0.5, 91, false, 0}, {0.37, 99, false, 0}, {0.37, 99, true, v1.Risk_medium}, {0.3, 99, true, 0}, {0.8, 99, false, v1.Risk_high},
	} {
		evidence := example{evidence: fmt.Sprintf(`budgets {start_time @90, last_charge {sequence: 1, time @%v},
			status {scope: "org", budget {tokens: 100, per: month}, spent_tokens: 1, used: %v, renew_time @120}}`, c.lastCharge, c.used)}.read(t)
		if c.present {
			evidence.Present = []*v1.Risk{{Rule: "low-budget", Subject: "org", Condition: sized(0)}}
		}
		if got := append(Review(evidence).Findings, nil)[0].GetLikelihood(); got != c.want {
			t.Errorf("%+v, a third of the way through, has the likelihood %s", c, got)
		}
		checkNextTimes(t, evidence)
	}
}

func TestLastingTroubleDoesNotBecomeTheNorm(t *testing.T) {
	for history, want := range map[string]int{strings.Repeat("bd", 200): 1, strings.Repeat("bd", 100) + usual: 0} {
		evidence := example{evidence: web + `present {rule: "solve-rate", subject: "web", condition {baseline: 0.05}}`, history: history}.read(t)
		if found := Review(evidence).Findings; len(found) != want {
			t.Errorf("found %v, want %d", found, want)
		}
	}
}

// Each pod is judged after every one of its tasks, at rates that never change.
func TestNoiseRaisesNothing(t *testing.T) {
	const pods, tasks = 50, 400
	dice, alarms := rand.New(rand.NewPCG(1, 1)), 0
	for range pods {
		var history []byte
		for range tasks {
			history = append(history, "bbuueeeeeddddddddddd"[dice.IntN(20)])
		}
		evidence, all := example{evidence: web}.read(t), recordOf(string(history)).Outcomes
		for n := range tasks {
			if evidence.Pods[0].Record = (&v1.Evidence_PodRecord{Outcomes: all[:n+1]}); len(Review(evidence).Findings) > 0 {
				alarms++
				break
			}
		}
	}
	if t.Logf("%d of %d pods raised a false alarm", alarms, pods); alarms > 0 {
		t.Fail()
	}
}

func TestFishersTeaTasting(t *testing.T) {
	if four, three := fisher(4, 4, 0, 4), fisher(3, 4, 1, 4); math.Abs(four-1.0/70) > 1e-9 || math.Abs(three-17.0/70) > 1e-9 {
		t.Errorf("got %v and %v, want 1/70 and 17/70", four, three)
	}
}

// A misspelt topic would only make the rule late, which nobody would notice.
func TestTopicsNameEvents(t *testing.T) {
	payloads := (&v1.Event{}).ProtoReflect().Descriptor().Oneofs().ByName("payload").Fields()
	var known []string
	for i := range payloads.Len() {
		noun, verb, _ := strings.Cut(string(payloads.Get(i).Name()), "_")
		known = append(known, noun+"."+verb, noun+".*")
	}
	for _, topic := range Topics() {
		if !slices.Contains(known, topic) {
			t.Errorf("no event has the topic %s", topic)
		}
	}
}

func TestARuleThatFailsIsAFindingAndTheOthersGoOn(t *testing.T) {
	review := ReviewWith(examples["blocked-task"].read(t), func(rule string, apply func()) bool {
		if rule == "low-budget" {
			return false
		}
		apply()
		return true
	})
	if found := review.Findings; len(found) != 2 || found[0].Subject != "low-budget" || found[1].Rule != "blocked-task" ||
		!slices.Equal(review.FailedRules, []string{"low-budget"}) || review.NextTime == nil {
		t.Errorf("got %v", review)
	}
}

func TestOnlyASettingOfTheRulesCallsForAReview(t *testing.T) {
	for name, want := range map[string]bool{settings.RiskTaskAge.Name: true, settings.Concurrency.Name: false} {
		event := &v1.Event{Payload: &v1.Event_SettingSet{SettingSet: &v1.SettingSet{Name: name}}}
		if got := CallsForReview(event); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
