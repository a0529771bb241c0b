// Package locate finds the documents that a page shows, the elements that callers name, and the names by which a
// replay will find them again. It never guesses between elements, and never sends input.
package locate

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
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// candidatesListed is how many elements an error offers.
const candidatesListed = 6

// Subject is an element of a document. The zero value is none.
type Subject struct {
	Doc *page.Document
	ID  inject.Subject
}

// Held is the element that a page function has given a handle to.
func Held(doc *page.Document, handle int) Subject {
	return Subject{doc, inject.Subject{Handle: handle}}
}

// Matches are the elements that fit a name.
type Matches struct {
	// Subjects are the first of the Count best. Total also counts those that lost to one in a dialog or form.
	Subjects     []Subject
	Count, Total int
	// Gaps may hold more.
	Gaps Gaps

	nearest []inject.NearMiss
}

// Match finds what fits the element's name in the frame and those inside it, and holds up to most of each.
func Match(ctx context.Context, root *page.Frame, el protocol.Element, use inject.Use, most int) (Matches, error) {
	if el.Ref != "" {
		ref, _ := strconv.Atoi(el.Ref)
		doc, err := root.Tab().DocumentOf(ref)
		return Matches{Subjects: []Subject{{doc, inject.Subject{Ref: ref}}}, Count: 1, Total: 1}, err
	}
	match := inject.MatchTarget(el.Target, use, most)
	if el.Selector != "" {
		match = inject.MatchSelector(el.Selector, most)
	}
	var all Matches
	var best inject.Matches
	var leads []inject.InFrame
	gaps, err := EachDocument(ctx, root, func(ctx context.Context, doc *page.Document) error {
		found, err := page.Call(ctx, doc, match)
		all.nearest = append(all.nearest, found.Nearest...)
		if found.InFrame != nil {
			leads = append(leads, *found.InFrame)
		}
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
				all.Subjects = append(all.Subjects, Held(doc, handle))
			}
		}
		return nil
	})
	if err == nil && all.Count == 0 && len(leads) == 1 {
		if frame, err := root.Tab().Frame(leads[0].Frame); err == nil {
			inner, err := Match(ctx, frame, protocol.Element{Target: leads[0].Target, Selector: leads[0].Selector}, use, most)
			if err != nil || inner.Count > 0 {
				return inner, err
			}
		}
	}
	all.Gaps = gaps
	return all, err
}

// One finds the one element that is named. It never guesses: none or several are a RetryableError.
func One(ctx context.Context, root *page.Frame, el protocol.Element, use inject.Use) (Subject, error) {
	matches, err := Match(ctx, root, el, use, candidatesListed)
	if err != nil {
		return Subject{}, err
	}
	return matches.One(ctx, el, use)
}

// Scope is One for a call that may name no element, and then means the whole frame. It also returns the frame to read.
func Scope(ctx context.Context, tab *page.Tab, frameID string, el protocol.Element) (*page.Frame, Subject, error) {
	frame, err := tab.Frame(frameID)
	if err != nil || !el.Named() {
		return frame, Subject{}, err
	}
	subject, err := One(ctx, frame, el, inject.UseText)
	if err != nil {
		return nil, subject, err
	}
	return subject.Doc.Frame, subject, nil
}

// One returns the only match, or the error that lists the candidates.
func (m Matches) One(ctx context.Context, el protocol.Element, use inject.Use) (Subject, error) {
	switch m.Count {
	case 1:
		m.Gaps.Readable().Warn()
		return m.Subjects[0], nil
	case 0:
		return Subject{}, page.Retryable(m.notFound(el, use))
	}
	var listed []string
	for _, subject := range m.Subjects[:min(len(m.Subjects), candidatesListed)] {
		if text, err := page.Call(ctx, subject.Doc, inject.DescribeMatch(subject.ID)); err == nil {
			listed = append(listed, text)
		}
	}
	if m.Count > len(listed) {
		listed = append(listed, "…")
	}
	words, _, _ := strings.Cut(el.Target, " in ")
	example := cut.Chars(words, 40) + " in WORDS OF ITS ROW"
	code, hint := fault.AmbiguousTarget, fmt.Sprintf("Use the ref of the one you mean, put its role first, or say where it is: %q.", example)
	if el.Selector != "" {
		code, hint = fault.SelectorCount, "Use the ref of the one you mean, or a narrower selector."
	}
	return Subject{}, page.Retryable(fault.Errorf(code, "%s matches %d elements: %s.", el, m.Count, strings.Join(listed, ", ")).
		WithHint("%s", hint))
}

func (m Matches) notFound(el protocol.Element, use inject.Use) *fault.Error {
	what := cmp.Or(map[inject.Use]string{
		inject.UseAny: "control", inject.UseFill: "text field", inject.UseSelect: "list of options",
		inject.UseCheck: "checkbox, radio or switch", inject.UseUpload: "file input or button", inject.UseValue: "field",
	}[use], "element")
	if el.Selector != "" {
		what = "element"
	}
	slices.SortStableFunc(m.nearest, func(a, b inject.NearMiss) int { return cmp.Compare(b.Score, a.Score) })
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
	if use == inject.UseFill && el.Target != "" && strings.Contains(strings.ToLower(listed[0]), ": "+strings.ToLower(el.Target)+" ") {
		hint = "Use one of these refs if it is the one, or end the words with * to match the start of a name."
	}
	return fault.Errorf(fault.NotFound, "No %s matches %s. Nearest: %s.%s", what, el, strings.Join(listed, ", "), m.Gaps.Note()).
		WithHint("%s", hint)
}
