package session

import (
	"testing"

	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/config"
)

func TestASessionIsNotReusedForAnotherBrowserProfileOrTab(t *testing.T) {
	p := newPool(t, func(s *config.Settings) {
		s.Browser = browser.Options{}
		s.Browsers = map[string]browser.Options{
			"plain": {}, "work": {Profile: "work"}, "home": {Profile: "home"}, "own": {UserDataDir: "/own"},
			"mine": {Mode: browser.ModeAttach, UserDataDir: "/mine"}, "theirs": {Mode: browser.ModeAttach, UserDataDir: "/theirs"},
		}
	})
	for i, c := range []struct {
		opened, asked Setup
		differs       string
	}{
		{Setup{Browser: "work"}, Setup{Browser: "home"}, "browser"},
		{Setup{Browser: "work"}, Setup{Browser: "plain"}, "browser"},
		{Setup{}, Setup{Browser: "own"}, "browser"},
		{Setup{Browser: "mine"}, Setup{Browser: "theirs"}, "browser"},
		{Setup{Browser: "work"}, Setup{Profile: "home"}, "profile"},
		{Setup{Browser: "mine"}, Setup{Browser: "mine", CurrentTab: true}, "current_tab"},
		{Setup{Browser: "mine", CurrentTab: true}, Setup{Browser: "mine", CurrentTab: true}, ""},
		{Setup{Browser: "work"}, Setup{Browser: "Work"}, ""},
		{Setup{Browser: "work"}, Setup{}, ""},
		{Setup{Profile: "work"}, Setup{Browser: "work"}, ""},
		{Setup{Profile: "work"}, Setup{Browser: "plain"}, ""},
	} {
		if got := must(p.resolve(c.opened)).differs(c.asked, must(p.resolve(c.asked))); got != c.differs {
			t.Errorf("case %d: %q differs, want %q", i, got, c.differs)
		}
	}
}
