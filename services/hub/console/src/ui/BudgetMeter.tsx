import { Budget_Period } from "@v1/chart_pb";
import type { BudgetStatus } from "@v1/work_pb";
import { count, percent, usd } from "@/lib/format";
import { Meter } from "./Data";

const periods: Record<string, string> = { day: " today", month: " this month" };

/** How much of a budget has been used in its present period. 100% means that nothing is left. */
export function BudgetMeter({ status, name = status.scope }: { status: BudgetStatus; name?: string }) {
  const { budget, used } = status;
  if (!budget) return null;
  const uses = [
    budget.limitNanos !== undefined && `${usd(status.spentNanos)} of ${usd(budget.limitNanos)}`,
    budget.tokens !== undefined && `${count(status.spentTokens)} of ${count(budget.tokens)} tokens`,
  ];
  return (
    <div className="stack tight grow">
      <p className="row wrap">
        {name && <strong>{name}</strong>}
        <span className="grow muted">
          {uses.filter(Boolean).join(" and ")}{periods[Budget_Period[budget.per]]}{status.reservedNanos > 0n && `, ${usd(status.reservedNanos)} reserved`}
        </span>
        <span className="number">{percent(used)}</span>
      </p>
      <Meter share={used} label={`Budget of ${status.scope}`} tone={used >= 1 ? "bad" : used >= 0.8 ? "warn" : "accent"} />
    </div>
  );
}
