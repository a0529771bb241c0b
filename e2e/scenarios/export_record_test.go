package scenarios_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestExportNamesTheRecordOfALoneControl(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	const button = `<button class=refund name=refund onclick="saw('%s'); return false">Refund</button>`
	const link, named = `<a class=refund href=# onclick="saw('%s')">Refund</a>`, `target:Refund in Ada`
	for name, test := range map[string]struct{ list, record, control, want string }{
		"row":              {`<table>%s</table>`, `<tr><td>NAME<td>$20<td>IT`, button, named},
		"state first":      {`<table>%s</table>`, `<tr><td>STATE<td>NAME<td><form>IT</form>`, button, named},
		"rows of a form":   {`<form><table>%s</table></form>`, `<tr><td>NAME<td>IT`, button, named},
		"link":             {`<table>%s</table>`, `<tr><td>IT<td>NAME`, link, named},
		"list item":        {`<ul>%s</ul>`, `<li>NAME IT`, button, named},
		"card":             {`%s`, `<div class=order><div><i>STATE</i><h3>NAME</h3></div><div class=actions>IT</div></div>`, button, named},
		"plain line":       {`%s`, `<div>NAME IT</div>`, button, named},
		"record in record": {`<ul>%s</ul>`, `<li>NAME<ul><li>Socks IT<li>Hat</ul>`, button, `target:Refund in Socks in Ada`},
		"big page": {`<table>%s</table>` + strings.Repeat("<i></i>", 5100), `<tr><td>NAME<td>IT`, button,
			`selector:xpath///text()[normalize-space()='Ada']/ancestor::tr[1]//button[normalize-space()='Refund']`},
	} {
		pageWhere := func(owner string) string {
			var records string
			for _, who := range []string{"Ada", "Bob"} {
				control, state := "", "Shipped"
				if who == owner {
					control, state = fmt.Sprintf(test.control, who), "Paid"
				}
				records += strings.NewReplacer("NAME", who, "STATE", state, "IT", control).Replace(test.record)
			}
			return s.Page(fmt.Sprintf(test.list, records))
		}
		InTurn(t, c, s, name, func(t *testing.T) {
			c.Act(ClickRef(c.Open(pageWhere("Ada")).Ref("Refund")), Click("Refund"), Obj{"type": "click", "selector": ".refund"}).OK()
			s.Saw("Ada", "Ada", "Ada")
			step := `{click,` + test.want + `}`
			var scenario struct{ Steps []Obj }
			if err := json.Unmarshal([]byte(exportSession(c).hasSteps(step, step, step).text), &scenario); err != nil {
				t.Fatal(err)
			}
			c.Act(scenario.Steps[0]).OK()
			s.Saw("Ada")
			c.Open(pageWhere("Bob"))
			c.Act(Briefly(scenario.Steps[0])).Fails("NOT_FOUND")
			s.Saw()
		})
	}
}

func TestExportAddsARecordOnlyWhereOneIsMissing(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	const orders = `<h1>Orders</h1><table><tr><td><a href=#1>Ada</a><td>Oslo<td><button>Refund</button>
		<tr><td><a href=#2>Bob</a><td>Rome<td></table>`
	const save, field = `<button onclick="return false">Save</button>`, `<label>Name <input></label>`
	selecting := func(selector string) Obj { return Obj{"type": "click", "selector": selector} }
	for name, test := range map[string]struct {
		html   string
		action Obj
		want   string
	}{
		"form": {`<div class=card><h2>Me</h2><form><p>` + field + `<p>` + save + ` or leave</form></div>`,
			Click("Save"), `target:Save`},
		"form as a list":   {`<form><ul><li>` + field + `<li>` + save + ` or leave</ul></form>`, Click("Save"), `target:Save`},
		"field in a table": {`<table><tr><td>` + field + `<td>As in your passport<tr><td>City<td><input></table>`, Click("Name"), `target:Name`},
		"menu":             {`<nav><ul><li>Shop<ul><li><a href=#a>Shoes</a></ul></ul></nav>`, Click("Shoes"), `target:Shoes`},
		"beside a reading": {
			`<div>Count: 7 <button>Add</button></div><div>Total: $41.20 <button>Pay</button></div>`, Click("Pay"), `target:Pay`,
		},
		"among readings":    {`<div>Table: 7 <button>Pay</button></div><div>Table: 9</div>`, Click("Pay"), `target:Pay in Table: 7`},
		"selector":          {save, selecting("button"), `selector:button`},
		"the record's link": {orders, Click("Ada"), `target:Ada`},
		"that by position":  {orders, selecting("tr:first-child a"), `target:Ada`},
		"caller's record":   {orders, Click("Refund in Oslo"), `target:Refund in Oslo`},
		"only the section":  {orders, Click("Refund in Orders"), `target:Refund in Ada`},
		"only card":         {`<div class=card><h3>Ada</h3><button>Refund</button></div>`, Click("Refund"), `target:Refund in Ada`},
		"twins in a record": {`<ul><li>Ada <button></button><button></button><li>Bob</ul>`, selecting("button + button"),
			`selector:xpath///text()[normalize-space()='Ada']/ancestor::li[1]/button[2]`},
		"twin records": {`<ul><li>Ada <button>Go</button><li>Ada <button>Go</button></ul>`, selecting("li + li button"),
			`selector:xpath/(//text()[normalize-space()='Ada']/ancestor::li[1]/button[1][normalize-space()='Go'])[2]`},
	} {
		InTurn(t, c, s, name, func(*testing.T) {
			c.Open(s.Page(test.html))
			c.Act(test.action).OK()
			exportSession(c).hasSteps(`{click,` + test.want + `}`)
		})
	}
}
