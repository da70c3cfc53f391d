package org

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	statev1 "wheelhouse/gen/wheelhouse/state/v1"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/settings"
	"wheelhouse/internal/support/fault"
)

// batchMessages is the most messages that one activation is given.
const batchMessages = 200

// MailboxMessage is a mailbox entry with its message as the event holds it.
type MailboxMessage struct {
	Entry   MailboxEntry
	Message *v1.Message
}

// Mail reads the mailboxes projection: up to limit entries for a position, after a sequence, in order.
// Unread messages are too many for the state, which keeps only each reader's place.
type Mail func(position string, after int64, limit int) ([]MailboxMessage, error)

// Batch is the oldest part of what a worker has not read.
type Batch struct {
	Messages []*v1.Message
	// Through is the worker's place once it has read them.
	Through int64
	More    bool

	// delivered has the sequence of each message's entry.
	delivered []int64
}

// trim keeps the first n messages.
func (b *Batch) trim(n int) {
	b.Messages = b.Messages[:n]
	b.Through = b.delivered[n-1]
	b.More = true
}

// Unread returns a worker's next batch. A message over the size cap goes alone.
func (s *State) Unread(name string, mail Mail) (Batch, error) {
	worker, workerState := s.Workers[name], s.WorkerStates[name]
	batch, room := Batch{Through: workerState.Read}, settings.BatchBytes.Number(s.Settings)
	for batch.Through < workerState.Latest {
		entries, err := mail(worker.Position, batch.Through, batchMessages+1)
		if err != nil {
			return Batch{}, err
		}
		for _, entry := range entries {
			if s.isFor(worker, entry.Entry) {
				room -= entry.Message.BodyBytes + int64(len(entry.Message.Subject)+proto.Size(entry.Message.Extra))
				if len(batch.Messages) == batchMessages || len(batch.Messages) > 0 && room < 0 {
					batch.More = true
					return batch, nil
				}
				batch.Messages, batch.delivered = append(batch.Messages, entry.Message), append(batch.delivered, entry.Entry.Sequence)
			}
			batch.Through = entry.Entry.Sequence
		}
		if len(entries) <= batchMessages {
			batch.Through = max(batch.Through, workerState.Latest)
		}
	}
	return batch, nil
}

func (s *State) isFor(worker *v1.Worker, d MailboxEntry) bool {
	workerState := s.WorkerStates[worker.Name]
	switch d.Worker {
	case "":
		return d.Sequence > workerState.ReadBefore
	case worker.Name:
		return true
	}
	addresseeHasLeft := s.Workers[d.Worker].GetPosition() != d.Position || s.WorkerStates[d.Worker].GetPositionSince() > d.Sequence
	return addresseeHasLeft && d.Sequence < workerState.PositionSince
}

// MarkRead takes messages out of a person's inbox.
func (d *Decision) MarkRead(name string, through int64) error {
	name = cmp.Or(name, d.By.Worker)
	if name != d.By.Worker && d.By.Level < v1.Access_admin {
		return fault.New(fault.Denied, "only that person or an admin may mark an inbox as read")
	}
	if _, err := d.person(name); err != nil {
		return err
	}
	workerState := d.WorkerStates[name]
	through = min(cmp.Or(through, workerState.Latest), workerState.Latest)
	if through > workerState.Read {
		d.emit(&v1.MailboxRead{Worker: name, Through: through})
	}
	return nil
}

func (s *State) people() []string {
	return slices.DeleteFunc(names(s.Workers), func(name string) bool { return !isPerson(s.Workers[name]) })
}

func (s *State) person(name string) (*v1.Worker, error) {
	if !isPerson(s.Workers[name]) {
		return nil, fault.Missing("person", name, s.people())
	}
	return s.Workers[name], nil
}

func hasMail(workerState *statev1.WorkerState) bool {
	return workerState.GetLatest() > workerState.GetRead()
}

func (s *State) hasUnread(position string) bool {
	occupants := s.index().occupants[position]
	if mailbox := s.Mailboxes[position]; len(occupants) == 0 {
		return mailbox.Latest > mailbox.Read || mailbox.LeftAt != nil
	}
	return slices.ContainsFunc(occupants, func(w *v1.Worker) bool { return hasMail(s.WorkerStates[w.Name]) })
}

func (f fold) messagePublished(p *v1.MessagePublished) {
	f.rows.Messages = append(f.rows.Messages, p.Message)
	for _, recipient := range p.Recipients {
		f.deliver(recipient, p.Message.Sequence)
	}
	if len(p.Recipients) > 0 {
		f.spread()
	}
}

func (f fold) messageReleased(p *v1.MessageReleased) {
	f.deliver(p.Recipient, p.MessageSequence)
}

func (f fold) mailboxRead(p *v1.MailboxRead) {
	mailbox := f.Mailboxes[f.Workers[p.Worker].Position]
	f.WorkerStates[p.Worker].Read, mailbox.Read = p.Through, max(mailbox.Read, p.Through)
}

func (f fold) deliver(to *v1.Recipient, message int64) {
	now, mailbox := f.event.Sequence, f.Mailboxes[to.Position]
	if _, seen := f.rows.MailBefore[to.Position]; !seen {
		ensure(&f.rows.MailBefore)
		f.rows.MailBefore[to.Position] = mailbox.Latest
	}
	f.rows.Mailboxes = append(f.rows.Mailboxes, MailboxEntry{Position: to.Position, Worker: to.Worker, Sequence: now, Message: message})
	for _, worker := range f.index().occupants[to.Position] {
		if to.Worker == "" || to.Worker == worker.Name {
			f.WorkerStates[worker.Name].Latest = now
		}
	}
	mailbox.Latest = now
}

// takePosition gives a worker its place in the mail of the position that it takes.
func (f fold) takePosition(worker *v1.Worker) {
	workerState, mailbox := f.WorkerStates[worker.Name], f.Mailboxes[worker.Position]
	workerState.PositionSince = f.event.Sequence
	workerState.Latest = mailbox.Latest
	workerState.Read = mailbox.Read
	workerState.ReadBefore = mailbox.Read
	if mailbox.LeftAt != nil {
		workerState.Read, mailbox.LeftAt = min(workerState.Read, *mailbox.LeftAt), nil
	}
}

// leavePosition hands a worker's unread messages back to its position.
func (f fold) leavePosition(worker *v1.Worker) {
	workerState, mailbox := f.WorkerStates[worker.Name], f.Mailboxes[worker.Position]
	if hasMail(workerState) && (mailbox.LeftAt == nil || workerState.Read < *mailbox.LeftAt) {
		mailbox.LeftAt = new(workerState.Read)
	}
}

// addressee returns the recipient for a message to a worker in a position: that worker while it sits there, and
// otherwise whoever does. It is nil if the position is gone.
func (s *State) addressee(position, worker string) *v1.Recipient {
	switch {
	case s.Positions[position] == nil:
		return nil
	case s.Workers[worker].GetPosition() == position:
		return &v1.Recipient{Position: position, Worker: worker}
	}
	return &v1.Recipient{Position: position}
}
