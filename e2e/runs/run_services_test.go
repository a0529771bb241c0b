package runs_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
	"github.com/tabrein/tabrein/internal/standin"
)

// overhearing is modelScript that also passes on each request.
func overhearing(heard chan<- standin.Request, replies ...standin.Reply) func(standin.Request) standin.Reply {
	next := modelScript(replies...)
	return func(r standin.Request) standin.Reply {
		heard <- r
		return next(r)
	}
}

func lastOf(heard chan standin.Request) (r standin.Request) {
	for len(heard) > 0 {
		r = <-heard
	}
	return r
}

func TestARunGetsOnWithAServiceThatRefusesMuch(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	click := Click("Open")
	click["expect"] = `{"kind":"text","contains":"Opened"}`
	e := newErrand(t, "openai-compatible", modelScript(standin.Use("tab_capture", Obj{}), modelFinishes("early"),
		standin.Reply{Text: "Let me see."}, modelActs(click), modelFinishes("done")))
	e.model.Like(standin.Quirks{TextOnly: true, StrictTurns: true, DemandsThinking: true, ClosedSchemas: true})
	e.begin("--start-url", s.Page(`<button onclick="saw('opened'); this.after('Opened')">Open</button>`)).exits(0).Has(`"answer":"done"`)
	s.Saw("opened")
}

func TestARunKeepsItsTaskAndItsCallsInASmallContext(t *testing.T) {
	t.Parallel()
	s, heard := NewSite(t), make(chan standin.Request, 100)
	var rows strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&rows, "<p>Paragraph %d of a long report</p>", i)
	}
	page := s.Page("<h1>Report</h1>" + rows.String())
	read := func(text string) standin.Reply { return standin.Use("tab_find", Obj{"text": text}) }
	e := newErrand(t, "ollama", overhearing(heard, read("Paragraph 1"), standin.Use("tab_snapshot", Obj{}), read("long report"),
		modelChecks("Report"), modelFinishes("read")))
	e.model.Like(standin.Quirks{Context: 5500})
	e.begin("--start-url", page).exits(0)
	last := lastOf(heard)
	Reply{T: t, Text: fmt.Sprint(last.Messages)}.Has("Do the errand.", `{"text":"Paragraph 1"}`, "cut to fit", "Report")
	if e.model.Refusals() == 0 || last.Turns() != 4 {
		t.Errorf("%d refusals, and %d turns", e.model.Refusals(), last.Turns())
	}

	e.model.Like(standin.Quirks{Context: 1000})
	e.begin("--start-url", page).exits(1).Has("PROVIDER_FAILED", "(1000 tokens)", "larger context")
}

func TestAnthropicsCacheOutlastsADroppedViewAndAPhotographFits(t *testing.T) {
	t.Parallel()
	s, heard := NewSite(t), make(chan standin.Request, 100)
	photograph := s.Page(`<h1>Noise</h1><canvas id=c width=1500 height=1500></canvas><script>
		const context = c.getContext('2d'), picture = context.createImageData(1500, 1500);
		picture.data.forEach((_, i) => picture.data[i] = i % 4 == 3 ? 255 : Math.random() * 256);
		context.putImageData(picture, 0, 0)</script>`)
	visit := func(url string) standin.Reply {
		reply := standin.Use("tab_navigate", Obj{"url": url})
		reply.Thinking = "Hm."
		return reply
	}
	replies := []standin.Reply{visit(s.Page("<h1>Second</h1>"))}
	// More blocks than the service looks back over.
	for range 11 {
		replies = append(replies, standin.Use("tab_find", Obj{"text": fmt.Sprint("Second", len(replies))}))
	}
	replies = append(replies, visit(photograph), standin.Use("tab_capture", Obj{"full_page": true}),
		modelChecks("Noise"), modelFinishes("seen"))
	newErrand(t, "anthropic", overhearing(heard, replies...)).begin("--start-url", s.Page("<h1>First</h1>")).exits(0)

	var cached []int
	var last standin.Request
	for len(heard) > 0 {
		last = <-heard
		cached = append(cached, last.Cached)
	}
	// Each time all that came before the view that was dropped: the task, and then the first turn too.
	if cached[1] != 1 || cached[13] != 3 {
		t.Errorf("messages read from the cache: %v", cached)
	}
	if shown := last.Messages[len(last.Messages)-3].Images; len(shown) != 1 || http.DetectContentType(shown[0]) != "image/jpeg" {
		t.Errorf("no JPEG in %.300v", last.Messages[len(last.Messages)-3].Text)
	}
}
