package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestOnlyAStatusMayBeReplacedInARow(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
	for i, each := range []struct {
		column, attrs, before, after string
		holds                        bool
	}{
		{"Subject", "", "Invoice March", "Signed contract", false},
		{"Subject", "", "Invoice", "Contract", false},
		{"Subject", "", "Meeting", "Training", false},
		{"Subject", "", "Draft", "Signed contract", false},
		{"Subject", "class=statement", "Rechnung", "Vertrag", false},
		{"", "", "In progress", "Done", true},
		{"", "", "Not started", "✓ Completed", true},
		{"Status", "", "Offen", "Wird geprüft", true},
		{"", "class=order-status", "Ouvert", "Fermé", true},
	} {
		for _, when := range []string{fmt.Sprint("change", i), "mousedown"} {
			ref := c.open(s.page(fmt.Sprintf(`<table><tr><th>From<th>%s<th><tr><td>Ada<td id=cell %s>%s<td>
				<button onclick="saw('deleted')">Delete</button>
				<tr><td>Bob<td>Lunch<td><button>Delete</button></table><script>%s(%q, () => cell.textContent = %q)</script>`, each.column, each.attrs,
				each.before, map[bool]string{true: "addEventListener", false: "when"}[when == "mousedown"], when, each.after))).ref("Delete")
			if when != "mousedown" {
				s.trigger(when)
			}
			r := c.act(clickRef(ref))
			if slices.Contains(s.take(), "deleted") != each.holds || strings.Contains(r.text, "STALE_REFERENCE") == each.holds {
				t.Errorf("%+v at %s:\n%s", each, when, r.text)
			}
		}
	}
}
