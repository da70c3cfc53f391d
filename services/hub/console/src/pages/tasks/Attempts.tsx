import type { Route } from "@v1/routing_pb";
import { Result_Outcome, type Attempt, type Task } from "@v1/work_pb";
import { ChevronRight, Hourglass } from "lucide-react";
import { useState, type ReactNode } from "react";
import { capital, cost, plural } from "@/lib/format";
import { Avatar, Status } from "@/ui/Badge";
import { Segments } from "@/ui/Form";
import { Card } from "@/ui/Page";
import { Empty } from "@/ui/States";
import { BlobOutput } from "@/ui/Text";
import { Transcript } from "@/ui/Transcript";
import { Estimates } from "../routing/Estimates";
import { Artifacts } from "./Artifacts";
import { Diff, patchType } from "./Diff";
import { Account, Remarks, Tests } from "./Findings";
import styles from "./tasks.module.css";

export function Attempts({ task }: { task: Task }) {
  if (task.attempts.length === 0) return <Card flush><Empty icon={Hourglass} title="No attempts">Each try by a worker shows here, with its changes and its check's output.</Empty></Card>;
  return (
    <Card flush>
      <div className="list">
        {task.attempts.map((attempt, i) => (
          <Entry
            key={attempt.activation}
            attempt={attempt}
            route={task.routes.findLast(({ worker, reason }) => worker === attempt.worker && reason === attempt.routeReason)}
            latest={i === task.attempts.length - 1}
          />
        ))}
        {task.interruptions > 0 && <p className="item muted">{plural(task.interruptions, "run")} since then ended through no fault of a worker's.</p>}
      </div>
    </Card>
  );
}

function Entry({ attempt, route, latest }: { attempt: Attempt; route?: Route; latest: boolean }) {
  const [open, setOpen] = useState(latest);
  const name = attempt.worker || "handed over";
  return (
    <details className={styles.attempt} open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="item">
        <ChevronRight />
        <strong>Attempt {attempt.number}</strong>
        <span className="row grow"><Avatar name={name} /><span className="truncate">{name}</span></span>
        <span className="muted number wide-only">{cost(attempt)}</span>
        <Status of={attempt.result ? Result_Outcome[attempt.result.outcome] : "running"} />
      </summary>
      {open && <Evidence attempt={attempt} route={route} earlier={!latest} />}
    </details>
  );
}

/** The task's page shows the account, the tests and the review of the latest attempt, so only an earlier one has them here. */
function Evidence({ attempt: { result, activation, routeReason }, route, earlier }: { attempt: Attempt; route?: Route; earlier: boolean }) {
  const patch = result?.artifacts.find(({ contentType }) => contentType === patchType);
  const artifacts = result?.artifacts.filter((artifact) => artifact !== patch) ?? [];
  const files = result?.files ?? [];
  const offered: Record<string, ReactNode> = {
    Output: result?.outputBlob && <BlobOutput hash={result.outputBlob} />,
    Changes: patch ? <Diff hash={patch.blob} /> : files.length > 0 && <pre className="output" tabIndex={0}>{files.join("\n")}</pre>,
    Artifacts: artifacts.length > 0 && <Artifacts artifacts={artifacts} />,
    Account: earlier && result?.summary && <Account text={result.summary} />,
    Tests: earlier && result?.tests && <Tests tests={result.tests} />,
    Review: earlier && result?.reviewed && <Remarks review={result.reviewed} />,
    Transcript: <Transcript activation={activation} />,
    Candidates: route && <Card flush><Estimates route={route} /></Card>,
  };
  const panes = Object.keys(offered).filter((pane) => Boolean(offered[pane]));
  const [chosen, choose] = useState<string>();
  const pane = chosen ?? panes[0] ?? "";
  return (
    <div>
      {routeReason && <p className="muted breaking">{routeReason}</p>}
      {result?.detail && <p className="breaking">{capital(result.detail)}</p>}
      <div><Segments label="Evidence" choices={panes} value={pane} onChange={choose} /></div>
      {offered[pane]}
    </div>
  );
}
