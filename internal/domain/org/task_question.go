package org

import (
	"fmt"

	statev1 "wheelhouse/gen/wheelhouse/state/v1"
	v1 "wheelhouse/gen/wheelhouse/v1"
)

func isQuestion(outcome v1.Result_Outcome) bool {
	return outcome == v1.Result_asked || outcome == v1.Result_disputed
}

// blockOnQuestion blocks a task whose worker has asked something. Outside a goal, whose loop asks for it, the question goes to whoever
// submitted the task or, if that is no person of the org, to every person.
func (d *Decision) blockOnQuestion(task *v1.Task, result *v1.Result) {
	blocked := &v1.TaskBlocked{Id: task.Id, Question: result.Detail, Dispute: result.Outcome == v1.Result_disputed, OutputBlob: result.OutputBlob}
	blocked.Reason = fmt.Sprintf("%s asks: %s", task.Worker, result.Detail)
	if blocked.Dispute {
		blocked.Reason = fmt.Sprintf("%s disputes the advisor's tests: %s", task.Worker, result.Detail)
	}
	if task.Part != nil {
		d.emitFrom(taskOrigin(task), blocked)
		return
	}
	question := &v1.Question{
		Id: d.newID("ask"), From: task.Worker, Task: task.Id, Text: fmt.Sprintf("About %q (%s): %s", task.Title, task.Id, result.Detail),
		CreateTime: d.timestamp(),
	}
	if submitter := d.Workers[task.SubmittedBy]; isPerson(submitter) {
		question.To, question.Position = submitter.Name, submitter.Position
	}
	blocked.Reason += fmt.Sprintf(" Run `wheelhouse answer %s`.", question.Id)
	d.emitFrom(taskOrigin(task), blocked)
	question.Sequence = d.Sequence + 1
	d.emitFrom(taskOrigin(task), &v1.QuestionAsked{Question: question})
}

// resumeWithAnswer queues a task that is blocked on its worker's question, for that worker.
func (d *Decision) resumeWithAnswer(taskState *statev1.TaskState, answer, by string) {
	exchange := &v1.Exchange{Question: taskState.Asked.Question, Answer: cut(answer, inlineBytes), By: by}
	d.emitFrom(taskOrigin(taskState.Task), &v1.TaskRetried{Id: taskState.Task.Id, Exchange: exchange})
	d.routeBack(taskState, "Its question is answered.")
}
