package filter

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/fault"
)

func sample(t testing.TB) *v1.Message {
	t.Helper()
	extra, err := structpb.NewStruct(map[string]any{"action": "opened", "number": 7, "draft": false, "labels": []any{"bug"}})
	if err != nil {
		t.Fatal(err)
	}
	return &v1.Message{Subject: "Urgent: it is down", From: "ann", FromKind: v1.Message_human, To: []string{"bob"}, Extra: extra}
}

func TestMatch(t *testing.T) {
	for expr, want := range map[string]bool{
		``:                                   true,
		" \n":                                true,
		`message.subject.contains("urgent")`: false,
		`message.subject.lowerAscii().contains("urgent")`:       true,
		`message.subject.matches("(?i)^urgent")`:                true,
		`message.from == "ann" && "bob" in message.to`:          true,
		`message.from_kind == human`:                            true,
		`message.from_kind == ai`:                               false,
		`message.extra.action == "opened"`:                      true,
		`message.extra.number == 7 && message.extra.number > 6`: true,
		`"bug" in message.extra.labels`:                         true,
		`message.extra.draft`:                                   false,
		`message.extra.absent == "x"`:                           false,
		`message.extra.absent.deeper != "x"`:                    false,
		`message.extra.absent == "x" || message.from == "ann"`:  true,
		`!has(message.extra.absent)`:                            true,
		`message.extra.?absent.orValue("x") == "x"`:             true,
		`message.chain.depth < 3`:                               true,
	} {
		if got, err := Match(expr, sample(t)); err != nil || got != want {
			t.Errorf("Match(%s) = %t, %v; want %t", expr, got, err, want)
		}
	}
	if got, err := Match(`message.extra.action == "opened"`, &v1.Message{}); got || err != nil {
		t.Errorf("a message without extra gave %t, %v", got, err)
	}
}

func TestCheckExplains(t *testing.T) {
	for expr, want := range map[string]string{
		`message.subjct == "x"`:                         `did you mean "subject"`,
		`subject == "x"`:                                "undeclared reference to 'subject'; write",
		`message.subject = "x"`:                         "line 1, column 17",
		`message.body.replace("x", message.body) == ""`: "uses replace",
		`message.to.join(message.body) == ""`:           "uses join",
		`"%s".format([message.body]) == ""`:             "uses format",
		`message.subject`:                               "gives a string",
		`message.from_kind == "human"`:                  "without quotes",
		`message.body.matches("(")`:                     "invalid matches argument",
		strings.Repeat("(", 1000):                       "recursion",
		strings.Repeat("1", 9000):                       "limit is 8192",
	} {
		if err := Check(expr); fault.KindOf(err) != fault.Invalid || !strings.Contains(err.Error(), want) {
			t.Errorf("Check(%.40s) = %v, want %q", expr, err, want)
		}
	}
}

func TestMatchFails(t *testing.T) {
	digits := "[0,1,2,3,4,5,6,7,8,9]"
	for expr, want := range map[string]string{
		`message.extra.action`:     "gives a string",
		`message.extra.action > 3`: "failed on this message",
		`message.to[3] == "x"`:     "failed on this message",
		`nonsense(`:                "wrong at line 1",
		strings.Repeat(digits+".all(x, ", 9) + "x >= 0" + strings.Repeat(")", 9): "cost limit",
	} {
		if got, err := Match(expr, sample(t)); got || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Match(%.40s) = %t, %v; want %q", expr, got, err, want)
		}
	}
}

func TestLongBodyIsWithinTheCostLimit(t *testing.T) {
	m := &v1.Message{Body: strings.Repeat("x", 1<<20) + " URGENT"}
	for _, expr := range []string{`message.body.lowerAscii().contains("urgent")`, `message.body.matches("(?i)urgent|outage|on fire")`} {
		if got, err := Match(expr, m); !got || err != nil {
			t.Errorf("Match(%s) = %t, %v", expr, got, err)
		}
	}
}

func TestCacheIsBounded(t *testing.T) {
	for i := range cacheSize + 10 {
		if err := Check(fmt.Sprintf("%d > 0", i)); err != nil {
			t.Fatal(err)
		}
	}
	if c, _ := messages.compiler(); c.programs.Len() != cacheSize {
		t.Errorf("the cache holds %d programs, want %d", c.programs.Len(), cacheSize)
	}
}

func BenchmarkMatch(b *testing.B) {
	m := sample(b)
	for b.Loop() {
		if ok, err := Match(`message.subject.contains("Urgent") && message.extra.action == "opened"`, m); !ok {
			b.Fatal(err)
		}
	}
}

func TestATaskRuleSeesTheTask(t *testing.T) {
	const rule = `task.title.startsWith("Format") && "go" in task.labels`
	for title, want := range map[string]bool{"Format it": true, "Fix the crash": false} {
		if got, err := MatchTask(rule, &v1.Task{Title: title, Labels: []string{"go"}}); err != nil || got != want {
			t.Errorf("%q gave %v, %v; want %v", title, got, err, want)
		}
	}
	if err := CheckTask(`task.titel == ""`); err == nil || !strings.Contains(err.Error(), `did you mean "title"`) {
		t.Errorf("a misspelt field gave %v", err)
	}
}
