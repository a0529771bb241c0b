package config

import (
	"os"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/internal/fault"
)

func TestFormNeitherShowsASecretNorSavesItsMask(t *testing.T) {
	enter(t)
	const file = `{"proxy": "me:hunter2@127.0.0.1:1", "http_token": "hunter2", "credentials": {"a": "hunter2"},
		"browser": {"args": ["a,b", "--password", "hunter2"], "start_url": "https://a.example/?t=hunter2"},
		"browsers": {"b": {"cdp_url": "ws://127.0.0.1:1/hunter2", "args": ["--token=hunter2"]}}}`
	put(t, "c.json", file)
	target := must(FindTarget(false, "c.json"))
	masked := 0
	for _, f := range must(target.Fields()) {
		if f.Text == "" {
			continue
		}
		if masked++; strings.Contains(f.Text, "hunter2") {
			t.Errorf("%s shows %s", f.Key, f.Text)
		}
		_, err := target.Save(f.Change(f.Text))
		wantError(t, err, fault.InvalidArgument, "Type the whole value.")
	}
	wantEqual(t, []any{masked, string(must(os.ReadFile("c.json")))}, []any{6, file})
}
