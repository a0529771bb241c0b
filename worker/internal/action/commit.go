package action

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/page"
)

const (
	// commitWait bounds a page's handlers of change and blur, and then again the requests that they make.
	commitWait = 5 * time.Second
	writePoll  = 10 * time.Millisecond
)

// typing is a tab's page that has had input for its fields.
type typing struct {
	top         *page.Document
	uncommitted bool
}

// noteTyping comes before a step that may change a field.
func (s *step) noteTyping() {
	if s.Is(protocol.NeverEdits) {
		return
	}
	maps.DeleteFunc(s.typed, func(_ *page.Tab, t *typing) bool { return !t.top.IsCurrent() })
	if docs := s.tab.AllDocuments(); len(docs) > 0 {
		s.typed[s.tab] = &typing{top: docs[0], uncommitted: true}
	}
}

func (s *step) mayLeaveEdit() bool {
	return s.edited != nil && s.edited.IsCurrent() && s.edited.Frame.Tab() == s.tab
}

// pressOutOfEdit presses, and lets the page answer the edited field's blur, as it can while a person's button is down.
// A page that does not answer, or that asks a question, is still owed the release.
func (p *heldPointer) pressOutOfEdit(ctx context.Context) error {
	s, edited := p.s, p.s.edited
	if waitAll(ctx, p.press(1)...) == nil && !s.block.HasStopped() {
		waiting, cancel := context.WithTimeout(ctx, answerGrace)
		defer cancel()
		waiting, stop := s.tab.UntilLeaving(waiting, p.doc.Frame, 0)
		defer stop()
		if goesOn, _ := page.Call(waiting, edited, inject.AwaitBlur(edited != p.doc)); !goesOn {
			s.edited = nil
		}
	}
	if ctx.Err() == nil {
		return s.block.Extend(ctx, 0) // Frames may have come meanwhile.
	}
	return nil
}

// Commit ends the edit that is under way in a tab, as a person's leaving the field would, and waits
// for what the page makes of that. With stay, the field then gets the focus back. A page that cannot
// answer must still be left, so nothing here is an error.
func (a *Actor) Commit(ctx context.Context, tab *page.Tab, stay bool) {
	t := a.typed[tab]
	if t == nil || !t.uncommitted || !t.top.IsCurrent() {
		return
	}
	since := time.Now()
	asking, cancel := tab.WithTimeout(ctx, commitWait)
	defer cancel()
	blurred := askEach(asking, tab, inject.CommitEdit(), func(doc *page.Document, did bool) []*page.Document {
		if !did {
			return nil
		}
		return []*page.Document{doc}
	})
	t.uncommitted = asking.Err() != nil
	waiting, cancel := tab.WithTimeout(ctx, commitWait+answerGrace)
	defer cancel()
	for _, doc := range blurred {
		_ = tab.Settle(waiting, page.SettleOptions{Since: since, Frame: doc.Frame, Requests: commitWait, Limit: commitWait})
	}
	// Settle knows nothing of beacons, nor of a worker's requests.
	for len(blurred) > 0 && a.browser.Journal.IsWriting(tab.ID(), since) && !a.browser.HoldsWrite(since) && time.Since(since) < commitWait {
		if page.Pause(waiting, writePoll) != nil {
			break
		}
	}
	for _, doc := range blurred {
		if stay {
			page.Send(doc, inject.ResumeEdit())
		}
	}
}

// CommitActive is Commit for the active tab, whose page stays.
func (a *Actor) CommitActive(ctx context.Context) {
	if tab, err := a.browser.Active(); err == nil {
		a.Commit(ctx, tab, true)
	}
}

// CommitToNavigate is Commit for the active tab's page, which is about to be replaced. It fails if the page
// then asks a question, which the navigation would dismiss, and the edit with it.
func (a *Actor) CommitToNavigate(ctx context.Context) error {
	tab, err := a.browser.Active()
	if err != nil || openDialog(ctx, tab) != nil {
		return nil // The navigation deals with both.
	}
	a.Commit(ctx, tab, false)
	return openDialog(ctx, tab)
}

func openDialog(ctx context.Context, tab *page.Tab) error {
	ctx, stop := tab.Watch(ctx)
	defer stop()
	if cause := context.Cause(ctx); fault.HasCode(cause, fault.DialogOpen) {
		return cause
	}
	return nil
}

// askEach calls a function in all of a tab's documents at once, so that a busy frame holds up no other.
func askEach[R, T any](ctx context.Context, tab *page.Tab, call inject.Call[R], use func(*page.Document, R) []T) []T {
	docs := tab.Documents()
	found := make([][]T, len(docs))
	var asking sync.WaitGroup
	for i, doc := range docs {
		asking.Go(func() {
			if answer, err := page.Call(ctx, doc, call); err == nil {
				found[i] = use(doc, answer)
			}
		})
	}
	asking.Wait()
	return slices.Concat(found...)
}

// Unsaved names the tab's fields whose input was neither submitted nor sent. A user's tab outlasts the session, and has none.
func (a *Actor) Unsaved(ctx context.Context, tab *page.Tab) []string {
	if slices.ContainsFunc(a.browser.ListTabs(), func(t protocol.Tab) bool { return t.ID == tab.ID() && t.User }) {
		return nil
	}
	ctx, cancel := tab.WithTimeout(ctx, answerGrace)
	defer cancel()
	names := askEach(ctx, tab, inject.EditedFields(), func(_ *page.Document, fields []inject.EditedField) (names []string) {
		for _, field := range fields {
			if !a.browser.Journal.HasSent(tab.ID(), time.UnixMilli(int64(field.At)), field.Words) {
				names = append(names, field.Name)
			}
		}
		return names
	})
	if t := a.typed[tab]; len(names) == 0 && ctx.Err() != nil && t != nil && t.top.IsCurrent() {
		return []string{"whatever was typed in tab " + tab.ID() + ", which does not answer"}
	}
	return names
}

// Leave commits the edits of all tabs, and names the fields that are then unsaved.
func (a *Actor) Leave(ctx context.Context, args protocol.LeaveArgs) ([]string, error) {
	committing, cancel := context.WithTimeout(ctx, time.Duration(args.CommitMS)*time.Millisecond)
	defer cancel()
	tabs := a.browser.Tabs()
	names := make([][]string, len(tabs))
	var leaving sync.WaitGroup
	for i, tab := range tabs {
		leaving.Go(func() {
			if a.Commit(committing, tab, args.Stay); args.Unsaved {
				names[i] = a.Unsaved(ctx, tab)
			}
		})
	}
	leaving.Wait()
	return slices.Concat(names...), nil
}
