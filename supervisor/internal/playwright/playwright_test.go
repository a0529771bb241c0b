package playwright

import (
	"reflect"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
)

func TestEachActionAndCheckHasItsWriter(t *testing.T) {
	for _, kind := range schema.Arguments(reflect.TypeFor[protocol.Action]())[0].Enum {
		if actions[kind] == nil {
			t.Errorf("the action %s has none", kind)
		}
	}
	for _, kind := range schema.Arguments(reflect.TypeFor[protocol.Check]())[0].Enum {
		if checks[kind] == nil {
			t.Errorf("the check %s has none", kind)
		}
	}
}

func TestUnknownStepFailsTheExportByName(t *testing.T) {
	_, err := Write([]Test{{Steps: []Step{{Action: protocol.Action{Type: "reload"}}, {Action: protocol.Action{Type: "juggle"}}}}}, Lookups{})
	if err == nil || !strings.Contains(err.Error(), "Step 2 (juggle)") {
		t.Fatal(err)
	}
}

func TestTextStaysInItsLiteral(t *testing.T) {
	const text = "'\\/\n\r\u2028\u202e"
	for got, want := range map[string]string{
		quote(text):            `'\'\\/\n\u000d\u2028\u202e'`,
		literally(text + ".*"): `'\\\/\n\u000d\u2028\u202e\.\*`,
		strings.Join(comment("a\u2028b\nc"), "|"): `// a\u2028b|// c`,
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
