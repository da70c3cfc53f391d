package catalogue

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
)

const maxAgeDays = 30

// blendedPrice is the price of a million tokens, three quarters of them input.
func blendedPrice(m *v1.Model) int64 {
	return (3*m.PerMillion.GetInputNanos() + m.PerMillion.GetOutputNanos()) / 4
}

func rated(m *v1.Model) bool { return m.PerMillion != nil && m.Intelligence > 0 }

// dominates never prefers a model that is billed to one that is not.
func dominates(a, b *v1.Model) bool {
	return rated(a) && rated(b) && (chart.LaneOf(a) != v1.Model_metered || chart.LaneOf(b) == v1.Model_metered) &&
		blendedPrice(a) <= blendedPrice(b) && a.Intelligence >= b.Intelligence && (blendedPrice(a) < blendedPrice(b) || a.Intelligence > b.Intelligence)
}

func retired(s *v1.ModelStanding, now time.Time) bool {
	return s.RetiresOn != "" && s.RetiresOn <= now.UTC().Format(time.DateOnly)
}

// Rank marks the Pareto frontier of price and intelligence, and names the cleverest better choice for each of the rest.
// A model that is unreachable or retired is never that choice.
func Rank(standings []*v1.ModelStanding, now time.Time) {
	usable := slices.DeleteFunc(slices.Clone(standings), func(s *v1.ModelStanding) bool {
		return s.Reach == v1.ModelStanding_unreachable || retired(s, now)
	})
	slices.SortStableFunc(usable, func(a, b *v1.ModelStanding) int {
		return cmp.Or(cmp.Compare(b.Model.Intelligence, a.Model.Intelligence), cmp.Compare(blendedPrice(a.Model), blendedPrice(b.Model)))
	})
	for _, s := range standings {
		if i := slices.IndexFunc(usable, func(other *v1.ModelStanding) bool { return dominates(other.Model, s.Model) }); i >= 0 {
			s.DominatedBy = usable[i].Model.Name
		}
		s.OnFrontier = s.DominatedBy == "" && rated(s.Model) && slices.Contains(usable, s)
	}
}

// Advise returns the profiles' seats that are dominated or retired, and the prices that are old. It needs ranked standings.
func Advise(standings []*v1.ModelStanding, workers []*v1.Worker, profiles []*v1.Profile, now time.Time) (advice []*v1.Advice) {
	byName := map[string]*v1.ModelStanding{}
	for _, s := range standings {
		byName[s.Model.Name] = s
		day, err := time.Parse(time.DateOnly, s.Model.PricedOn)
		if age := int(now.Sub(day).Hours() / 24); err == nil && age > maxAgeDays {
			advice = append(advice, &v1.Advice{
				Kind: v1.Advice_old_data, Subject: s.Model.Name, Evidence: fmt.Sprintf("Its prices are %d days old.", age),
				Suggestion: "Check them with its provider.",
			})
		}
	}
	for _, profile := range profiles {
		seats := profile.Seats
		for _, seat := range [][2]string{
			{"advisor", seats.GetAdvisor()}, {"builder", seats.GetBuilder()}, {"escalation", seats.GetEscalation()}, {"mechanical", seats.GetMechanical()},
		} {
			holder, isWorker := byName[seat[1]], false
			if worker, err := chart.Find("worker", workers, seat[1]); err == nil {
				holder, isWorker = byName[chart.AgentOf(worker).GetModel()], true
			}
			a := &v1.Advice{Kind: v1.Advice_retired_seat, Subject: profile.Name, Suggestion: "Save the profile with another model in that seat."}
			lead := fmt.Sprintf("Its %s seat has %s, which", seat[0], seat[1])
			switch {
			case seat[1] == "" || holder == nil && isWorker:
				continue
			case holder == nil:
				a.Evidence = lead + " is no longer a model or a worker of the org."
			case holder.RetiresOn != "" && holder.RetiresOn <= now.AddDate(0, 0, maxAgeDays).Format(time.DateOnly):
				a.Evidence = fmt.Sprintf("%s is listed as retired from %s.", lead, holder.RetiresOn)
			case holder.DominatedBy != "":
				better := byName[holder.DominatedBy].Model
				a.Kind = v1.Advice_dominated_seat
				a.Suggestion = "Try " + better.Name + " in that seat."
				a.Evidence = fmt.Sprintf("%s scores %v at %s; %s scores %v at %s.",
					lead, holder.Model.Intelligence, Price(holder.Model), better.Name, better.Intelligence, Price(better))
			default:
				continue
			}
			advice = append(advice, a)
		}
	}
	return advice
}
