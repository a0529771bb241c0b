package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"slices"

	"github.com/tabrein/tabrein/internal/protocol"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
)

// Style is that of every page which Tabrein writes, with its hash for the page's policy.
func Style() (_ template.CSS, hash string) {
	sum := sha256.Sum256([]byte(pageStyle))
	return template.CSS(pageStyle), base64.StdEncoding.EncodeToString(sum[:])
}

// WriteHTML writes one page that runs no script and loads nothing, with failures first. It holds one
// picture in memory at a time. pictures is nil if none were taken.
func (r *Report) WriteHTML(w io.Writer, pictures *Pictures) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		"duration": Duration,
		"describe": describe,
		"view":     viewOf,
		"number":   func(index int) int { return index + 1 },
		"picture":  func(p Picture) (template.URL, error) { return pictures.dataURL("image/png", p) },
		"video":    func(p Picture) (template.URL, error) { return pictures.dataURL("video/mp4", p) },
	}).Parse(pageSource)
	if err != nil {
		return err
	}
	scenarios := slices.Clone(r.Scenarios)
	slices.SortStableFunc(scenarios, func(a, b Scenario) int { return a.rank() - b.rank() })
	data := map[string]any{"Report": r, "Scenarios": scenarios, "Totals": r.totals(), "LeftOut": 0}
	data["Style"], data["StyleHash"] = Style()
	if pictures != nil {
		data["LeftOut"] = pictures.leftOut
	}
	return page.Execute(w, data)
}

// view is a scenario as the page lays it out.
type view struct {
	// Failed is the step that ended a scenario which failed, or nil.
	Failed *row
	Rows   []row
	// Events are those of no step.
	Events []protocol.Event
}

// row is a step with its events. Number is 0 before the steps.
type row struct {
	*Step
	Number int
	Events []protocol.Event
	// IsAbove says that it is the view's Failed, which has the details.
	IsAbove bool
}

func viewOf(s Scenario) (v view) {
	failed, _ := s.failedStep()
	eventsOf := func(number int) []protocol.Event {
		return slices.DeleteFunc(slices.Clone(s.Events), func(e protocol.Event) bool { return e.Step != number })
	}
	add := func(r row) {
		r.IsAbove = r.Step == failed && s.Status != Passed
		if v.Rows = append(v.Rows, r); r.IsAbove {
			v.Failed = &r
		}
	}
	for i := range s.Prepare {
		add(row{Step: &s.Prepare[i]})
	}
	for i := range s.Steps {
		add(row{Step: &s.Steps[i], Number: i + 1, Events: eventsOf(i + 1)})
	}
	v.Events = eventsOf(0)
	return v
}

func (p *Pictures) dataURL(mime string, picture Picture) (template.URL, error) {
	if picture.size == 0 {
		return "", nil
	}
	data, err := p.read(picture)
	return template.URL("data:" + mime + ";base64," + base64.StdEncoding.EncodeToString(data)), err
}

func (s *Scenario) rank() int {
	switch {
	case s.Status != Passed:
		return 0
	case s.Cleanup.Status == Failed:
		return 1
	}
	return 2
}
