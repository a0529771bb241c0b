package scenarios_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
	"github.com/tabrein/tabrein/internal/standin"
)

func TestComposeAndChooseInABatch(t *testing.T) {
	t.Parallel()
	const secret = "correct-horse-battery"
	s, outside := NewSite(t), NewSite(t)
	var think atomic.Pointer[func(standin.Request) standin.Reply]
	model := standin.Start(t, "openai-compatible", func(r standin.Request) standin.Reply { return (*think.Load())(r) })
	answer := func(reply standin.Reply) { think.Store(new(func(standin.Request) standin.Reply { return reply })) }
	picking := func(words string, confidence float64) func(standin.Request) standin.Reply {
		return func(r standin.Request) standin.Reply {
			index := slices.IndexFunc(r.Candidates, func(c string) bool { return strings.Contains(c, words) })
			return standin.Reply{Choice: &standin.Choice{Index: index, Confidence: confidence}}
		}
	}
	settings := ConfigFile(t, `{"version": 1, "chooser": {"kind": "provider"}}`, nil)
	c := Start(t, append(model.Flags(), "env:"+model.Env()[0], "env:PW="+secret, "--credential", "pw=env:PW@"+s.URL,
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
	url := s.Page(`<title>Desk</title><p>The printer is jammed.</p><p id=echo></p>
		<input type=password aria-label=Password oninput="echo.textContent = link.textContent = value"><a id=link href=/x>x</a>
		<input aria-label=PIN onfocus="type = 'password'" oninput="saw('pin')">
		<label>Reply <textarea maxlength=50 oninput="saw(value)"></textarea></label>
		<ul><li>Ann <input aria-label=Phone value=555-0100> <button onclick="saw('Ann')">Remove</button>
		<li><b id=bob>Bob</b> <div contenteditable>private draft</div> <button onclick="saw('Bob')">Remove</button></ul>
		<button onclick="saw('out')">Log off</button><iframe src="` + outside.Page(`<button>Out of reach</button>`) + `"></iframe>
		<script>when('recycle', () => { bob.textContent = 'Cy'; })</script>`)
	compose := func(target string) Obj { return Obj{"type": "fill", "target": target, "compose": "Apologise"} }
	signIn := Obj{"type": "fill", "target": "Password", "credential": "pw"}

	InTurn(t, c, s, "compose", func(t *testing.T) {
		c.Open(url)
		answer(standin.Reply{Text: "Sorry, we are on it."})
		c.Act(signIn, compose("Reply")).OK().Has(`step 2 fill: wrote "Sorry, we are on it."`)
		s.Saw("Sorry, we are on it.")
		require(t, asked(), []string{"Apologise", "printer is jammed", "«pw»", `max_length\":50`}, secret, "Out of reach")
		exportSession(c).hasSteps(`{fill,target:Password,credential:pw}`, `{fill,target:Reply,value:Sorry, we are on it.}`)

		for _, field := range []string{"Password", "PIN"} {
			c.Act(compose(field)).Fails("POLICY_DENIED").Has("mutation none")
		}
		require(t, asked(), nil)
		answer(standin.Reply{Text: "No.", Refusal: true})
		c.Act(compose("Reply")).Fails("PROVIDER_FAILED").Has("mutation none")
		s.Saw()
		asked()
	})

	InTurn(t, c, s, "choose", func(t *testing.T) {
		c.Open(url)
		think.Store(new(picking("Log off", 0.9)))
		c.Act(signIn, Click("Log off")).OK()
		c.Act(Briefly(Obj{"type": "fill", "target": "Passphrase", "credential": "pw"})).Fails("NOT_FOUND")
		c.Act(Briefly(Obj{"type": "click", "selector": "button"})).Fails("SELECTOR_COUNT")
		c.Act(Briefly(Obj{"type": "wait", "target": "Sign out"})).Fails("NOT_FOUND")
		c.Call("tab_verify", Obj{"timeout_ms": 0, "checks": []Obj{{"kind": "visible", "target": "Sign out"}}}).Fails("CHECK_FAILED")
		require(t, asked(), nil)
		s.Saw("out")

		c.Act(Briefly(Click("Sign out"))).OK().Match(`step 1 click: chose \[\d+\] button "Log off" \(confidence 0.9\)`)
		s.Saw("out")
		require(t, asked(), []string{"Sign out", "Phone", "«pw»"}, secret, "555-0100", "private draft", "Out of reach")

		think.Store(new(picking("Bob", 0.6)))
		c.Act(Click("Remove")).Fails("AMBIGUOUS_TARGET").
			Match(`best guess is \[\d+\] button "Remove" in "Bob" \(confidence 0.6\), below min_confidence 0.8`)
		s.Saw()
		require(t, asked(), []string{"Ann", "Bob"}, "Log off")
		c.Must("tab_act", Obj{"actions": []Obj{Click("Remove")}, "min_confidence": 0.5})
		s.Saw("Bob")
		exportSession(c).hasSteps(`{fill,target:Password,credential:pw}`, `{click,target:Log off}`,
			`{click,target:Log off}`, `{click,target:Remove in Bob}`)

		think.Store(new(func(r standin.Request) standin.Reply {
			s.Trigger("recycle")
			return picking("Bob", 1)(r)
		}))
		c.Act(Click("Remove")).Fails("STALE_REFERENCE")
		answer(standin.Reply{Text: "The second, I think."})
		c.Act(Click("Remove")).Fails("AMBIGUOUS_TARGET").Has("The chooser failed")
		s.Saw()
	})
}

func TestASessionProbesCodexOnceToComposeAndOnceToChoose(t *testing.T) {
	t.Parallel()
	s, runs := NewSite(t), filepath.Join(t.TempDir(), "runs")
	model := standin.Start(t, "codex", func(r standin.Request) standin.Reply {
		if r.Candidates != nil {
			return standin.Reply{Choice: &standin.Choice{Index: 0, Confidence: 1}}
		}
		return standin.Reply{Text: "Hello"}
	})
	model.Command = standin.Script(t, `echo "$1" >> '`+runs+`'; exec '`+model.Command+`' "$@"`)
	c := Start(t, append(model.Flags(), "--config", ConfigFile(t, `{"version": 1, "chooser": {"kind": "provider"}}`, nil))...)
	c.Open(s.Page(`<input aria-label=Reply><p>Ann <button>Remove</button><p>Bob <button>Remove</button>`))

	for range 2 {
		c.Act(Obj{"type": "fill", "target": "Reply", "compose": "Greet"}, Click("Remove")).OK()
	}

	log, err := os.ReadFile(runs)
	if err != nil || strings.Count(string(log), "features") != 2 || strings.Count(string(log), "exec") != 4 {
		t.Errorf("Codex was run for:\n%s%v", log, err)
	}
}
