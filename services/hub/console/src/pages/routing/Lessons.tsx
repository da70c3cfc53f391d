import type { Lesson } from "@v1/routing_pb";
import { SentinelService } from "@v1/sentinel_service_pb";
import { Lightbulb, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { useWrite } from "@/api/hooks";
import { useCan } from "@/api/org";
import { plural } from "@/lib/format";
import { Button, IconButton } from "@/ui/Button";
import { Ago } from "@/ui/Data";
import { FormDialog } from "@/ui/Dialog";
import { TextArea, TextField } from "@/ui/Form";
import { Card } from "@/ui/Page";
import { Empty, Ticked } from "@/ui/States";

export function Lessons({ pod, lessons }: { pod: string; lessons: Lesson[] }) {
  const add = useWrite(SentinelService.method.addLesson, "The lesson is stored.");
  const forget = useWrite(SentinelService.method.forgetLesson, "The lesson is forgotten.");
  const [adding, setAdding] = useState(false);
  const [doomed, setDoomed] = useState<Lesson>();
  const member = useCan("member");
  return (
    <Card title="Lessons" actions={member && <Button kind="quiet" icon={Plus} onClick={() => setAdding(true)}>Add lesson</Button>} flush>
      {lessons.length === 0 && <Empty icon={Lightbulb} title="No lessons yet">Lessons come from fixes, reviews and people, and go to workers with the tasks that they bear on.</Empty>}
      <ul className="list">
        {lessons.toReversed().map((lesson) => (
          <li key={lesson.id} className="item">
            <div className="grow breaking">
              <p><Ticked text={lesson.text} /></p>
              <p className="muted small">From a {lesson.source} · {lesson.domain || "any domain"} · {plural(lesson.count, "time")} · <Ago time={lesson.confirmTime} /></p>
              {lesson.withheld && <p className="toned small" data-tone="warn">It is not general, so it is given to no worker.</p>}
            </div>
            {member && <IconButton icon={Trash2} label="Forget this lesson" onClick={() => setDoomed(lesson)} />}
          </li>
        ))}
      </ul>
      {adding && (
        <FormDialog title="Add a lesson" submit="Add" onClose={() => setAdding(false)} onSubmit={(value) => add.send({ pod, text: value("text"), domain: value("domain") })}>
          <TextArea label="Advice" name="text" required />
          <TextField label="Domain" name="domain" hint="Leave it empty if it may apply to any." />
        </FormDialog>
      )}
      {doomed && (
        <FormDialog title="Forget this lesson?" submit="Forget" danger onClose={() => setDoomed(undefined)} onSubmit={() => forget.send({ pod, id: doomed.id })}>
          <p className="breaking">{doomed.text}</p>
        </FormDialog>
      )}
    </Card>
  );
}
