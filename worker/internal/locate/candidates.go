package locate

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// titleChars bounds the title that a model is shown.
const titleChars = 2000

// Candidates lists what a target may mean, for a model: its several matches, or with none the
// controls that fit the use. It lists nothing if there are more matches than a model may be shown.
func Candidates(ctx context.Context, root *page.Frame, target string, use inject.Use) (protocol.Candidates, error) {
	list := protocol.Candidates{PageContext: protocol.PageContext{URL: root.URL()}}
	matches, err := Match(ctx, root, protocol.Element{Target: target}, use, protocol.MaxCandidates)
	if err != nil || matches.Count > protocol.MaxCandidates {
		return list, err
	}
	handles := map[*page.Document][]int{}
	for _, subject := range matches.Subjects {
		handles[subject.Doc] = append(handles[subject.Doc], subject.ID.Handle)
	}
	var all []inject.Scored
	_, err = EachDocument(ctx, root, func(ctx context.Context, doc *page.Document) (err error) {
		list.Frames = append(list.Frames, doc.Frame.ID())
		if doc.Frame == root {
			list.Title, err = page.Call(ctx, doc, inject.DocumentTitle(titleChars))
		}
		if err != nil || matches.Count > 0 && handles[doc] == nil {
			return err
		}
		found, err := page.Call(ctx, doc, inject.CandidatesToChoose(target, use, handles[doc], protocol.MaxCandidates))
		all = append(all, found...)
		return err
	})
	if len(all) > protocol.MaxCandidates {
		slices.SortStableFunc(all, func(a, b inject.Scored) int { return cmp.Compare(b.Score, a.Score) })
	}
	for _, c := range all[:min(len(all), protocol.MaxCandidates)] {
		list.Controls = append(list.Controls, protocol.Candidate{Ref: strconv.Itoa(c.Ref), Control: c.Control})
	}
	return list, err
}
