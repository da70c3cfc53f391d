// Package org is the domain of one organisation. It does no I/O and reads no clock.
//
// A command is a method of [Decision]: a pure function of the [State], the [Caller], the time and a seeded source of
// ids. It checks everything first, then emits events. Each event is folded into the state at once by [State.Evolve],
// the same function that replays the log, so a command's later steps see its earlier ones. A command that returns an
// error has emitted nothing.
//
// A task moves like this:
//
//	submitted -> queued --routed, claimed--> running --passed--> done | unverified
//	               ^  |                         |
//	               |  +--no attempts left--+    +--failed or interrupted--> queued
//	               |                       v    +--gate red on the base---> blocked
//	               +-------retried----- blocked
//
// Waiting is never recorded. Work that is paused, unaffordable or backing off cannot be claimed, and the reason is
// worked out from the state whenever somebody asks, so it cannot go stale.
package org
