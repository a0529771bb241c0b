package inject

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
)

// prelude gives each case saw(x), by which the page says what happened to it.
const prelude = `<!doctype html><meta charset=utf-8><link rel=icon href="data:,">
<script>const seen = []; function saw(x) { seen.push(x) }</script>`

// TestCases runs each testdata/GROUP/NAME.html as the subtest GROUP/NAME. A case begins with a comment
// that lists its steps, one a line:
//
//	click ELEMENT => OUTCOME            and so double-click, right-click and hover
//	fill ELEMENT = VALUE => OUTCOME     and so select, on a native list
//	run SCRIPT                          in the page's own world
//	shows TEXT                          a new snapshot holds the text; \n is a line end, and ^ and $ are the snapshot's ends
//	lacks TEXT                          it does not
//	# REMARK
//
// ELEMENT is a target, or "selector:" and a selector, or "ref:" and the name of the first such control
// in the snapshot that was taken as the page loaded. "ref:Delete#2" is the second.
//
// OUTCOME is "saw" and all that the page passed to saw during the step, or an error's code and perhaps
// ": " and a part of its message. A step without one must succeed unseen.
func TestCases(t *testing.T) {
	files, _ := filepath.Glob("testdata/*/*.html")
	if len(files) == 0 {
		t.Fatal("there are no cases")
	}
	cases := http.NewServeMux()
	server := httptest.NewServer(cases)
	t.Cleanup(server.Close)
	tab := openTab(t)
	for _, file := range files {
		name := strings.TrimSuffix(strings.TrimPrefix(file, "testdata/"), ".html")
		t.Run(name, func(t *testing.T) {
			content, err := os.ReadFile(file)
			comment, html, _ := strings.Cut(string(content), "\n-->\n")
			steps, hasSteps := strings.CutPrefix(comment, "<!--\n")
			if err != nil || !hasSteps || html == "" {
				t.Fatalf("want a comment with steps, and then the page: %v", err)
			}
			cases.HandleFunc("/"+name, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, prelude+html) })
			c := pageCase{document: tab.load(t, server.URL+"/"+name)}
			c.first = c.snapshot()
			for step := range strings.SplitSeq(steps, "\n") {
				c.take(step)
			}
		})
	}
}

type pageCase struct {
	*document
	first string // the snapshot that refs are taken from
}

func (c pageCase) take(step string) {
	switch verb, rest, _ := strings.Cut(step, " "); verb {
	case "#":
	case "run":
		c.evaluate(mainWorld, "{"+rest+"}; ''")
	case "shows", "lacks":
		if shown := c.snapshot(); strings.Contains(shown, strings.ReplaceAll(rest, `\n`, "\n")) != (verb == "shows") {
			c.t.Fatalf("%s\nbut the snapshot is:\n%s", step, shown)
		}
	default:
		action, want, _ := strings.Cut(rest, " => ")
		err := c.act(verb, action)
		seen := c.evaluate(mainWorld, `seen.length ? 'saw ' + seen.splice(0).join(', ') : ''`)
		matches := err == nil && seen == want
		if refusal, ok := errors.AsType[*problem](err); ok {
			code, part, _ := strings.Cut(want, ": ")
			matches = seen == "" && refusal.Code == code && strings.Contains(refusal.Message, part)
		}
		if !matches {
			c.t.Fatalf("%s\nbut the page %s, and the error is %v. It was shown as:\n%s", step, cmp.Or(seen, "saw nothing"), err, c.first)
		}
	}
}

func (c pageCase) snapshot() string {
	whole := Snapshot(View{Budget: Cost{Bytes: 7400, Chars: 6000, Controls: 200}})
	drawn, err := call(c.document, Call[Drawn](AnswerEarly(1, Invocation(whole))))
	if err != nil {
		c.t.Fatal(err)
	}
	var lines []string
	for _, line := range drawn.Lines {
		lines = append(lines, strings.Repeat(" ", line.Indent)+line.Text)
	}
	return "^" + strings.Join(lines, "\n") + "$"
}

func (c pageCase) act(verb, element string) error {
	switch verb {
	case "click":
		return c.point(element, "any", "click", "left", 1)
	case "double-click":
		return c.point(element, "text", "double_click", "left", 2)
	case "right-click":
		return c.point(element, "text", "click", "right", 1)
	case "hover":
		return c.point(element, "text", "hover", "none", 0)
	case "fill", "select":
		return c.enter(Use(verb), element)
	}
	return errors.New("there is no such step")
}

func (c pageCase) point(element string, use Use, gesture Gesture, button input.MouseButton, clicks int64) error {
	subject, err := c.locate(element, use)
	if err != nil {
		return err
	}
	aimed, err := call(c.document, Aim(subject, gesture, false))
	if err != nil {
		return err
	}
	event := input.DispatchMouseEventParams{Type: "mouseMoved", X: aimed.At.X, Y: aimed.At.Y}
	send(c.t, c.session, input.DispatchMouseEvent, event)
	for event.Button = button; event.ClickCount < clicks; {
		event.ClickCount++
		for _, event.Type = range []input.DispatchMouseEventType{"mousePressed", "mouseReleased"} {
			send(c.t, c.session, input.DispatchMouseEvent, event)
		}
	}
	return c.verdict()
}

func (c pageCase) enter(use Use, action string) error {
	element, value, _ := strings.Cut(action, " = ")
	subject, err := c.locate(element, use)
	if err != nil {
		return err
	}
	if use == "select" {
		_, err = call(c.document, BeginChoice(subject, []string{value}))
		return err
	}
	if _, err = call(c.document, PrepareFill(subject, value, false, true)); err != nil {
		return err
	}
	send(c.t, c.session, input.InsertText, input.InsertTextParams{Text: value})
	return c.verdict()
}

// verdict says why the guard stopped the last input, if it did.
func (c pageCase) verdict() error {
	verdict, err := answerOf[struct {
		Stopped *problem `json:"stopped"`
	}](c.document, "tabrein.concludeGuard(), lastNotice")
	if verdict.Stopped != nil {
		return verdict.Stopped
	}
	return err
}

// locate returns the one element that is named. Its errors list what the page offers instead.
func (c pageCase) locate(element string, use Use) (Subject, error) {
	if name, ok := strings.CutPrefix(element, "ref:"); ok {
		name, place, _ := strings.Cut(name, "#")
		nth, _ := strconv.Atoi(cmp.Or(place, "1"))
		found := regexp.MustCompile(`\[(\d+)[^\]\[]*`+regexp.QuoteMeta(name)).FindAllStringSubmatch(c.first, nth)
		if len(found) < nth {
			return Subject{}, errors.New("the snapshot has no such control")
		}
		ref, err := strconv.Atoi(found[nth-1][1])
		return Subject{Ref: ref}, err
	}
	const most = 6
	query, several := MatchTarget(element, use, most), "AMBIGUOUS_TARGET"
	if selector, ok := strings.CutPrefix(element, "selector:"); ok {
		query, several = MatchSelector(selector, most), "SELECTOR_COUNT"
	}
	matches, err := call(c.document, query)
	if err != nil {
		return Subject{}, err
	}
	if len(matches.Handles) == 1 {
		return Subject{Handle: matches.Handles[0]}, nil
	}
	code, offered := "NOT_FOUND", []string{}
	for _, miss := range matches.Nearest {
		offered = append(offered, miss.Text)
	}
	for _, handle := range matches.Handles {
		text, _ := call(c.document, DescribeMatch(Subject{Handle: handle}))
		code, offered = several, append(offered, text)
	}
	return Subject{}, &problem{code, strings.Join(offered, ", ")}
}
