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
	// Inputs are the keys of the inputs that needed no approval.
	Inputs []string `json:"inputs,omitempty"`
	// Refill are those of them that only set a control of Page, where the latest input went, as it now is.
	// A resume loses their effect, and a site may have kept that of any other.
	Refill []string `json:"refill,omitempty"`
	Page   string   `json:"page,omitempty"`
	// Sent are the kinds of the hard-to-undo inputs that were let through. Doubted are those of them
	// that the model may not have seen the end of, which are held even when all is approved.
	Sent    []string `json:"sent,omitempty"`
	Doubted []string `json:"doubted,omitempty"`
	// set has the key of the latest input of each type to each control in Refill.
	set map[string]string
	// confirms says that an approved action opened the dialog that is open, so that the yes covers it too.
	confirms bool
	// last is the latest approval while it is unused, even if it has lapsed.
	last *approval
	// carried is the approval that the session was restored with, and repeated the earlier inputs that
	// have been sent again since.
	carried  *approval
	repeated []input
}

// approval lets one input through, once.
type approval struct {
	Key  string `json:"key"`
	Name string `json:"name"`
	// Early says that the model asked before it acted, so that Key is a targetKey.
	Early bool `json:"early,omitempty"`
	// Stakes are as they were when the person was asked, and Changed how they differed from the time before.
	Stakes  protocol.Stakes `json:"stakes"`
	Changed change          `json:"changed,omitzero"`
	// Loose are the fields that may differ. With a Ceiling, so may the amounts, up to a little above it.
	Loose   []string `json:"loose,omitempty"`
	Ceiling string   `json:"ceiling,omitempty"`
	// Redo are the inputs that may come first, once each: a resumed run has to fill its form again.
	Redo []string `json:"redo,omitempty"`
	// Again are the inputs that the question named as ones to be sent again.
	Again []string `json:"again,omitempty"`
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

func (c *consent) grant(a approval, resumed bool) {
	if resumed {
		refill := slices.DeleteFunc(slices.Clone(c.Refill), func(key string) bool { return slices.Contains(a.Again, key) })
		a.Redo = slices.Concat(refill, a.Again)
	}
	a.Again = nil
	c.Approval, c.last = &a, &a
}

// resume readies the record for a session that is about to be restored.
func (c *consent) resume() {
	c.Doubted = slices.Clone(c.Sent)
	if c.Approval != nil {
		c.grant(*c.Approval, true)
	}
}

// restored notes that the pages have been loaded afresh.
func (c *consent) restored() { c.carried, c.Refill, c.set = c.Approval, nil, nil }

// turnTo notes the page of an input or a question.
func (c *consent) turnTo(url string) {
	if page := digest(withoutQuery(url)); page != c.Page {
		c.Page, c.Refill, c.set = page, nil, nil
	}
}

// detour returns the earlier inputs that cost this held input its approval, if it had one. The model may
// have no other way to it, so the next yes must cover them.
func (c *consent) detour(held input) []input {
	if !c.carried.covers(held) {
		return nil
	}
	return c.repeated
}

// admit reports whether an input may be sent, and records it if so.
func (c *consent) admit(in *input, approveAll bool) bool {
	c.turnTo(in.URL)
	a := c.Approval
	doubted := slices.Contains(c.Doubted, in.kind)
	switch {
	case a.covers(*in) && !a.changeTo(in.Stakes).isNone():
		return false
	case a.covers(*in) && (!doubted || !a.Early):
		in.approved, in.used, c.Approval, c.carried, c.last = true, a, nil, nil, nil
		c.Doubted = slices.DeleteFunc(c.Doubted, func(kind string) bool { return kind == in.kind })
	case doubted, in.hard && !approveAll:
		return false
	case a != nil && slices.Contains(a.Redo, in.key):
		i := slices.Index(a.Redo, in.key)
		a.Redo = slices.Delete(a.Redo, i, i+1)
	default:
		// Anything new may change what the approved action would do.
		c.Approval = nil
	}
	if in.hard || in.approved {
		c.Sent = append(c.Sent, in.kind)
		return true
	}
	if c.carried != nil && slices.Contains(c.Inputs, in.key) {
		c.repeated = latest(c.repeated, *in, maxInputs)
	}
	if c.Inputs = latest(c.Inputs, in.key, maxInputs); onlySets(in.Mutation) {
		c.refillWith(*in)
	}
	return true
}

// refillWith drops the value that the input replaces, which is not the one that a later yes is for.
func (c *consent) refillWith(in input) {
	if c.set == nil {
		c.set = map[string]string{}
	}
	control := digest(in.Type, in.kind)
	if old := c.set[control]; old != in.key {
		c.Refill = slices.DeleteFunc(c.Refill, func(key string) bool { return key == old })
	}
	c.set[control], c.Refill = in.key, latest(c.Refill, in.key, maxInputs)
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
