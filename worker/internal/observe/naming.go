package observe

import (
	"context"
	"slices"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// namesOffered is how many names are found for an element where other frames may dispute some.
const namesOffered = 4

// Need is what a name must be, beside its element's alone.
type Need string

// The needs.
const (
	AnyName  Need = "any"
	SoleName Need = "sole"  // it fits no other element even less well, as a count requires
	InWords  Need = "words" // no selector
)

type name struct {
	Target   string `json:"target"`
	Selector string `json:"selector"`
	Fragile  bool   `json:"fragile"`
	Rank     int    `json:"rank"`
	Standing int    `json:"standing"`
	Given    bool   `json:"given"` // the caller's own name will do
}

// Naming is the search for the words by which a replay will find an element. The zero value finds none.
type Naming struct {
	running *page.Running[[]name]
	names   []name
	// looked says that the page has been asked, and answered.
	looked bool
}

// StartNaming looks at the page as it is now. In a page without frames it does not wait for the answer.
func StartNaming(ctx context.Context, subject Subject, use Use, need Need) Naming {
	return StartRenaming(ctx, subject, use, need, protocol.Element{})
}

// StartRenaming is StartNaming for what the caller has named. A target or selector is replaced only if it does not say its record.
func StartRenaming(ctx context.Context, subject Subject, use Use, need Need, given protocol.Element) Naming {
	root := subject.Doc.Frame.Tab().Main()
	query := map[string]any{"subject": subject, "use": use, "need": need, "most": 1}
	if given.Target != "" || given.Selector != "" {
		query["given"] = name{Target: given.Target, Selector: given.Selector}
	}
	if len(root.Frames()) == 1 {
		return Naming{running: new(page.Start[[]name](subject.Doc, "namesOf", query))}
	}
	if !IsShown(ctx, subject.Doc.Frame) {
		return Naming{}
	}
	query["most"] = namesOffered
	names, err := page.Call[[]name](ctx, subject.Doc, "namesOf", query)
	if err != nil || len(names) == 0 || names[0].Given {
		return Naming{names: names, looked: err == nil}
	}
	// A frame that does not answer is passed over, as it is when a name is matched.
	_, err = EachDocument(ctx, root, func(ctx context.Context, doc *page.Document) error {
		if doc == subject.Doc || len(names) == 0 {
			return nil
		}
		disputed, err := page.Call[[]bool](ctx, doc, "disputedNames", map[string]any{"names": names, "use": use, "need": need})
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
	return Naming{names: names, looked: true}
}

// Wait returns the best name, once. The answer has long come if the element was acted on.
func (n Naming) Wait(ctx context.Context) protocol.Locator {
	if n.running != nil {
		names, err := n.running.Wait(ctx)
		n.names, n.looked = names, err == nil
	}
	if len(n.names) == 0 {
		return protocol.Locator{Nameless: n.looked}
	}
	return protocol.Locator{Target: n.names[0].Target, Selector: n.names[0].Selector, Fragile: n.names[0].Fragile}
}
