package recorder

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

func start() Start {
	return Start{URL: "https://app.test/", Viewport: protocol.Viewport{Width: 1280, Height: 720}}
}

func noSecrets() *credential.Vault { return credential.NewVault(credential.Grants{}, os.LookupEnv) }

func done(a protocol.Action, t protocol.Trace) Outcome {
	t.Acted = true
	result := protocol.Step{Status: protocol.StatusDone}
	return Outcome{Action: a, Trace: t, Result: result, IsLast: true, Origins: []string{"https://app.test"}}
}

func click(target string) Outcome {
	return done(protocol.Action{Type: "click", Element: protocol.Element{Target: target}}, protocol.Trace{})
}

func fill(value, password string) Outcome {
	return done(protocol.Action{Type: "fill", Element: protocol.Element{Target: "Field"}, Value: &value}, protocol.Trace{Password: password})
}

// exported returns the file without quotes or layout, and then its notes; or else the error.
func exported(r *Recorder) string {
	scenario, err := r.Export("test", start(), Place{}, noSecrets())
	if err != nil {
		return err.Error()
	}
	return strings.NewReplacer(`"`, "", " ", "", "\n", "").Replace(string(scenario.JSON)) + strings.Join(scenario.Notes, " ")
}

func TestExports(t *testing.T) {
	accept := protocol.DialogArgs{Action: "accept"}
	for want, record := range map[string]func(*Recorder){
		"url:about:blank,viewport:{width:1280,height:720}," +
			"step_timeout_ms:10000,steps:[{type:dialog,action:accept},{type:navigate,url:/}]": func(r *Recorder) {
			r.Dialog(accept, protocol.Effects{})
		},
		"Step 3 (dialog) cannot be exported": func(r *Recorder) {
			r.Action(click("Delete"))
			r.Dialog(accept, protocol.Effects{})
			r.Dialog(accept, protocol.Effects{})
		},
		"[{type:click,target:Pay},{type:tabs,action:wait_popup,as:popup2}," +
			"{type:tabs,action:switch,tab:popup2},{type:verify,checks:[{kind:title,value:Bank}]}]": func(r *Recorder) {
			r.Notice([]protocol.Event{{Kind: protocol.EventPopup, TabID: "t2", State: "followed"}})
			pay := click("Pay")
			pay.Action.Expect = &protocol.Check{Kind: "title", Value: new("Bank")}
			r.Action(pay)
		},
		"[{type:tabs,action:wait_popup,as:popup2},{type:tabs,action:wait_popup,as:popup3}," +
			"{type:tabs,action:close,tab:popup3}]": func(r *Recorder) {
			r.Notice([]protocol.Event{
				{Kind: protocol.EventPopup, TabID: "t2"}, {Kind: protocol.EventPopup, TabID: "t3"},
				{Kind: protocol.EventPopup, TabID: "t4"}, {Kind: protocol.EventTabClosed, TabID: "t2"},
			})
			r.Tab(protocol.TabsArgs{Action: "close"}, "t4")
		},
		"password_2:{env:TABREIN_SECRET_PASSWORD,origins:[https://app.test]}}," +
			"steps:[{type:fill,target:Field,credential:password_2},{type:fill,credential:password}]": func(r *Recorder) {
			r.Action(fill("typed-by-hand", protocol.PasswordReplaced))
			configured := done(protocol.Action{Type: "fill", Credential: "password"}, protocol.Trace{})
			configured.Source.Configured = true
			r.Action(configured)
		},
		"Step 1 (fill) cannot be exported: it holds a secret": func(r *Recorder) {
			r.Action(fill("I chose typed-by-hand", ""))
			r.Action(fill("typed-by-hand", protocol.PasswordReplaced))
		},
		"Step 1 (navigate) cannot be exported: it holds a secret": func(r *Recorder) {
			r.Start = &Start{URL: "https://app.test/?pw=typed-by-hand"}
			r.Action(fill("typed-by-hand", protocol.PasswordReplaced))
		},
		"Step 2 (navigate) cannot be exported: it holds a secret": func(r *Recorder) {
			r.Action(fill("typed by hand", protocol.PasswordReplaced))
			r.Navigation(protocol.NavigateArgs{Action: "goto", URL: "https://app.test/#pw=typed%20by%20hand"})
		},
		"Step 2 (click) cannot be exported: it holds a secret": func(r *Recorder) {
			r.Action(fill("typed-by-hand", protocol.PasswordReplaced))
			r.Action(click("Copy typed-by-hand"))
		},
		"credential:password},{type:click,target:Changepassword}]": func(r *Recorder) {
			r.Action(fill("password", protocol.PasswordReplaced))
			r.Action(click("Change password"))
		},
		`steps:[{type:type,value:\n}]`: func(r *Recorder) {
			r.Action(done(protocol.Action{Type: "type", Value: new("\n")}, protocol.Trace{Password: protocol.PasswordAppended}))
		},
		"Left out after step 1: a visible check": func(r *Recorder) {
			r.Action(click("Close"))
			r.Checks(protocol.VerifyArgs{Checks: []protocol.Check{{Kind: "visible", Not: true, Element: protocol.Element{Ref: "7"}}}}, nil, 0, 0)
		},
		"what came after step 1000 is missing": func(r *Recorder) {
			for range maxSteps + 1 {
				r.Action(click("Next"))
			}
		},
		"what came after step 5 is missing": func(r *Recorder) {
			for range 6 {
				r.Action(fill(strings.Repeat("x", 100_000), ""))
			}
			r.Action(click("Save"))
		},
	} {
		var r Recorder
		if record(&r); !strings.Contains(exported(&r), want) {
			t.Errorf("the export lacks %s:\n%.1000s", want, exported(&r))
		}
	}
}

func TestAnOperatorsKeyIsNotExported(t *testing.T) {
	const key = "sk-of-the-operator"
	vault := credential.NewVault(credential.Grants{}, func(string) (string, bool) { return key, true })
	if _, err := vault.Key("api_key", credential.Credential{Env: "KEY"}); err != nil {
		t.Fatal(err)
	}
	var r Recorder
	r.Action(click("Copy " + key))
	if scenario, err := r.Export("test", start(), Place{}, vault); !fault.HasCode(err, fault.UnsupportedFlow) {
		t.Errorf("got %v:\n%s", err, scenario.JSON)
	}
}

func TestAFullRecordingStopsGrowing(t *testing.T) {
	var r Recorder
	for range maxSteps + 1 {
		r.Action(click("Next"))
	}
	before := r.Save(start(), noSecrets())
	r.Action(fill("typed-by-hand", protocol.PasswordReplaced))
	if after := r.Save(start(), noSecrets()); len(after) != len(before) {
		t.Errorf("it grew from %d bytes to %d", len(before), len(after))
	}
}

func TestAStoredRecordingGoesOn(t *testing.T) {
	sample, err := os.ReadFile("testdata/recording-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	var first Recorder
	first.Action(fill("typed-by-hand", protocol.PasswordReplaced))
	first.Tab(protocol.TabsArgs{Action: "new"}, "t7")
	first.Begin("click")
	saved := first.Save(start(), noSecrets())
	if strings.Contains(string(saved), "typed-by-hand") {
		t.Errorf("the password is in %s", saved)
	}

	for _, raw := range []json.RawMessage{sample, saved} {
		var r Recorder
		r.Tab(protocol.TabsArgs{Action: "new"}, "t2")
		if err := r.Restore(raw); err != nil {
			t.Fatal(err)
		}
		r.Tab(protocol.TabsArgs{Action: "close"}, "t2")
		const want = "steps:[{type:fill,target:Field,credential:password},{type:tabs,action:new,as:tab2},{type:tabs,action:close,tab:tab2}]}" +
			"Left out after step 2: a click that was under way"
		if got := exported(&r); !strings.Contains(got, want) || !strings.Contains(got, "env:TABREIN_SECRET_PASSWORD") {
			t.Errorf("the export is %s", got)
		}
	}

	for raw, want := range map[string]string{
		`{"version":2,"entries":7}`: "newer Tabrein", `{"version":1}`: "damaged", string(sample[:100]): "damaged",
	} {
		if err := new(Recorder).Restore(json.RawMessage(raw)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", raw, err)
		}
	}
}
