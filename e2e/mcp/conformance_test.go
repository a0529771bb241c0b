//go:build components

package mcp_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// conformanceDir pins the last release of the suite that runs on Node.js 20.
const conformanceDir = "testdata"

// conformanceCheck is one result of a scenario.
type conformanceCheck struct{ ID, Status, ErrorMessage string }

func TestComponentConformance(t *testing.T) {
	t.Parallel()
	// The suite sends no token. This adds one, and keeps Host and Origin for the server to judge.
	server, err := url.Parse(startHTTP(t, nil).url)
	if err != nil {
		t.Fatal(err)
	}
	relay := httptest.NewServer(&httputil.ReverseProxy{Transport: withToken{}, Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = server.Scheme, server.Host
		// An answer that begins while the request is still being copied would be cut off.
		if body, _ := io.ReadAll(r.In.Body); len(body) > 0 {
			r.Out.Body = io.NopCloser(bytes.NewReader(body))
		}
	}})
	defer relay.Close()
	results := runConformance(t, relay.URL+server.Path)

	applicable := []string{"server-initialize", "ping", "tools-list", "server-sse-multiple-streams", "dns-rebinding-protection"}
	for _, scenario := range applicable {
		checks := slices.DeleteFunc(results[scenario], func(c conformanceCheck) bool { return c.Status == "INFO" })
		if len(checks) == 0 || slices.ContainsFunc(checks, func(c conformanceCheck) bool { return c.Status != "SUCCESS" }) {
			t.Errorf("%s: %+v", scenario, checks)
		}
		delete(results, scenario)
	}
	// Any other may fail only for want of the suite's own tools, or of a capability that is not offered.
	for scenario, checks := range results {
		feature, _, _ := strings.Cut(scenario, "-")
		for _, c := range checks {
			lacksTool := strings.Contains(c.ErrorMessage, `unknown tool "test_`) || strings.Contains(c.ErrorMessage, "_tool' not found")
			if c.Status == "FAILURE" && !lacksTool && !slices.Contains([]string{"completion", "prompts", "resources"}, feature) {
				t.Errorf("%s: %+v", scenario, c)
			}
		}
	}
}

// runConformance returns the checks of every server scenario, by its name.
func runConformance(t *testing.T, address string) map[string][]conformanceCheck {
	out := t.TempDir()
	suite := exec.CommandContext(t.Context(), "node_modules/.bin/conformance",
		"server", "--url", address, "--suite", "all", "--output-dir", out)
	suite.Dir = conformanceDir
	// Its exit code also counts the scenarios that do not apply.
	log, exit := suite.CombinedOutput()
	files, _ := filepath.Glob(filepath.Join(out, "*", "checks.json"))
	if len(files) == 0 {
		t.Fatalf("the suite gave no results (`make test-components` installs it): %v\n%s", exit, log)
	}
	results := map[string][]conformanceCheck{}
	for _, file := range files {
		var checks []conformanceCheck
		raw, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(raw, &checks)
		}
		if err != nil {
			t.Fatal(err)
		}
		name := strings.TrimPrefix(filepath.Base(filepath.Dir(file)), "server-")
		results[name[:len(name)-len("-2006-01-02T15-04-05-000Z")]] = checks
	}
	return results
}
