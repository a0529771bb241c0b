package credential

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/internal/fault"
)

const apiKey = "sk-test-Zq81LmVx04Tc"

func TestAKeyIsRedactedUnlessItIsAPlaceholder(t *testing.T) {
	v := NewVault(Grants{}, environment(map[string]string{"KEY": " " + apiKey + "\n", "SHORT": "sk-1234", "NONE": "none"}))
	if v.Redact(apiKey) != apiKey || must(v.Key("key", Credential{Env: "KEY"})) != apiKey {
		t.Fatal("the key was hidden before it was read, or not trimmed")
	}
	must(v.Key("short", Credential{Env: "SHORT"}))
	must(v.Key("none", Credential{Env: "NONE"}))
	if got := v.Redact(apiKey + " " + base64.StdEncoding.EncodeToString([]byte(apiKey)) + " sk-1234 none"); got != "«key» «key» «short» none" {
		t.Errorf("got %q", got)
	}
	if got := v.Locate("a " + apiKey); len(got) != 1 {
		t.Errorf("a picture would mask %v", got)
	}
}

func TestAKeyThatCannotBeAHeaderIsRefused(t *testing.T) {
	for value, want := range map[string]string{" \n": "empty", "hunter2\nX-Other: 1": "one line", "“hunter2”": "ASCII",
		strings.Repeat("hunter2", 2000): "8 KiB"} {
		_, err := NewVault(Grants{}, environment(map[string]string{"KEY": value})).Key("key", Credential{Env: "KEY"})
		wantError(t, err, fault.CredentialUnavailable, want)
	}
}

func TestAReservedSourceCannotBeBoundOrUploaded(t *testing.T) {
	g := project(t, map[string]string{"secrets/app.env": "API=a\nPW=b\n", "token": "c"})
	token := filepath.Join(g.WorkDir, "token")
	do(t, os.Link(token, filepath.Join(g.Dirs[0], "linked")), os.WriteFile(token+"2", nil, 0o600))
	v := NewVault(g, nil)
	bindings := []string{`{"env":"TABREIN_SECRET_KEY"}`, `{"file":"secrets/app.env","key":"API"}`, `{"file":"secrets/app.env"}`,
		`{"file":"secrets/linked","key":"x"}`}
	for _, binding := range bindings {
		must(bind(v, binding))
	}
	early := must(bind(v, bindings[1]))
	if v.IsSource(token + "2") {
		t.Fatal("the control is refused")
	}

	v.Reserve(Credential{Env: "TABREIN_SECRET_KEY"}, Credential{File: filepath.Join(g.Dirs[0], "app.env"), Key: "API"},
		Credential{File: token}, Credential{File: token + "2"})

	for _, binding := range bindings {
		_, err := bind(v, binding)
		wantError(t, err, fault.PolicyDenied, "own keys")
	}
	_, _, err := v.Resolve(early)
	wantError(t, err, fault.PolicyDenied, "own keys")
	must(bind(v, `{"file":"secrets/app.env","key":"PW"}`))
	if !v.IsSource(token + "2") {
		t.Error("a key's file can be uploaded")
	}
}
