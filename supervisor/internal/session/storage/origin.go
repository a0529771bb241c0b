package storage

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/runtime"

	"github.com/tabrein/tabrein/cdp"
)

// maxDepth is how deeply an IndexedDB record may be nested, well within what Read accepts.
const maxDepth = 200

var (
	//go:embed collect.js
	collectScript string
	//go:embed restore.js
	restoreScript string
)

// collected is an origin's storage, with what the file cannot hold.
type collected struct {
	Origin
	// Bytes is about what it adds to the file.
	Bytes int `json:"-"`
	// Oversized counts the databases that did not fit.
	Oversized int `json:"oversized"`
	// Unwritable counts the records that hold what has no written form, such as a Blob or a CryptoKey.
	Unwritable int `json:"unwritable"`
}

// collect reads the storage of the origin that tab shows, in an empty document. It takes all of
// localStorage, and each database that fits in what is left of room bytes.
func collect(ctx context.Context, tab cdp.Session, origin string, room int) (c collected, err error) {
	text, err := run(ctx, tab, collectScript, map[string]any{"origin": origin, "room": room, "maxDepth": maxDepth})
	if err == nil && json.Unmarshal([]byte(text), &c) != nil {
		err = errors.New("the browser's answer has the wrong form")
	}
	c.Bytes = len(text)
	return c, err
}

// restore writes o into its origin, which tab shows in an empty document. Items and databases of
// the same name are replaced, and others stay.
func restore(ctx context.Context, tab cdp.Session, o Origin) error {
	_, err := run(ctx, tab, restoreScript, o)
	return err
}

// run calls a script with input as JSON text, which has no limit of depth in the protocol.
func run(ctx context.Context, tab cdp.Session, script string, input any) (string, error) {
	text, err := marshal(input)
	if err != nil {
		return "", err
	}
	argument, err := marshal(string(text))
	if err != nil {
		return "", err
	}
	global, err := cdp.Call(ctx, tab, runtime.Evaluate, runtime.EvaluateParams{Expression: "globalThis"})
	if err != nil {
		return "", err
	}
	got, err := cdp.Call(ctx, tab, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: script, ObjectID: global.Result.ObjectID, Arguments: []*runtime.CallArgument{{Value: argument}},
		AwaitPromise: new(true), ReturnByValue: new(true),
	})
	if err != nil {
		return "", err
	}
	if thrown := got.ExceptionDetails; thrown != nil {
		// Only the name: the message may quote a key.
		name := "an error"
		if thrown.Exception != nil {
			name, _, _ = strings.Cut(thrown.Exception.Description, ":")
		}
		return "", fmt.Errorf("the browser answered with %.30s", name)
	}
	var answer string
	err = json.Unmarshal(got.Result.Value, &answer)
	return answer, err
}
