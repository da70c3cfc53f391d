package bus

import "sync"

// unsentBytes bounds the events that wait in memory for the relay. The rest are read from the log.
const unsentBytes = 8 << 20

// unsent holds the events that this process has committed and its relay has not yet sent.
type unsent struct {
	mu sync.Mutex
	// byOrg is nil while the relay is not running. An org's entry is nil if the log may hold more than was offered.
	byOrg map[string][]Record
	bytes int
}

// reset forgets everything. Events are held only while the relay is running.
func (u *unsent) reset(running bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.byOrg, u.bytes = nil, 0
	if running {
		u.byOrg = map[string][]Record{}
	}
}

// add holds events, unless they leave a gap or would pass the bound. Then the org's log must be read.
func (u *unsent) add(orgID string, records []Record) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.byOrg == nil {
		return
	}
	held, known := u.byOrg[orgID]
	size := sizeOf(records)
	if known && (held == nil || held[len(held)-1].Sequence+1 != records[0].Sequence) || u.bytes+size > unsentBytes {
		u.byOrg[orgID], u.bytes = nil, u.bytes-sizeOf(held)
		return
	}
	u.byOrg[orgID], u.bytes = append(held, records...), u.bytes+size
}

// invalidate makes the next take return nothing.
func (u *unsent) invalidate(orgID string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.byOrg != nil {
		u.byOrg[orgID], u.bytes = nil, u.bytes-sizeOf(u.byOrg[orgID])
	}
}

// take returns all of an org's events that are known to be new, without a gap, or nothing if the log must be read.
func (u *unsent) take(orgID string) []Record {
	u.mu.Lock()
	defer u.mu.Unlock()
	held := u.byOrg[orgID]
	delete(u.byOrg, orgID)
	u.bytes -= sizeOf(held)
	return held
}

func sizeOf(records []Record) (bytes int) {
	for _, record := range records {
		bytes += len(record.Data)
	}
	return bytes
}
