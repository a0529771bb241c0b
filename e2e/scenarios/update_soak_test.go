//go:build soak

package scenarios_test

import "testing"

func TestScreenshotCheckPassesFiftyTimesRunning(t *testing.T) { screenshotsOfALivelyPage(t, 50) }

func TestUpdateOnTwentyChanges(t *testing.T) { mendsOnlyRenames(t, pageChanges()) }
