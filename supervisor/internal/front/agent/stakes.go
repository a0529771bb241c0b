package agent

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tabrein/tabrein/internal/protocol"
)

const (
	// driftPercent is how far amounts that keep changing may rise above what a question gave.
	driftPercent = 5
	// maxShownFields bounds those whose values a question gives, and maxShownBytes each name and value.
	maxShownFields = 20
	maxShownBytes  = 100
)

var (
	numberPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\d.*?)(?:[.,](\d\d?|\d{4,}))?\D*$`) })
	// clockPattern matches a countdown or an age, but no time of day, which may be what is booked.
	clockPattern = sync.OnceValue(func() *regexp.Regexp {
		const span = `(\d+:\d\d(:\d\d)?|\d+ ?(s|secs?|seconds?))`
		const age = `\b(\d+|an?|a few) ?[a-z]+ ago\b|\bjust now\b`
		return regexp.MustCompile(`(?i)(\bin |\()` + span + `\b|\b` + span + ` (left|remaining)\b|` + age)
	})
)

func withoutClocks(text string) string { return clockPattern().ReplaceAllString(text, "⏱") }

// change names the parts of an input's stakes that differ.
type change struct {
	Fields  []string `json:"fields,omitempty"`
	Amounts bool     `json:"amounts,omitempty"`
}

func (c change) isNone() bool { return len(c.Fields) == 0 && !c.Amounts }

// changeTo compares the stakes that the person was asked about with those of now.
func (a *approval) changeTo(now protocol.Stakes) (c change) {
	c.Fields = a.changedFields(a.Stakes.Fields, now.Fields)
	c.Amounts = !slices.Equal(a.Stakes.Amounts, now.Amounts)
	if a.Ceiling != "" {
		c.Amounts = numberIn(largestNew(a.Stakes.Amounts, now.Amounts)) > numberIn(a.Ceiling)*(100+driftPercent)/100
	}
	return c
}

// changeFrom is changeTo for what a new question would grant, which may have a request.
func (a *approval) changeFrom(now *approval) change {
	c := a.changeTo(now.Stakes)
	if a.Request != nil && now.Request != nil {
		c.Fields = slices.Compact(slices.Sorted(slices.Values(append(c.Fields, a.changedFields(a.Request.Fields, now.Request.Fields)...))))
	}
	return c
}

func (a *approval) changedFields(before, now map[string]string) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(now))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return before[name] == now[name] || slices.Contains(a.Loose, name)
	})
}

// follow notes what has changed since the last yes, and says so. What the page has changed under two in
// a row may never hold still, so the next yes gives it room, and the question says that too.
func (a *approval) follow(last *approval, wasInForce bool) string {
	if last.Stakes.Fields == nil && last.Request == nil {
		return " The last yes was given without a record of the page's fields and amounts."
	}
	changed := last.changeFrom(a)
	var parts []string
	if len(changed.Fields) > 0 {
		parts = append(parts, "the value of "+quoted(changed.Fields))
	}
	if changed.Amounts {
		parts = append(parts, "the amounts, which were "+cmp.Or(listed(last.Stakes.Amounts), "not shown"))
	}
	text := ""
	if len(parts) > 0 {
		text = " Something has changed since the last yes: " + strings.Join(parts, "; ") + "."
	}
	if !wasInForce {
		return text
	}
	a.Changed, a.Loose, a.Ceiling = changed, slices.Clone(last.Loose), last.Ceiling
	for _, name := range changed.Fields {
		if slices.Contains(last.Changed.Fields, name) {
			a.Loose = append(a.Loose, name)
		}
	}
	if changed.Amounts && (last.Changed.Amounts || last.Ceiling != "") {
		a.Ceiling = cmp.Or(largestNew(last.Stakes.Amounts, a.Stakes.Amounts), "0")
	}
	if len(a.Loose) > 0 {
		text += fmt.Sprintf(" The value of %s keeps changing, so a yes holds whatever it then is.", quoted(a.Loose))
	}
	if a.Ceiling != "" {
		text += fmt.Sprintf(" The amounts keep changing, so a yes also covers others, up to %d%% above %s.", driftPercent, a.Ceiling)
	}
	return text
}

// shown gives a question the values and amounts that its yes is bound to.
func shown(stakes protocol.Stakes) (text string) {
	var fields []string
	for _, field := range stakes.Shown[:min(len(stakes.Shown), maxShownFields)] {
		fields = append(fields, fmt.Sprintf("%q = %q", Line(field[0], maxShownBytes), Line(field[1], maxShownBytes)))
	}
	if more := len(stakes.Shown) - len(fields); more > 0 {
		fields = append(fields, fmt.Sprintf("and %d more", more))
	}
	if len(fields) > 0 {
		text = " Its fields: " + strings.Join(fields, ", ") + "."
	}
	if len(stakes.Amounts) > 0 {
		text += " The page shows " + listed(stakes.Amounts) + "."
	}
	return text
}

func listed(amounts []string) string { return Line(strings.Join(amounts, "; "), maxLineBytes) }

func quoted(names []string) string {
	return Line(strings.Trim(fmt.Sprintf("%q", names), "[]"), maxQuestionBytes)
}

// largestNew returns the largest amount that was not shown before, if any.
func largestNew(before, now []string) (largest string) {
	before = slices.Clone(before)
	for _, amount := range now {
		if i := slices.Index(before, amount); i >= 0 {
			before = slices.Delete(before, i, i+1)
		} else if numberIn(amount) >= numberIn(largest) {
			largest = amount
		}
	}
	return largest
}

// numberIn reads 1,234.50 and 1.234,50 alike: a mark before three digits only groups them.
func numberIn(amount string) float64 {
	parts := numberPattern().FindStringSubmatch(amount)
	if parts == nil {
		return 0
	}
	number, _ := strconv.ParseFloat(strings.Join(strings.FieldsFunc(parts[1], isNoDigit), "")+"."+parts[2], 64)
	return number
}

func isNoDigit(r rune) bool { return r < '0' || r > '9' }
