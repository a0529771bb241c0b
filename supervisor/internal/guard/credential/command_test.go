package credential

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
)

func vaultWithCommand(t *testing.T, key string, args ...string) (_ *Vault, _ Reference, dir string) {
	dir = t.TempDir()
	c := Credential{Command: &Command{Args: args, Dir: dir}, Key: key, Secret: true}
	v := NewVault(Grants{Credentials: map[string]Credential{"pw": c}}, environment(nil))
	return v, must(v.Bind("pw", nil)), dir
}

func TestCommandGivesWhatItPrints(t *testing.T) {
	for name, c := range map[string]struct {
		args      []string
		key, want string
	}{
		"less its newline":       {args: []string{"printf", `tangerine dream\r\n`}, want: "tangerine dream"},
		"without a shell":        {args: []string{"echo", "$HOME; `id` *"}, want: "$HOME; `id` *"},
		"by key":                 {args: []string{"echo", `{"id": 7, "password": "tangerine dream"}`}, key: "password", want: "tangerine dream"},
		"with nothing to read":   {args: []string{"sh", "-c", "cat; echo tangerine dream; echo noise >&2"}, want: "tangerine dream"},
		"while an agent goes on": {args: []string{"sh", "-c", "echo tangerine dream; sleep 2 &"}, want: "tangerine dream"},
	} {
		t.Run(name, func(t *testing.T) {
			v, ref, _ := vaultWithCommand(t, c.key, c.args...)
			value, _, err := v.Resolve(must(v.Run(t.Context(), ref)))
			if value != c.want || err != nil || v.Redact(value) != "«pw»" {
				t.Errorf("got %q, %v, shown as %q", value, err, v.Redact(value))
			}
		})
	}
}

func TestCommandsFailureHasNothingOfItsOutputOrArguments(t *testing.T) {
	for want, args := range map[string][]string{
		"sh failed (exit status 3)":      {"sh", "-c", "echo hunter2; echo hunter2 >&2; exit 3"},
		"yes printed more than 256 KiB":  {"yes", "hunter2"},
		"sh did not end within":          {"sh", "-c", "echo hunter2; sleep 600"},
		"its program was not found":      {"echo hunter2"},
		"null cannot be started":         {"/dev/null", "hunter2"},
		"output of printf is not UTF-8":  {"printf", `hunter2\377`},
		`output of echo has no key "pw"`: {"echo", `{"hunter2": "hunter2"}`},
	} {
		v, ref, _ := vaultWithCommand(t, "pw", args...)
		if strings.Contains(want, "did not end") {
			v.commandTimeout = 100 * time.Millisecond
		}
		_, err := v.Run(t.Context(), ref)
		if !fault.HasCode(err, fault.CredentialUnavailable) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", args, err, want)
		}
	}
}

func TestCommandRunsOnlyWhenItsValueIsNeeded(t *testing.T) {
	v, ref, dir := vaultWithCommand(t, "", "sh", "-c", "touch ran; echo tangerine dream")
	do(t, v.HideConfigured())
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
		t.Error("it ran at the start")
	}
	v.HideSources(t.Context(), []Source{ref.Source()})
	if got := v.Redact("tangerine dream"); got != "«pw»" {
		t.Errorf("a profile that took it shows %q", got)
	}
}
