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
