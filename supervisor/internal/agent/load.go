package agent

import (
	"strings"

	"github.com/tabrein/tabrein/internal/ipc"
)

const (
	// loadType is the type of an input that is a navigation to an address that acts.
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

// markLoads marks the call's navigations to addresses that act. Nothing announces those, so it comes before the call.
func (w *watch) markLoads() error {
	add := func(step int, url string) {
		if url = w.run.Browser.Redact(url); acts(url) {
			key := digest(loadType, url)
			w.loads = append(w.loads, input{Mutation: ipc.Mutation{Step: step, Type: loadType, URL: url}, what: "load " + w.run.line(url), key: key, kind: key})
		}
	}
	add(0, w.request.word("url"))
	for step, action := range w.request.actions {
		add(step, action.URL)
	}
	if len(w.loads) == 0 {
		return nil
	}
	return w.run.mark(w.loads...)
}

// passLoads takes in the next loads that were sent. Like any input, one makes an approval lapse.
func (w *watch) passLoads(sent func(input) bool) {
	for ; len(w.loads) > 0 && sent(w.loads[0]); w.loads = w.loads[1:] {
		w.run.Consent.admit(&w.loads[0], true)
		w.loaded = append(w.loaded, w.loads[0])
	}
}
