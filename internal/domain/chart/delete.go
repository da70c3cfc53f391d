package chart

import (
	"slices"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/fault"
)

// Each function here changes a chart in place and leaves a valid one valid. An unknown name is a NotFound fault, and
// after any error the chart is as it was.

// DeleteRole removes a role, unless a position has it.
func DeleteRole(c *v1.Chart, name string) error {
	var holders []string
	for _, position := range c.Positions {
		if position.Role == name {
			holders = append(holders, position.Name)
		}
	}
	if len(holders) > 0 {
		return fault.New(fault.Refused, "role %q is in use; first delete these positions or give them another role: %s",
			name, fault.List(holders))
	}
	_, err := removeNamed("role", &c.Roles, name)
	return err
}

// DeletePod removes a pod and the task rules that feed it. Its positions stay, in no pod.
func DeletePod(c *v1.Chart, name string) error {
	if _, err := removeNamed("pod", &c.Pods, name); err != nil {
		return err
	}
	for _, position := range c.Positions {
		if position.Pod == name {
			position.Pod = ""
		}
	}
	for _, stream := range c.Streams {
		if stream.GetTasks().GetPod() == name {
			stream.Tasks = nil
		}
	}
	return nil
}

// DeletePosition removes a position and its workers. Its children report to its parent.
func DeletePosition(c *v1.Chart, name string) error {
	gone, err := removeNamed("position", &c.Positions, name)
	if err != nil {
		return err
	}
	for _, position := range c.Positions {
		if position.ReportsTo == name {
			position.ReportsTo = gone.ReportsTo
		}
	}
	c.Workers = slices.DeleteFunc(c.Workers, func(w *v1.Worker) bool { return w.Position == name })
	return nil
}

// FireWorker removes a worker. Its position stays.
func FireWorker(c *v1.Chart, name string) error {
	_, err := removeNamed("worker", &c.Workers, name)
	return err
}

// DeleteStream removes a stream, its subscriptions and roles' advice to subscribe to it.
func DeleteStream(c *v1.Chart, name string) error {
	if _, err := removeNamed("stream", &c.Streams, name); err != nil {
		return err
	}
	for _, position := range c.Positions {
		Unsubscribe(position, name)
	}
	for _, role := range c.Roles {
		role.Streams = slices.DeleteFunc(role.Streams, func(stream string) bool { return stream == name })
	}
	return nil
}

// Unsubscribe takes a position off a stream, if it is on it.
func Unsubscribe(position *v1.Position, stream string) {
	position.Subscribes = slices.DeleteFunc(position.Subscribes, func(s *v1.Subscription) bool { return s.Stream == stream })
}

func removeNamed[T Named](noun string, list *[]T, name string) (T, error) {
	thing, err := Find(noun, *list, name)
	if err == nil {
		*list = slices.DeleteFunc(*list, func(other T) bool { return other.GetName() == name })
	}
	return thing, err
}
