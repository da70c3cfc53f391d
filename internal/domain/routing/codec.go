package routing

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"slices"
)

// formatVersion changes whenever the encoding or the meaning of a stored number does.
const formatVersion = 1

var (
	// ErrVersion means that a model was written by another version; fold it again from the log.
	ErrVersion = errors.New("routing: the model was written in another format")
	// ErrCorrupt means that a model's bytes are damaged.
	ErrCorrupt = errors.New("routing: the model is damaged")
)

// MarshalBinary encodes the model exactly. Equal models give equal bytes.
func (m *Model) MarshalBinary() ([]byte, error) {
	c := &codec{data: []byte{formatVersion}}
	m.visitShared(c)
	workers := writeEntries(c, m.workers, (*worker).visit)
	topics := writeEntries(c, m.topics, (*topic).visit)
	c.number(new(uint64(len(m.cells))))
	for _, key := range slices.SortedFunc(maps.Keys(m.cells), compareKeys) {
		w, _ := slices.BinarySearch(workers, key.worker)
		t, _ := slices.BinarySearch(topics, key.topic)
		c.number(new(uint64(w)), new(uint64(t)))
		m.cells[key].visit(c)
	}
	return binary.LittleEndian.AppendUint32(c.data, crc32.ChecksumIEEE(c.data)), nil
}

// UnmarshalBinary replaces m, unless it fails with [ErrVersion] or [ErrCorrupt]. No bytes at
// all are a cold model.
func (m *Model) UnmarshalBinary(data []byte) error {
	if len(data) == 0 {
		*m = Model{}
		return nil
	}
	if data[0] != formatVersion {
		return fmt.Errorf("%w: %d, not %d", ErrVersion, data[0], formatVersion)
	}
	end := len(data) - crc32.Size
	if end < 1 || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return ErrCorrupt
	}
	c := &codec{data: data[1:end], reading: true}
	var read Model
	read.visitShared(c)
	workers := readEntries(c, &read.workers, (*worker).visit)
	topics := readEntries(c, &read.topics, (*topic).visit)
	for range c.length() {
		var w, t uint64
		if c.number(&w, &t); w >= uint64(len(workers)) || t >= uint64(len(topics)) {
			return ErrCorrupt
		}
		entry(&read.cells, cellKey{workers[w], topics[t]}).visit(c)
	}
	if c.damaged || len(c.data) > 0 {
		return ErrCorrupt
	}
	*m = read
	return nil
}

func (m *Model) visitShared(c *codec) {
	c.number(&m.clock, &m.retries, &m.steering.tasks)
	c.doubles(&m.steering.target, &m.steering.surplus, &m.steering.trim)
	c.floats(&m.meanSize.mean, &m.meanSize.count)
	c.beliefs(m.shared[:])
	hasWords := uint64(indicator(m.words != nil))
	if c.number(&hasWords); hasWords != 0 {
		if c.reading {
			m.words = new([wordSlots]belief)
		}
		c.beliefs(m.words[:])
	}
}

func (w *worker) visit(c *codec) {
	c.number(&w.seen, &w.attempts)
	c.floats(&w.skill.shift, &w.skill.precision, &w.rescue.shift, &w.rescue.precision,
		&w.spent.mean, &w.spent.count, &w.effort.mean, &w.effort.count)
}

func (t *topic) visit(c *codec) {
	c.number(&t.seen)
	c.floats(&t.ease.shift, &t.ease.precision, &t.effort.shift, &t.effort.precision)
}

func (x *cell) visit(c *codec) {
	c.number(&x.seen, &x.attempts, &x.passes)
	c.floats(&x.skill.shift, &x.skill.precision, &x.drought, &x.endedDrought, &x.spent.mean, &x.spent.count)
}

func writeEntries[V any](c *codec, entries map[string]*V, visit func(*V, *codec)) []string {
	names := slices.Sorted(maps.Keys(entries))
	c.number(new(uint64(len(names))))
	for _, name := range names {
		c.number(new(uint64(len(name))))
		c.data = append(c.data, name...)
		visit(entries[name], c)
	}
	return names
}

func readEntries[V any](c *codec, entries *map[string]*V, visit func(*V, *codec)) []string {
	names := make([]string, c.length())
	for i := range names {
		names[i] = string(c.take(c.length()))
		visit(entry(entries, names[i]), c)
	}
	return names
}

// A codec reads or writes the fields that it is shown, so that one list serves both directions.
type codec struct {
	data             []byte
	reading, damaged bool
}

func (c *codec) take(n int) []byte {
	if n > len(c.data) {
		c.damaged = true
		return make([]byte, n)
	}
	taken := c.data[:n]
	c.data = c.data[n:]
	return taken
}

// length reads a count of things, each of which takes at least a byte.
func (c *codec) length() int {
	var n uint64
	if c.number(&n); n > uint64(len(c.data)) {
		c.damaged = true
		return 0
	}
	return int(n)
}

func (c *codec) number(fields ...*uint64) {
	for _, field := range fields {
		if !c.reading {
			c.data = binary.AppendUvarint(c.data, *field)
		} else if value, size := binary.Uvarint(c.data); size > 0 {
			*field, c.data = value, c.data[size:]
		} else {
			c.damaged = true
		}
	}
}

func (c *codec) floats(fields ...*float32) {
	for _, field := range fields {
		if c.reading {
			*field = math.Float32frombits(binary.LittleEndian.Uint32(c.take(4)))
		} else {
			c.data = binary.LittleEndian.AppendUint32(c.data, math.Float32bits(*field))
		}
	}
}

func (c *codec) doubles(fields ...*float64) {
	for _, field := range fields {
		if c.reading {
			*field = math.Float64frombits(binary.LittleEndian.Uint64(c.take(8)))
		} else {
			c.data = binary.LittleEndian.AppendUint64(c.data, math.Float64bits(*field))
		}
	}
}

func (c *codec) beliefs(all []belief) {
	for i := range all {
		c.floats(&all[i].shift, &all[i].precision)
	}
}
