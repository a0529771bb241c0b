package files_test

import (
	"encoding/json"
	"fmt"
	"image/png"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestEvidenceIsPrivateAndHoldsNoPathQueryOrMessage(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), StartJSON(t)
	s.Mux.HandleFunc("/private-path", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "private-body", http.StatusTeapot) })
	c.Open(s.At("/private-page", `<button onclick="send()">Send</button><script>function send() {
		fetch('/private-path?private-query', {method: 'POST', body: 'private-post', headers: {'X-Note': 'private-header'}});
		throw new RangeError('private-message') }</script>`))
	c.Act(Click("Send")).OK().Has("private-path", "private-message")

	failure := c.Act(Briefly(Click("Absent"))).Fails("NOT_FOUND").At("evidence").(Obj)
	if (failure["screenshot"] == nil || failure["diagnostics"] == nil) && failure["missing"] == nil {
		t.Errorf("the failure's evidence is partial, and does not say so: %v", failure)
	}
	asked := c.Must("tab_evidence", Obj{"reason": "to look"})
	files := c.StateFiles()
	size, err := png.DecodeConfig(strings.NewReader(files[asked.At("screenshot").(string)]))
	if err != nil || size.Width != 1280 || len(asked.Images) > 0 {
		t.Errorf("the screenshot is %v, %v, and the reply has %d images", size, err, len(asked.Images))
	}
	var found struct{ Requests, Errors []Obj }
	diagnostics := files[asked.At("diagnostics").(string)]
	_ = json.Unmarshal([]byte(diagnostics), &found)
	isRequest := func(r Obj) bool { return r["method"] == "POST" && r["origin"] == s.URL && r["status"] == 418.0 }
	isError := func(e Obj) bool { return e["class"] == "RangeError" && e["line"] != nil }
	if !slices.ContainsFunc(found.Requests, isRequest) || !slices.ContainsFunc(found.Errors, isError) {
		t.Errorf("the diagnostics lack the request or the error: %s", diagnostics)
	}
	if asked.At("summary", "latest_failures", 0, "status") != 418.0 || asked.At("summary", "latest_errors", 0, "class") != "RangeError" {
		t.Errorf("so does the summary: %s", asked.Text)
	}
	for path, content := range files {
		if filepath.Base(path) != "history.jsonl" && strings.Contains(content, "private-") {
			t.Errorf("%s holds the page's words: %s", path, content)
		}
	}
	_ = filepath.WalkDir(c.State, func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Lstat(path); err != nil || info.Mode() != 0o600 && info.Mode() != fs.ModeDir|0o700 {
			t.Errorf("%s is not private: %v, %v", path, info, err)
		}
		return nil
	})
}

func TestPartialEvidenceSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<script>when('hang', () => { saw('hanging'); for (;;); })</script>`)
	close(s.Signal("go hang"))
	Eventually(t, "the page hangs", func() bool { return len(s.Take()) > 0 })
	c.Act(Obj{"type": "navigate", "url": "data:,"}).Fails("POLICY_DENIED").Has("evidence, partial: no screenshot").Lacks(".json")
}

func TestAuditLogHasEachCallAndDecisionAndNoValue(t *testing.T) {
	t.Parallel()
	s, other := NewSite(t), NewSite(t)
	c := StartWithSecret(t, s.URL, "--allow-origin", s.URL)
	c.Open(s.At("/private-page", PasswordField+`<input aria-label=private-label><a href="`+other.URL+`/private-path">Leave</a>`))
	c.Act(Fill("private-label", "private-value"), FillSecret("Password", "word")).OK()
	c.Act(FillSecret("private-label", "word")).Fails("POLICY_DENIED")
	c.Act(Click("Leave")).Fails("ORIGIN_BLOCKED")
	c.Must("tab_close", nil)

	var got []string
	for _, e := range c.AuditLog() {
		got = append(got, fmt.Sprint(e.Call, " ", e.Outcome, " ", e.Decisions, " ", e.Blocked))
	}
	want := []string{
		"tab_open ok [] map[]",
		"tab_act ok [{credential ok word at " + s.URL + "} {fill done } {fill done }] map[]",
		"tab_act POLICY_DENIED [{credential POLICY_DENIED word at " + s.URL + "} {fill failed }] map[]",
		"tab_act ORIGIN_BLOCKED [{click failed }] map[" + other.URL + ":1]",
		"tab_close ok [] map[]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("the log has\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	for path, content := range c.StateFiles() {
		if filepath.Base(path) != "history.jsonl" && strings.Contains(content, "private-") {
			t.Errorf("%s holds a value: %s", path, content)
		}
	}
}
