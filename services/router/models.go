package router

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/routing"
	"wheelhouse/internal/domain/sentinel"
	"wheelhouse/internal/support/chans"
	"wheelhouse/internal/support/telemetry"
)

const (
	// modelBytes bounds the models of the orgs that are not being handled. Those handled longest ago are dropped first.
	modelBytes = 64 << 20
	// maxQueued bounds the events that wait while one org is handled. Later ones are dropped, which leaves a gap.
	maxQueued = 1024
	// eventPatience is how long a page waits for events that the hub has learned from, before they count as lost.
	eventPatience = 250 * time.Millisecond
)

// modelCache holds this process's copies of pods' models, and keeps them current from events. It is safe for concurrent use.
//
// An event is learned when it arrives, unless its org is being handled. Then it is queued, and learned only as far as the
// page of cases asks, so that a model never gets ahead of the page that is decided with it.
type modelCache struct {
	maxBytes int

	mu sync.Mutex
	// An org is in at most one of busy and idle. bytes is the size of those in idle.
	busy  map[string]*orgModels
	idle  *simplelru.LRU[string, *orgModels]
	bytes int
}

// orgModels are the models of one org's pods. Between acquire and release they belong to the goroutine that handles it.
type orgModels struct {
	pods map[string]*podModel
	// bytes is what the cache has counted for it.
	bytes int
	// queue has the events that arrive while the org is handled, and arrived is signalled for each.
	mu      sync.Mutex
	queue   []*v1.Event
	arrived chan struct{}
}

type podModel struct {
	model   *routing.Model
	version sentinel.Version
}

func newModelCache(maxBytes int) *modelCache {
	c := &modelCache{maxBytes: maxBytes, busy: map[string]*orgModels{}}
	c.idle, _ = simplelru.NewLRU(math.MaxInt, func(_ string, o *orgModels) { c.bytes -= o.bytes }) // Only a size below 1 fails.
	return c
}

// follow takes the next event on [sentinel.Topics]. It passes over those of pods that have no model here.
func (c *modelCache) follow(event *v1.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if o := c.busy[event.OrgId]; o != nil {
		o.enqueue(event)
	} else if o, held := c.idle.Peek(event.OrgId); held {
		o.learn(event)
		c.recount(o)
	}
}

// acquire gives an org's models to the caller until release. Only one caller may have an org at a time.
func (c *modelCache) acquire(org string) *orgModels {
	c.mu.Lock()
	defer c.mu.Unlock()
	o, held := c.idle.Peek(org)
	if !held {
		o = &orgModels{pods: map[string]*podModel{}, arrived: make(chan struct{}, 1)}
	}
	c.idle.Remove(org)
	o.bytes = 0
	c.busy[org] = o
	return o
}

// release learns the events that are still queued. The caller must not use the org's models afterwards.
func (c *modelCache) release(org string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	o := c.busy[org]
	delete(c.busy, org)
	for _, event := range o.queue {
		o.learn(event)
	}
	o.queue = nil
	if len(o.pods) > 0 {
		c.idle.Add(org, o)
		c.recount(o)
	}
}

// recount measures an idle org that has changed, and drops orgs until the cache is within its bound.
func (c *modelCache) recount(o *orgModels) {
	c.bytes -= o.bytes
	o.bytes = 0
	for _, pod := range o.pods {
		o.bytes += pod.model.Bytes()
	}
	c.bytes += o.bytes
	for c.bytes > c.maxBytes {
		c.idle.RemoveOldest()
	}
}

func (o *orgModels) enqueue(event *v1.Event) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.queue) < maxQueued {
		o.queue = append(o.queue, event)
	}
	chans.Signal(o.arrived)
}

// dequeue removes a pod's queued events through a sequence, and reports whether later ones of the pod remain.
func (o *orgModels) dequeue(pod string, through int64) (events []*v1.Event, more bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queue = slices.DeleteFunc(o.queue, func(event *v1.Event) bool {
		switch {
		case sentinel.PodOf(event) != pod:
			return false
		case event.Sequence > through:
			more = true
			return false
		default:
			events = append(events, event)
			return true
		}
	})
	return events, more
}

// learn applies an event to its pod's model. A model on which that panics is dropped, and so fetched when it is next needed.
func (o *orgModels) learn(event *v1.Event) {
	name := sentinel.PodOf(event)
	pod := o.pods[name]
	if pod == nil {
		return
	}
	err := telemetry.Guard(func() error {
		pod.version = sentinel.Learn(pod.model, pod.version, event)
		return nil
	})
	if err != nil {
		delete(o.pods, name)
	}
}

// reach brings a pod's model to exactly a version, and waits until ctx ends for events that are still on their way.
// It returns false if the model must be fetched.
func (o *orgModels) reach(ctx context.Context, name string, want sentinel.Version) bool {
	if want == (sentinel.Version{}) {
		o.pods[name] = &podModel{model: new(routing.Model)}
		return true
	}
	for {
		events, overtaken := o.dequeue(name, want.Revision)
		for _, event := range events {
			o.learn(event)
		}
		pod := o.pods[name]
		switch {
		case pod == nil:
			return false
		case pod.version == want:
			return true
		case pod.version.Revision >= want.Revision || overtaken || ctx.Err() != nil:
			return false
		}
		select {
		case <-o.arrived:
		case <-ctx.Done():
		}
	}
}

// install replaces a pod's model with one from the hub.
func (o *orgModels) install(name string, encoded []byte, version sentinel.Version) error {
	model := new(routing.Model)
	if err := model.UnmarshalBinary(encoded); err != nil {
		return err
	}
	o.pods[name] = &podModel{model: model, version: version}
	return nil
}
