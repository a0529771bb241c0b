package playwright

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
)

const (
	// Unless a test has a timeout of its own, it gets baseTimeout, timePerStep for each step, and what its steps ask for.
	baseTimeout   = 30 * time.Second
	timePerStep   = 5 * time.Second
	timePerSearch = time.Minute
)

// writer writes one test.
type writer struct {
	*file
	Test
	// step is the one being written, and seen what is known of it.
	step    Step
	seen    Seen
	number  int
	problem string

	lines  []string
	names  map[string]bool
	origin string // what relative addresses start from
	input  latestInput
	// located has each element's latest locator, for a check that it has gone.
	located map[protocol.Element]*protocol.Located
	fragile []string

	tabs
	dialogs
	emulated emulation
	routes   []route
	// use has the options that are set before the first page loads.
	use []string
}

func (f *file) test(t Test) ([]string, error) {
	w := &writer{file: f, Test: t, names: map[string]bool{}, located: map[protocol.Element]*protocol.Located{}, tabs: newTabs()}
	w.origin = ownOrigin(t)
	if err := w.signIn(); err != nil {
		return nil, err
	}
	w.emulateAtStart()
	w.planDialogs()
	if t.URL != "" && t.URL != blank {
		w.answerAhead(-1)
		w.act(func() { w.do("%s.goto(%s)", w.page, w.address(t.URL)) })
		w.input.isSettled = true
	}
	timeout, longest := baseTimeout, t.Patience
	for i, s := range t.Steps {
		w.write(i, s)
		if w.problem != "" {
			return nil, Unsupported(fmt.Sprintf("Step %d (%s)", i+1, s.Type), w.problem)
		}
		timeout += timePerStep + max(duration(s.TimeoutMS)-t.Patience, 0) + duration(s.MS)
		if longest = max(longest, duration(s.TimeoutMS)); s.Type == "find" {
			timeout += timePerSearch
		}
	}
	// The test must not end before its last input has reached the server.
	if last := w.step; last.Type != "verify" && last.Expect == nil {
		w.settle()
	}
	if len(w.fragile) > 0 {
		f.note("These steps find their element by a position or by words that may change: %s.", strings.Join(slices.Compact(w.fragile), ", "))
	}
	w.use = append(w.use, "actionTimeout: "+milliseconds(longest))
	return w.whole(cmp.Or(t.Timeout, max(timeout, 3*longest))), nil
}

const blank = "about:blank"

// ownOrigin is that of the first address that the test opens.
func ownOrigin(t Test) string {
	addresses := []string{t.URL}
	for _, s := range t.Steps {
		addresses = append(addresses, s.URL)
	}
	for _, address := range addresses {
		if origin, ok := policy.OriginOf(address); ok {
			return origin.String()
		}
	}
	return ""
}

func duration(ms *int) time.Duration { return time.Duration(*cmp.Or(ms, new(0))) * time.Millisecond }

// otherSteps write the steps that are no actions.
var otherSteps = map[string]func(*writer){
	"verify": (*writer).verify, "dialog": func(*writer) {}, "tabs": (*writer).tabStep, "emulate": (*writer).emulate,
	"route": (*writer).route, "storage": (*writer).storage, "find": (*writer).find, "evidence": (*writer).capture,
	"evaluate": func(w *writer) { w.settle(); w.perform((*writer).evaluate) },
	"audit":    func(w *writer) { w.refuse("Playwright has no audits") },
	"extract":  func(w *writer) { w.refuse("Playwright has no extraction; a read step or a check has a counterpart") },
}

func (w *writer) write(i int, s Step) {
	w.step, w.seen, w.number = s, *cmp.Or(s.Seen, &Seen{}), i+1
	w.enterTab()
	w.answerAhead(i)
	switch {
	case otherSteps[s.Type] != nil:
		otherSteps[s.Type](w)
	case actions[s.Type] == nil:
		w.refuse("it has no counterpart")
	case s.Is(protocol.Passive):
		actions[s.Type](w)
	default:
		w.perform(actions[s.Type])
	}
	if s.Expect != nil {
		w.check(*s.Expect, w.seen.Expect)
	}
}

func (w *writer) refuse(why string) { w.problem = cmp.Or(w.problem, why) }

func (w *writer) line(format string, args ...any) {
	w.lines = append(w.lines, fmt.Sprintf(format, args...))
}

// do writes a statement that awaits a call.
func (w *writer) do(format string, args ...any) { w.line("await "+format+";", args...) }

// helper returns the name of a function that the file is then given.
func (w *writer) helper(name string) string {
	w.helpers[name] = true
	return name
}

// variable returns a name that the test does not have yet.
func (w *writer) variable(stem string) string {
	name := stem
	for n := 2; w.names[name]; n++ {
		name = stem + strconv.Itoa(n)
	}
	w.names[name] = true
	return name
}

// whole puts the options, hooks and test around the lines.
func (w *writer) whole(timeout time.Duration) (lines []string) {
	if w.origin != "" {
		w.use = slices.Insert(w.use, 0, "baseURL: ({ baseURL }, use) => use(baseURL ?? "+quote(w.origin)+")")
	}
	lines = append(lines, "test.use({")
	for _, option := range w.use {
		lines = append(lines, "  "+option+",")
	}
	lines = append(lines, "});", "")
	for _, program := range w.Before {
		lines = append(lines, "test.beforeEach(() => "+w.run(program)+");", "")
	}
	for _, program := range w.After {
		lines = append(lines, "test.afterEach(() => "+w.run(program)+");", "")
	}
	code := regexp.MustCompile(`'(\\.|[^'\\\n])*'`).ReplaceAllString(strings.Join(w.lines, "\n"), "")
	takes := func(fixture string) string {
		return when(regexp.MustCompile(`(?m)(^|[ (\[])`+fixture+`\b`).MatchString(code), fixture)
	}
	return slices.Concat(lines, comment(w.Description), []string{
		fmt.Sprintf("test(%s, async ({ %s }) => {", quote(w.Name), arguments("page", takes("context"), takes("baseURL"))),
		"  test.setTimeout(" + milliseconds(timeout) + ");",
	}, indented(w.lines), []string{"});"})
}

func (w *writer) run(p Program) string {
	var env []string
	for _, entry := range p.Env {
		name, value, isSet := strings.Cut(entry, "=")
		env = append(env, quote(name)+": "+cmp.Or(when(isSet, quote(value)), environment(name)))
	}
	return fmt.Sprintf("%s(%s, %s)", w.helper("run"), list(p.Argv),
		options(member("cwd", p.Dir), "env: "+cmp.Or(options(env...), "{}"), "timeout: "+milliseconds(p.Timeout)))
}
