package session

import (
	"context"
	"testing"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/config"
)

func TestSessionsThatOpenTogetherAwaitAnAppsFirstWindow(t *testing.T) {
	args := []string{"--user-data-dir=" + t.TempDir()}
	p := newPool(t, func(s *config.Settings) {
		s.Browser = browser.Options{Mode: browser.ModeApp, ExecutablePath: must(browser.Find(s.Browser)), Args: args}
	})
	var s *Session
	for _, name := range []string{"first", "second"} {
		wantNoError(t, during(t, p, name, Open, func(turn *Turn) (err error) {
			s, err = turn.start(t.Context(), must(p.resolve(Setup{})), unobserved{})
			return err
		}))
	}
	if s == nil {
		t.FailNow()
	}
	impatient, cancel := context.WithTimeout(t.Context(), 4*windowPoll)
	defer cancel()
	wantError(t, s.userTabs.enterAppWindow(impatient), fault.Cancelled, "")

	s.browser.HadWindow.Store(true)
	wantError(t, s.userTabs.enterAppWindow(t.Context()), fault.TabNotFound, "another session")
}
