//go:build soak

package scenarios_test

import "testing"

func TestScreenshotCheckPassesFiftyTimesRunning(t *testing.T) { screenshotsOfALivelyPage(t, 50) }
