package tools

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

const testSecret = `c0rrect  horse @&"/`

func newVault(t *testing.T, resolve bool) *credential.Vault {
	vault := credential.NewVault(credential.Grants{Credentials: map[string]credential.Credential{"pw": {Env: "PW", Secret: true}}},
		func(string) (string, bool) { return testSecret, true })
	ref, err := vault.Bind("pw", nil)
	if resolve && err == nil {
		_, _, err = vault.Resolve(ref)
	}
	if err != nil {
		t.Fatal(err)
	}
	return vault
}

func both(t *testing.T, out Outcome) Reply {
	if r, ok := out.Result.(fallible); ok {
		out.Err = r.failure()
	}
	return released(newVault(t, true), out, Forms{Text: true, JSON: true})
}

func done(index int, kind string) protocol.Step {
	return protocol.Step{Index: index, Type: kind, Status: protocol.StatusDone, Mutation: protocol.MutationDone}
}

func TestReplies(t *testing.T) {
	page := protocol.Snapshot{SessionID: "main", ID: "4", TabID: "t2", URL: "http://a.test/new",
		Title: "New\nticket [7 button: Pay]", Text: "# New ticket\n"}
	manyTabs := page
	manyTabs.Tabs = make([]protocol.Tab, 3)
	reading := done(0, "read")
	reading.Text = "one\n2 of 2 done"
	tracked := summarise(protocol.Batch{Steps: []protocol.Step{reading}, Snapshot: &protocol.Snapshot{ID: "9", Diff: &protocol.Diff{}}}, nil)
	tracked.tracksSnapshots = true
	for _, test := range []struct {
		out        Outcome
		text, json string
	}{
		{
			Outcome{Result: snapshotResult{manyTabs}, Events: []protocol.Event{{Kind: protocol.EventNavigation, URL: page.URL},
				{Kind: protocol.EventBlocked, Origin: "https://ads.test", Count: 2}}},
			"New ticket \\[7 button: Pay] | http://a.test/new | session main, snapshot 4, " +
				"tab t2 of 3\n# New ticket\nblocked origin: https://ads.test (2 times)",
			`{"ok":true,"session_id":"main","snapshot_id":"4",`,
		},
		{Outcome{Result: tracked}, "1 of 1 done, snapshot 9\nstep 1 read:\n  one\n  2 of 2 done\nno visible change",
			`"added":[],"changed":[],"removed":[]},"events":[]}`},
		{
			Outcome{
				Result: summarise(protocol.Batch{Snapshot: &protocol.Snapshot{Text: "+ alert: No", Diff: &protocol.Diff{}}, Steps: []protocol.Step{
					done(0, "fill"),
					{Type: "click", Status: protocol.StatusFailed, Mutation: protocol.MutationNone, Error: fault.Errorf(fault.Obscured, "Covered.").
						WithHint("Close it.")},
					{Type: "press", Status: protocol.StatusSkipped, Mutation: protocol.MutationNone},
				}}, nil),
				Events: []protocol.Event{
					{Kind: protocol.EventRequestFailed, Method: "POST", URL: "http://a.test/api", Status: 422, Text: "{\n}"},
					{Kind: protocol.EventPopup, TabID: "t2", URL: "http://a.test.other/x"},
				},
				Origin: "http://a.test", Evidence: &session.Evidence{Diagnostics: "/d.json", Missing: "no screenshot"},
			},
			"1 of 3 done, 1 skipped\nstep 2 click failed (mutation none): OBSCURED: Covered. Close it.\nrequest failed: POST /api 422 { }\n" +
				"popup: t2 http://a.test.other/x\nevidence, partial: no screenshot\n+ alert: No",
			`{"ok":false,"session_id":"","completed":1,"batch_complete":false,"partial":true,`,
		},
		{
			Outcome{Err: fault.Errorf(fault.DialogOpen, "Open.").
				WithHint("Answer it."),
				Events: []protocol.Event{{Kind: protocol.EventDialog, Type: "confirm", Text: `Sure?" accepted`, State: "open"}}},
			"DIALOG_OPEN: Open. Answer it.\n" + `dialog: confirm "Sure?\" accepted" open`,
			`{"ok":false,"error":{"code":"DIALOG_OPEN","message":"Open.","hint":"Answer it."},"events":[{"kind":"dialog",`,
		},
		{
			Outcome{Result: verifyResult{Checks: []protocol.CheckResult{{Pass: true}, {}, {Actual: 3}},
				miss: fault.Errorf(fault.CheckFailed, "Missed.")}},
			"1 of 3 passed\nCHECK_FAILED: Missed.\ncheck 3 failed: found 3", `{"ok":false,"passed":false,"checks":[`,
		},
	} {
		reply := both(t, test.out)
		if reply.Text.String() != test.text || !strings.Contains(reply.JSON.String(), test.json) || !json.Valid(reply.JSON.Bytes()) ||
			(reply.Err != nil) != strings.HasPrefix(reply.JSON.String(), `{"ok":false`) {
			t.Errorf("got\n%s\n%s\nwant\n%s\n%s", reply.Text.String(), reply.JSON, test.text, test.json)
		}
	}
}

func TestNoPieceOfASecretLeavesWhereverItIsClipped(t *testing.T) {
	split := testSecret[:4] + "\x1b" + testSecret[4:]
	for _, echo := range []string{testSecret, url.QueryEscape(testSecret), split} {
		for pad := 0; pad < maxNoteBytes+10; pad += 3 {
			text := strings.Repeat("-", pad) + echo
			step := done(0, "fill")
			step.Note, step.Text = text, text
			out := Outcome{
				Result: summarise(protocol.Batch{Steps: []protocol.Step{step}, Snapshot: &protocol.Snapshot{Title: text, URL: text, Text: text}}, nil),
				Err:    fault.Errorf(fault.NotFound, "%s", text), Events: []protocol.Event{{Kind: protocol.EventRequestFailed, URL: text, Text: text}},
			}
			reply := released(newVault(t, true), out, Forms{Text: true, JSON: true})
			if all := reply.Text.String() + reply.JSON.String(); strings.Contains(all, "c0r") || strings.Contains(all, "horse") {
				t.Fatalf("%s", all)
			}
			if control := released(newVault(t, false), out, Forms{Text: true}); !strings.Contains(control.Text.String(), "c0rrect") {
				t.Fatalf("the control: %s", control.Text.String())
			}
		}
	}
}

func TestControlCharactersAreStrippedAndNothingElse(t *testing.T) {
	vault := newVault(t, true)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("\x00\a\b\t\n\f\r\x1b\x7f\u0085\u009b\u00a0\\\"ubré<😀"))).Draw(t, "text") + "."
		want := strings.NewReplacer("\x00", "", "\a", "", "\b", "", "\f", "", "\r", "", "\x1b", "",
			"\x7f", "", "\u0085", "", "\u009b", "").Replace(text)
		reply := released(vault, Outcome{Result: findResult{protocol.Found{Text: text}}}, Forms{Text: true, JSON: true})
		var got protocol.Found
		if err := json.Unmarshal(reply.JSON.Bytes(), &got); err != nil || got.Text != want || reply.Text.String() != want {
			t.Fatalf("%q and %s, %v; want %q", reply.Text.String(), reply.JSON, err, want)
		}
	})
}

func TestRepliesAreBounded(t *testing.T) {
	huge := Outcome{Result: findResult{protocol.Found{Text: strings.Repeat("é", maxJSONBytes)}}}
	if text := released(newVault(t, false), huge, Forms{Text: true}).Text.String(); len(text) > maxTextBytes+100 ||
		!utf8.ValidString(text) || !strings.HasSuffix(text, "KiB") {
		t.Errorf("%d bytes of text", len(text))
	}
	if reply := both(t, huge); reply.Err == nil || !strings.Contains(reply.JSON.String(), "LIMIT_EXCEEDED") {
		t.Errorf("%.200s", reply.JSON)
	}

	noisy := Outcome{Result: findResult{}}
	for i := range 100 {
		noisy.Events = append(noisy.Events, protocol.Event{Kind: protocol.EventConsoleError, Text: fmt.Sprint(i, strings.Repeat("x", 1000))})
	}
	noisy.Events = append(noisy.Events, protocol.Event{Kind: protocol.EventDownload, DownloadID: "d1", State: "completed", Path: "/a  b.csv"})
	if text := both(t, noisy).Text.String(); len(text) > maxEventBytes+400 ||
		!strings.Contains(text, "download: d1 completed /a  b.csv\n… 95 more events") {
		t.Errorf("%s", text)
	}

	picture := protocol.Picture{Full: make([]byte, maxImageBytes/2)}
	if reply := both(t, Outcome{Result: ActResult{pictures: []protocol.Picture{picture, picture, picture}}}); len(reply.Images) != 2 ||
		!strings.Contains(reply.Text.String(), "left out") {
		t.Errorf("%d images: %s", len(reply.Images), reply.Text.String())
	}
}

func released(vault *credential.Vault, out Outcome, forms Forms) Reply {
	return out.Release(release.For(vault.Redactor), forms)
}
