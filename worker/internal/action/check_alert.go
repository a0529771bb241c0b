package action

import (
	"context"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// metByAlert returns the text of an alert since the last input that met the check while it showed, or "".
func (a *Actor) metByAlert(ctx context.Context, tab *page.Tab, c protocol.Check) string {
	if c.Not || c.Ref != "" || c.Kind != "text" && c.Kind != "visible" {
		return ""
	}
	for _, alert := range tab.AlertsSince(a.browser.LastInput) {
		if c.Contains != nil && !strings.Contains(alert.Text, strings.Join(strings.Fields(*c.Contains), " ")) {
			continue
		}
		// As on the page, a target is all of the words unless it ends in a star.
		start, isOpen := strings.CutSuffix(strings.ToLower(c.Target), "*")
		if text := strings.ToLower(alert.Text); c.Target != "" && text != start && (!isOpen || !strings.HasPrefix(text, start)) {
			continue
		}
		if c.Selector != "" {
			if ids, _ := page.Call(ctx, alert.Doc, inject.AlertsMatching(c.Selector)); !slices.Contains(ids, alert.ID) {
				continue
			}
		}
		return alert.Text
	}
	return ""
}
