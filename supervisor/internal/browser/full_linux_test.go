//go:build fullbrowser

package browser

import "testing"

func init() { headlessOf["full"] = false }

func TestWindowWithoutADisplayNamesTheFlag(t *testing.T) {
	t.Setenv("DISPLAY", "")
	t.Setenv("WAYLAND_DISPLAY", "")
	t.Setenv("XDG_SESSION_TYPE", "")
	full, err := Find(Options{})
	check(t, err)
	_, err = Probe(t.Context(), Options{ExecutablePath: wrap(t, full, keepAll)})
	wantUnavailable(t, err, "--headed")
}
