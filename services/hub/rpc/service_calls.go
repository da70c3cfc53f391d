package rpc

import (
	"sync"
	"time"
)

// ServiceCalls records when each service last called this hub. The zero value is ready, and safe for concurrent use.
type ServiceCalls struct{ times sync.Map }

func (s *ServiceCalls) note(service string, now time.Time) { s.times.Store(service, now) }

// Last returns the time of the last call of each service that has made one.
func (s *ServiceCalls) Last() map[string]time.Time {
	last := map[string]time.Time{}
	for service, called := range s.times.Range {
		name, _ := service.(string)
		last[name], _ = called.(time.Time)
	}
	return last
}
