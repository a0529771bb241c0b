package session

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tabrein/tabrein/internal/fault"
)

func TestForksShareABrowserAndNothingElseAndEndWithTheFirstPool(t *testing.T) {
	p, url := newPool(t, nil), serve(t)
	settings := p.Settings()
	settings.Browser.StartURL, settings.UploadDirs = url, []string{os.TempDir()}
	first, second := must(p.Fork(p.Settings())), must(p.Fork(settings))
	mine, theirs := open(t, first, "mine", url), open(t, second, "theirs", "")
	if mine.browser != theirs.browser || theirs.options.URL != url+"/" {
		t.Errorf("a start_url took a browser of its own, or was lost: %q", theirs.options.URL)
	}
	wantError(t, look(t, second, "mine"), fault.SessionNotFound, "")
	wantError(t, look(t, p, "mine"), fault.SessionNotFound, "")

	// The temporary folder holds every client's uploads.
	staged := filepath.Join(mine.staging.Dir, "state.json")
	wantNoError(t, os.WriteFile(staged, []byte(`{"cookies":[],"origins":[]}`), 0o600))
	_, err := second.readState(staged)
	wantError(t, err, fault.PolicyDenied, "Tabrein's own")

	wantNoError(t, first.Close())
	if wantNoError(t, look(t, second, "theirs")); !gone(mine.instance.Worker.Pid()) {
		t.Error("a worker outlived its fork")
	}
	if wantNoError(t, p.Close()); !gone(theirs.instance.Worker.Pid()) {
		t.Error("a fork's worker outlived the first pool")
	}
	_, err = p.Fork(settings)
	wantError(t, err, fault.SessionClosed, "shutting down")
}
