package page

import (
	"cmp"
	"strings"

	"github.com/chromedp/cdproto/cdp/jsonv2"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
)

const (
	// desktopBinding is the function in our world by which a page's use of the clipboard, or a prompt, is told.
	desktopBinding = "tabreinDesktop"
	// copiedTextLimit is how much of what was copied its event has.
	copiedTextLimit = 500
)

// clipboard is the session's own. The browser's is shared with other sessions, and with its user.
type clipboard struct {
	parts  []inject.ClipboardPart
	origin string // of the page that they came from
}

// Clipboard returns what the session has copied last.
func (b *Browser) Clipboard() []inject.ClipboardPart {
	return locked(b, func() []inject.ClipboardPart { return b.clipboard.parts })
}

func (b *Browser) askedOfDesktop(d *Document, payload string) {
	var request inject.DesktopRequest
	if cdp.Unmarshal(jsonv2.Value(payload), &request) != nil {
		return
	}
	tab, isReadable := d.Frame.tab, d.Frame.unreadable() == nil
	switch {
	case request.Kind == "prompt":
		b.report(protocol.Event{Kind: protocol.EventDialog, TabID: tab.id, Type: request.Name, State: "dismissed"})
	case request.Kind == "write" && isReadable:
		b.clipboard = clipboard{request.Parts, request.Origin}
		b.report(protocol.Event{Kind: protocol.EventClipboard, TabID: tab.id, Origin: request.Origin, Text: summariseCopy(request.Parts)})
	case request.Kind == "read":
		// Another site's copy goes only to a page that is being operated.
		isOwn := len(b.clipboard.parts) == 0 || request.Origin == b.clipboard.origin && request.Origin != "null"
		parts, isAllowed := []inject.ClipboardPart{}, isReadable && (isOwn || request.IsActive)
		if isAllowed {
			parts = append(parts, b.clipboard.parts...)
		}
		Send(d, inject.GiveClipboard(parts, isAllowed))
	}
}

func summariseCopy(parts []inject.ClipboardPart) string {
	var types []string
	for _, part := range parts {
		if part.Type == "text/plain" {
			return cmp.Or(cut.Chars(part.Data, copiedTextLimit), "(empty)")
		}
		types = append(types, part.Type)
	}
	return "(" + cut.Chars(cmp.Or(strings.Join(types, ", "), "empty, or too much to keep"), copiedTextLimit) + ")"
}
