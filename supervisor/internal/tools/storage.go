package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
	"github.com/tabrein/tabrein/supervisor/internal/session"
	"github.com/tabrein/tabrein/supervisor/internal/session/storage"
)

// What is shown of a stored name, of a value in a list, and of one that was asked for by name.
const (
	maxStoredNameBytes  = 200
	maxListedValueBytes = 160
	maxNamedValueBytes  = 2000
)

const storageName = "tab_storage"

type storageArgs struct {
	onPage
	protocol.StorageArgs
}

// Storage is tab_storage.
var Storage = Define(Spec{
	Name: storageName, Effect: Mutates, Announces: true, Step: true,
	Summary:    "The page's cookies and storage.",
	See:        []string{"emulation.md#see-or-change-cookies-and-storage"},
	Positional: []string{"action", "kind", "name", "value"},
	Shell: Help{
		Usage: "[list|set|clear [cookies|local|session [NAME [VALUE]]]]", Short: "List, set or clear the page's cookies and storage",
		Examples: []string{"storage", "storage list local cart", "storage set cookies theme dark", "storage clear"},
	},
}, func(ctx context.Context, s *session.Session, in storageArgs) (storageResult, error) {
	if err := s.Vault().RefuseMarkers(*cmp.Or(in.Name, new("")), *cmp.Or(in.Value, new(""))); err != nil {
		return storageResult{}, err
	}
	changes := in.Action != "list"
	if changes {
		if err := announce(ctx, s, storageName); err != nil {
			return storageResult{}, err
		}
	}
	stored, err := session.Ask(ctx, s, protocol.OpStorage, in.StorageArgs)
	if err != nil {
		return storageResult{}, err
	}
	cookies, cleared, err := useCookies(ctx, s, in.StorageArgs, stored.URL)
	if err != nil {
		return storageResult{}, err
	}
	if changes {
		companionOf(s).Tool("storage", in)
	}
	result := storageResult{Action: in.Action, Items: []storedItem{}, Omitted: stored.Omitted, Cleared: stored.Cleared + cleared}
	scrub, err := scrubberFor(ctx, s)
	if err != nil {
		return storageResult{}, err
	}
	var items []storedItem
	for _, cookie := range cookies {
		items = append(items, cookieItem(cookie))
	}
	for _, item := range stored.Items {
		items = append(items, storedItem{Kind: item.Kind, Name: item.Name, Value: item.Value, Chars: item.Chars})
	}
	limit, room := maxListedValueBytes, maxDebugBytes
	if in.Name != nil && in.Action == "list" {
		limit = maxNamedValueBytes
	}
	for i, item := range items {
		item = item.shown(scrub, limit)
		if room -= cost(item); room < 0 {
			result.Omitted += len(items) - i
			break
		}
		result.Items = append(result.Items, item)
	}
	return result, nil
})

// useCookies does the call's part with the cookies of the page at url, and returns those that it is to show.
func useCookies(ctx context.Context, s *session.Session, in protocol.StorageArgs, url string) (_ []storage.Cookie, cleared int, _ error) {
	// An app's own page has storage, and no cookies.
	if !in.Covers(protocol.StorageCookies) || in.Kind == "" && !strings.HasPrefix(url, "http") {
		return nil, 0, nil
	}
	jar, err := s.CookiesOf(url)
	switch {
	case err != nil:
	case in.Action == "clear":
		cleared, err = jar.Clear(ctx, in.Name)
		return nil, cleared, err
	case in.Action == "set":
		err = jar.Set(ctx, *in.Name, *in.Value)
	}
	if err != nil {
		return nil, 0, err
	}
	cookies, err := jar.List(ctx, in.Name)
	return cookies, 0, err
}

type storedItem struct {
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Value string `json:"value"`
	// Chars is the length of a value that was cut.
	Chars int `json:"chars,omitempty"`

	Domain   string `json:"domain,omitempty"`
	Path     string `json:"path,omitempty"`
	Expires  string `json:"expires,omitempty"`
	SameSite string `json:"same_site,omitempty"`
	HTTPOnly bool   `json:"http_only,omitempty"`
	Secure   bool   `json:"secure,omitempty"`
}

func cookieItem(c storage.Cookie) storedItem {
	item := storedItem{
		Kind: protocol.StorageCookies, Name: c.Name, Value: c.Value, Chars: len(c.Value),
		Domain: c.Domain, Path: c.Path, SameSite: c.SameSite, HTTPOnly: c.HTTPOnly, Secure: c.Secure,
	}
	if c.Expires > 0 {
		item.Expires = time.Unix(int64(c.Expires), 0).UTC().Format(time.RFC3339)
	}
	if c.HTTPOnly {
		item.Value = redact.Hidden()
	}
	return item
}

// shown hides a value that its name or its shape gives away as a credential, or the parts of it that are, and then cuts it.
func (item storedItem) shown(scrub scrubber, limit int) storedItem {
	if start := strings.TrimSpace(item.Value); strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[") {
		item.Value = string(scrub.json([]byte(item.Value)))
	}
	type pair struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	}
	raw, _ := json.Marshal(pair{item.Name, item.Value})
	safe := pair{redact.Hidden(), redact.Hidden()}
	_ = json.Unmarshal(scrub.json(raw), &safe) // If that is no pair, both stay hidden.
	item.Name, item.Value = clip.Bytes(safe.Name, maxStoredNameBytes), clip.Bytes(safe.Value, limit)
	item.Path = clip.Bytes(scrub.text(item.Path), maxStoredNameBytes)
	if item.Value == safe.Value {
		item.Chars = 0
	}
	return item
}

type storageResult struct {
	Action  string       `json:"action"`
	Items   []storedItem `json:"items"`
	Omitted int          `json:"omitted,omitempty"`
	Cleared int          `json:"cleared,omitempty"`
}

func (r storageResult) Render(w *Writer) {
	switch {
	case r.Action == "clear":
		w.Line("cleared %d", r.Cleared)
	case len(r.Items) == 0:
		w.Line("nothing is stored")
	}
	for _, item := range r.Items {
		line := fmt.Sprintf("%s %s=%s", w.word(item.Kind), w.clip(item.Name, maxStoredNameBytes), w.clip(item.Value, maxNamedValueBytes))
		if notes := item.notes(); len(notes) > 0 {
			line += " (" + w.clip(strings.Join(notes, "; "), maxURLBytes) + ")"
		}
		w.Line("%s", line)
	}
	if r.Omitted > 0 {
		w.Line("… %d more; give a kind or a name", r.Omitted)
	}
}

// notes leaves out a cookie's attributes that are as usual.
func (item storedItem) notes() []string {
	note := func(holds bool, text string) string {
		if holds {
			return text
		}
		return ""
	}
	return slices.DeleteFunc([]string{
		note(item.Chars > 0, fmt.Sprint(item.Chars, " characters")), note(item.HTTPOnly, "HttpOnly"), note(item.Secure, "Secure"),
		note(strings.HasPrefix(item.Domain, "."), "Domain="+item.Domain), note(len(item.Path) > 1, "Path="+item.Path),
		note(item.SameSite != "" && item.SameSite != "Lax", "SameSite="+item.SameSite), note(item.Expires != "", "Expires="+item.Expires),
	}, func(text string) bool { return text == "" })
}
