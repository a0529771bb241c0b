package browser

import (
	"os/exec"
	"slices"
	"testing"
)

func TestALocaleThatIsNotInstalledKeepsItsLanguage(t *testing.T) {
	for _, name := range []string{"LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_MESSAGES"} {
		t.Setenv(name, "")
	}
	t.Setenv("LANG", "de_XX.UTF-8")
	env := (&exec.Cmd{Env: inherited(false)}).Environ()
	if !slices.Contains(env, "LC_ALL=C.UTF-8") || !slices.Contains(env, "LANGUAGE=de_XX.UTF-8") {
		t.Errorf("the browser gets %q", env)
	}
}
