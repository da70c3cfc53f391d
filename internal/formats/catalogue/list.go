// Package catalogue brings an org's models up to date from a published list of prices and scores, and compares them.
package catalogue

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/money"
	"wheelhouse/internal/support/usertext"
)

// MaxBytes is the limit on a list's size.
const MaxBytes = 32 << 20

const scoresCredit = "Artificial Analysis (https://artificialanalysis.ai/)"

type format int

const (
	ownFormat format = iota
	openRouterFormat
	analysisFormat
)

// List is published figures for models.
type List struct {
	// Credit names the publisher, as it asks to be named wherever its figures are shown.
	Credit string
	// Day is when the figures were true.
	Day    time.Time
	format format
	quotes []quote
}

type quote struct {
	id string
	// prices is nil, and intelligence zero, if unknown.
	prices       *v1.Prices
	intelligence float64
	retiresOn    string
}

// figure is a number that may come in quotes. Whatever is not a finite number from zero up is unknown: OpenRouter gives -1
// for a price that varies.
type figure struct {
	value float64
	known bool
}

func (f *figure) UnmarshalJSON(data []byte) error {
	if value, err := strconv.ParseFloat(strings.Trim(string(data), `"`), 64); err == nil && value >= 0 && !math.IsInf(value, 0) {
		*f = figure{value, true}
	}
	return nil
}

// dollars is a price in a user's own list: a number, or text such as "$3".
type dollars float64

func (d *dollars) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) != nil {
		return json.Unmarshal(data, (*float64)(d))
	}
	nanos, err := money.Parse(text)
	*d = dollars(money.USD(nanos))
	return err
}

// pricesFrom reads the prices of input, output, cache reads and cache writes, each for 1/scale of a million tokens.
func pricesFrom(scale float64, figures ...figure) *v1.Prices {
	var nanos [4]*int64
	for i, f := range figures {
		if amount := math.Round(f.value * scale * float64(money.Dollar)); f.known && amount <= float64(money.Max) {
			nanos[i] = new(int64(amount))
		}
	}
	if nanos[0] == nil || nanos[1] == nil {
		return nil
	}
	return &v1.Prices{InputNanos: nanos[0], OutputNanos: nanos[1], CacheReadNanos: nanos[2], CacheWriteNanos: nanos[3]}
}

var errTooLarge = fmt.Errorf("it is over the limit of %d MiB", MaxBytes>>20)

// Parse reads a file with OpenRouter's list, that of Artificial Analysis or a user's own. The list is dated day, unless
// it states a day of its own.
func Parse(data []byte, day time.Time) (*List, error) {
	if len(data) > MaxBytes {
		return nil, errTooLarge
	}
	text, err := usertext.Decode(data)
	if err != nil {
		return nil, err
	}
	return parseJSON(text, day)
}

func parseJSON(text string, day time.Time) (*List, error) {
	var top struct {
		Data   []published
		Models json.RawMessage
	}
	if err := json.Unmarshal([]byte(text), &top); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("line %d is not JSON: %w", 1+strings.Count(text[:min(int(syntax.Offset), len(text))], "\n"), err)
		}
		return nil, fmt.Errorf("it is not a list of models: %w", err)
	}
	list := &List{Day: day.UTC().Truncate(24 * time.Hour)}
	if top.Models != nil {
		if err := list.readOwn([]byte(text)); err != nil {
			return nil, err
		}
	} else {
		list.readPublished(top.Data)
	}
	if len(list.quotes) == 0 {
		return nil, errors.New(`it has no models under "data" or "models"`)
	}
	return list, nil
}

// published is a model in either service's list.
type published struct {
	ID, Slug string
	Pricing  struct {
		Prompt, Completion figure
		CacheRead          figure `json:"input_cache_read"`
		CacheWrite         figure `json:"input_cache_write"`
		MillionIn          figure `json:"price_1m_input_tokens"`
		MillionOut         figure `json:"price_1m_output_tokens"`
	}
	Creator     json.RawMessage `json:"model_creator"`
	Evaluations struct {
		Index figure `json:"artificial_analysis_intelligence_index"`
	}
	Benchmarks struct {
		Analysis struct {
			Index figure `json:"intelligence_index"`
		} `json:"artificial_analysis"`
	}
	Expires string `json:"expiration_date"`
}

func (l *List) readPublished(models []published) {
	for _, m := range models {
		p := m.Pricing
		if m.Creator != nil {
			l.format, l.Credit = analysisFormat, scoresCredit
			l.quotes = append(l.quotes, quote{id: m.Slug, prices: pricesFrom(1, p.MillionIn, p.MillionOut), intelligence: m.Evaluations.Index.value})
			continue
		}
		l.format = openRouterFormat
		l.Credit = "OpenRouter (https://openrouter.ai/), with scores from " + scoresCredit
		l.quotes = append(l.quotes, quote{
			m.ID, pricesFrom(1e6, p.Prompt, p.Completion, p.CacheRead, p.CacheWrite), m.Benchmarks.Analysis.Index.value, fmt.Sprintf("%.10s", m.Expires),
		})
	}
}

// readOwn is strict, since a person's slip must not pass for an unknown price.
func (l *List) readOwn(data []byte) error {
	var file struct {
		PricedOn string `json:"priced_on"`
		Models   []struct {
			ID           string
			Input        *dollars `json:"input_usd"`
			Output       *dollars `json:"output_usd"`
			CacheRead    *dollars `json:"cache_read_usd"`
			CacheWrite   *dollars `json:"cache_write_usd"`
			Intelligence float64
			RetiresOn    string `json:"retires_on"`
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&file); err != nil {
		return fmt.Errorf("%w; a model has id and retires_on, and the numbers input_usd, output_usd, cache_read_usd, cache_write_usd and intelligence", err)
	}
	if file.PricedOn != "" {
		var err error
		l.Day, err = time.Parse(time.DateOnly, file.PricedOn)
		if err != nil {
			return fmt.Errorf("priced_on %.40q is not a day; write one such as 2026-12-01", file.PricedOn)
		}
	}
	for i, m := range file.Models {
		figures := make([]figure, 4)
		given := false
		negative := m.Intelligence < 0
		for j, price := range []*dollars{m.Input, m.Output, m.CacheRead, m.CacheWrite} {
			if price != nil {
				figures[j] = figure{float64(*price), true}
				given = true
				negative = negative || *price < 0
			}
		}
		prices := pricesFrom(1, figures...)
		_, err := time.Parse(time.DateOnly, m.RetiresOn)
		switch {
		case m.ID == "":
			return fmt.Errorf("model %d has no id", i+1)
		case negative || given && prices == nil:
			return fmt.Errorf("%.80q needs both input_usd and output_usd, or no price at all, and no figure below zero", m.ID)
		case m.RetiresOn != "" && err != nil:
			return fmt.Errorf("%.80q: retires_on %.40q is not a day; write one such as 2026-12-01", m.ID, m.RetiresOn)
		}
		l.quotes = append(l.quotes, quote{m.ID, prices, m.Intelligence, m.RetiresOn})
	}
	return nil
}
