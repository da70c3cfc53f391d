import { Goal_Route, Goal_Status, Part_Kind, PlanItem_Status, type Goal } from "@v1/goal_pb";
import { GoalService } from "@v1/goal_service_pb";
import { Task_Status, type Task } from "@v1/work_pb";
import { ListTree, Pause, Play } from "lucide-react";
import { useState } from "react";
import { Link, useParams } from "wouter";
import { useRead, useWrite } from "@/api/hooks";
import { useCan } from "@/api/org";
import { capital, cost, sentence } from "@/lib/format";
import { useParam } from "@/lib/useParam";
import { Status, StatusIcon } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Ago, Facts, Table, WorkerLink } from "@/ui/Data";
import { FormDialog } from "@/ui/Dialog";
import { Segments } from "@/ui/Form";
import { Markdown } from "@/ui/Markdown";
import { Card, Page } from "@/ui/Page";
import { Empty, Loaded, Notice } from "@/ui/States";
import { BlobOutput } from "@/ui/Text";
import { QuestionCard } from "../inbox/QuestionCard";
import { WorkCost } from "../spend/WorkCost";
import { Branch } from "../tasks/Branch";
import { Diff, patchType } from "../tasks/Diff";
import { Story } from "../why/Story";
import { Progress } from "./Goals";

const ended = (status: Goal_Status) => [Goal_Status.complete, Goal_Status.unverified, Goal_Status.cancelled].includes(status);

export default function GoalPage() {
  const { id } = useParams<{ id: string }>();
  const read = useRead(GoalService.method.getGoal, { id });
  return (
    <Page title={id} parent={{ title: "Goals", href: "/goals" }} actions={read.data?.goal && <Actions goal={read.data.goal} />}>
      <Loaded read={read}>{({ goal, tasks }) => goal && <Details goal={goal} tasks={tasks} />}</Loaded>
    </Page>
  );
}

function Actions({ goal: { id, status } }: { goal: Goal }) {
  const [cancelling, setCancelling] = useState(false);
  const pause = useWrite(GoalService.method.pauseGoal, "The goal is paused. What is running will finish.");
  const resume = useWrite(GoalService.method.resumeGoal, "The goal goes on.");
  const cancel = useWrite(GoalService.method.cancelGoal, "The goal is cancelled.");
  if (!useCan("member") || ended(status)) return null;
  return (
    <>
      <Button onClick={() => setCancelling(true)}>Cancel goal</Button>
      {status === Goal_Status.paused
        ? <Button kind="primary" icon={Play} disabled={resume.busy} onClick={() => resume.run({ id })}>Resume</Button>
        : <Button icon={Pause} disabled={pause.busy} onClick={() => pause.run({ id })}>Pause</Button>}
      {cancelling && (
        <FormDialog title="Cancel this goal?" submit="Cancel the goal" dismiss="Keep it" danger onClose={() => setCancelling(false)} onSubmit={() => cancel.send({ id })}>
          <p>Its tasks end too. What has been merged stays on its branch.</p>
        </FormDialog>
      )}
    </>
  );
}

function Details({ goal, tasks }: { goal: Goal; tasks: Task[] }) {
  const [view, setView] = useParam("view", "plan");
  const text = goal.text.startsWith(goal.title) ? goal.text.slice(goal.title.length).trim() : goal.text;
  return (
    <div className="with-aside">
      <div className="stack">
        <h2 className="title">{goal.title}</h2>
        {text && <Markdown text={text} />}
        {goal.reason && goal.questions.length === 0 && <Notice tone={goal.status === Goal_Status.blocked ? "bad" : "neutral"}>{capital(goal.reason)}</Notice>}
        {goal.provesNothing && <Notice tone="warn">The completion check passed before any work, so it proves nothing.</Notice>}
        {goal.questions.map((question) => <QuestionCard key={question.id} question={question} />)}
        <div><Segments label="View" choices={[["plan", "Plan"], ["steps", "Tasks and steps"], ["why", "Why"]]} value={view} onChange={setView} /></div>
        {view === "why" ? <Story id={goal.id} /> : view === "steps" ? <Steps tasks={tasks} /> : <Plan goal={goal} />}
        {view === "plan" && <AdvisorTests goal={goal} tasks={tasks} />}
        {goal.outputBlob && <Card title="What the completion check last printed"><BlobOutput hash={goal.outputBlob} /></Card>}
      </div>
      <Card>
        <Facts of={{
          Status: <Status of={Goal_Status[goal.status]} />,
          Merged: goal.plan.length > 0 && <Progress goal={goal} />,
          Check: goal.check && <code>{goal.check}</code>,
          Branch: goal.branch && <Branch name={goal.branch} />,
          "Out of scope": goal.outOfScope,
          Pod: goal.pod && <Link className="link" href={`/pods/${goal.pod}`}>{goal.pod}</Link>,
          Route: <>{sentence(Goal_Route[goal.route])}<p className="muted small">{capital(goal.routeReason)}</p></>,
          Advisor: goal.seats?.advisor && <WorkerLink name={goal.seats.advisor} />,
          Builder: goal.seats?.builder && <WorkerLink name={goal.seats.builder} />,
          Round: goal.round > 0 && `${goal.round} of at most ${goal.maxRounds}`,
          Cost: <WorkCost kind="goal" of={goal} open={!ended(goal.status)} />,
          "Started by": goal.startedBy,
          Started: <Ago time={goal.createTime} />,
        }} />
      </Card>
    </div>
  );
}

function Plan({ goal }: { goal: Goal }) {
  if (goal.plan.length === 0) return <Card flush><Empty icon={ListTree} title="No plan yet">Its tasks show here once they have been planned.</Empty></Card>;
  return (
    <Card flush>
      <ol className="list">
        {goal.plan.map((item) => (
          <li key={item.id} className="item">
            <StatusIcon of={PlanItem_Status[item.status]} />
            <div className="grow breaking">
              <p>{item.description}</p>
              <p className="muted small">
                {[item.id, item.after.length > 0 && `after ${item.after.join(", ")}`, item.files.join(", "), item.check && `checked by ${item.check}`].filter(Boolean).join(" · ")}
              </p>
              {item.trouble && <p className="toned small" data-tone="warn">{item.trouble}</p>}
            </div>
            {item.task && <Link className="button quiet" href={`/tasks/${item.task}`}>Task</Link>}
          </li>
        ))}
      </ol>
    </Card>
  );
}

function AdvisorTests({ goal: { advisorTests }, tasks }: { goal: Goal; tasks: Task[] }) {
  if (!advisorTests?.locked.length) return null;
  const result = tasks.flatMap(({ attempts }) => attempts).find(({ result }) => result?.commit === advisorTests.commit)?.result;
  const patch = result?.artifacts.find(({ contentType }) => contentType === patchType);
  return (
    <Card title="The advisor's tests" note="No builder may change them">
      {patch ? <Diff hash={patch.blob} /> : <pre className="output" tabIndex={0}>{advisorTests.locked.join("\n")}</pre>}
    </Card>
  );
}

function Steps({ tasks }: { tasks: Task[] }) {
  return (
    <Card flush>
      <Table label="Tasks and steps" rows={tasks} rowKey={(task) => task.id} columns={[
        { title: "Kind", minor: true, cell: (task) => <span className="muted">{sentence(Part_Kind[task.part?.kind ?? Part_Kind.build])}</span> },
        { title: "Title", cell: (task) => <Link className="breaking" href={`/tasks/${task.id}`}>{task.title}</Link> },
        { title: "Status", cell: (task) => <Status of={Task_Status[task.status]} /> },
        { title: "Worker", minor: true, cell: (task) => task.worker && <WorkerLink name={task.worker} /> },
        { title: "Cost", end: true, minor: true, cell: cost },
      ]} />
    </Card>
  );
}
