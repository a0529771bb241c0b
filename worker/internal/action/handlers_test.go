package action

import (
	"maps"
	"testing"

	"github.com/tabrein/tabrein/internal/protocol"
)

func TestEachActionHasAHandlerAndEachHandlerAnAction(t *testing.T) {
	left := maps.Clone(handlers)
	for _, action := range protocol.ActionTypes() {
		if left[action.Name] == nil {
			t.Errorf("%s has no handler, or two rows", action.Name)
		}
		delete(left, action.Name)
	}
	for name := range left {
		t.Errorf("%s has no row in protocol's table", name)
	}
}

func TestAnActionWithNoTraitsIsAnnouncedBeforeItBegins(t *testing.T) {
	for name, want := range map[string]bool{"teleport": true, "click": false, "read": false} {
		if needsAnnouncing(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
