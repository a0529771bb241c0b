package agent

import (
	"testing"

	"github.com/tabrein/tabrein/internal/protocol"
)

func TestAnActionWithNoTraitsIsHeldAndNeverRepeated(t *testing.T) {
	for actionType, dangerous := range map[string]bool{"teleport": true, "fill": false} {
		m := protocol.Mutation{Type: actionType, Role: "textbox", Name: "Nickname"}
		if isHardToUndo(m) != dangerous || onlySets(m) == dangerous {
			t.Errorf("%s: held %v, may be repeated %v", actionType, isHardToUndo(m), onlySets(m))
		}
	}
	if !sendsInput("teleport") || sendsInput("hover") {
		t.Error("only an action that says so sends no input")
	}
}
