package session

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/upload"
	"github.com/tabrein/tabrein/supervisor/internal/session/batch"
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
		_, err := (&upload.Staging{Dir: t.TempDir()}).Add(p.uploadRules(), name)
		if refused {
			wantError(t, err, fault.PolicyDenied, "data folder")
		} else {
			wantNoError(t, err)
		}
	}
}

func TestAnUploadIsRecordedWhereItWasFound(t *testing.T) {
	p, root := newPool(t, nil), t.TempDir()
	p.SetRoots([]string{root})
	path := filepath.Join(root, "report.txt")
	wantNoError(t, os.WriteFile(path, nil, 0o600))
	var recorded []string
	b := batchOf(protocol.Action{Type: "upload", Files: []string{"report.txt"}})
	b.Record = func(o batch.Outcome) { recorded = o.Action.Files }
	if must(open(t, p, "", serve(t)).Act(t.Context(), b)); len(recorded) != 1 || recorded[0] != path {
		t.Errorf("%s was uploaded, and %s recorded", path, recorded)
	}
}
