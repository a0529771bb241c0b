package upload

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

func TestASessionsUploadsAreBoundedInNumber(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "empty"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	rules := Rules{Dirs: []string{dir}, Base: dir, IsOwn: func(string) bool { return false }}
	rules.Vault = credential.NewVault(credential.Grants{}, os.LookupEnv)
	s := Staging{Dir: t.TempDir(), copies: []stagedCopy{{files: maxStagedFiles - 1}}}
	if _, err := s.Add(rules, "empty"); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Add(rules, "empty"); !fault.HasCode(err, fault.LimitExceeded) {
		t.Errorf("one over the limit: %v", err)
	}
}
