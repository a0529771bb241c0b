package gate

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"strings"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/keyboard"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

const (
	// fillTimeout bounds a fill, during which the worker can evaluate nothing, and so cannot enter its world.
	fillTimeout = 5 * time.Second
	// fillWorldPrefix starts the name of each world that a fill makes.
	fillWorldPrefix = "credential-"
)

//go:embed insert.js
var insertScript string

// insertRules is the second argument of insert.js.
type insertRules struct {
	Anywhere bool   `json:"anywhere"`
	Origin   string `json:"origin"`
	Top      string `json:"top"`
	Field    string `json:"field"`
	Deadline int64  `json:"deadline"`
	// Keys, unless empty, has the key of each character.
	Keys []keyboard.Key `json:"keys"`
}

// Fill puts a credential into the field that the worker named, and returns the field's origin. It
// calls value only once the origins have passed. Its errors are *fault.Error, or those of value.
func (w *WorkerConn) Fill(
	ctx context.Context, field protocol.CredentialField, ref credential.Reference, value func() (string, error),
) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, fillTimeout)
	defer cancel()
	w.addFill(+1)
	defer w.addFill(-1)

	rules, document, err := w.judgeField(field, ref)
	if err != nil {
		return rules.Origin, err
	}
	deadline, _ := ctx.Deadline()
	rules.Deadline = deadline.UnixMilli()
	on := w.gate.session(field.Session)
	objects, err := resolveInNewWorld(ctx, on, field)
	for _, object := range objects {
		defer cdp.Post(on, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: object})
	}
	if err != nil {
		return rules.Origin, unreached(ctx)
	}
	// After a navigation, another process could have resolved the same ids in its page's own world.
	if _, now, err := w.judgeField(field, ref); err != nil || now != document {
		return rules.Origin, refusedBy("gone", ref)
	}
	text, err := value()
	if err != nil {
		return rules.Origin, err
	}
	if field.AsKeys || len(field.Boxes) > 0 {
		for _, char := range text {
			rules.Keys = append(rules.Keys, keyboard.KeyFor(char))
		}
	}
	return rules.Origin, insert(ctx, on, objects, text, rules, ref)
}

func (w *WorkerConn) addFill(n int) {
	w.sending.Lock()
	defer w.sending.Unlock()
	w.gate.mu.Lock()
	defer w.gate.mu.Unlock()
	w.fills += n
}

// judgeField checks the field's frame by the gate's table, and says which of its documents that was.
func (w *WorkerConn) judgeField(field protocol.CredentialField, ref credential.Reference) (rules insertRules, document int, err error) {
	w.gate.mu.Lock()
	defer w.gate.mu.Unlock()
	a, f := w.attachments[field.Session], w.frames.byID[field.FrameID]
	if a == nil || f == nil || f.gone || f.tab != a.tab || !a.hasFrames() || len(field.Boxes) >= protocol.MaxCodeBoxes {
		return rules, 0, refusedBy("gone", ref)
	}
	ownURL, topURL, _ := w.frames.locate(field.FrameID)
	own, _ := policy.OriginOf(ownURL)
	top, _ := policy.OriginOf(topURL)
	rules = insertRules{Anywhere: ref.Allows(policy.Origin{}), Origin: own.String(), Top: top.String(), Field: fieldRule(ref)}
	switch decision := w.mayRead(field.FrameID); {
	case !ref.Allows(top):
		err = wrongOrigin(ref, "the page is at "+top.String())
	case !ref.Allows(own):
		err = wrongOrigin(ref, "the field is in a frame of "+own.String())
	case !decision.Allow:
		err = fault.Errorf(fault.OriginBlocked, "The field is out of reach: %s.", decision.Reason).WithHint("Nothing was filled.")
	}
	return rules, f.documents, err
}

func fieldRule(ref credential.Reference) string {
	switch ref.Field() {
	case credential.AnyField:
		return "any"
	case credential.OneLine:
		return "line"
	}
	return "password"
}

// resolveInNewWorld returns the field, and then its boxes.
func resolveInNewWorld(ctx context.Context, on cdp.Session, field protocol.CredentialField) (objects []runtime.RemoteObjectID, _ error) {
	world, err := cdp.Call(ctx, on, page.CreateIsolatedWorld,
		page.CreateIsolatedWorldParams{FrameID: cdproto.FrameID(field.FrameID), WorldName: fillWorldPrefix + rand.Text()})
	if err != nil {
		return nil, err
	}
	for _, id := range append([]int64{field.BackendNodeID}, field.Boxes...) {
		node, err := cdp.Call(ctx, on, dom.ResolveNode,
			dom.ResolveNodeParams{BackendNodeID: cdproto.BackendNodeID(id), ExecutionContextID: world.ExecutionContextID})
		if err != nil {
			return objects, err
		}
		// Without a context id, the node would have been resolved in the page's own world.
		if world.ExecutionContextID == 0 || node.Object == nil || node.Object.ObjectID == "" {
			return objects, errors.New("the node is not in that frame")
		}
		objects = append(objects, node.Object.ObjectID)
	}
	return objects, nil
}

func insert(
	ctx context.Context, on cdp.Session, objects []runtime.RemoteObjectID, text string, rules insertRules, ref credential.Reference,
) error {
	rawText, _ := cdp.Marshal(text)
	rawRules, _ := cdp.Marshal(rules)
	arguments := []*runtime.CallArgument{{Value: rawText}, {Value: rawRules}}
	for _, box := range objects[1:] {
		arguments = append(arguments, &runtime.CallArgument{ObjectID: box})
	}
	outcome, err := cdp.Call(ctx, on, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: insertScript,
		ObjectID:            objects[0],
		Arguments:           arguments,
		AwaitPromise:        new(true),
		ReturnByValue:       new(true),
		Silent:              new(true),
	})
	// The browser's own words are left out, since they might quote an argument.
	if err != nil || outcome.ExceptionDetails != nil || outcome.Result == nil {
		return fault.Errorf(fault.ActionFailed, "The page did not confirm that credential %q was filled.", ref.Name).
			WithHint("It may have been. Look at the page before you repeat this.")
	}
	return refusedBy(strings.Trim(string(outcome.Result.Value), `"`), ref)
}

func unreached(ctx context.Context) error {
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return refusedBy("late", credential.Reference{})
	case ctx.Err() != nil:
		return fault.Errorf(fault.Cancelled, "The call was cancelled.").WithHint("Nothing was filled.")
	}
	return refusedBy("gone", credential.Reference{})
}

func wrongOrigin(ref credential.Reference, where string) error {
	return fault.Errorf(fault.CredentialOrigin, "Credential %q may be filled only on %s, but %s.", ref.Name, ref.Where(), where).
		WithHint("Nothing was filled. Only the operator can add to a credential's origins.")
}

// refusedBy explains an outcome of insert.js. It returns nil for success.
func refusedBy(outcome string, ref credential.Reference) error {
	switch outcome {
	case "done":
		return nil
	case "origin":
		return wrongOrigin(ref, "the field's document is sandboxed or has another origin than its address")
	case "field":
		if ref.Field() == credential.AnyField {
			return fault.Errorf(fault.ActionFailed, "The element does not take text.").WithHint("Nothing was filled. Name a text field.")
		}
		kind := map[credential.FieldRule]string{credential.PasswordOnly: "password input", credential.OneLine: "one-line input"}[ref.Field()]
		return fault.Errorf(fault.PolicyDenied, "Credential %q goes only into a %s, and this field is none.", ref.Name, kind).
			WithHint(`Nothing was filled. The operator can give the credential "any_field": true, or "secret": false if it is a user name.`)
	case "locked":
		return fault.Errorf(fault.Disabled, "The field is disabled or read-only.").WithHint("Nothing was filled.")
	case "gone":
		return fault.Errorf(fault.StaleReference, "The field left the page before it could be filled.").
			WithHint("Nothing was filled. Take a new snapshot.")
	case "late":
		return fault.Errorf(fault.PageUnresponsive, "The page did not answer within %s.", fillTimeout).WithHint("Nothing was filled.")
	case "interrupted":
		return fault.Errorf(fault.ActionFailed, "The page moved the focus or changed the field while credential %q was typed.", ref.Name).
			WithHint("The rest was not typed, and no other field got any of it. Look at the page, or use fill.")
	case "focus":
		return fault.Errorf(fault.ActionFailed, "The field did not keep the focus.").
			WithHint("Nothing was filled. See what the page focuses instead.")
	}
	return fault.Errorf(fault.ActionFailed, "The field did not keep the value of credential %q.", ref.Name).
		WithHint("It may hold part of it. Check that it is the right field, and that it takes a value so long.")
}
