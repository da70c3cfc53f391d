package org_test

import (
	"fmt"
	"log"
	"math/rand/v2"
	"time"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
)

// Commands emit events, and replaying those events gives the same state.
func Example() {
	// The caller, the time and the source of ids are given, so a decision does no I/O.
	operator := org.Caller{Level: v1.Access_operator}
	now := time.Date(2030, time.January, 1, 9, 0, 0, 0, time.UTC)
	ids := rand.New(rand.NewPCG(1, 2))

	state := org.New("org_1")
	decision := state.Decide(operator, now, ids, org.NewRows())
	_, err := decision.Create(&v1.Chart{Org: "acme", Pods: []*v1.Pod{{Name: "web"}}})
	if err != nil {
		log.Fatal(err)
	}
	id, err := decision.SubmitTask(&v1.SubmitTaskRequest{Pod: "web", Text: "Fix the login page", Check: "make test"})
	if err != nil {
		log.Fatal(err)
	}

	replayed := org.New("org_1")
	for _, event := range decision.Events {
		fmt.Println(event.Sequence, org.Topic(event))
		if err := replayed.Evolve(event, org.NewRows()); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println("the task is", replayed.Tasks[id].Task.Status)
	fmt.Println("the replay agrees:", proto.Equal(replayed.Tasks[id], state.Tasks[id]))
	// Output:
	// 1 org.created
	// 2 role.created
	// 3 pod.created
	// 4 position.created
	// 5 worker.hired
	// 6 task.submitted
	// the task is queued
	// the replay agrees: true
}

// A command that is refused emits nothing.
func ExampleDecision_SubmitTask() {
	operator := org.Caller{Level: v1.Access_operator}
	now := time.Date(2030, time.January, 1, 9, 0, 0, 0, time.UTC)
	ids := rand.New(rand.NewPCG(1, 2))

	state := org.New("org_1")
	_, err := state.Decide(operator, now, ids, org.NewRows()).Create(&v1.Chart{Org: "acme", Pods: []*v1.Pod{{Name: "backend"}}})
	if err != nil {
		log.Fatal(err)
	}

	decision := state.Decide(operator, now, ids, org.NewRows())
	_, err = decision.SubmitTask(&v1.SubmitTaskRequest{Pod: "bakend", Text: "Fix the login page"})
	fmt.Println(err)
	fmt.Println(len(decision.Events), "events")
	// Output:
	// there is no pod "bakend"; did you mean "backend"? (choices: backend)
	// 0 events
}
