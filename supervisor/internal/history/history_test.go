package history

import (
	"context"
	"fmt"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tabrein/tabrein/artifacts"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
)

func cleanerAfter(values ...string) *cleaner {
	c := &cleaner{filter: release.For(redact.New())}
	for _, value := range values {
		c.typed.add(value)
	}
	return c
}

func TestEchoesOfTypedValuesAreHidden(t *testing.T) {
	for _, c := range []struct{ typed, text, want string }{
		{"Ada Lovelace", "Saved ADA LOVELACE.", "Saved «typed»."},
		{"Ada Lovelace", "Hello, Ada!", "Hello, «typed»!"},
		{"Crème brûlée", "no /creme-brulee here", "no /«typed» here"},
		{"Crème brûlée", "bad Cr%C3%A8me+br%C3%BBl%C3%A9e", "bad «typed»"},
		{"Zoë", `{"name":"Zo\u00eb"}`, `{"name":"«typed»"}`},
		{"one\ntwo", `got "one\ntwo"`, `got "«typed»"`},
		{"5551234567", "Call (555) 123-4567 now", "Call («typed» now"},
		{"4242 4242 4242 1881", "Card ending 1881", "Card ending «typed»"},
		{"4242424242421881", "Card ending 1881", "Card ending «typed»"},
		{"An unforgettable title", "Saved An unforgett…", "Saved «typed»…"},
		{"zebra", "made user_zebra7", "made user_«typed»"},
		{"東京タワー", "「東京タワー」を保存", "「«typed»」を保存"},
		{"7", "Item 7 of 70", "Item «typed» of 70"},
		{"x", "GET /find?q=anything failed", "GET /find?… failed"},
		{"com", "at https://u:p@example.com/a?b=c#d now", "at https://example.com/a?…#… now"},
		{"Ada", "Nothing of it", "Nothing of it"},
	} {
		if got := cleanerAfter(c.typed).text(c.text); got != c.want {
			t.Errorf("after %q, %q became %q, want %q", c.typed, c.text, got, c.want)
		}
	}
}

func TestATypedSentenceDoesNotHideTheControlsThatShareItsWords(t *testing.T) {
	c := cleanerAfter("Please save the date, code 90210", "Buy milk")
	for name, want := range map[string]string{
		"Save": "Save", "Delete in Buy milk": "Delete in «typed»", "Edit in Please save the da…": "Edit in «typed»…", "90210": "«typed»",
	} {
		if got := c.name(name); got != want {
			t.Errorf("%q became %q, want %q", name, got, want)
		}
	}
}

func TestNoValueSurvivesInAnyField(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// The letters are none of those around the value.
		value := rapid.StringMatching(`[qzжλ7]{2,12}([ /&"\n-][qzжλ7]{1,9}){0,3}`).Draw(t, "value")
		echo := rapid.SampledFrom([]func(string) string{strings.ToUpper, url.QueryEscape, url.PathEscape, strconv.Quote, strconv.QuoteToASCII}).
			Draw(t, "echo")(value)
		c := cleanerAfter(value)
		address := "http://a/" + url.PathEscape(value) + "?b=" + echo
		for _, got := range []string{c.text("it is " + echo + "."), c.address(address), c.name(value)} {
			if strings.ContainsAny(strings.ToLower(got), "qzжλ7%") {
				t.Fatalf("%q is in %q", value, got)
			}
		}
	})
}

func TestAddressesKeepOnlyWhereTheyAre(t *testing.T) {
	for address, want := range map[string]string{
		"https://a.example/orders/12":                     "https://a.example/orders/12",
		"https://a.example/?":                             "https://a.example/",
		"localhost:3000/find?ada":                         "localhost:3000/find?…",
		"https://a.example/#/orders/12?q=1":               "https://a.example/#/orders/12?…",
		"https://a.example/#access_token=1":               "https://a.example/#…",
		"https://a.example/reset/9f8e7d6c5b4a39281706f5e": "https://a.example/reset/«hidden»",
		"data:text/html,<p>hi":                            "data:…",
		"about:blank":                                     "about:blank",
	} {
		if got := cleanerAfter().address(address); got != want {
			t.Errorf("%s became %s, want %s", address, got, want)
		}
	}
}

func TestNoBodyIsKept(t *testing.T) {
	c := cleanerAfter()
	got := fmt.Sprint(c.events([]protocol.Event{
		{Kind: protocol.EventWrite, Method: "POST", URL: "http://a/b", State: "held", Text: "body"},
		{Kind: protocol.EventRequestFailed, Status: 422, Text: "body"}, {Kind: protocol.EventClipboard, Text: "body"},
		{Kind: "new", Text: "body"}, {Kind: protocol.EventRequestFailed, Text: "net::ERR_FAILED"},
	}), c.failure(fault.Errorf(fault.WriteHeld, "POST /b body was not sent."), Request{}))
	const want = "[write: http://a/b POST held request failed: 422 clipboard: new: request failed: net::ERR_FAILED] " +
		"WRITE_HELD: The write was not sent."
	if got != want {
		t.Errorf("got %q", got)
	}
}

func TestWhenTooMuchWasTypedNoTextIsKept(t *testing.T) {
	var long strings.Builder
	for i := range maxPieces / 4 {
		long.WriteString(strconv.Itoa(i))
	}
	if got := cleanerAfter(long.String(), "late value").text("a late value"); got != typedMark {
		t.Errorf("got %q", got)
	}
}

type rig struct {
	*Log
	store  *artifacts.Store
	folder *artifacts.Folder
}

func newRig(t testing.TB, goal string) rig {
	store, err := artifacts.OpenSessions(t.TempDir(), 0)
	if err != nil {
		t.Fatal(err)
	}
	folder := store.Folder("main")
	t.Cleanup(func() { _ = folder.Close() })
	return rig{Begin(Start{Name: "main", Goal: goal, Folder: folder, Filter: release.For(redact.New())}), store, folder}
}

func (r rig) read(t *testing.T) Session {
	t.Helper()
	folders, _ := r.store.Sessions()
	s, err := Find(folders, "main")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func outcomes(s Session) (all string) {
	for _, step := range s.Steps {
		all += fmt.Sprintf("%d %s, ", step.N, step.Outcome)
	}
	return strings.TrimSuffix(all, ", ")
}

func clicks(n int) (requests []Request) {
	for range n {
		requests = append(requests, Request{Action: "click", Target: "Save"})
	}
	return requests
}

func TestKeysPressedOneByOneAreAValue(t *testing.T) {
	r := newRig(t, "")
	for _, key := range "adahunter2" {
		r.Typed(string(key))
	}
	r.Note("said", "Ada has hunter2")
	if got := r.read(t).Steps[0].Detail; got != "«typed» has «typed»" {
		t.Errorf("got %q", got)
	}
}

func TestABatchThatWasRefusedOrLostSaysSo(t *testing.T) {
	r := newRig(t, "")
	r.Call(clicks(3), time.Now(), true).End(fault.Errorf(fault.OriginBlocked, "No.").InStep(1), nil, "")
	lost := r.Call(clicks(2), time.Now(), true)
	lost.LoseTrack()
	lost.End(fault.Errorf(fault.SessionClosed, "Gone."), nil, "")
	s := r.read(t)
	if got := outcomes(s); got != "1 skipped, 2 failed, 3 skipped, 4 unknown, 5 unknown" || s.Failed != 2 || s.Steps[1].Error == nil {
		t.Errorf("got %s, %+v", got, s)
	}
}

func TestAFollowerGetsWhatChangedAndHoldsNothingUp(t *testing.T) {
	r := newRig(t, "Tidy up")
	r.Note("take_over", "")
	ctx, cancel := context.WithCancel(t.Context())
	next, stop := iter.Pull(r.Follow(ctx))
	defer stop()
	want := func(steps string) {
		t.Helper()
		if s, _ := next(); outcomes(s) != steps || s.Goal != "Tidy up" {
			t.Fatalf("got %s, want %s", outcomes(s), steps)
		}
	}
	want("1 done")
	call := r.Call(clicks(2), time.Now(), true)
	want("2 running, 3 waiting")
	call.Progress(1)
	want("2 done, 3 running")
	for range 2 * maxRecent {
		r.Note("note", "")
	}
	call.End(nil, nil, "")
	if s, _ := next(); len(s.Steps) != maxRecent || s.Steps[0].N != 2 || s.Steps[1].Outcome != Done {
		t.Errorf("got %s", outcomes(s))
	}
	cancel()
	if _, more := next(); more || r.IsFollowed() {
		t.Error("it still follows")
	}
}

func TestALongHistoryDropsItsStartAndKeepsItsGoal(t *testing.T) {
	r := newRig(t, "Keep going")
	r.Note("first", "")
	filler := []byte(strings.Repeat(" ", summaryEvery))
	for range 2 * artifacts.MaxLogBytes / summaryEvery {
		if err := r.folder.Append(artifacts.HistoryFile, filler); err != nil {
			t.Fatal(err)
		}
		r.file.sinceSummary += len(filler)
		r.Note("more", "")
	}
	if s := r.read(t); s.Goal != "Keep going" || s.Dropped() == 0 || s.Count != 33 || s.Steps[len(s.Steps)-1].N != 33 {
		t.Errorf("got %+v", s)
	}
}

const sample = "testdata/20270101T101500Z_main_SAMPLE22"

func TestTheSampleOfVersion1IsRead(t *testing.T) {
	s, err := Read(artifacts.Session{ID: "sample22", Path: sample})
	if err != nil || outcomes(s) != "1 done, 2 done, 3 failed" || s.Goal != "Refund order 2777" || s.Via != "mcp" || s.State != Lost {
		t.Fatalf("got %+v, %v", s, err)
	}
	step := s.Steps[2]
	got := fmt.Sprint(s.Steps[1], "; ", step.Error, "; ", step.Events, "; ", step.URL, " ", step.MS, " ", s.Failed)
	const want = `fill "Reason"; DISABLED: button "Refund" is disabled.; [request failed: https://shop.example/api/limits GET 500]; ` +
		`https://shop.example/orders?… 2040 1`
	if got != want {
		t.Errorf("got %s", got)
	}
}

func TestAFileCutAnywhereIsReadAndANewerOneIsNamed(t *testing.T) {
	whole, err := os.ReadFile(filepath.Join(sample, artifacts.HistoryFile))
	if err != nil {
		t.Fatal(err)
	}
	folder := artifacts.Session{Path: t.TempDir()}
	read := func(data []byte) (Session, error) {
		if err := os.WriteFile(filepath.Join(folder.Path, artifacts.HistoryFile), data, 0o600); err != nil {
			t.Fatal(err)
		}
		return Read(folder)
	}
	for end := strings.IndexByte(string(whole), '\n'); end < len(whole)-1; end += 13 {
		if s, err := read(whole[:end]); err != nil || s.State != Killed || strings.Contains(outcomes(s), "ing") {
			t.Fatalf("cut at %d: %+v, %v", end, s, err)
		}
	}
	if _, err := read([]byte(`{"version":2,"steps":"other"}`)); err == nil || !strings.Contains(err.Error(), "Update Tabrein") {
		t.Errorf("got %v", err)
	}
}

// BenchmarkCall is all that a batch of a fill and a click spends on its history.
func BenchmarkCall(b *testing.B) {
	r := newRig(b, "Sign in and refund an order")
	for b.Loop() {
		call := r.Call([]Request{
			{Action: "fill", Target: "Email", Values: []string{"ada@example.com"}, HasValue: true}, {Action: "click", Target: "@12"},
		}, time.Now(), true)
		call.Settle(0, Result{Outcome: Done})
		call.Settle(1, Result{Outcome: Done, Target: "Refund in ORD-2777"})
		call.End(nil, []protocol.Event{{Kind: protocol.EventTransient, Text: "Saved"}}, "https://shop.example/orders/12?tab=all")
	}
}
