package actions_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestSelectInARadioGroup(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	c.Open(s.Page(`<form onchange="saw(event.target.name + '=' + event.target.value)">
		<fieldset><legend>Size</legend><label><input type=radio name=size value=s checked>Small</label>
			<label><input type=radio name=size value=l hidden>Large</label>
			<label><input type=radio name=size value=x onclick="return false">Huge</label></fieldset>
		<fieldset><legend>Survey</legend><label><input type=radio name=a>Yes</label><label><input type=radio name=b>No</label></fieldset></form>
		<div role=radiogroup aria-label=Crust onclick="event.target.ariaChecked = true; saw(event.target.textContent)">
			<span role=radio aria-checked=false>Thin</span> <span role=radio aria-checked=false>Large</span></div>`))

	c.Act(Choose("Size", "Small")).OK()
	s.Saw()
	c.Act(Choose("Size", "Large"), Choose("Crust", "Large"), Choose("Size", "s")).OK()
	s.Saw("size=l", "Large", "size=s")

	c.Act(Choose("Size", "Huge")).Fails("ACTION_FAILED").Has("checked is still false")
	c.Act(Choose("Size", "Thin")).Fails("NOT_FOUND").Has(`"Small", "Large", "Huge"`)
	c.Act(Choose("Size", "Small", "Large")).Fails("ACTION_FAILED").Has("takes one option")
	c.Act(Choose("Survey", "Yes")).Fails("NOT_FOUND")
	s.Saw()
}
