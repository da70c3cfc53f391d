import type { Question } from "@v1/message_pb";
import { StreamService } from "@v1/stream_service_pb";
import { useState } from "react";
import { Link } from "wouter";
import { useWrite } from "@/api/hooks";
import { useCan } from "@/api/org";
import { capital, visible } from "@/lib/format";
import { Button } from "@/ui/Button";
import { Ago } from "@/ui/Data";
import { Form, TextArea, TextField } from "@/ui/Form";
import { Markdown } from "@/ui/Markdown";
import { Card } from "@/ui/Page";

export function QuestionCard({ question }: { question: Question }) {
  const { id, goal, task, options } = question;
  const answer = useWrite(StreamService.method.answer, "Your answer is on its way.");
  const [writing, setWriting] = useState(options.length === 0);
  const [checking, setChecking] = useState(false);
  const aboutPlan = goal !== "" && question.text.slice(question.text.lastIndexOf("\n") + 1).startsWith("Go ahead? Answer `check:");
  const member = useCan("member");
  return (
    <Card
      title={goal ? <Link href={`/goals/${goal}`}>A goal asks</Link> : task ? <Link href={`/tasks/${task}`}>{question.from} asks</Link> : `${question.from} asks`}
      note={question.to}
      actions={<span className="muted small"><Ago time={question.createTime} /></span>}
    >
      <div className="stack">
        {/* A question from a goal or a task quotes commands and code, of which Markdown would swallow parts. */}
        {goal || task ? <p className="verbatim">{visible(question.text)}</p> : <Markdown text={question.text} />}
        {member && (checking ? (
          <Form submit="Approve with this check" onCancel={() => setChecking(false)} onSubmit={(value) => answer.send({ id, answer: `check: ${value("check")}` })}>
            <TextField label="Completion check" name="check" mono required pattern=".*\S.*" autoFocus hint="A command that fails now, and passes once the goal is met." />
          </Form>
        ) : writing ? (
          <Form submit="Send answer" onCancel={options.length > 0 ? () => setWriting(false) : undefined} onSubmit={(value) => answer.send({ id, answer: value("answer") })}>
            <TextArea label="Your answer" name="answer" rows={2} required autoFocus={options.length > 0} />
          </Form>
        ) : (
          <div className="row wrap">
            {options.map((option, i) => (
              <Button key={option} kind={goal && i === 0 ? "primary" : "plain"} disabled={answer.busy} onClick={() => answer.run({ id, answer: option })}>{goal && option === "cancel" ? "Cancel the goal" : capital(option)}</Button>
            ))}
            {aboutPlan && <Button kind="quiet" onClick={() => setChecking(true)}>Change the check</Button>}
            <Button kind="quiet" onClick={() => setWriting(true)}>Write an answer</Button>
          </div>
        ))}
      </div>
    </Card>
  );
}
