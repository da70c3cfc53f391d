package month_test

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org/orgtest/month"
	"wheelhouse/internal/storage/postgres/pgtest"
	"wheelhouse/internal/storage/store"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestAQuietMonthRaisesNoRisk(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		h, done := month.Generate(t, month.Config{Seed: seed}), 0
		for _, e := range h.Events {
			if risk := e.GetRiskOpened().GetRisk(); risk != nil {
				t.Errorf("seed %d, %v: %s. %s", seed, e.Time.AsTime(), risk.Title, risk.Detail)
			}
			if e.GetTaskEnded().GetStatus() == v1.Task_done {
				done++
			}
		}
		if done < 900 {
			t.Errorf("seed %d: only %d tasks were done, which is too quiet to show anything", seed, done)
		}
	}
}

func TestEachIncidentIsOneRisk(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { checkIncidents(t, month.Generate(t, month.Config{Seed: seed, Incidents: true})) })
	}
}

// lasting are the rules whose incidents are not over by the end of the month.
var lasting = []string{"stale-prices", "sole-worker", "unpriced-spend", "advisor-share"}

func checkIncidents(t *testing.T, h *month.History) {
	found, last := make([]int, len(h.Incidents)), map[string]*v1.Risk{}
	for _, e := range h.Events {
		for _, risk := range []*v1.Risk{e.GetRiskOpened().GetRisk(), e.GetRiskUpdated().GetRisk(), e.GetRiskClosed().GetRisk()} {
			if risk != nil {
				last[risk.Id] = risk
			}
		}
		if a := e.GetActivationStarted().GetActivation(); a != nil {
			for _, trigger := range a.Triggers {
				if h.Events[trigger-1].GetMessagePublished().GetMessage().GetStream() == "notifications" {
					t.Errorf("a notice woke %s", a.Worker)
				}
			}
		}
		risk, at := e.GetRiskOpened().GetRisk(), e.Time.AsTime()
		if risk == nil {
			continue
		}
		i := slices.IndexFunc(h.Incidents, func(i month.Incident) bool {
			return i.Rule == risk.Rule && (i.Subject == "" || i.Subject == risk.Subject) && !at.Before(i.From) && at.Before(i.To)
		})
		if i < 0 || risk.Owner != "chief" || len(risk.Evidence) == 0 {
			t.Errorf("%v: unplanted, or without owner or evidence: %v", at, risk)
			continue
		}
		if found[i]++; found[i] == 1 {
			t.Logf("%s, %v in: %s. %s", risk.Rule, at.Sub(h.Incidents[i].From), risk.Title, risk.Detail)
		}
	}
	for i, incident := range h.Incidents {
		if found[i] == 0 || found[i] > 1 && incident.Rule != "blocked-task" {
			t.Errorf("%+v opened %d risks", incident, found[i])
		}
	}
	for _, risk := range last {
		if risk.Recurrences > 1 || risk.Status != v1.Risk_closed && !slices.Contains(lasting, risk.Rule) {
			t.Errorf("it flapped or never closed: %v", risk)
		}
		// The budget renews at midnight, when nothing else happens, and the quiet time is a day.
		if want := h.Start.Add(24 * 24 * time.Hour); risk.Rule == "low-budget" && !risk.CloseTime.AsTime().Equal(want) {
			t.Errorf("the budget's risk closed at %v, want %v", risk.CloseTime.AsTime(), want)
		}
	}
}

func TestARecordedMonthIsProjected(t *testing.T) {
	t.Parallel()
	db, err := store.Open(t.Context(), pgtest.URL(t))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	h := month.Record(t, db, month.Config{Incidents: true})
	opened := slices.DeleteFunc(slices.Clone(h.Events), func(e *v1.Event) bool { return e.GetRiskOpened() == nil })
	if err := db.In(t.Context(), h.OrgID, func(tx *store.Tx) error {
		risks, err := tx.Risks(t.Context(), new(v1.ListRisksRequest), store.Page{Before: int64(len(h.Events)) + 1, Size: 1000})
		if len(risks) != len(opened) || len(risks) < len(h.Incidents) {
			t.Errorf("%d risks are projected, of %d opened for %d incidents", len(risks), len(opened), len(h.Incidents))
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
}
