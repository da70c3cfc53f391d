import { ChartService } from "@v1/chart_service_pb";
import { Part_Kind } from "@v1/goal_pb";
import { TaskService } from "@v1/task_service_pb";
import { Task_Status, type Task } from "@v1/work_pb";
import { Check, RotateCw } from "lucide-react";
import { useState } from "react";
import { useRead, useWrite } from "@/api/hooks";
import { useCan } from "@/api/org";
import { Button } from "@/ui/Button";
import { FormDialog } from "@/ui/Dialog";
import { TextArea, TextField } from "@/ui/Form";

/** What a member can do with a task in its present status. */
export function TaskActions({ task }: { task: Task }) {
  const [dialog, setDialog] = useState<"cancel" | "reject" | "hand over">();
  const retry = useWrite(TaskService.method.retryTask, "The task is queued again.");
  const cancel = useWrite(TaskService.method.cancelTask, "The task is cancelled.");
  const judge = useWrite(TaskService.method.judgeTask, "Your verdict is recorded.");
  if (!useCan("member")) return null;

  const { id, status } = task;
  const close = () => setDialog(undefined);
  const waits = status === Task_Status.queued || status === Task_Status.blocked;
  const step = task.part !== undefined && task.part.kind !== Part_Kind.build;
  const judged = (status === Task_Status.done || status === Task_Status.unverified) && !task.part;
  return (
    <div className="row wrap">
      {(waits || status === Task_Status.running) && <Button onClick={() => setDialog("cancel")}>Cancel task</Button>}
      {waits && !step && <Button onClick={() => setDialog("hand over")}>Hand over work</Button>}
      {status === Task_Status.blocked && <Button kind="primary" icon={RotateCw} disabled={retry.busy} onClick={() => retry.run({ id })}>Retry</Button>}
      {judged && task.verdict?.accepted !== false && <Button onClick={() => setDialog("reject")}>Reject</Button>}
      {judged && status === Task_Status.unverified && <Button kind="primary" icon={Check} disabled={judge.busy} onClick={() => judge.run({ id, accept: true })}>Accept</Button>}

      {dialog === "cancel" && (
        <FormDialog title="Cancel this task?" submit="Cancel the task" dismiss="Keep it" danger onClose={close} onSubmit={() => cancel.send({ id })}>
          <p className="breaking">“{task.title}” and all of its processes will end. This cannot be undone.</p>
        </FormDialog>
      )}
      {dialog === "reject" && (
        <FormDialog title="Reject the result" submit="Reject the result" danger onClose={close} onSubmit={(value) => judge.send({ id, accept: false, note: value("note") })}>
          <TextArea label="What is wrong with it" name="note" hint="This stays with the task. Advice for other tasks is a lesson, which you can add under Routing." />
        </FormDialog>
      )}
      {dialog === "hand over" && <HandOver task={task} onClose={close} />}
    </div>
  );
}

function HandOver({ task: { id, pod, answerOnly }, onClose }: { task: Task; onClose: () => void }) {
  const handOver = useWrite(TaskService.method.handOverTask, "Your work will now be checked.");
  const read = useRead(ChartService.method.getPod, { name: pod }, { on: ["pod"], enabled: pod !== "" });
  if (read.isLoading) return null;
  return (
    <FormDialog title="Hand over your own work" submit="Hand over" onClose={onClose} onSubmit={(value) => handOver.send({ id, branch: value("branch").trim(), answer: value("answer") })}>
      {read.data?.pod?.repo && !answerOnly
        ? <TextField label="Branch" name="branch" mono required hint="A branch of the pod's repository. The check and the gate are run on it." />
        : <TextArea label="Answer" name="answer" required />}
    </FormDialog>
  );
}
