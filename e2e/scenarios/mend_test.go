package scenarios_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// shopPage says "Done" whatever is pressed, so that no check keeps a wrong control from being taken. The server hears which it was.
const shopPage = `<!doctype html><html lang=en><title>Shop</title><nav><a href="/pricing">Pricing</a> <a href="/help">Help</a></nav>
<h1>Profile</h1><form><p><label>Email <input name=email></label><p><label>Nickname <input id=nickname></label>
<p><label>Notes <input></label><p><label><input type=checkbox> Newsletter</label>
<p><button id=save>Save</button> <button type=button>Cancel</button></form>
<table><tr><th>Order<th>Customer<th>Actions
<tr><td>ORD-1<td>Ann<td><button>Details</button> <button id=one>Refund</button>
<tr><td>ORD-2<td>Bob<td><button>Details</button> <button id=two>Refund</button></table>
<section><h2>Socks</h2><button>Add to cart</button></section><section><h2>Hats</h2></section><button>Sign in</button><p id=out></p>
<script>onclick = e => { if (e.target.matches('button,a')) { e.preventDefault();
  saw(e.target.textContent); out.textContent = 'Done' } }</script>`

// pageChange is one change to shopPage, and the target that --update should then write for the scenario's first step, if any.
type pageChange struct {
	name     string
	first    Obj
	old, new string
	mended   string
}

func pageChanges() []pageChange {
	save, refund := Click("Save"), Click("Refund in ORD-1")
	const saveButton, refundButton = "<button id=save>Save</button>", "<button id=one>Refund</button>"
	return []pageChange{
		{"renamed longer", save, ">Save<", ">Save changes<", "Save changes"},
		{"renamed in every row", refund, ">Refund<", ">Reimburse<", "Reimburse in ORD-1"},
		{"renamed field by its id", Fill("Nickname", "ada"), "Nickname <", "Alias <", "Alias"},
		{"removed from its row", refund, refundButton, "", ""},
		{"moved to another section", Click("Add to cart in Socks"), "<button>Add to cart</button></section><section><h2>Hats</h2>",
			"</section><section><h2>Hats</h2><button>Add to basket</button>", ""},
		{"opposite Delete", save, ">Save<", ">Delete<", ""},
		{"opposite by its colour", save, saveButton, `<button style="background: #d22">Confirm</button>`, ""},

		{"renamed with a role", Click("button Save"), ">Save<", ">Apply<", "button Apply"},
		{"renamed in one row", refund, refundButton, "<button>Refund order</button>", "Refund order in ORD-1"},
		{"renamed in a section", Click("Add to cart in Socks"), "to cart<", "to basket<", "Add to basket in Socks"},
		{"renamed sign-in", Click("Sign in"), "Sign in", "Log in", "Log in"},
		{"renamed link", Click("Pricing"), ">Pricing<", ">Plans<", "Plans"},
		{"renamed field", Fill("Email", "a@example.com"), "Email <", "E-mail address * <", "E-mail address"},
		{"renamed box", Obj{"type": "check", "target": "Newsletter"}, "> Newsletter", "> Weekly newsletter", "Weekly newsletter"},
		{"removed button", save, saveButton, "", ""},
		{"removed field", Fill("Nickname", "ada"), "<label>Nickname <input id=nickname></label>", "", ""},
		{"moved to another row", refund, refundButton + "\n<tr><td>ORD-2<td>Bob<td><button>Details</button> <button id=two>Refund",
			"\n<tr><td>ORD-2<td>Bob<td><button>Details</button> <button>Refund order", ""},
		{"moved with its row gone", refund, "ORD-1<td>Ann<td><button>Details</button> " + refundButton,
			"ORD-3<td>Cy<td><button>Reimburse</button>", ""},
		{"opposite in no list", save, ">Save<", ">Obliterate<", ""},
		{"opposite sign-out", Click("Sign in"), "Sign in", "Sign out", ""},
	}
}

func mendsOnlyRenames(t *testing.T, changes []pageChange) {
	d, sites, before := newScenarioDir(t), map[string]*Site{}, map[string]string{}
	for _, c := range changes {
		steps := []Obj{Briefly(c.first)}
		if c.first["type"] != "click" {
			steps = append(steps, Click("Save"))
		}
		if sites[c.name] = NewSite(t); !strings.Contains(shopPage, c.old) {
			t.Fatalf("%s changes nothing", c.name)
		}
		url := sites[c.name].Page(strings.ReplaceAll(shopPage, c.old, c.new))
		d.add(c.name, Obj{"url": url, "evidence": "off"}, append(steps, verifyStep(Obj{"kind": "text", "contains": "Done"}))...)
		before[c.name] = d.read(c.name + ".json")
	}

	report := d.exits(1, "test", ".", "--update", "--jobs", "2", "--format", "json")

	for _, c := range changes {
		want, outcome := before[c.name], scenarioIn(t, report, c.name)
		if c.mended != "" {
			want = strings.Replace(want, fmt.Sprintf("%q", c.first["target"]), fmt.Sprintf("%q", c.mended), 1)
		} else if pressed := sites[c.name].Take(); len(pressed) > 0 {
			t.Errorf("%s: %q was pressed", c.name, pressed)
		}
		if d.read(c.name+".json") != want || (outcome.At("status") == "passed") != (c.mended != "") {
			t.Errorf("%s: want the target %q: %v %v", c.name, c.mended, outcome.Data["error"], outcome.Data["updates"])
		}
	}
}

func TestUpdateMendsOnlyRenames(t *testing.T) {
	t.Parallel()
	mendsOnlyRenames(t, pageChanges()[:7])
}

func TestUpdateChangesOnlyTheTargetOfAFileThatThenPasses(t *testing.T) {
	t.Parallel()
	s, d := NewSite(t), newScenarioDir(t)
	url := s.Page(strings.Replace(shopPage, ">Save<", `>Save "${me}" profile<`, 1))
	const save, done = `{"type": "click", "timeout_ms": 0, /* "Save" */ "target":	"Save"}`, `{"kind": "text", "contains": "Done"}`
	verify := func(check string) string { return `{"type": "verify", "timeout_ms": 0, "checks": [` + check + `]}` }
	file := func(keys string, steps ...string) string {
		return "\ufeff// Saves.\r\n{\"version\": 1, " + keys + `"evidence": "off", "url": "` + url + "\",\r\n\t\"steps\": [" +
			strings.Join(steps, ", // next\r\n") + ",]}"
	}
	good := file(`"matrix": {"color_scheme": ["light", "dark"]}, `, save, verify(done))
	d.write("good.json", good)

	d.exits(1, "test", "good.json").Has(`It may now be "Save \"${me}\" profile". Run with --update`)
	d.exits(1, "test", "good.json", "--update", "--shard", "1/2").Has("Run --update without --shard")
	if s.Saw(`Save "${me}" profile`); d.read("good.json") != good {
		t.Fatal("the file was changed")
	}
	d.exits(0, "test", "good.json", "--update").Has(`good.json:3: step 1: mended the target "Save" to`, "2 passed")
	if got := d.read("good.json"); got != strings.Replace(good, `	"Save"`, `	"Save \"$${me}\" profile"`, 1) {
		t.Errorf("the file is now %q", got)
	}

	const uncovered = "no later check shows what the step did"
	refused := map[string][2]string{
		"no check":        {file("", save), uncovered},
		"holds anyway":    {file("", save, verify(`{"kind": "title", "value": "Shop"}`)), uncovered},
		"another's check": {file("", save, `{"type": "click", "target": "Sign in"}`, verify(done)), uncovered},
		"only a picture":  {file("", save, verify(`{"kind": "screenshot", "value": "a"}`)), uncovered},
		"in a check":      {file("", save, verify(done+`, {"kind": "visible", "target": "Save"}`)), "the file was not changed"},
		"one of two": {file(`"matrix": {"word": ["Done", "Never"]}, `,
			save, verify(`{"kind": "text", "contains": "${word}"}`)), "not every run"},
	}
	for name, c := range refused {
		d.write("refused/"+name+".json", c[0])
	}
	report := d.exits(1, "test", "refused", "--update", "--jobs", "2", "--format", "json").Has("0 passed")
	for name, c := range refused {
		scenarioIn(t, report, strings.Replace(name, "one of two", "one of two [word=Done]", 1)).Has(c[1])
		if d.read("refused/"+name+".json") != c[0] {
			t.Errorf("%s was changed", name)
		}
	}
}
