package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"slices"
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
		"number":   func(index int) int { return index + 1 },
		"picture": func(p Picture) (template.URL, error) {
			if p.size == 0 {
				return "", nil
			}
			png, err := pictures.read(p)
			return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(png)), err
		},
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

func (s *Scenario) rank() int {
	switch {
	case s.Status != Passed:
		return 0
	case s.Cleanup.Status == Failed:
		return 1
	}
	return 2
}
