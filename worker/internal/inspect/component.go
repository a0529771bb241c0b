package inspect

import (
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/sourcemap"
)

// maxComponents bounds the components that are named, from the innermost.
const maxComponents = 4

// notes are what mainworld/component.js has read. The page may have written any of it.
type notes struct {
	Found []struct {
		Name, File, Stack, Tag string
		Line                   int
	}
	// Marks are the element's id and classes, and Words its text.
	Marks []string
	Words string
}

func (in *inspector) readNotes(ctx context.Context) (found notes, err error) {
	if in.doc.MainWorld() == "" {
		return found, nil
	}
	err = in.withNode(ctx, 0, func(node inject.Node) error {
		id, err := in.doc.NodeID(ctx, node)
		if err != nil {
			return err
		}
		own, err := cdp.Call(ctx, in.doc.Session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: id})
		if err != nil {
			return err
		}
		defer in.doc.Release(inject.Node{ID: own.Object.ObjectID})
		reply, err := cdp.Call(ctx, in.doc.Session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
			FunctionDeclaration: "function () { return (" + inject.Components + ").call(this) }",
			ObjectID:            own.Object.ObjectID, Silent: new(true),
		})
		// A page that has broken its own built-ins has no components to show.
		var text string
		if err == nil && reply.ExceptionDetails == nil && json.Unmarshal(reply.Result.Value, &text) == nil {
			_ = json.Unmarshal([]byte(text), &found)
		}
		return err
	})
	return found, err
}

func (in *inspector) components(ctx context.Context) (out []protocol.Component, err error) {
	read, err := in.readNotes(ctx)
	ctx, cancel := context.WithTimeout(ctx, sourcemap.Patience)
	defer cancel()
	var all []protocol.Component
	for i, c := range read.Found {
		if len(out) == maxComponents {
			break
		}
		component := protocol.Component{Name: cut.Chars(c.Name, maxTextChars)}
		switch {
		case c.Stack != "":
			component.Source = in.maker(ctx, sourcemap.ParseStack(c.Stack))
		case strings.Contains(c.File, "node_modules"):
		case c.Line == 0 && strings.HasSuffix(c.File, ".vue"):
			if i > 0 {
				read.Marks, read.Words = nil, ""
			}
			component.Source = in.place(c.File, lineOfTag(in.source(ctx, c.File), c.Tag, read.Marks, read.Words))
		case path.IsAbs(c.File) && c.Line > 0:
			component.Source = in.inViteModule(ctx, c.File, c.Line)
		default:
			component.Source = in.place(c.File, c.Line)
		}
		// A library's inner components would crowd out the app's own.
		if all = append(all, component); component.Source != "" {
			out = append(out, component)
		}
	}
	if out == nil {
		return slices.Clip(all[:min(len(all), maxComponents)]), err
	}
	return out, err
}

// maker is the place of the JSX in a stack that React took as it made an element, unless that is a library's.
func (in *inspector) maker(ctx context.Context, stack []sourcemap.Position) string {
	if len(stack) < 2 || strings.Contains(stack[1].Function, "UnknownOwner") {
		return ""
	}
	for _, own := range in.mapper.Own(ctx, stack[1:2], 1) {
		return own.Within(in.origin).Place()
	}
	return ""
}
