package bus

import "sync"

// recentBytes bounds the events that wait in memory for the relay. The rest are read from the log.
const recentBytes = 8 << 20

// recent holds the events that this process has committed and its relay has not yet sent.
type recent struct {
	mu sync.Mutex
	// byOrg is nil while the relay is not running. An org's entry is nil if the log may hold more than was offered.
	byOrg map[string][]Record
	bytes int
}

func (r *recent) reset(running bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byOrg, r.bytes = nil, 0; running {
		r.byOrg = map[string][]Record{}
	}
}

func (r *recent) add(orgID string, records []Record) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byOrg == nil {
		return
	}
	held, known := r.byOrg[orgID]
	size := sizeOf(records)
	if known && (held == nil || held[len(held)-1].Sequence+1 != records[0].Sequence) || r.bytes+size > recentBytes {
		r.byOrg[orgID], r.bytes = nil, r.bytes-sizeOf(held)
		return
	}
	r.byOrg[orgID], r.bytes = append(held, records...), r.bytes+size
}

// doubt makes the next take return nothing.
func (r *recent) doubt(orgID string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byOrg != nil {
		r.byOrg[orgID], r.bytes = nil, r.bytes-sizeOf(r.byOrg[orgID])
	}
}

// take returns all of an org's events that are known to be new, without a gap, or nothing if the log must be read.
func (r *recent) take(orgID string) []Record {
	r.mu.Lock()
	defer r.mu.Unlock()
	held := r.byOrg[orgID]
	delete(r.byOrg, orgID)
	r.bytes -= sizeOf(held)
	return held
}

func sizeOf(records []Record) (bytes int) {
	for _, record := range records {
		bytes += len(record.Data)
	}
	return bytes
}
