package commands_test

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

func TestApplyShowsTheDifferenceAndExportRoundTrips(t *testing.T) {
	u, _ := operator(t)
	before := u.ok("export").String()
	sequence := decode[v1.GetStatusResponse](u.ok("status", "-o", "json"))[0].GetSequence()
	u.ok("apply", "-f", u.file("same.yaml", before), "--prune").is("No changes.\n")

	next := strings.NewReplacer("web: {budget: {usd: 5", "web: {repo: ./app, budget: {usd: 7", "  dear:", "  # dear:").Replace(shop)
	file := u.file("org.yaml", next)
	u.ok("apply", "-f", file, "--prune", "--dry-run").has("~ pod web", "nothing has changed").has("- worker dear")
	u.ok("export").is(before)
	u.ok("apply", "-f", file, "--prune").has("1 updated")
	u.ok("export").has("repo: " + filepath.Join(filepath.Dir(file), "app")).lacks("dear")
	u.ok("export", "--at", strconv.FormatInt(sequence, 10)).is(before)
	u.ok("chart", "--at", strconv.FormatInt(sequence, 10)).is(`shop
└─ chief  builder · reads news
   │ owner  person
   └─ dev  builder · pod web
        cheap  shell · $0.001 a run
        dear  shell · $0.25 a run
`)
	u.fails(2, "apply", "-f", file, "--org", "other").has(`is for the org "shop"`)
}

func TestMistakesComeWithTheirLinesAndNothingIsApplied(t *testing.T) {
	u, _ := operator(t)
	wrong := func(pairs ...string) string {
		return u.file("org.yaml", strings.NewReplacer(pairs...).Replace(shop+"  extra: {}\n"))
	}
	u.fails(1, "apply", "-f", wrong("reports_to", "report_to", "per: day", "per: week")).
		has("org.yaml:5:31:", "day, month", "org.yaml:8:34:", `did you mean "reports_to"?`, "2 mistakes, so nothing was applied")
	u.fails(1, "apply", "-f", wrong("[news]", "[extra, nwes]", "[publish]", "[pubish]")).
		has("org.yaml:7:", `"news"`, "org.yaml:11:", `"publish"`, "nothing was applied")
	u.ok("stream", "list").lacks("extra")
	u.fails(1, "apply", "-f", "absent.yaml").has("absent.yaml", "no such file")
}

func TestEntriesAreManagedOneByOne(t *testing.T) {
	u, _ := operator(t)
	for _, step := range [][2]string{
		{"role create tester --description Tests. --tools publish,dm", "Created role tester."},
		{"role update tester --tools dm", "Updated role tester."},
		{"role list", "tester Tests."},
		{"pod create qa --gate true --budget-usd $2 --budget-per month", "Created pod qa."},
		{"pod update qa --budget-usd 3 --check-timeout 2m", "Updated"},
		{"pod show qa", "gate: \"true\" budget: {usd: 3, per: month} check_timeout: 2m"},
		{"pod update qa --unset budget --gate=", "Updated"},
		{"pod show qa", "qa: check_timeout: 2m"},
		{"pod list", "web $5.00 a day"},
		{"stream create bugs --github-repo shop/web", "Created stream bugs."},
		{"stream list", "bugs github"},
		{"position create seat --role tester --pod qa --reports-to chief --subscribes news", "Created"},
		{"stream subscribe bugs seat --filter true", "Subscribed seat to bugs."},
		{"position list", "seat tester qa chief"},
		{"status", "Position seat is vacant."},
		{"worker hire bot --position seat --shell-run true --secrets KEY=vendor", "Hired worker bot."},
		{"grant add bot dm publish", "Granted publish to bot."},
		{"grant revoke bot dm", "grants: dm, publish → publish"},
		{"grant list bot", "TOOL bot publish"},
		{"worker list", "bot seat shell unpriced publish"},
		{"stream members bugs", "seat bot true"},
		{"stream unsubscribe bugs seat", "Unsubscribed"},
		{"pause --pod qa", "Paused pod qa."},
		{"status", "wheelhouse resume --pod qa"},
		{"resume --pod qa", "Resumed pod qa."},
		{"position delete seat --dry-run", "- worker bot"},
		{"worker fire bot", "- worker bot"},
		{"position delete seat", "- position seat"},
		{"stream delete bugs", "- stream bugs"},
		{"pod delete qa", "- pod qa"},
		{"role delete tester", "- role tester"},
		{"setting set worker_policy Hush.", "Set worker_policy."},
		{"policy", "Worker policy Hush. Limits"},
		{"setting unset worker_policy", "default"},
		{"setting list", "worker_policy"},
		{"org update --description Bicycles.", "Updated org shop."},
		{"org update --budget-usd 200 --budget-per month", "Updated org shop."},
		{"org update --budget-tokens 2M", "Updated org shop."},
		{"budget list", "org $200.00 and 2,000,000 tokens a month"},
		{"org update --unset budget", "Updated org shop."},
		{"org list", "Bicycles."},
		{"events --topic worker.fired", "worker.fired operator bot"},
		{"log verify", "The log is whole"},
		{"log rebuild", "Rebuilt from"},
		{"org delete shop --dry-run", "nothing has changed"},
		{"org delete shop", "deleted"},
	} {
		u.ok(strings.Fields(step[0])...).has(step[1])
	}
	u.ok("org", "list").is("")
}

func TestWrongValuesAreRefused(t *testing.T) {
	u, _ := operator(t)
	u.fails(1, "worker", "show", "chaep").has(`did you mean "cheap"?`)
	u.fails(1, "chain", "resume", "99").has("99")
	u.fails(2, "pod", "update", "web", "--budget-usd", "1,5").has("--budget-usd", "point for decimals")
	u.fails(2, "pod", "update", "web").has("nothing to change")
	u.fails(2, "pause", "--pod", "").has("empty")
	u.fails(2, "token", "create", "--worker", "").has("empty")
}

func TestATokenIsPrintedAloneAndActsAsItsWorker(t *testing.T) {
	u, _ := operator(t)
	token, _ := strings.CutSuffix(u.ok("token", "create", "--worker", "cheap", "--lifetime", "7d").String(), "\n")
	u.ok("whoami", "--token", token).has("Level worker", "Org shop", "Worker cheap", "Tools publish")
	u.ok("publish", "news", "hello", "--token", token).has("Published")
	u.fails(1, "task", "list", "--token", token).has("read_tasks")

	u.ok("token", "list").has("worker cheap").lacks(token)
	u.ok("token", "revoke", decode[v1.Token](u.ok("token", "list", "-o", "json"))[0].GetId())
	u.fails(1, "whoami", "--token", token)
}
