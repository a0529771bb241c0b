//go:build soak

package runs_test

import (
	"testing"
)

func TestRunKilledAtEveryEventNeverOrdersTwice(t *testing.T) {
	for event := atCart; event <= atFinishTurn; event++ {
		orderSurvivesKill(t, "all", event)
	}
	// The question adds a load of the checkout and a turn.
	for event := atCart; event <= atFinishTurn+2; event++ {
		orderSurvivesKill(t, "ask", event)
	}
}
