package e2e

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
)

func TestEvidenceIsPrivateAndHoldsNoPathQueryOrMessage(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), startJSON(t)
	s.mux.HandleFunc("/private-path", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "private-body", http.StatusTeapot) })
	c.open(s.at("/private-page", `<button onclick="send()">Send</button><script>function send() {
		fetch('/private-path?private-query', {method: 'POST', body: 'private-post', headers: {'X-Note': 'private-header'}});
		throw new RangeError('private-message') }</script>`))
	c.act(click("Send")).ok().has("private-path", "private-message")

	failure := c.act(briefly(click("Absent"))).fails("NOT_FOUND").at("evidence").(obj)
	if (failure["screenshot"] == nil || failure["diagnostics"] == nil) && failure["missing"] == nil {
		t.Errorf("the failure's evidence is partial, and does not say so: %v", failure)
	}
	asked := c.must("tab_evidence", obj{"reason": "to look"})
	files := c.stateFiles()
	if size, err := png.DecodeConfig(strings.NewReader(files[asked.at("screenshot").(string)])); err != nil || size.Width != 1280 || len(asked.images) > 0 {
		t.Errorf("the screenshot is %v, %v, and the reply has %d images", size, err, len(asked.images))
	}
	var found struct{ Requests, Errors []obj }
	diagnostics := files[asked.at("diagnostics").(string)]
	_ = json.Unmarshal([]byte(diagnostics), &found)
	if !slices.ContainsFunc(found.Requests, func(r obj) bool { return r["method"] == "POST" && r["origin"] == s.URL && r["status"] == 418.0 }) ||
		!slices.ContainsFunc(found.Errors, func(e obj) bool { return e["class"] == "RangeError" && e["line"] != nil }) {
		t.Errorf("the diagnostics lack the request or the error: %s", diagnostics)
	}
	for path, content := range files {
		if strings.Contains(content, "private-") {
			t.Errorf("%s holds the page's words: %s", path, content)
		}
	}
	_ = filepath.WalkDir(c.state, func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Lstat(path); err != nil || info.Mode() != 0o600 && info.Mode() != fs.ModeDir|0o700 {
			t.Errorf("%s is not private: %v, %v", path, info, err)
		}
		return nil
	})
}

func TestPartialEvidenceSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<script>when('hang', () => { saw('hanging'); for (;;); })</script>`)
	close(s.signal("go hang"))
	eventually(t, "the page hangs", func() bool { return len(s.take()) > 0 })
	c.act(obj{"type": "navigate", "url": "data:,"}).fails("POLICY_DENIED").has("evidence, partial: ", ".json", "no screenshot")
}

func TestAuditLogHasEachCallAndDecisionAndNoValue(t *testing.T) {
	t.Parallel()
	s, other := newSite(t), newSite(t)
	c := startWithSecret(t, s.URL, "--allow-origin", s.URL)
	c.open(s.at("/private-page", passwordField+`<input aria-label=private-label><a href="`+other.URL+`/private-path">Leave</a>`))
	c.act(fill("private-label", "private-value"), fillSecret("Password", "word")).ok()
	c.act(fillSecret("private-label", "word")).fails("POLICY_DENIED")
	c.act(click("Leave")).fails("ORIGIN_BLOCKED")
	c.must("tab_close", nil)

	var got []string
	for _, e := range c.auditLog() {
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
	for path, content := range c.stateFiles() {
		if strings.Contains(content, "private-") {
			t.Errorf("%s holds a value: %s", path, content)
		}
	}
}
