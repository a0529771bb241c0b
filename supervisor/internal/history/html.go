package history

import (
	_ "embed"
	"html/template"
	"io"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/tabrein/tabrein/supervisor/internal/report"
)

//go:embed page.html
var pageSource string

// WriteHTML writes one page that runs no script, loads nothing and links nowhere.
func WriteHTML(w io.Writer, sessions []Session, chats []Chat) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		"duration": report.Duration,
		"counted":  func(n int, noun string) string { return english.Plural(n, noun, "") },
		"date":     func(t time.Time) string { return t.Local().Format("2006-01-02 15:04:05 MST") },
		"clock":    func(t time.Time) string { return t.Local().Format(time.TimeOnly) },
	}).Parse(pageSource)
	if err != nil {
		return err
	}
	data := map[string]any{"Sessions": sessions, "Chats": chats, "Only": len(sessions)+len(chats) == 1}
	data["Style"], data["StyleHash"] = report.Style()
	return page.Execute(w, data)
}
