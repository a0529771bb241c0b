package scenario

import (
	"context"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

const (
	// maxSearches bounds how often a find step searches on from where the tool's limit stopped it.
	maxSearches = 25
	// searchPause lies between two searches of a page that may yet draw its list.
	searchPause = 200 * time.Millisecond
)

// playFind scrolls until the text shows. Unlike the tool, it waits for the text and fails without it.
func (p *player) playFind(ctx context.Context, s *step) *fault.Error {
	deadline := time.Now().Add(max(p.settings.Timeout, p.stepTimeout))
	for searches := 0; searches < maxSearches; {
		r := p.call(ctx, s.tool, s.args)
		found := tools.Decode[protocol.Found](r)
		switch {
		case r.Err != nil || found.Found:
			return r.Err
		case found.LimitReached:
			searches++
		case time.Now().After(deadline):
			searches = maxSearches
		default:
			time.Sleep(searchPause)
		}
	}
	return fault.Errorf(fault.NotFound, "The page does not show the text, even when its lists are scrolled.").
		WithHint("Check the step's text.")
}
