package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

const (
	// keepTimeout bounds the reading of a session's storage and tabs, which a stopped run needs too.
	keepTimeout = 30 * time.Second
	keepTries   = 2
	// maxPast is the length of a tab's history in Chromium.
	maxPast = 50
)

// tab is where a tab is, and where a resumed run may put it.
type tab struct {
	ID     string `json:"tab_id"`
	URL    string `json:"url"`
	Active bool   `json:"active,omitempty"`
	// Resends says that loading URL again might repeat a mutation.
	Resends bool `json:"resends,omitempty"`
	// Safe is its latest address of which that is not so, if any.
	Safe string `json:"safe_url,omitempty"`
	// Past are digests of the addresses in its history of which it is so.
	Past []string `json:"past,omitempty"`
}

func (s *State) activeTab() tab {
	if i := slices.IndexFunc(s.Tabs, func(t tab) bool { return t.Active }); i >= 0 {
		return s.Tabs[i]
	}
	return tab{}
}

// Keep takes in the session's recording and storage. If the storage cannot be read now, the last that
// could be stays, and is marked as stale: that is no reason to stop a run that may never be resumed.
func (s *State) Keep(ctx context.Context, b catalog.Pinned) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), keepTimeout)
	defer cancel()
	s.keepRecording(b)
	for range keepTries {
		storage, err := b.Storage(ctx)
		if err == nil {
			s.Storage, s.Stale = storage, ""
			return
		}
		s.Stale = Line(b.Page(err.Error()), maxLineBytes)
	}
}

func (s *State) keepRecording(b catalog.Pinned) {
	if recording := b.Recording(); recording != nil {
		s.Recording = recording
	}
}

// followTabs notes where the tabs are after a call that sent these inputs.
func (r *run) followTabs(ctx context.Context, q request, got reply, sent []input) {
	var now []protocol.Tab
	// A listing by query leaves tabs out.
	if q.args["query"] == nil {
		now = got.tabs
	}
	if view := got.view; view != nil && len(view.Tabs) > 0 {
		now = view.Tabs
	}
	if len(now) == 0 {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), keepTimeout)
		defer cancel()
		listing := read(r.Browser.Tabs(ctx))
		if now = listing.tabs; len(listing.events) > 0 {
			// Events are told once, so the model must get these.
			r.History[len(r.History)-1].Data += "\n" + listing.Text.String()
			r.dialog = r.dialog || listing.leftDialog()
		}
	}
	if now = slices.DeleteFunc(now, func(t protocol.Tab) bool { return t.User }); len(now) > 0 {
		r.Tabs = moved(r.Tabs, now, sent, q.returns())
	}
}

// moved returns the tabs at their new addresses, after a call that may have returned through their history.
func moved(before []tab, now []protocol.Tab, sent []input, returned bool) []tab {
	tabs := make([]tab, len(now))
	for i, seen := range now {
		t := &tabs[i]
		if j := slices.IndexFunc(before, func(old tab) bool { return old.ID == seen.ID }); j >= 0 {
			*t = before[j]
		}
		stayed := t.URL == seen.URL
		posted := slices.ContainsFunc(sent, func(in input) bool {
			return in.Form != nil && strings.EqualFold(in.Form.Method, "post") && in.Form.Action == withoutQuery(seen.URL)
		})
		// Only a POST that was redirected is known to have left a page that merely shows its result.
		caused := slices.ContainsFunc(sent, func(in input) bool {
			return (in.hard || in.approved) && (in.Form == nil || !strings.EqualFold(in.Form.Method, "post"))
		})
		// Going back to such a page, or to a place within it, does not change what a reload would send.
		known := slices.Contains(t.Past, digest(seen.URL))
		document, _, _ := strings.Cut(seen.URL, "#")
		left, _, _ := strings.Cut(t.URL, "#")
		again := returned && known || t.Resends && document == left && slices.Contains(t.Past, digest(document))
		t.ID, t.URL, t.Active = seen.ID, seen.URL, seen.Active
		t.Resends = posted || again || stayed && t.Resends || !stayed && (caused || acts(seen.URL))
		if t.Resends && !known {
			t.Past = latest(t.Past, digest(seen.URL), maxPast)
		}
		// An address that held a secret has lost it.
		if !t.Resends && !strings.ContainsRune(seen.URL, '«') {
			t.Safe = seen.URL
		}
	}
	return tabs
}

func withoutQuery(url string) string {
	if i := strings.IndexAny(url, "?#"); i >= 0 {
		return url[:i]
	}
	return url
}

// open starts the session, or restores the one that another process had. Pages come back by GET alone.
func (r *run) open(ctx context.Context) error {
	note, left := "The browser now shows:", r.Tabs
	opening := catalog.Opening{URL: r.StartURL, CurrentTab: r.CurrentTab}
	if len(left) > 0 {
		opening = catalog.Opening{URL: "about:blank", Storage: r.Storage}
	}
	// A restored page may show a secret that another process filled.
	afterSecret, pretended := false, false
	for _, e := range r.History {
		for _, call := range e.Calls {
			afterSecret = call.Name == tools.Act.Name && r.Browser.Learn([]byte(call.Arguments)) || afterSecret
			pretended = pretended || call.Name == tools.Route.Name || call.Name == tools.Emulate.Name
		}
	}
	r.system, r.tools = r.instructions(), append(r.Browser.Tools(afterSecret), ownTools()...)
	got := read(r.Browser.Open(ctx, opening))
	if got.Err != nil && !got.failedWith(fault.DialogOpen, fault.PageUnresponsive) {
		return got.Err
	}
	if len(left) > 0 {
		note = r.resumeNote(left)
		got, _ = restoreTabs(ctx, r.Browser, left) // The model sees where each tab is.
	}
	if pretended {
		note = "Routes and emulation have ended, so requests reach the real servers until you set them again. " + note
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if r.Recording != nil {
		if err := r.Browser.RestoreRecording(r.Recording); err != nil {
			return err
		}
	}
	r.opened, r.resumed, r.dialog, r.Tabs = true, false, got.leftDialog(), nil
	r.History.show(provider.Message{Role: provider.RoleUser, Text: note}, got, true)
	r.followTabs(ctx, request{}, got, nil)
	return nil
}

// resumeNote tells the model what a new session has of the old.
func (r *run) resumeNote(left []tab) string {
	note := "(Tabrein: the run was resumed in a new session with the same cookies. " +
		"Refs and tab ids are new, and what was typed into forms is gone."
	if r.Stale != "" {
		note += " The latest cookies and storage could not be saved, so a sign-in or a cart may be missing."
	}
	if slices.ContainsFunc(left, func(t tab) bool { return t.URL != cmp.Or(t.Safe, "about:blank") }) {
		note += " A page that might repeat an action was not loaded again; its tab is at an earlier address."
	}
	return note + ") The browser now shows:"
}

// restoreTabs fills a new session. It returns the active tab's page, and the first failure.
func restoreTabs(ctx context.Context, b catalog.Pinned, left []tab) (page reply, failure *fault.Error) {
	call := func(name string, args map[string]string) reply {
		raw, _ := json.Marshal(args)
		got := read(b.Call(ctx, name, raw, nil))
		failure = cmp.Or(failure, got.Err)
		return got
	}
	active := ""
	for i, t := range left {
		url := cmp.Or(t.Safe, "about:blank")
		var got reply
		if i == 0 {
			got = call(tools.Navigate.Name, map[string]string{"url": url})
		} else {
			got = call(tools.Tabs.Name, map[string]string{"action": "new", "url": url})
		}
		if t.Active || i == 0 {
			if page, active = got, ""; got.view != nil && i < len(left)-1 {
				active = got.view.TabID
			}
		}
	}
	if active != "" {
		page = call(tools.Tabs.Name, map[string]string{"action": "switch", "tab_id": active})
	}
	return page, failure
}
