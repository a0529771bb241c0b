package page

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/worker/internal/inject"
)

// Prepare tells the document's scripts what only the browser knows: which element holds which
// frame, and the closed shadow roots that came with the markup.
func (d *Document) Prepare(ctx context.Context) error {
	if err := d.findClosedRoots(ctx); err != nil {
		return err
	}
	return d.adoptFrames(ctx)
}

// Prepared returns the frame's document, ready to be walked.
func (f *Frame) Prepared(ctx context.Context) (*Document, error) {
	doc, err := f.Document(ctx)
	if err != nil {
		return nil, err
	}
	return doc, doc.Prepare(ctx)
}

// PrepareAndRead is Prepare and then read, with no round trip for the usual page, which has no closed
// roots in its markup. read must ask the page whether a search is due, and runs again if the first finds any.
func (d *Document) PrepareAndRead(ctx context.Context, read func() error) error {
	var first *search
	if !d.searched && d.node != nil {
		if root, err := d.node.Wait(ctx); err == nil && root.ID != "" {
			Send(d, inject.DocumentToSearch(false))
			first = d.startSearch(root)
		}
		d.node = nil
	}
	var err error
	if !d.searched && first == nil {
		err = d.findClosedRoots(ctx)
	}
	if err = cmp.Or(err, d.adoptFrames(ctx)); err != nil {
		return err
	}
	if err = read(); first == nil || !first.finish(ctx) {
		return cmp.Or(err, context.Cause(ctx))
	}
	return read()
}

func (d *Document) adoptFrames(ctx context.Context) error {
	children := d.Frame.Children()
	adopted := make(map[*Frame]bool, len(children))
	for _, child := range children {
		// A frame that has gone meanwhile is simply not shown.
		adopted[child] = d.adopted[child] || d.adopt(ctx, child) == nil
	}
	d.adopted = adopted
	return context.Cause(ctx)
}

func (d *Document) adopt(ctx context.Context, child *Frame) error {
	owner, err := cdp.Call(ctx, d.Session, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: cdproto.FrameID(child.id)})
	if err != nil {
		return err
	}
	element, err := d.Resolve(ctx, owner.BackendNodeID)
	if err != nil {
		return err
	}
	defer d.Release(element)
	return Do(ctx, d, inject.AdoptFrame(element, child.name))
}

// Resolve returns a node of the document as an argument for Call.
func (d *Document) Resolve(ctx context.Context, node cdproto.BackendNodeID) (inject.Node, error) {
	params := dom.ResolveNodeParams{BackendNodeID: node, ExecutionContextID: d.context, ObjectGroup: world}
	resolved, err := cdp.Call(ctx, d.Session, dom.ResolveNode, params)
	if err != nil {
		return inject.Node{}, asGone(err)
	}
	return inject.Node{ID: resolved.Object.ObjectID}, nil
}

// NodeID returns the id by which every world knows the node.
func (d *Document) NodeID(ctx context.Context, object inject.Node) (cdproto.BackendNodeID, error) {
	described, err := cdp.Call(ctx, d.Session, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: object.ID})
	if err != nil {
		return 0, asGone(err)
	}
	return described.Node.BackendNodeID, nil
}

// Release lets the page free a node that Call or Resolve returned.
func (d *Document) Release(object inject.Node) {
	if object.ID != "" {
		cdp.Post(d.Session, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: object.ID})
	}
}

const (
	// rootsAtOnce is how many closed shadow roots are handed over in one call.
	rootsAtOnce = 500
	// levelsAtOnce is how much of a tree is listed in one call. The browser cannot send a deep one.
	levelsAtOnce = 32
)

// markup is DOM.getOuterHTML, undecoded: it is only searched.
var markup = cdproto.Command[dom.GetOuterHTMLParams, jsonv2.Value]{Method: dom.CommandGetOuterHTML}

// The hook sees every root that a script attaches. Those that the parser makes are looked for
// once per parse, by a cheap search before the costly listing.
func (d *Document) findClosedRoots(ctx context.Context) error {
	root, err := Call(ctx, d, inject.DocumentToSearch(d.searched))
	if err != nil || root.ID == "" {
		return err
	}
	defer d.Release(root)
	d.startSearch(root).finish(ctx)
	return context.Cause(ctx)
}

type search struct {
	doc  *Document
	root inject.Node
	html *cdp.Pending[jsonv2.Value]
}

func (d *Document) startSearch(root inject.Node) *search {
	return &search{d, root, cdp.Start(d.Session, markup, dom.GetOuterHTMLParams{ObjectID: root.ID, IncludeShadowDOM: new(true)})}
}

// finish hands the closed roots to the document's scripts, and reports whether what they see may have changed.
func (s *search) finish(ctx context.Context) bool {
	found, err := s.adopt(ctx)
	s.doc.searched, s.doc.RootsUnread = err == nil, err != nil
	return found || err != nil
}

func (s *search) adopt(ctx context.Context) (found bool, _ error) {
	d := s.doc
	var roots []cdproto.BackendNodeID
	html, err := s.html.Wait(ctx)
	if err == nil && bytes.Contains(html, []byte(`shadowrootmode=\"closed\"`)) {
		roots, err = d.closedRootsUnder(ctx, dom.DescribeNodeParams{ObjectID: s.root.ID})
	}
	for some := range slices.Chunk(roots, rootsAtOnce) {
		err = cmp.Or(err, d.adoptRoots(ctx, some))
	}
	return len(roots) > 0, err
}

func (d *Document) adoptRoots(ctx context.Context, ids []cdproto.BackendNodeID) error {
	var asked []*cdp.Pending[dom.ResolveNodeResult]
	for _, id := range ids {
		params := dom.ResolveNodeParams{BackendNodeID: id, ExecutionContextID: d.context, ObjectGroup: "roots"}
		asked = append(asked, cdp.Start(d.Session, dom.ResolveNode, params))
	}
	defer cdp.Post(d.Session, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: "roots"})
	var roots []inject.Node
	for _, answer := range asked {
		// One that has gone meanwhile shows nothing.
		if resolved, err := answer.Wait(ctx); err == nil {
			roots = append(roots, inject.Node{ID: resolved.Object.ObjectID})
		}
	}
	return Do(ctx, d, inject.AdoptRoots(roots...))
}

type treeNode struct {
	BackendNodeID  cdproto.BackendNodeID `json:"backendNodeId"`
	ShadowRootType string                `json:"shadowRootType"`
	ChildNodeCount int                   `json:"childNodeCount"`
	Children       []treeNode            `json:"children"`
	ShadowRoots    []treeNode            `json:"shadowRoots"`
}

var describeTree = cdproto.Command[dom.DescribeNodeParams, struct {
	Node treeNode `json:"node"`
}]{Method: dom.CommandDescribeNode}

func (d *Document) closedRootsUnder(ctx context.Context, top dom.DescribeNodeParams) ([]cdproto.BackendNodeID, error) {
	top.Depth, top.Pierce = new(int64(levelsAtOnce)), new(true)
	tree, err := cdp.Call(ctx, d.Session, describeTree, top)
	var found []cdproto.BackendNodeID
	for rest := tree.Node.Children; len(rest) > 0 && err == nil; {
		node := rest[len(rest)-1]
		rest = append(append(rest[:len(rest)-1], node.ShadowRoots...), node.Children...)
		if node.ShadowRootType == "closed" {
			found = append(found, node.BackendNodeID)
		}
		if node.ChildNodeCount > 0 && node.Children == nil {
			var deeper []cdproto.BackendNodeID
			deeper, err = d.closedRootsUnder(ctx, dom.DescribeNodeParams{BackendNodeID: node.BackendNodeID})
			found = append(found, deeper...)
		}
	}
	return found, err
}
