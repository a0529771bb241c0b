package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
)

// place is where a method may be sent.
type place int

const (
	nowhere   place = iota
	onBrowser       // with no session id
	onTarget        // with the session id of one of the worker's targets
)

// check judges a call's parameters, under the gate's lock.
type check func(*WorkerConn, *call) error

// rule is the closed table of what a worker may send.
func rule(method string) (place, check) {
	switch method {
	case "Target.createTarget":
		return onBrowser, blankTabInOwnContext
	case "Target.attachToTarget":
		return onBrowser, grantedUserTab
	case "Target.closeTarget":
		return onBrowser, closeOwnTab
	case "Target.activateTarget":
		return onBrowser, activateOwnTab
	case protocol.MethodTabMove:
		return onBrowser, followMove
	case "Target.getTargetInfo":
		return onBrowser, with(ownTarget)
	case "Target.setAutoAttach":
		return onTarget, with(flatAndPaused)

	case "Page.navigate":
		return onTarget, with(openableURL)
	case "Page.createIsolatedWorld":
		return onTarget, with(ordinaryWorld)
	case "Page.addScriptToEvaluateOnNewDocument":
		return onTarget, with(scriptForOrdinaryWorld)
	case "Runtime.evaluate", "Runtime.callFunctionOn", "DOM.resolveNode":
		return onTarget, noFillRunning
	case "DOM.setFileInputFiles":
		return onTarget, with(grantedFiles)
	case "Input.dispatchKeyEvent":
		return onTarget, with(noSharedClipboard)
	case "Input.dispatchMouseEvent":
		return onTarget, noUsersSelection
	case "Input.dispatchDragEvent":
		return onTarget, with(noDraggedFiles)

	case "Page.reload", "Page.stopLoading", "Page.getNavigationHistory", "Page.navigateToHistoryEntry",
		"Page.getFrameTree", "Page.handleJavaScriptDialog", "Page.setInterceptFileChooserDialog",
		"Page.setLifecycleEventsEnabled", "Page.captureScreenshot", "Page.printToPDF",
		"Page.getLayoutMetrics",
		"IO.read", "IO.close",
		"Runtime.enable", "Runtime.addBinding", "Runtime.runIfWaitingForDebugger", "Runtime.releaseObject",
		"Runtime.releaseObjectGroup", "Runtime.terminateExecution",
		"DOM.getFrameOwner", "DOM.describeNode", "DOM.getOuterHTML",
		"Network.enable", "Network.getResponseBody", "Network.streamResourceContent", "Runtime.setAsyncCallStackDepth",
		"DOM.getDocument", "DOM.requestNode", "DOM.disable",
		"CSS.enable", "CSS.disable", "CSS.getMatchedStylesForNode", "CSS.getStyleSheetText",
		"Log.enable", "Inspector.enable",
		"Input.dispatchTouchEvent", "Input.insertText", "Input.setInterceptDrags", "Input.cancelDragging",
		"Emulation.setDeviceMetricsOverride", "Emulation.setTouchEmulationEnabled",
		"Emulation.setUserAgentOverride", "Emulation.setEmulatedMedia", "Emulation.setFocusEmulationEnabled",
		"Emulation.clearDeviceMetricsOverride", "Emulation.setTimezoneOverride", "Emulation.setLocaleOverride",
		"Emulation.setGeolocationOverride", "Emulation.clearGeolocationOverride", "Emulation.setCPUThrottlingRate",
		"Network.emulateNetworkConditionsByRule", "Network.overrideNetworkState", "Page.removeScriptToEvaluateOnNewDocument":
		return onTarget, nil
	}
	return nowhere, nil
}

var errParams = errors.New("its parameters are missing, unknown or of the wrong type")

// with makes a check of a function that takes the decoded parameters.
func with[P any](judge func(*WorkerConn, P) error) check {
	return func(w *WorkerConn, c *call) error {
		var params P
		if decodeStrict(c.Params, &params) != nil {
			return errParams
		}
		return judge(w, params)
	}
}

func blankTabInOwnContext(w *WorkerConn, c *call) (err error) {
	var params target.CreateTargetParams
	switch {
	case decodeStrict(c.Params, &params) != nil:
		return errParams
	case params.URL != "about:blank" || params.BrowserContextID != "" || params.ForTab != nil || params.Hidden != nil:
		return errors.New("a tab starts as an ordinary about:blank, in the session's own context")
	case w.tabs()+w.creating >= protocol.MaxTabs:
		return fmt.Errorf("the session has %d tabs, which is the limit", protocol.MaxTabs)
	}
	params.BrowserContextID = w.context
	if w.gate.usersBrowser {
		params = target.CreateTargetParams{URL: params.URL, BrowserContextID: params.BrowserContextID, Background: new(true)}
	}
	if c.Params, err = cdp.Marshal(params); err != nil {
		return err
	}
	w.creating++
	c.answered = func(r cdp.Reply) {
		w.creating--
		var made target.CreateTargetResult
		if w.gate.usersBrowser && r.Err == nil && cdp.Unmarshal(r.Result, &made) == nil {
			w.gate.attachTab(string(made.TargetID), tabOwner{worker: w})
		}
	}
	return nil
}

func ownTarget(w *WorkerConn, params target.CloseTargetParams) error {
	if w.attachmentOf(string(params.TargetID)) == nil {
		return errors.New("the session has no such target")
	}
	return nil
}

// flatAndPaused keeps every new target visible to the gate, and still until it is guarded.
func flatAndPaused(_ *WorkerConn, params target.SetAutoAttachParams) error {
	if !params.AutoAttach || !params.WaitForDebuggerOnStart || params.Flatten == nil || !*params.Flatten {
		return errors.New("autoAttach, waitForDebuggerOnStart and flatten must be true")
	}
	// The first entry that matches decides.
	for _, entry := range params.Filter {
		if entry.Type == "" || entry.Type == "iframe" {
			if !entry.Exclude {
				return nil
			}
			break
		}
	}
	if params.Filter != nil {
		return errors.New("its filter must take in frames")
	}
	return nil
}

func openableURL(w *WorkerConn, params page.NavigateParams) error {
	// Address refuses what the browser might read differently.
	if _, err := policy.Address(params.URL); err != nil {
		return err
	}
	if decision := w.callPolicy().MayOpen(params.URL); !decision.Allow {
		return errors.New(decision.Reason)
	}
	return nil
}

func ordinaryWorld(_ *WorkerConn, params page.CreateIsolatedWorldParams) error {
	if params.GrantUniveralAccess != nil && *params.GrantUniveralAccess {
		return errors.New("a world gets no universal access")
	}
	return notFillWorld(params.WorldName)
}

func scriptForOrdinaryWorld(_ *WorkerConn, params page.AddScriptToEvaluateOnNewDocumentParams) error {
	return notFillWorld(params.WorldName)
}

func notFillWorld(name string) error {
	if strings.HasPrefix(name, fillWorldPrefix) || name == badgeWorld {
		return errors.New("that world is the supervisor's")
	}
	return nil
}

func noFillRunning(w *WorkerConn, _ *call) error {
	if w.fills > 0 {
		return errors.New("a credential is being filled")
	}
	return nil
}

func grantedFiles(w *WorkerConn, params dom.SetFileInputFilesParams) error {
	for _, file := range params.Files {
		if !slices.Contains(w.grant.Files, file) {
			return errors.New("the running batch was not given that file")
		}
	}
	return nil
}
