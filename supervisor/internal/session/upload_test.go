package session

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/config"
)

func TestNothingInABrowsersDataFolderIsUploaded(t *testing.T) {
	dir := t.TempDir()
	p := newPool(t, func(s *config.Settings) {
		s.WorkDir, s.UploadDirs, s.Browser.UserDataDir = dir, []string{dir}, filepath.Join(dir, "first")
		s.Browsers = map[string]browser.Options{"other": {UserDataDir: filepath.Join(dir, "second")}}
	})
	for folder, refused := range map[string]bool{"first": true, "second": true, "unused": false} {
		name := filepath.Join(folder, "Default", "Cookies")
		wantNoError(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o700))
		wantNoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
		file, err := p.openUpload(name)
		if _ = file.Close(); refused {
			wantError(t, err, fault.PolicyDenied, "data folder")
		} else {
			wantNoError(t, err)
		}
	}
}

func TestAnUploadIsRecordedWhereItWasFound(t *testing.T) {
	p, root := newPool(t, nil), t.TempDir()
	p.SetRoots([]string{root})
	wantNoError(t, os.WriteFile(filepath.Join(root, "report.txt"), nil, 0o600))
	file := must(p.openUpload("report.txt"))
	defer file.Close()
	if got := (&Session{pool: p}).forReplay(protocol.Action{Files: []string{"report.txt"}}, protocol.Action{}); got.Files[0] != file.Name() {
		t.Errorf("%s was uploaded, and %s recorded", file.Name(), got.Files[0])
	}
}

func TestASessionsUploadsAreBoundedInNumber(t *testing.T) {
	s := staging{parent: t.TempDir(), copies: make([]stagedCopy, maxStagedFiles-1)}
	file := must(os.Create(filepath.Join(t.TempDir(), "empty")))
	defer file.Close()
	must(s.add(file))
	_, err := s.add(file)
	wantError(t, err, fault.LimitExceeded, "files")
}
