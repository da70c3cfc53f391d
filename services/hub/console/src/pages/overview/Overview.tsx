import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { ReportService } from "@v1/report_service_pb";
import { useRead } from "@/api/hooks";
import { useCan } from "@/api/org";
import { dayLength, daysBack } from "@/lib/format";
import { useParam } from "@/lib/useParam";
import { BudgetMeter } from "@/ui/BudgetMeter";
import { Segments } from "@/ui/Form";
import { Card, Page } from "@/ui/Page";
import { PodFilter } from "@/ui/Pods";
import { Loaded } from "@/ui/States";
import { FirstSteps } from "./FirstSteps";
import { Alerts, Running } from "./Now";
import { NeedsPerson, PodTable, Shipped, Unverified } from "./Sections";
import { Headlines, Trends } from "./Summary";

const hour = dayLength / 24;
const periods = [["1", "24 hours"], ["7", "7 days"], ["30", "30 days"]] as const;

export default function Overview() {
  const [pod, setPod] = useParam("pod");
  const [period, setPeriod] = useParam("days", "1");
  const days = Number(periods.find(([value]) => value === period)?.[0] ?? 1);
  const since = days === 1 ? (Math.floor(Date.now() / hour) - 23) * hour : daysBack(days);
  const read = useRead(ReportService.method.getReport, { pod, since: timestampFromMs(since) }, { keep: true });
  const admin = useCan("admin");
  return (
    <Page title="Overview" actions={<><PodFilter value={pod} onChange={setPod} /><Segments label="Period" choices={periods} value={String(days)} onChange={setPeriod} /></>}>
      <Alerts />
      <Loaded read={read}>
        {(report) => (
          <>
            {report.total && <Headlines total={report.total} />}
            <Trends report={report} />
            {admin && <FirstSteps />}
            <div className="columns">
              <div className="stack"><NeedsPerson report={report} /><Shipped report={report} /><Unverified report={report} /></div>
              <div className="stack">
                <Running pod={pod} />
                {report.budgets.length > 0 && (
                  <Card title="Budgets"><div className="stack">{report.budgets.map((status) => <BudgetMeter key={status.scope} status={status} />)}</div></Card>
                )}
              </div>
            </div>
            {report.pods.length > 0 && <PodTable pods={report.pods} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
