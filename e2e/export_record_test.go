package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestExportNamesTheRecordOfALoneControl(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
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
			return s.page(fmt.Sprintf(test.list, records))
		}
		inTurn(t, c, s, name, func(t *testing.T) {
			c.act(clickRef(c.open(pageWhere("Ada")).ref("Refund")), click("Refund"), obj{"type": "click", "selector": ".refund"}).ok()
			s.saw("Ada", "Ada", "Ada")
			step := `{click,` + test.want + `}`
			var scenario struct{ Steps []obj }
			if err := json.Unmarshal([]byte(exportSession(c).hasSteps(step, step, step).text), &scenario); err != nil {
				t.Fatal(err)
			}
			c.act(scenario.Steps[0]).ok()
			s.saw("Ada")
			c.open(pageWhere("Bob"))
			c.act(briefly(scenario.Steps[0])).fails("NOT_FOUND")
			s.saw()
		})
	}
}

func TestExportAddsARecordOnlyWhereOneIsMissing(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
	const orders = `<h1>Orders</h1><table><tr><td><a href=#1>Ada</a><td>Oslo<td><button>Refund</button>
		<tr><td><a href=#2>Bob</a><td>Rome<td></table>`
	const save, field = `<button onclick="return false">Save</button>`, `<label>Name <input></label>`
	selecting := func(selector string) obj { return obj{"type": "click", "selector": selector} }
	for name, test := range map[string]struct {
		html   string
		action obj
		want   string
	}{
		"form": {`<div class=card><h2>Me</h2><form><p>` + field + `<p>` + save + ` or leave</form></div>`,
			click("Save"), `target:Save`},
		"form as a list":    {`<form><ul><li>` + field + `<li>` + save + ` or leave</ul></form>`, click("Save"), `target:Save`},
		"field in a table":  {`<table><tr><td>` + field + `<td>As in your passport<tr><td>City<td><input></table>`, click("Name"), `target:Name`},
		"menu":              {`<nav><ul><li>Shop<ul><li><a href=#a>Shoes</a></ul></ul></nav>`, click("Shoes"), `target:Shoes`},
		"beside a reading":  {`<div>Count: 7 <button>Add</button></div><div>Total: $41.20 <button>Pay</button></div>`, click("Pay"), `target:Pay`},
		"among readings":    {`<div>Table: 7 <button>Pay</button></div><div>Table: 9</div>`, click("Pay"), `target:Pay in Table: 7`},
		"selector":          {save, selecting("button"), `selector:button`},
		"the record's link": {orders, click("Ada"), `target:Ada`},
		"that by position":  {orders, selecting("tr:first-child a"), `target:Ada`},
		"caller's record":   {orders, click("Refund in Oslo"), `target:Refund in Oslo`},
		"only the section":  {orders, click("Refund in Orders"), `target:Refund in Ada`},
		"only card":         {`<div class=card><h3>Ada</h3><button>Refund</button></div>`, click("Refund"), `target:Refund in Ada`},
		"twins in a record": {`<ul><li>Ada <button></button><button></button><li>Bob</ul>`, selecting("button + button"),
			`selector:xpath///text()[normalize-space()='Ada']/ancestor::li[1]/button[2]`},
		"twin records": {`<ul><li>Ada <button>Go</button><li>Ada <button>Go</button></ul>`, selecting("li + li button"),
			`selector:xpath/(//text()[normalize-space()='Ada']/ancestor::li[1]/button[1][normalize-space()='Go'])[2]`},
	} {
		inTurn(t, c, s, name, func(*testing.T) {
			c.open(s.page(test.html))
			c.act(test.action).ok()
			exportSession(c).hasSteps(`{click,` + test.want + `}`)
		})
	}
}
