package catalog

import (
	"context"
	"errors"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/session"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
	"github.com/tabrein/tabrein/worker"
)

func TestMain(m *testing.M) {
	worker.Serve()
	goleak.VerifyTestMain(m)
}

func newCatalog(t *testing.T) *Catalog {
	settings, err := config.Load(config.Flags{StateDir: t.TempDir(), ExecutablePath: "/no/such/browser"})
	catalog, failure := New(settings, "", nil)
	if err = errors.Join(err, failure); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = catalog.Close() })
	return catalog
}

func TestBadCallsSayWhatToDo(t *testing.T) {
	catalog := newCatalog(t)
	for _, test := range [][4]string{
		{"tab_opne", `{}`, "INVALID_ARGUMENT", "tab_open"},
		{"tab_open", `{"ulr":"a.test"}`, "INVALID_ARGUMENT", "url"},
		{"tab_open", `{"device":"iPhome 15"}`, "INVALID_ARGUMENT", "iPhone 15"},
		{"tab_open", `{"allowed_origins":["https://a.test/path"]}`, "INVALID_ARGUMENT", "allowed_origins"},
		{"tab_open", `{"url":"file:///etc/hosts"}`, "POLICY_DENIED", "only http"},
		{"tab_open", `{"url":"a.test","allowed_origins":"https://b.test"}`, "ORIGIN_BLOCKED", "https://b.test"},
		{"tab_open", `{"device":"apple iphone-15 landscape"}`, "BROWSER_UNAVAILABLE", "/no/such/browser"},
		{"tab_act", `{"actions":[{"type":"click"}]}`, "INVALID_ARGUMENT", "element"},
		{"tab_navigate", `{}`, "INVALID_ARGUMENT", "url"},
		{"tab_snapshot", ``, "SESSION_NOT_FOUND", "tab_open"},
		{"tab_close", `{"all":true,"session_id":"a"}`, "INVALID_ARGUMENT", "all"},
	} {
		reply := catalog.Admit(test[0], []byte(test[1])).Run(t.Context(), Options{Text: true})
		if reply.Err == nil || !strings.HasPrefix(reply.Text.String(), test[2]+": ") || !strings.Contains(reply.Text.String(), test[3]) {
			t.Errorf("%s %s: %s", test[0], test[1], reply.Text.String())
		}
	}
}

func TestPanicBecomesAnErrorAndFreesTheSession(t *testing.T) {
	catalog := newCatalog(t)
	catalog.tools = append(catalog.tools,
		tools.Definition{Spec: tools.Spec{Name: "broken"}, Admit: func(h tools.Host, _ []byte) (tools.Job, error) {
			turn, err := h.Pool.Queue("main", session.Open)
			return tools.Job{Turns: []*session.Turn{turn}, Run: func(context.Context) (tools.Result, error) { panic("on purpose") }}, err
		}})
	for range 2 {
		if reply := catalog.Admit("broken", nil).Run(t.Context(), Options{Text: true}); reply.Err == nil ||
			!strings.Contains(reply.Text.String(), "on purpose") {
			t.Error(reply.Text.String())
		}
	}
}

func TestARunSavesTheStorageThatItsBrowserWillNotKeep(t *testing.T) {
	for o, saves := range map[*config.Browser]bool{
		{}: true, {Mode: "attach", UserDataDir: "/theirs", Isolated: true}: true,
		{UserDataDir: "/own"}: false, {Mode: "attach"}: false,
	} {
		catalog := newCatalog(t)
		settings := catalog.pool.Settings()
		settings.Browser = *o
		fork, err := catalog.Fork(settings)
		if err != nil {
			t.Fatal(err)
		}
		// It looks for the session only if it means to save.
		if _, err := fork.Pin("run").Storage(t.Context()); fault.HasCode(err, fault.SessionNotFound) != saves {
			t.Errorf("%+v: %v", *o, err)
		}
	}
}

func TestAScriptsProcessCannotAskForOtherTools(t *testing.T) {
	catalog := newCatalog(t)
	script := catalog.forScript(catalog.pool)
	for _, name := range []string{"tab_open", "tab_close", "tab_script", "tab_list", "tab_state", "tab_export", "task_start"} {
		if reply := script.Call(t.Context(), name, nil).JSON.String(); !strings.Contains(reply, "There is no tool") {
			t.Errorf("%s: %s", name, reply)
		}
	}
	if reply := script.Call(t.Context(), "tab_snapshot", nil).JSON.String(); !strings.Contains(reply, "SESSION_NOT_FOUND") {
		t.Errorf("the control: %s", reply)
	}
}
