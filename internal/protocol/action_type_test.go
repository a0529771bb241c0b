package protocol

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestAnUnknownActionHasNoTraits(t *testing.T) {
	if traits := TypeOf("teleport").Traits; traits != 0 {
		t.Errorf("it has the traits %b", traits)
	}
}

func TestTheTableNamesOnlyFieldsThatAnActionHas(t *testing.T) {
	known := Fields{AnElement}
	for field := range reflect.TypeFor[Action]().Fields() {
		name, omit, _ := strings.Cut(field.Tag.Get("json"), ",")
		// Validate sees only those that can be left out.
		if omit != "" {
			known = append(known, name)
		}
	}
	for _, action := range ActionTypes() {
		for _, name := range action.Takes() {
			if !slices.Contains(known, name) {
				t.Errorf("%s takes %s, which is no field of Action with omitempty or omitzero", action.Name, name)
			}
		}
	}
}
