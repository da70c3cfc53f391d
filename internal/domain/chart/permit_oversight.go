package chart

import "slices"

// readTranscript is the tool with which a worker reads the transcripts of those below it.
const readTranscript = "read_transcript"

// reader is a worker through whom the editing worker could read logs, with its place before and after the edit.
type reader struct {
	name    string
	was, is span
}

// oversight denies an edit that takes the editing worker out from under one of its managers, or that lets it read
// further transcripts, itself or through a worker that it may change.
func (e *edit) oversight() error {
	was, is := spans(e.before), spans(e.after)
	mine := was[e.by.Position]
	if me := e.is.workers[e.by.Name]; me != nil {
		for _, manager := range e.after.Positions {
			if was[manager.Name].above(mine) && !is[manager.Name].above(is[me.Position]) {
				return e.deny("move out from under position %s", manager.Name)
			}
		}
	}
	readers := e.readers(was, is)
	for _, subject := range e.after.Workers {
		old := e.was.workers[subject.Name]
		from, to := was[old.GetPosition()], is[subject.Position]
		if old == nil || old == e.by || mine.above(from) {
			continue
		}
		for _, r := range readers {
			if r.is.above(to) && !r.was.above(from) {
				return e.deny("let %s read the log of %s, who is not below position %s", r.name, subject.Name, e.by.Position)
			}
		}
	}
	return nil
}

func (e *edit) readers(was, is map[string]span) []reader {
	var readers []reader
	for _, worker := range e.after.Workers {
		old := e.was.workers[worker.Name]
		if old != e.by && (!slices.Contains(worker.Grants, readTranscript) || e.whyProtected(worker) != "") {
			continue
		}
		r := reader{name: worker.Name, is: is[worker.Position]}
		// A reader that is new, or now runs the editing worker's code, has no earlier rights to keep.
		if old == e.by || slices.Contains(old.GetGrants(), readTranscript) && onlyIdentityOrGrantsChanged(old, worker) {
			r.was = was[old.Position]
		}
		readers = append(readers, r)
	}
	return readers
}
