package agent

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

const savedSessionVersion = 1

// savedSession is the part of a checkpoint that is the browser's.
type savedSession struct {
	Version int             `json:"version"`
	Tabs    []tab           `json:"tabs"`
	Storage json.RawMessage `json:"storage_state,omitempty"`
}

// SaveSession returns a session's own tabs and its storage, which holds its sign-ins.
func SaveSession(ctx context.Context, b catalog.Pinned) ([]byte, error) {
	listing := read(b.Tabs(ctx))
	if listing.Err != nil {
		return nil, listing.Err
	}
	storage, err := b.Storage(ctx)
	if err != nil {
		return nil, err
	}
	own := slices.DeleteFunc(listing.tabs, func(t protocol.Tab) bool { return t.User })
	return json.Marshal(savedSession{savedSessionVersion, moved(nil, own, nil, false), storage})
}

// RestoreSession opens a session as SaveSession found one, and returns its active tab's page. If a tab does
// not load, the others are still restored, and the session stays open.
func RestoreSession(ctx context.Context, b catalog.Pinned, data []byte) (tools.Reply, error) {
	var saved savedSession
	switch err := json.Unmarshal(data, &saved); {
	case saved.Version > savedSessionVersion:
		return tools.Reply{}, fault.Errorf(fault.InvalidArgument, "The saved session has version %d, and this Tabrein reads up to %d.",
			saved.Version, savedSessionVersion).WithHint("Update Tabrein.")
	case err != nil, saved.Version < 1, len(saved.Tabs) > protocol.MaxTabs:
		return tools.Reply{}, fault.Errorf(fault.InvalidArgument, "That is not a saved session, or is damaged.").
			WithHint("Pass what SaveSession returned.")
	case b.IsOpen():
		return tools.Reply{}, fault.Errorf(fault.InvalidArgument, "That session is open, and restoring would replace its page.").
			WithHint("Name another, or close it first.")
	}
	page := read(b.Open(ctx, catalog.Opening{URL: "about:blank", Storage: saved.Storage}))
	failure := page.Err
	if failure == nil && len(saved.Tabs) > 0 {
		page, failure = restoreTabs(ctx, b, saved.Tabs)
	}
	if failure != nil {
		return page.Reply, failure
	}
	return page.Reply, nil
}
