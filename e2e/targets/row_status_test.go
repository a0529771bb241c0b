package targets_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestOnlyAStatusMayBeReplacedInARowAsThePressLands(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	for _, each := range []struct {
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
		ref := c.Open(s.Page(fmt.Sprintf(`<table><tr><th>From<th>%s<th><tr><td>Ada<td id=cell %s>%s<td>
			<button onclick="saw('deleted')">Delete</button><tr><td>Bob<td>Lunch<td><button>Delete</button></table>
			<script>addEventListener('mousedown', () => cell.textContent = %q)</script>`,
			each.column, each.attrs, each.before, each.after))).Ref("Delete")
		r := c.Act(ClickRef(ref))
		if slices.Contains(s.Take(), "deleted") != each.holds || strings.Contains(r.Text, "STALE_REFERENCE") == each.holds {
			t.Errorf("%+v:\n%s", each, r.Text)
		}
	}
}
