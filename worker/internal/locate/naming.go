package locate

import (
	"context"
	"slices"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// namesOffered is how many names are found for an element where other frames may dispute some.
const namesOffered = 4

// Naming is the search for the words by which a replay will find an element. The zero value finds none.
type Naming struct {
	running *page.Running[inject.NamesOfResult]
	doc     *page.Document
	names   []inject.Name
	located *protocol.Located
	// looked says that the page has been asked, and answered.
	looked bool
}

// StartNaming looks at the page as it is now. In a page without frames it does not wait for the answer.
// The caller's own target or selector, if given, is replaced only if it does not say its record.
func StartNaming(ctx context.Context, subject Subject, use inject.Use, need inject.Need, given protocol.Element) Naming {
	root := subject.Doc.Frame.Tab().Main()
	own := inject.Name{Target: given.Target, Selector: given.Selector}
	if len(root.Frames()) == 1 {
		return Naming{doc: subject.Doc, running: new(page.Start(subject.Doc, inject.NamesOf(subject.ID, use, need, 1, own)))}
	}
	if !IsShown(ctx, subject.Doc.Frame) {
		return Naming{}
	}
	found, err := page.Call(ctx, subject.Doc, inject.NamesOf(subject.ID, use, need, namesOffered, own))
	names, located := found.Names, ForPlaywright(ctx, subject.Doc, found.Located)
	if err != nil || len(names) == 0 || names[0].Given {
		return Naming{names: names, located: located, looked: err == nil}
	}
	// A frame that does not answer is passed over, as it is when a name is matched.
	_, err = EachDocument(ctx, root, func(ctx context.Context, doc *page.Document) error {
		if doc == subject.Doc || len(names) == 0 {
			return nil
		}
		disputed, err := page.Call(ctx, doc, inject.DisputedNames(names, use, need))
		for i, isDisputed := range slices.Backward(disputed) {
			if isDisputed {
				names = slices.Delete(names, i, i+1)
			}
		}
		return err
	})
	if err != nil {
		return Naming{}
	}
	return Naming{names: names, located: located, looked: true}
}

// Wait returns the best name, once. The answer has long come if the element was acted on.
func (n Naming) Wait(ctx context.Context) protocol.Locator {
	if n.running != nil {
		found, err := n.running.Wait(ctx)
		n.names, n.located, n.looked = found.Names, ForPlaywright(ctx, n.doc, found.Located), err == nil
	}
	if len(n.names) == 0 {
		return protocol.Locator{Nameless: n.looked, Located: n.located}
	}
	return protocol.Locator{Target: n.names[0].Target, Selector: n.names[0].Selector, Fragile: n.names[0].Fragile, Located: n.located}
}
