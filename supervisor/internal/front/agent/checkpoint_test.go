package agent

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

// sample holds the checkpoint of a run that was killed as it placed an order.
func sample(t *testing.T) *Checkpoint {
	path := filepath.Join(t.TempDir(), "run.json")
	data, err := os.ReadFile("testdata/checkpoint-v1.json")
	if err := errors.Join(err, os.WriteFile(path, data, 0o600)); err != nil {
		t.Fatal(err)
	}
	c, err := OpenCheckpoint(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func TestVersion1StillOpens(t *testing.T) {
	s, terms, err := sample(t).Load()
	if err != nil {
		t.Fatal(err)
	}
	if terms.Provider.Model != "stand-in-model" || s.Used.Calls != 2 || s.Budget.Time != 5*time.Minute || *s.Usage.InputTokens != 200 ||
		s.activeTab().Safe != "http://127.0.0.1:45135/checkout" || !strings.Contains(string(s.Storage), "cart") {
		t.Errorf("%+v\n%+v", terms, s)
	}
	if last := s.History[len(s.History)-1]; last.CallID != "call_2_0" || !strings.Contains(last.Text, "unknown") ||
		!strings.Contains(s.Question.Text, "Place order") {
		t.Errorf("%+v\n%+v", last, s.Question)
	}
	// The digests in the file must still mean the same input.
	ap := approver{run: &run{Options: Options{Browser: secretless()}, State: s}}
	again := ap.describe(protocol.Mutation{Type: "press", Key: "Enter", URL: s.activeTab().URL, Role: "button", Name: "Place order",
		Form: &protocol.Form{Action: "http://127.0.0.1:45135/orders"}})
	if s.Reconcile("It is placed."); s.Question != nil || s.Consent.admit(&again, true) {
		t.Error("the order could be placed again unasked")
	}
}

func TestASecretOfDigitsDoesNotDamageTheCounters(t *testing.T) {
	const pin = "00000000"
	vault := credential.NewVault(credential.Grants{Credentials: map[string]credential.Credential{"pin": {Env: "PIN", Secret: true}}},
		func(string) (string, bool) { return pin, true })
	ref, binding := vault.Bind("pin", nil)
	_, _, resolving := vault.Resolve(ref)
	c := sample(t)
	s, terms, err := c.Load()
	if err := errors.Join(binding, resolving, err); err != nil {
		t.Fatal(err)
	}
	s.Plan = "Type " + pin
	if err := c.Save(s, terms, release.For(vault.Redactor)); err != nil {
		t.Fatal(err)
	}
	if again, _, err := c.Load(); err != nil || again.Budget != s.Budget || again.Used != s.Used || again.Plan != "Type «pin»" {
		t.Errorf("%+v, %v", again, err)
	}
}

func TestACheckpointIsPrivateAndHasOneHolder(t *testing.T) {
	c := sample(t)
	if _, err := OpenCheckpoint(c.Path); err == nil || !strings.Contains(err.Error(), "Another run") {
		t.Errorf("held twice: %v", err)
	}
	if err := os.Chmod(c.Path, 0o644); err != nil {
		t.Fatal(err)
	}
	if _, _, err := c.Load(); err == nil || !strings.Contains(err.Error(), "chmod 600") {
		t.Errorf("readable by others: %v", err)
	}
}

func TestOldUnnamedCheckpointsStay(t *testing.T) {
	held := sample(t)
	dir, long := filepath.Dir(held.Path), time.Now().Add(-365*24*time.Hour)
	old, recent := filepath.Join(dir, "old.json"), filepath.Join(dir, "recent.json")
	err := errors.Join(os.WriteFile(old, nil, 0o600), os.WriteFile(recent, nil, 0o600),
		os.Chtimes(old, long, long), os.Chtimes(held.Path, long, long))
	c, holding := NewCheckpoint(dir)
	if err := errors.Join(err, holding); err != nil {
		t.Fatal(err)
	}
	c.Close()
	if left, _ := filepath.Glob(filepath.Join(dir, "*.json")); !slices.Equal(left, []string{old, recent, held.Path}) {
		t.Error(left)
	}
}

func TestSettingsThatNoFlagGaveAreNarrowedToTheTerms(t *testing.T) {
	_, terms, _ := sample(t).Load()
	wide, _ := policy.ParseOrigins([]string{"http://127.0.0.1:45135", "https://other.test"})
	resources, _ := policy.ParseResources([]string{"*"})
	for _, allowed := range []policy.Origins{policy.Any(), wide} {
		now := config.Settings{Script: "always", UploadDirs: []string{"/home/ada", "/home/ada/shop/out", "/home/ada/shopping"},
			UploadDirsGiven: true}
		now.ScriptGiven, now.CredentialEnvGiven, now.CredentialDirsGiven = true, true, true
		now.Policy = policy.Policy{Allowed: allowed, Resources: resources}
		now.Grants.Allowed, now.Grants.Env, now.Grants.Dirs = allowed, []string{"*"}, []string{"/"}

		got, err := terms.Bind(now, func(string) bool { return false })

		if err != nil || !got.Policy.Allowed.Equal(terms.Allowed) || !got.Grants.Allowed.Equal(terms.Allowed) || got.Script != terms.Script ||
			len(got.Policy.Resources.Strings())+len(got.Grants.Env)+len(got.Grants.Dirs) > 0 ||
			!slices.Equal(got.UploadDirs, []string{"/home/ada/shop/out"}) {
			t.Errorf("%v: %+v", err, got)
		}
	}
}

func TestDefaultsDoNotNarrowTheTerms(t *testing.T) {
	_, terms, _ := sample(t).Load()
	terms.Script, terms.CredentialEnv, terms.CredentialDirs = "always", []string{"APP_*"}, []string{"/srv/keys"}
	now := config.Settings{Script: "without-credentials"}
	now.Grants.Env, now.Grants.Dirs = []string{"TABREIN_SECRET_*"}, []string{"/home/ada/.tabrein/secrets"}

	got, err := terms.Bind(now, func(string) bool { return false })

	if err != nil || got.Script != "always" || !slices.Equal(got.Grants.Env, terms.CredentialEnv) ||
		!slices.Equal(got.Grants.Dirs, terms.CredentialDirs) {
		t.Errorf("%v: %+v", err, got)
	}
}

func TestHistoryStaysWithinItsBudget(t *testing.T) {
	var h History
	for range 20 {
		h.show(provider.Message{Role: provider.RoleTool},
			reply{Reply: tools.Reply{Text: secretless().Text(strings.Repeat("é", maxResultBytes)), Images: make([]tools.Image, 1)}}, false)
	}
	size, pictures := 0, 0
	for _, m := range h.Messages() {
		size, pictures = size+len(m.Text), pictures+len(m.Images)
	}
	if size > maxResultsBytes+len(h)*2*agedBytes || pictures != 1 || len(h[len(h)-1].Data) < maxResultBytes-4 {
		t.Errorf("%d bytes, %d pictures", size, pictures)
	}
}
