package agent

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
	"unicode"
)

// maxInputs is how many of a run's latest inputs are remembered, for an approval to outlast a resume.
const maxInputs = 500

// consent is what the person has approved, and what the run has done with it. Inputs appear as digests.
type consent struct {
	Approval *approval `json:"approval,omitempty"`
	// Inputs are the keys of the inputs that needed no approval.
	Inputs []string `json:"inputs,omitempty"`
	// Sent are the kinds of the hard-to-undo inputs that were let through. Doubted are those of them
	// that the model may not have seen the end of, which are held even when all is approved.
	Sent    []string `json:"sent,omitempty"`
	Doubted []string `json:"doubted,omitempty"`
	// confirms says that an approved action opened the dialog that is open, so that the yes covers it too.
	confirms bool
}

// approval lets one input through, once.
type approval struct {
	Key  string `json:"key"`
	Name string `json:"name"`
	// Early says that the model asked before it acted, so that Key is a targetKey.
	Early bool `json:"early,omitempty"`
	// Redo are the inputs that may come first, once each: a resumed run has to fill its form again.
	Redo []string `json:"redo,omitempty"`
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

func (c *consent) grant(a approval, resumed bool) {
	if c.Approval = &a; resumed {
		a.Redo = slices.Clone(c.Inputs)
	}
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
	case a.covers(*in) && (!doubted || !a.Early):
		in.approved, c.Approval = true, nil
		c.Doubted = slices.DeleteFunc(c.Doubted, func(kind string) bool { return kind == in.kind })
	case doubted, in.hard && !approveAll:
		return false
	case a != nil && slices.Contains(a.Redo, in.key):
		i := slices.Index(a.Redo, in.key)
		a.Redo = slices.Delete(a.Redo, i, i+1)
		return true
	default:
		// Anything new may change what the approved action would do.
		c.Approval = nil
	}
	if in.hard || in.approved {
		c.Sent = append(c.Sent, in.kind)
	} else {
		c.Inputs = append(c.Inputs[max(0, len(c.Inputs)+1-maxInputs):], in.key)
	}
	return true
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
	if len(words) == 0 || strings.ContainsAny(answer, "?？") || strings.ContainsFunc(answer, func(r rune) bool { return unicode.Is(unicode.So, r) }) {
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
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) })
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
