package agent

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
)

const (
	// loadType is the type of an input that is a navigation to an address that acts. A move through history has no URL.
	loadType = "load"
	// acting are the words of an address that does something when it is loaded.
	acting = "delete remove destroy unsubscribe logout signout log-out sign-out buy purchase place add"
)

// acts goes by what follows the host. The address may lack its scheme.
func acts(url string) bool {
	if scheme, rest, found := strings.Cut(url, "://"); found && !strings.ContainsAny(scheme, "/?#") {
		url = rest
	}
	return says(wordsOf(url[strings.IndexAny(url+"/", "/?#"):]), acting)
}

// markLoads marks the call's navigations to addresses that act, and its moves through a history that
// has such a page, which the browser may request again. Nothing announces those, so it comes before the call.
func (ap *approver) markLoads() error {
	mark := func(step int, url, what string) {
		key := digest(loadType, cmp.Or(url, what))
		ap.loads = append(ap.loads, input{Mutation: protocol.Mutation{Step: step, Type: loadType, URL: url}, what: what, key: key, kind: key})
	}
	add := func(step int, a protocol.Action) {
		switch url := ap.run.Browser.Page(a.URL); {
		case acts(url):
			mark(step, url, "load "+ap.run.line(url))
		case isThroughHistory(a) && len(ap.run.activeTab().Past)+len(ap.loads) > 0:
			mark(step, "", "go "+a.Type+", perhaps to a page that acts when it is loaded")
		}
	}
	add(0, protocol.Action{Type: ap.request.action(), URL: ap.request.word("url")})
	for step, action := range ap.request.actions {
		add(step, action)
	}
	if len(ap.loads) == 0 {
		return nil
	}
	return ap.run.mark(ap.loads...)
}

// passLoads takes in the next loads that were sent. Like any input, one makes an approval lapse.
func (ap *approver) passLoads(sent func(input) bool) {
	for ; len(ap.loads) > 0 && sent(ap.loads[0]); ap.loads = ap.loads[1:] {
		ap.run.Consent.admit(&ap.loads[0], true)
		ap.loaded = append(ap.loaded, ap.loads[0])
	}
}

// notePast adds to the active tab's history the loads that a call may have gone on from.
func (s *State) notePast(loaded []input) {
	for i := range s.Tabs {
		for _, in := range loaded {
			if t := &s.Tabs[i]; t.Active && in.URL != "" && !slices.Contains(t.Past, digest(in.URL)) {
				t.Past = latest(t.Past, digest(in.URL), maxPast)
			}
		}
	}
}

// requestedNothing reports whether a move through history failed for want of a page, or of the
// response to a POST, which the browser does not send again.
func requestedNothing(in input, got reply) bool {
	failed := in.Step >= len(got.steps) || got.steps[in.Step].Error != nil
	return in.Type == loadType && in.URL == "" && failed && got.Err != nil && got.Err.Reason == fault.NothingRequested
}
