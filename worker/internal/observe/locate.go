package observe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// Use says which controls a target is matched among.
type Use string

// The uses. UseText takes any control, and failing that any visible words.
const (
	UseAny    Use = "any"
	UseText   Use = "text"
	UseFill   Use = "fill"
	UseSelect Use = "select"
	UseCheck  Use = "check"
	UseUpload Use = "upload"
	UseValue  Use = "value"
)

// candidatesListed is how many elements an error offers.
const candidatesListed = 6

// Subject is an element of a document, as page functions take it.
type Subject struct {
	Doc    *page.Document `json:"-"`
	Ref    int            `json:"ref,omitzero"`
	Handle int            `json:"handle,omitzero"`
}

// Matches are the elements that fit a name.
type Matches struct {
	// Subjects are the first of the Count best. Total also counts those that lost to one in a dialog or form.
	Subjects     []Subject
	Count, Total int
	// Gaps may hold more.
	Gaps Gaps

	nearest []nearMiss
}

type nearMiss struct {
	Score float64 `json:"score"`
	Text  string  `json:"text"`
}

type documentMatches struct {
	Rank       int        `json:"rank"`
	Preference int        `json:"preference"`
	Count      int        `json:"count"`
	Total      int        `json:"total"`
	Handles    []int      `json:"handles"`
	Nearest    []nearMiss `json:"nearest"`
}

// Match finds what fits the element's name in the frame and those inside it, and holds up to most of each.
func Match(ctx context.Context, root *page.Frame, el protocol.Element, use Use, most int) (Matches, error) {
	if el.Ref != "" {
		ref, _ := strconv.Atoi(el.Ref)
		doc, err := root.Tab().DocumentOf(ref)
		return Matches{Subjects: []Subject{{Doc: doc, Ref: ref}}, Count: 1, Total: 1}, err
	}
	function, query := "matchTarget", map[string]any{"target": el.Target, "use": use, "most": most}
	if el.Selector != "" {
		function, query = "matchSelector", map[string]any{"selector": el.Selector, "most": most}
	}
	var all Matches
	var best documentMatches
	gaps, err := EachDocument(ctx, root, func(ctx context.Context, doc *page.Document) error {
		found, err := page.Call[documentMatches](ctx, doc, function, query)
		all.nearest = append(all.nearest, found.Nearest...)
		if err != nil || found.Count == 0 || all.Count > 0 && found.Rank > best.Rank {
			return err
		}
		if all.Count == 0 || found.Rank < best.Rank {
			all, best = Matches{}, found
		}
		all.Total += found.Total
		if found.Preference > best.Preference {
			all.Subjects, all.Count, best = nil, 0, found
		}
		if found.Preference == best.Preference {
			all.Count += found.Count
			for _, handle := range found.Handles {
				all.Subjects = append(all.Subjects, Subject{Doc: doc, Handle: handle})
			}
		}
		return nil
	})
	all.Gaps = gaps
	return all, err
}

// Locate finds the one element that is named. It never guesses: none or several are a Passing error.
func Locate(ctx context.Context, root *page.Frame, el protocol.Element, use Use) (Subject, error) {
	matches, err := Match(ctx, root, el, use, candidatesListed)
	if err != nil {
		return Subject{}, err
	}
	return matches.One(ctx, el, use)
}

// One returns the only match, or the error that lists the candidates.
func (m Matches) One(ctx context.Context, el protocol.Element, use Use) (Subject, error) {
	switch m.Count {
	case 1:
		m.Gaps.Readable().Warn()
		return m.Subjects[0], nil
	case 0:
		return Subject{}, page.Passing{Reason: m.notFound(el, use)}
	}
	var listed []string
	for _, subject := range m.Subjects[:min(len(m.Subjects), candidatesListed)] {
		if text, err := page.Call[string](ctx, subject.Doc, "describeMatch", subject); err == nil {
			listed = append(listed, text)
		}
	}
	if m.Count > len(listed) {
		listed = append(listed, "…")
	}
	code, hint := fault.AmbiguousTarget, fmt.Sprintf("Use the ref of the one you mean, put its role first, or say where it is: %q.", cut.Chars(el.Target, 40)+" in WORDS OF ITS ROW")
	if el.Selector != "" {
		code, hint = fault.SelectorCount, "Use the ref of the one you mean, or a narrower selector."
	}
	return Subject{}, page.Passing{Reason: fault.Errorf(code, "%s matches %d elements: %s.", el, m.Count, strings.Join(listed, ", ")).WithHint("%s", hint)}
}

func (m Matches) notFound(el protocol.Element, use Use) *fault.Error {
	what := cmp.Or(map[Use]string{UseAny: "control", UseFill: "text field", UseSelect: "list of options", UseCheck: "checkbox, radio or switch", UseUpload: "file input or button", UseValue: "field"}[use], "element")
	if el.Selector != "" {
		what = "element"
	}
	slices.SortStableFunc(m.nearest, func(a, b nearMiss) int { return cmp.Compare(b.Score, a.Score) })
	var listed []string
	for _, miss := range m.nearest[:min(len(m.nearest), candidatesListed)] {
		listed = append(listed, miss.Text)
	}
	if len(listed) == 0 {
		return fault.Errorf(fault.NotFound, "No %s matches %s.%s", what, el, m.Gaps.Note()).
			WithHint("tab_find searches the whole page, and scrolls long lists.")
	}
	hint := "Use one of these refs if it is the one, or look with tab_find."
	// Not for what is pressed, where the rest of a name may change what it does.
	if use == UseFill && el.Target != "" && strings.Contains(strings.ToLower(listed[0]), ": "+strings.ToLower(el.Target)+" ") {
		hint = "Use one of these refs if it is the one, or end the words with * to match the start of a name."
	}
	return fault.Errorf(fault.NotFound, "No %s matches %s. Nearest: %s.%s", what, el, strings.Join(listed, ", "), m.Gaps.Note()).WithHint("%s", hint)
}
