package org

import (
	"cmp"
	"slices"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/support/money"
)

// maxCount bounds a reported number of tokens, so that sums cannot overflow.
const maxCount = 1 << 40

// reserveFixedCost sets aside the price of an activation that has a fixed cost. An agent reserves for each call instead.
func (d *Decision) reserveFixedCost(a *v1.Activation, worker *v1.Worker) {
	if chart.AgentOf(worker) != nil {
		return
	}
	reservation := &v1.Reservation{Number: 1, Status: v1.Reservation_held, Unpriced: true}
	if cost := chart.FixedCost(worker); cost != nil {
		reservation.ReservedNanos, reservation.Unpriced = *cost, false
	}
	d.emitFrom(activationOrigin(a), &v1.SpendReserved{Activation: a.Id, Reservation: reservation})
}

// ReserveCall sets aside the worst case of one model call, or says why it must not be made.
func (d *Decision) ReserveCall(req *v1.ReserveSpendRequest) *v1.ReserveSpendResponse {
	a := d.Running(req.Activation)
	if a == nil || a.Sequence != req.Fence {
		return &v1.ReserveSpendResponse{Refusal: "the activation is no longer running"}
	}
	// The model is the one that the activation started with, whatever has become of the catalogue since.
	model := d.Activations[a.Id].Model
	if model == nil {
		return &v1.ReserveSpendResponse{Refusal: "the worker has no model"}
	}
	reservation := &v1.Reservation{
		Number: int32(len(a.Reservations)) + 1, Status: v1.Reservation_held, PerMillion: model.PerMillion, Lane: model.Lane,
		ReservedNanos:  worstCost(req.InputTokens, req.OutputTokens, model.PerMillion),
		ReservedTokens: req.InputTokens + req.OutputTokens, Unpriced: model.PerMillion == nil,
	}
	need := amount{reservation.ReservedNanos, reservation.ReservedTokens}
	if reservation.Unpriced {
		need.nanos = 1
	}
	w := cmp.Or(d.consentWait(model), d.shortfall(d.payersOf(a), need, d.Now))
	if w == nil {
		w = d.chainWait(a, reservation.ReservedNanos)
	}
	switch {
	case w == nil:
		d.emitFrom(activationOrigin(a), &v1.SpendReserved{Activation: a.Id, Reservation: reservation})
		return &v1.ReserveSpendResponse{Reservation: reservation.Number}
	case w.passing:
		return &v1.ReserveSpendResponse{Refusal: w.reason, AskAgain: true}
	default:
		d.emitFrom(activationOrigin(a), &v1.SpendRefused{Activation: a.Id, Nanos: need.nanos, Tokens: need.tokens, Reason: w.reason})
		return &v1.ReserveSpendResponse{Refusal: w.reason}
	}
}

// SettleCall charges one reservation, unless its charge is final.
func (d *Decision) SettleCall(activation string, settlement *v1.Settlement) error {
	if err := checkSettlements(settlement); err != nil {
		return err
	}
	a := d.Activations[activation].GetActivation()
	if n := int(settlement.Reservation); n >= 1 && n <= len(a.GetReservations()) {
		d.charge(a, a.Reservations[n-1], settlement)
	}
	return nil
}

func checkSettlements(settlements ...*v1.Settlement) error {
	for _, s := range settlements {
		counts := []int64{s.Usage.GetInput(), s.Usage.GetOutput(), s.Usage.GetCacheRead(), s.Usage.GetCacheWrite()}
		if slices.Min(counts) < 0 || slices.Max(counts) > maxCount {
			return fault.New(fault.Invalid, "reservation %d is settled with an impossible number of tokens", s.Reservation)
		}
	}
	return nil
}

// settle charges every reservation that is not yet final: what was reported or, for want of a report, all of it.
func (d *Decision) settle(a *v1.Activation, settlements []*v1.Settlement) {
	reported := map[int32]*v1.Settlement{}
	for _, settlement := range settlements {
		reported[settlement.Reservation] = settlement
	}
	for _, r := range a.Reservations {
		d.charge(a, r, reported[r.Number])
	}
}

func (d *Decision) charge(a *v1.Activation, r *v1.Reservation, reported *v1.Settlement) {
	if r.Status == v1.Reservation_settled {
		return
	}
	settled := inFull(a, r)
	if reported != nil {
		settled.Usage, settled.ChargedTokens = reported.Usage, tokensOf(reported.Usage)
		settled.ChargedNanos = cmp.Or(min(reported.SpentNanos, money.Max), costOf(reported.Usage, r.PerMillion))
	}
	d.emitCharge(a, settled)
}

// neverRun gives an empty usage to each settlement that has none, so that work which never started is not charged as
// being of unknown price.
func neverRun(settlements []*v1.Settlement) (marked []*v1.Settlement) {
	for _, s := range settlements {
		marked = append(marked, &v1.Settlement{Reservation: s.Reservation, SpentNanos: s.SpentNanos, Usage: cmp.Or(s.Usage, new(v1.Usage))})
	}
	return marked
}

func inFull(a *v1.Activation, r *v1.Reservation) *v1.SpendSettled {
	return &v1.SpendSettled{Activation: a.Id, Reservation: r.Number, ChargedNanos: r.ReservedNanos, ChargedTokens: r.ReservedTokens}
}

// assume charges an activation's open reservations in full, until its host says what was really spent.
func (d *Decision) assume(a *v1.Activation) {
	for _, r := range a.Reservations {
		if r.Status == v1.Reservation_held {
			settled := inFull(a, r)
			settled.Assumed = true
			d.emitCharge(a, settled)
		}
	}
}

// emitCharge also warns of each budget that the charge takes to warnAt.
func (d *Decision) emitCharge(a *v1.Activation, settled *v1.SpendSettled) {
	unwarned := slices.DeleteFunc(d.payersOf(a), func(p payer) bool { return p.budget == nil || d.budgetStatus(p, d.Now).Used >= warnAt })
	d.emitFrom(activationOrigin(a), settled)
	for _, p := range unwarned {
		if status := d.budgetStatus(p, d.Now); status.Used >= warnAt {
			d.emitFrom(origin{d.Sequence, a.Chain}, &v1.BudgetWarned{Status: status})
		}
	}
}

func wasPaid(a *v1.Activation) bool { return a.CostNanos > 0 }
