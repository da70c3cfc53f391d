package sweep

import (
	"context"
	"errors"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/report"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/services/hub/dispatch"
)

// summaryItems keeps a summary to what fits in a chat message or an email.
const summaryItems = 5

// summarise publishes the summary that is due, if any. It is decided under the org's lock, so only one hub does.
func summarise(turn *eventlog.Turn) error {
	since, until, due := turn.DueSummary()
	if !due {
		return nil
	}
	r := turn.Standing("", turn.Now)
	var written *v1.Task
	if err := turn.Tx(func(ctx context.Context, tx *store.Tx) (err error) {
		if draft := turn.SummaryDraft; draft != nil {
			if written, err = tx.Task(ctx, draft.Task); err != nil {
				return err
			}
			if err := dispatch.FillTask(ctx, tx, written); err != nil {
				return err
			}
		}
		return report.Make(ctx, tx, r, report.Period{Scope: report.Scope{Since: since, Until: until}, Created: turn.Org.CreateTime.AsTime()})
	}); err != nil {
		return err
	}
	page := report.Compose(r, summaryItems, until)
	waits, trouble := turn.DraftSummary(until, page.Request())
	if waits {
		return nil
	}
	var narrative *report.Narrative
	if written != nil {
		if written.Status != v1.Task_done && written.Status != v1.Task_unverified {
			trouble = errors.New("its task did not finish; see `wheelhouse why " + written.Id + "`")
		} else if trouble = page.Check(written.Answer); trouble == nil {
			narrative = &report.Narrative{Worker: written.Worker, Text: written.Answer}
		}
	}
	body := page.Markdown(narrative)
	if trouble != nil {
		body += "\nThere is no narrative: " + trouble.Error() + ".\n"
	}
	turn.PublishSummary(until, page.Title+": "+page.Headline, body)
	return nil
}
