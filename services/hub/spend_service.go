package hub

import (
	"context"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/money"
)

type spendService struct{ *Hub }

func (h spendService) GetSpend(ctx context.Context, req *v1.GetSpendRequest) (*v1.GetSpendResponse, error) {
	until := time.Now().AddDate(1, 0, 0)
	if req.Until != nil {
		until = req.Until.AsTime()
	}
	rows, err := query(ctx, h.Hub, req.Org, func(tx *store.Tx) ([]*v1.Spend, error) { return tx.Spend(ctx, req.By, req.Since.AsTime(), until) })
	total := &v1.Spend{Usage: new(v1.Usage)}
	for _, row := range rows {
		total.CostNanos += row.CostNanos
		total.NotionalNanos += row.NotionalNanos
		total.Tokens += row.Tokens
		total.Charges += row.Charges
		total.UnpricedCharges += row.UnpricedCharges
		total.Usage = org.AddUsage(total.Usage, row.Usage)
		row.CostUsd, total.CostUsd = money.USD(row.CostNanos), money.USD(total.CostNanos)
	}
	if len(req.By) == 0 {
		rows = nil
	}
	return &v1.GetSpendResponse{Rows: rows, Total: total}, err
}

func (h spendService) ListBudgets(ctx context.Context, req *v1.ListBudgetsRequest) (*v1.ListBudgetsResponse, error) {
	return read(ctx, h.Hub, req.Org, func(s *org.State, _ org.Caller) (*v1.ListBudgetsResponse, error) {
		return &v1.ListBudgetsResponse{Budgets: s.Budgets(time.Now())}, nil
	})
}

func (h spendService) ListConsents(ctx context.Context, req *v1.ListConsentsRequest) (*v1.ListConsentsResponse, error) {
	return read(ctx, h.Hub, req.Org, func(s *org.State, _ org.Caller) (*v1.ListConsentsResponse, error) {
		return &v1.ListConsentsResponse{Consents: s.ConsentList()}, nil
	})
}

func (h spendService) SetConsent(ctx context.Context, req *v1.SetConsentRequest) (*v1.SetConsentResponse, error) {
	return write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.SetConsentResponse, error) {
		return nil, turn.SetConsent(req.Provider, req.Given)
	})
}
