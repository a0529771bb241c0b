package mcpclient

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSkillIsRenewedOnlyIfItWasNotEdited(t *testing.T) {
	for old, renewed := range map[string]bool{
		marked("old\n"): true, strings.ReplaceAll(marked("old\n"), "\n", "\r\n"): true, "new\n": true,
		"mine\n" + marked("old\n"): false, marked("old\n") + "mine\n": false, "old\n": false,
	} {
		c := Client{SkillPath: filepath.Join(t.TempDir(), "SKILL.md")}
		if err := os.WriteFile(c.SkillPath, []byte(old), 0o600); err != nil {
			t.Fatal(err)
		}
		changed, err := c.InstallSkill("new\n")
		want := map[bool]string{true: marked("new\n"), false: old}[renewed]
		if got, _ := os.ReadFile(c.SkillPath); string(got) != want || changed != renewed || renewed != (err == nil) {
			t.Errorf("%q became %q: %v", old, got, err)
		}
	}
}
