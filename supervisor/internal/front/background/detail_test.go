package background

import (
	"encoding/json"
	"testing"

	"github.com/tabrein/tabrein/internal/fault"
)

func TestAnOlderSupervisorsErrorHasNoDetail(t *testing.T) {
	var r response
	err := json.Unmarshal([]byte(`{"error":{"code":"INVALID_ARGUMENT","message":"--model is wrong.","hint":"Fix it."}}`), &r)
	if got := fault.AsError(r.failure(), ""); err != nil || got.Message != "--model is wrong." || got.Detail != (fault.Detail{}) {
		t.Errorf("got %+v, %v", got, err)
	}
}
