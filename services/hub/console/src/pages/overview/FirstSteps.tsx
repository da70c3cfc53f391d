import { TaskService } from "@v1/task_service_pb";
import { Link } from "wouter";
import { useRead } from "@/api/hooks";
import { StatusIcon } from "@/ui/Badge";
import { Card } from "@/ui/Page";
import { useChart } from "../org/reads";
import { isPerson } from "../workers/describe";

/** Leads an admin from an empty org to its first task. */
export function FirstSteps() {
  const fresh = useRead(TaskService.method.listTasks, { pageSize: 1 }, { on: ["taskSubmitted"] }).data?.tasks.length === 0;
  return fresh && <Steps />;
}

function Steps() {
  const chart = useChart().data;
  if (!chart) return null;
  const positions = chart.positions.filter(({ pod }) => pod).map(({ name }) => name);
  const steps = [
    { href: "/pods", title: "Create a pod", detail: "A team with a repository, a gate and a budget.", done: chart.pods.length > 0 },
    { href: "/chart", title: "Add a position to it", detail: "A place with a role, on the chart.", done: positions.length > 0 },
    { href: "/workers", title: "Hire an AI worker", detail: "A model, a coding agent or any command.", done: chart.workers.some((worker) => !isPerson(worker) && positions.includes(worker.position)) },
    { href: "/tasks", title: "Submit a task", detail: "With a check that fails until it is done.", done: false },
  ];
  return (
    <Card title="First steps" flush>
      <div className="list">
        {steps.map(({ href, title, detail, done }) => (
          <Link key={href} href={href} className="item">
            <StatusIcon of={done ? "done" : "pending"} />
            <div className="grow"><strong>{title}</strong><p className="muted small">{detail}</p></div>
          </Link>
        ))}
      </div>
    </Card>
  );
}
