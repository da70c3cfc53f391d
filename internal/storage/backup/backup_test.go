package backup

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/storage/store/storetest"
	"wheelhouse/services/hub/hubtest"
)

const passphrase = "correct horse battery"

// It fails if a table is listed as rebuilt or local and is not, or if a table that nobody has listed is left out.
func TestEveryTableComesBack(t *testing.T) {
	t.Parallel()
	s, running := populated(t)
	target := storetest.URL(t)
	const added = "CREATE TABLE added (org_id text, at timestamptz, facts jsonb, share float8, tags text[]); CALL seal('added');"
	asOwner(t, target, func(tx pgx.Tx) { must(tx.Exec(s.ctx, added)) })
	asOwner(t, s.hub.DatabaseURL, func(tx pgx.Tx) {
		must(tx.Exec(s.ctx, added+`INSERT INTO added VALUES ('org_a', 'infinity', '{"a": "\n"}', 1.0/3, '{x,"y z"}'), ('org_b', NULL, NULL, NULL, NULL)`))
	})
	file, want := s.write(Source{}), contents(t, s.hub.DatabaseURL)
	refused(t, "--key-file")(restoreFile(t, file, Target{URL: target, Keys: ring(newKey)}))
	must(restoreFile(t, file, Target{URL: target, Keys: ring(newKey, oldKey)}))
	got := contents(t, target)
	same(t, "the tables that are left out as local", local, []string{"goose_db_version", "hub_keys", "hosts", "workspace_sessions"})
	for name, rows := range want {
		switch name {
		case "secrets", "orgs": // Sealed afresh, and due from now.
			same(t, "rows of "+name, len(got[name]), len(rows))
		case "goose_db_version", "hub_keys", "hosts", "workspace_sessions", "program_snapshots":
		default:
			same(t, name, got[name], rows)
		}
	}
	for _, name := range rebuilt {
		if len(want[name]) == 0 && !slices.Contains([]string{"snapshots", "program_snapshots", "deliveries", "delivery_keys", "stream_dues"}, name) {
			t.Errorf("nothing shows that %s can be rebuilt; give it a row in populated", name)
		}
	}
	refused(t, "overwrites nothing")(restoreFile(t, file, Target{URL: target, Keys: ring(oldKey)}))

	restored := start(t, target, s.token, newKey)
	same(t, "the log", restored.verify(), s.verify())
	same(t, "a repeated write", restored.publish("first"), s.publish("first"))
	must(restored.hub.Client(running.Token).Access.GetCaller(s.ctx, &v1.GetCallerRequest{}))
	restored.finish(running, v1.Result_check_failed)
	restored.finish(restored.claim(), v1.Result_passed)
}

func TestABackupUnderLoadIsOfOneMoment(t *testing.T) {
	t.Parallel()
	s, _ := populated(t)
	var file bytes.Buffer
	writes := 0
	before := s.verify()
	// The file is written as the tables are read, so each of its first pieces lets another write in.
	made := must(Write(s.ctx, writerFunc(func(piece []byte) (int, error) {
		if writes++; writes <= 3 {
			s.publish(fmt.Sprint("during ", writes))
		}
		return file.Write(piece)
	}), Source{URL: s.hub.DatabaseURL}))
	same(t, "the head", made.Orgs[0].HeadHash, before.HeadHash)
	target := storetest.URL(t)
	must(restoreFile(t, file.Bytes(), Target{URL: target, Keys: ring(oldKey)}))
	same(t, "the events", len(contents(t, target)["events"]), int(before.Events))
	restored := start(t, target, s.token, oldKey)
	restored.publish("during 1") // Had its reply been copied without its event, this would do nothing.
	same(t, "events", restored.verify().Events, before.Events+1)
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(piece []byte) (int, error) { return f(piece) }

func unzip(file []byte) string {
	return string(must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(file))))))
}

func zip(text string) []byte {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	must(io.WriteString(w, text))
	must(0, w.Close())
	return file.Bytes()
}

// edited changes a file's lines, and gives it the checksum to match.
func edited(file []byte, edit func(line string) string) []byte {
	var out bytes.Buffer
	w := newWriter(&out)
	for line := range strings.Lines(unzip(file)) {
		if line = edit(strings.TrimSuffix(line, "\n")); line != "" && !strings.HasPrefix(line, endWord) {
			must(0, w.row([]byte(line)))
		}
	}
	must(0, w.close())
	return out.Bytes()
}

func replaced(file []byte, old, with string) []byte {
	return edited(file, func(line string) string { return strings.Replace(line, old, with, 1) })
}

func TestABadFileLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	s, running := populated(t)
	file, export, target := s.write(Source{}), s.write(Source{Org: "harbour"}), storetest.URL(t)
	text, flipped, empty := unzip(file), bytes.Clone(file), contents(t, target)
	flipped[len(flipped)-6]++
	for _, c := range []struct {
		file []byte
		says string
	}{
		{nil, "cut short"},
		{[]byte(harbour), "was not made by"},
		{file[:len(file)/2], "cut short"},
		{file[:len(file)-1], "cut short"},
		{flipped, "damaged"},
		{zip(text[:strings.LastIndex(text, endWord)]), "no checksum"},
		{zip(strings.Replace(text, `"name": "notes"`, `"name": "votes"`, 1)), "checksum does not match"},
		{replaced(file, `"format":1`, `"format":2`), "later release"},
		{replaced(file, `"schema":`, `"schema":99`), "later release"},
		{replaced(file, fmt.Sprintf("%x", "silting"), fmt.Sprintf("%x", "sinking")), "the log is damaged"},
		{replaced(export, `"org_id": "`+running.OrgId, `"org_id": "org_other`), "another org"},
	} {
		refused(t, c.says)(restoreFile(t, c.file, Target{URL: target, Keys: ring(oldKey)}))
	}
	same(t, "the database", contents(t, target), empty)
	start(t, target, "", newKey)
	refused(t, "in use by a hub")(restoreFile(t, file, Target{URL: target, Keys: ring(oldKey)}))
}

func TestAnOrgMovesAndWaitsToBeResumed(t *testing.T) {
	t.Parallel()
	s, _ := populated(t)
	must(s.hub.Operator.Orgs.CreateOrg(s.ctx, &v1.CreateOrgRequest{Name: "neighbour"}))
	requests := make(chan struct{}, 100)
	endpoint := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		must(io.Copy(io.Discard, r.Body))
		requests <- struct{}{}
		<-r.Context().Done() // The delivery stays pending.
	}))
	t.Cleanup(endpoint.Close)
	must(s.hub.Operator.Hosts.SetAllowance(s.ctx, &v1.SetAllowanceRequest{Org: "harbour", Allowance: &v1.Allowance{Endpoints: []string{endpoint.Listener.Addr().String()}}}))
	s.setSecret("hook", "whsec_"+strings.Repeat("AAAA", 8))
	must(s.Charts.CreateStream(s.ctx, &v1.CreateStreamRequest{Stream: &v1.Stream{
		Name: "out", Transport: &v1.Stream_Webhook{Webhook: &v1.Webhook{Url: endpoint.URL, Secret: "hook"}},
	}}))
	must(s.Streams.Publish(s.ctx, &v1.PublishRequest{Stream: "out", Message: &v1.Draft{Body: "Ahoy"}}))
	await := func() {
		select {
		case <-requests:
		case <-s.ctx.Done():
			t.Fatal("nothing was delivered")
		}
	}
	await()
	s.submit("Sort the ropes")
	bare, file, log := s.write(Source{Org: "harbour"}), s.write(Source{Org: "harbour", Passphrase: passphrase}), s.verify()
	s.hub.Stop()
	if text := unzip(bare); strings.Contains(text, `"sealed": `) || strings.Contains(text, "neighbour") {
		t.Error("a backup without a passphrase has a secret, or another org")
	}

	there := start(t, "", s.token, newKey)
	to := func(passphrase string) Target {
		return Target{URL: there.hub.DatabaseURL, Keys: ring(newKey), Passphrase: passphrase}
	}
	same(t, "the secrets to set again", must(restoreFile(t, bare, to(""))).Unset, []string{"harbour/hook", "harbour/vendor"})
	refused(t, "already an org harbour")(restoreFile(t, file, to("")))
	must(there.hub.Operator.Orgs.DeleteOrg(s.ctx, &v1.DeleteOrgRequest{Org: "harbour"}))
	refused(t, "--passphrase-file")(restoreFile(t, file, to("")))
	refused(t, "does not open")(restoreFile(t, file, to("another passphrase")))
	same(t, "the secrets to set again", len(must(restoreFile(t, file, to(passphrase))).Unset), 0)

	there.route()
	same(t, "paused, and what starts", []any{must(there.Orgs.GetStatus(s.ctx, &v1.GetStatusRequest{})).Paused, there.hub.Claim(t) != nil}, []any{true, false})
	must(there.worker().AbandonActivations(s.ctx, &v1.AbandonActivationsRequest{Host: "host"}))
	same(t, "the log", there.verify(), log)
	there.publish("People may still write")
	must(there.Log.RebuildLog(s.ctx, &v1.RebuildLogRequest{}))
	asOwner(t, there.hub.DatabaseURL, func(tx pgx.Tx) {
		same(t, "what any hub would find due", must(collect(s.ctx, tx, pgx.RowTo[string], `
			SELECT stream FROM hold_due_streams('infinity', 'test', '0') UNION ALL SELECT name FROM orgs_to_review('infinity')
			UNION ALL SELECT name FROM orgs WHERE coalesce(route_time, claim_time, sweep_time) IS NOT NULL
			UNION ALL SELECT activation FROM leases WHERE expire_time < 'infinity'`)), []string{})
	})
	same(t, "deliveries", len(requests), 0)

	link := must(there.Access.CreateConsoleLink(s.ctx, &v1.CreateConsoleLinkRequest{})).Path
	signIn := must(http.Post(there.hub.URL+"/session", "application/json", strings.NewReader(`{"code": "`+link[strings.Index(link, "=")+1:]+`"}`)))
	must(0, signIn.Body.Close())
	same(t, "signing in with a token of the other installation", signIn.StatusCode, http.StatusOK)

	must(there.Orgs.Resume(s.ctx, &v1.ResumeRequest{}))
	await()
	must(there.worker().AbandonActivations(s.ctx, &v1.AbandonActivationsRequest{Host: "host"}))
	there.finish(there.claim(), v1.Result_passed)
}

func TestTheKeyRotatesUnderTwoHubs(t *testing.T) {
	t.Parallel()
	s, running := populated(t)
	url, first := s.hub.DatabaseURL, s.publish("first")
	withBoth := func(cfg *hubtest.Config) {
		cfg.ReadKeys = func() ([][]byte, error) { return [][]byte{oldKey, newKey}, nil }
	}
	a := start(t, url, s.token, newKey, withBoth)
	a.setSecret("vendor", vendorSecret)
	s.finish(running, v1.Result_check_failed)
	running = s.claim() // The hub that lacks the new key reads what the other has sealed.
	refused(t, "lacks the new key")(Rotate(s.ctx, url, ring(newKey, oldKey)))
	s.hub.Stop()
	b := start(t, url, s.token, oldKey, withBoth)
	refused(t, "key reset")(Rotate(s.ctx, url, ring(newKey)))
	refused(t, "in use by a hub")(Reset(s.ctx, url, ring(newKey)))

	var setting sync.WaitGroup
	for i, through := range []installation{a, b} {
		setting.Go(func() {
			for n := range 10 {
				through.setSecret(fmt.Sprintf("s%d-%d", i, n), "a value")
			}
		})
	}
	must(Rotate(s.ctx, url, ring(newKey, oldKey)))
	setting.Wait()
	inForce := must(Keys(s.ctx, url))[0]
	same(t, "the key in force, and its secrets", []any{inForce.ID, inForce.Secrets}, []any{ring(newKey).First().ID(), 21})
	same(t, "a second rotation", must(Rotate(s.ctx, url, ring(newKey, oldKey))), Rotation{})

	c := start(t, url, s.token, newKey)
	same(t, "a write repeated across the rotation", c.publish("first"), first)
	must(c.hub.Client(running.Token).Access.GetCaller(s.ctx, &v1.GetCallerRequest{}))
	c.finish(running, v1.Result_passed)
	c.submit("Sort the ropes")
	c.claim()

	for _, each := range []installation{a, b, c} {
		each.hub.Stop()
	}
	same(t, "the secrets that go with a lost key", len(must(Reset(s.ctx, url, ring(oldKey))).Unreadable), 21)
	start(t, url, s.token, oldKey).verify()
}
