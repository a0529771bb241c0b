package agent

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/tabrein/tabrein/internal/protocol"
)

// maxInputs is how many of a run's latest inputs are remembered, for an approval to outlast a resume.
const maxInputs = 500

// consent is what the person has approved, and what the run has done with it. Inputs appear as digests.
type consent struct {
	Approval *approval `json:"approval,omitempty"`
	// Writes are the unused yeses to requests, and Endpoints the digests of each method and path that was allowed for good.
	Writes    []*approval `json:"writes,omitempty"`
	Endpoints []string    `json:"endpoints,omitempty"`
	// Declined are those that the person has refused, and is not asked about again unless an input leads to one.
	Declined []string `json:"declined,omitempty"`
	// Inputs are the keys of the inputs that needed no approval.
	Inputs []string `json:"inputs,omitempty"`
	// Sent are the kinds of the hard-to-undo inputs, and the held requests, that were let through. Doubted are those of
	// them that the model may not have seen the end of, which are held even when all is approved.
	Sent    []string `json:"sent,omitempty"`
	Doubted []string `json:"doubted,omitempty"`
	// confirms says that an approved action opened the dialog that is open, so that the yes covers it too.
	confirms bool
	// last is the latest approval while it is unused, even if it has lapsed.
	last *approval
}

// approval lets one input through, or one request, once. That of a request has a Key if its input had a yes too.
type approval struct {
	Key  string `json:"key"`
	Name string `json:"name"`
	// Early says that the model asked before it acted, so that Key is a targetKey.
	Early bool `json:"early,omitempty"`
	// Stakes are as they were when the person was asked, and Changed how they differed from the time before.
	Stakes  protocol.Stakes `json:"stakes"`
	Changed change          `json:"changed,omitzero"`
	Request *sending        `json:"request,omitempty"`
	// Follows is a request that the same input had already sent, so that to repeat the input would send that twice.
	Follows string `json:"follows,omitempty"`
	// Loose are the fields that may differ. With a Ceiling, so may the amounts, up to a little above it.
	Loose   []string `json:"loose,omitempty"`
	Ceiling string   `json:"ceiling,omitempty"`
	// afterResume says that the pages were loaded afresh since the question, so that the model must find its way back.
	afterResume bool
}

func targetKey(target, url string) string { return digest(wordsOf(target), url) }

func (a *approval) covers(in input) bool {
	switch {
	case a == nil:
		return false
	case !a.Early:
		return a.Key == in.key
	}
	// The person saw only the model's words, so these must hold the control's whole name.
	named := wordsOf(in.Name)
	return in.target != "" && a.Key == targetKey(in.target, in.URL) && len(named) > 0 && hasPhrase(wordsOf(in.target), named)
}

// resembles also takes "Pay $900" for "Pay $20".
func (a *approval) resembles(in input) bool {
	letters := func(name string) []string {
		return strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	}
	return a.covers(in) || a != nil && in.Name != "" && slices.Equal(letters(a.Name), letters(in.Name))
}

func (c *consent) grant(a approval, afterResume bool) {
	if a.Request != nil {
		c.Writes = append(c.Writes, new(a))
		if a.Request = nil; a.Key == "" {
			return
		}
	}
	a.afterResume = afterResume
	c.Approval, c.last = &a, &a
}

// resume readies the record for a session that is about to be restored.
func (c *consent) resume() {
	c.Doubted = slices.Clone(c.Sent)
	if c.Approval != nil {
		c.grant(*c.Approval, true)
	}
}

// admit reports whether an input may be sent, and records it if so.
func (c *consent) admit(in *input, approveAll bool) bool {
	a := c.Approval
	doubted := slices.Contains(c.Doubted, in.kind)
	switch {
	case a.covers(*in) && (!a.changeTo(in.Stakes).isNone() || a.Stakes.Fields == nil && in.Stakes.Fields != nil):
		return false
	case a.covers(*in) && (!doubted || !a.Early):
		in.approved, in.used, c.Approval, c.last = true, a, nil, nil
		c.Doubted = slices.DeleteFunc(c.Doubted, func(kind string) bool { return kind == in.kind })
	case doubted, in.hard && !approveAll && !in.isHeldAsWrite:
		return false
	case a != nil && a.afterResume && (editsField(in.Mutation) || slices.Contains(c.Inputs, in.key)):
	default:
		// It may change what the approved action would do, in a way that no field or amount shows.
		c.Approval = nil
	}
	if in.hard || in.approved {
		c.Sent = append(c.Sent, in.kind)
	} else {
		c.Inputs = latest(c.Inputs, in.key, maxInputs)
	}
	return true
}

// latest appends an item, and drops the oldest beyond the limit.
func latest[T any](items []T, item T, limit int) []T {
	return append(items[max(0, len(items)+1-limit):], item)
}

// doubt notes an input whose outcome is unknown.
func (c *consent) doubt(in input) {
	if in.hard || in.approved {
		c.Doubted = append(c.Doubted, in.kind)
	}
}

// unsend notes an input that was let through, and then not sent after all.
func (c *consent) unsend(in input) {
	if i := slices.Index(c.Sent, in.kind); i >= 0 && (in.hard || in.approved) {
		c.Sent = slices.Delete(c.Sent, i, i+1)
	}
}

// isYes reports whether an answer agrees and says nothing else. It may repeat the action's name.
func isYes(answer, name string) bool {
	words := wordsOf(answer)
	if len(words) == 0 || strings.ContainsFunc(answer, func(r rune) bool { return r == '?' || r == '？' || unicode.Is(unicode.So, r) }) {
		return false
	}
	agrees := among("y yes yep yeah ok okay sure approve approved confirm confirmed proceed allow")
	if !agrees(words[0]) && !among("go-ahead do-it i-approve i-confirm please-do")(strings.Join(words[:min(2, len(words))], "-")) {
		return false
	}
	adds := among("i go ahead do it please thanks thank you and the this that click press")
	refuses := among("no not don never stop wait cancel")
	return !slices.ContainsFunc(words, func(word string) bool {
		return !agrees(word) && !adds(word) && (refuses(word) || !slices.Contains(wordsOf(name), word))
	})
}

// isAlways reports whether an answer allows a request's method and path from now on.
func isAlways(answer string) bool {
	return slices.Contains(wordsOf(answer), "always") && isYes("yes "+answer, "always")
}

// Agrees reports whether an answer to a question about a request could let it be sent.
func Agrees(answer string) bool { return isYes(answer, "") || isAlways(answer) }

// wordsOf splits text into its words, in lower case.
func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) })
}

// among returns a test for the words of a list.
func among(list string) func(string) bool {
	words := strings.Fields(list)
	return func(word string) bool { return slices.Contains(words, word) }
}

func hasPhrase(words, phrase []string) bool {
	return strings.Contains(" "+strings.Join(words, " ")+" ", " "+strings.Join(phrase, " ")+" ")
}

func digest(parts ...any) string {
	raw, _ := json.Marshal(parts) // They are all plain data.
	sum := sha256.Sum256(raw)
	return hex.EncodeToString(sum[:16])
}
