package catalog

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
	"github.com/tabrein/tabrein/supervisor/internal/session"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

// rig is a catalog with real workers and a real browser, and a server for one page.
type rig struct {
	*Catalog
	url string

	mu   sync.Mutex
	html string
	seen []string
}

const rigPrelude = `<!doctype html><link rel=icon href="data:,"><script>
function saw(x) { const r = new XMLHttpRequest(); r.open('POST', '/saw', false); r.send(x); }
addEventListener('submit', e => { e.preventDefault(); saw('submit'); });
</script>`

func newRig(t *testing.T) *rig {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	settings, err := config.Load(config.Flags{StateDir: t.TempDir()})
	r := &rig{}
	if err == nil {
		r.Catalog, err = New(settings, "", nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		r.mu.Lock()
		defer r.mu.Unlock()
		if req.URL.Path == "/saw" {
			r.seen = append(r.seen, string(body))
		} else {
			_, _ = io.WriteString(w, rigPrelude+r.html)
		}
	}))
	t.Cleanup(func() {
		_ = r.Close()
		server.Close()
	})
	r.url = server.URL
	return r
}

func (r *rig) call(t *testing.T, name, args string, hook func(context.Context, protocol.Mutation) error) tools.Reply {
	return r.Admit(name, []byte(args)).Run(t.Context(), Options{Text: true, BeforeMutation: hook})
}

func (r *rig) show(t *testing.T, html string) {
	t.Helper()
	r.mu.Lock()
	r.html, r.seen = html, nil
	r.mu.Unlock()
	if reply := r.call(t, "tab_open", `{"session_id":"main","url":"`+r.url+`"}`, nil); reply.Err != nil {
		t.Fatal(reply.Text.String())
	}
}

func (r *rig) saw() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.seen)
}

func spoken(m protocol.Mutation) string {
	text := strings.Join(strings.Fields(fmt.Sprint(m.Type, " ", m.Key, " ", m.Role, " ", m.Name)), " ")
	if m.Form != nil {
		text += " +form"
	}
	return text
}

func TestMutationsAreAnnounced(t *testing.T) {
	r := newRig(t)
	const shop = `<button style="position:fixed;left:0;top:0;width:80px;height:30px" onclick="saw('wipe')"><b>Wipe</b></button>
		<form method=post action="/pay?token=1" aria-label=Checkout style="margin-top:40px" oninput="saw('input')">
		<label>Card <input name=action autocomplete=cc-number value=4242 autofocus></label><input type=hidden name=csrf value=4242>
		<label id=gift>Gift <input type=checkbox></label><label>Size <select><option>S<option>M</select></label>
		<textarea aria-label=Note></textarea><button><span id=word>Pay</span></button></form>`

	for action, want := range map[string]string{
		`{"type":"click","target":"Pay"}`:                  "click button Pay +form",
		`{"type":"click","selector":"#word"}`:              "click button Pay +form",
		`{"type":"click","selector":"#gift"}`:              "click checkbox Gift",
		`{"type":"click_xy","x":40,"y":15}`:                "click_xy button Wipe",
		`{"type":"fill","target":"Card","value":"1"}`:      "fill textbox Card",
		`{"type":"type","target":"Card","value":"1\n"}`:    "type Enter button Pay +form",
		`{"type":"type","value":"1\n"}`:                    "type Enter button Pay +form",
		`{"type":"press","key":"Enter"}`:                   "press Enter button Pay +form",
		`{"type":"press","target":"Note","key":"Enter"}`:   "press Enter textbox Note",
		`{"type":"press","target":"Pay","key":"Space"}`:    "press Space button Pay +form",
		`{"type":"select","target":"Size","values":["M"]}`: "select combobox Size",
		`{"type":"check","target":"Gift"}`:                 "check checkbox Gift",
	} {
		t.Run(action, func(t *testing.T) {
			r.show(t, shop+`<script>document.querySelector('input').focus()</script>`)
			batch := `{"actions":[{"type":"hover","target":"Wipe"},` + action + `]}`
			var told []string
			refusal := error(fault.Errorf(fault.PolicyDenied, "Not now."))
			hook := func(_ context.Context, m protocol.Mutation) error {
				if raw, _ := json.Marshal(m.Form); m.Step != 1 || m.URL != r.url+"/" ||
					m.Form != nil && string(raw) != `{"Role":"form","Name":"Checkout","Method":"POST","Action":"`+r.url+
						`/pay","Submit":"Pay","Fields":[{"Type":"text","Name":"Card","Autocomplete":"cc-number"},`+
						`{"Type":"checkbox","Name":"Gift","Autocomplete":""},`+
						`{"Type":"select","Name":"Size","Autocomplete":""},{"Type":"textarea","Name":"Note","Autocomplete":""}]}` {
					t.Errorf("told %+v with %s", m, raw)
				}
				told = append(told, spoken(m))
				return refusal
			}
			if reply := r.call(t, "tab_act", batch, hook); !strings.Contains(reply.Text.String(), "(mutation none): POLICY_DENIED: Not now.") ||
				len(r.saw()) > 0 {
				t.Fatalf("refused, the server saw %q:\n%s", r.saw(), reply.Text.String())
			}
			refusal = nil
			if reply := r.call(t, "tab_act", batch, hook); reply.Err != nil || len(r.saw()) == 0 || !slices.Equal(told, []string{want, want}) {
				t.Fatalf("told %q, and the server saw %q:\n%s", told, r.saw(), reply.Text.String())
			}
		})
	}

	t.Run("keys that move on are announced where they arrive", func(t *testing.T) {
		r.show(t, `<input id=a aria-label=Name><button onclick="saw('send')">Send</button><script>a.focus()</script>`)
		var told []string
		reply := r.call(t, "tab_act", `{"actions":[{"type":"type","value":"Ann\t\n"}]}`, func(_ context.Context, m protocol.Mutation) error {
			if told = append(told, spoken(m)); m.Name == "Send" {
				return fault.Errorf(fault.PolicyDenied, "Not that.")
			}
			return nil
		})
		if !slices.Equal(told, []string{"type textbox Name", "type Enter button Send"}) || len(r.saw()) > 0 ||
			!strings.Contains(reply.Text.String(), "mutation done") {
			t.Errorf("told %q, and the server saw %q:\n%s", told, r.saw(), reply.Text.String())
		}
	})

	t.Run("every key of an announced text is typed", func(t *testing.T) {
		r.show(t, `<input id=a onchange="saw(value)"><input onchange="saw(value)"><button>End</button><script>a.focus()</script>`)
		reply := r.call(t, "tab_act", `{"actions":[{"type":"type","value":"hello\tworld\t"}]}`,
			func(context.Context, protocol.Mutation) error { return nil })
		if !slices.Equal(r.saw(), []string{"hello", "world"}) {
			t.Errorf("the server saw %q:\n%s", r.saw(), reply.Text.String())
		}
	})

	t.Run("a control that changes meanwhile is announced again, and no limit runs", func(t *testing.T) {
		r.show(t, `<button onclick="saw(this.textContent)">Keep</button><script>
			setInterval(async () => { if ((await (await fetch('/')).text()).endsWith('swap') &&
 !window.done) { done = document.querySelector('button').textContent = 'Delete'; saw('swapped'); } }, 20)</script>`)
		var told []string
		reply := r.call(t, "tab_act", `{"timeout_ms":3000,"actions":[{"type":"click","selector":"button","timeout_ms":1000}]}`,
			func(_ context.Context, m protocol.Mutation) error {
				if told = append(told, m.Name); len(told) == 1 {
					r.mu.Lock()
					r.html = "swap"
					r.mu.Unlock()
					for limits := time.Now().Add(3100 * time.Millisecond); len(r.saw()) == 0 || time.Now().Before(limits); {
						<-time.After(10 * time.Millisecond)
					}
				}
				return nil
			})
		if !slices.Equal(told, []string{"Keep", "Delete"}) || !slices.Equal(r.saw(), []string{"swapped", "Delete"}) {
			t.Errorf("told %q, and the server saw %q:\n%s", told, r.saw(), reply.Text.String())
		}
	})

	t.Run("a recording that is saved within a batch has its earlier steps", func(t *testing.T) {
		r.call(t, "tab_close", `{}`, nil)
		r.show(t, shop)
		var saved json.RawMessage
		r.call(t, "tab_act", `{"actions":[{"type":"click","ref":1},{"type":"click","target":"Pay"}]}`,
			func(context.Context, protocol.Mutation) error {
				saved = r.Pin("main").Recording()
				return nil
			})
		r.call(t, "tab_close", `{}`, nil)
		r.show(t, shop)
		if err := r.Pin("main").RestoreRecording(saved); err != nil {
			t.Fatal(err)
		}
		r.call(t, "tab_navigate", `{"action":"reload"}`, nil)
		scenario, err := r.Pin("main").Export(t.Context(), "resumed")
		if err != nil || !strings.Contains(string(scenario.JSON),
			"[\n    "+`{"type":"click","target":"Wipe"},`+"\n    "+`{"type":"reload"}`) {
			t.Errorf("%v\n%s", err, scenario.JSON)
		}
	})

	t.Run("a script that was refused does not bar a secret", func(t *testing.T) {
		r.show(t, `<input type=password aria-label=Password>`)
		asked := 0
		refuse := func(context.Context, protocol.Mutation) error {
			asked++
			return fault.Errorf(fault.PolicyDenied, "No.")
		}
		defer r.call(t, "tab_close", `{}`, nil)
		r.call(t, "tab_evaluate", `{"expression":"1"}`, refuse)
		const fill = `{"actions":[{"type":"fill","target":"Password","credential":"pw"}],"credentials":{"pw":"long-enough-1"}}`
		if reply := r.call(t, "tab_act", fill, nil); reply.Err != nil {
			t.Error(reply.Text.String())
		}
		if reply := r.call(t, "tab_evaluate", `{"expression":"1"}`, refuse); !strings.Contains(reply.Text.String(), "given a secret") ||
			asked != 1 {
			t.Errorf("asked %d times: %s", asked, reply.Text.String())
		}
	})

	t.Run("a page that opens with a dialog is recorded, whichever tool went there", func(t *testing.T) {
		r.show(t, ``)
		defer r.call(t, "tab_close", `{}`, nil)
		r.mu.Lock()
		r.html = `<script>confirm('Stay?')</script>`
		r.mu.Unlock()
		reply := r.call(t, "tab_open", `{"session_id":"main","url":"`+r.url+`/asks"}`, nil)
		scenario, err := r.Pin("main").Export(t.Context(), "")
		if !strings.HasPrefix(reply.Text.String(), "DIALOG_OPEN") || err != nil || !strings.Contains(string(scenario.JSON), "/asks") {
			t.Errorf("%s\n%v\n%s", reply.Text.String(), err, scenario.JSON)
		}
	})

	t.Run("dialogs and scripts", func(t *testing.T) {
		r.show(t, `<button onclick="saw(confirm('Delete it?'))">Go</button>`)
		var told []string
		refuse := func(_ context.Context, m protocol.Mutation) error {
			told = append(told, spoken(m))
			return fault.Errorf(fault.PolicyDenied, "No.")
		}
		r.call(t, "tab_evaluate", `{"expression":"saw('script')"}`, refuse)
		r.call(t, "tab_act", `{"actions":[{"type":"click","target":"Go"}]}`, nil)
		r.call(t, "tab_dialog", `{"action":"accept"}`, refuse)
		r.call(t, "tab_dialog", `{"action":"dismiss"}`, refuse)
		if !slices.Equal(told, []string{"evaluate", "dialog Delete it?"}) || !slices.Equal(r.saw(), []string{"false"}) {
			t.Errorf("told %q, and the server saw %q", told, r.saw())
		}
	})
}

func TestAToolWithoutTraitsIsOfTheMostDangerousKind(t *testing.T) {
	r := newRig(t)
	r.show(t, "<p>Hello")
	ran := 0
	define := func(spec tools.Spec) tools.Definition {
		return tools.Define(spec, func(context.Context, *session.Session, tools.ActArgs) (tools.Result, error) {
			ran++
			return nil, fault.Errorf(fault.ActionFailed, "It ran.")
		})
	}
	bare, reading := define(tools.Spec{Name: "tab_bare"}), define(tools.Spec{Name: "tab_reading", Effect: tools.Reads})
	r.tools = append(r.tools, bare, reading)
	refuse := func(context.Context, protocol.Mutation) error { return fault.Errorf(fault.PolicyDenied, "No.") }
	for name, safe := range map[string]bool{bare.Name: false, reading.Name: true} {
		run, before := r.Pin("main"), ran
		inRuns := slices.ContainsFunc(run.Tools(false), func(tool provider.Tool) bool { return tool.Name == name })
		inScripts := slices.ContainsFunc(r.forScript(r.pool).Tools(), func(d tools.Definition) bool { return d.Name == name })
		r.call(t, name, `{"actions":[{"type":"back"}]}`, refuse)
		if looks, unasked := run.Spec(name).Looks(), ran > before; inRuns != safe || inScripts != safe || looks != safe || unasked != safe {
			t.Errorf("%s: in runs %t, in scripts %t, only looks %t, ran without approval %t", name, inRuns, inScripts, looks, unasked)
		}
	}
}
