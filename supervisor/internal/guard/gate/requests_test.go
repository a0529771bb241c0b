package gate

import (
	"bytes"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/cdp"
)

func TestAPausedRequestGoesOnOnlyIfTheChainHasJudgedIt(t *testing.T) {
	const (
		paused, challenged = "Fetch.requestPaused", "Fetch.authRequired"
		allowed            = `{"requestId":"1","frameId":"mine-tab","request":{"url":"https://allowed.test/"}`
		other              = `{"requestId":"1","frameId":"mine-tab","request":{"url":"https://other.test/"}`
		challenge          = `,"authChallenge":{"source":"Proxy","origin":"https://allowed.test"}}`
	)
	for name, c := range map[string]struct{ session, method, params, answer string }{
		"allowed":                  {"mine-session", paused, allowed + "}", "Fetch.continueRequest"},
		"forbidden":                {"mine-session", paused, other + "}", "Fetch.failRequest"},
		"in a hidden tab":          {"hidden", paused, allowed + "}", "Fetch.fulfillRequest"},
		"challenged by a stranger": {"mine-session", challenged, allowed + challenge, `{"response":"Default"}`},
		"of no worker":             {"unknown", paused, allowed + "}", ""},
		"of an unknown kind":       {"mine-session", "Fetch.somethingNew", allowed + "}", ""},
		"unreadable":               {"mine-session", paused, `{"requestId":1}`, ""},
		"posing as a challenge":    {"mine-session", paused, other + challenge, ""},
	} {
		t.Run(name, func(t *testing.T) {
			sent := string(bytes.Join(tapped(func(g *Gate) {
				g.hidden = map[string]*WorkerConn{"hidden": g.workers["mine"]}
				g.onEvent(cdp.Event{SessionID: c.session, Method: c.method, Params: []byte(c.params)})
			}), nil))
			if !strings.Contains(sent, c.answer) || c.answer == "" && sent != "" {
				t.Errorf("the browser got %q, want %q", sent, c.answer)
			}
		})
	}
}
