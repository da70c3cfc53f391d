package org

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	statev1 "wheelhouse/gen/wheelhouse/state/v1"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/settings"
	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/support/money"
)

const (
	// A chain's counts are forgotten once it has been quiet this long. Its depth travels with its messages and is not.
	chainMemory       = 24 * time.Hour
	cappedChainMemory = 30 * 24 * time.Hour
)

func (s *State) isCapped(chain *v1.Chain) bool { return s.Chains[chain.GetRoot()].GetCapped() != nil }

// admits reports whether a chain may have another activation, and caps it if it has just used up its allowance.
func (d *Decision) admits(from origin) bool {
	if d.isCapped(from.chain) {
		return false
	}
	tally := d.Chains[from.chain.Root]
	depth, activations, spend := settings.ChainMaxDepth.Number(d.Settings), settings.ChainMaxActivations.Number(d.Settings), settings.ChainMaxSpend.Nanos(d.Settings)
	var reason string
	switch {
	case int64(from.chain.Depth-tally.GetBaseDepth()) >= depth:
		reason = fmt.Sprintf("it is %d activations deep, the limit of %s", depth, settings.ChainMaxDepth.Name)
	case int64(tally.GetActivations()) >= activations:
		reason = fmt.Sprintf("it has had %d activations, the limit of %s", activations, settings.ChainMaxActivations.Name)
	case tally.GetSpentNanos() >= spend && spend > 0:
		reason = fmt.Sprintf("it has spent %s, and %s is %s", money.Format(tally.GetSpentNanos()), settings.ChainMaxSpend.Name, money.Format(spend))
	default:
		return true
	}
	d.emitFrom(from, &v1.ChainCapped{Root: from.chain.Root, Depth: from.chain.Depth, Reason: reason})
	return false
}

// chainWait caps a running activation's chain if a further spend would pass its allowance.
func (d *Decision) chainWait(a *v1.Activation, nanos int64) *wait {
	tally, limit := d.Chains[a.Chain.Root], settings.ChainMaxSpend.Nanos(d.Settings)
	if nanos == 0 || limit == 0 || tally.SpentNanos+nanos <= limit {
		return nil
	}
	if tally.Capped == nil {
		d.emitFrom(activationOrigin(a), &v1.ChainCapped{Root: a.Chain.Root, Depth: a.Chain.Depth - 1, Reason: fmt.Sprintf(
			"it has spent %s and needs %s more, and %s is %s", money.Format(tally.SpentNanos), money.Format(nanos), settings.ChainMaxSpend.Name, money.Format(limit))})
	}
	return waitFor("its chain was stopped because %s", tally.Capped.Reason)
}

// ResumeChain lets a capped chain go on.
func (d *Decision) ResumeChain(root int64) error {
	tally := d.Chains[root]
	if tally.GetCapped() == nil {
		var capped []string
		for _, chain := range d.CappedChains() {
			capped = append(capped, strconv.FormatInt(chain.Root, 10))
		}
		return fault.Missing("capped chain", strconv.FormatInt(root, 10), capped)
	}
	held, from := tally.Held, origin{tally.CappedSequence, &v1.Chain{Root: root, Depth: tally.Capped.Depth}}
	d.emitFrom(from, &v1.ChainResumed{Root: root})
	from.cause = d.Sequence
	for _, kept := range held {
		if to := d.addressee(kept.Recipient.Position, kept.Recipient.Worker); to != nil {
			for _, message := range kept.MessageSequences {
				d.emitFrom(from, &v1.MessageReleased{MessageSequence: message, Recipient: to})
			}
		}
	}
	return nil
}

// CappedChains lists the chains that have been stopped, oldest first.
func (s *State) CappedChains() []*v1.CappedChain {
	var capped []*v1.CappedChain
	for root, tally := range s.Chains {
		if tally.Capped == nil {
			continue
		}
		chain := &v1.CappedChain{Root: root, Reason: tally.Capped.Reason, Sequence: tally.CappedSequence, Parked: tally.Capped.Parked}
		for _, held := range tally.Held {
			chain.HeldMessages += int32(len(held.MessageSequences))
		}
		capped = append(capped, chain)
	}
	slices.SortFunc(capped, func(a, b *v1.CappedChain) int { return cmp.Compare(a.Root, b.Root) })
	return capped
}

// closeTime is when a chain can be forgotten. Zero means not yet known.
func closeTime(tally *statev1.ChainState) time.Time {
	switch {
	case tally.Live > 0:
		return time.Time{}
	case tally.Capped != nil:
		return tally.ActiveTime.AsTime().Add(cappedChainMemory)
	}
	return tally.ActiveTime.AsTime().Add(chainMemory)
}

func (f fold) chainCapped(p *v1.ChainCapped) {
	f.tally(p.Root, func(t *statev1.ChainState) { t.Capped, t.CappedSequence = p, f.event.Sequence })
}

func (f fold) chainHeld(p *v1.ChainHeld) {
	f.tally(p.Root, func(t *statev1.ChainState) { t.Held = append(t.Held, p) })
}

func (f fold) chainResumed(p *v1.ChainResumed) {
	f.tally(p.Root, func(t *statev1.ChainState) {
		t.BaseDepth, t.Activations, t.SpentNanos = t.Capped.Depth, 0, 0
		t.Capped, t.CappedSequence, t.Held, t.Spread = nil, 0, nil, true
	})
}

func (f fold) chainClosed(p *v1.ChainClosed) {
	delete(f.Chains, p.Root)
}

// tally changes a chain's counts, and keeps them only if they can still matter.
func (f fold) tally(root int64, change func(*statev1.ChainState)) {
	tally := cmp.Or(f.Chains[root], new(statev1.ChainState))
	change(tally)
	tally.ActiveTime = f.event.Time
	if tally.Live == 0 && !tally.Spread && tally.Capped == nil {
		delete(f.Chains, root)
		return
	}
	f.Chains[root] = tally
	f.sweepBy(closeTime(tally))
}

// spread notes that the event, if an activation caused it, leaves more work in that activation's chain.
func (f fold) spread() {
	if chain := f.event.Chain; chain.Depth > 0 {
		f.tally(chain.Root, func(t *statev1.ChainState) { t.Spread = true })
	}
}

func (d *Decision) closeChain(root int64) {
	d.emitFrom(origin{root, &v1.Chain{Root: root}}, &v1.ChainClosed{Root: root})
}
