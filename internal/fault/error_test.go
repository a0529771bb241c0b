package fault

import (
	"encoding/json"
	"testing"
)

func TestUsersSeeNoDetail(t *testing.T) {
	raw, err := json.Marshal(Errorf(NotFound, "It is gone.").WithHint("Look.").Because(NothingRequested).InStep(2))
	if want := `{"code":"NOT_FOUND","message":"actions[2]: It is gone.","hint":"Look."}`; err != nil || string(raw) != want {
		t.Errorf("got %s, %v; want %s", raw, err, want)
	}
}

func TestWithinDropsThePathThatItsReaderNeverGave(t *testing.T) {
	for want, e := range map[string]*Error{
		"It is gone.":             Errorf(NotFound, "It is gone.").InStep(0),
		"key: It is unknown.":     Errorf(InvalidArgument, "It is unknown.").At("actions[0].key").AddHint("Try another."),
		"pixels is too small.":    Errorf(InvalidArgument, "is too small.").About("actions[0].pixels"),
		"actions[1]: It is gone.": Errorf(NotFound, "It is gone.").InStep(1),
		"actions[0]: said a page": Errorf(NotFound, "actions[0]: said a page"),
	} {
		if got := e.Within(StepPath(0)).Message; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
