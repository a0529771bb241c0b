package browser

import (
	"context"
	"errors"
	"time"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/tempdir"
)

// probeTimeout allows for a first start from a cold disk.
const probeTimeout = 45 * time.Second

// Probe proves that the browser is recent enough and can run a page, closes it again, and returns its name and version.
// It touches no profile, and ignores o.Mode.
func Probe(ctx context.Context, o Options) (version string, err error) {
	scratch, err := tempdir.New()
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, scratch.Close()) }()
	return ask(ctx, o, scratch.Path(), runPage)
}

type query func(context.Context, cdp.Session) (string, error)

// ask launches a browser for one question.
func ask(ctx context.Context, o Options, scratch string, question query) (_ string, err error) {
	p, err := Start(ctx, Options{ExecutablePath: o.ExecutablePath, Product: o.Product, Headless: o.Headless, NoSandbox: o.NoSandbox},
		Places{Scratch: scratch})
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, p.Close()) }()
	conn := cdp.NewConn(p.Transport, nil)
	defer conn.Close()

	bounded, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	answer, err := question(bounded, cdp.Session{Conn: conn})
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	if err != nil && !IsTooOld(err) {
		return "", p.Diagnose()
	}
	return answer, err
}

func runPage(ctx context.Context, root cdp.Session) (version string, err error) {
	if version, err = CheckVersion(ctx, root, Options{}); err != nil {
		return "", err
	}
	page, err := openPage(ctx, root)
	if err != nil {
		return "", err
	}
	// Only a renderer can answer this.
	_, err = cdp.Call(ctx, page, runtime.Evaluate, runtime.EvaluateParams{Expression: "0"})
	return version, err
}

// openPage opens a blank page in a context of its own.
func openPage(ctx context.Context, root cdp.Session) (cdp.Session, error) {
	own, err := cdp.Call(ctx, root, target.CreateBrowserContext, target.CreateBrowserContextParams{})
	if err != nil {
		return cdp.Session{}, err
	}
	blank := target.CreateTargetParams{URL: "about:blank", BrowserContextID: own.BrowserContextID}
	page, err := cdp.Call(ctx, root, target.CreateTarget, blank)
	if err != nil {
		return cdp.Session{}, err
	}
	attached, err := cdp.Call(ctx, root, target.AttachToTarget, target.AttachToTargetParams{TargetID: page.TargetID, Flatten: new(true)})
	return cdp.Session{Conn: root.Conn, ID: string(attached.SessionID)}, err
}
