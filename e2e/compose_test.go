package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tabrein/tabrein/internal/standin"
)

func TestComposeAndChooseInABatch(t *testing.T) {
	t.Parallel()
	const secret = "correct-horse-battery"
	s, outside := newSite(t), newSite(t)
	var think atomic.Pointer[func(standin.Request) standin.Reply]
	model := standin.Start(t, "openai-compatible", func(r standin.Request) standin.Reply { return (*think.Load())(r) })
	answer := func(reply standin.Reply) { think.Store(new(func(standin.Request) standin.Reply { return reply })) }
	picking := func(words string, confidence float64) func(standin.Request) standin.Reply {
		return func(r standin.Request) standin.Reply {
			index := slices.IndexFunc(r.Candidates, func(c string) bool { return strings.Contains(c, words) })
			return standin.Reply{Choice: &standin.Choice{Index: index, Confidence: confidence}}
		}
	}
	settings := configFile(t, `{"version": 1, "chooser": {"kind": "provider"}}`, nil)
	c := start(t, append(model.Flags(), "env:"+model.Env()[0], "env:PW="+secret, "--credential", "pw=env:PW@"+s.URL,
		"--config", settings, "--allow-origin", s.URL, "--resource-origin", outside.URL)...)
	seen := 0
	// asked returns the requests since it was last called.
	asked := func() string {
		bodies := model.Bodies()[seen:]
		seen += len(bodies)
		return strings.Join(bodies, "\n")
	}
	require := func(t *testing.T, request string, has []string, lacks ...string) {
		t.Helper()
		if slices.ContainsFunc(has, func(part string) bool { return !strings.Contains(request, part) }) ||
			slices.ContainsFunc(lacks, func(part string) bool { return strings.Contains(request, part) }) || has == nil && request != "" {
			t.Fatalf("want a request with %q and without %q, got:\n%s", has, lacks, request)
		}
	}
	url := s.page(`<title>Desk</title><p>The printer is jammed.</p><p id=echo></p>
		<input type=password aria-label=Password oninput="echo.textContent = link.textContent = value"><a id=link href=/x>x</a>
		<input aria-label=PIN onfocus="type = 'password'" oninput="saw('pin')">
		<label>Reply <textarea maxlength=50 oninput="saw(value)"></textarea></label>
		<ul><li>Ann <input aria-label=Phone value=555-0100> <button onclick="saw('Ann')">Remove</button>
		<li><b id=bob>Bob</b> <div contenteditable>private draft</div> <button onclick="saw('Bob')">Remove</button></ul>
		<button onclick="saw('out')">Log off</button><iframe src="` + outside.page(`<button>Out of reach</button>`) + `"></iframe>
		<script>when('recycle', () => { bob.textContent = 'Cy'; })</script>`)
	compose := func(target string) obj { return obj{"type": "fill", "target": target, "compose": "Apologise"} }
	signIn := obj{"type": "fill", "target": "Password", "credential": "pw"}

	inTurn(t, c, s, "compose", func(t *testing.T) {
		c.open(url)
		answer(standin.Reply{Text: "Sorry, we are on it."})
		c.act(signIn, compose("Reply")).ok().has(`step 2 fill: wrote "Sorry, we are on it."`)
		s.saw("Sorry, we are on it.")
		require(t, asked(), []string{"Apologise", "printer is jammed", "«pw»", `max_length\":50`}, secret, "Out of reach")
		exportSession(c).hasSteps(`{fill,target:Password,credential:pw}`, `{fill,target:Reply,value:Sorry, we are on it.}`)

		for _, field := range []string{"Password", "PIN"} {
			c.act(compose(field)).fails("POLICY_DENIED").has("mutation none")
		}
		require(t, asked(), nil)
		answer(standin.Reply{Text: "No.", Refusal: true})
		c.act(compose("Reply")).fails("PROVIDER_FAILED").has("mutation none")
		s.saw()
		asked()
	})

	inTurn(t, c, s, "choose", func(t *testing.T) {
		c.open(url)
		think.Store(new(picking("Log off", 0.9)))
		c.act(signIn, click("Log off")).ok()
		c.act(briefly(obj{"type": "fill", "target": "Passphrase", "credential": "pw"})).fails("NOT_FOUND")
		c.act(briefly(obj{"type": "click", "selector": "button"})).fails("SELECTOR_COUNT")
		c.act(briefly(obj{"type": "wait", "target": "Sign out"})).fails("NOT_FOUND")
		c.call("tab_verify", obj{"timeout_ms": 0, "checks": []obj{{"kind": "visible", "target": "Sign out"}}}).fails("CHECK_FAILED")
		require(t, asked(), nil)
		s.saw("out")

		c.act(briefly(click("Sign out"))).ok().match(`step 1 click: chose \[\d+\] button "Log off" \(confidence 0.9\)`)
		s.saw("out")
		require(t, asked(), []string{"Sign out", "Phone", "«pw»"}, secret, "555-0100", "private draft", "Out of reach")

		think.Store(new(picking("Bob", 0.6)))
		c.act(click("Remove")).fails("AMBIGUOUS_TARGET").match(`best guess is \[\d+\] button "Remove" in "Bob" \(confidence 0.6\), below min_confidence 0.8`)
		s.saw()
		require(t, asked(), []string{"Ann", "Bob"}, "Log off")
		c.must("tab_act", obj{"actions": []obj{click("Remove")}, "min_confidence": 0.5})
		s.saw("Bob")
		exportSession(c).hasSteps(`{fill,target:Password,credential:pw}`, `{click,target:Log off}`, `{click,target:Log off,timeout_ms:300}`, `{click,target:Remove in Bob}`)

		think.Store(new(func(r standin.Request) standin.Reply {
			s.trigger("recycle")
			return picking("Bob", 1)(r)
		}))
		c.act(click("Remove")).fails("STALE_REFERENCE")
		answer(standin.Reply{Text: "The second, I think."})
		c.act(click("Remove")).fails("AMBIGUOUS_TARGET").has("The chooser failed")
		s.saw()
	})
}

func TestASessionProbesCodexOnceToComposeAndOnceToChoose(t *testing.T) {
	t.Parallel()
	s, runs := newSite(t), filepath.Join(t.TempDir(), "runs")
	model := standin.Start(t, "codex", func(r standin.Request) standin.Reply {
		if r.Candidates != nil {
			return standin.Reply{Choice: &standin.Choice{Index: 0, Confidence: 1}}
		}
		return standin.Reply{Text: "Hello"}
	})
	model.Command = standin.Script(t, `echo "$1" >> '`+runs+`'; exec '`+model.Command+`' "$@"`)
	c := start(t, append(model.Flags(), "--config", configFile(t, `{"version": 1, "chooser": {"kind": "provider"}}`, nil))...)
	c.open(s.page(`<input aria-label=Reply><p>Ann <button>Remove</button><p>Bob <button>Remove</button>`))

	for range 2 {
		c.act(obj{"type": "fill", "target": "Reply", "compose": "Greet"}, click("Remove")).ok()
	}

	log, err := os.ReadFile(runs)
	if err != nil || strings.Count(string(log), "features") != 2 || strings.Count(string(log), "exec") != 4 {
		t.Errorf("Codex was run for:\n%s%v", log, err)
	}
}
