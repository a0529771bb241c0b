package agent

import (
	"testing"

	"github.com/tabrein/tabrein/internal/protocol"
)

func TestAnActionWithNoTraitsIsHeldAndCostsAYes(t *testing.T) {
	for actionType, dangerous := range map[string]bool{"teleport": true, "fill": false} {
		m := protocol.Mutation{Type: actionType, Role: "textbox", Name: "Nickname"}
		if isHardToUndo(m) != dangerous || editsField(m) == dangerous {
			t.Errorf("%s: held %v, edits a field %v", actionType, isHardToUndo(m), editsField(m))
		}
	}
	if !sendsInput("teleport") || sendsInput("hover") {
		t.Error("only an action that says so sends no input")
	}
}
