package page

import (
	"context"
	"errors"
	"strings"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/worker/internal/inject"
)

// stuckAfter is how long a page may ignore a trivial call before a navigation replaces its tab.
const stuckAfter = 2 * time.Second

// Navigate sends the active tab somewhere, and returns once the new page has committed. A tab that
// has crashed or is stuck is replaced first, so the caller must go on with the tab returned.
func (b *Browser) Navigate(ctx context.Context, action, url string, limit time.Duration) (*Tab, error) {
	tab, err := b.Active()
	if err != nil {
		if action != "goto" {
			return nil, err
		}
		if tab, err = b.NewTab(ctx); err != nil {
			return nil, err
		}
	}
	b.update(func() {
		tab.leaving, tab.failure, tab.heldBy = true, nil, ""
		tab.leftPage()
		if tab.dialog != nil {
			tab.answer(tab.dialog, answer{})
		}
	})
	defer func() { b.update(func() { tab.leaving = false }) }()
	if docs := tab.Documents(); len(docs) > 0 && (action == "back" || action == "forward" || strings.Contains(url, "#")) {
		Send(docs[0], inject.BeginNavigation())
	}
	if tab.isStuck(ctx) {
		if action != "goto" {
			url, action = tab.historyURL(ctx, action), "goto"
		}
		fresh, err := tab.replace(ctx)
		if err != nil {
			return nil, err
		}
		tab = fresh
	}

	slow := fault.Errorf(fault.NavigationFailed, "The server did not answer within %s; the page stays where it was.", limit).
		WithHint("Try again, or ask the operator for a longer --timeout-ms.")
	limited, cancel := context.WithTimeoutCause(ctx, limit, slow)
	defer cancel()
	watched, stop := tab.Watch(limited)
	defer stop()
	if err = tab.send(watched, action, url); err == nil {
		err = b.await(watched, func() bool { return tab.main.load.loader == "" })
	}
	if limited.Err() != nil {
		tab.StopLoading()
	}
	if failure := tab.TakeFailure(); failure != nil {
		return tab, failure
	}
	return tab, tab.preferEnded(err)
}

func (t *Tab) isStuck(ctx context.Context) bool {
	b := t.browser
	b.mu.Lock()
	ended, fresh, pending := t.ended != nil, t.main.url == "about:blank" && t.opener == nil, t.main.load.loader != ""
	b.mu.Unlock()
	if pending {
		t.StopLoading()
	}
	if ended || fresh {
		return ended
	}
	probe, cancel := t.WithTimeout(ctx, stuckAfter)
	defer cancel()
	return fault.HasCode(t.ping(probe), fault.PageUnresponsive, fault.PageCrashed, fault.DialogOpen)
}

// ping returns once the page's process has answered every earlier call.
func (t *Tab) ping(ctx context.Context) error {
	_, err := cdp.Call(ctx, t.session, runtime.Evaluate, runtime.EvaluateParams{Expression: "0"})
	return err
}

// StopLoading gives up a navigation that has not committed. Until then, the page answers no call.
func (t *Tab) StopLoading() {
	cdp.Post(t.session, cdppage.StopLoading, cdproto.Empty{})
	t.browser.update(func() { t.main.load.loader = "" })
}

// historyURL is where the action leads, for a tab that can no longer go there itself.
func (t *Tab) historyURL(ctx context.Context, action string) string {
	if entry, err := t.historyEntry(ctx, action); err == nil {
		return entry.URL
	}
	return t.main.URL()
}

func (t *Tab) historyEntry(ctx context.Context, action string) (*cdppage.NavigationEntry, error) {
	history, err := cdp.Call(ctx, t.session, cdppage.GetNavigationHistory, cdproto.Empty{})
	if err != nil {
		return nil, err
	}
	at := int(history.CurrentIndex) + map[string]int{"back": -1, "forward": 1}[action]
	// Every tab starts blank, which is no page to go back to.
	if at < 0 || at >= len(history.Entries) || at == 0 && action == "back" && history.Entries[0].URL == "about:blank" {
		return nil, fault.Errorf(fault.NavigationFailed, "There is no page to go %s to.", action).
			WithHint("Navigate to an address instead.").Because(fault.NothingRequested)
	}
	return history.Entries[at], nil
}

func (t *Tab) send(ctx context.Context, action, url string) error {
	b := t.browser
	if action == "goto" {
		return t.sendTo(ctx, url)
	}
	b.update(func() { t.main.load.asked = time.Now() })
	var err error
	if action == "reload" {
		_, err = cdp.Call(ctx, t.session, cdppage.Reload, cdppage.ReloadParams{})
	} else {
		var entry *cdppage.NavigationEntry
		if entry, err = t.historyEntry(ctx, action); err == nil {
			_, err = cdp.Call(ctx, t.session, cdppage.NavigateToHistoryEntry, cdppage.NavigateToHistoryEntryParams{EntryID: entry.ID})
		}
	}
	if err == nil {
		_, err = b.awaitFor(ctx, stuckAfter, func() bool { return t.main.load.asked.IsZero() })
	}
	b.update(func() { t.main.load.asked = time.Time{} })
	return err
}

func (t *Tab) sendTo(ctx context.Context, url string) error {
	b := t.browser
	result, err := cdp.Call(ctx, t.session, cdppage.Navigate, cdppage.NavigateParams{URL: url})
	if refused, ok := errors.AsType[*cdp.Error](err); ok {
		return fault.Errorf(fault.NavigationFailed, "The browser refused the address: %s.", refused.Message).WithHint("Check the address.")
	}
	switch {
	case err != nil:
		return err
	case result.IsDownload:
		b.update(func() { t.main.load.loader = "" })
	case result.ErrorText == "net::ERR_ABORTED":
		// A crash aborts a navigation too, and is announced only afterwards.
		probe, cancel := t.WithTimeout(ctx, stuckAfter)
		_ = t.ping(probe)
		cancel()
		return locked(b, func() error {
			t.main.load.loader = ""
			if status := t.main.load.status; status == 204 || status == 205 {
				return fault.Errorf(fault.NavigationFailed, "The server answered %d, with no page; the tab stays where it was.", status).
					WithHint("Check the address.")
			}
			if scheme, _, _ := strings.Cut(t.main.load.target, ":"); !IsWebScheme(scheme) {
				return fault.Errorf(fault.UnsupportedFlow, "The address leads to a %.40s: address, which only another program could open.", scheme).
					WithHint("Use the site's web version.")
			}
			return fault.Errorf(fault.NavigationFailed, "The navigation was abandoned before a page came; the tab stays where it was.").
				WithHint("Take a snapshot to see where that is.")
		})
	}
	return nil
}

// TakeFailure returns why the top frame's latest navigation failed, once.
func (t *Tab) TakeFailure() *fault.Error {
	return locked(t.browser, func() *fault.Error {
		failure := t.failure
		t.failure = nil
		return failure
	})
}
