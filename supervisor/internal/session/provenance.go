package session

import (
	"strings"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
)

// MayShow reports whether the agent may read what a frame or worker logged or requested.
func (s *Session) MayShow(p protocol.Provenance) bool { return readable(p.From, s.port.Policy()) }

func readable(from string, reach policy.Policy) bool {
	if reach.Allowed.IsAny() {
		return true
	}
	for name := range strings.SplitSeq(from, " ") {
		if origin, _ := policy.OriginOf(name); !reach.Allowed.Has(origin) {
			return false
		}
	}
	return true
}

// OriginOnly is all that is shown of an address that an unreadable frame or worker used.
func OriginOnly(url string) string {
	origin, _ := policy.OriginOf(url)
	return origin.String()
}

// screenJournal takes out of the journal's events what came from beyond reach. The worker sends
// their provenance in Origin.
func screenJournal(events []protocol.Event, reach policy.Policy) (kept []protocol.Event) {
	for _, e := range events {
		if e.Kind == protocol.EventConsoleError || e.Kind == protocol.EventRequestFailed {
			if !readable(e.Origin, reach) {
				if e.Kind == protocol.EventConsoleError {
					continue
				}
				e.URL, e.Text = OriginOnly(e.URL), ""
			}
			e.Origin = ""
		}
		kept = append(kept, e)
	}
	return kept
}
