package session

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/session/batch"
)

const testPassword = "c0rrect-horse"

func newPool(t *testing.T, change func(*config.Settings)) *Pool {
	t.Helper()
	t.Setenv("APP_PASSWORD", testPassword)
	settings := must(config.Load(config.Flags{StateDir: filepath.Join(t.TempDir(), "state"), Credentials: []string{"pw=env:APP_PASSWORD"}}))
	if change != nil {
		change(&settings)
	}
	p := must(NewPool(settings, ""))
	t.Cleanup(func() {
		if err := p.Close(); err != nil {
			t.Error(err)
		}
	})
	return p
}

func serve(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/broken" {
			panic(http.ErrAbortHandler)
		}
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: "plain-cookie-value"})
		fmt.Fprint(w, `<!doctype html>page text <input id=password type=password> <input id=file type=file>`)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

type unobserved struct{}

func (unobserved) Opened(*Session)                  {}
func (unobserved) Ended(*fault.Error)               {}
func (unobserved) BeginCall(string)                 {}
func (unobserved) Notice([]protocol.Event)          {}
func (unobserved) Navigation(protocol.NavigateArgs) {}

// during runs use in a turn of its own.
func during(t *testing.T, p *Pool, name string, intent Intent, use func(*Turn) error) error {
	turn, err := p.Queue(name, intent)
	if err != nil {
		return err
	}
	defer turn.Done()
	if err := turn.Wait(t.Context()); err != nil {
		return err
	}
	err = use(turn)
	turn.Audit("test", err, 0)
	return err
}

func tryOpen(t *testing.T, p *Pool, name, url string, setup Setup) (s *Session, err error) {
	setup.Observer = unobserved{}
	err = during(t, p, name, Open, func(turn *Turn) error {
		if _, err := turn.Open(t.Context(), setup, url); err != nil {
			return err
		}
		s, err = turn.Session()
		return err
	})
	return s, err
}

func open(t *testing.T, p *Pool, name, url string) *Session {
	t.Helper()
	s, err := tryOpen(t, p, name, url, Setup{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func look(t *testing.T, p *Pool, name string) error {
	return during(t, p, name, Use, func(turn *Turn) error {
		s, err := turn.Session()
		if err == nil {
			_, err = Ask(t.Context(), s, protocol.OpSnapshot, protocol.SnapshotArgs{})
		}
		return err
	})
}

func wantError(t *testing.T, err error, code fault.Code, words string) {
	t.Helper()
	if !fault.HasCode(err, code) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v; want %s with %q", err, code, words)
	}
}

func wantNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

func gone(pid int) bool { return errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }

func read(expression string) protocol.Action {
	return protocol.Action{Type: "read", Element: protocol.Element{Selector: expression}}
}

func batchOf(actions ...protocol.Action) batch.Batch {
	return batch.Batch{Args: protocol.ActArgs{Actions: actions, TimeoutMS: 30_000}, Record: func(batch.Outcome) {}, OnUnknown: func() {}}
}

func TestSessionsAreNamedChosenAndReused(t *testing.T) {
	p, url := newPool(t, func(s *config.Settings) { s.MaxSessions = 2 }), serve(t)
	wantError(t, look(t, p, ""), fault.SessionNotFound, "tab_open")
	first := open(t, p, "", url)
	wantNoError(t, look(t, p, ""))
	if second := open(t, p, "", ""); first.Name() != "main" || second.Name() != "s2" || second.browser != first.browser {
		t.Errorf("sessions %s and %s", first.Name(), second.Name())
	}
	wantError(t, look(t, p, ""), fault.InvalidArgument, "main, s2")
	wantError(t, look(t, p, "mian"), fault.SessionNotFound, "main")
	wantError(t, look(t, p, "../x"), fault.InvalidArgument, "session_id")
	_, err := tryOpen(t, p, "third", "", Setup{})
	wantError(t, err, fault.LimitExceeded, "--max-sessions")

	if again, err := tryOpen(t, p, "main", url, Setup{Dialogs: "ask"}); again != first {
		t.Errorf("the session was not reused: %v", err)
	}
	_, err = tryOpen(t, p, "main", url, Setup{ColorScheme: "dark"})
	wantError(t, err, fault.InvalidArgument, "color_scheme")

	wantNoError(t, during(t, p, "main", Close, (*Turn).Close))
	wantError(t, look(t, p, "main"), fault.SessionNotFound, "main")
	if !gone(first.instance.Worker.Pid()) {
		t.Error("its worker is still there")
	}
	open(t, p, "third", "")
}

func TestTurnsComeInOrderAndACancelledOneIsPassedOver(t *testing.T) {
	p := newPool(t, nil)
	head := must(p.Queue("a", Open))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	var order []int
	var calls sync.WaitGroup
	for i := range 20 {
		turn := must(p.Queue("", Use))
		if i%2 == 1 {
			wantError(t, turn.Wait(cancelled), fault.Cancelled, "")
			turn.Done()
			continue
		}
		calls.Go(func() {
			defer turn.Done()
			wantNoError(t, turn.Wait(t.Context()))
			order = append(order, i)
		})
	}
	// Another session does not wait for this one.
	wantNoError(t, during(t, p, "b", Open, func(*Turn) error { return nil }))
	head.Done()
	calls.Wait()
	if fmt.Sprint(order) != "[0 2 4 6 8 10 12 14 16 18]" || len(p.slots) > 0 {
		t.Errorf("order %v, %d slots left", order, len(p.slots))
	}
}

func TestAddressesAreJudgedBeforeAnythingStarts(t *testing.T) {
	p := newPool(t, func(s *config.Settings) {
		s.Policy.Allowed = *must(config.ParseAllowedOrigins([]string{"https://app.test"}))
	})
	for url, code := range map[string]fault.Code{
		"file:///etc/hosts": fault.PolicyDenied, "JavaScript:1": fault.PolicyDenied, "data:text/html,x": fault.PolicyDenied,
		"view-source:https://app.test": fault.PolicyDenied, "blob:https://app.test/1": fault.PolicyDenied,
		"chrome://version":         fault.PolicyDenied,
		"https://user:pw@app.test": fault.PolicyDenied, "https://": fault.InvalidArgument, "two words": fault.InvalidArgument,
		"app.test:99999": fault.InvalidArgument, "http://app.test": fault.OriginBlocked, "other.test/a": fault.OriginBlocked,
	} {
		_, err := tryOpen(t, p, "", url, Setup{})
		wantError(t, err, code, "")
	}
	_, err := tryOpen(t, p, "", "", Setup{AllowedOrigins: must(config.ParseAllowedOrigins([]string{"*"}))})
	wantError(t, err, fault.PolicyDenied, "narrow")
	if status := p.Status(); status.Browser.Running || len(status.Sessions) > 0 {
		t.Errorf("%+v", status)
	}
}

func TestFailedOpenLeavesNoSession(t *testing.T) {
	p := newPool(t, nil)
	_, err := tryOpen(t, p, "", serve(t)+"/broken", Setup{})
	if wantError(t, err, fault.NavigationFailed, "No session"); len(p.Status().Sessions) > 0 {
		t.Errorf("%+v", p.Status())
	}

	strict := newPool(t, func(s *config.Settings) { s.RequireConfinement = true })
	_, err = tryOpen(t, strict, "", "", Setup{})
	wantError(t, err, fault.PolicyDenied, "--require-confinement")

	broken := newPool(t, func(s *config.Settings) { s.Browser.ExecutablePath = "/usr/bin/false" })
	_, err = tryOpen(t, broken, "", "", Setup{})
	wantError(t, err, fault.BrowserUnavailable, "exit status 1")
}

func TestLostSessionSaysWhyAndIsNotSilentlyReplaced(t *testing.T) {
	p, url := newPool(t, nil), serve(t)
	victim, bystander := open(t, p, "victim", url), open(t, p, "bystander", url)

	wantNoError(t, syscall.Kill(victim.instance.Worker.Pid(), syscall.SIGKILL))
	wantError(t, look(t, p, "victim"), fault.SessionClosed, "worker ended (signal: killed)")
	wantError(t, look(t, p, "victim"), fault.SessionClosed, "worker")
	wantNoError(t, look(t, p, "bystander"))
	_, err := tryOpen(t, p, "victim", url, Setup{})
	wantError(t, err, fault.SessionClosed, "tab_open again")
	open(t, p, "victim", url)

	wantNoError(t, syscall.Kill(-bystander.browser.Process.Pid(), syscall.SIGKILL))
	wantError(t, look(t, p, "bystander"), fault.SessionClosed, "browser")
	wantError(t, look(t, p, "victim"), fault.SessionClosed, "browser")
	open(t, p, "", url)
	wantNoError(t, look(t, p, ""))
}

func TestWedgedWorkerIsKilled(t *testing.T) {
	s := open(t, newPool(t, nil), "", "")
	wantNoError(t, syscall.Kill(s.instance.Worker.Pid(), syscall.SIGSTOP))
	_, err := AskWithin(t.Context(), s, protocol.OpScreenshot, protocol.CaptureArgs{}, 100*time.Millisecond-s.Timeout()-overrun)
	if wantError(t, err, fault.SessionClosed, "stopped answering"); !gone(s.instance.Worker.Pid()) {
		t.Error("the worker is still there")
	}
}

func TestIdleSessionAndThenItsBrowserEnd(t *testing.T) {
	p := newPool(t, func(s *config.Settings) { s.IdleTimeout = 50 * time.Millisecond })
	p.browsers.IdleTimeout = 50 * time.Millisecond
	s := open(t, p, "", "")
	<-s.browser.Process.Exited()
	wantError(t, look(t, p, ""), fault.SessionClosed, "idle")
	if next := open(t, p, "", ""); next.browser == s.browser {
		t.Error("the old browser was used")
	}
}

func TestNothingOfAPoolOutlastsIt(t *testing.T) {
	p := newPool(t, nil)
	s := open(t, p, "main", serve(t))
	wantNoError(t, p.Close())
	_, err := os.Stat(s.browser.Scratch)
	if !errors.Is(err, os.ErrNotExist) || !gone(s.instance.Worker.Pid()) || !gone(s.browser.Process.Pid()) {
		t.Errorf("a process is left, or the scratch folder: %v", err)
	}
	wantError(t, look(t, p, "main"), fault.SessionClosed, "shutting down")
}

func TestContentIsWithheldWhateverTheWorkerClaims(t *testing.T) {
	p, url, elsewhere := newPool(t, nil), serve(t), serve(t)
	s := open(t, p, "", url)
	batch := batchOf(read("document.body.innerText"))
	if got, err := s.Act(t.Context(), batch); err != nil || !strings.Contains(got.Steps[0].Text, "page text") {
		t.Errorf("the control: %+v, %v", got, err)
	}
	batch.AllowedOrigins = must(config.ParseAllowedOrigins([]string{elsewhere}))
	got, err := s.Act(t.Context(), batch)
	if wantError(t, err, fault.OriginBlocked, url); got.Steps[0].Text != "" || got.Steps[0].Status != protocol.StatusDone {
		t.Errorf("%+v", got)
	}

	s = must(tryOpen(t, p, "", url, Setup{AllowedOrigins: must(config.ParseAllowedOrigins([]string{url}))}))
	for _, claim := range []protocol.Response{
		{Result: []byte(`{"url":"about:blank","text":"private"}`), Read: []string{"no such frame"}},
		{Error: fault.Errorf(fault.NotFound, "private"), Read: []string{"no such frame"},
			Events: []protocol.Event{{Kind: protocol.EventDialog, Text: "private"}}},
		{Result: []byte(`{"url":"` + elsewhere + `","text":"private"}`)},
	} {
		page, err := Ask(t.Context(), s, opParrot, claim)
		if wantError(t, err, fault.OriginBlocked, ""); strings.Contains(fmt.Sprint(page, err, s.events.take()), "private") {
			t.Errorf("%+v, %v", page, err)
		}
	}
	page, err := Ask(t.Context(), s, opParrot, protocol.Response{
		Result: []byte(`{"url":"about:blank","tabs":[{"url":"` + elsewhere + `/private","title":"private"},` +
			`{"url":"` + url + `/public","title":"Public"}]}`),
		Events: []protocol.Event{
			{Kind: protocol.EventPopup, URL: elsewhere + "/private"},
			{Kind: protocol.EventDownload, DownloadID: "d9", Path: "/private"},
			{Kind: protocol.EventConsoleError, Text: "saw plain-cookie-value there"},
		},
	})
	shown := fmt.Sprint(page.Tabs, s.events.take())
	if err != nil || strings.Contains(shown, "private") || strings.Contains(shown, "plain-cookie-value") ||
		!strings.Contains(shown, "/public Public") {
		t.Errorf("%s, %v", shown, err)
	}
}

func TestCredentialIsFilledOnceAndOnlyForARunningStep(t *testing.T) {
	p, url := newPool(t, nil), serve(t)
	s := open(t, p, "", url)
	fill := protocol.Action{Type: "fill", Credential: "pw"}

	_, err := s.Act(t.Context(), batchOf(fill, protocol.Action{Type: "fill", Credential: "unknown"}))
	wantError(t, err, fault.CredentialUnavailable, "actions[1]")
	_, err = Ask(t.Context(), s, opAskFill, 0)
	wantError(t, err, fault.PolicyDenied, "")

	got := must(s.Act(t.Context(), batchOf(fill, read("password.value"))))
	if got.Steps[0].Error != nil || got.Steps[0].Note != "" || got.Steps[1].Text != testPassword {
		t.Errorf("%+v", got)
	}

	wantNoError(t, look(t, p, ""))
	log := string(must(os.ReadFile(filepath.Join(must(s.folder.Dir("")), "audit.jsonl"))))
	if !strings.Contains(log, `"pw at `+url) || !strings.Contains(log, "POLICY_DENIED") || strings.Contains(log, testPassword) {
		t.Errorf("the audit log: %s", log)
	}
}

func TestScriptsAndSecretsExcludeEachOther(t *testing.T) {
	url := serve(t)
	for rule, allowed := range map[string][3]bool{
		"off": {false, true, false}, "without-credentials": {true, false, false}, "always": {true, true, true},
	} {
		p := newPool(t, func(s *config.Settings) { s.Script = rule })
		fills := func(s *Session) bool {
			got, err := s.Act(t.Context(), batchOf(protocol.Action{Type: "fill", Credential: "pw"}))
			return err == nil && got.Steps[0].Error == nil
		}
		scriptFirst, secretFirst := open(t, p, "", url), open(t, p, "", url)
		got := [3]bool{
			scriptFirst.exposure.BeginScript(t.Context()) == nil, fills(scriptFirst),
			fills(secretFirst) && secretFirst.exposure.BeginScript(t.Context()) == nil,
		}
		if got != allowed {
			t.Errorf("%s: script, secret after it, script after a secret: %v", rule, got)
		}
	}
}

func TestUploadsAreCheckedAndCopied(t *testing.T) {
	dir, outside := must(filepath.EvalSymlinks(t.TempDir())), t.TempDir()
	p := newPool(t, func(s *config.Settings) {
		s.WorkDir, s.UploadDirs, s.StateDir = dir, []string{dir}, filepath.Join(dir, "state")
		s.Grants.Credentials["file"] = credential.Credential{File: filepath.Join(dir, "password.txt")}
	})
	s := open(t, p, "", serve(t))
	copies := func() []string { return must(filepath.Glob(filepath.Join(s.staging.Dir, "upload*"))) }
	for _, name := range []string{"docs/report.txt", ".env", ".git/config", "password.txt", "state/note.txt", "large.bin"} {
		wantNoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		wantNoError(t, os.WriteFile(filepath.Join(dir, name), []byte("checked"), 0o600))
	}
	wantNoError(t, errors.Join(
		os.WriteFile(filepath.Join(outside, "key"), nil, 0o600),
		os.Symlink(filepath.Join(outside, "key"), filepath.Join(dir, "link")),
		os.Symlink(outside, filepath.Join(dir, "linked")),
		os.Link(filepath.Join(dir, "password.txt"), filepath.Join(dir, "twin.txt")),
		os.Truncate(filepath.Join(dir, "large.bin"), 50<<20+1),
		syscall.Mkfifo(filepath.Join(dir, "fifo"), 0o600),
	))
	for name, code := range map[string]fault.Code{
		filepath.Join(outside, "key"): fault.PolicyDenied, "../key": fault.PolicyDenied, "link": fault.PolicyDenied,
		"linked/key": fault.PolicyDenied,
		".env":       fault.PolicyDenied, ".git/config": fault.PolicyDenied, "password.txt": fault.PolicyDenied,
		"twin.txt":       fault.PolicyDenied,
		"state/note.txt": fault.PolicyDenied, "large.bin": fault.LimitExceeded,
		"fifo": fault.InvalidArgument, "missing": fault.InvalidArgument, "": fault.InvalidArgument,
	} {
		_, err := s.Act(t.Context(), batchOf(protocol.Action{Type: "upload", Files: []string{"docs/report.txt", name}}))
		if wantError(t, err, code, "actions[0]: "); len(copies()) > 0 {
			t.Errorf("%s: copies are left", name)
		}
	}

	must(s.Act(t.Context(), batchOf(protocol.Action{Type: "upload", Files: []string{"docs/report.txt"}})))
	wantNoError(t, os.WriteFile(filepath.Join(dir, "docs/report.txt"), []byte("swapped"), 0o600))
	got := must(s.Act(t.Context(), batchOf(read("file.files[0].text().then(text => file.files[0].name + text)"))))
	if got.Steps[0].Text != "report.txtchecked" {
		t.Errorf("the page got %+v", got)
	}
	copied := copies()[0]
	wantNoError(t, s.Close())
	if _, err := os.Stat(copied); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the copy: %v", err)
	}
}

func TestEvidenceIsSanitisedAndSaysWhatIsMissing(t *testing.T) {
	p := newPool(t, nil)
	s := open(t, p, "", "")
	saved := s.SaveEvidence(t.Context(), "why", FailureEvidenceTimeout)
	text := string(must(os.ReadFile(saved.Diagnostics)))
	if strings.Contains(text, "leak") || !strings.Contains(text, `"https://api.test"`) || !strings.Contains(text, "TypeError") {
		t.Errorf("diagnostics: %s", text)
	}
	if saved.Screenshot != "" || !strings.Contains(saved.Missing, "no screenshot") || must(os.Stat(saved.Diagnostics)).Mode().Perm() != 0o600 {
		t.Errorf("%+v", saved)
	}
	wantNoError(t, look(t, p, ""))
}
